//! Text that is fit to show.

use std::{borrow::Cow, fmt, fmt::Write};

/// Text with every secret masked, and no control characters but newline and tab.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    schemars::JsonSchema,
)]
#[serde(transparent)]
pub(crate) struct Clean(String);

impl Clean {
    pub(super) fn new(masked: Cow<str>) -> Self {
        Self(spelt_out(masked).into_owned())
    }

    pub(super) fn shortened(mut self, chars: usize) -> Self {
        if let Some((end, _)) = self.0.char_indices().nth(chars) {
            self.0.truncate(end);
            self.0.push('…');
        }
        self
    }
}

/// Spells out the characters that would act on a terminal, or hide or reorder the text around them.
pub(super) fn spelt_out(text: Cow<str>) -> Cow<str> {
    if !text.contains(is_invisible) {
        return text;
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        _ = match character {
            _ if !is_invisible(character) => shown.write_char(character),
            '\r' => shown.write_str("\\r"),
            _ if character.is_ascii() => write!(shown, "\\x{:02x}", u32::from(character)),
            _ => write!(shown, "{}", character.escape_unicode()),
        };
    }
    shown.into()
}

fn is_invisible(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        // Direction marks and overrides, line separators, and characters of no width.
        // The two joiners stay: emoji and several scripts need them.
        '\u{61c}'
        | '\u{200b}'
        | '\u{200e}'
        | '\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' => true,
        // The byte order mark, two code points that XML forbids, and the tags that can spell hidden
        // text.
        '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control(),
    }
}

impl std::ops::Deref for Clean {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Clean {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Clean {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

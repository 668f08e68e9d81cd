//! Text for a terminal, wrapped by display width.
//!
//! A line breaks only between words, and never inside backticks or a path, so that whatever is
//! copied from it still works. A word that is longer than a line is left to the terminal.

use std::fmt::{self, Write};

pub(crate) use textwrap::core::display_width;
use textwrap::{core::Word, wrap_algorithms::wrap_first_fit};

/// How a text report is laid out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// In columns.
    pub width: usize,
    /// Whether each of several servers gets its layers and evidence.
    pub is_verbose: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            width: 80,
            is_verbose: false,
        }
    }
}

/// What has been written so far. `write!` adds text as it is, and the methods wrap it.
pub(crate) struct Page {
    pub layout: Layout,
    text: String,
}

impl Page {
    pub(crate) fn new(layout: Layout) -> Self {
        Self {
            layout,
            text: String::new(),
        }
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// How many lines `write` would add to a page like this one.
    pub(super) fn height_of(&self, write: impl FnOnce(&mut Self) -> fmt::Result) -> usize {
        let mut draft = Self::new(self.layout);
        // Writing to a string cannot fail.
        _ = write(&mut draft);
        draft.text.lines().count()
    }

    /// Writes `text` after `lead`, with each further line after `indent`.
    pub(crate) fn paragraph(&mut self, lead: &str, indent: &str, text: &str) -> fmt::Result {
        self.words(lead, indent, &words(text))
    }

    /// Writes `text` after `lead`, with each further line under its start.
    pub(crate) fn hanging(&mut self, lead: &str, text: &str) -> fmt::Result {
        let under = display_width(lead);
        // In a narrow terminal that would leave too little for the text.
        let indent = if 2 * under > self.layout.width {
            4
        } else {
            under
        };
        self.paragraph(lead, &" ".repeat(indent), text)
    }

    /// As [`Self::paragraph`], for words that end in their own spaces, and may have more inside.
    pub(crate) fn words(
        &mut self,
        lead: &str,
        indent: &str,
        words: &[impl AsRef<str>],
    ) -> fmt::Result {
        let words: Vec<Word> = words.iter().map(|word| Word::from(word.as_ref())).collect();
        let room = |start| self.layout.width.saturating_sub(display_width(start)) as f64;
        let widths = [room(lead), room(indent)];
        let mut start = lead;
        for line in wrap_first_fit(&words, &widths) {
            let mut text = start.to_owned();
            text.extend(line.iter().flat_map(|word| [word.word, word.whitespace]));
            writeln!(self, "{}", text.trim_end_matches(' '))?;
            start = indent;
        }
        Ok(())
    }
}

impl Write for Page {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.write_str(text)
    }
}

/// `text`, cut at each place where a line may break.
pub(super) fn words(text: &str) -> Vec<&str> {
    let mut backticks_left = text.matches('`').count();
    let mut code_start = None;
    let mut is_path = false;
    let mut words = Vec::new();
    let mut start = 0;
    for (at, character) in text.char_indices() {
        let before = &text[start..at];
        let may_break = match code_start {
            // A line break between the items of a JSON list changes nothing.
            Some(code) => text[code..].starts_with("`[\"") && before.ends_with("\", "),
            None => before.ends_with(' ') || !is_path && is_unspaced_script(before, character),
        };
        if may_break && character != ' ' {
            words.push(before);
            start = at;
            is_path = false;
        }
        is_path |= matches!(character, '/' | '\\');
        if character == '`' {
            backticks_left -= 1;
            code_start = (code_start.is_none() && backticks_left > 0).then_some(at);
        }
    }
    words.push(&text[start..]);
    words
}

/// Chinese and Japanese have no spaces, so a line may break between two of their letters.
fn is_unspaced_script(before: &str, next: char) -> bool {
    let is_wide_letter = |character: char| {
        character.is_alphabetic() && display_width(character.encode_utf8(&mut [0; 4])) == 2
    };
    is_wide_letter(next) && before.ends_with(is_wide_letter)
}

/// `text`, followed by spaces up to `width` columns.
pub(crate) fn padded(text: &str, width: usize) -> String {
    let spaces = width.saturating_sub(display_width(text));
    format!("{text}{:spaces$}", "")
}

/// `text`, with its end left out if it is wider than `width`.
pub(crate) fn shortened(text: &str, width: usize) -> String {
    if display_width(text) <= width {
        return text.to_owned();
    }
    let word = Word::from(text);
    let start = word.break_apart(width.saturating_sub(1)).next();
    format!("{}…", start.map_or("", |start| start.word))
}

/// The width of a column.
pub(crate) fn widest(cells: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    let widths = cells.into_iter().map(|cell| display_width(cell.as_ref()));
    widths.max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str, width: usize) -> String {
        let mut page = Page::new(Layout {
            width,
            ..Layout::default()
        });
        page.paragraph("", "  ", text).unwrap();
        page.into_text()
    }

    #[test]
    fn a_command_stays_on_one_line() {
        assert_eq!(
            wrapped("Run `chmod +x 'my tools/run'`, and then check", 16),
            "Run\n  `chmod +x 'my tools/run'`,\n  and then check\n"
        );
    }

    #[test]
    fn a_lone_backtick_opens_no_command() {
        assert_eq!(wrapped("near `( in line 3", 8), "near `(\n  in\n  line 3\n");
    }

    #[test]
    fn a_json_list_breaks_only_between_its_items() {
        assert_eq!(
            wrapped(r#"`["a b, c", "d e"]`"#, 8),
            "`[\"a b, c\",\n  \"d e\"]`\n"
        );
    }

    #[test]
    fn wide_letters_count_twice_and_break_outside_paths() {
        assert_eq!(wrapped("找不到文件夹", 8), "找不到文\n  件夹\n");
        assert_eq!(wrapped("/文档/我的笔记", 8), "/文档/我的笔记\n");
        assert_eq!(shortened("天气预报", 6), "天气…");
        assert_eq!(padded("天气", 6), "天气  ");
    }

    #[test]
    fn colours_take_no_room() {
        let text = "\x1b[1mone two\x1b[0m";
        assert_eq!(wrapped(text, 7), format!("{text}\n"));
    }
}

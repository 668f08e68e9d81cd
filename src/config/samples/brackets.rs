//! Blanks between brackets: `<token>`, `[YOUR-PASSWORD]`, `{api key}`.

use super::{parts::Part, words::Phrase};
use crate::base::wording::fold;

/// What a report has in place of a value that it hides.
const OWN_MASKS: [&str; 5] = ["secret", "hidden", "email", "home", "project"];
/// What sets a blank apart inside a path, an address or a package's name.
const DELIMITERS: [char; 8] = ['/', '\\', ':', '@', '.', '-', '_', '='];

struct Bracketed<'a> {
    opener: char,
    before: &'a str,
    inner: &'a str,
    after: &'a str,
}

pub(super) fn has_blank(part: Part) -> bool {
    part.text
        .match_indices(['<', '[', '{'])
        .filter_map(|(at, _)| Bracketed::at(part.text, at))
        .any(|bracketed| bracketed.is_blank(part))
}

impl<'a> Bracketed<'a> {
    fn at(text: &'a str, start: usize) -> Option<Self> {
        let (before, rest) = text.split_at_checked(start)?;
        let opener = rest.chars().next()?;
        let closer = match opener {
            '<' => '>',
            '[' => ']',
            _ => '}',
        };
        let (inner, after) = rest.get(1..)?.split_once(closer)?;
        let before = before.trim_end_matches(opener);
        // A variable, a regular expression's group, or a closing tag.
        if before.ends_with(['$', '?'])
            || before.ends_with("?P")
            || inner.starts_with('/')
            || inner.ends_with('/')
        {
            return None;
        }
        Some(Self {
            opener,
            before,
            inner: inner.trim(),
            after: after.trim_start_matches(closer),
        })
    }

    fn is_blank(&self, part: Part) -> bool {
        let Some(phrase) = Phrase::read(self.inner) else {
            return false;
        };
        let is_angled = self.opener == '<';
        let says_so = phrase.starts_with_your()
            || phrase.has_your_thing()
            || phrase.is_instruction()
            || phrase.describes_a_path()
            || phrase.has("redacted")
            || is_angled && ["secret", "hidden"].contains(&self.inner);
        if says_so {
            return true;
        }
        if !self.inner.starts_with(char::is_alphabetic) {
            return false;
        }
        if self.before.is_empty() && self.after.is_empty() {
            // ODBC puts a real password between braces.
            let is_quoted = self.opener == '{' && !phrase.ends_in_thing();
            return part.is_credential() && !is_quoted
                || self.describes_a_value(&phrase, part.name);
        }
        let may_be_blank = match self.opener {
            '<' => true,
            '[' if self.before.ends_with("://") => phrase.ends_in_thing(),
            '[' => phrase.ends_in_credential(),
            // A server fills in a template such as `/users/{id}`, but not in its own address.
            _ => part.name.is_empty() && self.before.contains("://") && phrase.ends_in_thing(),
        };
        may_be_blank && self.is_set_apart()
    }

    /// Whether it is a description, and not a tag such as `<article>` or a list of one.
    fn describes_a_value(&self, phrase: &Phrase, name: &str) -> bool {
        let repeats_name = fold(name).ends_with(&phrase.joined());
        if self.opener == '<' {
            return phrase.ends_in_thing()
                || phrase.len() > 1
                || phrase.is_shouted
                || repeats_name
                || OWN_MASKS.contains(&self.inner);
        }
        let is_sentence = phrase.has_spaces && !self.inner.contains(',');
        is_sentence && (phrase.len() > 2 || phrase.ends_in_thing())
            || phrase.is_shouted && phrase.len() > 1 && phrase.ends_in_thing()
    }

    fn is_set_apart(&self) -> bool {
        let around = [self.before, self.after].concat();
        let is_address = around.contains("://") || !around.contains(' ');
        is_address
            && around.contains(['/', '\\', '.', '@'])
            && (self.before.is_empty() || self.before.ends_with(DELIMITERS))
            && (self.after.is_empty() || self.after.starts_with(DELIMITERS))
    }
}

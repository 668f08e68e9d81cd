//! Which parts of what the user gave must be hidden. No list of secret shapes is ever complete, so
//! the question is turned round: a value is taken apart as far as its structure is known, and each
//! part is hidden unless it is known to be harmless, by its own shape or by the name that it stands
//! under.

mod address;
mod arguments;
mod document;
mod letters;
mod lists;
mod references;
mod role;
mod shapes;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

pub(crate) use arguments::shell_words;
pub(crate) use role::ValueRole;
pub(crate) use words::{humps, is_common_word, is_made_of_words};

use super::{names, values};

/// How many structures may lie inside each other, as a URL in JSON in a shell's command line.
/// Deeper text is hidden.
const DEPTH: usize = 12;

/// A part of a text that must not be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hidden {
    pub span: Range<usize>,
    /// Whether its name or its place says that it is a credential. If not, nothing is known of it.
    pub is_credential: bool,
}

/// What to hide of one value: a variable's, a header's, or a URL.
pub(crate) fn in_value(text: &str, role: ValueRole) -> Vec<Hidden> {
    search(text, 0, |judge, text| judge.value(text, role))
}

/// What to hide of each word of a command line. `role` is that of a word about which its neighbours
/// say nothing.
pub(crate) fn in_arguments(words: &[&str], first: ValueRole, role: ValueRole) -> Vec<Vec<Hidden>> {
    let mut arguments = arguments::ArgumentReader::starting_with(first, role);
    words
        .iter()
        .map(|word| search(word, 0, |judge, word| arguments.word(judge, word)))
        .collect()
}

/// What to hide of a config's text, in JSON, TOML or YAML. It need not parse, or be whole.
pub(crate) fn in_document(text: &str) -> Vec<Hidden> {
    search(text, 0, |judge, text| {
        judge.document(text, ValueRole::Unknown)
    })
}

/// The part of a config's `line` that has all of `wanted` in it, and that cuts no string in two.
pub(crate) fn whole_tokens(line: &str, wanted: Range<usize>) -> Range<usize> {
    let mut start = 0;
    let mut end = line.len();
    for boundary in document::boundaries(line) {
        if boundary <= wanted.start {
            start = boundary;
        } else if boundary >= wanted.end {
            end = boundary;
            break;
        }
    }
    start..end
}

/// Runs `read` on `text` with its references to variables blanked out, so that their syntax
/// misleads no parser.
fn search(text: &str, depth: usize, read: impl FnOnce(&mut Judge, &str)) -> Vec<Hidden> {
    let (plain, hidden) = references::blank_out(text);
    let mut judge = Judge {
        whole: &plain,
        depth,
        hidden,
    };
    read(&mut judge, &plain);
    judge.hidden
}

/// Collects what to hide of one text. Every `&str` that its methods take is a part of `whole`.
struct Judge<'t> {
    whole: &'t str,
    depth: usize,
    hidden: Vec<Hidden>,
}

impl Judge<'_> {
    fn value(&mut self, text: &str, role: ValueRole) {
        let text = unquoted(text.trim().trim_matches(crate::base::wording::is_invisible));
        if shapes::is_harmless(text, role) {
            return;
        }
        if self.depth >= DEPTH {
            return self.hide(text, role);
        }
        self.depth += 1;
        if role.is_credential() {
            self.credential(text, role);
        } else {
            self.take_apart(text, role);
        }
        self.depth -= 1;
    }

    fn credential(&mut self, text: &str, role: ValueRole) {
        let bare = values::without_scheme(text);
        if role == ValueRole::Password {
            self.hide(text, role);
        } else if bare.len() < text.len() {
            self.value(bare, ValueRole::Password);
        } else if role == ValueRole::Doubtful && document::is_document(text) {
            self.document(text, ValueRole::Unknown);
        } else if role == ValueRole::Doubtful && address::is_url(text) {
            self.url(text);
        } else {
            self.hide(text, role);
        }
    }

    /// Each structure is tried before those that could be found inside it.
    fn take_apart(&mut self, text: &str, role: ValueRole) {
        if document::is_document(text) {
            self.document(text, role);
        } else if address::is_url(text) {
            self.url(text);
        } else if arguments::is_command_line(text)
            || role == ValueRole::Program && text.contains(' ')
        {
            self.command_line(text, ValueRole::Program, role.of_parts());
        } else if let Some(fields) = lists::fields(text) {
            for field in fields {
                self.field(field, role);
            }
        } else if let Some((name, value)) = lists::header(text) {
            self.value(value, ValueRole::of(name, role.of_parts()));
        } else if let Some(login) = address::UserInfo::read(text) {
            self.login(login);
        } else if is_path_of_url(text) {
            self.place(text);
        } else if role.trusts_words()
            && text.contains(char::is_whitespace)
            && !words::is_grouped(text)
        {
            self.sentence(text, role);
        } else {
            self.list(text, role);
        }
    }

    fn hide(&mut self, part: &str, role: ValueRole) {
        let part = part.trim_matches(|c: char| c.is_whitespace() || c == references::BLANK);
        if !part.is_empty() {
            self.hidden.push(Hidden {
                span: self.span_of(part),
                is_credential: role.is_credential(),
            });
        }
    }

    fn span_of(&self, part: &str) -> Range<usize> {
        let start = part
            .as_ptr()
            .addr()
            .saturating_sub(self.whole.as_ptr().addr());
        start..start + part.len()
    }
}

/// Whether `text` starts as a URL's path does, with a slash and a common word: `/api/...`.
fn is_path_of_url(text: &str) -> bool {
    let Some(path) = text.strip_prefix('/') else {
        return false;
    };
    path.split('/').next().is_some_and(is_common_word)
}

/// `text` without a pair of quotes around it.
fn unquoted(text: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(rest) = text.strip_prefix(quote)
            && let Some(inside) = rest.strip_suffix(quote)
            && !inside.contains(quote)
        {
            return inside;
        }
    }
    text
}

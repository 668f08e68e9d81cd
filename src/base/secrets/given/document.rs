//! JSON, TOML and YAML, read without a parser: a config is quoted most often where it does not
//! parse.
//!
//! The text is cut into strings and bare words. Each is a field's name, or else a value under the
//! last such name. A slip can make that name the wrong one, but a value with no known name is
//! hidden anyway.

use super::{
    Hidden, Judge, ValueRole, arguments::ArgumentReader, names, search, shapes, values, words,
};
use crate::base::secrets::escapes;

pub(crate) fn is_document(text: &str) -> bool {
    let is_json = text.starts_with(['{', '['])
        && text.contains(['"', '\'', ':'])
        && text.ends_with(['}', ']']);
    if is_json {
        return true;
    }
    let yaml_lines = text
        .lines()
        .filter(|line| line.contains(": ") || line.ends_with(':'));
    yaml_lines.count() > 1
}

/// Where each token of `line` ends.
pub(crate) fn boundaries(line: &str) -> impl Iterator<Item = usize> {
    let mut tokens = Tokens(line);
    std::iter::from_fn(move || tokens.next().map(|_| line.len() - tokens.0.len()))
}

impl Judge<'_> {
    pub(super) fn document(&mut self, text: &str, role: ValueRole) {
        let role = role.of_parts();
        let mut arguments = ArgumentReader::starting_with(role, role);
        // A value that is followed by a stray colon is still a value.
        let mut awaits_value = false;
        let mut is_in_list = false;
        for line in text.lines() {
            let mut may_be_name = true;
            for token in Tokens(line) {
                match token {
                    DocumentToken::Punctuation('}') => arguments.enter_field(role),
                    DocumentToken::Punctuation(mark @ ('{' | '[' | ']' | ',')) => {
                        may_be_name = true;
                        awaits_value = false;
                        is_in_list = mark == '[' || mark == ',' && is_in_list;
                        if !is_in_list {
                            arguments.distrust_field(role);
                        }
                    }
                    DocumentToken::Punctuation(_) => {}
                    DocumentToken::Text(name)
                        if name.is_named && (may_be_name || name.is_quoted && !awaits_value) =>
                    {
                        self.name(name.text);
                        arguments.enter_field(role_of_field(name.text, role));
                        may_be_name = false;
                        awaits_value = true;
                        is_in_list = false;
                    }
                    DocumentToken::Text(scalar) => {
                        self.scalar(scalar, &mut arguments);
                        may_be_name = false;
                        awaits_value = false;
                        if !is_in_list {
                            arguments.distrust_field(role);
                        }
                    }
                    DocumentToken::Heading(heading) => {
                        for name in heading.split('.') {
                            self.name(name.trim_matches('"'));
                        }
                    }
                }
            }
        }
    }

    /// A name is the user's own choice, and no secret unless one was pasted in its place.
    fn name(&mut self, text: &str) {
        let is_plain = text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./@$ ".contains(c));
        let is_like_key = values::is_random(text)
            || shapes::is_like_password(text) && !words::has_common_word(text);
        if !is_plain || is_like_key && !words::is_made_of_words(text) {
            self.value(text, ValueRole::Setting);
        }
    }

    fn scalar(&mut self, scalar: DocumentText, arguments: &mut ArgumentReader) {
        // The single backslashes of a Windows path are no escapes, whatever a parser makes of them.
        if !scalar.is_quoted || shapes::is_rooted_path(scalar.text) {
            return arguments.word(self, scalar.text);
        }
        let Some(decoded) = escapes::unescape(scalar.text) else {
            return arguments.word(self, scalar.text);
        };
        let start = self.span_of(scalar.text).start;
        let in_decoded = search(decoded.text(), self.depth + 1, |judge, text| {
            arguments.word(judge, text)
        });
        for hidden in in_decoded {
            let span = decoded.origin_of(hidden.span);
            self.hidden.push(Hidden {
                span: start + span.start..start + span.end,
                ..hidden
            });
        }
    }
}

fn role_of_field(name: &str, otherwise: ValueRole) -> ValueRole {
    if names::is_any(name, &["command", "cmd"]) {
        ValueRole::Program
    } else {
        ValueRole::of(name, otherwise)
    }
}

enum DocumentToken<'t> {
    Punctuation(char),
    Text(DocumentText<'t>),
    /// What stands in the brackets of a TOML table's line.
    Heading(&'t str),
}

#[derive(Clone, Copy)]
struct DocumentText<'t> {
    /// Without its quotes.
    text: &'t str,
    is_quoted: bool,
    /// Whether `:` or `=` follows it.
    is_named: bool,
}

/// The tokens of what is left of one line. A string that lacks its closing quote ends with the
/// line.
struct Tokens<'t>(&'t str);

impl<'t> Iterator for Tokens<'t> {
    type Item = DocumentToken<'t>;

    fn next(&mut self) -> Option<DocumentToken<'t>> {
        let line = self
            .0
            .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        // The marks of YAML's items and of comments. What a comment holds is read like the rest.
        let rest = ["- ", "# ", "// ", "/* "]
            .iter()
            .find_map(|mark| line.strip_prefix(mark))
            .unwrap_or(line)
            .trim_start();
        let first = rest.chars().next()?;
        let after = &rest[first.len_utf8()..];
        let (token, left) = match first {
            '"' | '\'' | '“' | '”' => quoted(after, first),
            '[' if is_heading(rest) => (
                DocumentToken::Heading(rest.trim_end().trim_matches(['[', ']'])),
                "",
            ),
            '{' | '}' | '[' | ']' | ',' | ':' | '=' => (DocumentToken::Punctuation(first), after),
            // How YAML opens a block of text.
            '|' | '>' if matches!(after.trim_end(), "" | "-" | "+") => {
                (DocumentToken::Punctuation(first), "")
            }
            _ => bare(rest),
        };
        self.0 = left;
        Some(token)
    }
}

fn is_heading(text: &str) -> bool {
    let text = text.trim_end();
    text.len() < 200
        && text.ends_with(']')
        && !text.starts_with("[\"")
        && text.contains('.')
        && !text.contains([',', '='])
}

fn quoted(text: &str, quote: char) -> (DocumentToken<'_>, &str) {
    let (text, rest) =
        split_at_closing_quote(text, quote).unwrap_or((text.trim_end().trim_end_matches(','), ""));
    let token = DocumentToken::Text(DocumentText {
        text,
        is_quoted: true,
        is_named: rest.trim_start().starts_with([':', '=']),
    });
    (token, rest)
}

/// What comes before and after the quote that closes a string which `quote` opened.
fn split_at_closing_quote(text: &str, quote: char) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        let is_quote = if quote.is_ascii() {
            c == quote
        } else {
            "\"“”".contains(c)
        };
        if is_quote && !is_escaped {
            return Some((&text[..at], &text[at + c.len_utf8()..]));
        }
        is_escaped = c == '\\' && !is_escaped && quote != '\'';
    }
    None
}

/// Text without quotes goes on over spaces, and over a `:` or `=` in the middle of a word.
fn bare(text: &str) -> (DocumentToken<'_>, &str) {
    let end = text
        .char_indices()
        .skip(1)
        .find(|&(at, c)| ends_bare_text(text, at, c))
        .map_or(text.len(), |(at, _)| at);
    let (text, rest) = text.split_at(end);
    let token = DocumentToken::Text(DocumentText {
        text: text.trim_end(),
        is_quoted: false,
        is_named: rest.starts_with([':', '=']),
    });
    (token, rest)
}

/// `c` is the character of `text` that starts at `at`.
fn ends_bare_text(text: &str, at: usize, c: char) -> bool {
    match c {
        ',' | '"' | '“' | '”' | '}' | ']' => true,
        ':' => text[at + 1..]
            .chars()
            .next()
            .is_none_or(|next| " \t\"'[{".contains(next)),
        '=' => text[..at].ends_with(' ') || text[at + 1..].starts_with(['"', '\'', '[', '{']),
        _ => false,
    }
}

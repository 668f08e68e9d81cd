//! Credentials that can be told by the name beside them: `key=value`, `"key": "value"`,
//! `--key value`.

use super::{
    Found, IsKnown, PrivateKind,
    names::{self, Hint},
    text::{is_alphanumeric_or, run_length, run_length_back},
    values,
};

const LONGEST_NAME: usize = 80;
/// A value is judged by this much of it, so that the search stays linear.
const JUDGED: usize = 96;

struct Pair<'t> {
    name: &'t str,
    hint: Hint,
    bond: Bond,
    /// The text from the start of the value.
    rest: &'t str,
    quote: Option<u8>,
    /// Whether this is a parameter of a URL, where `key` hardly ever means anything but a
    /// credential.
    is_in_query: bool,
}

/// How surely the value belongs to the name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bond {
    /// `name=value`, or a value in quotes.
    Firm,
    /// `name: value`, `name = value` or `--name value`, any of which may be a sentence or a line of
    /// code.
    Loose,
    /// `name:value`, which is more often a host and a port, or a file and a line.
    Faint,
}

pub(crate) fn scan(text: &str, is_known: IsKnown, found: &mut Vec<Found>) {
    let mut done = 0;
    for at in memchr::memchr3_iter(b'=', b':', b'-', text.as_bytes()) {
        if at < done {
            continue;
        }
        let (head, tail) = text.split_at(at);
        let pair = if tail.starts_with('-') {
            Pair::option(head, tail)
        } else {
            Pair::assignment(head, tail)
        };
        if let Some(pair) = pair
            && let Some(kind) = pair.judge(is_known)
        {
            let start = text.len() - pair.rest.len();
            done = start + pair.value(pair.rest).len();
            found.push(Found {
                span: start..done,
                kind,
            });
        }
    }
}

/// What `value` is, as the value of a field called `name`.
pub(crate) fn judge_field(
    name: &str,
    value: &str,
    is_known: IsKnown,
) -> Option<PrivateKind<'static>> {
    if name.is_empty() {
        return None;
    }
    let hint = names::hint(name);
    if hint == Hint::Ordinary {
        return None;
    }
    let pair = Pair {
        name,
        hint,
        bond: Bond::Firm,
        rest: value,
        quote: Some(b'"'),
        is_in_query: false,
    };
    pair.judge_value(values::without_scheme(value), "", is_known)
}

impl<'t> Pair<'t> {
    /// `tail` starts with `=` or `:`.
    fn assignment(head: &'t str, tail: &'t str) -> Option<Self> {
        let head = &head[head.ceil_char_boundary(head.len().saturating_sub(LONGEST_NAME))..];
        let bare = head
            .trim_end_matches([' ', '\t'])
            .trim_end_matches(['"', '\'']);
        let name_length = run_length_back(bare, |byte| is_alphanumeric_or(byte, b"_-."));
        let (before, name) = bare.split_at(bare.len() - name_length);
        // A bare `PWD` is the working directory, except among the fields of a connection string.
        let is_odbc_password = before.ends_with(';') && name.eq_ignore_ascii_case("pwd");
        let hint = if is_odbc_password {
            Hint::Password
        } else {
            names::hint(name)
        };
        // `${TOKEN:-x}` and `${input:token}` are references.
        if hint == Hint::Ordinary
            || before.ends_with("${") && !tail.starts_with(":-")
            || tail.starts_with("==")
        {
            return None;
        }
        let after = tail
            .strip_prefix("=>")
            .or_else(|| tail.strip_prefix(":-"))
            .unwrap_or(&tail[1..]);
        let rest = after.trim_start_matches([' ', '\t']);
        let bond = if rest.len() < after.len() {
            Bond::Loose
        } else if !tail.starts_with(':') {
            Bond::Firm
        } else if bare.len() == head.len() {
            Bond::Faint
        } else {
            Bond::Loose
        };
        Some(Self {
            is_in_query: before.ends_with(['?', '&']),
            ..Self::new(name, hint, bond, rest)
        })
    }

    /// `--name value`, or `"--name", "value"` in a list.
    fn option(head: &'t str, tail: &'t str) -> Option<Self> {
        if !tail.starts_with("--")
            || head
                .bytes()
                .next_back()
                .is_some_and(|byte| is_alphanumeric_or(byte, b"_-"))
        {
            return None;
        }
        let (name, after) = tail.split_at(run_length(tail, |byte| is_alphanumeric_or(byte, b"_-")));
        let hint = names::hint(name);
        if hint == Hint::Ordinary {
            return None;
        }
        let rest = match after
            .strip_prefix("\",")
            .or_else(|| after.strip_prefix("',"))
        {
            Some(next_item) => next_item.trim_start(),
            None => after.strip_prefix(' ')?,
        };
        let pair = Self::new(name, hint, Bond::Loose, rest);
        if pair.rest.starts_with("--") {
            return None;
        }
        Some(pair)
    }

    fn new(name: &'t str, hint: Hint, bond: Bond, rest: &'t str) -> Self {
        // Python shows bytes as b'...'.
        let rest = rest
            .strip_prefix('b')
            .filter(|rest| rest.starts_with(['"', '\'']))
            .unwrap_or(rest);
        let quote = rest.bytes().next().filter(|byte| b"\"'".contains(byte));
        let inner = &rest[usize::from(quote.is_some())..];
        let rest = values::without_scheme(inner);
        let bond = match bond {
            _ if quote.is_some() => Bond::Firm,
            Bond::Faint if rest.len() < inner.len() => Bond::Loose,
            bond => bond,
        };
        Self {
            name,
            hint,
            bond,
            rest,
            quote,
            is_in_query: false,
        }
    }

    fn judge(&self, is_known: IsKnown) -> Option<PrivateKind<'static>> {
        let value = self.value(&self.rest[..self.rest.floor_char_boundary(JUDGED)]);
        self.judge_value(value, &self.rest[value.len()..], is_known)
    }

    fn judge_value(
        &self,
        value: &str,
        after: &str,
        is_known: IsKnown,
    ) -> Option<PrivateKind<'static>> {
        if is_known(value) {
            return Some(PrivateKind::Suspected);
        }
        if values::is_harmless(value)
            || values::is_scheme(value)
            || values::is_variable_name(value)
            || self.is_code(value, after)
        {
            return None;
        }
        if names::is_cookie(self.name) {
            if value.contains('=') || values::is_random(value) {
                return Some(PrivateKind::Suspected);
            }
            return None;
        }
        let is_random = values::is_random(value) && !value.contains(' ');
        if is_random
            && self.hint >= Hint::Secret
            && value.len() >= 16
            && !value.contains(['*', '…'])
            && !value.contains("..")
        {
            return Some(PrivateKind::Recognised("a credential"));
        }
        if is_random || self.is_secret_by_name(value, after) {
            return Some(PrivateKind::Suspected);
        }
        None
    }

    /// Whether the name, and how firmly the value is bound to it, make up for a value that does not
    /// look random.
    fn is_secret_by_name(&self, value: &str, after: &str) -> bool {
        match (self.hint, self.bond) {
            (Hint::Password, Bond::Firm) => !value.contains(' ') || value.len() < 40,
            (Hint::Password, Bond::Loose) => {
                let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);
                value.len() >= 6 && (ends_line || !could_be_prose(value))
            }
            (Hint::Secret, Bond::Firm) => value.len() >= 4 && !value.contains(' '),
            (Hint::Secret, Bond::Loose) => values::is_unlike_a_word(value),
            (Hint::Maybe, Bond::Firm) => self.is_in_query && value.len() >= 4,
            _ => false,
        }
    }

    /// Whether this is a line of a traceback, such as `token=self.token` or `password = read()`.
    fn is_code(&self, value: &str, after: &str) -> bool {
        let callee = value.split(['(', '[']).next().unwrap_or_default();
        let is_identifier = !callee.is_empty()
            && callee
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || b"_.".contains(&byte));
        let is_expression =
            callee.len() < value.len() || callee.contains('.') || after.starts_with(['(', '[']);
        self.quote.is_none()
            && (value.starts_with(['{', '['])
                || value.eq_ignore_ascii_case(self.name)
                || is_identifier && is_expression && !values::is_random(value))
    }

    /// The value that `text` starts with.
    fn value(&self, text: &'t str) -> &'t str {
        let bytes = text.as_bytes();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            match (byte, self.quote) {
                (b'\r' | b'\n', _) => break,
                (b'\\', Some(_)) => at += 1,
                (_, Some(quote)) if byte == quote => break,
                (b' ' | b';', None) if names::is_cookie(self.name) => {}
                (b'&' | b';' | b',', None) if starts_next_field(&text[at + 1..]) => break,
                (b' ' | b'"' | b'\'' | b'`' | b'\\', None) | (0..=0x1f, None) => break,
                // A closing tag ends the value, and a mask or a stand-in is all of it.
                (b'<', None) if text[at..].starts_with("</") => break,
                (b'>', None) if text.starts_with('<') => return &text[..=at],
                _ => {}
            }
            at += 1;
        }
        let value = &text[..text.ceil_char_boundary(at)];
        if self.quote.is_some() {
            value
        } else {
            value.trim_end_matches([')', ']', '}', '>', '.', ':', ' '])
        }
    }
}

fn could_be_prose(value: &str) -> bool {
    value
        .bytes()
        .all(|byte| byte.is_ascii_alphabetic() || b".-".contains(&byte))
}

/// Whether the separator before `text` ends a value. If not, it is a character of a password.
fn starts_next_field(text: &str) -> bool {
    let name_length = text
        .bytes()
        .take(LONGEST_NAME)
        .take_while(|&byte| is_alphanumeric_or(byte, b"_-.;"))
        .count();
    match text.as_bytes().get(name_length) {
        Some(b'=' | b':') => true,
        Some(b' ' | b'"' | b'\'' | b'\r' | b'\n') | None => name_length == 0,
        Some(_) => false,
    }
}

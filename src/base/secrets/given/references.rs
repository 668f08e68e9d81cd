//! References to variables, and the slots of templates: `${TOKEN}`, `%TOKEN%`, `<your token>`. They
//! hold no value.

use std::borrow::Cow;

use super::{Hidden, ValueRole, shapes, words};
use crate::base::secrets::text::{is_alphanumeric_or, run_length};

/// What stands for each byte of a reference.
pub(crate) const BLANK: char = '\0';
const LONGEST: usize = 200;

/// Each way to write one, by what opens and closes it. The escaped one is how a URL's parser spells
/// the first.
const BRACKETS: [(&str, &str); 7] = [
    ("${", "}"),
    ("$%7B", "%7D"),
    ("{{", "}}"),
    ("{", "}"),
    ("<", ">"),
    ("%3C", "%3E"),
    ("%", "%"),
];

/// `text` with its references blanked out, at the same length, and the defaults that their names
/// make credentials.
pub(crate) fn blank_out(text: &str) -> (Cow<'_, str>, Vec<Hidden>) {
    let mut plain = String::new();
    let mut hidden = Vec::new();
    for (at, _) in text.match_indices(['$', '{', '<', '%']) {
        if at < plain.len() {
            continue;
        }
        let Some(reference) = Reference::read(&text[..at], &text[at..]) else {
            continue;
        };
        plain.push_str(&text[plain.len()..at]);
        plain.extend(std::iter::repeat_n(BLANK, reference.head));
        if ValueRole::of(reference.name, ValueRole::Unknown).is_credential()
            && !shapes::is_harmless(reference.default, ValueRole::Credential)
        {
            hidden.push(Hidden {
                span: plain.len()..plain.len() + reference.default.len(),
                is_credential: true,
            });
        }
        plain.push_str(reference.default);
        plain.extend(std::iter::repeat_n(BLANK, reference.tail));
    }
    if plain.is_empty() {
        return (text.into(), hidden);
    }
    plain.push_str(&text[plain.len()..]);
    (plain.into(), hidden)
}

/// `${NAME:-default}` is `head` bytes, the default, and `tail` bytes.
#[derive(Default)]
struct Reference<'t> {
    name: &'t str,
    head: usize,
    default: &'t str,
    tail: usize,
}

impl<'t> Reference<'t> {
    fn read(before: &str, text: &'t str) -> Option<Self> {
        let text = &text[..text.floor_char_boundary(LONGEST)];
        let bracketed = BRACKETS
            .iter()
            .find_map(|(open, close)| Self::bracketed(text, open, close));
        bracketed.or_else(|| Self::bare(before, text))
    }

    fn bracketed(text: &'t str, open: &str, close: &str) -> Option<Self> {
        let (inside, _) = text.strip_prefix(open)?.split_once(close)?;
        let (name, default) = if open == "${" {
            name_and_default(inside)
        } else {
            (inside, "")
        };
        let is_reference = match open {
            "${" | "$%7B" | "{{" => is_label(name),
            // A password may stand in braces or have two percent signs, and people leave their key
            // in the brackets.
            "{" if name.starts_with("env:") || name.starts_with("file:") => is_label(name),
            "{" | "%" => is_variable(name),
            _ => is_label(name) && words::has_common_word(name),
        };
        if !is_reference {
            return None;
        }
        Some(Self {
            name,
            head: open.len() + inside.len() - default.len(),
            default,
            tail: close.len(),
        })
    }

    /// `$NAME` or `$env:NAME`, unless it is in the middle of a word.
    fn bare(before: &str, text: &'t str) -> Option<Self> {
        let rest = text
            .strip_prefix("$env:")
            .or_else(|| text.strip_prefix('$'))?;
        let name = &rest[..run_length(rest, |byte| is_alphanumeric_or(byte, b"_"))];
        if !is_variable(name) || before.ends_with(char::is_alphanumeric) {
            return None;
        }
        Some(Self {
            name,
            head: text.len() - rest.len() + name.len(),
            ..Self::default()
        })
    }
}

/// Shells have `-`, `=` and `+`, with or without a colon, and Spring has the colon alone. Only a
/// variable's name can come before any but `:-`.
fn name_and_default(inside: &str) -> (&str, &str) {
    let (name, rest) = inside.split_at(run_length(inside, |byte| {
        byte.is_ascii_uppercase() || b"0123456789_".contains(&byte)
    }));
    let default = rest
        .strip_prefix(':')
        .unwrap_or(rest)
        .strip_prefix(['-', '=', '+'])
        .or(rest.strip_prefix(':').filter(|rest| !rest.starts_with('?')));
    match default {
        Some(default) if !name.is_empty() => (name, default),
        _ => inside.split_once(":-").unwrap_or((inside, "")),
    }
}

/// `input:github-token`, `workspaceFolder`, `file:~/.keys/notes`, `your API key`.
fn is_label(text: &str) -> bool {
    text.split([':', '/', '~', '?'])
        .filter(|part| part.contains(char::is_alphanumeric))
        .all(|part| words::is_name(part) || is_identifier(part))
        && text.contains(char::is_alphabetic)
}

/// `s3SecretKey`, `e2eAPIKey2`: its last word says what it holds.
fn is_identifier(text: &str) -> bool {
    text.bytes().all(|byte| is_alphanumeric_or(byte, b"_-."))
        && ValueRole::of(text, ValueRole::Unknown) != ValueRole::Unknown
}

fn is_variable(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && words::is_name(name)
        && (name.contains('_') || words::is_common_word(name))
}

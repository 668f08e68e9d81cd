//! JSON, TOML and YAML as one tree that remembers where everything was written.

mod bulk;
mod edit;
mod json;
mod relocate;
mod shelf;
mod toml;
mod tree;
mod write;
mod yaml;

use std::ops::Range;

pub(crate) use bulk::{bulk_of, is_large, without_bulk};
pub(crate) use shelf::Shelf;
pub(crate) use tree::{Member, Node, NodeLayout, Value};
pub(crate) use write::{document, inline};

use crate::clients::Syntax;

pub(crate) type Span = Range<usize>;

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Why a text does not parse.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SyntaxError {
    pub kind: FaultKind,
    pub span: Span,
    /// What is wrong. It quotes nothing from the text.
    pub problem: String,
    pub advice: String,
    /// What to put in place of which bytes, where the author's meaning is plain.
    pub repair: Option<(Span, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    Syntax,
    Backslash,
    DuplicateKey,
    TooDeep,
    TooLarge,
    Encoding,
    Unreadable,
}

/// Parses `text` as strictly as `syntax` does. A text with no content is `Null`.
pub(crate) fn parse(text: &str, syntax: Syntax) -> Result<Node, SyntaxError> {
    match bulk::Abridged::of(text, syntax) {
        Some(abridged) => abridged.locate(parse_all(&abridged.text, syntax)),
        None => parse_all(text, syntax),
    }
}

fn parse_all(text: &str, syntax: Syntax) -> Result<Node, SyntaxError> {
    // Three spaces take the mark's three bytes, so that offsets hold. YAML's parser skips it by
    // itself.
    let unmarked = text
        .strip_prefix(BYTE_ORDER_MARK)
        .map(|rest| format!("   {rest}"));
    let parsed = match syntax {
        Syntax::Yaml => yaml::parse(text),
        Syntax::Toml => toml::parse(unmarked.as_deref().unwrap_or(text)),
        _ => json::parse(unmarked.as_deref().unwrap_or(text), syntax),
    };
    parsed.map_err(|fault| markdown_fence(text, fault.span.start).unwrap_or(fault))
}

/// `text` with every fault fixed, if each has a repair.
pub(crate) fn repaired(text: &str, syntax: Syntax) -> Option<String> {
    // Each round parses afresh, so the rounds are bounded by the bytes that they read in all.
    const BUDGET: usize = 64 << 20;
    let mut text = text.to_owned();
    for _ in 0..(BUDGET / (text.len() + 1)).clamp(8, 2000) {
        let Err(fault) = parse(&text, syntax) else {
            return Some(text);
        };
        let (span, replacement) = fault.repair?;
        text.get(span.clone())?;
        text.replace_range(span, &replacement);
    }
    None
}

/// A Windows path as it was typed between double quotes, with each single backslash escaped.
pub(crate) fn escape_backslashes(typed: &str) -> String {
    // In `\\host\share` the leading pair was not meant as an escape either.
    if typed
        .match_indices(r"\\")
        .any(|(at, _)| starts_a_share(typed, at))
    {
        return typed.replace('\\', r"\\");
    }
    typed
        .split(r"\\")
        .map(|part| part.replace('\\', r"\\"))
        .collect::<Vec<_>>()
        .join(r"\\")
}

/// Whether the two backslashes at `at` begin a path such as `\\host\share`.
fn starts_a_share(typed: &str, at: usize) -> bool {
    let starts_a_word = at == 0 || typed[..at].ends_with([' ', '=', ';', '\'']);
    starts_a_word && !typed[at..].starts_with(r"\\\")
}

impl SyntaxError {
    pub(crate) fn new(
        kind: FaultKind,
        span: Span,
        problem: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            span,
            problem: problem.into(),
            advice: advice.into(),
            repair: None,
        }
    }

    fn syntax(span: Span, problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::new(FaultKind::Syntax, span, problem, advice)
    }

    fn too_deep(span: Span) -> Self {
        let problem = format!(
            "it is nested more than {} levels deep",
            crate::base::limits::JSON_DEPTH
        );
        Self::new(
            FaultKind::TooDeep,
            span,
            problem,
            "Remove the deeply nested value",
        )
    }

    /// The fault of the double-quoted string around `at`, in which a backslash starts no valid
    /// escape.
    fn backslash(text: &str, at: usize) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(at));
        let start = before.rfind('"').map_or(before.len(), |quote| quote + 1);
        let span = start..before.len() + after.find(['"', '\n']).unwrap_or(0);
        let escaped = escape_backslashes(text.get(span.clone()).unwrap_or_default());
        let problem = "a single backslash in a string starts an escape, and this one is not valid";
        Self::new(
            FaultKind::Backslash,
            span,
            problem,
            "Double each backslash, or use forward slashes",
        )
        .replaced_by(escaped)
    }

    fn repaired_by(self, repair: Option<(Span, String)>) -> Self {
        Self { repair, ..self }
    }

    /// Adds the repair that removes its span from `text`.
    fn removed_from(self, text: &str) -> Self {
        Self {
            repair: Some((with_blanks(text, self.span.clone()), String::new())),
            ..self
        }
    }

    /// Adds the repair that puts `replacement` in place of its span.
    fn replaced_by(self, replacement: impl Into<String>) -> Self {
        Self {
            repair: Some((self.span.clone(), replacement.into())),
            ..self
        }
    }
}

fn markdown_fence(text: &str, at: usize) -> Option<SyntaxError> {
    let line = line_around(text, at);
    if !text.get(line.clone())?.starts_with("```") {
        return None;
    }
    let fault = SyntaxError::syntax(
        line,
        "it has a Markdown fence",
        "Remove the lines of backticks",
    );
    Some(fault.removed_from(text))
}

/// The faults that a word processor or a web page puts into any syntax, if one is on the line of
/// `at`.
fn pasted_character(text: &str, at: usize) -> Option<SyntaxError> {
    let line = line_around(text, at);
    let mut is_in_string = false;
    for (offset, character) in text.get(line.clone())?.char_indices() {
        let span = line.start + offset..line.start + offset + character.len_utf8();
        match character {
            '"' => is_in_string = !is_in_string,
            '“' | '”' if !is_in_string => {
                let rest = text.get(span.end..line.end)?;
                let (inside, closing) = rest
                    .char_indices()
                    .find(|(_, c)| matches!(c, '“' | '”' | '"'))?;
                let whole = span.start..span.end + inside + closing.len_utf8();
                let fault = SyntaxError::syntax(
                    whole,
                    "a string is in curly quotes",
                    "Use straight double quotes",
                );
                return Some(fault.replaced_by(format!("\"{}\"", rest.get(..inside)?)));
            }
            '\u{a0}' | '\u{2000}'..='\u{200d}' | '\u{202f}' | '\u{3000}' | BYTE_ORDER_MARK
                if !is_in_string =>
            {
                let problem = format!(
                    "U+{:04X} looks like a space but is not one",
                    u32::from(character)
                );
                let fault = SyntaxError::syntax(span, problem, "Replace it with an ordinary space");
                return Some(fault.replaced_by(" "));
            }
            _ => {}
        }
    }
    None
}

/// The line that holds `at`, without its line ending.
fn line_around(text: &str, at: usize) -> Span {
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let end = before.len() + after.find(['\r', '\n']).unwrap_or(after.len());
    start..end
}

/// `span` with the blanks before it, or its whole lines if nothing else is on them.
fn with_blanks(text: &str, span: Span) -> Span {
    let before = text
        .get(..span.start)
        .unwrap_or_default()
        .trim_end_matches([' ', '\t']);
    let after = text
        .get(span.end..)
        .unwrap_or_default()
        .trim_start_matches([' ', '\t']);
    match after.strip_prefix("\r\n").or(after.strip_prefix('\n')) {
        Some(rest) if before.is_empty() || before.ends_with('\n') => {
            before.len()..text.len() - rest.len()
        }
        _ => before.len()..span.end,
    }
}

fn splice(text: &str, span: Span, replacement: &str) -> Option<String> {
    Some([text.get(..span.start)?, replacement, text.get(span.end..)?].concat())
}

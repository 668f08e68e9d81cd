//! JSON, from the strict kind to JSON5.

mod brackets;

use jsonc_parser::{
    ParseOptions, ParseStringErrorKind as InString, ast,
    common::Ranged,
    errors::{ParseError, ParseErrorKind as Error},
};

use super::{
    Member, Node, NodeLayout, Span, Syntax, SyntaxError, Value, line_around, pasted_character,
};
use crate::base::limits::JSON_DEPTH;

pub(crate) fn parse(text: &str, syntax: Syntax) -> Result<Node, SyntaxError> {
    let is_json5 = syntax == Syntax::Json5;
    let options = ParseOptions {
        allow_comments: syntax != Syntax::Json,
        allow_trailing_commas: syntax == Syntax::Jsonc || is_json5,
        allow_loose_object_property_names: is_json5,
        allow_missing_commas: false,
        allow_single_quoted_strings: is_json5,
        allow_hexadecimal_numbers: is_json5,
        allow_unary_plus_numbers: is_json5,
        allow_bare_decimal_point_numbers: is_json5,
        allow_non_finite_numbers: is_json5,
        allow_extended_string_escapes: is_json5,
    };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)
        .map_err(|error| explain(text, &error))?;
    let Some(value) = parsed.value else {
        return Ok(Node {
            span: 0..0,
            value: Value::Null,
        });
    };
    let root = convert(value, 0)?;
    if syntax == Syntax::Json
        && let Some(fault) = unusual_space(text)
    {
        return Err(fault);
    }
    Ok(root)
}

/// The parser above skips Unicode spaces between tokens, which a strict one refuses.
fn unusual_space(text: &str) -> Option<SyntaxError> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
    let lines_before = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    pasted_character(text, lines_before.map(str::len).sum())
}

fn convert(value: ast::Value, depth: usize) -> Result<Node, SyntaxError> {
    let span = value.start()..value.end();
    if depth > JSON_DEPTH {
        return Err(SyntaxError::too_deep(span));
    }
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(boolean) => Value::Bool(boolean.value),
        ast::Value::NumberLit(number) => Value::Number(number.value.to_owned()),
        ast::Value::StringLit(string) => Value::Text(string.value.into_owned()),
        ast::Value::Array(array) => {
            let items = array
                .elements
                .into_iter()
                .map(|item| convert(item, depth + 1));
            Value::List(items.collect::<Result<_, _>>()?, NodeLayout::Brackets)
        }
        ast::Value::Object(object) => {
            let members = object
                .properties
                .into_iter()
                .map(|property| convert_member(property, depth + 1));
            Value::Map(members.collect::<Result<_, _>>()?, NodeLayout::Brackets)
        }
    };
    Ok(Node { span, value })
}

fn convert_member(property: ast::ObjectProp, depth: usize) -> Result<Member, SyntaxError> {
    let key_span = property.name.start()..property.name.end();
    Ok(Member {
        key: property.name.into_string(),
        key_span,
        node: convert(property.value, depth)?,
    })
}

fn explain(text: &str, error: &ParseError) -> SyntaxError {
    let span = error.range().start..error.range().end;
    match error.kind() {
        Error::TrailingCommasNotAllowed => {
            SyntaxError::syntax(span, "a comma follows the last item", "Remove the comma")
                .replaced_by("")
        }
        Error::ExpectedComma => missing_comma(text, span.start),
        Error::CommentsNotAllowed => {
            let problem = "it has a comment, which this client does not accept";
            SyntaxError::syntax(span, problem, "Remove the comment").removed_from(text)
        }
        Error::SingleQuotedStringsNotAllowed => single_quotes(text, span.start),
        Error::NestingDepthExceeded => SyntaxError::too_deep(span),
        Error::String(InString::InvalidEscape | InString::ExpectedFourHexDigits) => {
            SyntaxError::backslash(text, span.start)
        }
        Error::String(
            InString::UnexpectedControlCharacter | InString::UnterminatedStringLiteral,
        ) => unclosed_string(text, span),
        Error::UnterminatedObject => {
            SyntaxError::syntax(span, "a `{` is never closed", "Add the missing `}`")
                .repaired_by(brackets::closing(text))
        }
        Error::UnterminatedArray => {
            SyntaxError::syntax(span, "a `[` is never closed", "Add the missing `]`")
                .repaired_by(brackets::closing(text))
        }
        Error::MultipleRootJsonValues if text.trim_start().starts_with('"') => SyntaxError::syntax(
            span,
            "the outer braces are missing",
            "Put `{` before the first key, and `}` at the end",
        )
        .repaired_by(Some(brackets::enclosing(text))),
        Error::MultipleRootJsonValues => SyntaxError::syntax(
            span.clone(),
            "more text follows the end of the top-level value",
            "Keep everything inside one pair of outer braces: merge a pasted block, or remove the \
             extra bracket",
        )
        .repaired_by(brackets::joining(text, span.start)),
        other => unexpected_text(text, span, other),
    }
}

fn unclosed_string(text: &str, span: Span) -> SyntaxError {
    if let Some(fault) = pasted_character(text, span.start) {
        return fault;
    }
    SyntaxError::syntax(
        span,
        "a string is not closed, or holds a raw tab or line break",
        r#"Close it with `"` on the same line; write a tab as `\t`, and a last backslash as `\\`"#,
    )
}

/// An error whose kind does not show its cause, which the text at `span` may.
fn unexpected_text(text: &str, span: Span, error: &Error) -> SyntaxError {
    if let Some(fault) = pasted_character(text, span.start) {
        return fault;
    }
    if let Some(fault) = foreign_mark(text, span.start) {
        return fault;
    }
    if let Some(fault) = bare_word(text, span.clone(), error) {
        return fault;
    }
    let problem = error.to_string().to_lowercase();
    SyntaxError::syntax(span, problem, "Correct the JSON at this place")
}

fn missing_comma(text: &str, at: usize) -> SyntaxError {
    let fault = SyntaxError::syntax(
        at..at,
        "a comma is missing between two items",
        "Add a comma",
    );
    // With no space after the value, the likelier mistake is a quote inside a string.
    let is_spaced = text
        .get(at..)
        .is_some_and(|rest| rest.starts_with(char::is_whitespace));
    match text.get(..at) {
        Some(before) if before.ends_with('"') && !is_spaced => SyntaxError {
            advice: r#"Add a comma, or write a quote inside a string as `\"`"#.into(),
            ..fault
        },
        _ => fault.replaced_by(","),
    }
}

fn single_quotes(text: &str, at: usize) -> SyntaxError {
    let problem = "a string is in single quotes";
    let advice = "Use double quotes";
    let rest = text
        .get(at + 1..line_around(text, at).end)
        .unwrap_or_default();
    match rest.split_once('\'') {
        Some((inside, _)) if !inside.contains('"') => {
            SyntaxError::syntax(at..at + inside.len() + 2, problem, advice)
                .replaced_by(format!("\"{inside}\""))
        }
        _ => SyntaxError::syntax(at..at + 1, problem, advice),
    }
}

/// Punctuation that was left over from an edit, or came along with a pasted example.
fn foreign_mark(text: &str, at: usize) -> Option<SyntaxError> {
    let mark = at..at + 1;
    let line = at..line_around(text, at).end;
    let rest = text.get(line.clone())?;
    if rest.starts_with(',') && text.get(..at)?.trim_end().ends_with([',', '{', '[']) {
        let fault = SyntaxError::syntax(mark, "a comma has no item before it", "Remove the comma");
        return Some(fault.replaced_by(""));
    }
    if rest.trim_end() == ";" {
        let fault = SyntaxError::syntax(mark, "a semicolon ends the line", "Remove the semicolon");
        return Some(fault.replaced_by(""));
    }
    if rest.starts_with('#') {
        let fault =
            SyntaxError::syntax(line, "`#` starts no comment in JSON", "Remove the comment");
        return Some(fault.removed_from(text));
    }
    if rest.starts_with("...") {
        let fault = SyntaxError::syntax(mark, "it has the `...` of an example", "Remove the dots");
        return Some(fault);
    }
    None
}

/// A key without quotes, or one of Python's constants.
fn bare_word(text: &str, span: Span, error: &Error) -> Option<SyntaxError> {
    let word = text
        .get(span.clone())
        .filter(|word| word.starts_with(char::is_alphabetic))?;
    let fault = if *error == Error::ExpectedStringObjectProperty {
        SyntaxError::syntax(span, "a key has no quotes", "Put it in double quotes")
            .replaced_by(format!("\"{word}\""))
    } else if matches!(word, "True" | "False") {
        SyntaxError::syntax(
            span,
            "a boolean has a capital letter",
            "Write it in lower case",
        )
        .replaced_by(word.to_lowercase())
    } else {
        SyntaxError::syntax(span, "a word has no quotes", "Put it in double quotes")
    };
    Some(fault)
}

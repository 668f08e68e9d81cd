//! JSON, with or without comments and trailing commas.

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
    let options = ParseOptions {
        allow_comments: syntax != Syntax::Json,
        allow_trailing_commas: syntax == Syntax::Jsonc,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)
        .map_err(|e| explain(text, &e))?;
    let Some(value) = parsed.value else {
        return Ok(Node {
            span: 0..0,
            value: Value::Null,
        });
    };
    let root = convert(value, 0)?;
    match (syntax == Syntax::Json)
        .then(|| unusual_space(text))
        .flatten()
    {
        Some(fault) => Err(fault),
        None => Ok(root),
    }
}

/// The parser above skips Unicode spaces between tokens, which a strict one refuses.
fn unusual_space(text: &str) -> Option<SyntaxError> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
    pasted_character(
        text,
        text.split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum(),
    )
}

fn convert(value: ast::Value, depth: usize) -> Result<Node, SyntaxError> {
    let span = value.start()..value.end();
    if depth > JSON_DEPTH {
        return Err(SyntaxError::too_deep(span));
    }
    let member = |property: ast::ObjectProp| {
        let key_span = property.name.start()..property.name.end();
        Ok(Member {
            key: property.name.into_string(),
            key_span,
            node: convert(property.value, depth + 1)?,
        })
    };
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
        ast::Value::Object(object) => Value::Map(
            object
                .properties
                .into_iter()
                .map(member)
                .collect::<Result<_, _>>()?,
            NodeLayout::Brackets,
        ),
    };
    Ok(Node { span, value })
}

fn explain(text: &str, error: &ParseError) -> SyntaxError {
    let span = error.range().start..error.range().end;
    let fault = |problem: &str, advice: &str| SyntaxError::syntax(span.clone(), problem, advice);
    match error.kind() {
        Error::TrailingCommasNotAllowed => fault("a comma follows the last item", "Remove the comma").becomes(""),
        Error::ExpectedComma => missing_comma(text, span.start),
        Error::CommentsNotAllowed => {
            fault("it has a comment, which this client does not accept", "Remove the comment").goes(text)
        }
        Error::SingleQuotedStringsNotAllowed => single_quotes(text, span.start),
        Error::NestingDepthExceeded => SyntaxError::too_deep(span),
        Error::String(InString::InvalidEscape | InString::ExpectedFourHexDigits) => {
            SyntaxError::backslash(text, span.start)
        }
        Error::String(InString::UnexpectedControlCharacter | InString::UnterminatedStringLiteral) => {
            pasted_character(text, span.start).unwrap_or_else(|| {
                let advice = r#"Close it with `"` on the same line; write a tab as `\t`, and a last backslash as `\\`"#;
                fault("a string is not closed, or holds a raw tab or line break", advice)
            })
        }
        Error::UnterminatedObject => fault("a `{` is never closed", "Add the missing `}`"),
        Error::UnterminatedArray => fault("a `[` is never closed", "Add the missing `]`"),
        Error::MultipleRootJsonValues if text.trim_start().starts_with('"') => {
            fault("the outer braces are missing", "Put `{` before the first key, and `}` at the \
                end")
        }
        Error::MultipleRootJsonValues => fault(
            "more text follows the end of the top-level value",
            "Keep everything inside one pair of outer braces: merge a pasted block, or remove the \
             extra bracket",
        ),
        other => pasted_character(text, span.start)
            .or_else(|| foreign_mark(text, span.start))
            .or_else(|| bare_word(text, span.clone(), other))
            .unwrap_or_else(|| fault(&other.to_string().to_lowercase(), "Correct the JSON at this place")),
    }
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
        _ => fault.becomes(","),
    }
}

fn single_quotes(text: &str, at: usize) -> SyntaxError {
    let fault =
        |span| SyntaxError::syntax(span, "a string is in single quotes", "Use double quotes");
    let rest = text
        .get(at + 1..line_around(text, at).end)
        .unwrap_or_default();
    match rest.split_once('\'') {
        Some((inside, _)) if !inside.contains('"') => {
            fault(at..at + inside.len() + 2).becomes(format!("\"{inside}\""))
        }
        _ => fault(at..at + 1),
    }
}

/// Punctuation that was left over from an edit, or came along with a pasted example.
fn foreign_mark(text: &str, at: usize) -> Option<SyntaxError> {
    let (mark, line) = (at..at + 1, at..line_around(text, at).end);

    Some(match text.get(line.clone())? {
        rest if rest.starts_with(',') && text.get(..at)?.trim_end().ends_with([',', '{', '[']) => {
            SyntaxError::syntax(mark, "a comma has no item before it", "Remove the comma")
                .becomes("")
        }
        rest if rest.starts_with('#') => {
            SyntaxError::syntax(line, "`#` starts no comment in JSON", "Remove the comment")
                .goes(text)
        }
        rest if rest.starts_with("...") => {
            SyntaxError::syntax(mark, "it has the `...` of an example", "Remove the dots")
        }
        _ => return None,
    })
}

/// A key without quotes, or one of Python's constants.
fn bare_word(text: &str, span: Span, error: &Error) -> Option<SyntaxError> {
    let word = text
        .get(span.clone())
        .filter(|word| word.starts_with(char::is_alphabetic))?;
    if *error == Error::ExpectedStringObjectProperty {
        return Some(
            SyntaxError::syntax(span, "a key has no quotes", "Put it in double quotes")
                .becomes(format!("\"{word}\"")),
        );
    }
    Some(match word {
        "True" | "False" => SyntaxError::syntax(
            span,
            "a boolean has a capital letter",
            "Write it in lower case",
        )
        .becomes(word.to_lowercase()),
        _ => SyntaxError::syntax(span, "a word has no quotes", "Put it in double quotes"),
    })
}

//! Reads TOML into the tree, and explains its errors.

use toml_edit::{Document, Item, TableLike, TomlError};

use super::{
    FaultKind, Member, Node, NodeLayout, Span, SyntaxError, Value, line_around, pasted_character,
};

pub(crate) fn parse(text: &str) -> Result<Node, SyntaxError> {
    let document = Document::parse(text).map_err(|error| explain(text, &error))?;
    Ok(table(text, document.as_table(), 0..0, NodeLayout::Section))
}

/// `fallback` is the span of a table that is written only as part of a key.
fn item(text: &str, item: &Item, fallback: Span) -> Node {
    let span = item.span().unwrap_or(fallback);
    match item {
        Item::None => Node {
            span,
            value: Value::Null,
        },
        Item::Value(inner) => value(text, inner, span),
        Item::Table(inner) if inner.is_dotted() => table(text, inner, span, NodeLayout::Lines),
        Item::Table(inner) => table(text, inner, span, NodeLayout::Section),
        Item::ArrayOfTables(tables) => {
            let items = tables
                .iter()
                .map(|inner| table(text, inner, span.clone(), NodeLayout::Section))
                .collect();
            Node {
                span,
                value: Value::List(items, NodeLayout::Section),
            }
        }
    }
}

fn value(text: &str, toml: &toml_edit::Value, fallback: Span) -> Node {
    let span = toml.span().unwrap_or(fallback);
    let value = match toml {
        toml_edit::Value::String(string) => Value::Text(string.value().clone()),
        toml_edit::Value::Boolean(boolean) => Value::Bool(*boolean.value()),
        toml_edit::Value::Array(array) => {
            let items = array.iter().map(|inner| value(text, inner, span.clone()));
            Value::List(items.collect(), NodeLayout::Brackets)
        }
        toml_edit::Value::InlineTable(inner) => {
            return table(text, inner, span, NodeLayout::Brackets);
        }
        _ => Value::Number(text.get(span.clone()).unwrap_or_default().replace('_', "")),
    };
    Node { span, value }
}

fn table(text: &str, table: &dyn TableLike, span: Span, layout: NodeLayout) -> Node {
    let mut members = Vec::new();
    for (key, inner) in table.iter() {
        let key_span = table
            .key(key)
            .and_then(|key| key.span())
            .unwrap_or(span.clone());
        members.push(Member {
            key: key.to_owned(),
            node: item(text, inner, key_span.clone()),
            key_span,
        });
    }
    let end = match members.iter().map(|member| member.node.span.end).max() {
        Some(last) if layout == NodeLayout::Lines => last,
        _ => span.end,
    };
    Node {
        span: span.start..end,
        value: Value::Map(members, layout),
    }
}

fn explain(text: &str, error: &TomlError) -> SyntaxError {
    let span = error.span().unwrap_or(0..0);
    let message = error.message();
    let line = text.get(line_around(text, span.start)).unwrap_or_default();
    if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        SyntaxError::backslash(text, span.start)
    } else if message.contains("duplicate key") {
        SyntaxError::new(
            FaultKind::DuplicateKey,
            span,
            "a key or a table is defined twice",
            "Remove or rename one of the two",
        )
    } else if message.contains("recurs") {
        SyntaxError {
            problem: "it is nested too deeply".into(),
            ..SyntaxError::too_deep(span)
        }
    } else if text.trim_start().starts_with('{') {
        SyntaxError::syntax(
            span,
            "it is written in JSON",
            "Write each server as a table: `[mcp_servers.NAME]`",
        )
    } else if let Some(fault) = pasted_character(text, span.start) {
        fault
    } else {
        SyntaxError::syntax(span, message, "Correct the TOML at this place")
    }
}

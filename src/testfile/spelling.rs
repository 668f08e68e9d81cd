//! Refuses YAML that parses, but not to what its author will have meant. Such a step could pass
//! without testing what it says.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_saphyr::granit_parser::{Event, Parser};

use super::mistake::Mistake;
use crate::config::syntax::{Member, Node, Value};

/// The keys whose values are sent to the server, or compared with what it sends.
const DATA_KEYS: [&str; 6] = ["with", "expect", "answers", "save", "env", "headers"];
const QUOTE_IT: &str = "Put the whole value in quotes";

/// The numbers and nulls of YAML's core schema. Those that JSON spells alike never come as text.
static OTHER_TYPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let decimal = r"[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?";
    let other = r"0x[\da-fA-F]+|0o[0-7]+|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)|Null|NULL";
    Regex::new(&format!("^({decimal}|{other})$")).ok()
});

/// The tree keeps no tags, so `!env NAME` would be read as the text `NAME`.
pub(super) fn refuse_tags(text: &str) -> Result<(), Mistake> {
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        if let Event::Scalar { tag: Some(_), .. }
        | Event::SequenceStart { tag: Some(_), .. }
        | Event::MappingStart { tag: Some(_), .. } = event
        {
            return Err(
                Mistake::new("`!` starts a YAML tag, and test files have none")
                    .at(&span.byte_range().unwrap_or_default())
                    .advise("Put text in quotes, and write a variable as `${env:NAME}`"),
            );
        }
    }
    Ok(())
}

/// `node` was parsed from `text`.
pub(super) fn check(node: &Node, text: &str) -> Result<(), Mistake> {
    for member in node.members() {
        if DATA_KEYS.contains(&member.key.as_str()) {
            check_data(&member.node, text)?;
        } else {
            check(&member.node, text)?;
        }
    }
    node.items().iter().try_for_each(|item| check(item, text))
}

fn check_data(node: &Node, text: &str) -> Result<(), Mistake> {
    for member in node.members() {
        check_member(member, text).map_err(|mistake| mistake.at(&member.key_span))?;
        check_data(&member.node, text)?;
    }
    for item in node.items() {
        check_data(item, text)?;
    }
    check_scalar(node, text).map_err(|mistake| mistake.at(&node.span))
}

fn check_member(member: &Member, text: &str) -> Result<(), Mistake> {
    let written_key = text.get(member.key_span.clone()).unwrap_or_default();
    if member.key.is_empty() && !written_key.starts_with(['"', '\'']) {
        return Err(Mistake::new("this key is not text")
            .advise("Put it in quotes. A saved value is written \"${name}\""));
    }
    if member.node.value != Value::Null || !member.node.span.is_empty() {
        return Ok(());
    }
    Err(Mistake::unspaced_colon(&member.key).unwrap_or_else(|| {
        Mistake::new("this key has no value")
            .advise("Give it one, or `null`. Between braces, text with a comma needs quotes")
    }))
}

fn check_scalar(node: &Node, text: &str) -> Result<(), Mistake> {
    let is_unquoted = |value: &str| text.get(node.span.clone()) == Some(value);
    let after = text.get(node.span.end..).unwrap_or_default();
    let (problem, advice) = match &node.value {
        Value::Number(number) if loses_digits(number) => {
            ("this number is too long to be kept exactly", QUOTE_IT)
        }
        Value::Text(value) if !is_unquoted(value) => return Ok(()),
        Value::Text(value) if OTHER_TYPE.iter().any(|other| other.is_match(value)) => (
            "YAML takes this for a number or null, and JSON does not",
            "Put it in quotes for text, or spell it as JSON does, such as `0.5` or `null`",
        ),
        Value::Text(value) if value.starts_with(['“', '‘']) && value.ends_with(['”', '’']) => {
            (
                "these curly quotes would be part of the text",
                "Use straight quotes",
            )
        }
        Value::Text(_) if starts_a_tight_comment(after) => (
            "the `#` starts a comment, which cuts this text short",
            "Put the whole value in quotes. If it is a comment, put a space after the `#`",
        ),
        _ => return Ok(()),
    };
    Err(Mistake::new(problem).advise(advice))
}

fn loses_digits(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
        && number.parse::<i64>().is_err()
        && number.parse::<u64>().is_err()
}

/// As in `note #1` or `post to #general`.
fn starts_a_tight_comment(text: &str) -> bool {
    let comment = text.strip_prefix(" #");
    comment.is_some_and(|comment| comment.starts_with(|c: char| !c.is_whitespace()))
}

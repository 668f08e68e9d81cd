//! Statements that write, in the languages of databases.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{
    vocabulary::{REDIS, WordKind, is_among},
    words,
};

/// The start of a statement of SQL, GraphQL or Cypher that writes, or such a method of MongoDB.
/// One verb is not enough, as a query may be prose.
static WRITING_STATEMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?ix) (?: ^ | [;()\n] | \*/ ) \s* (?:
        (insert|replace|merge) \s+ (?:\w+\s+){0,2} into \b
        | (delete) \s+ from \b
        | (update) \s+ (?:\S+\s+){1,3} set \b
        | (create|alter|drop) \s+ (?:\w+\s+){0,3}
            (?:table|index|view|database|schema|user|role
                |function|procedure|trigger|sequence|extension) \b
        | (truncate|vacuum) (?: \s+ [^\s(] | \s* (?:;|$) )
        | (grant|revoke) \s [^;]* \s (?:to|from) \s
        | (mutation) \s* \w* \s* [({]
        | (create|merge) \s* \(
        | (detach) \s+ delete \b
    ) | [\w)\]] \s* \. (
        (?:insert|update|delete) (?:one|many)? | replaceone | remove | save | bulkwrite
        | find (?:one)? and \w+
        | (?:create|drop|rename) (?:collection|database|index|indexes|user|view) | drop
    ) \( | (\$out|\$merge) [\x22']? \s* :";
    Regex::new(pattern).ok()
});

/// The keyword, in capitals, by which `text` writes.
pub(crate) fn writing_keyword(text: &str) -> Option<String> {
    let keyword = by_pattern(text).or_else(|| text.split([';', '\n']).find_map(leading_command))?;
    Some(keyword.to_uppercase())
}

fn by_pattern(text: &str) -> Option<&str> {
    let found = WRITING_STATEMENT.as_ref()?.captures(text)?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

/// A command such as `FLUSHALL` or `DEL key`. An ordinary word counts only in capitals, and with an
/// operand.
fn leading_command(line: &str) -> Option<&str> {
    let (first, operands) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    let word = first.to_ascii_lowercase();
    let is_command = first.bytes().all(|byte| byte.is_ascii_uppercase()) && !operands.is_empty();
    let is_verb = word == "set" || words::listed(&word) == Some(WordKind::Writes);
    if is_among(&word, REDIS) || (is_command && is_verb) {
        return Some(first);
    }
    None
}

//! Whether a tool may be called, and whether it may be suggested.
//!
//! A server is not trusted. All that it says can make the gate stricter, and its `readOnlyHint`
//! settles only what the name leaves open.

mod description;
mod given;
mod name;
mod operation;
mod statement;
#[cfg(test)]
mod tests;
mod vocabulary;
mod words;

use serde_json::Value;

use self::{given::GivenArguments, name::NameMeaning, vocabulary::is_among};
use crate::{evidence::Observations, mcp::Tool, schema};

/// Why a call is known or suspected to write, send, delete or execute. None holds a value, which
/// may be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Suspicion {
    /// It is a raw operation, so the server's description of the tool is not consulted.
    Raw,
    /// `destructiveHint: true`
    Destructive,
    /// `readOnlyHint: false`
    NotReadOnly,
    /// The name has this verb.
    NameWrites(String),
    /// The name has this word, which may be such a verb, and there is no `readOnlyHint`.
    NameMayWrite(String),
    /// The name reads, but the description starts with this verb.
    DescriptionStartsWith(String),
    /// The name says nothing, and the `description` or the `title` has this verb.
    TextHasVerb {
        member: &'static str,
        verb: String,
    },
    /// The schema offers this verb as a value of the parameter.
    Parameter {
        name: String,
        verb: String,
    },
    Argument {
        name: String,
        verb: String,
    },
    /// The argument holds a statement in a database's language, which writes by this keyword.
    Statement {
        name: String,
        keyword: String,
    },
}

/// Why the call of the tool `name` with `arguments` needs the permission to write, whether or not
/// it has it.
pub(crate) fn suspicion_of_call(
    seen: &Observations,
    name: &str,
    arguments: &Value,
) -> Option<Suspicion> {
    // One protocol version may have annotations that another lacks, and a name may be listed twice.
    let listed = seen.listings.iter().flat_map(|listing| &listing.tools);
    let mut definitions = listed.filter(|tool| tool.name() == name);
    definitions.find_map(|tool| suspicion_with(tool, arguments))
}

/// The same, going by one definition of the tool.
pub(crate) fn suspicion_with(tool: &Tool, arguments: &Value) -> Option<Suspicion> {
    suspicion(tool).or_else(|| writing_argument(tool, arguments))
}

/// Why any call of a tool needs the permission to write.
pub(crate) fn suspicion(tool: &Tool) -> Option<Suspicion> {
    let annotations = &tool.json()["annotations"];
    if annotations["destructiveHint"] == true {
        return Some(Suspicion::Destructive);
    }
    if annotations["readOnlyHint"] == false {
        return Some(Suspicion::NotReadOnly);
    }
    match meaning(tool) {
        NameMeaning::Writes(verb) => Some(Suspicion::NameWrites(verb)),
        _ if claims_to_read(tool) => None,
        NameMeaning::MayWrite(word) => Some(Suspicion::NameMayWrite(word)),
        NameMeaning::Reads => despite_name(tool.json()),
        NameMeaning::Silent => beyond_name(tool.json()),
    }
}

/// Whether a tool may be named to the user as one to call.
pub(crate) fn may_suggest(tool: &Tool) -> bool {
    claims_to_read(tool) && suspicion(tool).is_none()
}

/// Whether a tool may be suggested unasked. Its name must also say that it reports something,
/// without being told what to look for, and no secret.
pub(crate) fn may_offer(tool: &Tool) -> bool {
    // Searching the text first spares a long list from being parsed.
    tool.text().contains("readOnlyHint")
        && name::meaning(tool.name()) == NameMeaning::Reads
        && !names_secret_or_search(tool.name())
        && may_suggest(tool)
        && despite_name(tool.json()).is_none()
}

fn names_secret_or_search(name: &str) -> bool {
    const PRIVATE: &str = "cookie credential env environment key password secret token";
    const SEARCHES: &str = "browse diff fetch find lookup preview query search validate";
    words::split(name)
        .iter()
        .any(|word| is_among(word.trim_end_matches('s'), PRIVATE) || is_among(word, SEARCHES))
}

fn claims_to_read(tool: &Tool) -> bool {
    tool.json()["annotations"]["readOnlyHint"] == true
}

fn meaning(tool: &Tool) -> NameMeaning {
    if is_arithmetic(tool) {
        NameMeaning::Reads
    } else {
        name::meaning(tool.name())
    }
}

/// What gives away a tool whose name says that it reads.
fn despite_name(tool: &Value) -> Option<Suspicion> {
    if let Some(verb) = verb_in_text(tool, &tool["description"], description::certain_verb) {
        return Some(Suspicion::DescriptionStartsWith(verb));
    }
    // Choices that all write, as in an audit log's `action`, are only a filter.
    let choices = operation::choices(&tool["inputSchema"]);
    choices
        .iter()
        .filter(|choice| choice.can_read())
        .find_map(operation::OperationSelector::why_it_writes)
}

/// What gives away a tool whose name says nothing.
fn beyond_name(tool: &Value) -> Option<Suspicion> {
    let texts = [
        ("description", &tool["description"]),
        ("title", &tool["title"]),
        ("title", &tool["annotations"]["title"]),
    ];
    for (member, text) in texts {
        if let Some(verb) = verb_in_text(tool, text, description::writing_verb) {
            return Some(Suspicion::TextHasVerb { member, verb });
        }
    }
    operation::choices(&tool["inputSchema"])
        .iter()
        .find_map(operation::OperationSelector::why_it_writes)
}

/// The verb that `find` finds in a text of the tool's, unless it is the verb of "Add two numbers".
fn verb_in_text(tool: &Value, text: &Value, find: fn(&str) -> Option<String>) -> Option<String> {
    let verb = find(text.as_str()?)?;
    let is_sum = verb == "add" && has_only_numbers(tool);
    if is_sum { None } else { Some(verb) }
}

/// An argument that tells a tool of many uses to write.
fn writing_argument(tool: &Tool, arguments: &Value) -> Option<Suspicion> {
    if claims_to_read(tool) {
        return None;
    }
    let arguments = GivenArguments::new(arguments);
    if let Some(reason) = arguments.switch() {
        return Some(reason);
    }
    if meaning(tool) == NameMeaning::Silent {
        return arguments
            .operation()
            .or_else(|| arguments.command_line())
            .or_else(|| arguments.statement());
    }
    let name = words::split(tool.name());
    // What is searched for may be any text.
    if has_any(&name, "docs explain find help search validate") {
        return None;
    }
    // To a reader of logs, a method is only something to filter by.
    let sends_requests = has_any(&name, "browse fetch") || arguments.has_url();
    if sends_requests && let Some(reason) = arguments.http_method() {
        return Some(reason);
    }
    arguments.statement()
}

fn has_any(words: &[String], wanted: &str) -> bool {
    words.iter().any(|word| is_among(word, wanted))
}

/// The `add(a, b)` of every tutorial.
fn is_arithmetic(tool: &Tool) -> bool {
    let words = words::split(tool.name());
    let is_about_numbers = words
        .iter()
        .all(|word| is_among(word, "add two number numbers integers calculator math"));
    is_about_numbers && words.iter().any(|word| word == "add") && has_only_numbers(tool.json())
}

fn has_only_numbers(tool: &Value) -> bool {
    let parameters = schema::parameters(&tool["inputSchema"]);
    !parameters.is_empty()
        && parameters
            .iter()
            .all(|(_, part)| part["type"] == "number" || part["type"] == "integer")
}

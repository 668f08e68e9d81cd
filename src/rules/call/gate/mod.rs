//! Whether a tool may be called, and whether it may be suggested.
//!
//! A server is not trusted. All that it says can make the gate stricter, and its `readOnlyHint` settles only
//! what the name leaves open.

mod description;
mod given;
mod name;
mod operation;
mod statement;
mod vocabulary;
mod words;

use serde_json::Value;

use self::{given::Arguments, name::Meaning, vocabulary::is_among};
use super::{arguments, planned};
use crate::{
    mcp::Tool,
    rules::{Finding, Findings, View},
    schema,
};

rules! {
    /// The tool to call says that it changes something, or its name does. Without `readOnlyHint`, its description
    /// and the call's arguments count too. A diagnosis should have no side effects, so it was not called.
    /// `readOnlyHint` does not permit a tool whose name says that it writes, since a server can claim anything.
    ///
    /// Name a tool that only reads. To call this one all the same, add `--allow-write`; the verdict is then
    /// `called` at best, never `accepted`.
    UNSAFE_TOOL = "unsafe-tool", Call, "The tool may write, send, delete or execute", spec!("server/tools#security-considerations");
}

pub fn check(view: &View, found: &mut Findings) {
    if view.options.allow.write {
        return;
    }
    let Some((call, _)) = planned(view) else { return };
    let Some(reason) = why_call_may_write(view) else { return };
    let finding = UNSAFE_TOOL
        .stop(format!("`{}` was not called, because it may change something", call.tool))
        .evidence(reason)
        .fix("Name a tool that only reads, or add `--allow-write` if its side effects are acceptable")
        .lifted_by(["--allow-write"]);
    // Only the call is withheld: the rest of the check goes on.
    found.push(Finding { blocks: false, ..finding });
}

/// Why the call that the user named needs `--allow-write`. `None` if it does not, or if there is no such call.
pub fn why_call_may_write(view: &View) -> Option<String> {
    let call = view.options.call.as_ref()?;
    // One protocol version may have annotations that another lacks, and a name may be listed twice.
    let listed = view.listings.iter().flat_map(|listing| &listing.tools);
    listed
        .filter(|tool| tool.name() == call.tool)
        .find_map(|tool| suspicion(tool).or_else(|| writing_argument(tool, &arguments(call, tool)?)))
}

/// Why a tool is known or suspected to write, send, delete or execute.
pub fn suspicion(tool: &Tool) -> Option<String> {
    let annotations = &tool.json()["annotations"];
    if annotations["destructiveHint"] == true {
        return Some("its annotations say `destructiveHint: true`".to_owned());
    }
    if annotations["readOnlyHint"] == false {
        return Some("its annotations say `readOnlyHint: false`".to_owned());
    }
    match meaning(tool) {
        Meaning::Writes(verb) => Some(format!("its name has the word `{verb}`")),
        _ if claims_to_read(tool) => None,
        Meaning::MayWrite(word) => {
            Some(format!("its name has the word `{word}`, and it does not declare `readOnlyHint`"))
        }
        Meaning::Reads => despite_name(tool.json()),
        Meaning::Silent => beyond_name(tool.json()),
    }
}

/// Whether a tool may be named to the user as one to call.
pub fn may_suggest(tool: &Tool) -> bool {
    claims_to_read(tool) && suspicion(tool).is_none()
}

/// Whether a tool may be suggested unasked. Its name must also say that it reports something, without being told
/// what to look for, and no secret.
pub fn may_offer(tool: &Tool) -> bool {
    const PRIVATE: &str = "cookie credential env environment key password secret token";
    const SEARCHES: &str = "browse diff fetch find lookup preview query search validate";
    let is_unfit = |word: &String| is_among(word.trim_end_matches('s'), PRIVATE) || is_among(word, SEARCHES);
    // Searching the text first spares a long list from being parsed.
    tool.text().contains("readOnlyHint")
        && name::meaning(tool.name()) == Meaning::Reads
        && !words::split(tool.name()).iter().any(is_unfit)
        && may_suggest(tool)
        && despite_name(tool.json()).is_none()
}

pub fn needs_task(tool: &Tool) -> bool {
    tool.json()["execution"]["taskSupport"] == "required"
}

fn claims_to_read(tool: &Tool) -> bool {
    tool.json()["annotations"]["readOnlyHint"] == true
}

fn meaning(tool: &Tool) -> Meaning {
    if is_arithmetic(tool) { Meaning::Reads } else { name::meaning(tool.name()) }
}

/// What gives away a tool whose name says that it reads.
fn despite_name(tool: &Value) -> Option<String> {
    if let Some(verb) = opening_verb(tool, &tool["description"], description::certain_verb) {
        return Some(format!("its description starts with the verb `{verb}`"));
    }
    // Choices that all write, as in an audit log's `action`, are only a filter.
    let choices = operation::choices(&tool["inputSchema"]);
    choices.iter().filter(|choice| choice.can_read()).find_map(operation::Choice::why_it_writes)
}

/// What gives away a tool whose name says nothing.
fn beyond_name(tool: &Value) -> Option<String> {
    let texts =
        [("description", &tool["description"]), ("title", &tool["title"]), ("title", &tool["annotations"]["title"])];
    for (member, text) in texts {
        if let Some(verb) = opening_verb(tool, text, description::writing_verb) {
            return Some(format!("its {member} has the verb `{verb}`"));
        }
    }
    operation::choices(&tool["inputSchema"]).iter().find_map(operation::Choice::why_it_writes)
}

/// The verb that `find` finds in a text of the tool's, unless it is the verb of "Add two numbers".
fn opening_verb(tool: &Value, text: &Value, find: fn(&str) -> Option<String>) -> Option<String> {
    let verb = find(text.as_str()?)?;
    let is_sum = verb == "add" && has_only_numbers(tool);
    if is_sum { None } else { Some(verb) }
}

/// An argument that tells a tool of many uses to write.
fn writing_argument(tool: &Tool, arguments: &Value) -> Option<String> {
    if claims_to_read(tool) {
        return None;
    }
    let arguments = Arguments::new(arguments);
    if let Some(reason) = arguments.switch() {
        return Some(reason);
    }
    if meaning(tool) == Meaning::Silent {
        return arguments.operation().or_else(|| arguments.command_line()).or_else(|| arguments.statement());
    }
    let name = words::split(tool.name());
    let name_has = |wanted| name.iter().any(|word| is_among(word, wanted));
    // What is searched for may be any text.
    if name_has("docs explain find help search validate") {
        return None;
    }
    // To a reader of logs, a method is only something to filter by.
    let sends_requests = name_has("browse fetch") || arguments.has_url();
    if sends_requests && let Some(reason) = arguments.http_method() {
        return Some(reason);
    }
    arguments.statement()
}

/// The `add(a, b)` of every tutorial.
fn is_arithmetic(tool: &Tool) -> bool {
    let words = words::split(tool.name());
    let is_about_numbers = words.iter().all(|word| is_among(word, "add two number numbers integers calculator math"));
    is_about_numbers && words.iter().any(|word| word == "add") && has_only_numbers(tool.json())
}

fn has_only_numbers(tool: &Value) -> bool {
    let parameters = schema::parameters(&tool["inputSchema"]);
    !parameters.is_empty() && parameters.iter().all(|(_, part)| part["type"] == "number" || part["type"] == "integer")
}

//! The write gate's answer, in words.

use super::listed_tool;
use crate::{
    policy::{operations, write::Suspicion},
    rules::{Findings, View},
};

rules! {
    /// The tool to call says that it changes something, or its name does. Without `readOnlyHint`,
    /// its description and the call's arguments count too. A diagnosis should have no side effects,
    /// so it was not called. `readOnlyHint` does not permit a tool whose name says that it writes,
    /// since a server can claim anything.
    ///
    /// Name a tool that only reads. To call this one all the same, add `--allow-write`; the verdict
    /// is then `called` at best, never `accepted`.
    UNSAFE_TOOL = "unsafe-tool", Call, "The tool may write, send, delete or execute",
        spec!("server/tools#security-considerations"),
        owner: Server, supersedes: [call::arguments::RULES];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(withheld) = operations::withheld(view) else {
        return;
    };
    if let Some(call) = withheld.operation.tool_call()
        && listed_tool(view, call).is_none()
    {
        return;
    }
    let finding = UNSAFE_TOOL
        .stop(format!(
            "`{}` was not called, because it may change something",
            withheld.name()
        ))
        .evidence(describe_suspicion(&withheld.suspicion))
        .fix(
            "Name a tool that only reads, or add `--allow-write` if its side effects are \
             acceptable",
        )
        .lifted_by(["--allow-write"])
        .at(withheld
            .operation
            .step
            .as_ref()
            .map(|step| step.place.clone()));
    found.push(finding);
}

pub(crate) fn describe_suspicion(suspicion: &Suspicion) -> String {
    match suspicion {
        Suspicion::Raw => "it is a raw operation, which could call any tool".to_owned(),
        Suspicion::Destructive => "its annotations say `destructiveHint: true`".to_owned(),
        Suspicion::NotReadOnly => "its annotations say `readOnlyHint: false`".to_owned(),
        Suspicion::NameWrites(verb) => format!("its name has the word `{verb}`"),
        Suspicion::NameMayWrite(word) => {
            format!("its name has the word `{word}`, and it does not declare `readOnlyHint`")
        }
        Suspicion::DescriptionStartsWith(verb) => {
            format!("its description starts with the verb `{verb}`")
        }
        Suspicion::TextHasVerb { member, verb } => format!("its {member} has the verb `{verb}`"),
        Suspicion::Parameter { name, verb } => {
            format!("its parameter `{name}` can tell it to `{verb}`")
        }
        Suspicion::Argument { name, verb } => format!("the argument `{name}` tells it to `{verb}`"),
        Suspicion::Statement { name, keyword } => {
            format!("the argument `{name}` has a statement that writes: `{keyword}`")
        }
    }
}

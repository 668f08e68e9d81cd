//! Faults in a tool's schemas that cost the user's client nothing.

use super::definitions::side_of;
use crate::{
    clients::Lapse,
    mcp::{Era, TOOLS_LIST, Tool, shape::Came},
    rules::{View, protocol::refusal},
    schema::{IssueKind, SchemaIssue, SchemaSide},
};

/// An `inputSchema` goes on to a model API, which may refuse what the client took. An
/// `outputSchema` stays with the client.
pub(super) fn is_let_pass(view: &View, era: Era, tool: &Tool, issue: &SchemaIssue) -> bool {
    if issue.kind == IssueKind::SchemaMissing {
        return view.lets_pass(Lapse::MisshapenTool);
    }
    let breaches = || tool.breaches(era).filter(|it| side_of(it) == issue.side);
    let own = refusal::own_sdk(view);
    let refused = || breaches().filter(|it| own.is_some_and(|own| it.refused_by.contains(own)));
    if refused().any(|breach| !refusal::is_excused(view, TOOLS_LIST, breach)) {
        return false;
    }
    match (issue.side, issue.kind) {
        (SchemaSide::Output, IssueKind::RequiredUndefined) => false,
        (SchemaSide::Output, kind) => {
            view.lets_pass(Lapse::InvalidOutputSchema)
                || kind == IssueKind::RefUnresolved && view.lets_pass(Lapse::DanglingOutputRef)
                // It gives up on a schema that its SDK refuses, and never compiles that.
                || refused().next().is_some()
        }
        // A client that reads past `"required": null` does not pass it on.
        (SchemaSide::Input, IssueKind::Invalid) => {
            let nulls = breaches().filter(|breach| {
                breach.came == Came::NeedlessNull
                    && (own.is_some() || refusal::is_excused(view, TOOLS_LIST, breach))
            });
            let issues = tool.lint().issues.iter();
            let alike = issues.filter(|other| (other.side, other.kind) == (issue.side, issue.kind));
            alike.count() <= nulls.count()
        }
        _ => false,
    }
}

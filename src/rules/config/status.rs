//! Does the client use this entry, of all those that it reads?

use super::{
    CLIENTS,
    keys::{NOT_READ, OTHER_PROJECT},
    reference,
};
use crate::{
    base::Location,
    config::{
        ConfigFile, Entry, Misplacement,
        facts::{ConfigFacts, EntryStatus},
    },
    evidence::entry::LiveEntry,
    rules::{Finding, Findings, Severity, View},
};

rules! {
    /// The entry is switched off, so it was not started and its verdict is `skipped`. It fails if
    /// you named it, or asked for a call, a tool or a protocol.
    ///
    /// Switch it on to check it.
    DISABLED = "config-disabled", Config, "The entry is switched off", CLIENTS,
        owner: User;

    /// Another scope has an entry of the same name, and the client uses that one. Edits of this one
    /// have no effect.
    ///
    /// Remove or rename the entry that you do not want.
    SHADOWED = "config-shadowed", Config, "Another entry of this name has precedence",
        "https://code.claude.com/docs/en/mcp",
        owner: User;

    /// The entry names no server of its own, or uses a transport that is not in the specification,
    /// such as WebSocket. It may well work, but it was not checked.
    UNCHECKED = "config-unchecked", Config, "The entry cannot be checked",
        spec!("basic/transports"),
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    let Some(entry) = &facts.entry else { return };
    let file = &facts.file;
    let client = file.origin.client.name;
    let finding = match &facts.status {
        EntryStatus::Disabled(switch) => return found.push(disabled(view, file, entry, switch)),
        EntryStatus::Shadowed(winner) => shadowed(view, facts, entry, winner),
        EntryStatus::Merged(owner) => merged(view, facts, entry, owner),
        EntryStatus::OutOfReach => out_of_reach(view, file, entry),
        // In a file that the user named, the place is what they need to hear of.
        EntryStatus::Misplaced {
            winner: Some(winner),
            how,
        } if !facts.is_named && *how != Misplacement::Copy => shadowed(view, facts, entry, winner),
        EntryStatus::Replaced { by, confirmed } => {
            let finding = if *confirmed {
                NOT_READ.error(format!(
                    "{client} reads another config in place of this file"
                ))
            } else {
                NOT_READ.warning(format!(
                    "{client} has its own copy of this file, and may read only that"
                ))
            };
            finding
                .evidence(format!("`{}` is not in that file", entry.name()))
                .fix(format!("Add it to {}", by.display()))
        }
        EntryStatus::Partial => UNCHECKED
            .finding(
                when_another_counts(view, facts),
                "this entry only adjusts a server that is defined elsewhere",
            )
            .evidence("it has no command and no URL")
            .fix("Check the entry that defines the server"),
        EntryStatus::Active if LiveEntry::of(view).is_some_and(LiveEntry::has_custom_transport) => {
            let message =
                "this entry uses a transport that is not stdio or HTTP, so it was not checked";
            UNCHECKED
                .finding(error_if(view.options.needs_a_server()), message)
                .evidence(format!("only {client} can reach it"))
                .fix("Check the server over stdio or HTTP, if it has either")
        }
        EntryStatus::Active
        | EntryStatus::Misplaced { .. }
        | EntryStatus::Banned(_)
        | EntryStatus::Moved
        | EntryStatus::Obstructed(_)
        | EntryStatus::Untrusted
        | EntryStatus::Spoiled(_) => return,
    };
    found.push(finding.at(file.location(&entry.member.key_span)));
}

fn error_if(is_error: bool) -> Severity {
    if is_error {
        Severity::Error
    } else {
        Severity::Note
    }
}

/// The entry that counts has a row of its own, which answers what the user asked. A named file may
/// lack that row.
fn when_another_counts(view: &View, facts: &ConfigFacts) -> Severity {
    error_if(facts.is_named && view.options.needs_a_server())
}

/// An entry that is started all the same gets only a warning.
fn when_outranked(view: &View, facts: &ConfigFacts) -> Severity {
    if facts.live_entry().is_some() {
        Severity::Warning
    } else {
        when_another_counts(view, facts)
    }
}

fn shadowed(view: &View, facts: &ConfigFacts, entry: &Entry, winner: &Location) -> Finding {
    let client = facts.file.origin.client.name;
    let severity = when_outranked(view, facts);
    let message = format!(
        "{client} uses another entry called `{}`, not this one",
        entry.name()
    );
    SHADOWED
        .finding(severity, message)
        .evidence(format!("the one that counts is at {}", reference(winner)))
        .fix("Remove or rename the entry that you do not want")
}

fn merged(view: &View, facts: &ConfigFacts, entry: &Entry, owner: &Location) -> Finding {
    let client = facts.file.origin.client.name;
    let severity = when_outranked(view, facts);
    let message = format!(
        "{client} merges this entry with another called `{}`",
        entry.name()
    );
    SHADOWED
        .finding(severity, message)
        .evidence(format!(
            "the result is checked as the one at {}",
            reference(owner)
        ))
        .fix("If they are two servers, rename one")
}

fn out_of_reach(view: &View, file: &ConfigFile, entry: &Entry) -> Finding {
    let client = file.origin.client.name;
    let folder = file.origin.project.display();
    let message = format!(
        "{client} loads `{}` only when it is started in {folder}",
        entry.name()
    );
    OTHER_PROJECT
        .finding(error_if(view.options.is_entry_named), message)
        .evidence("it does not look in the folders above the current one")
        .fix(format!("Start {client} and the check in that folder"))
}

fn disabled(view: &View, file: &ConfigFile, entry: &Entry, switch: &Location) -> Finding {
    let unknown = entry
        .off_switch()
        .filter(|given| given.meaning.is_none())
        .map(|given| {
            let client = file.origin.client.name;
            let field = &given.member.key;
            format!("{client} documents no `{field}` field, and may start it all the same")
        });
    let finding = DISABLED
        .note("this entry is switched off, so it was not started")
        .at(switch.clone())
        .evidence_lines(unknown);
    let is_asked_for = view.options.is_entry_named || view.options.needs_a_server();
    if !is_asked_for {
        return finding;
    }
    let error = Finding {
        severity: Severity::Error,
        ..finding
    };
    error
        .evidence(format!("the switch is at {}", reference(switch)))
        .fix("Switch it on there, or name the servers to check with `--server`")
}

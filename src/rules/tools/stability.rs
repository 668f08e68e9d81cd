//! Whether the tool list stays the same.

use std::collections::BTreeMap;

use super::{examples, label};
use crate::{
    evidence::list_changes::{Alteration, Compared, ToolChange},
    mcp::{Era, Revision},
    policy::unstable_tools::{self, Between, Instability},
    rules::{Finding, Findings, View},
    schema::brief,
};

rules! {
    /// Two requests for the tool list gave different tools or definitions, order aside, and the
    /// server announced no change. Clients keep the first list, so the model calls tools that have
    /// gone, with arguments that no longer fit. No tool is called after this, unless `--keep-going`
    /// is given.
    ///
    /// Build the list from fixed definitions, with no time, counter or process id in them. If it
    /// must change, send `notifications/tools/list_changed`.
    TOOLS_UNSTABLE = "tools-unstable", Tools, "The tool list changes by itself",
        spec!("server/tools#listing-tools"),
        owner: Server, supersedes: [call::arguments::RULES];

    /// The server gives clients of one protocol version other tools, or other parameters, than
    /// those of another. A tool then works in one editor and is missing in the next.
    ///
    /// Register the same tools for every version, unless the difference is meant.
    TOOLS_DIFFER_BY_VERSION = "tools-differ-by-version", Tools,
        "The tools depend on the protocol version", spec!("basic/versioning"),
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    match unstable_tools::instability(view) {
        Some(instability) => found.push(unstable(view, &instability)),
        None => found.extend(differs_by_version(view)),
    }
}

fn unstable(view: &View, instability: &Instability) -> Finding {
    let when = match instability.between {
        Between::Requests => "from one request to the next",
        Between::Connections => "from one connection to the next",
    };
    let message = format!("the tool list changes {when}, with no notice to the client");
    let finding = if unstable_tools::is_enforced(view) {
        TOOLS_UNSTABLE.error(message).lifted_by(["--keep-going"])
    } else {
        TOOLS_UNSTABLE.warning(message)
    };
    let lines = instability
        .changes
        .iter()
        .map(|change| format!("the second time, {}", describe(change)));
    finding.evidence_lines(examples(lines)).fix(
        "Build the list from fixed definitions before serving, or send \
         `notifications/tools/list_changed` when it changes",
    )
}

fn differs_by_version(view: &View) -> Option<Finding> {
    let latest: BTreeMap<_, _> = unstable_tools::settled_listings(view).collect();
    let (&older, first) = latest.first_key_value()?;
    let (&newer, last) = latest.last_key_value()?;
    let changes = first.changes_in(last, Compared::Inputs);
    if changes.is_empty() {
        return None;
    }
    let older = version_name(older);
    let newer = version_name(newer);
    let message = format!("{older} clients and {newer} clients are given different tools");
    let lines = changes
        .iter()
        .map(|change| format!("under {newer}, {}", describe(change)));
    let fix = "Register the same tools for every protocol version, unless the difference is meant";
    Some(
        TOOLS_DIFFER_BY_VERSION
            .warning(message)
            .evidence_lines(examples(lines))
            .fix(fix),
    )
}

fn version_name((era, revision): (Era, Option<Revision>)) -> String {
    match revision {
        Some(revision) => revision.to_string(),
        None => era.to_string(),
    }
}

fn describe(change: &ToolChange) -> String {
    match change {
        ToolChange::Removed(name) => format!("{} is gone", label(name)),
        ToolChange::Added(name) => format!("{} is new", label(name)),
        ToolChange::Altered(name, alteration) => {
            format!("in {}, {}", label(name), describe_alteration(alteration))
        }
    }
}

fn describe_alteration(alteration: &Alteration) -> String {
    match alteration {
        Alteration::Value { path, old, new } if old.is_array() && new.is_array() => {
            format!("{path} is {new} instead of {old}")
        }
        Alteration::Value { path, old, new } => {
            format!("{path} is {} instead of {}", brief(new), brief(old))
        }
        Alteration::Renamed { path, old_key } => {
            format!("{path} has taken the place of `{old_key}`")
        }
        Alteration::Removed(path) => format!("{path} is gone"),
        Alteration::Added(path) => format!("{path} is new"),
    }
}

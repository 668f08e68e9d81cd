//! Whether the changes since the baseline break callers.

use std::collections::HashSet;

use serde_json::{Value, value::RawValue};

use super::{
    change::{BaselineChange, Impact},
    definitions, offers, tools,
};
use crate::{
    base::wording::count,
    mcp::List,
    policy::{Mode, baseline::Saved},
    redact::{CleanJson, Redactor},
    rules::{Finding, Findings, View},
};

rules! {
    /// Since the `--baseline` report, the server has changed in a way that breaks its callers.
    ///
    /// A tool, a prompt, a template, an argument or a tool's `ui://` link is gone, an argument has
    /// become required, an input schema refuses what it used to take, or an output schema allows
    /// what it used to rule out. Saved prompts, scripts and agents that rely on the old form fail.
    ///
    /// Keep the old form beside the new one, for example by making a new argument optional. If the
    /// change is meant, save a new baseline.
    BREAKING_CHANGE = "breaking-change", Tools, "The server has changed in a way that breaks callers",
        spec!("server/tools"),
        owner: Server, rank: Aside;

    /// Since the `--baseline` report, tools, prompts or resources have changed, and no caller is
    /// known to break.
    ///
    /// This is a note for what is new, for looser inputs and for new wording. It is a warning for a
    /// changed default, a resource that is gone or has another type, a `ui://` page that has moved,
    /// a tool that is no longer marked read-only, and a change whose effect cannot be worked out,
    /// such as one of a `pattern`. Review the changes, then save a new baseline.
    TOOLS_CHANGED = "tools-changed", Tools, "The server has changed since the baseline",
        spec!("server/tools"),
        owner: Server, rank: Aside;

    /// The `--baseline` report lists no tools for a server of this name, so nothing was compared.
    ///
    /// The server is new, was renamed, or did not work when the baseline was saved. Save a new
    /// baseline.
    NOT_IN_BASELINE = "not-in-baseline", Tools, "The baseline does not cover this server",
        spec!("server/tools"),
        owner: Server, rank: Aside;
}

const SAVE_AGAIN: &str = "save a new baseline with `--format json --output FILE`";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(baseline) = &view.options.baseline else {
        return;
    };
    if view.options.mode == Mode::Trial || !super::has_whole_list(view) {
        return;
    }
    let Some(saved) = baseline.server(&view.target) else {
        let finding = NOT_IN_BASELINE
            .warning("the baseline does not cover this server, so its tools were not compared")
            .evidence(format!("no tools are saved for `{}`", view.target.name))
            .fix(format!("Once it works, {SAVE_AGAIN}"));
        return found.push(finding);
    };
    let mut changes = changes_since(view, saved);
    changes.sort_by_key(|change| change.impact);
    let (breaking, others): (Vec<_>, Vec<_>) = changes
        .into_iter()
        .partition(|change| change.impact == Impact::Breaks);
    if !breaking.is_empty() {
        found.push(breaking_changes(breaking));
    }
    if !others.is_empty() {
        found.push(other_changes(others));
    }
}

fn breaking_changes(changes: Vec<BaselineChange>) -> Finding {
    let amount = count(changes.len(), "change");
    BREAKING_CHANGE
        .error(format!("{amount} since the baseline will break callers"))
        .evidence_lines(changes.into_iter().map(|change| change.line))
        .fix(format!(
            "Keep the old form working or, if the change is meant, {SAVE_AGAIN}"
        ))
}

fn other_changes(changes: Vec<BaselineChange>) -> Finding {
    let amount = count(changes.len(), "change");
    let finding = if changes.iter().any(|change| change.impact == Impact::Unsure) {
        TOOLS_CHANGED.warning(format!(
            "{amount} since the baseline, of which some may affect callers"
        ))
    } else {
        TOOLS_CHANGED.note(format!(
            "{amount} since the baseline will not break callers"
        ))
    };
    finding
        .evidence_lines(changes.into_iter().map(|change| change.line))
        .fix(format!("Review them, then {SAVE_AGAIN}"))
}

fn changes_since(view: &View, saved: &Saved) -> Vec<BaselineChange> {
    // The baseline was masked, so the same masks must not count as changes.
    let redactor = view.investigation.redactor();
    let listed = definitions::of_tools(view, &redactor).unwrap_or_default();
    let (before, mut now) = differing(saved.tools(), &listed, &redactor);
    if saved.is_of_tools_only() {
        tools::leave_out_unseen_apps(&before, &mut now);
    }
    let mut changes = tools::TOOLS.changes(&before, &now);
    for (list, comparer) in [
        (List::PROMPTS, offers::PROMPTS),
        (List::TEMPLATES, offers::TEMPLATES),
        (List::RESOURCES, offers::RESOURCES),
    ] {
        let Some(before) = saved.entries(list) else {
            continue;
        };
        if let Some(listed) = definitions::of_list(view, list, &redactor) {
            let (before, now) = differing(before, &listed, &redactor);
            changes.extend(comparer.changes(&before, &now));
        } else if !before.is_empty() && has_failed(view, list) {
            let line = format!("{} no longer gives a whole list", list.method);
            changes.push(BaselineChange::new(Impact::Unsure, line));
        }
    }
    changes
}

fn has_failed(view: &View, list: List) -> bool {
    let mut exchanges = view.exchanges();
    view.options.mode == Mode::Check
        && view.whole_list(list).is_none()
        && exchanges.any(|page| page.method() == list.method)
}

/// The entries of each side that the other lacks. Most have not changed by a byte, and need not be
/// read.
fn differing(
    before: &[Box<RawValue>],
    now: &[CleanJson],
    redactor: &Redactor,
) -> (Vec<Value>, Vec<Value>) {
    let before = before.iter().map(|entry| entry.get());
    let now = now.iter().map(CleanJson::text);
    let mut unmatched = parsed_unless_in(before.clone(), now.clone());
    // A report of an earlier release may show a value that is masked now.
    for entry in &mut unmatched {
        let masked = redactor.clean_json(entry);
        *entry = serde_json::from_str(masked.text()).unwrap_or_default();
    }
    (unmatched, parsed_unless_in(now, before))
}

fn parsed_unless_in<'a>(
    entries: impl Iterator<Item = &'a str>,
    others: impl Iterator<Item = &'a str>,
) -> Vec<Value> {
    let others: HashSet<_> = others.collect();
    entries
        .filter(|entry| !others.contains(entry))
        .filter_map(|entry| serde_json::from_str(entry).ok())
        .collect()
}

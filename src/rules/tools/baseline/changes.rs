//! Whether the changes since the baseline break callers.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::schemas::{self, SchemaEffect};
use crate::{
    base::wording::count,
    policy::Mode,
    rules::{Findings, View},
};

rules! {
    /// Since the `--baseline` report, a tool has changed in a way that breaks its callers.
    ///
    /// A tool or a property is gone, its input schema refuses arguments that it used to take, or
    /// its output schema allows results that it used to rule out. Saved prompts, scripts and agents
    /// that rely on the old form fail.
    ///
    /// Keep the old form beside the new one, for example by making a new argument optional. If the
    /// change is meant, save a new baseline.
    BREAKING_CHANGE = "breaking-change", Tools, "A tool has changed in a way that breaks callers", spec!("server/tools"),
        owner: Server, rank: Aside;

    /// Since the `--baseline` report, tools have changed, and no caller is known to break.
    ///
    /// This is a note for new tools, new optional arguments, looser inputs and new wording. It is a
    /// warning when the effect cannot be worked out, as for a changed `pattern`, or when a tool is
    /// no longer marked read-only. Review the changes, then save a new baseline.
    TOOLS_CHANGED = "tools-changed", Tools, "Tools have changed since the baseline", spec!("server/tools"),
        owner: Server, rank: Aside;

    /// The `--baseline` report lists no tools for a server of this name, so nothing was compared.
    ///
    /// The server is new, was renamed, or did not work when the baseline was saved. Save a new
    /// baseline.
    NOT_IN_BASELINE = "not-in-baseline", Tools, "The baseline does not cover this server", spec!("server/tools"),
        owner: Server, rank: Aside;
}

const SAVE_AGAIN: &str = "save a new baseline with `--format json --output FILE`";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Impact {
    Breaks,
    Unsure,
    Safe,
}

type BaselineChange = (Impact, String);

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(baseline) = view
        .options
        .baseline
        .as_ref()
        .filter(|_| view.options.mode != Mode::Trial)
    else {
        return;
    };
    if !super::has_whole_list(view) {
        return;
    }
    let Some(before) = baseline.tools_of(&view.target) else {
        let finding = NOT_IN_BASELINE
            .warning("the baseline does not cover this server, so its tools were not compared");
        return found.push(
            finding
                .evidence(format!("no tools are saved for `{}`", view.target.name))
                .fix(format!("Once it works, {SAVE_AGAIN}")),
        );
    };
    // The baseline was masked, so the same masks must not count as changes.
    let redactor = view.investigation.redactor();
    let now: Vec<_> = view
        .tools()
        .iter()
        .map(|tool| redactor.clean_json(&tool.parsed()))
        .collect();
    let (before, now) = (
        before.iter().map(|tool| tool.get()),
        now.iter().map(|tool| tool.text()),
    );
    let mut unmatched = parsed_unless_in(before.clone(), now.clone());
    // A report of an earlier release may show a value that is masked now.
    for tool in &mut unmatched {
        *tool = serde_json::from_str(redactor.clean_json(tool).text()).unwrap_or_default();
    }
    let mut changes = compare_lists(&unmatched, &parsed_unless_in(now, before));
    changes.sort_by_key(|(impact, _)| *impact);
    let is_unsure = changes.iter().any(|(impact, _)| *impact == Impact::Unsure);
    let (breaking, others): (Vec<_>, Vec<_>) = changes
        .into_iter()
        .partition(|(impact, _)| *impact == Impact::Breaks);
    let lines = |changes: Vec<BaselineChange>| changes.into_iter().map(|(_, line)| line);
    if !breaking.is_empty() {
        let finding = BREAKING_CHANGE.error(format!(
            "{} since the baseline will break callers",
            count(breaking.len(), "change")
        ));
        found.push(finding.evidence_lines(lines(breaking)).fix(format!(
            "Keep the old form working or, if the change is meant, {SAVE_AGAIN}"
        )));
    }
    if !others.is_empty() {
        let finding = match count(others.len(), "change") {
            changes if is_unsure => TOOLS_CHANGED.warning(format!(
                "{changes} since the baseline, of which some may affect callers"
            )),
            changes => TOOLS_CHANGED.note(format!(
                "{changes} since the baseline will not break callers"
            )),
        };
        found.push(
            finding
                .evidence_lines(lines(others))
                .fix(format!("Review them, then {SAVE_AGAIN}")),
        );
    }
}

/// Most tools have not changed by a byte, and need not be read.
fn parsed_unless_in<'a>(
    tools: impl Iterator<Item = &'a str>,
    others: impl Iterator<Item = &'a str>,
) -> Vec<Value> {
    let others: HashSet<_> = others.collect();
    tools
        .filter(|tool| !others.contains(tool))
        .filter_map(|tool| serde_json::from_str(tool).ok())
        .collect()
}

fn compare_lists(before: &[Value], now: &[Value]) -> Vec<BaselineChange> {
    fn name(tool: &Value) -> &str {
        tool["name"].as_str().unwrap_or_default()
    }
    let old_names: HashSet<_> = before.iter().map(name).collect();
    let by_name: HashMap<_, _> = now.iter().map(|tool| (name(tool), tool)).collect();
    let mut changes = Vec::new();
    for old in before {
        match by_name.get(name(old)) {
            None => changes.push((Impact::Breaks, format!("`{}` is gone", name(old)))),
            Some(new) if *new == old => {}
            Some(new) => changes.extend(
                compare_tools(old, new)
                    .into_iter()
                    .map(|(impact, what)| (impact, format!("`{}`: {what}", name(old)))),
            ),
        }
    }
    let added = now
        .iter()
        .map(name)
        .filter(|name| !old_names.contains(name));
    changes.extend(added.map(|name| (Impact::Safe, format!("`{name}` is new"))));
    changes
}

fn compare_tools(old: &Value, new: &Value) -> Vec<BaselineChange> {
    let mut changes = compare_schemas(
        "input",
        &old["inputSchema"],
        &new["inputSchema"],
        SchemaEffect::Narrows,
    );
    match (&old["outputSchema"], &new["outputSchema"]) {
        (Value::Null, Value::Null) => {}
        (Value::Null, _) => changes.push((Impact::Safe, "it now has an output schema".to_owned())),
        (_, Value::Null) => changes.push((
            Impact::Breaks,
            "it no longer promises structured output".to_owned(),
        )),
        (old, new) => changes.extend(compare_schemas("output", old, new, SchemaEffect::Widens)),
    }
    let is_read_only = |tool: &Value| tool["annotations"]["readOnlyHint"] == true;
    if is_read_only(old) && !is_read_only(new) {
        changes.push((
            Impact::Unsure,
            "it is no longer marked read-only".to_owned(),
        ));
    } else if old["annotations"] != new["annotations"] {
        changes.push((Impact::Safe, "its annotations changed".to_owned()));
    }
    let reworded = ["title", "description"]
        .into_iter()
        .filter(|member| old[member] != new[member]);
    changes.extend(reworded.map(|member| (Impact::Safe, format!("its {member} changed"))));
    changes
}

/// Callers write the input and read the output, so what breaks one side is harmless on the other.
fn compare_schemas(
    side: &str,
    old: &Value,
    new: &Value,
    breaking: SchemaEffect,
) -> Vec<BaselineChange> {
    let judge = |difference: schemas::Difference| {
        let impact = match difference.effect {
            effect if effect == breaking || effect == SchemaEffect::Removes => Impact::Breaks,
            SchemaEffect::Unknown => Impact::Unsure,
            _ => Impact::Safe,
        };
        match difference.path.as_str() {
            "" => (impact, format!("the {side} {}", difference.what)),
            path => (impact, format!("{side} `{path}` {}", difference.what)),
        }
    };
    let mut changes: Vec<BaselineChange> =
        schemas::compare(old, new).into_iter().map(judge).collect();
    // A change of type can both narrow and widen. It is told once, at its worst.
    changes.dedup_by(|next, kept| {
        let is_same = next.1 == kept.1;
        if is_same {
            kept.0 = kept.0.min(next.0);
        }
        is_same
    });
    changes
}

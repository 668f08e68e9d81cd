//! Whether the changes since the baseline break callers.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, value::RawValue};

use super::schemas::{self, Difference, SchemaEffect};
use crate::{
    base::wording::count,
    policy::Mode,
    rules::{Finding, Findings, View},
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
    BREAKING_CHANGE = "breaking-change", Tools, "A tool has changed in a way that breaks callers",
        spec!("server/tools"),
        owner: Server, rank: Aside;

    /// Since the `--baseline` report, tools have changed, and no caller is known to break.
    ///
    /// This is a note for new tools, new optional arguments, looser inputs and new wording. It is a
    /// warning when the effect cannot be worked out, as for a changed `pattern`, or when a tool is
    /// no longer marked read-only. Review the changes, then save a new baseline.
    TOOLS_CHANGED = "tools-changed", Tools, "Tools have changed since the baseline",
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Impact {
    Breaks,
    Unsure,
    Safe,
}

struct BaselineChange {
    impact: Impact,
    /// What changed, as a line of evidence.
    line: String,
}

impl BaselineChange {
    fn new(impact: Impact, line: impl Into<String>) -> Self {
        Self {
            impact,
            line: line.into(),
        }
    }
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(baseline) = &view.options.baseline else {
        return;
    };
    if view.options.mode == Mode::Trial || !super::has_whole_list(view) {
        return;
    }
    let Some(before) = baseline.tools_of(&view.target) else {
        let finding = NOT_IN_BASELINE
            .warning("the baseline does not cover this server, so its tools were not compared")
            .evidence(format!("no tools are saved for `{}`", view.target.name))
            .fix(format!("Once it works, {SAVE_AGAIN}"));
        return found.push(finding);
    };
    let mut changes = changes_since(view, before);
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

fn changes_since(view: &View, before: &[Box<RawValue>]) -> Vec<BaselineChange> {
    // The baseline was masked, so the same masks must not count as changes.
    let redactor = view.investigation.redactor();
    let now: Vec<_> = view
        .tools()
        .iter()
        .map(|tool| redactor.clean_json(&tool.parsed()))
        .collect();
    let before = before.iter().map(|tool| tool.get());
    let now = now.iter().map(|tool| tool.text());
    let mut unmatched = parsed_unless_in(before.clone(), now.clone());
    // A report of an earlier release may show a value that is masked now.
    for tool in &mut unmatched {
        *tool = serde_json::from_str(redactor.clean_json(tool).text()).unwrap_or_default();
    }
    compare_lists(&unmatched, &parsed_unless_in(now, before))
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
    let old_names: HashSet<_> = before.iter().map(name_of).collect();
    let by_name: HashMap<_, _> = now.iter().map(|tool| (name_of(tool), tool)).collect();
    let mut changes = Vec::new();
    for old in before {
        let name = name_of(old);
        match by_name.get(name) {
            None => changes.push(BaselineChange::new(
                Impact::Breaks,
                format!("`{name}` is gone"),
            )),
            Some(new) if *new == old => {}
            Some(new) => {
                for BaselineChange { impact, line } in compare_tools(old, new) {
                    changes.push(BaselineChange::new(impact, format!("`{name}`: {line}")));
                }
            }
        }
    }
    for name in now.iter().map(name_of) {
        if !old_names.contains(name) {
            changes.push(BaselineChange::new(
                Impact::Safe,
                format!("`{name}` is new"),
            ));
        }
    }
    changes
}

fn name_of(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or_default()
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
        (Value::Null, _) => {
            let line = "it now has an output schema";
            changes.push(BaselineChange::new(Impact::Safe, line));
        }
        (_, Value::Null) => {
            let line = "it no longer promises structured output";
            changes.push(BaselineChange::new(Impact::Breaks, line));
        }
        (old, new) => changes.extend(compare_schemas("output", old, new, SchemaEffect::Widens)),
    }
    if is_read_only(old) && !is_read_only(new) {
        let line = "it is no longer marked read-only";
        changes.push(BaselineChange::new(Impact::Unsure, line));
    } else if old["annotations"] != new["annotations"] {
        changes.push(BaselineChange::new(Impact::Safe, "its annotations changed"));
    }
    for member in ["title", "description"] {
        if old[member] != new[member] {
            let line = format!("its {member} changed");
            changes.push(BaselineChange::new(Impact::Safe, line));
        }
    }
    changes
}

fn is_read_only(tool: &Value) -> bool {
    tool["annotations"]["readOnlyHint"] == true
}

/// Callers write the input and read the output, so what breaks one side is harmless on the other.
fn compare_schemas(
    side: &str,
    old: &Value,
    new: &Value,
    breaking: SchemaEffect,
) -> Vec<BaselineChange> {
    let mut changes: Vec<BaselineChange> = Vec::new();
    for Difference { path, what, effect } in schemas::compare(old, new) {
        let impact = match effect {
            _ if effect == breaking => Impact::Breaks,
            SchemaEffect::Removes => Impact::Breaks,
            SchemaEffect::Unknown => Impact::Unsure,
            _ => Impact::Safe,
        };
        let line = if path.is_empty() {
            format!("the {side} {what}")
        } else {
            format!("{side} `{path}` {what}")
        };
        match changes.last_mut() {
            // A change of type can both narrow and widen. It is told once, at its worst.
            Some(last) if last.line == line => last.impact = last.impact.min(impact),
            _ => changes.push(BaselineChange { impact, line }),
        }
    }
    changes
}

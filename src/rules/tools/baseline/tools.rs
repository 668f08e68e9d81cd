//! How tools have changed.

use serde_json::Value;

use super::{
    change::{BaselineChange, Comparer, Impact, text, wording_changes},
    schemas::{self, Difference, SchemaEffect},
};
use crate::mcp::apps;

pub(super) const TOOLS: Comparer = Comparer {
    identity: |tool| text(tool, "name").to_owned(),
    is_replaced_by: |_, _| false,
    label: |tool| format!("`{}`", text(tool, "name")),
    impact_of_loss: Impact::Breaks,
    compare: compare_tools,
};

/// For a baseline from a release that did not declare MCP Apps. A server may have kept its links
/// and its apps' own tools from that one, so they are not new.
pub(super) fn leave_out_unseen_apps(before: &[Value], now: &mut Vec<Value>) {
    now.retain_mut(|new| {
        if apps::link_in(new).page().is_none() && !apps::is_app_only(new) {
            return true;
        }
        let Some(old) = before.iter().find(|old| old["name"] == new["name"]) else {
            return !apps::is_app_only(new);
        };
        if apps::link_in(old).page().is_none() && !apps::is_app_only(new) {
            new["_meta"] = old["_meta"].clone();
        }
        true
    });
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
    if apps::is_app_only(new) && !apps::is_app_only(old) {
        let line = "it is now hidden from the model";
        changes.push(BaselineChange::new(Impact::Breaks, line));
    }
    changes.extend(link_change(old, new));
    changes.extend(wording_changes(old, new));
    changes
}

fn link_change(old: &Value, new: &Value) -> Option<BaselineChange> {
    let (impact, line) = match (apps::link_in(old).page(), apps::link_in(new).page()) {
        (None, Some(now)) => (Impact::Safe, format!("it now links to the page `{now}`")),
        (Some(before), None) => (
            Impact::Breaks,
            format!("it no longer links to the page `{before}`"),
        ),
        // A host that has kept the old list of tools still asks for the old page.
        (Some(before), Some(now)) if before != now => (
            Impact::Unsure,
            format!("its page moved from `{before}` to `{now}`"),
        ),
        _ => return None,
    };
    Some(BaselineChange::new(impact, line))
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
            SchemaEffect::ChangesDefault if breaking == SchemaEffect::Narrows => Impact::Unsure,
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

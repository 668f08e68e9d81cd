//! The one test call: its arguments, its gate and its result.

mod arguments;
mod gate;
mod once;
mod progress;
mod results;
mod suggestions;
mod untested;

use serde_json::Value;

use crate::support::Outcome;

/// The arguments of each `tools/call` that reached the puppet.
fn sent(outcome: &Outcome) -> Vec<&Value> {
    let calls = outcome
        .journal
        .iter()
        .map(|entry| &entry["message"])
        .filter(|message| message["method"] == "tools/call");
    calls.map(|call| &call["params"]["arguments"]).collect()
}

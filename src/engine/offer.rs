//! Asks a user who has named no tool whether to call one.

use super::Console;
use crate::{
    mcp::{Expectation, Operation, OperationKind, ToolArguments, ToolCall},
    policy::offer::call_for,
    rules::{Investigation, View},
};

/// How many tools are offered at the prompt.
const MOST_OFFERS: usize = 9;
const NAME_CHARS: usize = 60;

/// Offers the user some tools, and returns the call that they chose.
pub(super) fn ask(investigation: &Investigation, console: &dyn Console) -> Option<Operation> {
    let view = View::new(investigation);
    let offers: Vec<ToolCall> = view
        .tools()
        .iter()
        .filter_map(|tool| call_for(tool))
        .take(MOST_OFFERS)
        .collect();
    if offers.is_empty() {
        return None;
    }
    let redactor = investigation.redactor();
    let names: Vec<_> = offers
        .iter()
        .map(|offer| redactor.excerpt(&offer.tool, NAME_CHARS))
        .collect();
    let chosen = offers.into_iter().nth(console.choose_tool(&names)?)?;
    match chosen.arguments {
        ToolArguments::Echo => Some(Operation::echo(&chosen.tool)),
        _ => Some(Operation::new(
            OperationKind::CallTool(chosen),
            Expectation::Success,
        )),
    }
}

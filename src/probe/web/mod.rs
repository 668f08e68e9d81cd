//! The requests beside the MCP conversation that tell one HTTP fault from another.

use super::Console;
use crate::{
    evidence::{Evidence, View},
    rules::Findings,
};

#[derive(Clone, Debug)]
pub enum Errand {}

/// What to do before the next opening or the call, if anything. It is asked even when a finding blocks the
/// conversation, so it must respect the gates itself.
pub fn next(_view: &View, _found: &Findings) -> Option<Errand> {
    None
}

pub async fn perform(errand: Errand, _evidence: &mut Evidence, _console: &dyn Console) {
    match errand {}
}

/// The transport for the next ordinary run. When it changes, the plan starts its openings again.
pub fn carrier(_view: &View) -> crate::evidence::Carrier {
    crate::evidence::Carrier::StreamableHttp
}

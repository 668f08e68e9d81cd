//! The OAuth discovery chain, and `--login`.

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

/// How to log in, when the user asked for that.
#[derive(Clone, Debug, Default)]
pub struct Login {}

//! Does JSON-RPC arrive intact? The rules here are for stdio or for any transport, and `http` has
//! its own.

pub(crate) mod framing;
pub(crate) mod http;
pub(crate) mod limit;
pub(crate) mod noise;
pub(crate) mod silence;
pub(crate) mod start_time;

pub(crate) use limit::LIMIT_EXCEEDED;
pub(crate) use noise::STDOUT_NOISE;
pub(crate) use silence::{NO_RESPONSE, WITHOUT_ASKING};
pub(crate) use start_time::SLOW_START;

use super::{RuleGroup, View};
use crate::{
    base::{
        Layer,
        programs::{self, Ecosystem},
    },
    target::{Change, Launch},
};

pub(crate) static GROUPS: &[RuleGroup] = groups![limit, framing, silence, noise, start_time];

fn is_python(view: &View) -> bool {
    let by_name = view.target.launch().map(|launch| launch.program_name());
    let runtime = view.launch.runtime().map(|runtime| runtime.name.clone());
    [by_name, runtime]
        .into_iter()
        .flatten()
        .any(|name| name.starts_with("py") || programs::ecosystem(&name) == Some(Ecosystem::Python))
}

/// A change to try, with the words for it.
struct Candidate {
    change: Change,
    summary: String,
}

/// The candidate that got through the transport layer, or else the next to try.
fn choose(view: &View, candidates: Vec<Candidate>) -> Option<Candidate> {
    let changes = candidates.iter().map(|candidate| candidate.change.clone());
    let chosen = view.attempt(changes, Layer::Transport).change()?;
    candidates
        .into_iter()
        .find(|candidate| candidate.change == chosen)
}

/// Starts the same program with other arguments.
fn with_args(launch: &Launch, args: Vec<String>) -> Change {
    Change::Command {
        program: launch.program.clone(),
        args,
    }
}

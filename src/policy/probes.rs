//! What the user has a say in for `conform`. Its probes can take an HTTP server down for all of its
//! users, so they need consent.

use super::{Situation, host::bridged_urls};
use crate::{
    evidence::{Evidence, Run},
    mcp::{self, Message},
};

/// What `conform` makes of a requirement that the server's SDK misses by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum SdkFaults {
    /// It is a warning, even for a MUST
    #[default]
    Warn,
    /// It counts as the server's own: a MUST fails
    Fail,
    /// It is listed, but is no warning for --deny-warnings
    Ignore,
}

/// Whether the probes would reach an HTTP server, directly or through a bridge, and nobody has
/// agreed to that.
pub(crate) fn need_approval(situation: &Situation) -> bool {
    if situation.options.allow.risky_probes {
        return false;
    }
    let is_bridged = situation
        .target
        .launch()
        .is_some_and(|launch| !bridged_urls(launch).is_empty());
    is_bridged || situation.target.remote().is_some()
}

/// Whether a probe may be sent whose only names are `invented`. However unlikely it is that a
/// server lists a tool of that name, such a tool is never called.
pub(crate) fn may_send(probe: &Message, invented: &str, evidence: &Evidence) -> bool {
    if probe.method() != Some(mcp::TOOLS_CALL) {
        return true;
    }
    let mut tools = evidence
        .runs
        .iter()
        .flat_map(Run::received)
        .flat_map(Message::tools);
    !tools.any(|tool| tool.text().contains(invented))
}

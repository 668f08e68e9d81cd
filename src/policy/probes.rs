//! The probes of `conform` can take an HTTP server down for all of its users, so they need consent.

use super::{Situation, host::bridged_urls};

/// Whether the probes would reach an HTTP server, directly or through a bridge, and nobody has agreed to that.
pub fn need_approval(situation: &Situation) -> bool {
    if situation.options.allow.risky_probes {
        return false;
    }
    let is_bridged = situation.target.launch().is_some_and(|launch| !bridged_urls(launch).is_empty());
    is_bridged || situation.target.remote().is_some()
}

//! What a stdio server does after its last reply.
//!
//! A check closes stdin at once, so that a healthy server costs no wait. A crash or a stray line
//! that follows may then come of the call, of a timer or of the closing itself. [`origin`] tells
//! which, from the other runs or from one more in which the client stays.

mod crash;
mod noise;
mod origin;

pub(crate) use crash::words_of_crash;
pub(crate) use origin::{STAY_CONNECTED, control_runs};

use std::time::Duration;

use self::origin::Origin;
use super::{RuleGroup, View};
use crate::mcp::Revision;

pub(crate) static GROUPS: &[RuleGroup] = groups![crash, noise];

/// Added to twice the time that a fault took to show, since a start takes longer on a busy machine.
const MARGIN: Duration = Duration::from_millis(300);

/// The revision in which to connect once more, and how long to stay, if that would explain a fault.
pub(crate) fn wanted_stay(view: &View) -> Option<(Revision, Duration)> {
    if view.made_for(STAY_CONNECTED).next().is_some() {
        return None;
    }
    let faults = [crash::suspected(view), noise::find(view)];
    let unexplained = faults
        .into_iter()
        .flatten()
        .filter(|fault| fault.origin == Origin::Unknown);
    let slowest = unexplained.max_by_key(|fault| fault.delay)?;
    let mut handshakes = slowest.conversation.handshakes();
    let revision = handshakes.find_map(|handshake| handshake.agreed())?;
    Some((revision, slowest.delay * 2 + MARGIN))
}

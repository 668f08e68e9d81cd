//! What has changed in a server's lists since an earlier report.

mod change;
pub(crate) mod changes;
pub(crate) mod definitions;
pub(crate) mod masked;
mod offers;
mod schemas;
mod templates;
mod tools;

use crate::rules::{RuleGroup, View};

pub(crate) static GROUPS: &[RuleGroup] = groups![changes];

/// Whether all of the server's tools are known. One that declares no tools has none, and is not
/// asked for a list.
pub(crate) fn has_whole_list(view: &View) -> bool {
    let mut agreed = view
        .handshakes
        .iter()
        .filter(|handshake| handshake.agreed().is_some())
        .peekable();
    let declares_none = agreed.peek().is_some()
        && agreed.all(|handshake| handshake.capabilities().get("tools").is_none());
    declares_none || view.listing().is_some_and(|listing| listing.is_complete())
}

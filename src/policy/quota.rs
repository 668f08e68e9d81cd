//! A check leaves a small quota to the user's client, which needs it more.

use super::Situation;

/// How many requests the server has left to give, if the check must do with the session that it
/// has. A revision that the user named is always tried.
pub(crate) fn to_spare(situation: &Situation) -> Option<u64> {
    if situation.revision().is_none() || !situation.options.protocols.is_empty() {
        return None;
    }
    situation.target.remote()?;
    situation.scarce_requests()
}

//! A login is made only when the user asks for one, and only along OAuth metadata in which no link
//! is broken.

mod flaws;
mod links;

pub(crate) use flaws::{Flaw, FlawKind, fails_for_client};
pub(crate) use links::{BrokenLink, Published, broken_links, covers, is_foreign, unchecked_hosts};

use super::Situation;
use crate::evidence::oauth::{Chain, Credential, Refusal};

/// The metadata along which the login would go, if the server cannot be checked any further without
/// one.
pub(crate) fn required<'a>(situation: &Situation<'a>) -> Option<&'a Chain> {
    let chain = situation.evidence.oauth.chain.as_ref()?;
    let is_asked_for = situation.target.remote()?.login.is_some();
    // With no metadata at all, a login can still try the fixed paths of 2025-03-26.
    let has_way_in = !chain.is_absent() || (is_asked_for && Refusal::find(situation).is_some());
    if has_way_in && is_the_way_forward(situation) {
        Some(chain)
    } else {
        None
    }
}

/// The metadata, when a login depends on it. Its faults do not matter to someone who brings a
/// token.
pub(crate) fn chain_in_use<'a>(situation: &Situation<'a>) -> Option<&'a Chain> {
    let chain = situation.evidence.oauth.chain.as_ref()?;
    if situation.oauth.login.is_some() || is_the_way_forward(situation) {
        Some(chain)
    } else {
        None
    }
}

/// Whether a login has failed, or one is needed and would fail.
pub(super) fn is_hopeless(situation: &Situation) -> bool {
    let has_failed = situation
        .oauth
        .login
        .as_ref()
        .is_some_and(|login| login.outcome.is_err());
    has_failed || chain_in_use(situation).is_some_and(|chain| is_unusable(chain, situation))
}

fn is_unusable(chain: &Chain, situation: &Situation) -> bool {
    let flaws = flaws_of(chain, situation);
    !broken_links(chain, situation).is_empty()
        || flaws
            .iter()
            .any(|flaw| fails_for_client(flaw.stops, situation))
}

/// None while a link is broken, since most would be that fault in other words.
pub(crate) fn flaws_of<'a>(chain: &'a Chain, situation: &Situation) -> Vec<Flaw<'a>> {
    if broken_links(chain, situation).is_empty() {
        flaws::flaws(chain, situation)
    } else {
        Vec::new()
    }
}

/// Whether the server invites a login and has no credential to judge, or the user asked for one.
pub(crate) fn is_the_way_forward(situation: &Situation) -> bool {
    let Some(remote) = situation.target.remote() else {
        return false;
    };
    let is_due = match Refusal::find(situation) {
        // A login starts the check again, which must not repeat a call's first round or an earlier
        // operation.
        Some(refusal) => {
            refusal.invites_login()
                && situation.calls().count() <= 1
                && situation.operation_count() <= 1
        }
        // The challenge of a call names the smallest scope, so a login waits for the call if there
        // will be one.
        None => {
            let will_call =
                situation.options.calls().next().is_some() && !situation.tools().is_empty();
            remote.login.is_some()
                && situation.revision().is_some()
                && !will_call
                && situation.calls().next().is_none()
        }
    };
    if !is_due {
        return false;
    }
    // A token that was given is what the user's client sends, so a login would hide its fault.
    let given = Credential::all(&situation.target);
    if remote.login.is_some() {
        !given.iter().any(Credential::is_authorization)
    } else {
        given.is_empty()
    }
}

/// Whether a server that was given no credential lists no tools, as one does that hides them from
/// strangers.
pub(crate) fn lists_nothing_anonymously(situation: &Situation) -> bool {
    let is_empty = situation
        .listing()
        .is_some_and(|listing| listing.is_complete() && listing.tools.is_empty());
    is_empty && situation.target.remote().is_some() && Credential::all(&situation.target).is_empty()
}

//! Is the credential there, accepted and sufficient?

mod access;
mod flaws;
mod issuer;
mod links;
mod login;
mod missing;
mod record;
mod refused;
mod resource;

pub use links::unchecked_hosts;
pub use missing::LOGIN_REQUIRED;
pub use record::is_correlation_id;
pub use resource::covers;

use super::{Findings, Group, View};
use crate::{
    base::Layer,
    evidence::oauth::{Chain, Credential, Refusal},
};

/// A broken link or a failed login explains a refusal, so those rules come first.
pub static GROUPS: &[Group] = &[
    Group { rules: links::RULES, check: links::check },
    Group { rules: resource::RULES, check: resource::check },
    Group { rules: issuer::RULES, check: issuer::check },
    Group { rules: login::RULES, check: login::check },
    Group { rules: missing::RULES, check: missing::check },
    Group { rules: refused::RULES, check: refused::check },
    Group { rules: access::RULES, check: access::check },
];

/// Whether the way forward is a login: the server invites one and has no credential to judge, or the user asked.
pub fn needs_login(view: &View) -> bool {
    let Some(remote) = view.target.remote() else { return false };
    let is_due = match Refusal::find(view) {
        // In a later round of a call, the tool has already begun its work.
        Some(refusal) => refusal.invites_login() && view.calls().count() <= 1,
        // The challenge of a call names the smallest scope, so a login waits for the call if there will be one.
        None => {
            let will_call = view.options.call.is_some() && !view.tools().is_empty();
            remote.login.is_some() && view.revision().is_some() && !will_call && view.calls().next().is_none()
        }
    };
    // A token that was given is what the user's client sends, so a login would hide its fault.
    let is_in_the_way = |given: &Credential| remote.login.is_none() || given.is_authorization();
    is_due && !Credential::all(&view.target).iter().any(is_in_the_way)
}

/// Whether a server that was given no credential lists no tools, as one does that hides them from strangers.
pub fn lists_nothing_anonymously(view: &View) -> bool {
    let is_empty = view.listing().is_some_and(|listing| listing.is_complete() && listing.tools.is_empty());
    is_empty && view.target.remote().is_some() && Credential::all(&view.target).is_empty()
}

/// The chain, when a login depends on it. Its faults do not matter to someone who brings a token.
fn chain_to_judge<'a>(view: &View<'a>, found: &Findings) -> Option<&'a Chain> {
    view.evidence
        .oauth
        .chain
        .as_ref()
        .filter(|_| (view.oauth.login.is_some() || needs_login(view)) && !is_config_at_fault(found))
}

/// Whether this layer already has its error or stop, or the config explains why no credential arrives.
fn is_explained(found: &Findings) -> bool {
    found.list.iter().any(|finding| finding.layer == Layer::Auth && finding.is_cause()) || is_config_at_fault(found)
}

fn is_config_at_fault(found: &Findings) -> bool {
    found.list.iter().any(|finding| finding.layer == Layer::Config && finding.is_cause())
}

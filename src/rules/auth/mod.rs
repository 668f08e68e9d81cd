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

pub use record::is_correlation_id;

use super::{Findings, Group, View};
use crate::{base::Layer, evidence::oauth::Chain, policy::login::chain_in_use};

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

/// The chain, when a login depends on it.
fn chain_to_judge<'a>(view: &View<'a>, found: &Findings) -> Option<&'a Chain> {
    if is_config_at_fault(found) {
        return None;
    }
    chain_in_use(view)
}

/// Whether this layer already has its error or stop, or the config explains why no credential arrives.
fn is_explained(found: &Findings) -> bool {
    found.list.iter().any(|finding| finding.layer == Layer::Auth && finding.is_cause()) || is_config_at_fault(found)
}

fn is_config_at_fault(found: &Findings) -> bool {
    found.list.iter().any(|finding| finding.layer == Layer::Config && finding.is_cause())
}

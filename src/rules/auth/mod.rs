//! Is the credential there, accepted and sufficient?

pub(crate) mod access;
mod credential_issues;
pub(crate) mod flaws;
pub(crate) mod issuer;
pub(crate) mod links;
pub(crate) mod login;
mod misnamed;
pub(crate) mod missing;
mod record;
pub(crate) mod refused;
pub(crate) mod resource;

pub(crate) use record::is_correlation_id;

use super::{RuleGroup, RuleSet};

pub(crate) static GROUPS: &[RuleGroup] = groups![
    links, resource, issuer, flaws, login, missing, refused, access
];

/// The rules for a refused request, which a broken link or a failed login explains.
pub(crate) static REFUSALS: &[&dyn RuleSet] = &[&missing::RULES, &refused::RULES, &access::RULES];
/// The rules that are beside the point when the config keeps the credential from being sent.
pub(crate) static FAULTS: &[&dyn RuleSet] = &[
    &links::RULES,
    &resource::RULES,
    &issuer::RULES,
    &flaws::RULES,
    &REFUSALS,
];

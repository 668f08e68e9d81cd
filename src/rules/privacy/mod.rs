//! Secrets and personal data where they should not be.

pub(crate) mod history;
pub(crate) mod logs;

pub(crate) use logs::SECRET_IN_LOGS;

use super::RuleGroup;

pub(crate) static GROUPS: &[RuleGroup] = groups![logs, history];

//! Secrets and personal data where they should not be.

pub(crate) mod history;
pub(crate) mod logs;

pub use logs::SECRET_IN_LOGS;

use super::Group;

pub static GROUPS: &[Group] = groups![logs, history];

//! Secrets and personal data where they should not be.

mod history;
mod logs;

pub use logs::SECRET_IN_LOGS;

use super::Group;

pub static GROUPS: &[Group] = groups![logs, history];

//! Secrets and personal data where they should not be.

mod history;
mod logs;

use super::Group;

pub static GROUPS: &[Group] = groups![logs, history];

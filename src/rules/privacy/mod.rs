//! Secrets and personal data where they should not be.

use super::Group;

pub static GROUPS: &[Group] = groups![];

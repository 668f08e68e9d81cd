//! The specification's own requirements, for the `conform` command.

use super::Group;

pub static GROUPS: &[Group] = groups![];

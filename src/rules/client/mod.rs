//! Faults of the user's own client, seen in a recording or a log.

use super::Group;

pub static GROUPS: &[Group] = groups![];
pub static LAST: &[Group] = groups![];

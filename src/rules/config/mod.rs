//! Will the client read this entry as its author meant?

use super::Group;

pub static GROUPS: &[Group] = groups![];

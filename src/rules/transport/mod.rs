//! Does JSON-RPC arrive intact over stdio?

use super::Group;

pub static GROUPS: &[Group] = groups![];

//! Do both sides share an era and a revision?

use super::Group;

pub static GROUPS: &[Group] = groups![];

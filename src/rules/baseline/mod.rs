//! What changed in the tools since an earlier report.

use super::Group;

pub static GROUPS: &[Group] = groups![];

#[derive(Debug)]
pub struct Baseline {}

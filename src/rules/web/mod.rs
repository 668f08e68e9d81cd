//! Does the HTTP request reach MCP, and does the answer come back?

use super::Group;

pub static GROUPS: &[Group] = groups![];

//! Does the HTTP request reach MCP, and does the answer come back?

mod gate;

pub use gate::{REMOTE_NOT_ALLOWED, not_allowed};

use super::Group;

pub static GROUPS: &[Group] = groups![gate];

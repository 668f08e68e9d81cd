//! Does the HTTP request reach MCP, and does the answer come back?

mod gate;
mod refusal;

pub use gate::{REMOTE_NOT_ALLOWED, not_allowed};
pub use refusal::is_refused_on_the_way;

use super::Group;

pub static GROUPS: &[Group] = groups![gate];

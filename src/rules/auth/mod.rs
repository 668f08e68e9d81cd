//! Is the credential there, accepted and sufficient?

use super::Group;

pub static GROUPS: &[Group] = groups![];

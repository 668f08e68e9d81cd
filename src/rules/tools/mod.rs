//! Is the capability declared, the list stable, each schema valid?

use super::Group;

pub static GROUPS: &[Group] = groups![];

//! A call that needs `--allow-write` reaches one entry, or none.
//!
//! Only a server's list shows whether it has the tool, and whether that writes. So every entry is
//! checked without the call first.

use super::{Permissions, write::Suspicion};
use crate::target::{Endpoint, Target};

/// What becomes of a call, once it is known which entries have its tool.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum CallReach {
    /// At most one has it, and is called as the user permitted.
    One,
    /// Several have it, and it writes in none. Each is called without the permission to write,
    /// since a server may describe the tool differently the next time.
    SeveralReaders,
    /// Several have it, and it may write, so none is called.
    Refused,
}

/// Whether making a call in each of `targets` could write more than once.
pub(crate) fn is_at_risk<'a>(
    targets: impl IntoIterator<Item = &'a Target>,
    allow: &Permissions,
) -> bool {
    let servers = targets
        .into_iter()
        .filter(|target| !matches!(target.endpoint, Endpoint::Absent));
    allow.write && servers.count() > 1
}

/// `suspicions` has the write gate's answer for each entry that has the tool.
pub(crate) fn reach(suspicions: &[Option<Suspicion>]) -> CallReach {
    if suspicions.len() < 2 {
        CallReach::One
    } else if suspicions.iter().any(Option::is_some) {
        CallReach::Refused
    } else {
        CallReach::SeveralReaders
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_suspicion_among_several_entries_refuses_them_all() {
        let writes = Some(Suspicion::Destructive);
        assert_eq!(reach(&[]), CallReach::One);
        assert_eq!(reach(std::slice::from_ref(&writes)), CallReach::One);
        assert_eq!(reach(&[None, None]), CallReach::SeveralReaders);
        assert_eq!(reach(&[None, writes]), CallReach::Refused);
    }
}

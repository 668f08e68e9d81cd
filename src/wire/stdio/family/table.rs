//! The members of a family among the machine's processes.

use rustix::process::Pid;

use super::pid::pid_from;
use crate::wire::system::{self, TreeEntry};

/// The members of `group`, and `others`. `None` if processes cannot be listed here.
pub(crate) fn select(group: Option<Pid>, others: &[Pid]) -> Option<Vec<ProcessRow>> {
    let mut rows: Vec<ProcessRow> = system::current()
        .process_tree()
        .into_iter()
        .filter_map(ProcessRow::new)
        .collect();
    if rows.is_empty() {
        return None;
    }
    rows.retain(|row| Some(row.group) == group || others.contains(&row.pid));
    Some(rows)
}

/// A process that a signal can be sent to.
#[derive(Clone, Copy)]
pub(crate) struct ProcessRow {
    pub pid: Pid,
    pub parent: Option<Pid>,
    pub group: Pid,
}

impl ProcessRow {
    fn new(entry: TreeEntry) -> Option<Self> {
        Some(Self {
            pid: pid_from(entry.id)?,
            parent: pid_from(entry.parent),
            group: pid_from(entry.group)?,
        })
    }
}

//! The machine's processes, from `/proc` or else from `ps`.

use std::process::{Command, Stdio};

use rustix::process::Pid;

use super::{has_proc, lineage};

#[derive(Clone, Copy)]
pub struct Row {
    pub pid: Pid,
    pub parent: Option<Pid>,
    pub group: Pid,
}

impl Row {
    pub fn new(pid: i32, parent: i32, group: i32) -> Option<Self> {
        Some(Self { pid: positive(pid)?, parent: positive(parent), group: positive(group)? })
    }
}

/// The members of `group`, and `others`. `None` if processes cannot be listed here.
pub fn select(group: Option<Pid>, others: &[Pid]) -> Option<Vec<Row>> {
    let mut rows = if has_proc() { lineage::rows() } else { rows_from_ps() };
    if rows.is_empty() {
        return None;
    }
    rows.retain(|row| Some(row.group) == group || others.contains(&row.pid));
    Some(rows)
}

fn rows_from_ps() -> Vec<Row> {
    let mut ps = Command::new("/bin/ps");
    ps.args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]).env_clear().stdin(Stdio::null());
    let Ok(output) = ps.output() else { return Vec::new() };
    String::from_utf8_lossy(&output.stdout).lines().filter_map(parse_row).collect()
}

fn parse_row(line: &str) -> Option<Row> {
    let mut numbers = line.split_whitespace().map_while(|word| word.parse().ok());
    Row::new(numbers.next()?, numbers.next()?, numbers.next()?)
}

fn positive(id: i32) -> Option<Pid> {
    Pid::from_raw(id.max(0))
}

//! The plain facts of a process and its threads.

use std::{ffi::OsString, fs, os::unix::ffi::OsStringExt};

use crate::wire::system::{ExecutionState, ProcessInfo};

pub(crate) fn info(id: u32) -> Option<ProcessInfo> {
    read_stat(&format!("/proc/{id}/stat"))
}

pub(crate) fn thread_info(id: u32, thread: u32) -> Option<ProcessInfo> {
    read_stat(&format!("/proc/{id}/task/{thread}/stat"))
}

pub(crate) fn all_ids() -> Vec<u32> {
    numbers_in("/proc")
}

pub(crate) fn all() -> Vec<(u32, ProcessInfo)> {
    all_ids()
        .into_iter()
        .filter_map(|id| Some((id, info(id)?)))
        .collect()
}

/// In the order in which they were started.
pub(crate) fn threads(id: u32) -> Vec<u32> {
    numbers_in(&format!("/proc/{id}/task"))
}

pub(crate) fn runnable_threads(id: u32) -> usize {
    let threads = threads(id)
        .into_iter()
        .filter_map(|thread| thread_info(id, thread));
    threads
        .filter(|thread| thread.state == ExecutionState::Runnable)
        .count()
}

pub(crate) fn children(id: u32) -> Vec<u32> {
    let mut children = Vec::new();
    for thread in threads(id) {
        let listed =
            fs::read_to_string(format!("/proc/{id}/task/{thread}/children")).unwrap_or_default();
        children.extend(
            listed
                .split_whitespace()
                .filter_map(|child| child.parse::<u32>().ok()),
        );
    }
    children
}

pub(crate) fn arguments(id: u32) -> Option<Vec<OsString>> {
    let line = fs::read(format!("/proc/{id}/cmdline")).ok()?;
    let words = line
        .split_inclusive(|byte| *byte == 0)
        .map(|word| word.strip_suffix(b"\0").unwrap_or(word));
    Some(
        words
            .map(|word| OsString::from_vec(word.to_vec()))
            .collect(),
    )
}

/// The entries of a directory that are named by a number.
pub(crate) fn numbers_in(directory: &str) -> Vec<u32> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}

/// Reads the letter with which `stat` and `status` give a state.
pub(crate) fn parse_state(field: &str) -> Option<ExecutionState> {
    match field.chars().next()? {
        'R' => Some(ExecutionState::Runnable),
        'S' => Some(ExecutionState::Asleep),
        'Z' => Some(ExecutionState::Exited),
        _ => Some(ExecutionState::Suspended),
    }
}

fn read_stat(path: &str) -> Option<ProcessInfo> {
    // The name in it need not be UTF-8.
    parse_stat(&String::from_utf8_lossy(&fs::read(path).ok()?))
}

fn parse_stat(text: &str) -> Option<ProcessInfo> {
    let (name, fields) = text.split_once('(')?.1.rsplit_once(')')?;
    let fields: Vec<&str> = fields.split_whitespace().collect();
    let user_time: u64 = fields.get(11)?.parse().ok()?;
    let kernel_time: u64 = fields.get(12)?.parse().ok()?;
    Some(ProcessInfo {
        name: name.to_owned(),
        state: parse_state(fields.first()?)?,
        parent: fields.get(1)?.parse().ok()?,
        // Both are -1 while the process is being reaped.
        group: fields.get(2)?.parse().ok(),
        session: fields.get(3)?.parse().ok(),
        start_time: fields.get(19)?.parse().ok()?,
        cpu_time: user_time + kernel_time,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_brackets_and_spaces() {
        let stat = "42 (a) R (b) S 7 40 41 0 -1 4194304 90 0 0 0 30 12 0 0 20 0 1 0 5000 8192";
        let expected = ProcessInfo {
            name: "a) R (b".to_owned(),
            state: ExecutionState::Asleep,
            parent: 7,
            group: Some(40),
            session: Some(41),
            start_time: 5000,
            cpu_time: 42,
        };
        assert_eq!(parse_stat(stat), Some(expected));
    }

    #[test]
    fn a_process_that_is_being_reaped_is_in_no_group() {
        let process =
            parse_stat("42 (a) Z 0 -1 -1 0 -1 0 0 0 0 0 0 0 0 0 20 0 0 0 5000 0").unwrap();
        assert_eq!(
            (process.state, process.group, process.session),
            (ExecutionState::Exited, None, None)
        );
    }
}

//! A system that is known only through its own listing of processes: `ps`, or PowerShell on
//! Windows.

use std::{
    collections::HashMap,
    process::{Command, Stdio},
    time::Duration,
};

use futures_util::future::BoxFuture;

use super::{CommandLine, System, TreeEntry};

const PS: &str = "/bin/ps";
const LISTING_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Portable;

impl System for Portable {
    fn process_tree(&self) -> Vec<TreeEntry> {
        let mut ps = Command::new(PS);
        ps.args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="])
            .env_clear()
            .stdin(Stdio::null());
        let Ok(output) = ps.output() else {
            return Vec::new();
        };
        String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(parse_tree_entry)
            .collect()
    }

    fn command_lines(&self) -> BoxFuture<'_, Vec<CommandLine>> {
        Box::pin(async {
            let Some(listing) = list_command_lines().await else {
                return Vec::new();
            };
            listing
                .text
                .lines()
                .filter_map(parse_command_line)
                .collect()
        })
    }

    /// `ps` shows processes only, so each counts as one thread.
    fn runnable_threads(&self) -> BoxFuture<'_, Option<usize>> {
        Box::pin(async {
            let listing =
                ProcessListing::by(PS, &["-A", "-o", "pid=", "-o", "ppid=", "-o", "state="])
                    .await?;
            Some(listing.count_runnable_under(std::process::id()))
        })
    }
}

async fn list_command_lines() -> Option<ProcessListing> {
    const SCRIPT: &str = "Get-CimInstance Win32_Process | % { '{0} {1} {2}' -f $_.ProcessId, \
                          $_.ParentProcessId, $_.CommandLine }";
    if cfg!(windows) {
        return ProcessListing::by("powershell", &["-NoProfile", "-Command", SCRIPT]).await;
    }
    ProcessListing::by(PS, &["-xww", "-o", "pid=,ppid=,command="]).await
}

/// A line for each process: its id, its parent's, and one more column.
struct ProcessListing {
    text: String,
    /// The process that printed it, which is in it too.
    lister: u32,
}

impl ProcessListing {
    async fn by(program: &str, args: &[&str]) -> Option<Self> {
        let mut command = tokio::process::Command::new(program);
        command
            .args(args)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        let child = command.spawn().ok()?;
        let lister = child.id()?;
        let output = tokio::time::timeout(LISTING_WAIT, child.wait_with_output())
            .await
            .ok()?
            .ok()?;
        if !output.status.success() {
            return None;
        }
        Some(Self {
            text: String::from_utf8_lossy(&output.stdout).into_owned(),
            lister,
        })
    }

    /// For a listing whose last column is the state.
    fn count_runnable_under(&self, ancestor: u32) -> usize {
        let rows: Vec<(u32, u32, &str)> = self.text.lines().filter_map(split_row).collect();
        let parents: HashMap<u32, u32> = rows.iter().map(|&(id, parent, _)| (id, parent)).collect();
        let mut count = 0;
        for &(id, parent, state) in &rows {
            if id == self.lister || !state.starts_with('R') {
                continue;
            }
            let ancestors = std::iter::successors(Some(parent), |id| parents.get(id).copied());
            if ancestors.take(rows.len()).any(|id| id == ancestor) {
                count += 1;
            }
        }
        count
    }
}

fn parse_tree_entry(row: &str) -> Option<TreeEntry> {
    let (id, parent, group) = split_row(row)?;
    Some(TreeEntry {
        id,
        parent,
        group: group.parse().ok()?,
    })
}

fn parse_command_line(row: &str) -> Option<CommandLine> {
    let (id, parent, text) = split_row(row)?;
    Some(CommandLine {
        id,
        parent,
        text: text.to_owned(),
    })
}

fn split_row(row: &str) -> Option<(u32, u32, &str)> {
    let (id, rest) = row.trim().split_once(' ')?;
    let (parent, last_column) = rest.trim_start().split_once(' ')?;
    Some((
        id.parse().ok()?,
        parent.parse().ok()?,
        last_column.trim_start(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_descendants_count() {
        let text = "1 0 Ss\n10 1 R+\n11 10 S\n12 11 Rs\n13 10 R\n14 10 R\n20 1 R\n".to_owned();
        assert_eq!(
            ProcessListing { text, lister: 14 }.count_runnable_under(10),
            2
        );
    }

    #[test]
    fn columns_may_be_padded() {
        assert_eq!(
            parse_tree_entry("   21    20    19"),
            Some(TreeEntry {
                id: 21,
                parent: 20,
                group: 19
            })
        );
        let expected = CommandLine {
            id: 21,
            parent: 20,
            text: "npm exec  notes".to_owned(),
        };
        assert_eq!(
            parse_command_line("   21    20 npm exec  notes"),
            Some(expected)
        );
    }
}

//! Linux, which answers every question through `/proc`. No other module reads it.

mod files;
mod locks;
mod process;
mod sleep;
mod sockets;
mod status;
mod syscall;

use std::{ffi::OsString, fs, future::ready, net::SocketAddr, path::PathBuf};

use futures_util::future::BoxFuture;

use super::{
    CommandLine, ExecutionState, FamilySnapshot, ProcessInfo, Rest, SignalStatus, Sleep, System,
    TreeEntry,
};

pub(crate) struct Procfs;

impl System for Procfs {
    fn process_tree(&self) -> Vec<TreeEntry> {
        let mut tree = Vec::new();
        for (id, process) in process::all() {
            if let Some(group) = process.group {
                tree.push(TreeEntry {
                    id,
                    parent: process.parent,
                    group,
                });
            }
        }
        tree
    }

    fn command_lines(&self) -> BoxFuture<'_, Vec<CommandLine>> {
        let mut lines = Vec::new();
        for (id, process) in process::all() {
            let Some(arguments) = self.arguments(id) else {
                continue;
            };
            let text = arguments.join(" ".as_ref()).to_string_lossy().into_owned();
            lines.push(CommandLine {
                id,
                parent: process.parent,
                text,
            });
        }
        Box::pin(ready(lines))
    }

    fn runnable_threads(&self) -> BoxFuture<'_, Option<usize>> {
        let descendants = <dyn System>::descendants(self, std::process::id());
        Box::pin(ready(Some(
            descendants.map(process::runnable_threads).sum(),
        )))
    }

    fn process(&self, id: u32) -> Option<ProcessInfo> {
        process::info(id)
    }

    fn children(&self, id: u32) -> Vec<u32> {
        process::children(id)
    }

    fn executable(&self, id: u32) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{id}/exe")).ok()
    }

    fn arguments(&self, id: u32) -> Option<Vec<OsString>> {
        process::arguments(id)
    }

    fn working_directory(&self, id: u32) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{id}/cwd")).ok()
    }

    fn snapshot(&self, family: &[u32]) -> FamilySnapshot {
        let files = files::open_in(family);
        FamilySnapshot {
            rest: sleep::rest_of(family, &files),
            times_slept: family.iter().copied().map(status::times_slept).sum(),
            listening: sockets::listening_among(&files),
            holds_lock: locks::holds_any(&files),
            contested_lock: locks::contested(family, &files),
        }
    }

    fn rest(&self, family: &[u32]) -> Option<Rest> {
        sleep::rest_of(family, &files::open_in(family))
    }

    fn listening_addresses(&self) -> Vec<SocketAddr> {
        sockets::all_listening()
    }

    fn listener(&self, port: u16) -> Option<u32> {
        let inodes = sockets::listening_on(port);
        let mut processes = process::all();
        processes.sort_by_key(|(_, process)| process.start_time);
        let mut ids = processes.into_iter().map(|(id, _)| id);
        ids.find(|id| files::sockets_of(*id).any(|inode| inodes.contains(&inode)))
    }

    fn resident_bytes(&self, id: u32) -> Option<u64> {
        status::resident_bytes(id)
    }

    fn sleep(&self, id: u32) -> Option<Sleep> {
        status::sleep_of_all_threads(id)
    }

    fn signal_status(&self, id: u32, signal: i32) -> Option<SignalStatus> {
        status::towards_signal(id, signal)
    }

    /// The mark is handed down as the limit on file locks.
    fn inherited_mark(&self, id: u32) -> Option<u64> {
        let limits = fs::read_to_string(format!("/proc/{id}/limits")).ok()?;
        limits
            .split_once("Max file locks")?
            .1
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    }

    fn has_group_exited(&self, group: u32) -> bool {
        let all = process::all();
        let mut members = all
            .iter()
            .filter(|(_, process)| process.group == Some(group));
        !all.is_empty() && members.all(|(_, member)| member.state == ExecutionState::Exited)
    }
}

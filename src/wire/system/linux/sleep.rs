//! What the threads of a process are asleep on, and so what can wake them.

use std::fs;

use super::{
    files::OpenFile,
    process::{thread_info, threads},
    syscall::{self, SleepingOn},
};
use crate::{
    evidence::Activity,
    wire::system::{ExecutionState, Rest},
};

/// How the names of a runtime's own threads begin, in the JVM, V8, .NET and jemalloc. Their timers
/// bring no reply.
const HOUSEKEEPING: [&str; 17] = [
    "VM ",
    "G1 ",
    "GC ",
    "C1 Compiler",
    "C2 Compiler",
    "Monitor Deflati",
    "Sweeper thread",
    "Service Thread",
    "Common-Cleaner",
    "DelayedTaskSche",
    ".NET Tiered",
    ".NET Finalizer",
    ".NET SynchManag",
    ".NET EventPipe",
    ".NET DebugPipe",
    ".NET Debugger",
    "jemalloc_bg_thd",
];

const BUSY: Rest = Rest {
    activity: Activity::Busy,
    awaits_input: true,
};
const IDLE: Rest = Rest {
    activity: Activity::Idle,
    awaits_input: false,
};

/// `None` where the system does not show what threads sleep on.
pub(crate) fn rest_of(family: &[u32], files: &[OpenFile]) -> Option<Rest> {
    let mut whole = IDLE;
    for &process in family {
        for (position, thread) in threads(process).into_iter().enumerate() {
            let rest = rest_of_thread(process, thread, position, files)?;
            whole.activity = whole.activity.max(rest.activity);
            whole.awaits_input |= rest.awaits_input;
        }
    }
    Some(whole)
}

fn rest_of_thread(process: u32, thread: u32, position: usize, files: &[OpenFile]) -> Option<Rest> {
    // A thread that has just ended was running a moment ago.
    let Some(stat) =
        thread_info(process, thread).filter(|stat| stat.state == ExecutionState::Asleep)
    else {
        return Some(BUSY);
    };
    if HOUSEKEEPING.iter().any(|name| stat.name.starts_with(name)) {
        return Some(IDLE);
    }
    let call = match fs::read_to_string(format!("/proc/{process}/task/{thread}/syscall")) {
        Ok(call) if call.starts_with("running") => return Some(BUSY),
        Ok(call) => call,
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return None,
        Err(_) if thread_info(process, thread).is_none() => return Some(BUSY),
        Err(_) => return None,
    };
    let own_files = files.iter().filter(|file| file.process == process);
    let watched: Vec<u32> = match syscall::parse(process, &call)? {
        SleepingOn::Family => return Some(IDLE),
        SleepingOn::Other => {
            return Some(Rest {
                activity: Activity::Waiting,
                awaits_input: false,
            });
        }
        // Older versions of Node.js give no name to their first extra thread, which runs V8's
        // timers.
        SleepingOn::Poll { epoll: Some(_), .. } if position == 1 && stat.name == "node" => {
            return Some(IDLE);
        }
        SleepingOn::Poll {
            has_timer: true, ..
        } => {
            return Some(Rest {
                activity: Activity::Waiting,
                awaits_input: true,
            });
        }
        SleepingOn::Poll { epoll: None, .. } => {
            own_files.clone().map(|file| file.descriptor).collect()
        }
        SleepingOn::Poll {
            epoll: Some(epoll), ..
        } => own_files
            .clone()
            .filter(|file| file.descriptor == epoll)
            .flat_map(OpenFile::watched)
            .collect(),
        SleepingOn::Read(descriptor) => vec![descriptor],
    };
    let hears_outside = own_files
        .filter(|file| watched.contains(&file.descriptor))
        .any(|file| leads_outside(file, files));
    Some(Rest {
        activity: if hears_outside {
            Activity::Waiting
        } else {
            Activity::Idle
        },
        awaits_input: true,
    })
}

/// Whether something other than the client and the server's own processes can make this file ready.
fn leads_outside(file: &OpenFile, files: &[OpenFile]) -> bool {
    if let Some(inode) = file.socket_inode() {
        // The two ends of a socket pair are made one after the other.
        let is_paired = files
            .iter()
            .filter_map(OpenFile::socket_inode)
            .any(|other| other.abs_diff(inode) == 1);
        return !is_paired || super::sockets::is_on_network(inode);
    }
    let name = file.target.to_string_lossy();
    if name.starts_with('/') {
        return name != "/dev/null" && !file.target.is_file() && !file.target.is_dir();
    }
    name.contains("timerfd") || name.contains("inotify")
}

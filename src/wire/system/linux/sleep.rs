//! What the threads of a process are asleep on, and so what can wake them.

use std::{fs, os::unix::fs::FileExt};

use super::{
    files::OpenFile,
    process::{thread_info, threads},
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

enum SleepingOn {
    Read(u32),
    /// On the descriptors of an epoll instance, or on descriptors that cannot be seen.
    Poll {
        epoll: Option<u32>,
        has_timer: bool,
    },
    /// Until another thread or a child has done something.
    Family,
    /// On a timer, a lock, a connection, or anything else.
    Other,
}

/// `None` where the system does not show what threads sleep on.
pub(crate) fn rest_of(family: &[u32], files: &[OpenFile]) -> Option<Rest> {
    let mut whole = Rest {
        activity: Activity::Idle,
        awaits_input: false,
    };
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
    const BUSY: Rest = Rest {
        activity: Activity::Busy,
        awaits_input: true,
    };
    const IDLE: Rest = Rest {
        activity: Activity::Idle,
        awaits_input: false,
    };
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
    let own_files = || files.iter().filter(|file| file.process == process);
    let watched: Vec<u32> = match read_call(process, &call)? {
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
        SleepingOn::Poll { epoll: None, .. } => own_files().map(|file| file.descriptor).collect(),
        SleepingOn::Poll {
            epoll: Some(epoll), ..
        } => own_files()
            .filter(|file| file.descriptor == epoll)
            .flat_map(OpenFile::watched)
            .collect(),
        SleepingOn::Read(descriptor) => vec![descriptor],
    };
    let hears_outside =
        own_files().any(|file| watched.contains(&file.descriptor) && leads_outside(file, files));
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
        return !files
            .iter()
            .filter_map(OpenFile::socket_inode)
            .any(|other| other.abs_diff(inode) == 1)
            || super::sockets::is_on_network(inode);
    }
    let name = file.target.to_string_lossy();
    if name.starts_with('/') {
        return name != "/dev/null" && !file.target.is_file() && !file.target.is_dir();
    }
    name.contains("timerfd") || name.contains("inotify")
}

/// Reads a line of `/proc/*/syscall`: the call's number, then its arguments in hexadecimal.
fn read_call(process: u32, call: &str) -> Option<SleepingOn> {
    /// A timer this far off keeps a process alive or tidies up, as Go's does. It brings no first
    /// answer.
    const DISTANT_SECONDS: u64 = 60;

    let mut words = call.split_whitespace();
    let number: libc::c_long = words.next()?.parse().ok()?;
    let args: Vec<u64> = words
        .filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok())
        .collect();
    let arg = |index: usize| args.get(index).copied().unwrap_or_default();
    let descriptor = arg(0) as u32;
    // An endless wait is given as -1, which is distant too.
    let has_millisecond_timer = |index| u64::from(arg(index) as u32) < DISTANT_SECONDS * 1000;
    let is_distant = |address: u64| {
        let mut seconds = [0; size_of::<usize>()];
        let read = fs::File::open(format!("/proc/{process}/mem"))
            .and_then(|mem| mem.read_exact_at(&mut seconds, address));
        read.is_ok() && usize::from_ne_bytes(seconds) as u64 >= DISTANT_SECONDS
    };
    let is_relative_wait = arg(1) as i32 & !libc::FUTEX_PRIVATE_FLAG == libc::FUTEX_WAIT;
    Some(match number {
        libc::SYS_read | libc::SYS_readv => SleepingOn::Read(descriptor),
        libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => SleepingOn::Family,
        libc::SYS_futex if arg(3) == 0 || is_relative_wait && is_distant(arg(3)) => {
            SleepingOn::Family
        }
        // With no descriptors, these are only a way to sleep.
        libc::SYS_pselect6 if arg(0) > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: arg(4) != 0,
        },
        libc::SYS_ppoll if arg(1) > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: arg(2) != 0,
        },
        libc::SYS_epoll_pwait => SleepingOn::Poll {
            epoll: Some(descriptor),
            has_timer: has_millisecond_timer(3),
        },
        libc::SYS_epoll_pwait2 => SleepingOn::Poll {
            epoll: Some(descriptor),
            has_timer: arg(3) != 0,
        },
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => SleepingOn::Poll {
            epoll: Some(descriptor),
            has_timer: has_millisecond_timer(3),
        },
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll if arg(1) > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: has_millisecond_timer(2),
        },
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select if arg(0) > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: arg(4) != 0,
        },
        _ => SleepingOn::Other,
    })
}

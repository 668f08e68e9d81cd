//! What a sleeping thread's system call is waiting for.

use std::{fs::File, os::unix::fs::FileExt};

/// A timer this far off keeps a process alive or tidies up, as Go's does. It brings no first
/// answer.
const DISTANT_SECONDS: u64 = 60;

pub(super) enum SleepingOn {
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

/// Reads a line of `/proc/*/syscall`: the call's number, then its arguments in hexadecimal.
pub(super) fn parse(process: u32, line: &str) -> Option<SleepingOn> {
    let mut words = line.split_whitespace();
    let number = words.next()?.parse().ok()?;
    let given = words.filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
    let mut args = [0; 6];
    for (arg, value) in args.iter_mut().zip(given) {
        *arg = value;
    }
    Some(classify(process, number, args))
}

fn classify(process: u32, number: libc::c_long, args: [u64; 6]) -> SleepingOn {
    let descriptor = args[0] as u32;
    match number {
        libc::SYS_read | libc::SYS_readv => SleepingOn::Read(descriptor),
        libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => SleepingOn::Family,
        libc::SYS_futex if is_long_futex_wait(process, args[1], args[3]) => SleepingOn::Family,
        // With no descriptors, these are only a way to sleep.
        libc::SYS_pselect6 if args[0] > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: args[4] != 0,
        },
        libc::SYS_ppoll if args[1] > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: args[2] != 0,
        },
        libc::SYS_epoll_pwait => SleepingOn::Poll {
            epoll: Some(descriptor),
            has_timer: is_near(args[3]),
        },
        libc::SYS_epoll_pwait2 => SleepingOn::Poll {
            epoll: Some(descriptor),
            has_timer: args[3] != 0,
        },
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => SleepingOn::Poll {
            epoll: Some(descriptor),
            has_timer: is_near(args[3]),
        },
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll if args[1] > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: is_near(args[2]),
        },
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select if args[0] > 0 => SleepingOn::Poll {
            epoll: None,
            has_timer: args[4] != 0,
        },
        _ => SleepingOn::Other,
    }
}

/// An endless wait is given as -1, which is distant too.
fn is_near(milliseconds: u64) -> bool {
    u64::from(milliseconds as u32) < DISTANT_SECONDS * 1000
}

/// Whether it has no time limit, or a distant one. The limit is in the process's memory.
fn is_long_futex_wait(process: u32, operation: u64, limit_address: u64) -> bool {
    if limit_address == 0 {
        return true;
    }
    let is_relative = operation as i32 & !libc::FUTEX_PRIVATE_FLAG == libc::FUTEX_WAIT;
    if !is_relative {
        return false;
    }
    let mut seconds = [0; size_of::<usize>()];
    let read = File::open(format!("/proc/{process}/mem"))
        .and_then(|memory| memory.read_exact_at(&mut seconds, limit_address));
    read.is_ok() && usize::from_ne_bytes(seconds) as u64 >= DISTANT_SECONDS
}

//! What a silent process is doing, read from `/proc`. Where there is none, everything is unknown.

use std::{
    collections::HashSet,
    fs,
    net::{IpAddr, SocketAddr},
};

use crate::evidence::{Activity, ProcessState};

/// Set to look at processes no more closely than is possible on macOS.
const SWITCH_OFF: &str = "MCPTRIAGE_NO_PROC";

#[derive(Default)]
pub struct Inspector {
    /// The CPU time used up to the last look.
    ticks: u64,
}

impl Inspector {
    pub fn look(&mut self, id: u32) -> ProcessState {
        if std::env::var_os(SWITCH_OFF).is_some() || !is_running(id) {
            return ProcessState::default();
        }
        let children: Vec<u32> = descendants(id).into_iter().filter(|id| is_running(*id)).collect();
        let family: Vec<u32> = [id].into_iter().chain(children.iter().copied()).collect();
        let ticks = family.iter().filter_map(|id| Stat::read(&format!("/proc/{id}"))).map(|stat| stat.ticks).sum();
        let has_worked = std::mem::replace(&mut self.ticks, ticks) != ticks;
        let (listening, is_connected) = sockets(&family);
        let threads: Option<Vec<Activity>> = family.iter().map(|id| activity(*id)).collect();
        let activity = match threads.and_then(|all| all.into_iter().max()) {
            _ if has_worked => Some(Activity::Busy),
            Some(Activity::Idle) if is_connected => Some(Activity::Waiting),
            activity => activity,
        };
        let children =
            children.iter().filter_map(|id| Stat::read(&format!("/proc/{id}"))).map(|stat| stat.name).collect();
        ProcessState { read_request: None, activity, listening, children }
    }
}

pub fn descendants(id: u32) -> Vec<u32> {
    let mut found = vec![id];
    let mut next = 0;
    while let Some(parent) = found.get(next).copied() {
        for thread in threads(parent) {
            let children = fs::read_to_string(format!("{thread}/children")).unwrap_or_default();
            found.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
        next += 1;
    }
    found.split_off(1)
}

pub fn is_running(id: u32) -> bool {
    Stat::read(&format!("/proc/{id}")).is_some_and(|stat| stat.state != "Z")
}

struct Stat {
    name: String,
    state: String,
    ticks: u64,
}

impl Stat {
    fn read(folder: &str) -> Option<Self> {
        let text = fs::read_to_string(format!("{folder}/stat")).ok()?;
        let (name, fields) = text.split_once('(')?.1.rsplit_once(')')?;
        let mut fields = fields.split_whitespace();
        let state = fields.next()?.to_owned();
        let ticks = fields.skip(10).take(2).filter_map(|field| field.parse::<u64>().ok()).sum();
        Some(Self { name: name.to_owned(), state, ticks })
    }
}

fn threads(id: u32) -> impl Iterator<Item = String> {
    fs::read_dir(format!("/proc/{id}/task"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path().display().to_string())
}

/// The liveliest of a process's threads.
fn activity(id: u32) -> Option<Activity> {
    let main = format!("/proc/{id}/task/{id}");
    let name = Stat::read(&main)?.name;
    let of_thread = |thread: String| {
        let stat = Stat::read(&thread)?;
        if stat.state != "S" {
            return Some(Activity::Busy);
        }
        let call = fs::read_to_string(format!("{thread}/syscall")).ok()?;
        // A runtime's housekeeping has timers that say nothing about the request: the JVM's in
        // threads with names of their own, and V8's in an event loop outside the main thread.
        Some(match sleep(&call)? {
            _ if stat.name != name => Activity::Idle,
            Sleep::EventLoopTimer if thread != main => Activity::Idle,
            Sleep::ForInput => Activity::Idle,
            Sleep::EventLoopTimer | Sleep::Other => Activity::Waiting,
        })
    };
    threads(id).map(of_thread).collect::<Option<Vec<_>>>()?.into_iter().max()
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
enum Sleep {
    ForInput,
    EventLoopTimer,
    Other,
}

/// Reads a line of `/proc/*/syscall`: the call's number, then its arguments in hexadecimal.
#[cfg(target_os = "linux")]
fn sleep(call: &str) -> Option<Sleep> {
    let mut words = call.split_whitespace();
    let Ok(number) = words.next()?.parse::<libc::c_long>() else { return Some(Sleep::Other) };
    let args: Vec<&str> = words.collect();
    let is_null = |index: usize| args.get(index) == Some(&"0x0");
    let is_endless = |index: usize| args.get(index).is_some_and(|arg| arg.ends_with("ffffffff"));
    let event_loop = |is_endless| if is_endless { Sleep::ForInput } else { Sleep::EventLoopTimer };
    Some(match number {
        libc::SYS_read | libc::SYS_readv | libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => {
            Sleep::ForInput
        }
        libc::SYS_futex if is_null(3) => Sleep::ForInput,
        libc::SYS_ppoll if is_null(2) => Sleep::ForInput,
        libc::SYS_pselect6 if is_null(4) => Sleep::ForInput,
        libc::SYS_epoll_pwait => event_loop(is_endless(3)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => event_loop(is_endless(3)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll if is_endless(2) => Sleep::ForInput,
        _ => Sleep::Other,
    })
}

#[cfg(not(target_os = "linux"))]
fn sleep(_: &str) -> Option<Sleep> {
    None
}

/// The TCP addresses on which the processes listen, and whether they hold any other TCP socket.
fn sockets(family: &[u32]) -> (Vec<SocketAddr>, bool) {
    const LISTEN: &str = "0A";
    let files = family.iter().filter_map(|id| fs::read_dir(format!("/proc/{id}/fd")).ok()).flatten().flatten();
    let inode = |link: std::path::PathBuf| Some(link.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.to_owned());
    let owned: HashSet<String> = files.filter_map(|file| inode(fs::read_link(file.path()).ok()?)).collect();
    let (mut listening, mut is_connected) = (Vec::new(), false);
    for table in ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().filter(|_| !owned.is_empty()) {
        for row in fs::read_to_string(table).unwrap_or_default().lines() {
            match row.split_whitespace().collect::<Vec<_>>()[..] {
                [_, local, _, state, _, _, _, _, _, inode, ..] if owned.contains(inode) => match state {
                    LISTEN => listening.extend(address(local)),
                    _ => is_connected = true,
                },
                _ => {}
            }
        }
    }
    (listening, is_connected)
}

/// The kernel writes an address as 32-bit words in the machine's own byte order.
fn address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let word = |digits: &[u8]| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok().map(u32::to_ne_bytes);
    let bytes = host.as_bytes().chunks(8).map(word).collect::<Option<Vec<_>>>()?.concat();
    let ip = <[u8; 4]>::try_from(&bytes[..])
        .map(IpAddr::from)
        .or_else(|_| <[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from));
    Some(SocketAddr::new(ip.ok()?, u16::from_str_radix(port, 16).ok()?))
}

//! The plain facts of a process and its threads.

use std::{fs, path::Path};

pub struct Stat {
    pub name: String,
    pub state: char,
    pub parent: u32,
    pub ticks: u64,
}

impl Stat {
    pub fn of(id: u32) -> Option<Self> {
        Self::read(&format!("/proc/{id}/stat"))
    }

    pub fn of_thread(id: u32, thread: u32) -> Option<Self> {
        Self::read(&format!("/proc/{id}/task/{thread}/stat"))
    }

    fn read(path: &str) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let (name, fields) = text.split_once('(')?.1.rsplit_once(')')?;
        let mut fields = fields.split_whitespace();
        let state = fields.next()?.parse().ok()?;
        let parent = fields.next()?.parse().ok()?;
        let ticks = fields.skip(9).take(2).filter_map(|field| field.parse::<u64>().ok()).sum();
        Some(Self { name: name.to_owned(), state, parent, ticks })
    }
}

pub fn is_running(id: u32) -> bool {
    Stat::of(id).is_some_and(|stat| stat.state != 'Z')
}

/// The process, its parent, and so on up.
pub fn lineage(id: u32) -> impl Iterator<Item = u32> {
    const DEEPEST: usize = 64;
    std::iter::successors(Some(id), |id| Some(Stat::of(*id)?.parent)).take(DEEPEST)
}

/// In the order in which they were started.
pub fn threads(id: u32) -> Vec<u32> {
    numbers_in(&format!("/proc/{id}/task"))
}

/// The entries of a directory that are named by a number.
pub fn numbers_in(directory: &str) -> Vec<u32> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub fn times_slept(id: u32) -> u64 {
    let of_thread = |thread: u32| {
        let status = fs::read_to_string(format!("/proc/{id}/task/{thread}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"))?.trim().parse::<u64>().ok()
    };
    threads(id).into_iter().filter_map(of_thread).sum()
}

/// What two copies of one program have in common, however each was named and wherever it was started.
#[derive(PartialEq, Eq)]
pub struct Invocation {
    program: std::path::PathBuf,
    arguments: Vec<std::ffi::OsString>,
}

impl Invocation {
    pub fn of(id: u32) -> Option<Self> {
        let line = fs::read(format!("/proc/{id}/cmdline")).ok()?;
        let line = String::from_utf8_lossy(&line);
        let directory = fs::read_link(format!("/proc/{id}/cwd")).ok()?;
        let resolve = |word: &str| directory.join(word).canonicalize().unwrap_or_else(|_| Path::new(word).to_owned());
        Some(Self {
            program: fs::read_link(format!("/proc/{id}/exe")).ok()?,
            arguments: line.split_terminator('\0').skip(1).map(|word| resolve(word).into_os_string()).collect(),
        })
    }
}

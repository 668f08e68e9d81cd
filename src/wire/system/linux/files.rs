//! The files that processes have open.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::process::numbers_in;

/// A server with more open files than this is not looked through to the end.
const MOST_FILES: usize = 512;

pub(crate) struct OpenFile {
    pub process: u32,
    pub descriptor: u32,
    /// A path, or a name such as `socket:[INODE]`.
    pub target: PathBuf,
    /// Its entry in `fdinfo`.
    details: String,
}

pub(crate) fn open_in(processes: &[u32]) -> Vec<OpenFile> {
    let mut files = Vec::new();
    for &process in processes {
        for descriptor in numbers_in(&format!("/proc/{process}/fd"))
            .into_iter()
            .take(MOST_FILES)
        {
            let Ok(target) = fs::read_link(format!("/proc/{process}/fd/{descriptor}")) else {
                continue;
            };
            let details = fs::read_to_string(format!("/proc/{process}/fdinfo/{descriptor}"))
                .unwrap_or_default();
            files.push(OpenFile {
                process,
                descriptor,
                target,
                details,
            });
        }
    }
    files
}

/// The inodes of a process's sockets.
pub(crate) fn sockets_of(process: u32) -> impl Iterator<Item = u64> {
    let descriptors = numbers_in(&format!("/proc/{process}/fd")).into_iter();
    descriptors.take(MOST_FILES).filter_map(move |descriptor| {
        socket_inode(&fs::read_link(format!("/proc/{process}/fd/{descriptor}")).ok()?)
    })
}

fn socket_inode(target: &Path) -> Option<u64> {
    let number = target.to_str()?.strip_prefix("socket:[")?;
    number.strip_suffix(']')?.parse().ok()
}

impl OpenFile {
    pub(crate) fn socket_inode(&self) -> Option<u64> {
        socket_inode(&self.target)
    }

    pub(crate) fn inode(&self) -> Option<u64> {
        self.detail("ino:").next()?.parse().ok()
    }

    /// The locks that are held through this descriptor, each as a line of `/proc/locks`.
    pub(crate) fn locks(&self) -> impl Iterator<Item = &str> {
        self.detail("lock:")
    }

    /// The descriptors that this one watches, if it is an epoll instance.
    pub(crate) fn watched(&self) -> impl Iterator<Item = u32> {
        self.detail("tfd:")
            .filter_map(|line| line.split_whitespace().next()?.parse().ok())
    }

    fn detail(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.details
            .lines()
            .filter_map(move |line| Some(line.strip_prefix(name)?.trim()))
    }
}

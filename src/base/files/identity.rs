//! Tells whether two names lead to one file.

use std::{
    fs,
    path::{Path, PathBuf},
};

use same_file::Handle;

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// A regular file, whichever of its names it was reached by.
#[derive(Debug, PartialEq)]
pub(crate) enum FileId {
    Open(Handle),
    /// Where a file is that cannot be opened, or where it would be created.
    Place(PathBuf),
}

impl FileId {
    /// `None` for a folder, a device or a pipe, none of which loses content to a write.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        if path.exists() && !path.is_file() {
            return None;
        }
        match Handle::from_path(path) {
            Ok(handle) => Some(Self::Open(handle)),
            Err(_) => place(path).map(Self::Place),
        }
    }

    pub(crate) fn of_stdin() -> Option<Self> {
        Self::of_stream(Handle::stdin().ok()?)
    }

    pub(crate) fn of_stdout() -> Option<Self> {
        Self::of_stream(Handle::stdout().ok()?)
    }

    fn of_stream(handle: Handle) -> Option<Self> {
        if !handle.as_file().metadata().ok()?.is_file() {
            return None;
        }
        Some(Self::Open(handle))
    }
}

/// Whether writing to one path would change what the other holds.
pub(crate) fn is_same(one: &Path, other: &Path) -> bool {
    one == other || FileId::of(one).is_some_and(|id| Some(id) == FileId::of(other))
}

fn place(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    // Writing through a dangling link creates the file that it points to.
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            break;
        };
        path = path.parent()?.join(target);
    }
    let folder = path.parent()?.canonicalize().ok()?;
    let name = path.file_name()?;
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case {
        Some(folder.join(name.to_ascii_lowercase()))
    } else {
        Some(folder.join(name))
    }
}

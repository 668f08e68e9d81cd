//! Temporary folders that are removed however the program ends.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
};

use tempfile::TempDir;

static FOLDERS: Mutex<Vec<TempDir>> = Mutex::new(Vec::new());
static BEFORE_CREATING: OnceLock<fn()> = OnceLock::new();

/// It is removed when this is dropped.
#[derive(Debug)]
pub(super) struct Scratch(PathBuf);

impl Scratch {
    pub(super) fn new() -> io::Result<Self> {
        if let Some(prepare) = BEFORE_CREATING.get() {
            prepare();
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut folders = folders();
        let folder = builder.prefix("mcptriage-").tempdir()?;
        let path = folder.path().to_owned();
        folders.push(folder);
        Ok(Self(path))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    /// Runs `create` unless the folder has been removed, and keeps it from being removed meanwhile.
    pub(super) fn add<T>(&self, create: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let folders = folders();
        if folders.iter().all(|folder| folder.path() != self.0) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        create()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        folders().retain(|folder| folder.path() != self.0);
    }
}

/// Has `prepare` called before a folder is made, so that a signal can be led to [`remove_all`].
pub(crate) fn before_creating(prepare: fn()) {
    _ = BEFORE_CREATING.set(prepare);
}

/// For an exit that runs no destructors.
pub(crate) fn remove_all() {
    folders().clear();
}

fn folders() -> MutexGuard<'static, Vec<TempDir>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

//! A file's permission bits, which only Unix has.

use std::{io, path::Path};

#[cfg(unix)]
pub(super) fn of(path: &Path) -> io::Result<u32> {
    Ok(std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o7777)
}

#[cfg(unix)]
pub(super) fn set(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
pub(super) fn of(_path: &Path) -> io::Result<u32> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(unix))]
pub(super) fn set(_path: &Path, _mode: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

//! Puts a file's new content in place. Only the journal calls this, once it has the old content.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Seek, SeekFrom, Write},
    path::Path,
};

use tempfile::NamedTempFile;

use super::access;

/// How the name of a draft begins.
const DRAFT: &str = ".mcptriage-draft-";

#[derive(Debug)]
pub(super) enum SaveError {
    /// The file is as it was.
    Untouched(io::Error),
    /// The file may hold parts of both contents.
    Damaged(io::Error),
}

impl From<io::Error> for SaveError {
    fn from(error: io::Error) -> Self {
        Self::Untouched(error)
    }
}

/// Finds the obstacles that show before anything is written.
pub(super) fn require_writable(real: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    require_unchanged(real, old)?;
    if fs::metadata(real)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    require_room(old.len().max(new.len()))
}

/// Replaces `old` with `new` in the file at `real`, which is no symbolic link.
pub(super) fn save(real: &Path, old: &[u8], new: &[u8]) -> Result<(), SaveError> {
    match draft_like(real)? {
        Some(draft) => Ok(replace(real, draft, old, new)?),
        None => write_in_place(real, old, new),
    }
}

/// Makes the file at `real` in one step, unless there is one.
pub(super) fn create(real: &Path, content: &[u8]) -> io::Result<()> {
    let draft = NamedTempFile::with_prefix_in(DRAFT, real.parent().unwrap_or(real))?;
    draft.as_file().write_all(content)?;
    draft
        .persist_noclobber(real)
        .map_err(|failed| failed.error)?;
    Ok(())
}

/// Removes the drafts that a killed run has left beside `real`, since they hold its secrets.
pub(super) fn remove_drafts(real: &Path) {
    let neighbours = fs::read_dir(real.parent().unwrap_or(real));
    for neighbour in neighbours.into_iter().flatten().flatten() {
        if neighbour.file_name().to_string_lossy().starts_with(DRAFT) {
            _ = fs::remove_file(neighbour.path());
        }
    }
}

/// An empty file that can take the place of `real`. There is none if hard links or access rights
/// would be lost.
fn draft_like(real: &Path) -> io::Result<Option<NamedTempFile>> {
    if has_other_names(real)? {
        return Ok(None);
    }
    let draft = NamedTempFile::with_prefix_in(DRAFT, real.parent().unwrap_or(real));
    let draft = draft.map_err(|error| {
        io::Error::other(format!("its folder cannot be written: {}", error.kind()))
    })?;
    if !access::try_to_match(draft.as_file(), &File::open(real)?)? {
        return Ok(None);
    }
    Ok(Some(draft))
}

/// In one step, so that a client never reads half of it.
fn replace(real: &Path, draft: NamedTempFile, old: &[u8], new: &[u8]) -> io::Result<()> {
    draft.as_file().write_all(new)?;
    draft.as_file().sync_all()?;
    // As late as possible: some clients rewrite their config all the time.
    require_unchanged(real, old)?;
    draft.persist(real).map_err(|failed| failed.error)?;
    Ok(())
}

/// The file stays the same one, with all its names and attributes.
fn write_in_place(real: &Path, old: &[u8], new: &[u8]) -> Result<(), SaveError> {
    let file = File::options().write(true).open(real)?;
    require_unchanged(real, old)?;
    let Err(error) = overwrite(&file, old.len(), new) else {
        return Ok(());
    };
    match overwrite(&file, old.len(), old) {
        Ok(()) => Err(SaveError::Untouched(error)),
        Err(_) => Err(SaveError::Damaged(error)),
    }
}

fn overwrite(mut file: &File, old_length: usize, content: &[u8]) -> io::Result<()> {
    // The part that needs more room goes first, so that a full disk is met before any old byte has
    // changed.
    let (head, tail) = content.split_at(old_length.min(content.len()));
    file.seek(SeekFrom::Start(head.len() as u64))?;
    file.write_all(tail)?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}

fn require_unchanged(real: &Path, old: &[u8]) -> io::Result<()> {
    if !holds(real, old)? {
        return Err(io::Error::other(
            "it has changed since it was checked; run the command again",
        ));
    }
    Ok(())
}

/// Compares piece by piece, since a config may be large.
fn holds(real: &Path, mut expected: &[u8]) -> io::Result<bool> {
    if !fs::metadata(real)?.is_file() {
        return Ok(false);
    }
    let mut file = BufReader::with_capacity(1 << 16, File::open(real)?);
    loop {
        let piece = file.fill_buf()?;
        let length = piece.len();
        match expected.strip_prefix(piece) {
            Some(rest) if length > 0 => expected = rest,
            rest => return Ok(rest.is_some_and(<[u8]>::is_empty)),
        }
        file.consume(length);
    }
}

/// A write past `ulimit -f` ends the program with a signal, and would leave the draft behind.
#[cfg(unix)]
fn require_room(bytes: usize) -> io::Result<()> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    if limit.is_some_and(|limit| bytes as u64 > limit) {
        return Err(io::Error::other(
            "it is larger than this process may write (`ulimit -f`)",
        ));
    }
    Ok(())
}

#[cfg(not(unix))]
fn require_room(_bytes: usize) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&fs::metadata(path)?) > 1)
}

#[cfg(windows)]
fn has_other_names(path: &Path) -> io::Result<bool> {
    Ok(winapi_util::file::information(File::open(path)?)?.number_of_links() > 1)
}

//! Puts a config's new text in place, and keeps the old one. If that fails, the file is as it was,
//! with no copy left.

use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::access;

const IGNORE_ALL: &[u8] = b"\n*\n";

/// Replaces `old` with `new` in the file at `path`, and returns where the old text now is.
pub(crate) fn save(path: &Path, old: &str, new: &str, home: Option<&Path>) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    require_unchanged(&real, old)?;
    let metadata = fs::metadata(&real)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    require_room(old.len().max(new.len()))?;
    match draft_like(&real)? {
        Some(draft) => replace(&real, draft, old, new, home),
        None => write_in_place(&real, old, new, home),
    }
}

/// An empty file that can take the place of `real`. There is none if hard links or access rights
/// would be lost.
fn draft_like(real: &Path) -> io::Result<Option<NamedTempFile>> {
    if has_other_names(real)? {
        return Ok(None);
    }
    let draft = NamedTempFile::new_in(real.parent().unwrap_or(real));
    let draft = draft.map_err(|error| {
        io::Error::other(format!("its folder cannot be written: {}", error.kind()))
    })?;
    if !access::try_to_match(draft.as_file(), &File::open(real)?)? {
        return Ok(None);
    }
    Ok(Some(draft))
}

/// In one step, so that a client never reads half of it.
fn replace(
    real: &Path,
    draft: NamedTempFile,
    old: &str,
    new: &str,
    home: Option<&Path>,
) -> io::Result<PathBuf> {
    draft.as_file().write_all(new.as_bytes())?;
    draft.as_file().sync_all()?;
    let backup = back_up(real, old, home)?;
    // As late as possible: some clients rewrite their config all the time.
    require_unchanged(real, old)?;
    draft.persist(real).map_err(|failed| failed.error)?;
    Ok(backup.keep()?.1)
}

/// The file stays the same one, with all its names and attributes.
fn write_in_place(real: &Path, old: &str, new: &str, home: Option<&Path>) -> io::Result<PathBuf> {
    let file = File::options().write(true).open(real)?;
    let backup = back_up(real, old, home)?;
    require_unchanged(real, old)?;
    let Err(error) = overwrite(&file, old.len(), new) else {
        return Ok(backup.keep()?.1);
    };
    if overwrite(&file, old.len(), old).is_ok() {
        return Err(error);
    }
    let (_, backup) = backup.keep()?;
    Err(io::Error::other(format!(
        "{error}. It may be damaged, and its old text is at {}",
        backup.display()
    )))
}

fn overwrite(mut file: &File, old_length: usize, text: &str) -> io::Result<()> {
    // The part that needs more room goes first, so that a full disk is met before any old byte has
    // changed.
    let (head, tail) = text.as_bytes().split_at(old_length.min(text.len()));
    file.seek(SeekFrom::Start(head.len() as u64))?;
    file.write_all(tail)?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}

fn require_unchanged(real: &Path, old: &str) -> io::Result<()> {
    if super::file::read(real)? != old.as_bytes() {
        return Err(io::Error::other(
            "it has changed since it was checked; run the check again",
        ));
    }
    Ok(())
}

/// A copy that only the user can read. It is beside the file, unless there it could be committed
/// with its secrets.
fn back_up(real: &Path, old: &str, home: Option<&Path>) -> io::Result<NamedTempFile> {
    let is_in_repository = real.ancestors().any(|folder| folder.join(".git").exists());
    let folder = match home {
        _ if !is_in_repository => real.parent().unwrap_or(real).to_owned(),
        Some(home) => own_folder(home)?,
        None => std::env::temp_dir(),
    };
    let name = format!(
        "{}.",
        real.file_name().unwrap_or_default().to_string_lossy()
    );
    write_copy(&folder, &name, old).map_err(|error| no_backup(&folder, &error))
}

fn own_folder(home: &Path) -> io::Result<PathBuf> {
    let folder = home.join(".local").join("state").join("mcptriage");
    create_ignored(&folder).map_err(|error| no_backup(&folder, &error))?;
    Ok(folder)
}

/// A folder that Git ignores, since the home folder may itself be a repository.
fn create_ignored(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let list = folder.join(".gitignore");
    if fs::read(&list).is_ok_and(|patterns| patterns.ends_with(IGNORE_ALL)) {
        return Ok(());
    }
    File::options()
        .create(true)
        .append(true)
        .open(list)?
        .write_all(IGNORE_ALL)
}

fn no_backup(folder: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!(
        "its backup cannot be written in {}: {}",
        folder.display(),
        error.kind()
    ))
}

fn write_copy(folder: &Path, name: &str, text: &str) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    let copy = tempfile::Builder::new()
        .prefix(name)
        .suffix(".bak")
        .tempfile_in(folder)?;
    copy.as_file().write_all(text.as_bytes())?;
    copy.as_file().sync_all()?;
    Ok(copy)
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

//! The file of a recording: private, bounded in size, and shared with other copies of the tap.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::format::OPENING;

#[derive(Debug)]
pub struct RecordFile {
    path: PathBuf,
    max_bytes: u64,
    /// `None` until there is room on the disk to create it.
    file: Option<File>,
    /// The length at which our last write left the file, or 0 if it holds nothing of ours.
    left_at: u64,
}

impl RecordFile {
    /// A full disk is no error here: the conversation matters more than its record.
    pub fn open(path: &Path, max_bytes: u64) -> io::Result<Self> {
        let file = match open_private(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) => None,
            opened => Some(opened?),
        };
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        Ok(Self { path, max_bytes, file, left_at: 0 })
    }

    pub fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Appends whole lines in one write. `recap` goes before them if the file has none of our earlier lines.
    pub fn append(&mut self, lines: &[u8], recap: impl FnOnce() -> Vec<u8>) -> io::Result<()> {
        let (mut file, length) = self.lock_with_room(lines.len() as u64)?;
        let mut bytes = Vec::new();
        if length != self.left_at && !ends_a_line(&file, length)? {
            bytes.push(b'\n');
        }
        if self.left_at == 0 || length < self.left_at {
            bytes.extend(recap());
        }
        bytes.extend(lines);
        file.write_all(&bytes)?;
        self.left_at = length + bytes.len() as u64;
        _ = file.unlock();
        self.file = Some(file);
        Ok(())
    }

    /// The file that is at the path now, and its length. A full one is moved to `FILE.1` first.
    fn lock_with_room(&mut self, room: u64) -> io::Result<(File, u64)> {
        for _ in 0..8 {
            let file = self.file.take().map_or_else(|| open_private(&self.path), Ok)?;
            // Not every file system has locks. An append of whole lines is still safe there.
            _ = file.lock();
            let metadata = file.metadata()?;
            let length = metadata.len();
            if !metadata.is_file() {
                return Ok((file, self.left_at));
            }
            // Nobody writes while we hold the lock, so another length means that another file is at the path.
            if fs::metadata(&self.path).is_ok_and(|named| named.len() == length) {
                if length == 0 || length + room <= self.max_bytes {
                    return Ok((file, length));
                }
                fs::rename(&self.path, self.path.with_added_extension("1"))?;
            }
            self.left_at = 0;
        }
        Err(io::Error::other("another program keeps changing the file"))
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path)?;
    if !file.metadata()?.is_file() {
        return Ok(file);
    }
    let mut opening = Vec::new();
    (&file).take(OPENING.len() as u64).read_to_end(&mut opening)?;
    if !OPENING.as_bytes().starts_with(opening.split(|byte| *byte == b'\n').next().unwrap_or_default())
        || opening.starts_with(b"\n")
    {
        return Err(io::Error::other("it holds something that is not a recording"));
    }
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(file)
}

/// A writer that was killed, or ran out of disk, may have left half a line.
fn ends_a_line(mut file: &File, length: u64) -> io::Result<bool> {
    let mut last = [b'\n'];
    if length > 0 {
        file.seek(SeekFrom::Start(length - 1))?;
        file.read_exact(&mut last)?;
    }
    Ok(last == [b'\n'])
}

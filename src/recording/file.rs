//! The file of a recording: private, bounded in size, and shared with other copies of the tap.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;

use super::format::FIRST_BYTES;
use crate::base::files::FileId;

/// How many names are tried for a full file.
const MOST_PLACES: u32 = 100;

#[derive(Debug)]
pub(crate) struct RecordFile {
    path: PathBuf,
    max_bytes: u64,
    /// `None` until there is room on the disk to create it.
    file: Option<File>,
    /// The length at which our last write left the file, or 0 if it holds nothing of ours.
    left_at: u64,
    is_muted: bool,
}

impl RecordFile {
    /// A full disk is no error here: the conversation matters more than its record.
    pub(crate) fn open(path: &Path, max_bytes: u64) -> io::Result<Self> {
        let file = match open_private(path) {
            Ok(file) => Some(file),
            Err(error) if is_disk_full(&error) => None,
            Err(error) => return Err(error),
        };
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        Ok(Self {
            path,
            max_bytes,
            file,
            left_at: 0,
            is_muted: false,
        })
    }

    /// From now on, what is appended is thrown away.
    pub(crate) fn mute(&mut self) {
        self.is_muted = true;
    }

    pub(crate) fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Appends whole lines in one write. `recap` goes before them if the file has none of our
    /// earlier lines.
    pub(crate) fn append(
        &mut self,
        lines: &[u8],
        recap: impl FnOnce() -> Vec<u8>,
    ) -> io::Result<()> {
        if self.is_muted {
            return Ok(());
        }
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

    /// The file that is at the path now, and its length. A full one is moved aside first.
    fn lock_with_room(&mut self, room: u64) -> io::Result<(File, u64)> {
        for _ in 0..8 {
            let file = match self.file.take() {
                Some(file) => file,
                None => open_private(&self.path)?,
            };
            // Not every file system has locks. An append of whole lines is still safe there.
            _ = file.lock();
            let metadata = file.metadata()?;
            let length = metadata.len();
            if !metadata.is_file() {
                return Ok((file, self.left_at));
            }
            // Another copy of the tap may have moved it while we waited for the lock.
            if is_at(&file, &self.path)? {
                require_recording(&file)?;
                if length == 0 || length + room <= self.max_bytes {
                    return Ok((file, length));
                }
                fs::rename(&self.path, place_for_full(&self.path)?)?;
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
    require_recording(&file)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(file)
}

fn is_disk_full(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
    )
}

fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    Ok(FileId::of(path) == Some(FileId::Open(Handle::from_file(file.try_clone()?)?)))
}

/// `FILE.1`, or if that is somebody else's, the first of `FILE.2` and so on that is not.
fn place_for_full(path: &Path) -> io::Result<PathBuf> {
    let mut places = (1..=MOST_PLACES).map(|number| path.with_added_extension(number.to_string()));
    places.find(|place| may_replace(place)).ok_or_else(|| {
        io::Error::other(format!(
            "it is full, and other files have its name with .1 to .{MOST_PLACES} after it"
        ))
    })
}

fn may_replace(path: &Path) -> bool {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() && metadata.len() > 0 => File::open(path)
            .and_then(|file| require_recording(&file))
            .is_ok(),
        Ok(_) => false,
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}

/// Fails unless the file is empty, or begins with a record.
fn require_recording(mut file: &File) -> io::Result<()> {
    let mut head = Vec::new();
    file.rewind()?;
    file.take(3 * FIRST_BYTES.len() as u64)
        .read_to_end(&mut head)?;
    // A full disk can cut the first record short, and the next then starts a new line.
    let first_whole = head
        .split(|byte| *byte == b'\n')
        .find(|line| line.is_empty() || !FIRST_BYTES.as_bytes().starts_with(line));
    if head.is_empty() || first_whole.is_none_or(is_record) {
        return Ok(());
    }
    Err(io::Error::other(
        "it holds something that is not a recording",
    ))
}

fn is_record(line: &[u8]) -> bool {
    let version = line.strip_prefix(FIRST_BYTES.as_bytes());
    version
        .and_then(<[u8]>::first)
        .is_some_and(u8::is_ascii_digit)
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

//! Reads a file that the user named. It may be a pipe, as `<(git show main:report.json)` is.

use std::{
    fs::{self, File},
    io::{self, IsTerminal, Read},
    path::Path,
};

use crate::base::shortage;

/// All of a file or a pipe, unless it holds more than `limit` bytes.
pub(crate) fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Limited::new(open(path)?, limit)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The same for a file that a client reads, which would wait for ever on a pipe or a device.
pub(crate) fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_at_most(path, limit).inspect_err(shortage::note)
}

/// A file that fails with [`io::ErrorKind::FileTooLarge`] past a limit.
pub(crate) struct Limited {
    /// It yields one byte more than the limit, which shows that there is more.
    file: io::Take<File>,
    limit: u64,
}

impl Limited {
    pub(crate) fn new(file: File, limit: u64) -> io::Result<Self> {
        if file.metadata()?.len() > limit {
            return Err(too_large(limit));
        }
        Ok(Self {
            file: file.take(limit + 1),
            limit,
        })
    }
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        if self.file.limit() == 0 {
            return Err(too_large(self.limit));
        }
        Ok(length)
    }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is larger than the limit of {} MiB", limit >> 20),
    )
}

/// Opens a file, a pipe or a terminal. Another device, such as `/dev/zero`, may never end.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let file = open_without_hanging(path)?;
    if is_device(&file.metadata()?) && !file.is_terminal() {
        return Err(io::Error::other("it is a device, not a file"));
    }
    Ok(file)
}

/// Opening a named pipe waits for a writer, and there may never be one.
#[cfg(unix)]
fn open_without_hanging(path: &Path) -> io::Result<File> {
    use std::{os::unix::fs::FileTypeExt, sync::mpsc, thread, time::Duration};

    const WAIT_FOR_WRITER: Duration = Duration::from_secs(3);

    if !fs::metadata(path)?.file_type().is_fifo() {
        return File::open(path);
    }
    let (sender, opened) = mpsc::channel();
    let path = path.to_owned();
    thread::Builder::new().spawn(move || sender.send(File::open(path)))?;
    opened
        .recv_timeout(WAIT_FOR_WRITER)
        .map_err(|_| io::Error::other("it is a pipe that nothing writes to"))?
}

#[cfg(not(unix))]
fn open_without_hanging(path: &Path) -> io::Result<File> {
    File::open(path)
}

#[cfg(unix)]
fn is_device(metadata: &fs::Metadata) -> bool {
    use std::os::unix::fs::FileTypeExt;

    metadata.file_type().is_char_device() || metadata.file_type().is_block_device()
}

#[cfg(not(unix))]
fn is_device(_: &fs::Metadata) -> bool {
    false
}

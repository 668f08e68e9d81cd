//! The pages of an SQLite file as its last commit left them.

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

pub(super) const FILE_HEADER: usize = 100;
const MAGIC: &[u8] = b"SQLite format 3\0";
const WAL_HEADER: usize = 32;
const FRAME_HEADER: usize = 24;
/// A write-ahead log is usually emptied at about a thousand frames.
const MOST_FRAMES: u64 = 1 << 15;

pub(super) struct Pages {
    file: File,
    /// The write-ahead log, and where in it the newest copy of each page is.
    newer: Option<(File, HashMap<u32, u64>)>,
    size: usize,
    /// The size of a page without what is reserved at its end.
    pub usable: usize,
    /// How many more bytes may be read. It also ends any loop in a damaged file.
    budget: u64,
}

impl Pages {
    /// `None` if it is no SQLite file.
    pub(super) fn open(path: &Path, budget: u64) -> Option<Self> {
        let mut file = open_regular(path)?;
        let header =
            read_at(&mut file, 0, FILE_HEADER).filter(|header| header.starts_with(MAGIC))?;
        let size = match u16_at(&header, 16)? {
            1 => 1 << 16,
            size @ 512.. => size,
            _ => return None,
        };
        let mut wal_path = path.as_os_str().to_owned();
        wal_path.push("-wal");
        let newer = match open_regular(Path::new(&wal_path)) {
            Some(mut wal) => {
                let offsets = committed_frames(&mut wal, size)?;
                Some((wal, offsets))
            }
            None => None,
        };
        Some(Self {
            file,
            newer,
            size,
            usable: size - usize::from(*header.get(20)?),
            budget,
        })
    }

    /// Pages count from 1.
    pub(super) fn read(&mut self, number: u32) -> Option<Vec<u8>> {
        self.budget = self.budget.checked_sub(self.size as u64)?;
        if let Some((wal, offsets)) = &mut self.newer
            && let Some(offset) = offsets.get(&number)
        {
            return read_at(wal, *offset, self.usable);
        }
        let offset = u64::from(number.checked_sub(1)?) * self.size as u64;
        read_at(&mut self.file, offset, self.usable)
    }

    /// Counts bytes that are copied out of a page. Cells may overlap in a damaged one.
    pub(super) fn spend(&mut self, bytes: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(bytes as u64)?;
        Some(())
    }
}

/// `None` if there are too many to go through, since the file alone would be out of date.
fn committed_frames(wal: &mut File, page_size: usize) -> Option<HashMap<u32, u64>> {
    let mut committed = HashMap::new();
    let mut pending = Vec::new();
    let header = read_at(wal, 0, WAL_HEADER).unwrap_or_default();
    let frame_size = (FRAME_HEADER + page_size) as u64;
    // The last frame may be half written.
    let frames = wal.metadata().ok()?.len().saturating_sub(WAL_HEADER as u64) / frame_size;
    for index in 0..frames.min(MOST_FRAMES) {
        let offset = WAL_HEADER as u64 + index * frame_size;
        // A frame with other salts is left over from before the log was last emptied.
        let frame = read_at(wal, offset, FRAME_HEADER);
        let Some(frame) = frame.filter(|frame| frame.get(8..16) == header.get(16..24)) else {
            return Some(committed);
        };
        pending.push((u32_at(&frame, 0)?, offset + FRAME_HEADER as u64));
        let is_commit = u32_at(&frame, 4)? != 0;
        if is_commit {
            committed.extend(pending.drain(..));
        }
    }
    (frames <= MOST_FRAMES).then_some(committed)
}

fn open_regular(path: &Path) -> Option<File> {
    File::open(Some(path).filter(|path| path.is_file())?).ok()
}

fn read_at(file: &mut File, offset: u64, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    file.seek(SeekFrom::Start(offset)).ok()?;
    file.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

pub(super) fn u16_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

pub(super) fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

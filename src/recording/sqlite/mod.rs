//! Reads the newest rows of a table in an SQLite file, by <https://www.sqlite.org/fileformat2.html>.
//!
//! SQLite's own library locks a database that is in use, and writes files beside it. This only
//! reads, so a page that is being written may be torn. The rows end at anything that does not fit.

mod pages;
#[cfg(test)]
mod tests;

use std::path::Path;

use pages::{FILE_HEADER, Pages, u16_at, u32_at};

const SCHEMA_PAGE: u32 = 1;
const INTERIOR: u8 = 5;
const LEAF: u8 = 13;

/// One row, as it is stored.
pub(crate) struct Row(Vec<u8>);

/// The last rows of `table` that fit in about `bytes`, the oldest first. `None` if the file is no
/// database with such a table.
pub(crate) fn last_rows(path: &Path, table: &str, bytes: u64) -> Option<Vec<Row>> {
    // Each byte counts once as part of its page, and once as part of its row.
    let mut pages = Pages::open(path, 2 * bytes)?;
    let mut schema = Vec::new();
    collect(&mut pages, SCHEMA_PAGE, &mut schema)?;
    let described = schema
        .iter()
        .find(|row| row.text(0) == Some("table") && row.text(1) == Some(table))?;
    let root = described.integer(3)?.try_into().ok()?;
    let mut rows = Vec::new();
    _ = collect(&mut pages, root, &mut rows);
    rows.reverse();
    Some(rows)
}

/// Adds the rows below the page `root`, the newest first. `None` if it stopped before the oldest.
fn collect(pages: &mut Pages, root: u32, rows: &mut Vec<Row>) -> Option<()> {
    let mut unread = vec![root];
    while let Some(number) = unread.pop() {
        let page = pages.read(number)?;
        let header = if number == SCHEMA_PAGE {
            FILE_HEADER
        } else {
            0
        };
        let count = u16_at(&page, header + 3)?;
        let cell = |pointers: usize, index: usize| page.get(u16_at(&page, pointers + 2 * index)?..);
        match *page.get(header)? {
            INTERIOR => {
                for index in 0..count {
                    unread.push(u32_at(cell(header + 12, index)?, 0)?);
                }
                unread.push(u32_at(&page, header + 8)?);
            }
            LEAF => {
                for index in (0..count).rev() {
                    rows.push(row_in(cell(header + 8, index)?, pages)?);
                }
            }
            _ => return None,
        }
    }
    Some(())
}

/// What does not fit in the cell goes on in a chain of further pages.
fn row_in(cell: &[u8], pages: &mut Pages) -> Option<Row> {
    let (length, cell) = split_varint(cell)?;
    let (_row_id, cell) = split_varint(cell)?;
    let length = usize::try_from(length).ok()?;
    pages.spend(length.max(size_of::<Row>()))?;
    let local = local_length(length, pages.usable);
    let mut bytes = cell.get(..local)?.to_vec();
    let mut next = u32_at(cell, local);
    while bytes.len() < length {
        let page = pages.read(next?)?;
        bytes.extend(page.get(4..)?);
        next = u32_at(&page, 0);
    }
    bytes.truncate(length);
    Some(Row(bytes))
}

/// How much of a row of this `length` is in its cell.
fn local_length(length: usize, usable: usize) -> usize {
    let most = usable - 35;
    let least = (usable - 12) * 32 / 255 - 23;
    if length <= most {
        return length;
    }
    let filling = least + (length - least) % (usable - 4);
    if filling <= most { filling } else { least }
}

impl Row {
    pub(crate) fn text(&self, column: usize) -> Option<&str> {
        let (kind, bytes) = self.column(column)?;
        let is_text = kind >= 13 && kind % 2 == 1;
        str::from_utf8(bytes).ok().filter(|_| is_text)
    }

    /// For a column that holds no negative number.
    pub(crate) fn integer(&self, column: usize) -> Option<u64> {
        match self.column(column)? {
            (1..=6, bytes) => Some(
                bytes
                    .iter()
                    .fold(0, |sum, byte| sum << 8 | u64::from(*byte)),
            ),
            (8, _) => Some(0),
            (9, _) => Some(1),
            _ => None,
        }
    }

    /// A row starts with the serial type of each column, which gives the length of its value.
    fn column(&self, column: usize) -> Option<(u64, &[u8])> {
        let (header_length, _) = split_varint(&self.0)?;
        let (header, mut values) = self.0.split_at_checked(header_length.try_into().ok()?)?;
        let (_, mut kinds) = split_varint(header)?;
        let mut found = None;
        for _ in 0..=column {
            let (kind, later_kinds) = split_varint(kinds)?;
            let (value, later_values) = values.split_at_checked(length_of(kind)?)?;
            found = Some((kind, value));
            (kinds, values) = (later_kinds, later_values);
        }
        found
    }
}

fn length_of(kind: u64) -> Option<usize> {
    let length = match kind {
        0..=4 => kind,
        5 => 6,
        6 | 7 => 8,
        8..=11 => 0,
        12.. => (kind - 12) / 2,
    };
    length.try_into().ok()
}

/// Up to eight bytes of seven bits each, and then one of eight.
fn split_varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let mut value = 0;
    for (index, byte) in bytes.iter().enumerate() {
        let rest = bytes.get(index + 1..)?;
        if index == 8 {
            return Some((value << 8 | u64::from(*byte), rest));
        }
        value = value << 7 | u64::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some((value, rest));
        }
    }
    None
}

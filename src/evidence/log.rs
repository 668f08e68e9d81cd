//! A server's stderr, in bounded memory.

use std::collections::VecDeque;

use crate::base::limits::LOG_END_BYTES;

/// The two ends of a stream of any length.
#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Log {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(LOG_END_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(LOG_END_BYTES);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    /// Adds a later part of the same stream.
    pub(crate) fn append(&mut self, mut later: Self) {
        self.push(&later.head);
        self.push(later.tail.make_contiguous());
        self.dropped += later.dropped;
    }

    pub(crate) fn text(&self) -> String {
        let (front, back) = self.tail.as_slices();
        if self.dropped == 0 {
            return String::from_utf8_lossy(&[&self.head, front, back].concat()).into_owned();
        }
        // A word that the gap cuts in two goes too: half of a secret would not be recognised and
        // masked.
        let tail = [front, back].concat();
        let last_space = self.head.iter().rposition(u8::is_ascii_whitespace);
        let first_space = tail.iter().position(u8::is_ascii_whitespace);
        let head = String::from_utf8_lossy(&self.head[..last_space.unwrap_or(0)]);
        let tail = String::from_utf8_lossy(&tail[first_space.unwrap_or(tail.len())..]);
        format!(
            "{head}\n[about {} bytes left out]\n{}",
            self.dropped,
            tail.trim_start()
        )
    }
}

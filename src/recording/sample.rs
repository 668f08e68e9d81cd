//! Keeps the first and the last few of each kind of thing, so that a million alike take no more
//! room than eight.

use std::collections::{HashMap, VecDeque};

/// Past this many kinds, further ones share one shelf.
const KINDS: usize = 512;

#[derive(Debug)]
pub(crate) struct Sample<T, const EACH_END: usize = 4> {
    shelves: HashMap<u64, VecDeque<T>>,
    pub left_out: u64,
}

impl<T, const EACH_END: usize> Sample<T, EACH_END> {
    pub(crate) fn push(&mut self, kind: u64, item: T) {
        let has_room = self.shelves.len() < KINDS || self.shelves.contains_key(&kind);
        let shelf = self
            .shelves
            .entry(if has_room { kind } else { 0 })
            .or_default();
        if shelf.len() == 2 * EACH_END {
            shelf.remove(EACH_END);
            self.left_out += 1;
        }
        shelf.push_back(item);
    }

    /// In no order.
    pub(crate) fn into_items(self) -> impl Iterator<Item = T> {
        self.shelves.into_values().flatten()
    }
}

impl<T, const EACH_END: usize> Default for Sample<T, EACH_END> {
    fn default() -> Self {
        Self {
            shelves: HashMap::new(),
            left_out: 0,
        }
    }
}

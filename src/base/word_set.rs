//! A fixed list of words, written as one string.

use std::sync::OnceLock;

/// No word of a set is longer, so a look-up needs no allocation.
const LONGEST: usize = 24;

/// Words with spaces between them, looked up in any case.
pub(crate) struct WordSet {
    text: &'static str,
    /// Sorting a list that is nearly in order costs far less than hashing it, and most runs look up
    /// few words.
    sorted: OnceLock<Vec<&'static [u8]>>,
}

impl WordSet {
    pub(crate) const fn new(text: &'static str) -> Self {
        Self {
            text,
            sorted: OnceLock::new(),
        }
    }

    /// Whether it has `word`, or the word of which that is the plural.
    pub(crate) fn has_in_any_number(&self, word: &str) -> bool {
        self.has(word)
            || word
                .strip_suffix(['s', 'S'])
                .is_some_and(|singular| self.has(singular))
    }

    pub(crate) fn has(&self, word: &str) -> bool {
        let mut buffer = [0; LONGEST];
        let Some(lower) = buffer.get_mut(..word.len()) else {
            return false;
        };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        let sorted = self.sorted.get_or_init(|| {
            let mut words: Vec<_> = self
                .text
                .split_ascii_whitespace()
                .map(str::as_bytes)
                .collect();
            words.sort_unstable();
            words
        });
        sorted.binary_search(&&*lower).is_ok()
    }
}

//! The starts of a server before the one that is judged.

use std::collections::VecDeque;

use crate::evidence::Evidence;

/// How many failures are kept whole. The others are only counted.
const KEPT: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct History {
    pub starts: usize,
    pub failures: usize,
    /// The latest of the failures, the oldest first.
    pub recent: VecDeque<Evidence>,
    /// A failure came after the server had worked. Failures that only come first were mended.
    pub has_relapsed: bool,
    has_worked: bool,
}

impl History {
    /// A start that did not fail.
    pub(crate) fn add_start(&mut self, had_connected: bool) {
        self.starts += 1;
        self.has_worked |= had_connected;
    }

    pub(crate) fn add_failure(&mut self, start: Evidence, had_connected: bool) {
        self.add_start(had_connected);
        self.failures += 1;
        self.has_relapsed |= self.has_worked;
        self.keep(start);
    }

    /// Adds the starts that came after these.
    pub(crate) fn append(&mut self, later: Self) {
        self.starts += later.starts;
        self.failures += later.failures;
        self.has_relapsed |= later.has_relapsed || (self.has_worked && later.failures > 0);
        self.has_worked |= later.has_worked;
        for start in later.recent {
            self.keep(start);
        }
    }

    fn keep(&mut self, start: Evidence) {
        if self.recent.len() == KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back(start);
    }
}

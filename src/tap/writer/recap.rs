//! A run's first records, which are repeated in a new file so that it can be judged without the old
//! one.

use serde_json::Value;

use super::to_line;
use crate::recording::format::RecordBody;

const MOST_RECORDS: usize = 48;

pub(super) struct Recap {
    pub run: String,
    lines: Vec<u8>,
    records: usize,
    /// How much of `lines` has left the writer's batch.
    flushed: usize,
    /// Whether the run has records that `lines` lacks.
    is_partial: bool,
}

impl Recap {
    pub(super) fn new(run: String) -> Self {
        Self {
            run,
            lines: Vec::new(),
            records: 0,
            flushed: 0,
            is_partial: false,
        }
    }

    /// Keeps `line`, unless it or an earlier one did not fit.
    pub(super) fn add(&mut self, line: &[u8], max_bytes: usize) {
        if self.records == MOST_RECORDS || self.lines.len() + line.len() > max_bytes {
            self.is_partial = true;
        }
        if !self.is_partial {
            self.lines.extend(line);
            self.records += 1;
        }
    }

    pub(super) fn note_flush(&mut self) {
        self.flushed = self.lines.len();
    }

    /// What a new file begins with for this run.
    pub(super) fn repeat(&self) -> Vec<u8> {
        let mut lines = self.lines.get(..self.flushed).unwrap_or_default().to_vec();
        if self.is_partial && !lines.is_empty() {
            lines.extend(self.gap());
        }
        lines
    }

    pub(super) fn gap(&self) -> Vec<u8> {
        to_line(&self.run, 0, None, RecordBody::<Value>::Gap)
    }
}

//! A place in a file.

use std::{ops::Range, path::PathBuf, sync::Arc};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub file: PathBuf,
    /// The file's whole text, unmasked.
    pub text: Arc<str>,
    /// Byte offsets into `text`.
    pub span: Range<usize>,
}

impl Location {
    /// The line and the column, both counted from 1.
    pub(crate) fn position(&self) -> (usize, usize) {
        let (before, _, _) = self.line();
        let start = self.text.floor_char_boundary(self.span.start);
        let line = memchr::memchr_iter(b'\n', &self.text.as_bytes()[..start]).count() + 1;
        let column = before.chars().count() + 1;
        (line, column)
    }

    /// The line on which the span starts: the text before the span, inside it, and after it.
    pub(crate) fn line(&self) -> (&str, &str, &str) {
        let (head, tail) = self
            .text
            .split_at(self.text.floor_char_boundary(self.span.start));
        let before = head.rsplit('\n').next().unwrap_or_default();
        let rest = tail.lines().next().unwrap_or_default();
        let (inside, after) = rest.split_at(rest.floor_char_boundary(self.span.len()));
        (before, inside, after)
    }
}

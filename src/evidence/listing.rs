//! The tools that a server listed.

use std::collections::HashSet;

use super::Exchange;
use crate::mcp::{Era, Tool};

/// One walk through the pages of `tools/list`.
#[derive(Clone, Debug)]
pub(crate) struct Listing<'a> {
    pub era: Era,
    pub pages: Vec<Exchange<'a>>,
    pub tools: Vec<&'a Tool>,
    /// The server announced a change after this walk began, so a later one may rightly differ.
    pub superseded: bool,
    /// The pages go round in a circle, and the client makes do with what it has by then.
    pub is_cut_at_loop: bool,
}

impl Listing<'_> {
    /// Whether the last page arrived.
    pub(crate) fn is_complete(&self) -> bool {
        if self.is_cut_at_loop {
            return true;
        }
        let last = self.pages.last().and_then(Exchange::result);
        last.is_some_and(|result| result["tools"].is_array() && !result["nextCursor"].is_string())
    }

    /// The `nextCursor` of each page that has one, with the page's number.
    pub(crate) fn cursors(&self) -> impl Iterator<Item = (&str, usize)> {
        let pages = self.pages.iter().zip(1..);
        pages.filter_map(|(page, number)| Some((page.reply?.next_cursor()?, number)))
    }

    /// The first of those that an earlier page has too.
    pub(crate) fn repeated_cursor(&self) -> Option<(&str, usize)> {
        let mut seen = HashSet::new();
        self.cursors().find(|(cursor, _)| !seen.insert(*cursor))
    }

    /// Reads pages that go round in a circle as a whole list, with each tool once.
    pub(super) fn cut_at_loop(&mut self) {
        if self.repeated_cursor().is_some() {
            let mut seen = HashSet::new();
            self.tools.retain(|&tool| seen.insert(tool.text()));
            self.is_cut_at_loop = true;
        }
    }
}

//! The tools that a server listed.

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
}

impl Listing<'_> {
    /// Whether the last page arrived.
    pub(crate) fn is_complete(&self) -> bool {
        let last = self.pages.last().and_then(Exchange::result);
        last.is_some_and(|result| result["tools"].is_array() && !result["nextCursor"].is_string())
    }
}

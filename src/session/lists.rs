//! Walks through the pages of what a server lists.

use std::{collections::HashSet, time::Duration};

use serde_json::{Value, json};

use super::Session;
use crate::{
    base::limits::{self, Limit},
    engine::Lists,
    evidence::{Event, Run},
    mcp::{self, List, Message, Tool},
    wire::Wire,
};

/// How often the tools are listed again because the server said that they changed.
const MOST_RELISTS: usize = 3;
/// How long a server that registers its tools late gets to announce them.
const LATE_TOOLS: Duration = Duration::from_secs(1);

impl Session<'_> {
    /// `None` once the server has stopped answering.
    pub(super) async fn list(&mut self, capabilities: &Value, lists: Lists, run: &mut Run) -> Option<()> {
        let declares = |name: &str| !capabilities[name].is_null();
        let offers_something_else = List::OTHERS.iter().any(|list| declares(list.capability));
        if declares("tools") || !self.expected_tools.is_empty() || !offers_something_else {
            self.list_tools(capabilities, lists, run).await?;
        }
        for list in List::OTHERS.iter().filter(|list| lists == Lists::Everything && declares(list.capability)) {
            self.walk(list.method, None, run).await?;
        }
        Some(())
    }

    async fn list_tools(&mut self, capabilities: &Value, lists: Lists, run: &mut Run) -> Option<()> {
        let started = run.elapsed();
        let mut is_whole = self.walk(mcp::TOOLS_LIST, None, run).await?;
        if is_whole && lists == Lists::Everything {
            self.tools_changed = false;
            // Several clients number their first request 0, and some servers take that for no id at all.
            let wait = ((run.elapsed() - started) * 4).max(Duration::from_millis(400)).min(self.timeout);
            let request = self.request(0, mcp::TOOLS_LIST, json!({}));
            let first_page = self.exchange(&request, &[], wait, run).await.filter(|reply| reply.result().is_some());
            is_whole = self.walk(mcp::TOOLS_LIST, first_page, run).await?;
        }
        let can_announce = capabilities["tools"]["listChanged"] == true && matches!(self.wire, Wire::Stdio(_));
        if is_whole && can_announce && self.lacks_tools(run) {
            self.await_change(LATE_TOOLS, run).await;
        }
        for _ in 0..MOST_RELISTS {
            if is_whole && std::mem::take(&mut self.tools_changed) {
                is_whole = self.walk(mcp::TOOLS_LIST, None, run).await?;
            }
        }
        Some(())
    }

    /// Whether the server has listed nothing so far, or not all that the user named.
    fn lacks_tools(&self, run: &Run) -> bool {
        let listed = || run.received().flat_map(Message::tools).map(Tool::text);
        let is_absent = |name: &String| !listed().any(|entry| entry.contains(&format!("\"{name}\"")));
        listed().next().is_none() || self.expected_tools.iter().any(is_absent)
    }

    /// Follows the cursors from the first page on. Returns whether it reached the last.
    pub(super) async fn walk(&mut self, method: &str, first_page: Option<Message>, run: &mut Run) -> Option<bool> {
        let mut page = match first_page {
            Some(page) => page,
            None => self.ask(method, json!({}), &[], run).await?,
        };
        let (mut cursors, mut tools) = (HashSet::new(), 0);
        loop {
            let Some(result) = page.result() else { return Some(false) };
            tools += page.tools().len();
            let cursor = result["nextCursor"].as_str();
            let has_too_many_pages = cursor.is_some() && cursors.len() + 1 >= limits::PAGES;
            if tools > limits::TOOLS || has_too_many_pages {
                run.push(Event::LimitExceeded(if tools > limits::TOOLS { Limit::Tools } else { Limit::Pages }));
                return None;
            }
            match cursor {
                Some(cursor) if cursors.insert(cursor.to_owned()) => {
                    page = self.ask(method, json!({"cursor": cursor}), &[], run).await?
                }
                _ => return Some(cursor.is_none()),
            }
        }
    }
}

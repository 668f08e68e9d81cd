//! Walks through the pages of what a server lists.

use std::{collections::HashSet, time::Duration};

use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::Session;
use crate::{
    base::limits::{self, Limit},
    clients::{Lapse, ProtocolBehavior},
    evidence::{Event, Run},
    mcp::{self, List, Message},
    wire::{Next, Recorder},
};

/// How often the tools are listed again because the server said that they changed.
const MOST_RELISTS: usize = 3;
/// The same, while a tool is missing. A server may announce each one as it registers it.
const MOST_RELISTS_WHILE_WAITING: usize = 50;
/// How long a server that registers its tools late gets to announce them.
const LATE_TOOLS: Duration = Duration::from_secs(1);
/// The least time that a request gets which a server may well ignore.
const SHORT_WAIT: Duration = Duration::from_millis(400);

/// What is listed after the handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lists {
    Nothing,
    /// The tools, once.
    Tools,
    /// The tools twice, and what else the server declares and the client asks for.
    Everything,
}

impl Session<'_> {
    /// Lists as a client does after the handshake in which the server declared `capabilities`.
    /// With any `expected_tools`, the tools are asked for even if it declared none.
    ///
    /// `None` once the server has stopped answering.
    pub(crate) async fn list(
        &mut self,
        lists: Lists,
        capabilities: &Value,
        expected_tools: &[String],
        run: &mut Run,
    ) -> Option<()> {
        let run = &mut Recorder::new(run, self.clock);
        if lists == Lists::Nothing {
            return Some(());
        }
        self.subscribe(capabilities, run);
        let wants_tools = !capabilities["tools"].is_null()
            || !expected_tools.is_empty()
            || self.behavior.puts_up_with.contains(&Lapse::UndeclaredTools);
        let methods = if wants_tools {
            self.behavior.lists
        } else {
            ProtocolBehavior::EVERY_LIST
        };
        let mut offers_more = false;
        for list in methods.iter().filter_map(|method| List::of(method)) {
            if list.method == mcp::TOOLS_LIST {
                if wants_tools {
                    self.list_tools(lists, capabilities, expected_tools, run)
                        .await?;
                }
            } else if !capabilities[list.capability].is_null() {
                offers_more |= lists != Lists::Everything
                    || has_entries(&self.walk(list, &Map::new(), run).await?, list);
            }
        }
        // A server with nothing else to offer has probably forgotten to declare its tools.
        if !wants_tools && !offers_more {
            self.list_tools(lists, capabilities, expected_tools, run)
                .await?;
        } else if !wants_tools && lists == Lists::Everything && self.is_stdio() {
            // Any other may have too. It owes no answer, so it gets little time.
            let request = self.requests.next(mcp::TOOLS_LIST, json!({}), &Map::new());
            self.exchange(request, &[], SHORT_WAIT.min(self.timeout), run)
                .await;
        }
        Some(())
    }

    /// Asks for each page in turn, and returns the last reply. `None` if one did not come, or a
    /// limit was passed.
    pub(super) async fn walk(
        &mut self,
        list: List,
        meta: &Map<String, Value>,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let first_page = self.ask_for_page(list, json!({}), meta, run).await?;
        self.walk_from(first_page, list, meta, run).await
    }

    async fn list_tools(
        &mut self,
        lists: Lists,
        capabilities: &Value,
        expected_tools: &[String],
        run: &mut Recorder<'_>,
    ) -> Option<()> {
        let started = run.elapsed();
        let mut reply = self.walk(List::TOOLS, &Map::new(), run).await?;
        if is_last_page(&reply) && lists == Lists::Everything {
            self.tools_changed = false;
            reply = self
                .relist_with_id_zero(run.elapsed() - started, run)
                .await?;
        }
        let can_announce = capabilities["tools"]["listChanged"] == true && self.is_stdio();
        let deadline = Instant::now() + LATE_TOOLS;
        for relists in 0..MOST_RELISTS_WHILE_WAITING {
            if !is_last_page(&reply) {
                break;
            }
            let is_waiting =
                can_announce && Instant::now() < deadline && lacks_tools(expected_tools, run);
            if is_waiting {
                self.await_change(deadline, run).await;
            }
            let is_enough = relists >= MOST_RELISTS && !is_waiting;
            if is_enough || !std::mem::take(&mut self.tools_changed) {
                break;
            }
            reply = self.walk(List::TOOLS, &Map::new(), run).await?;
        }
        Some(())
    }

    /// Several clients number their first request 0, and some servers take that for no id at all.
    async fn relist_with_id_zero(
        &mut self,
        usual_time: Duration,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let limit = (usual_time * 4).max(SHORT_WAIT).min(self.timeout);
        let request = self.requests.tools_list(0);
        match self.exchange(request, &[], limit, run).await {
            Some(page) if page.result().is_some() => {
                self.walk_from(page, List::TOOLS, &Map::new(), run).await
            }
            _ if run.is_rate_limited() => None,
            _ => self.walk(List::TOOLS, &Map::new(), run).await,
        }
    }

    /// Listens until the server says that its tools have changed.
    async fn await_change(&mut self, deadline: Instant, run: &mut Recorder<'_>) {
        while !self.tools_changed {
            let Next::Message(_) = self.receive(deadline, run).await else {
                return;
            };
        }
    }

    async fn walk_from(
        &mut self,
        mut page: Message,
        list: List,
        meta: &Map<String, Value>,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let mut cursors = HashSet::new();
        let mut tools = 0;
        loop {
            tools += page.tools().len();
            if tools > limits::TOOLS {
                run.push(Event::LimitExceeded(Limit::Tools));
                return None;
            }
            lint_ahead(&page);
            let Some(cursor) = page.next_cursor() else {
                return Some(page);
            };
            if cursors.len() + 1 >= limits::PAGES {
                run.push(Event::LimitExceeded(Limit::Pages));
                return None;
            }
            if !cursors.insert(cursor.to_owned()) {
                return Some(page);
            }
            page = self
                .ask_for_page(list, json!({"cursor": cursor}), meta, run)
                .await?;
        }
    }

    async fn ask_for_page(
        &mut self,
        list: List,
        params: Value,
        meta: &Map<String, Value>,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let request = self.requests.next(list.method, params, meta);
        self.exchange(request, &[], self.timeout, run).await
    }
}

/// Lints a long page on another core, while the server works on its next reply.
fn lint_ahead(page: &Message) {
    const WORTH_A_THREAD: usize = 100;

    if page.tools().len() < WORTH_A_THREAD || page.tools()[0].is_linted() {
        return;
    }
    let page = page.clone();
    let lint = move || page.tools().iter().for_each(|tool| _ = tool.lint());
    // With no thread to be had, the rules do it as they go.
    _ = std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(lint);
}

fn has_entries(page: &Message, list: List) -> bool {
    let entries = page
        .result()
        .and_then(|result| result[list.member].as_array());
    entries.is_some_and(|entries| !entries.is_empty())
}

/// Whether a walk that ended with this reply has seen the whole list.
fn is_last_page(reply: &Message) -> bool {
    reply.result().is_some() && reply.next_cursor().is_none()
}

/// Whether the server has listed nothing so far, or not all that the user named.
fn lacks_tools(expected_tools: &[String], run: &Run) -> bool {
    let listed = || run.received().flat_map(Message::tools);
    let is_listed = |name: &String| listed().any(|tool| tool.name() == name);
    listed().next().is_none() || !expected_tools.iter().all(is_listed)
}

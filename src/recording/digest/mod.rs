//! Builds a [`Run`] of bounded size from a conversation of any length.
//!
//! A check asks one thing at a time and waits for each answer. A real client overlaps its requests,
//! cancels some and quits in the middle of others. The run is made to read like a check's: each
//! event stands in the exchange that it belongs to, and a request lacks its reply only where that
//! is a fault.

mod group;
mod order;

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, SystemTime},
};

pub(crate) use group::Ending;
use group::{EventGroup, Placed};
use order::in_order;

use super::{CANCELLED, IN_FLIGHT, Side, sample::Sample};
use crate::{
    base::limits,
    evidence::{
        Event, Exit, Log, Note, Purpose, Run, RunFacts, Sender, Source, Transport, Wait,
        http::HttpEvent,
    },
    mcp::{self, Message},
};

#[derive(Debug)]
pub(crate) struct Digest {
    pub run: RunFacts,
    /// The time of the latest event.
    pub now: Duration,
    events_seen: u64,
    /// Groups that can still grow, by the order of their first events.
    open: BTreeMap<u64, EventGroup>,
    by_id: HashMap<String, u64>,
    by_exchange: HashMap<u64, u64>,
    /// The pages of a tool list so far. A list is kept or left out whole.
    pages: Vec<EventGroup>,
    closed: Sample<Vec<EventGroup>>,
    /// Replies to requests that were never seen are no fault once something is missing.
    has_gap: bool,
    is_over: bool,
    /// The client's leaving, held back while it may yet turn out not to be why the server ended.
    finished: Option<Placed>,
    /// The server has answered, been given up on or been sent a signal, so an exit after `finished`
    /// is no fault.
    is_exit_explained: bool,
}

impl Digest {
    pub(crate) fn new(source: Source, transport: Transport) -> Self {
        let run = RunFacts {
            purpose: Purpose::Ordinary,
            source,
            sender: Sender::Client,
            transport,
            started: SystemTime::now(),
            events: Vec::new(),
            stderr: Log::default(),
        };
        Self {
            run,
            now: Duration::ZERO,
            events_seen: 0,
            open: BTreeMap::new(),
            by_id: HashMap::new(),
            by_exchange: HashMap::new(),
            pages: Vec::new(),
            closed: Sample::default(),
            has_gap: false,
            is_over: false,
            finished: None,
            is_exit_explained: false,
        }
    }

    pub(crate) fn message(
        &mut self,
        from: Side,
        exchange: Option<u64>,
        message: Message,
        misfits: Vec<String>,
    ) {
        self.is_exit_explained |= from == Side::Server;
        match from {
            Side::Client if message.is_response() => self.alone(Event::Sent(message)),
            Side::Client => self.sent(exchange, message, misfits),
            Side::Server if message.is_response() => self.replied(exchange, message),
            Side::Server => self.alone(Event::Received(message)),
        }
    }

    /// Any event but a message, with the HTTP exchange that it is part of.
    pub(crate) fn event(&mut self, exchange: Option<u64>, event: Event) {
        let Some(exchange) = exchange else {
            return self.alone(event);
        };
        if !self.by_exchange.contains_key(&exchange)
            && matches!(event, Event::Http(HttpEvent::Request { .. }))
        {
            self.begin(EventGroup {
                exchange: Some(exchange),
                ..EventGroup::default()
            });
        }
        if let Some(&key) = self.by_exchange.get(&exchange) {
            self.add(key, event);
        }
    }

    pub(crate) fn stderr(&mut self, text: &str) {
        self.run.stderr.push(text.as_bytes());
        let candidates = text
            .lines()
            .filter(|line| line.starts_with('{') && line.contains("jsonrpc"));
        for reply in candidates
            .filter_map(|line| Message::parse(line).ok())
            .filter(Message::is_response)
        {
            if let Some(&key) = reply.id_key().and_then(|id| self.by_id.get(&*id)) {
                self.add(key, Event::ReplyOnStderr(reply));
            }
        }
    }

    pub(crate) fn close_exchange(&mut self, exchange: u64, by: Side) {
        let Some(key) = self.by_exchange.remove(&exchange) else {
            return;
        };
        if by == Side::Client {
            self.give_up(key, Ending::Left);
        }
        if let Some(group) = self.open.get_mut(&key) {
            group.exchange = None;
            // After a 202, the reply comes on the stream of the HTTP+SSE transport.
            group.has_failed |= by == Side::Server && group.status != Some(202);
        }
        self.close_if_done(key);
    }

    /// The client has closed stdin, or logged that it stops the server.
    pub(crate) fn client_left(&mut self) {
        if !self.is_over {
            self.give_up_all(Ending::Left);
            (self.finished, self.is_over) = (Some(self.place(Event::Finished)), true);
        }
    }

    /// The client has sent a signal that asks the server to end.
    pub(crate) fn signalled(&mut self) {
        self.client_left();
        self.is_exit_explained = true;
    }

    /// The server has exited, or closed its stdout. A call is blamed for that before any other
    /// request.
    pub(crate) fn server_left(&mut self, event: Event) {
        // The end of its input does not explain why a server fails before it has said a word.
        if !self.is_exit_explained && matches!(event, Event::Exited(Exit::Code(code)) if code != 0)
        {
            (self.finished, self.is_over) = (None, false);
        }
        let waiting = self
            .open
            .iter()
            .filter(|(_, group)| group.is_unanswered() && group.method() != super::LISTEN);
        let blamed = waiting.max_by_key(|(key, group)| (group.method() == mcp::TOOLS_CALL, **key));
        let is_exit = matches!(event, Event::Exited(_));
        match blamed.map(|(key, _)| *key).filter(|_| !self.is_over) {
            Some(key) => self.fail(key, event),
            None => self.alone(event),
        }
        self.is_over |= is_exit;
    }

    pub(crate) fn gap(&mut self) {
        let open = std::mem::take(&mut self.open);
        open.into_values()
            .filter(|group| !group.is_unanswered())
            .for_each(|group| self.shelve(group));
        (self.by_id, self.by_exchange, self.pages) = Default::default();
        self.has_gap = true;
        self.alone(Event::Noted(Note::Gap));
    }

    /// Leaves out a request whose reply is known to have come, but cannot be read. Returns its
    /// method.
    pub(crate) fn withdraw(&mut self, reply: &Message) -> Option<String> {
        let key = self.by_id.remove(&*reply.id_key()?)?;
        self.open
            .remove(&key)
            .map(|group| group.method().to_owned())
    }

    /// Ends the wait of each request for which that is a fault.
    pub(crate) fn give_up_all(&mut self, ending: Ending) {
        let keys: Vec<u64> = self.open.keys().copied().collect();
        keys.into_iter().for_each(|key| self.give_up(key, ending));
    }

    /// How many exchanges and events have been left out, as more of the same.
    pub(crate) fn left_out(&self) -> u64 {
        self.closed.left_out
    }

    pub(crate) fn finish(mut self) -> Run {
        if !self.is_over {
            self.give_up_all(Ending::Open);
        }
        let open = self
            .open
            .into_values()
            .filter(|group| !group.is_unanswered() || group.has_failed);
        let finished = EventGroup {
            events: Vec::from_iter(self.finished),
            ..EventGroup::default()
        };
        self.run.events = in_order(
            self.closed
                .into_items()
                .flatten()
                .chain(self.pages)
                .chain(open)
                .chain([finished]),
        );
        Run::from(self.run)
    }

    fn sent(&mut self, exchange: Option<u64>, message: Message, misfits: Vec<String>) {
        match message.method() {
            Some(CANCELLED) => self.cancel(&message),
            // A client that falls back has stopped waiting for its probe.
            Some(mcp::INITIALIZE) => {
                let probe = self
                    .open
                    .iter()
                    .find(|(_, group)| group.method() == mcp::DISCOVER)
                    .map(|(key, _)| *key);
                probe
                    .into_iter()
                    .for_each(|key| self.give_up(key, Ending::TimedOut));
            }
            _ => {}
        }
        let id = message.id_key().map(String::from);
        if let Some(earlier) = id
            .as_ref()
            .and_then(|id| self.open.remove(&self.by_id.remove(id)?))
        {
            // A client sends the same request again after a redirect, or once it has renewed its
            // token.
            if earlier.has_failed && !matches!(earlier.status, Some(300..=399 | 401 | 403)) {
                self.shelve(earlier);
            }
        }
        let Some(key) = self.begin(EventGroup {
            sent: Some((message.clone(), self.now)),
            exchange,
            ..EventGroup::default()
        }) else {
            return;
        };
        self.by_id.extend(id.map(|id| (id, key)));
        self.add(key, Event::Sent(message));
        if !misfits.is_empty() {
            self.add(key, Event::Noted(Note::Misfits(misfits)));
        }
        self.close_if_done(key);
    }

    fn cancel(&mut self, notification: &Message) {
        let params = notification.params();
        let id = params["requestId"]
            .as_str()
            .map_or_else(|| params["requestId"].to_string(), str::to_owned);
        let reason = params["reason"].as_str().unwrap_or_default().to_lowercase();
        let is_timeout = ["timed out", "timeout", "deadline"]
            .iter()
            .any(|word| reason.contains(word));
        match self.by_id.get(&id) {
            Some(&key) => self.give_up(
                key,
                if is_timeout {
                    Ending::TimedOut
                } else {
                    Ending::Left
                },
            ),
            // Some logs do not say which request was cancelled.
            None if params.is_null() => self.give_up_all(Ending::Open),
            None => {}
        }
    }

    fn replied(&mut self, exchange: Option<u64>, reply: Message) {
        if let Some(key) = reply.id_key().and_then(|id| self.by_id.remove(&*id)) {
            self.add(key, Event::Received(reply.clone()));
            self.open
                .entry(key)
                .and_modify(|group| group.reply = Some(reply));
            return self.close_if_done(key);
        }
        // A reply with a wrong id belongs to its HTTP exchange, or on stdio to the request that
        // waits.
        let waiting = self
            .open
            .last_key_value()
            .filter(|(_, group)| group.is_unanswered())
            .map(|(key, _)| key);
        let is_on_stdio = exchange.is_none() && reply.id_key().is_some();
        let owner = exchange
            .and_then(|exchange| self.by_exchange.get(&exchange))
            .or(waiting.filter(|_| is_on_stdio));
        match owner.copied() {
            _ if self.has_gap && reply.id_key().is_some() => {}
            Some(key) => self.fail(key, Event::Received(reply)),
            None => self.alone(Event::Received(reply)),
        }
    }

    fn give_up(&mut self, key: u64, ending: Ending) {
        if self
            .open
            .get(&key)
            .is_some_and(|group| group.was_overdue(ending, self.now))
        {
            self.is_exit_explained = true;
            self.fail(key, Event::GaveUp(Wait::Full));
        }
    }

    fn fail(&mut self, key: u64, event: Event) {
        self.add(key, event);
        self.open
            .entry(key)
            .and_modify(|group| group.has_failed = true);
    }

    fn begin(&mut self, group: EventGroup) -> Option<u64> {
        if self.open.len() >= IN_FLIGHT {
            self.has_gap = true;
            return None;
        }
        self.events_seen += 1;
        self.by_exchange
            .extend(group.exchange.map(|exchange| (exchange, self.events_seen)));
        self.open.insert(self.events_seen, group);
        Some(self.events_seen)
    }

    fn add(&mut self, key: u64, event: Event) {
        /// A stream that stays open may bring any number of events.
        const MOST: usize = 64;
        let placed = self.place(event);
        if let Some(group) = self
            .open
            .get_mut(&key)
            .filter(|group| group.events.len() < MOST)
        {
            if let Event::Http(http) = &placed.event {
                group.status = http.status().or(group.status);
            }
            group.events.push(placed);
        }
    }

    fn alone(&mut self, event: Event) {
        let events = vec![self.place(event)];
        self.shelve(EventGroup {
            events,
            ..EventGroup::default()
        });
    }

    fn place(&mut self, event: Event) -> Placed {
        self.events_seen += 1;
        Placed {
            order: self.events_seen,
            at: self.now,
            event,
        }
    }

    fn close_if_done(&mut self, key: u64) {
        let is_done = self
            .open
            .get(&key)
            .is_some_and(|group| group.exchange.is_none() && !group.is_unanswered());
        if let Some(group) = is_done.then(|| self.open.remove(&key)).flatten() {
            self.shelve(group);
        }
    }

    fn shelve(&mut self, group: EventGroup) {
        let kind = group.kind();
        let Some((request, _)) = group
            .sent
            .as_ref()
            .filter(|_| group.method() == mcp::TOOLS_LIST)
        else {
            return self.closed.push(kind, vec![group]);
        };
        let is_first = request.params()["cursor"].is_null();
        if is_first && !self.pages.is_empty() {
            self.closed.push(
                "an unfinished list".to_owned(),
                std::mem::take(&mut self.pages),
            );
        }
        if !is_first && self.pages.is_empty() || self.pages.len() > limits::PAGES {
            return;
        }
        let is_last = !group.has_next_page();
        self.pages.push(group);
        if is_last {
            self.closed.push(kind, std::mem::take(&mut self.pages));
        }
    }
}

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
    time::Duration,
};

pub(crate) use group::Ending;
use group::{EventGroup, Placed};
use order::in_order;

use super::{CANCELLED, IN_FLIGHT, Side, kind_of, sample::Sample};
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
            started: None,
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
        argument_errors: Vec<String>,
    ) {
        self.is_exit_explained |= from == Side::Server;
        match from {
            Side::Client if message.is_response() => self.alone(Event::Sent(message)),
            Side::Client => self.sent(exchange, message, argument_errors),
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
        let replies = text
            .lines()
            .filter(|line| line.starts_with('{') && line.contains("jsonrpc"))
            .filter_map(|line| Message::parse(line).ok())
            .filter(Message::is_response);
        for reply in replies {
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
            self.finished = Some(self.place(Event::Finished));
            self.is_over = true;
        }
    }

    /// The client has sent a signal that asks the server to end.
    pub(crate) fn signalled(&mut self) {
        self.client_left();
        self.is_exit_explained = true;
    }

    /// Whether the server has spoken, and owes the client no reply.
    pub(crate) fn is_idle(&self) -> bool {
        let is_awaited =
            |group: &EventGroup| group.is_unanswered() && group.method() != super::LISTEN;
        self.is_exit_explained && !self.open.values().any(is_awaited)
    }

    /// The server has exited, or closed its stdout. A call is blamed for that before any other
    /// request.
    pub(crate) fn server_left(&mut self, event: Event) {
        // The end of its input does not explain why a server fails before it has said a word.
        if !self.is_exit_explained && matches!(event, Event::Exited(Exit::Code(code)) if code != 0)
        {
            self.finished = None;
            self.is_over = false;
        }
        let waiting = self
            .open
            .iter()
            .filter(|(_, group)| group.is_unanswered() && group.method() != super::LISTEN);
        let blamed = waiting.max_by_key(|(key, group)| (group.method() == mcp::TOOLS_CALL, **key));
        let is_exit = matches!(event, Event::Exited(_));
        match blamed {
            Some((&key, _)) if !self.is_over => self.fail(key, event),
            _ => self.alone(event),
        }
        self.is_over |= is_exit;
    }

    pub(crate) fn gap(&mut self) {
        for group in std::mem::take(&mut self.open).into_values() {
            if !group.is_unanswered() {
                self.shelve(group);
            }
        }
        self.by_id.clear();
        self.by_exchange.clear();
        self.pages.clear();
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
        for key in keys {
            self.give_up(key, ending);
        }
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
        let closed = self.closed.into_items().flatten();
        self.run.events = in_order(closed.chain(self.pages).chain(open).chain([finished]));
        Run::from(self.run)
    }

    fn sent(&mut self, exchange: Option<u64>, message: Message, argument_errors: Vec<String>) {
        match message.method() {
            Some(CANCELLED) => self.cancel(&message),
            // A client that falls back has stopped waiting for its probe.
            Some(mcp::INITIALIZE) => {
                let probe = self
                    .open
                    .iter()
                    .find(|(_, group)| group.method() == mcp::DISCOVER);
                if let Some((&key, _)) = probe {
                    self.give_up(key, Ending::TimedOut);
                }
            }
            _ => {}
        }
        let id = message.id_key().map(String::from);
        if let Some(id) = &id
            && let Some(key) = self.by_id.remove(id)
            && let Some(earlier) = self.open.remove(&key)
        {
            // A client sends the same request again after a redirect, or once it has renewed its
            // token.
            if earlier.has_failed && !matches!(earlier.status, Some(300..=399 | 401 | 403)) {
                self.shelve(earlier);
            }
        }
        let group = EventGroup {
            sent: Some((message.clone(), self.now)),
            exchange,
            ..EventGroup::default()
        };
        let Some(key) = self.begin(group) else {
            return;
        };
        if let Some(id) = id {
            self.by_id.insert(id, key);
        }
        self.add(key, Event::Sent(message));
        if !argument_errors.is_empty() {
            self.add(key, Event::Noted(Note::InvalidArguments(argument_errors)));
        }
        self.close_if_done(key);
    }

    fn cancel(&mut self, notification: &Message) {
        let params = notification.params();
        let id = match params["requestId"].as_str() {
            Some(text) => text.to_owned(),
            None => params["requestId"].to_string(),
        };
        let reason = params["reason"].as_str().unwrap_or_default().to_lowercase();
        let is_timeout = ["timed out", "timeout", "deadline"]
            .iter()
            .any(|word| reason.contains(word));
        match self.by_id.get(&id) {
            Some(&key) if is_timeout => self.give_up(key, Ending::TimedOut),
            Some(&key) => self.give_up(key, Ending::Left),
            // Some logs do not say which request was cancelled.
            None if params.is_null() => self.give_up_all(Ending::Open),
            None => {}
        }
    }

    fn replied(&mut self, exchange: Option<u64>, reply: Message) {
        if let Some(key) = reply.id_key().and_then(|id| self.by_id.remove(&*id)) {
            self.add(key, Event::Received(reply.clone()));
            if let Some(group) = self.open.get_mut(&key) {
                group.reply = Some(reply);
            }
            return self.close_if_done(key);
        }
        if self.has_gap && reply.id_key().is_some() {
            return;
        }
        match self.owner_of_stray(exchange, &reply) {
            Some(key) => self.fail(key, Event::Received(reply)),
            None => self.alone(Event::Received(reply)),
        }
    }

    /// A reply with a wrong id belongs to its HTTP exchange, or on stdio to the request that waits.
    fn owner_of_stray(&self, exchange: Option<u64>, reply: &Message) -> Option<u64> {
        if let Some(exchange) = exchange {
            return self.by_exchange.get(&exchange).copied();
        }
        let (&key, latest) = self.open.last_key_value()?;
        if latest.is_unanswered() && reply.id_key().is_some() {
            Some(key)
        } else {
            None
        }
    }

    fn give_up(&mut self, key: u64, ending: Ending) {
        if let Some(group) = self.open.get(&key)
            && group.was_overdue(ending, self.now)
        {
            self.is_exit_explained = true;
            self.fail(key, Event::GaveUp(Wait::Full));
        }
    }

    fn fail(&mut self, key: u64, event: Event) {
        self.add(key, event);
        if let Some(group) = self.open.get_mut(&key) {
            group.has_failed = true;
        }
    }

    fn begin(&mut self, group: EventGroup) -> Option<u64> {
        if self.open.len() >= IN_FLIGHT {
            self.has_gap = true;
            return None;
        }
        self.events_seen += 1;
        if let Some(exchange) = group.exchange {
            self.by_exchange.insert(exchange, self.events_seen);
        }
        self.open.insert(self.events_seen, group);
        Some(self.events_seen)
    }

    fn add(&mut self, key: u64, event: Event) {
        /// A stream that stays open may bring any number of events.
        const MOST: usize = 64;
        let placed = self.place(event);
        if let Some(group) = self.open.get_mut(&key)
            && group.events.len() < MOST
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
        if is_done && let Some(group) = self.open.remove(&key) {
            self.shelve(group);
        }
    }

    fn shelve(&mut self, group: EventGroup) {
        let kind = group.kind();
        let is_first = match &group.sent {
            Some((request, _)) if group.method() == mcp::TOOLS_LIST => {
                request.params()["cursor"].is_null()
            }
            _ => return self.closed.push(kind, vec![group]),
        };
        if is_first && !self.pages.is_empty() {
            self.closed.push(
                kind_of([].into_iter(), "an unfinished list"),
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

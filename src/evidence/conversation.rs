//! A run read as MCP: requests paired with their replies, handshakes and tool lists.

use std::{collections::HashMap, time::Duration};

use serde_json::Value;

use super::{
    Event, Exit, Performed, Purpose, Run, Sender, Timed, Transport, Wait, http::HttpEvent,
};
use crate::mcp::{self, Era, Expectation, Message, Operation, Revision, Tool};

#[derive(Debug)]
pub(crate) struct Conversation<'a> {
    pub run: &'a Run,
    /// What the run counts as. That is its own purpose, unless a later login has set it aside.
    pub purpose: Purpose,
    /// One for each request or notification that the client sent.
    pub exchanges: Vec<Exchange<'a>>,
    /// Responses that answer no request.
    pub unmatched: Vec<(&'a Timed, &'a Message)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Exchange<'a> {
    pub run: &'a Run,
    pub request: &'a Message,
    /// The request's place among the run's events.
    index: usize,
    pub sent_at: Duration,
    pub reply: Option<&'a Message>,
    pub replied_at: Option<Duration>,
    /// Everything else that happened during this exchange.
    pub events: Vec<&'a Timed>,
}

/// An `initialize` or a `server/discover`.
#[derive(Clone, Debug)]
pub(crate) struct Handshake<'a> {
    pub era: Era,
    pub answer: Answer<'a>,
    pub exchange: Exchange<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer<'a> {
    Agreed(Revision),
    /// The server named the versions that it speaks, and none is a known revision of this era.
    Offered(Vec<&'a str>),
    /// A JSON-RPC error.
    Refused,
    /// A result that names no version.
    Shapeless,
    /// No JSON-RPC reply: an exit, silence or an HTTP failure.
    Missing,
}

/// One walk through the pages of `tools/list`.
#[derive(Clone, Debug)]
pub(crate) struct Listing<'a> {
    pub era: Era,
    pub pages: Vec<Exchange<'a>>,
    pub tools: Vec<&'a Tool>,
    /// The server announced a change after this walk began, so a later one may rightly differ.
    pub superseded: bool,
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(run: &'a Run) -> Self {
        let mut exchanges: Vec<Exchange> = Vec::new();
        let mut unmatched = Vec::new();
        let (mut by_event, mut waiting) = (HashMap::new(), HashMap::new());
        for (index, timed) in run.events.iter().enumerate() {
            match &timed.event {
                Event::Sent(request) if !request.is_response() => {
                    by_event.insert(index, exchanges.len());
                    waiting.extend(request.id_key().map(|id| (id, exchanges.len())));
                    let (sent_at, events) = (timed.at, Vec::new());
                    exchanges.push(Exchange {
                        run,
                        request,
                        index,
                        sent_at,
                        reply: None,
                        replied_at: None,
                        events,
                    });
                }
                Event::Received(reply) if reply.is_response() => {
                    match reply.id_key().and_then(|id| waiting.remove(&id)) {
                        Some(asked) => exchanges[asked].take_reply(timed, reply),
                        None => unmatched.push((timed, reply)),
                    }
                }
                _ => {
                    if let Some(&current) = timed.during.and_then(|sent| by_event.get(&sent)) {
                        exchanges[current].events.push(timed);
                    }
                }
            }
        }
        // A response with a wrong id still answers a request that got no other, unless a
        // notification explains it.
        unmatched.retain(|&(timed, reply)| {
            let Some(&current) = timed.during.and_then(|sent| by_event.get(&sent)) else {
                return true;
            };
            let follows_notification =
                current > 0 && exchanges[current - 1].request.is_notification();
            let is_for_notification = run.transport == Transport::Stdio
                && follows_notification
                && reply.id_key().is_none();
            let exchange = &mut exchanges[current];
            let is_its_reply =
                exchange.request.is_request() && exchange.reply.is_none() && !is_for_notification;
            if is_its_reply {
                exchange.take_reply(timed, reply);
            }
            !is_its_reply
        });
        Self {
            run,
            purpose: run.purpose,
            exchanges,
            unmatched,
        }
    }

    pub(crate) fn of(&self, method: &str) -> impl Iterator<Item = &Exchange<'a>> {
        self.exchanges
            .iter()
            .filter(move |exchange| exchange.method() == method)
    }

    /// The rounds or the pages of an operation.
    pub(crate) fn exchanges_of(&self, performed: &Performed) -> &[Exchange<'a>] {
        let start = self
            .exchanges
            .partition_point(|exchange| exchange.index < performed.events.start);
        let end = self
            .exchanges
            .partition_point(|exchange| exchange.index < performed.events.end);
        &self.exchanges[start..end]
    }

    pub(crate) fn handshakes(&self) -> impl Iterator<Item = Handshake<'a>> {
        self.exchanges.iter().filter_map(|exchange| {
            let era = [Era::Legacy, Era::Modern]
                .into_iter()
                .find(|era| era.handshake() == exchange.method())?;
            Some(Handshake {
                era,
                answer: Answer::read(era, exchange.reply),
                exchange: exchange.clone(),
            })
        })
    }

    pub(crate) fn listings(&self) -> Vec<Listing<'a>> {
        let is_change = |timed: &&Timed| matches!(&timed.event, Event::Received(m) if m.method() == Some(mcp::TOOLS_CHANGED));
        let last_change = self
            .run
            .events
            .iter()
            .rfind(is_change)
            .map(|timed| timed.at);
        let mut listings: Vec<Listing> = Vec::new();
        // A dropped id 0 says nothing about the list, and is asked again under another id.
        for page in self
            .of(mcp::TOOLS_LIST)
            .filter(|page| !page.is_dropped_id_zero())
        {
            if listings.is_empty() || page.request.params()["cursor"].is_null() {
                let superseded = last_change.is_some_and(|at| at >= page.sent_at);
                listings.push(Listing {
                    era: page.request.era(),
                    pages: Vec::new(),
                    tools: Vec::new(),
                    superseded,
                });
            }
            if let Some(listing) = listings.last_mut() {
                listing
                    .tools
                    .extend(page.reply.map(Message::tools).unwrap_or_default());
                listing.pages.push(page.clone());
            }
        }
        listings
    }
}

impl<'a> Exchange<'a> {
    fn take_reply(&mut self, timed: &Timed, reply: &'a Message) {
        (self.reply, self.replied_at) = (Some(reply), Some(timed.at));
    }

    pub(crate) fn method(&self) -> &'a str {
        self.request.method().unwrap_or_default()
    }

    /// The operation that this is a round or a page of. `None` for a handshake, a check's own lists
    /// and a client's requests.
    pub(crate) fn performed(&self) -> Option<&'a Performed> {
        self.run.performed_at(self.index)
    }

    pub(crate) fn operation(&self) -> Option<&'a Operation> {
        Some(&self.performed()?.operation)
    }

    /// Whether an operation that ended with this exchange came to what was expected.
    pub(crate) fn meets(&self, expectation: &Expectation) -> bool {
        match self.reply {
            Some(reply) => {
                expectation.is_met_by(reply)
                    && (*expectation == Expectation::AnyReply || !self.has_next_page())
            }
            None => self.request.is_notification(),
        }
    }

    pub(crate) fn has_next_page(&self) -> bool {
        mcp::List::of(self.method()).is_some()
            && self
                .result()
                .is_some_and(|page| page["nextCursor"].is_string())
    }

    pub(crate) fn result(&self) -> Option<&'a Value> {
        self.reply?.result()
    }

    pub(crate) fn latency(&self) -> Option<Duration> {
        Some(self.replied_at?.saturating_sub(self.sent_at))
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &'a Event> {
        self.events.iter().map(|timed| &timed.event)
    }

    /// The server's own requests and notifications during this exchange.
    pub(crate) fn received(&self) -> impl Iterator<Item = &'a Message> {
        self.iter().filter_map(|event| {
            if let Event::Received(message) = event {
                Some(message)
            } else {
                None
            }
        })
    }

    pub(crate) fn http(&self) -> impl DoubleEndedIterator<Item = &'a HttpEvent> {
        self.iter().filter_map(|event| {
            if let Event::Http(http) = event {
                Some(http)
            } else {
                None
            }
        })
    }

    /// The last HTTP status, after any redirects.
    pub(crate) fn status(&self) -> Option<u16> {
        self.http().rev().find_map(HttpEvent::status)
    }

    /// How the wait ended, and how long it was, if no reply came.
    pub(crate) fn gave_up(&self) -> Option<(Wait, Duration)> {
        self.events
            .iter()
            .filter(|_| self.reply.is_none())
            .find_map(|timed| match timed.event {
                Event::GaveUp(wait) => Some((wait, timed.at.saturating_sub(self.sent_at))),
                _ => None,
            })
    }

    /// How the process ended, if it died instead of replying.
    pub(crate) fn death(&self) -> Option<Exit> {
        self.run.death().filter(|_| {
            self.reply.is_none() && self.iter().any(|event| matches!(event, Event::Exited(_)))
        })
    }

    pub(crate) fn is_dropped_id_zero(&self) -> bool {
        const INVALID_REQUEST: i64 = -32600;
        let is_dropped = self
            .reply
            .is_none_or(|reply| reply.error_code() == Some(INVALID_REQUEST));
        self.request.id().is_some_and(|id| id == 0)
            && is_dropped
            && self.death().is_none()
            && self.run.sender == Sender::Mcptriage
    }

    /// What became of the request, as a line of evidence. A result's content is never part of it.
    pub(crate) fn describe(&self) -> String {
        let status = self
            .status()
            .filter(|status| *status != 200 || self.reply.is_none());
        let outcome = match (self.reply.and_then(Message::error_text), status) {
            (Some(error), Some(status)) => format!("HTTP {status}, error {error}"),
            (Some(error), None) => format!("error {error}"),
            _ if self.reply.is_some() => "a result".to_owned(),
            _ => match (self.death(), self.gave_up(), status) {
                (Some(exit), ..) => format!("no reply; the process ended with {exit}"),
                (_, Some((_, waited)), _) => format!("no reply in {:.1} s", waited.as_secs_f64()),
                (.., Some(status)) => format!("HTTP {status} with no JSON-RPC reply"),
                _ => "no reply".to_owned(),
            },
        };
        match self.request.id() {
            Some(id) => format!("{} (id {id}): {outcome}", self.method()),
            None => format!("{}: {outcome}", self.method()),
        }
    }
}

impl<'a> Handshake<'a> {
    pub(crate) fn agreed(&self) -> Option<Revision> {
        if let Answer::Agreed(revision) = self.answer {
            Some(revision)
        } else {
            None
        }
    }

    /// The version that the client asked for.
    pub(crate) fn asked(&self) -> Option<Revision> {
        let params = self.exchange.request.params();
        params["protocolVersion"]
            .as_str()
            .or(params["_meta"][mcp::META_VERSION].as_str())?
            .parse()
            .ok()
    }

    /// The server's capabilities. Null when it declared none.
    pub(crate) fn capabilities(&self) -> &'a Value {
        self.exchange
            .result()
            .map_or(&Value::Null, |result| &result["capabilities"])
    }

    /// The server's name and version. Null when it gave none.
    pub(crate) fn server_info(&self) -> &'a Value {
        let result = self.exchange.result().unwrap_or(&Value::Null);
        result
            .get("serverInfo")
            .unwrap_or(&result["_meta"][mcp::META_SERVER])
    }
}

impl<'a> Answer<'a> {
    pub(crate) fn read(era: Era, reply: Option<&'a Message>) -> Self {
        let Some(reply) = reply else {
            return Self::Missing;
        };
        let strings = |list: &'a Value| -> Vec<&str> {
            list.as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect()
        };
        let Some(result) = reply.result() else {
            let offered = reply
                .error()
                .map(|error| strings(&error["data"]["supported"]))
                .unwrap_or_default();
            return if offered.is_empty() {
                Self::Refused
            } else {
                Self::Offered(offered)
            };
        };
        let offered = match era {
            // The draft before the first revision, which clients still accept as that one.
            Era::Legacy if result["protocolVersion"] == "2024-10-07" => {
                vec![Revision::V2024_11_05.as_str()]
            }
            Era::Legacy => result["protocolVersion"].as_str().into_iter().collect(),
            Era::Modern => strings(&result["supportedVersions"]),
        };
        match offered
            .iter()
            .filter_map(|version| version.parse::<Revision>().ok())
            .filter(|r| r.era() == era)
            .max()
        {
            Some(revision) => Self::Agreed(revision),
            None if offered.is_empty() => Self::Shapeless,
            None => Self::Offered(offered),
        }
    }
}

impl Listing<'_> {
    /// Whether the last page arrived.
    pub(crate) fn is_complete(&self) -> bool {
        let last = self.pages.last().and_then(Exchange::result);
        last.is_some_and(|result| result["tools"].is_array() && !result["nextCursor"].is_string())
    }
}

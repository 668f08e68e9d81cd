//! One probe, read together with its answer.

use std::ptr;

use serde_json::Value;

use super::check::{Judgement, Unmet, verdict};
use crate::{
    evidence::{
        Answer, Conversation, Event, Exchange, Timed, Transport,
        conform::{Header, Probe, ProbeRecord, ProbedList, http_events},
        http::{ConnectionFault, Trace},
    },
    mcp::{Era, Message},
    rules::{View, transport::http::gist},
};

pub(crate) struct Probed<'a> {
    pub probe: Probe,
    pub record: &'a ProbeRecord,
    pub did_harm: bool,
    pub conversation: &'a Conversation<'a>,
    pub events: &'a [Timed],
    /// `None` for what is neither one request nor one notification.
    pub exchange: Option<&'a Exchange<'a>>,
    pub trace: Trace<'a>,
}

impl<'a> Probed<'a> {
    pub(crate) fn new(record: &'a ProbeRecord, view: &'a View<'a>) -> Option<Self> {
        let conversation = view.conversations.get(record.run)?;
        let events = conversation.run.events.get(record.events.clone())?;
        let exchange = match events.first() {
            Some(Timed {
                event: Event::Sent(sent),
                ..
            }) => conversation
                .exchanges
                .iter()
                .find(|exchange| ptr::eq(exchange.request, sent)),
            _ => None,
        };
        Some(Self {
            probe: record.probe,
            record,
            did_harm: view.conform.did_harm(record),
            conversation,
            events,
            exchange,
            trace: Trace::new(http_events(events)),
        })
    }

    pub(crate) fn reply(&self) -> Option<&'a Message> {
        self.exchange?.reply
    }

    pub(crate) fn result(&self) -> Option<&'a Value> {
        self.exchange?.result()
    }

    pub(crate) fn code(&self) -> Option<i64> {
        self.reply()?.error_code()
    }

    /// Everything that arrived during the probe, its reply included.
    pub(crate) fn received(&self) -> impl Iterator<Item = &'a Message> + use<'a> {
        self.events.iter().filter_map(|timed| {
            if let Event::Received(message) = &timed.event {
                Some(message)
            } else {
                None
            }
        })
    }

    /// The entries of a page of any list but the tools, which stay text.
    pub(crate) fn entries(&self) -> Vec<&'a Value> {
        let entries = self
            .list()
            .and_then(|list| self.result()?[list.member()].as_array());
        entries.into_iter().flatten().collect()
    }

    /// What identifies each entry of a page of any list.
    pub(crate) fn names(&self) -> Vec<&'a str> {
        let tools = self
            .reply()
            .into_iter()
            .flat_map(Message::tools)
            .map(|tool| tool.name());
        let others = self
            .entries()
            .into_iter()
            .filter_map(|entry| entry[self.list()?.key()].as_str());
        tools.chain(others).collect()
    }

    fn list(&self) -> Option<ProbedList> {
        ProbedList::ALL.into_iter().find(|list| {
            self.exchange
                .is_some_and(|exchange| list.method() == exchange.method())
        })
    }

    /// Expects an error with this code. The modern era also gives some errors an HTTP status.
    pub(crate) fn is_error(&self, code: i64, modern_status: Option<u16>) -> Judgement {
        let is_bound = self.record.revision.era() == Era::Modern
            && self.conversation.run.transport == Transport::StreamableHttp;
        let has_status =
            modern_status.is_none_or(|status| !is_bound || self.trace.status == Some(status));
        self.verdict(self.code() == Some(code) && has_status)
    }

    pub(crate) fn has_status(&self, status: u16) -> Judgement {
        self.verdict(self.trace.status == Some(status))
    }

    /// No answer is right if the server has stopped working because of it.
    pub(crate) fn verdict(&self, is_right: bool) -> Judgement {
        verdict(is_right && !self.did_harm, self.line())
    }

    /// What was sent and what came of it. A result's content is never part of it.
    pub(crate) fn line(&self) -> String {
        let is_streamable = self.conversation.run.transport == Transport::StreamableHttp;
        let status = self
            .trace
            .status
            .filter(|status| (is_streamable && self.reply().is_none()) || *status >= 300);
        let is_reply_due = self
            .exchange
            .is_some_and(|exchange| exchange.request.is_request() && !self.trace.is_stream);

        let mut parts = Vec::new();
        if let Some(status) = status {
            parts.push(format!("HTTP {status}"));
        }
        if let Some(answer) = self.describe_answer() {
            parts.push(answer);
        } else if status.is_none() || (is_reply_due && self.trace.is_success()) {
            parts.push("no reply".to_owned());
        }
        if self.did_harm {
            parts.push(self.describe_harm());
        }
        format!("{}: {}", self.probe.label(), parts.join(", "))
    }

    fn describe_harm(&self) -> String {
        match self.conversation.run.death() {
            Some(exit) => format!("and then the process ended with {exit}"),
            None => "and then the server answered nothing more".to_owned(),
        }
    }

    fn describe_answer(&self) -> Option<String> {
        let error = self
            .reply()
            .into_iter()
            .chain(self.received())
            .find_map(Message::error_text);
        match (error, self.result()) {
            (Some(error), _) => Some(format!(
                "error {}",
                error.split_whitespace().collect::<Vec<_>>().join(" ")
            )),
            (None, Some(result)) if result["isError"] == true => {
                Some("a result with `isError`".to_owned())
            }
            (None, Some(_)) => Some("a result".to_owned()),
            (None, None) if self.trace.is_success() => None,
            (None, None) => self.trace.body.and_then(gist),
        }
    }

    /// `Untested` if what came back says nothing about the server.
    pub(crate) fn reached(&self) -> Result<&Self, Unmet> {
        let is_lost = self.trace.failure.is_some_and(|failure| {
            !matches!(
                failure.fault,
                ConnectionFault::Closed(_) | ConnectionFault::TimedOut(_)
            )
        });
        match self.trace.status {
            Some(300..400 | 429 | 502..=504) => Err(Unmet::Untested(self.line())),
            None if is_lost => Err(Unmet::Untested(format!(
                "{}: it could not be sent",
                self.probe.label()
            ))),
            _ => Ok(self),
        }
    }

    /// `Untested` if the credential, or a firewall, does not let this request through.
    pub(crate) fn admitted(&self) -> Result<&Self, Unmet> {
        if matches!(self.trace.status, Some(401 | 403)) {
            Err(Unmet::Untested(self.line()))
        } else {
            Ok(self)
        }
    }

    /// Whether the server knew which revision it was to answer in.
    pub(crate) fn is_within_revision(&self) -> bool {
        let revision = self.record.revision;
        match self.probe {
            Probe::Open => Answer::read(revision.era(), self.reply()) == Answer::Agreed(revision),
            Probe::InventedVersion => revision.era() == Era::Modern,
            Probe::InitializeOnModern
            | Probe::MistypedParameter
            | Probe::ForeignOrigin
            | Probe::ForeignHost
            | Probe::Anonymous
            | Probe::InventedToken => false,
            Probe::Without(Header::Version) => false,
            _ => !matches!(self.trace.status, Some(401 | 403 | 429 | 502..=504)),
        }
    }
}

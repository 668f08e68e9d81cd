//! The exchanges that went wrong at the level of HTTP.

use url::Url;

use super::{ConnectionFault, HttpProbe, RequestFailure, Trace};
use crate::{
    evidence::{Conversation, Event, Exchange, Handshake, Observations, Purpose, Sender},
    mcp::{self, Era, Message},
};

pub(crate) struct FailedExchange<'a> {
    pub seen: &'a Observations<'a>,
    pub exchange: &'a Exchange<'a>,
    pub trace: Trace<'a>,
    pub url: &'a Url,
    /// The JSON-RPC error that came with the response, whatever its id.
    pub error: Option<&'a Message>,
    /// The error or the body, in lower case.
    said: String,
}

impl<'a> FailedExchange<'a> {
    /// Every failed handshake while none has succeeded. After one has, only the first failure: the
    /// rest follow from it.
    pub(crate) fn all(seen: &'a Observations<'a>) -> Vec<Self> {
        // If the handshake works once it declares less, HTTP is not at fault.
        if seen
            .made_for(Purpose::EmptyCapabilities)
            .flat_map(Conversation::handshakes)
            .any(|it| it.agreed().is_some())
        {
            return Vec::new();
        }
        let conversations = seen
            .ordinary()
            .filter(|conversation| Some(conversation.run.transport) == seen.transport());
        let survived = seen
            .web
            .probe(HttpProbe::FirstSession)
            .is_some_and(|ping| ping.is_success());
        let mut failures = Vec::new();
        for (conversation, exchange) in conversations.flat_map(|conversation| {
            conversation
                .exchanges
                .iter()
                .map(move |exchange| (conversation, exchange))
        }) {
            match Self::read(seen, conversation, exchange) {
                // The user's own client may have met a passing fault, and recovered.
                None if conversation.run.sender == Sender::Client && is_handshake(exchange) => {
                    failures.clear()
                }
                // What follows a crash on the other era's handshake is for the protocol rules to
                // explain.
                Some(failed)
                    if failed.is_other_era()
                        && failed.has_crashed()
                        && !failed.is_first()
                        && !survived =>
                {
                    break;
                }
                Some(failed) if !failed.is_other_era() => failures.push(failed),
                _ => {}
            }
        }
        if seen.revision().is_some() {
            failures.truncate(1);
        }
        failures
    }

    fn read(
        seen: &'a Observations<'a>,
        conversation: &'a Conversation<'a>,
        exchange: &'a Exchange<'a>,
    ) -> Option<Self> {
        let is_needed =
            [mcp::INITIALIZED, mcp::TOOLS_LIST, mcp::TOOLS_CALL].contains(&exchange.method());
        if exchange.result().is_some() || !(is_needed || is_handshake(exchange)) {
            return None;
        }
        let trace = Trace::new(exchange.http());
        let is_fine = match exchange.reply {
            None if exchange.request.is_notification() => trace.is_success(),
            _ if exchange.is_dropped_id_zero() => {
                trace.failure.is_none() && trace.status.is_none_or(|s| s <= 400)
            }
            Some(_) => trace.is_success() && exchange.method() != mcp::INITIALIZE,
            None => exchange
                .iter()
                .any(|event| matches!(event, Event::LimitExceeded(_))),
        };
        if is_fine {
            return None;
        }
        let stray = || {
            conversation
                .unmatched
                .iter()
                .find(|(timed, _)| timed.at >= exchange.sent_at)
                .map(|(_, reply)| *reply)
        };
        let error = exchange
            .reply
            .or_else(|| stray().filter(|_| exchange.request.is_notification()));
        let said = error
            .and_then(Message::error_text)
            .or(trace.body.map(str::to_owned))
            .unwrap_or_default();
        let url = trace.url.or(trace.failure.map(|failure| &failure.url))?;
        Some(Self {
            seen,
            exchange,
            trace,
            url,
            error,
            said: said.to_lowercase(),
        })
    }

    /// A server of one era may refuse the other's handshake in any way it likes.
    fn is_other_era(&self) -> bool {
        let era = self.exchange.request.era();
        let is_unreachable = matches!(self.fault(), Some(ConnectionFault::Tcp(_)));
        let is_telling =
            self.trace.status == Some(429) || self.code() == Some(mcp::HEADER_MISMATCH);
        self.is_handshake()
            && self.seen.revision_in(era).is_none()
            && self.seen.revision_in(era.other()).is_some()
            && !(era == Era::Modern && (is_telling || is_unreachable))
    }

    fn has_crashed(&self) -> bool {
        self.trace.status.is_none_or(|status| status >= 500)
    }

    /// Whether nothing was sent before this.
    pub(crate) fn is_first(&self) -> bool {
        self.seen
            .exchanges()
            .next()
            .is_some_and(|first| std::ptr::eq(first, self.exchange))
    }

    pub(crate) fn is_handshake(&self) -> bool {
        is_handshake(self.exchange)
    }

    /// Whether this is an `initialize` like one that has worked before.
    pub(crate) fn is_second_client(&self) -> bool {
        let worked =
            |handshake: &Handshake| handshake.era == Era::Legacy && handshake.agreed().is_some();
        let asked = &self.exchange.request.params()["protocolVersion"];
        let mut earlier = self
            .seen
            .handshakes
            .iter()
            .take_while(|it| !std::ptr::eq(it.exchange.request, self.exchange.request));
        self.exchange.method() == mcp::INITIALIZE
            && earlier
                .any(|it| worked(it) && it.exchange.request.params()["protocolVersion"] == *asked)
    }

    /// Whether MCP itself answered this very request.
    pub(crate) fn is_answered(&self) -> bool {
        self.exchange
            .reply
            .is_some_and(|reply| reply.id_key() == self.exchange.request.id_key())
    }

    pub(crate) fn fault(&self) -> Option<&'a ConnectionFault> {
        self.trace
            .failure
            .map(|failure: &RequestFailure| &failure.fault)
    }

    pub(crate) fn code(&self) -> Option<i64> {
        self.error?.error_code()
    }

    /// Whether the response has one of these lower-case phrases.
    pub(crate) fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.said.contains(phrase))
    }

    pub(crate) fn host(&self) -> &'a str {
        self.url.host_str().unwrap_or_default()
    }

    /// The host and the port.
    pub(crate) fn authority(&self) -> String {
        format!(
            "{}:{}",
            self.host(),
            self.url.port_or_known_default().unwrap_or_default()
        )
    }

    /// The URL as the user wrote it, before any redirect.
    pub(crate) fn given_url(&self) -> &'a Url {
        self.seen
            .target
            .remote()
            .map_or(self.url, |remote| &remote.url)
    }
}

fn is_handshake(exchange: &Exchange) -> bool {
    [mcp::INITIALIZE, mcp::DISCOVER].contains(&exchange.method())
}

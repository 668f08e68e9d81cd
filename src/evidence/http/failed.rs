//! The exchanges that went wrong at the level of HTTP.

use url::Url;

use super::{ConnectionFault, HttpProbe, Trace};
use crate::{
    evidence::{Conversation, Event, Exchange, Observations, Purpose, Sender},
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
        let works_without_capabilities = seen
            .made_for(Purpose::EmptyCapabilities)
            .flat_map(Conversation::handshakes)
            .any(|handshake| handshake.agreed().is_some());
        if works_without_capabilities {
            return Vec::new();
        }
        let mut failures = Self::in_order(seen);
        if seen.revision().is_some() {
            failures.truncate(1);
        }
        failures
    }

    /// The failures on the transport that was used last.
    fn in_order(seen: &'a Observations<'a>) -> Vec<Self> {
        let conversations = seen
            .ordinary()
            .filter(|conversation| Some(conversation.run.transport) == seen.transport());
        let survived = seen
            .web
            .probe(HttpProbe::FirstSession)
            .is_some_and(|ping| ping.is_success());
        let mut failures = Vec::new();
        for conversation in conversations {
            for exchange in &conversation.exchanges {
                let Some(failed) = Self::read(seen, conversation, exchange) else {
                    // The user's own client may have met a passing fault, and recovered.
                    if conversation.run.sender == Sender::Client && is_handshake(exchange) {
                        failures.clear();
                    }
                    continue;
                };
                if !failed.is_other_era() {
                    failures.push(failed);
                } else if failed.has_crashed() && !failed.is_first() && !survived {
                    // What follows a crash on the other era's handshake is for the protocol rules
                    // to explain.
                    return failures;
                }
            }
        }
        failures
    }

    fn read(
        seen: &'a Observations<'a>,
        conversation: &'a Conversation<'a>,
        exchange: &'a Exchange<'a>,
    ) -> Option<Self> {
        let is_needed = [mcp::INITIALIZED, mcp::TOOLS_LIST, mcp::TOOLS_CALL]
            .contains(&exchange.method())
            || exchange.status() == Some(429)
            || (exchange.status() >= Some(400) && exchange.is_of_load_or_hold());
        if exchange.result().is_some() || !(is_needed || is_handshake(exchange)) {
            return None;
        }
        let trace = Trace::new(exchange.http());
        if is_fine(exchange, &trace) {
            return None;
        }
        let error = error_of(conversation, exchange);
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
        let is_telling = self.code() == Some(mcp::HEADER_MISMATCH);
        self.is_handshake()
            && self.trace.status != Some(429)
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
        if self.exchange.method() != mcp::INITIALIZE {
            return false;
        }
        let asked = &self.exchange.request.params()["protocolVersion"];
        self.seen
            .handshakes
            .iter()
            .take_while(|handshake| {
                !std::ptr::eq(handshake.exchange.request, self.exchange.request)
            })
            .filter(|earlier| earlier.era == Era::Legacy && earlier.agreed().is_some())
            .any(|earlier| earlier.exchange.request.params()["protocolVersion"] == *asked)
    }

    /// Whether MCP itself answered this very request.
    pub(crate) fn is_answered(&self) -> bool {
        self.exchange
            .reply
            .is_some_and(|reply| reply.id_key() == self.exchange.request.id_key())
    }

    pub(crate) fn fault(&self) -> Option<&'a ConnectionFault> {
        Some(&self.trace.failure?.fault)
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

/// Whether HTTP is not to blame for an exchange that brought no result.
fn is_fine(exchange: &Exchange, trace: &Trace) -> bool {
    if exchange.reply.is_none() && exchange.request.is_notification() {
        return trace.is_success();
    }
    if exchange.is_dropped_id_zero() {
        return trace.failure.is_none() && trace.status.is_none_or(|status| status <= 400);
    }
    if exchange.reply.is_some() {
        return trace.is_success() && exchange.method() != mcp::INITIALIZE;
    }
    exchange
        .iter()
        .any(|event| matches!(event, Event::LimitExceeded(_)))
}

/// The reply. A notification has none, so there it is the next response that answers no request.
fn error_of<'a>(conversation: &Conversation<'a>, exchange: &Exchange<'a>) -> Option<&'a Message> {
    if exchange.reply.is_some() || !exchange.request.is_notification() {
        return exchange.reply;
    }
    let (_, response) = conversation
        .unmatched
        .iter()
        .find(|(timed, _)| timed.at >= exchange.sent_at)?;
    Some(response)
}

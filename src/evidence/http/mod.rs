//! What was seen of HTTP.

mod connection;
mod failed;
mod quota;
mod refusal;
mod signs;
mod trace;

pub(crate) use connection::*;
pub(crate) use failed::FailedExchange;
use http::HeaderMap;
pub(crate) use refusal::{RefusalTopic, refusal};
pub(crate) use signs::{EventStream, LostSessionHeader, MediaHeader};
pub(crate) use trace::{Trace, encoding_label, encodings, header, is_event_stream, media_type};
use url::Url;

pub(crate) const SESSION_HEADER: &str = "mcp-session-id";
pub(crate) const VERSION_HEADER: &str = "mcp-protocol-version";
pub(crate) const JSON: &str = "application/json";
pub(crate) const EVENT_STREAM: &str = "text/event-stream";

#[derive(Clone, Debug)]
pub(crate) enum HttpEvent {
    Request {
        verb: String,
        url: Url,
        headers: HeaderMap,
    },
    /// A new connection was made for the request.
    Connected(Box<Connection>),
    /// The request got no response, or the response broke off.
    Failed(Box<RequestFailure>),
    Response {
        status: u16,
        headers: HeaderMap,
    },
    /// A body that held no JSON-RPC message.
    Body(String),
    /// The body is a stream of server-sent events, whatever its content type says.
    StreamBegan,
    /// Where an HTTP+SSE server wants its messages posted, as it wrote it.
    Endpoint(String),
    /// The name of an event that carried a JSON-RPC message. Clients read only those named
    /// `message`.
    MisnamedEvent(String),
    /// The data of an event that lacks its closing blank line.
    UnfinishedEvent(String),
    StreamEnded,
    /// The stream of Streamable HTTP's optional GET broke off, with no proper end.
    ListeningBroke(Box<RequestFailure>),
    /// The status of a request made beside the exchange's own.
    Aside(Aside, u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aside {
    /// Our answer to a request from the server.
    Answer,
    /// The GET on which a legacy server may send requests during a call.
    Listen,
    /// The GET that takes up a broken stream.
    Resume,
}

impl HttpEvent {
    pub(crate) fn status(&self) -> Option<u16> {
        if let Self::Response { status, .. } = self {
            Some(*status)
        } else {
            None
        }
    }
}

/// What was learnt about the route to the server, outside any MCP conversation.
#[derive(Debug, Default)]
pub(crate) struct WebFacts {
    pub probes: Vec<(HttpProbe, Vec<HttpEvent>)>,
}

/// One request beside the conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HttpProbe {
    /// A GET of a URL that refused every POST, to see whether it speaks HTTP+SSE.
    OldSse,
    /// A `ping` in the first session, after a second `initialize` has failed.
    FirstSession,
    /// A `ping` on a new connection, in a session that has just failed after it had worked.
    SameSession,
    /// The GET that clients send once they are connected.
    Listen,
    /// A harmless request with the `Origin` of some other web site.
    ForeignOrigin,
    /// A harmless request with every [`Habit`] at once.
    AllHabits,
    Habit(Habit),
}

/// Something that the HTTP library of a well-known client does, and ours does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Habit {
    NoUserAgent,
    SecFetchMode,
    Charset,
}

impl Habit {
    pub(crate) const ALL: [Self; 3] = [Self::NoUserAgent, Self::SecFetchMode, Self::Charset];
}

impl<'a> super::Observations<'a> {
    /// The first connection of the conversation. Every later one takes the same route.
    pub(crate) fn connection(&self) -> Option<&'a Connection> {
        let mut events = self.exchanges().flat_map(super::Exchange::http);
        events.find_map(|event| match event {
            HttpEvent::Connected(connection) => Some(&**connection),
            _ => None,
        })
    }
}

impl WebFacts {
    pub(crate) fn probe(&self, probe: HttpProbe) -> Option<Trace<'_>> {
        self.probes
            .iter()
            .find(|(made, _)| *made == probe)
            .map(|(_, events)| Trace::new(events))
    }
}

//! What `conform` sent beyond an ordinary check, and where in the runs each answer is.

use std::{net::SocketAddr, ops::Range};

use super::{Event, Observations, Timed, http::HttpEvent};
use crate::mcp::{self, Revision};

#[derive(Debug, Default)]
pub(crate) struct ConformFacts {
    /// Nothing more will be sent, so what is missing could not be tested.
    pub is_over: bool,
    pub records: Vec<ProbeRecord>,
    /// Indices into `records`: the process or session answered nothing more after each of these.
    pub harmful: Vec<usize>,
    /// The probe after which the server could not be opened any more.
    pub down_after: Option<Probe>,
    /// Whether a server on this machine listens on every interface. `None` is unknown.
    pub listens_everywhere: Option<bool>,
}

impl ConformFacts {
    /// Whether the process or session answered nothing more after `record`, which is one of the
    /// records here.
    pub(crate) fn did_harm(&self, record: &ProbeRecord) -> bool {
        self.harmful
            .iter()
            .filter_map(|index| self.records.get(*index))
            .any(|harmful| std::ptr::eq(harmful, record))
    }
}

/// One probe that was sent.
#[derive(Debug)]
pub(crate) struct ProbeRecord {
    pub probe: Probe,
    pub revision: Revision,
    /// An index into the evidence's runs.
    pub run: usize,
    /// Indices into that run's events.
    pub events: Range<usize>,
    /// How the HTTP body began, for a probe that was sent beside the conversation.
    pub raw_body: String,
}

/// Each has at most one thing wrong with it, since the precedence among errors is unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Probe {
    Open,
    Initialized,
    /// A harmless request that shows whether the server still answers.
    Pulse,
    InventedVersion,
    InitializeOnModern,
    ListFirst,
    Ping,
    /// One page of a declared list.
    List(ProbedList),
    /// The same, on another process or connection.
    Relist(ProbedList),
    CursorAgain,
    Progress,
    Listen,
    EndOfInput,
    UnknownMethod,
    /// No requirement rests on it. Each SDK refuses it in words of its own.
    MistypedParameter,
    Batch,
    InventedCursor,
    Undeclared(ProbedList),
    UnknownTool,
    UnknownResource,
    UnknownPrompt,
    UnknownCompletion,
    UnknownTask,
    UndeclaredTask,
    InventedLogLevel,
    CancelUnknown,
    NoMetaCapabilities,
    NoMetaVersion,
    // The rest are about HTTP itself.
    Stream,
    Get,
    Delete,
    AfterDelete,
    ForeignOrigin,
    /// No requirement rests on it. It shows whether anything else guards against DNS rebinding.
    ForeignHost,
    Anonymous,
    InventedToken,
    Without(Header),
    Wrong(Header),
    EncodedName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbedList {
    Tools,
    Resources,
    Templates,
    Prompts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Header {
    Version,
    Method,
    Name,
    Session,
}

pub(crate) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
pub(crate) const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
pub(crate) const META_SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

pub(crate) fn http_events(events: &[Timed]) -> impl Iterator<Item = &HttpEvent> {
    events.iter().filter_map(|timed| match &timed.event {
        Event::Http(event) => Some(event),
        _ => None,
    })
}

impl Observations<'_> {
    /// Where an HTTP server was reached, if that is on this machine and no proxy stood between.
    pub(crate) fn local_address(&self) -> Option<SocketAddr> {
        let connection = self.connection()?;
        if connection.proxy.is_some() || !connection.address.ip().to_canonical().is_loopback() {
            return None;
        }
        Some(connection.address)
    }
}

impl Probe {
    /// What was sent, as the start of a line of evidence.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Open => "the handshake",
            Self::Initialized => mcp::INITIALIZED,
            Self::Pulse => "a harmless request",
            Self::InventedVersion => "a handshake with an invented version",
            Self::InitializeOnModern => mcp::INITIALIZE,
            Self::ListFirst => "a first request with no `clientInfo`",
            Self::Ping => "ping",
            Self::List(list) | Self::Relist(list) | Self::Undeclared(list) => list.method(),
            Self::CursorAgain => "a cursor sent again",
            Self::Progress => "a request with a progress token",
            Self::Listen => "subscriptions/listen",
            Self::EndOfInput => "the end of stdin",
            Self::UnknownMethod => "an invented method",
            Self::MistypedParameter => "a parameter of the wrong type",
            Self::Batch => "a batch of two pings",
            Self::InventedCursor => "an invented cursor",
            Self::UnknownTool => "tools/call of an invented name",
            Self::UnknownResource => "resources/read of an invented URI",
            Self::UnknownPrompt => "prompts/get of an invented name",
            Self::UnknownCompletion => "completion/complete for an invented prompt",
            Self::UnknownTask => "tasks/get of an invented id",
            Self::UndeclaredTask => "tasks/get from a client that does not declare tasks",
            Self::InventedLogLevel => "an invented log level",
            Self::CancelUnknown => "notifications/cancelled for an invented id",
            Self::NoMetaCapabilities => "a request with no capabilities in `_meta`",
            Self::NoMetaVersion => "a request with no version in `_meta`",
            Self::Stream => "a request answered with an event stream",
            Self::Get => "GET",
            Self::Delete => "DELETE",
            Self::AfterDelete => "a request in a deleted session",
            Self::ForeignOrigin => "a request with a foreign `Origin`",
            Self::ForeignHost => "a request with a foreign `Host`",
            Self::Anonymous => "a request with no credential",
            Self::InventedToken => "a request with an invented token",
            Self::Without(Header::Version) => "a request with no `MCP-Protocol-Version`",
            Self::Without(Header::Method) => "a request with no `Mcp-Method`",
            Self::Without(Header::Name) => "a request with no `Mcp-Name`",
            Self::Without(Header::Session) => "a request with no `Mcp-Session-Id`",
            Self::Wrong(Header::Version) => "a request with a wrong `MCP-Protocol-Version`",
            Self::Wrong(Header::Method) => "a request with a wrong `Mcp-Method`",
            Self::Wrong(Header::Name) => "a request with a wrong `Mcp-Name`",
            Self::Wrong(Header::Session) => {
                "a request with an invented session id and `Last-Event-ID`"
            }
            Self::EncodedName => "a request with `Mcp-Name` in base64",
        }
    }
}

impl ProbedList {
    pub(crate) const ALL: [Self; 4] =
        [Self::Tools, Self::Resources, Self::Templates, Self::Prompts];

    pub(crate) fn method(self) -> &'static str {
        self.described().method
    }

    pub(crate) fn capability(self) -> &'static str {
        self.described().capability
    }

    /// The member of the result that holds the entries.
    pub(crate) fn member(self) -> &'static str {
        self.described().member
    }

    /// The member of an entry that tells it from the others.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Tools | Self::Prompts => "name",
            Self::Resources => "uri",
            Self::Templates => "uriTemplate",
        }
    }

    fn described(self) -> mcp::List {
        let [resources, templates, prompts] = mcp::List::OTHERS;
        match self {
            Self::Tools => mcp::List::TOOLS,
            Self::Resources => resources,
            Self::Templates => templates,
            Self::Prompts => prompts,
        }
    }
}

impl Header {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Version => super::http::VERSION_HEADER,
            Self::Method => "mcp-method",
            Self::Name => "mcp-name",
            Self::Session => super::http::SESSION_HEADER,
        }
    }
}

//! What a failed HTTP exchange shows of its cause.

use super::{
    ConnectionFault, EVENT_STREAM, FailedExchange, HttpProbe, Proxy, RefusalTopic, SESSION_HEADER,
    Stage, TlsProblem, Trace, refusal,
};
use crate::{
    evidence::Transport,
    mcp::{self, Era, HttpTransport},
    target::is_loopback,
};

/// A header that names media types.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MediaHeader {
    Accept,
    ContentType,
}

/// Where `Mcp-Session-Id` went missing.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LostSessionHeader {
    InRequest,
    InResponse,
}

/// What a GET showed of a URL that refused Streamable HTTP.
#[derive(Clone, Copy, Debug)]
pub(crate) enum EventStream {
    /// It speaks HTTP+SSE, which the entry rules out.
    Unwanted,
    /// A stream began, or the response never did, and no event came.
    HeldBack,
}

impl FailedExchange<'_> {
    /// Whether the port surely speaks the other of `http` and `https`.
    pub(crate) fn has_wrong_scheme(&self) -> bool {
        match self.fault() {
            Some(ConnectionFault::Tls { problem, .. }) => *problem == TlsProblem::NotTls,
            // How nginx, Go and Tomcat answer plain HTTP on a TLS port.
            _ => self.says(&[
                "sent to https port",
                "http request to an https server",
                "port requires tls",
            ]),
        }
    }

    /// nginx finishes the TLS handshake, and asks for the certificate in an error page.
    pub(crate) fn page_wants_client_certificate(&self) -> bool {
        self.says(&["no required ssl certificate was sent"])
    }

    /// The proxy that the request went to.
    pub(crate) fn proxy(&self) -> Option<&Proxy> {
        match self.trace.failure {
            Some(failure) => failure.proxy.as_ref(),
            None => self.seen.connection()?.proxy.as_ref(),
        }
    }

    /// Whether the response is the proxy's own error page.
    pub(crate) fn is_proxys_page(&self) -> bool {
        self.proxy().is_some()
            && (refusal(self.exchange) == Some(RefusalTopic::Proxy)
                || self.trace.header("x-squid-error").is_some())
    }

    /// Whether a request for this machine went to a proxy, and the server has not been heard.
    pub(crate) fn is_loopback_proxied(&self) -> bool {
        self.proxy().is_some() && is_loopback(self.url) && !self.seen.heard()
    }

    pub(crate) fn is_web_page(&self) -> bool {
        // Express labels any plain string as HTML, so the body decides.
        let is_markup = self
            .trace
            .body
            .is_some_and(|body| body.trim_start().starts_with('<'));
        is_markup && (self.trace.is_success() || self.trace.status == Some(511))
    }

    /// Whether a gateway answered that the server behind it is down, unreachable or too slow.
    pub(crate) fn is_gateway_error(&self) -> bool {
        matches!(self.trace.status, Some(502..=504 | 520..=530)) && !self.is_mcps_own_error()
    }

    /// Whether MCP itself gave an error for this very request, after the handshake.
    pub(crate) fn is_mcps_own_error(&self) -> bool {
        self.is_answered() && !self.is_handshake()
    }

    pub(crate) fn refused_media_header(&self) -> Option<MediaHeader> {
        if self.trace.verb != "POST" {
            return None;
        }
        match self.trace.status? {
            406 => Some(MediaHeader::Accept),
            415 => Some(MediaHeader::ContentType),
            _ if self.is_mcps_own_error() => None,
            400 if self.says(&["must accept", "accept header", "accept must"]) => {
                Some(MediaHeader::Accept)
            }
            400 if self.says(&["content type", "content-type"]) => Some(MediaHeader::ContentType),
            _ => None,
        }
    }

    /// Whether the server misses an `Mcp-*` header that mirrors the body.
    pub(crate) fn lacks_mirrored_header(&self) -> bool {
        // Servers from before the revision was final use -32001.
        let is_mismatch = self.code() == Some(mcp::HEADER_MISMATCH)
            || (self.code() == Some(-32001) && self.says(&["header"]));
        is_mismatch && self.exchange.request.era() == Era::Modern
    }

    pub(crate) fn lost_session_header(&self) -> Option<LostSessionHeader> {
        if self.exchange.request.era() != Era::Legacy
            || self.is_handshake()
            || self.trace.status != Some(400)
        {
            return None;
        }
        let is_missed = self.says(&[
            "missing session",
            "missing mcp-session-id",
            "session-id header is required",
        ]);
        let mut handshakes = self
            .seen
            .handshakes
            .iter()
            .map(|handshake| Trace::new(handshake.exchange.http()));
        let was_issued = handshakes.any(|trace| trace.header(SESSION_HEADER).is_some());
        match self.trace.sent_header(SESSION_HEADER) {
            Some(_) if is_missed => Some(LostSessionHeader::InRequest),
            None if !was_issued && self.says(&["session"]) => Some(LostSessionHeader::InResponse),
            _ => None,
        }
    }

    /// Whether the server does not know the session that it issued.
    pub(crate) fn has_unknown_session(&self) -> bool {
        let has_session = self.trace.sent_header(SESSION_HEADER).is_some()
            || self.exchange.run.transport == Transport::OldSse;
        if !has_session || self.trace.verb != "POST" {
            return false;
        }
        match self.trace.status {
            Some(404) if self.code() != Some(mcp::METHOD_NOT_FOUND) && !self.is_answered() => true,
            Some(404) => self.says(&["session"]),
            Some(400..600) => {
                self.says(&["session", "server not initialized", "no transport found"])
                    && !(self.exchange.method() == mcp::TOOLS_CALL && self.is_answered())
            }
            _ => false,
        }
    }

    /// Whether the server fails on an `initialize` like one that it has accepted.
    pub(crate) fn refuses_second_client(&self) -> bool {
        let has_failed = match self.trace.status {
            Some(status) => matches!(status, 400 | 409 | 500),
            None => self.trace.failure.is_some(),
        };
        self.is_second_client() && (has_failed || self.says_it_is_taken())
    }

    /// Whether the server says that it has had its one client.
    pub(crate) fn is_used_up(&self) -> bool {
        self.says_it_is_taken()
            && (self.exchange.method() == mcp::INITIALIZE || self.trace.status == Some(500))
    }

    fn says_it_is_taken(&self) -> bool {
        self.says(&[
            "already initialized",
            "already connected to a transport",
            "cannot be reused",
        ])
    }

    pub(crate) fn event_stream(&self) -> Option<EventStream> {
        if self.seen.revision().is_some() {
            return None;
        }
        let get = self.seen.web.probe(HttpProbe::OldSse)?;
        if get.endpoint.is_some()
            && self.seen.target.remote()?.transport == Some(HttpTransport::Streamable)
        {
            return Some(EventStream::Unwanted);
        }
        let hangs = get.failure.is_some_and(|failure| {
            matches!(failure.fault, ConnectionFault::TimedOut(Stage::Response))
        });
        let is_quiet = get.is_success() && get.has_type(EVENT_STREAM) && get.endpoint.is_none();
        if (hangs || is_quiet) && !self.seen.heard() && self.trace.status != Some(400) {
            return Some(EventStream::HeldBack);
        }
        None
    }
}

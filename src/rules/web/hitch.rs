//! The exchange that went wrong at the level of HTTP, which the rules of this folder take turns to explain.

use url::Url;

use crate::{
    base::Layer,
    evidence::{
        Conversation, Event, Exchange, Opening, Purpose, Sender,
        http::{Connection, Failure, Fault, Probe, Trace},
        oauth,
    },
    mcp::{self, Era, Message},
    rules::{Finding, Findings, Trial, View},
    target::{Change, RemoteChange},
};

pub struct Hitch<'a> {
    pub view: &'a View<'a>,
    pub exchange: &'a Exchange<'a>,
    pub trace: Trace<'a>,
    pub url: &'a Url,
    /// The JSON-RPC error that came with the response, whatever its id.
    pub error: Option<&'a Message>,
    /// The error or the body, in lower case.
    said: String,
}

/// Reports the first hitch that `explain` has a finding for, unless the cause is already known.
pub fn blame(view: &View, found: &mut Findings, explain: impl Fn(&Hitch) -> Option<Finding>) {
    // A fault of the config that lets the check go on says nothing about the network.
    if !found.list.iter().any(|finding| finding.is_cause() && (finding.blocks || finding.layer != Layer::Config)) {
        // A refused credential is for the auth rules, or for the config rule that explains it.
        let is_about_credentials = || oauth::Refusal::find(view).is_some();
        found.extend(hitches(view).iter().find_map(explain).filter(|_| !is_about_credentials()));
    }
}

/// Every failed opening while none has succeeded. After one has, only the first hitch: the rest follow from it.
fn hitches<'a>(view: &'a View<'a>) -> Vec<Hitch<'a>> {
    // If the opening works once it declares less, HTTP is not at fault.
    if view.made_for(Purpose::EmptyCapabilities).flat_map(Conversation::openings).any(|it| it.agreed().is_some()) {
        return Vec::new();
    }
    let talks = view.ordinary().filter(|talk| Some(talk.run.carrier) == view.carrier());
    let survived = view.web.probe(Probe::FirstSession).is_some_and(|ping| ping.is_success());
    let mut hitches = Vec::new();
    for (talk, exchange) in talks.flat_map(|talk| talk.exchanges.iter().map(move |exchange| (talk, exchange))) {
        match Hitch::read(view, talk, exchange) {
            // The user's own client may have met a passing fault, and recovered.
            None if talk.run.sender == Sender::Client && is_opening(exchange) => hitches.clear(),
            // What follows a crash on the other era's opening is for the protocol rules to explain.
            Some(hitch) if hitch.is_other_era() && hitch.has_crashed() && !hitch.is_first() && !survived => break,
            Some(hitch) if !hitch.is_other_era() => hitches.push(hitch),
            _ => {}
        }
    }
    if view.revision().is_some() {
        hitches.truncate(1);
    }
    hitches
}

fn is_opening(exchange: &Exchange) -> bool {
    [mcp::INITIALIZE, mcp::DISCOVER].contains(&exchange.method())
}

impl<'a> Hitch<'a> {
    fn read(view: &'a View<'a>, talk: &'a Conversation<'a>, exchange: &'a Exchange<'a>) -> Option<Self> {
        let is_needed = [mcp::INITIALIZED, mcp::TOOLS_LIST, mcp::TOOLS_CALL].contains(&exchange.method());
        if exchange.result().is_some() || !(is_needed || is_opening(exchange)) {
            return None;
        }
        let trace = Trace::new(exchange.http());
        let is_fine = match exchange.reply {
            None if exchange.request.is_notification() => trace.is_success(),
            _ if exchange.is_dropped_id_zero() => trace.failure.is_none() && trace.status.is_none_or(|s| s <= 400),
            Some(_) => trace.is_success() && exchange.method() != mcp::INITIALIZE,
            None => exchange.iter().any(|event| matches!(event, Event::LimitExceeded(_))),
        };
        if is_fine {
            return None;
        }
        let stray = || talk.unmatched.iter().find(|(timed, _)| timed.at >= exchange.sent_at).map(|(_, reply)| *reply);
        let error = exchange.reply.or_else(|| stray().filter(|_| exchange.request.is_notification()));
        let said = error.and_then(Message::error_text).or(trace.body.map(str::to_owned)).unwrap_or_default();
        let url = trace.url.or(trace.failure.map(|failure| &failure.url))?;
        Some(Self { view, exchange, trace, url, error, said: said.to_lowercase() })
    }

    /// A server of one era may refuse the other's opening in any way it likes.
    fn is_other_era(&self) -> bool {
        let era = self.exchange.request.era();
        let is_unreachable = matches!(self.fault(), Some(Fault::Tcp(_)));
        let is_telling = self.trace.status == Some(429) || self.code() == Some(mcp::HEADER_MISMATCH);
        self.is_opening()
            && self.view.revision_in(era).is_none()
            && self.view.revision_in(era.other()).is_some()
            && !(era == Era::Modern && (is_telling || is_unreachable))
    }

    fn has_crashed(&self) -> bool {
        self.trace.status.is_none_or(|status| status >= 500)
    }

    /// Whether nothing was sent before this.
    pub fn is_first(&self) -> bool {
        self.view.exchanges().next().is_some_and(|first| std::ptr::eq(first, self.exchange))
    }

    pub fn is_opening(&self) -> bool {
        is_opening(self.exchange)
    }

    /// Whether this is an `initialize` like one that has worked before.
    pub fn is_second_client(&self) -> bool {
        let worked = |opening: &Opening| opening.era == Era::Legacy && opening.agreed().is_some();
        let asked = &self.exchange.request.params()["protocolVersion"];
        let mut earlier =
            self.view.openings.iter().take_while(|it| !std::ptr::eq(it.exchange.request, self.exchange.request));
        self.exchange.method() == mcp::INITIALIZE
            && earlier.any(|it| worked(it) && it.exchange.request.params()["protocolVersion"] == *asked)
    }

    /// Whether MCP itself answered this very request.
    pub fn is_answered(&self) -> bool {
        self.exchange.reply.is_some_and(|reply| reply.id_key() == self.exchange.request.id_key())
    }

    pub fn fault(&self) -> Option<&'a Fault> {
        self.trace.failure.map(|failure: &Failure| &failure.fault)
    }

    pub fn code(&self) -> Option<i64> {
        self.error?.error_code()
    }

    /// Whether the response has one of these lower-case phrases.
    pub fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.said.contains(phrase))
    }

    pub fn host(&self) -> &'a str {
        self.url.host_str().unwrap_or_default()
    }

    /// The host and the port.
    pub fn authority(&self) -> String {
        format!("{}:{}", self.host(), self.url.port_or_known_default().unwrap_or_default())
    }

    /// The URL as the user wrote it, before any redirect.
    pub fn given_url(&self) -> &'a Url {
        self.view.target.remote().map_or(self.url, |remote| &remote.url)
    }

    /// How far the request got, and what came back.
    pub fn lines(&self) -> Vec<String> {
        let connection =
            self.view.connection().filter(|_| self.trace.connection.is_some() || self.trace.status.is_some());
        let mut lines: Vec<_> =
            connection.map(|connection| format!("connected {}", route(connection))).into_iter().collect();
        if self.trace.status.is_some() || self.trace.failure.is_none() {
            let method =
                if self.trace.verb == "POST" { format!(" ({})", self.exchange.method()) } else { String::new() };
            lines.push(format!("{} {}{method}: {}", self.trace.verb, self.url.path(), outcome(&self.trace)));
        }
        // What a successful call returned is content, which a report never shows.
        let is_content = self.exchange.method() == mcp::TOOLS_CALL && self.trace.is_success();
        let body = || self.trace.body.filter(|_| !is_content).and_then(gist);
        lines.extend(self.error.and_then(Message::error_text).map(|error| format!("error {error}")).or_else(body));
        lines.extend(self.trace.failure.map(Failure::to_string));
        lines
    }

    /// An opening that fails this way may yet succeed in the other era. Anything else ends the conversation.
    pub fn blocking_unless_opening(&self, finding: Finding) -> Finding {
        if self.is_opening() && self.view.revision().is_none() { finding } else { finding.blocking() }
    }
}

/// `to 127.0.0.1:443, TLS 1.3, trusted by a public authority`.
pub fn route(connection: &Connection) -> String {
    let way = match &connection.proxy {
        Some(proxy) => format!("through {proxy}"),
        None => format!("to {}", connection.address),
    };
    connection.tls.iter().fold(way, |way, tls| format!("{way}, {}, trusted by {}", tls.version, tls.trust))
}

/// `HTTP 502 Bad Gateway, text/html, from nginx`.
pub fn outcome(trace: &Trace) -> String {
    let Some(status) = trace.status else { return "no response".to_owned() };
    let reason = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let parts = [
        Some(format!("HTTP {status} {}", reason.unwrap_or_default()).trim_end().to_owned()),
        trace.headers.and_then(crate::evidence::http::media_type).map(str::to_owned),
        trace.header("server").or(trace.header("x-powered-by")).map(|server| format!("from {server}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The line of a body that says most: a page's title, or else the first.
pub fn gist(body: &str) -> Option<String> {
    let lower = body.to_ascii_lowercase();
    let element = |name: &str| {
        let tag = lower.find(&format!("<{name}"))?;
        let start = tag + lower.get(tag..)?.find('>')? + 1;
        let text = body.get(start..)?.split('<').next()?.split_whitespace().collect::<Vec<_>>().join(" ");
        // Express calls every error page "Error", and puts the reason in a `pre`.
        Some(text).filter(|text| !text.is_empty() && text != "Error")
    };
    match body.trim_start().chars().next()? {
        '<' => ["title", "pre", "h1"].into_iter().find_map(element).map(|text| format!("page: {text}")),
        '{' | '[' => Some(format!("body: {}", body.lines().map(str::trim).collect::<Vec<_>>().join(" "))),
        _ => body.trim_start().lines().next().map(|line| format!("body: {line}")),
    }
}

/// A URL without its password or query.
pub fn address(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

pub fn use_url(url: Url) -> Change {
    Change::Remote(RemoteChange::Url(url))
}

/// The URL that a change made by [`use_url`] leads to.
pub fn changed_address(change: &Change) -> Option<String> {
    if let Change::Remote(RemoteChange::Url(url)) = change { Some(address(url)) } else { None }
}

/// What became of a trial's last opening.
pub fn last_trace(trial: &Trial) -> Trace<'_> {
    let events = trial.investigation.runs.last().into_iter().flat_map(|run| run.iter());
    Trace::new(events.filter_map(|event| if let Event::Http(http) = event { Some(http) } else { None }))
}

/// The reverse proxy or CDN that a response shows signs of.
pub fn gateway_name(trace: &Trace) -> Option<&'static str> {
    const NAMES: [&str; 11] = [
        "nginx",
        "openresty",
        "Cloudflare",
        "CloudFront",
        "Envoy",
        "Caddy",
        "Apache",
        "awselb",
        "Traefik",
        "HAProxy",
        "Varnish",
    ];
    let signs =
        [trace.header("server"), trace.header("via"), trace.body].map(|sign| sign.unwrap_or_default().to_lowercase());
    NAMES.into_iter().find(|name| signs.iter().any(|sign| sign.contains(&name.to_lowercase())))
}

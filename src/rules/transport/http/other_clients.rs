//! The server works for us. Does it for clients that ask a little differently, and does it keep web
//! pages out?

use super::failed::{gateway_name, gist, outcome};
use crate::{
    base::wording,
    clients::{self, Quirk},
    evidence::{
        Transport,
        http::{ConnectionFault, EVENT_STREAM, Habit, HttpProbe, SESSION_HEADER, Stage, Trace},
    },
    rules::{Finding, Findings, View},
};

const TRANSPORT: &str = spec!("basic/transports/streamable-http");

rules! {
    /// A server on this machine accepts requests whatever their `Origin`.
    ///
    /// Through DNS rebinding, a web page that you visit can then call its tools. The specification
    /// requires a 403 for a foreign origin. The SDKs have the check, but older ones leave it off.
    ORIGIN_NOT_CHECKED = "origin-not-checked", Transport, "The server accepts a foreign Origin", TRANSPORT,
        owner: Server;

    /// The GET that clients send after connecting gets neither an event stream nor a 405.
    ///
    /// Clients then report `Failed to open SSE stream`, and some disconnect or reconnect in a loop.
    /// A server that has nothing to push answers 405.
    GET_STREAM_BROKEN = "get-stream-broken", Transport, "The optional GET is answered wrongly",
        spec!("2025-11-25", "basic/transports#listening-for-messages-from-the-server"),
        owner: Server;

    /// The server, or a firewall before it, refuses a harmless trait of some clients' requests.
    ///
    /// Rust clients send no `User-Agent`, Node's `fetch` sends `Sec-Fetch-Mode`, and .NET and Java
    /// add a charset to `Content-Type`. So it works with `curl` and one client, and fails with
    /// another.
    CLIENT_HEADERS_REFUSED = "client-headers-refused", Transport, "Some clients' ordinary headers are refused",
        TRANSPORT,
        owner: Server;

    /// A client in a browser could not read the server's responses.
    ///
    /// A page needs `Access-Control-Allow-Origin` on each response, not only on the preflight, and
    /// sees the session id only with `Access-Control-Expose-Headers: Mcp-Session-Id`. Give
    /// `--header 'Origin: ...'` to check for yours.
    CORS_INCOMPLETE = "cors-incomplete", Transport, "Browser clients cannot read the response",
        "https://fetch.spec.whatwg.org/#http-responses",
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    found.extend(
        [habits(view), listen(view), cors(view), origin(view)]
            .into_iter()
            .flatten(),
    );
}

fn origin(view: &View) -> Option<Finding> {
    let trace = view
        .web
        .probe(HttpProbe::ForeignOrigin)
        .filter(Trace::is_success)?;
    Some(
        ORIGIN_NOT_CHECKED
            .warning(
                "the server accepts a foreign `Origin`, so a web page that you visit may be able \
                 to reach it",
            )
            .evidence(format!(
                "{} with `Origin: {}`: HTTP {}",
                trace.verb,
                trace.sent_header("origin")?,
                trace.status?
            ))
            .fix("In the server, answer 403 when `Origin` is there and is not your own"),
    )
}

fn listen(view: &View) -> Option<Finding> {
    let get = view
        .web
        .probe(HttpProbe::Listen)
        .filter(|_| view.transport() == Some(Transport::StreamableHttp))?;
    // If the session no longer answers at all, the GET says nothing.
    let is_alive = |probe| {
        view.web
            .probe(probe)
            .is_some_and(|trace| trace.is_success())
    };
    if !is_alive(HttpProbe::AllHabits)
        && !Habit::ALL.map(HttpProbe::Habit).into_iter().any(is_alive)
    {
        return None;
    }
    let line = format!("GET {}: {}", get.url?.path(), outcome(&get));
    let finding = match (get.status, get.failure.map(|failure| &failure.fault)) {
        (Some(401 | 405 | 409 | 429), _) => return None,
        (Some(200), _) if get.has_type(EVENT_STREAM) => GET_STREAM_BROKEN
            .note(format!(
                "the event stream is compressed with `{}`, which can hold notifications back",
                get.encoding()?
            ))
            .fix("Exempt `text/event-stream` from compression"),
        (None, Some(ConnectionFault::TimedOut(Stage::Response))) => {
            let gateway = view
                .web
                .probe(HttpProbe::AllHabits)
                .as_ref()
                .and_then(gateway_name);
            let finding = GET_STREAM_BROKEN.note(
                "the GET that clients send after connecting gets no prompt response, and some wait \
                 for it",
            );
            finding.fix(match gateway {
                Some(name) => format!(
                    "Turn off response buffering for this path in {name}, or send \
                     `X-Accel-Buffering: no`"
                ),
                None => "Flush the stream's headers at once, or answer 405".to_owned(),
            })
        }
        _ => GET_STREAM_BROKEN
            .warning(
                "the GET that clients send after connecting gets neither an event stream nor a \
                 405, and some then disconnect",
            )
            .fix("Answer GET on this path with 405, or pass it to the MCP transport"),
    };
    Some(
        finding
            .evidence(line)
            .evidence_lines(get.body.and_then(gist)),
    )
}

fn habits(view: &View) -> Option<Finding> {
    let traces: Vec<_> = Habit::ALL
        .into_iter()
        .filter_map(|habit| Some((habit, view.web.probe(HttpProbe::Habit(habit))?)))
        .collect();
    let is_refused = |trace: &Trace| matches!(trace.status, Some(400..429));
    // If all are refused, it is the request itself that the server does not like.
    let refused: Vec<_> = traces
        .iter()
        .filter(|(_, trace)| is_refused(trace))
        .collect();
    if refused.is_empty() || !traces.iter().any(|(_, trace)| trace.is_success()) {
        return None;
    }
    let rust_clients = format!(
        "Rust clients such as {}",
        wording::list(clients::names_with(Quirk::SendsNoUserAgent))
    );
    let words = |habit: &Habit| match habit {
        Habit::NoUserAgent => ("with no `User-Agent`", rust_clients.as_str()),
        Habit::SecFetchMode => ("with `Sec-Fetch-Mode: cors`", "clients on Node"),
        Habit::Charset => ("with a charset in `Content-Type`", ".NET and Java clients"),
    };
    let traits = refused
        .iter()
        .map(|(habit, _)| words(habit).0)
        .collect::<Vec<_>>()
        .join(" or ");
    let clients = wording::list(refused.iter().map(|(habit, _)| words(habit).1));
    let lines = refused
        .iter()
        .map(|(habit, trace)| format!("POST {}: {}", words(habit).0, outcome(trace)));
    let finding = CLIENT_HEADERS_REFUSED.warning(format!(
        "requests {traits} are refused, which shuts out {clients}"
    ));
    let by_entry = if refused
        .iter()
        .any(|(habit, _)| *habit == Habit::NoUserAgent)
    {
        ". Until then, add a `User-Agent` to the entry's headers"
    } else {
        ""
    };
    Some(finding.evidence_lines(lines).fix(format!(
        "Make the server or its firewall accept such requests{by_entry}"
    )))
}

/// Only for a user who gave an `Origin`: most servers are not meant for browsers.
fn cors(view: &View) -> Option<Finding> {
    let origin = view.target.remote()?.header("origin")?.trim();
    let trace = Trace::new(
        view.handshakes
            .iter()
            .find(|handshake| handshake.agreed().is_some())?
            .exchange
            .http(),
    );
    let lists = |header, item: &str| {
        let values = trace
            .headers
            .into_iter()
            .flat_map(|headers| headers.get_all(header));
        let mut items = values
            .filter_map(|value| value.to_str().ok())
            .flat_map(|value| value.split(','))
            .map(str::trim);
        items.any(|listed| listed == "*" || listed.eq_ignore_ascii_case(item))
    };
    let (what, header) = if !lists("access-control-allow-origin", origin) {
        (
            "the responses",
            format!("Access-Control-Allow-Origin: {origin}"),
        )
    } else if trace.header(SESSION_HEADER).is_some()
        && !lists("access-control-expose-headers", SESSION_HEADER)
    {
        (
            "the session id",
            "Access-Control-Expose-Headers: Mcp-Session-Id".to_owned(),
        )
    } else {
        return None;
    };
    let finding = CORS_INCOMPLETE.warning(format!(
        "a browser would not let a client at `{origin}` read {what}"
    ));
    Some(
        finding
            .evidence(format!("the response lacks `{header}`"))
            .fix(format!("Send `{header}` with every response")),
    )
}

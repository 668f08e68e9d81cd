//! The server works for us. Does it for clients that ask a little differently, and does it keep web
//! pages out?

use super::failed::{gateway_name, gist, outcome};
use crate::{
    base::wording,
    clients::Lapse,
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
    ORIGIN_NOT_CHECKED = "origin-not-checked", Transport, "The server accepts a foreign Origin",
        TRANSPORT,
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
    CLIENT_HEADERS_REFUSED = "client-headers-refused", Transport,
        "Some clients' ordinary headers are refused",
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
    found.extend(habits(view));
    found.extend(listen(view));
    found.extend(cors(view));
    found.extend(origin(view));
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
    let get = view.web.probe(HttpProbe::Listen)?;
    if view.transport() != Some(Transport::StreamableHttp) {
        return None;
    }
    // If the session no longer answers at all, the GET says nothing.
    if !is_session_alive(view) {
        return None;
    }
    let line = format!("GET {}: {}", get.url?.path(), outcome(&get));
    let asks_for_login = matches!(get.status, Some(401 | 403));
    let lapse = if asks_for_login && view.target.fails_on(Lapse::StreamNeedsLogin) {
        Lapse::StreamNeedsLogin
    } else {
        Lapse::StreamRefused
    };
    let finding = match (get.status, get.failure.map(|failure| &failure.fault)) {
        (Some(405 | 409 | 429), _) => return None,
        (Some(401), _) if !view.target.fails_on(lapse) => return None,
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
            match gateway {
                Some(name) => finding.fix(format!(
                    "Turn off response buffering for this path in {name}, or send \
                     `X-Accel-Buffering: no`"
                )),
                None => finding.fix("Flush the stream's headers at once, or answer 405"),
            }
        }
        _ => GET_STREAM_BROKEN
            .warning(
                "the GET that clients send after connecting gets neither an event stream nor a \
                 405, and some then disconnect",
            )
            .fix("Answer GET on this path with 405, or pass it to the MCP transport"),
    };
    let finding = finding
        .evidence(line)
        .evidence_lines(get.body.and_then(gist));
    if get
        .status
        .is_some_and(|status| status >= 400 && status != 404)
    {
        return Some(view.weigh(finding, lapse));
    }
    Some(finding)
}

fn is_session_alive(view: &View) -> bool {
    std::iter::once(HttpProbe::AllHabits)
        .chain(Habit::ALL.map(HttpProbe::Habit))
        .filter_map(|probe| view.web.probe(probe))
        .any(|trace| trace.is_success())
}

fn habits(view: &View) -> Option<Finding> {
    let traces: Vec<_> = Habit::ALL
        .into_iter()
        .filter_map(|habit| Some((habit, view.web.probe(HttpProbe::Habit(habit))?)))
        .collect();

    // If all are refused, it is the request itself that the server does not like.
    let refused: Vec<_> = traces
        .iter()
        .filter(|(_, trace)| matches!(trace.status, Some(400..429)))
        .collect();
    if refused.is_empty() || !traces.iter().any(|(_, trace)| trace.is_success()) {
        return None;
    }

    let traits = refused
        .iter()
        .map(|(habit, _)| describe_habit(habit))
        .collect::<Vec<_>>()
        .join(" or ");
    let clients = wording::list(refused.iter().map(|(habit, _)| clients_with(habit)));
    let lines = refused
        .iter()
        .map(|(habit, trace)| format!("POST {}: {}", describe_habit(habit), outcome(trace)));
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

fn describe_habit(habit: &Habit) -> &'static str {
    match habit {
        Habit::NoUserAgent => "with no `User-Agent`",
        Habit::SecFetchMode => "with `Sec-Fetch-Mode: cors`",
        Habit::Charset => "with a charset in `Content-Type`",
    }
}

fn clients_with(habit: &Habit) -> String {
    match habit {
        Habit::NoUserAgent => "Rust clients that set none".to_owned(),
        Habit::SecFetchMode => "clients on Node".to_owned(),
        Habit::Charset => ".NET and Java clients".to_owned(),
    }
}

/// Only for a user who gave an `Origin`: most servers are not meant for browsers.
fn cors(view: &View) -> Option<Finding> {
    let origin = view.target.remote()?.header("origin")?.trim();
    let handshake = view
        .handshakes
        .iter()
        .find(|handshake| handshake.agreed().is_some())?;
    let trace = Trace::new(handshake.exchange.http());
    let (what, header) = if !allows(&trace, "access-control-allow-origin", origin) {
        (
            "the responses",
            format!("Access-Control-Allow-Origin: {origin}"),
        )
    } else if trace.header(SESSION_HEADER).is_some()
        && !allows(&trace, "access-control-expose-headers", SESSION_HEADER)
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

/// Whether a CORS header of the response lists `item`, or `*`.
fn allows(trace: &Trace, header: &str, item: &str) -> bool {
    let Some(headers) = trace.headers else {
        return false;
    };
    headers
        .get_all(header)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','))
        .map(str::trim)
        .any(|listed| listed == "*" || listed.eq_ignore_ascii_case(item))
}

//! A recording or a log in which no rule found a cause. Finding nothing is not the same as seeing
//! it work.

use super::{is_connected, notes, of_client};
use crate::{
    evidence::{Event, Exit, FramingError, Note, Run, Transport, http::Trace},
    rules::{
        Finding, Findings, Owner, View,
        config::status::DISABLED,
        launch::{self, telling_lines},
        transport::STDOUT_NOISE,
    },
};

rules! {
    /// The server had connected, and then ended while the client still wanted it. The client loses
    /// all of its tools, and usually says only that the server disconnected.
    ///
    /// Fix what the last lines of stderr show. A server must keep running until its stdin is
    /// closed.
    SERVER_EXITED = "server-exited", Transport, "The server ended by itself",
        spec!("basic/transports/stdio"),
        owner: Server, rank: LastResort;

    /// The client opened the URL with a GET, as the old HTTP+SSE transport does, and got no stream
    /// of that kind.
    ///
    /// Set the entry's type to `http`, or use the server's `/sse` URL.
    CLIENT_WRONG_TRANSPORT = "client-wrong-transport", Transport,
        "The client uses HTTP+SSE, and the server does not",
        spec!("basic/transports/streamable-http"),
        owner: User, rank: LastResort;

    /// The file shows no known fault, and no working connection either. It may be the wrong file,
    /// end too early, or hold an error that has no signature here.
    ///
    /// `mcptriage check` starts the server itself. `mcptriage tap` records what your client really
    /// sends.
    NOTHING_RECOGNISED = "nothing-recognised", Launch,
        "The file shows neither a fault nor a success",
        "https://modelcontextprotocol.io/docs/tools/debugging",
        owner: User, rank: LastResort;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(conversation) = of_client(view).next_back() else {
        return;
    };
    let run = conversation.run;
    if let Some(finding) = exited(view, run) {
        found.push(finding);
    } else if let Some(status) = switched_off(view) {
        let finding = DISABLED.note("the client lists the entry as switched off");
        found.push(finding.evidence(format!("its status: {status}")));
    } else if !is_connected(view) {
        let known = only_a_get(run).or_else(|| only_noise(run));
        found.push(known.unwrap_or_else(|| nothing(view, run)));
    }
}

fn switched_off<'a>(view: &View<'a>) -> Option<&'a String> {
    notes(view).find_map(|note| match note {
        Note::SwitchedOff(status) => Some(status),
        _ => None,
    })
}

fn exited(view: &View, run: &Run) -> Option<Finding> {
    let exit = run.death()?;
    let said = notes(view).rev().find_map(|note| match note {
        Note::Complaint(line) => Some(line),
        _ => None,
    });
    let ending = match said {
        Some(line) => format!("log: {line}"),
        None => format!("the process ended with {exit}"),
    };
    let last = view
        .exchanges()
        .next_back()
        .map(|exchange| format!("last, {}", exchange.describe()));
    let finding = SERVER_EXITED
        .error("the server ended while the client still wanted it")
        .evidence(ending);
    let (owner, fix) = if launch::ends_in_complaint(run) || exit != Exit::Unknown {
        (
            Owner::Server,
            "Fix what its stderr shows, and keep it running until its stdin is closed",
        )
    } else {
        (
            Owner::Unknown,
            "Record it with the `tap` command, which keeps its stderr and its exit status",
        )
    };
    Some(
        finding
            .evidence_lines(last)
            .evidence_lines(telling_lines(run))
            .owned_by(owner)
            .fix(fix),
    )
}

fn only_a_get(run: &Run) -> Option<Finding> {
    let trace = last_request(run)?;
    if run.iter().any(|event| matches!(event, Event::Sent(_))) {
        return None;
    }
    let accept = trace.sent_header("accept");
    let wants_stream =
        trace.verb == "GET" && accept.is_some_and(|types| types.contains("event-stream"));
    let status = trace.status?;
    if !wants_stream || !matches!(status, 400 | 404 | 405) {
        return None;
    }
    let finding = CLIENT_WRONG_TRANSPORT
        .error("the client uses the old HTTP+SSE transport, which this URL does not serve");
    let finding = finding.evidence(format!("its only request was a GET, and got HTTP {status}"));
    Some(finding.fix("Set the entry's type to `http`, or use the server's `/sse` URL"))
}

/// The transport rules judge noise within an exchange. A flood, or a client that leaves at once,
/// leaves none.
fn only_noise(run: &Run) -> Option<Finding> {
    let first = run
        .malformed()
        .find(|line| line.error == FramingError::Noise && run.transport == Transport::Stdio)?;
    let finding = STDOUT_NOISE
        .error("the server wrote text on stdout, and no JSON-RPC message")
        .ranked_as(&NOTHING_RECOGNISED);
    let finding = finding.evidence(format!("stdout, line {}: {}", first.line, first.text));
    Some(finding.fix(
        "Write only JSON-RPC to stdout, and check that this command starts an MCP server on stdio",
    ))
}

fn last_request(run: &Run) -> Option<Trace<'_>> {
    let trace = Trace::new(run.iter().filter_map(|event| match event {
        Event::Http(http) => Some(http),
        _ => None,
    }));
    Some(trace).filter(|trace| trace.url.is_some())
}

fn nothing(view: &View, run: &Run) -> Finding {
    let request = last_request(run).map(|trace| match (trace.failure, trace.status) {
        (Some(failure), _) => failure.to_string(),
        (_, Some(status)) => format!(
            "the last request was a {}, and got HTTP {status}",
            trace.verb
        ),
        _ => format!("the last request was a {}, and got no answer", trace.verb),
    });
    let mut seen = Vec::new();
    match view.exchanges().next_back() {
        Some(last) => seen.push(last.describe()),
        None => seen.extend(request),
    }
    seen.extend(notes(view).filter_map(|note| match note {
        Note::Untried(status) => Some(format!(
            "its status is `{status}`, which says nothing of whether it works"
        )),
        _ => None,
    }));
    seen.extend(telling_lines(run));
    if seen.is_empty() {
        seen.push("it holds no message from the server, and no error".to_owned());
    }
    let finding = NOTHING_RECOGNISED
        .stop("nothing here is a known fault, and nothing shows a working connection");
    finding
        .evidence_lines(seen)
        .fix("Run `mcptriage check`, or record the client's next attempt with `tap`")
}

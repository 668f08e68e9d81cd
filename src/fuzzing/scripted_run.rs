//! Makes up a run in which a server answers the usual requests with the parts of a script.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::json;

use super::{decoded, framed};
use crate::{
    evidence::{
        Event, Occasion, Purpose, Run, Transport,
        http::{EVENT_STREAM, HttpEvent},
    },
    mcp::{self, Era, Message, Operation, Revision, requests},
    target::Remote,
};

/// The run is over HTTP if there is a `remote`, and has not ended. See [`super::server`] for the
/// form of `script`.
pub(super) fn play(script: &str, remote: Option<&Remote>) -> Run {
    let transport = match remote {
        Some(_) => Transport::StreamableHttp,
        None => Transport::Stdio,
    };
    let era = if script.contains("supportedVersions") {
        Era::Modern
    } else {
        Era::Legacy
    };
    let mut run = Run::new(Purpose::Ordinary, transport, SystemTime::UNIX_EPOCH);
    if transport == Transport::Stdio {
        run.record(Duration::ZERO, Event::Spawned);
    }
    for (request, output) in requests(era).into_iter().zip(script.split("\n--\n")) {
        if request.method() == Some(mcp::TOOLS_CALL) {
            let mut call = run.continuation();
            exchange(request, output, remote, &mut call);
            run.move_stderr_from(&mut call);
            let occasion = Occasion::Listed { earlier: 0 };
            run.append(Operation::echo("echo"), occasion, call);
        } else {
            exchange(request, output, remote, &mut run);
        }
    }
    run
}

/// A handshake, two lists of tools, and a call.
fn requests(era: Era) -> Vec<Message> {
    let capabilities = requests::Capabilities::Usual;
    let mut params = json!({});
    let handshake = if era == Era::Modern {
        params["_meta"] = requests::meta(Revision::MODERN, capabilities);
        requests::request(1, mcp::DISCOVER, params.clone())
    } else {
        let params = requests::initialize_params(Revision::NEWEST_LEGACY, capabilities);
        requests::request(1, mcp::INITIALIZE, params)
    };
    let mut call = params.clone();
    call["name"] = json!("echo");
    call["arguments"] = json!({"text": "marker"});
    vec![
        handshake,
        requests::request(2, mcp::TOOLS_LIST, params.clone()),
        requests::request(3, mcp::TOOLS_LIST, params),
        requests::request(4, mcp::TOOLS_CALL, call),
    ]
}

fn exchange(request: Message, output: &str, remote: Option<&Remote>, run: &mut Run) {
    run.record(Duration::ZERO, Event::Sent(request));
    match remote {
        Some(remote) => answer_over_http(output, remote, run),
        None => answer_over_stdio(output, run),
    }
}

fn answer_over_stdio(output: &str, run: &mut Run) {
    let (stderr, stdout): (Vec<_>, Vec<_>) = output.lines().partition(|line| line.starts_with('!'));
    for line in stderr {
        run.record_stderr(format!("{}\n", &line[1..]).as_bytes());
    }
    for event in framed(stdout.iter().flat_map(|line| [line.as_bytes(), b"\n"])) {
        run.record(Duration::ZERO, event);
    }
}

fn answer_over_http(output: &str, remote: &Remote, run: &mut Run) {
    let (head, body) = output.split_once("\n\n").unwrap_or((output, ""));
    let status = head
        .get(..3)
        .and_then(|digits| digits.parse().ok())
        .unwrap_or(200);
    let headers = head.lines().filter_map(read_header).collect();
    let request = HttpEvent::Request {
        verb: "POST".into(),
        url: remote.url.clone(),
        headers: HeaderMap::new(),
    };
    let response = HttpEvent::Response { status, headers };
    run.record(Duration::ZERO, Event::Http(request));
    run.record(Duration::ZERO, Event::Http(response));
    for event in decoded([body.as_bytes()], head.contains(EVENT_STREAM)) {
        run.record(Duration::ZERO, event);
    }
}

fn read_header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(": ")?;
    Some((name.parse().ok()?, value.parse().ok()?))
}

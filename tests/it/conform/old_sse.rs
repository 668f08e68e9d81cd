//! The HTTP+SSE transport of 2024-11-05.

use std::sync::{Mutex, mpsc};

use super::with;
use crate::{
    support::{Outcome, Sandbox},
    web::mock::{Mock, Reply, answer},
};

/// Examines a server of which only the first `working` streams name an endpoint.
pub fn conform(working: usize) -> Outcome {
    let streams = Mutex::new(Vec::<mpsc::Sender<String>>::new());
    let mock = Mock::start(move |asked| {
        let mut streams = streams.lock().unwrap();
        match (asked.verb.as_str(), asked.path.strip_prefix("/inbox/")) {
            _ if asked.header("origin").is_some() => Reply::text(403, "Origin not allowed"),
            ("GET", None) if streams.len() >= working => {
                Reply::bytes(200, "text/event-stream", ": hello\n\n")
            }
            ("GET", None) => {
                let (sender, events) = mpsc::channel();
                sender
                    .send(format!(
                        "event: endpoint\ndata: /inbox/{}\n\n",
                        streams.len()
                    ))
                    .unwrap();
                streams.push(sender);
                Reply::stream(move |socket| {
                    events
                        .iter()
                        .try_for_each(|event| socket.write_all(event.as_bytes()))
                })
            }
            ("POST", Some(number)) => {
                if asked.json.get("method").is_some()
                    && let Some(reply) = answer(&asked.json)
                {
                    _ = streams[number.parse::<usize>().unwrap()]
                        .send(format!("data: {reply}\n\n"));
                }
                Reply::text(202, "")
            }
            _ => Reply::text(405, "Method Not Allowed"),
        }
    });
    Sandbox::new().run(&[
        "conform",
        "--yes",
        "--format",
        "json",
        "--protocol",
        "2024-11-05",
        &mock.url("/sse"),
    ])
}

#[test]
fn probes_travel_over_the_stream() {
    let outcome = conform(usize::MAX);
    for code in [
        "spec-sse-endpoint",
        "spec-ping",
        "spec-unknown-method",
        "spec-origin",
    ] {
        assert!(
            with(&outcome, "passed").contains(code),
            "{code} in {outcome}"
        );
    }
}

#[test]
fn a_stream_without_an_endpoint_fails() {
    let outcome = conform(4);
    assert!(
        with(&outcome, "failed").contains("spec-sse-endpoint"),
        "{outcome}"
    );
}

//! What a server does while nothing is asked of it.

use std::sync::{Mutex, mpsc};

use super::*;
use crate::web::mock::hold;

/// A puppet that does this a second after its tools were listed, in a check that holds for longer.
fn when_idle(actions: Value) -> Outcome {
    let script = json!({"on": {"tools/list#2": [{"later": [1000, actions]}]}});
    check_puppet(script, &words("--quick --hold 3"))
}

#[test]
fn a_healthy_server_is_listed_again_after_the_call_and_the_hold() {
    let outcome = check_puppet(json!({}), &words("--echo --hold 0.3"));

    outcome.assert_clean().assert_verdict("accepted");
    assert!(outcome.methods().ends_with(&["tools/call", "tools/list"]));
    assert_eq!((outcome.starts(), calls_to_puppet(&outcome)), (2, 1));
    let steps = outcome.server()["runs"][1]["steps"].as_array().unwrap();
    let [call, list] = [2, 1].map(|back| steps[steps.len() - back]["sent_at"].as_f64().unwrap());
    assert!(list - call >= 300.0);
}

#[test]
fn an_exit_while_idle_is_named_with_the_last_words() {
    when_idle(json!([{"stderr": "Error: read ECONNRESET\n"}, {"exit": 1}]))
        .assert_cause("crashed-while-idle")
        .assert_says("ECONNRESET");
}

#[test]
fn a_clean_exit_while_idle_is_a_fault_too() {
    when_idle(json!([{"stderr": "idle, leaving\n"}, {"exit": 0}]))
        .assert_cause("crashed-while-idle")
        .assert_says("idle limit");
}

#[test]
fn noise_while_idle_is_laid_to_no_request() {
    when_idle(json!([{"stdout": "cache refreshed\n"}]))
        .assert_cause("stdout-noise")
        .assert_says("while nothing was asked of it");
}

#[test]
fn a_list_that_fails_only_after_the_pause() {
    let error = json!({"error": {"code": -32603, "message": "server has gone away"}});
    for actions in [json!([error]), json!([{"ignore": true}])] {
        let script = json!({"on": {"tools/list#3": actions}});
        check_puppet(script, &words("--quick --hold 0.1 --timeout 3"))
            .assert_cause("fails-after-idle")
            .assert_says("after 100 ms idle");
    }
}

/// A server with sessions whose stream of events has this body, and then loses its connection.
fn with_stream(chunks: &'static str) -> Mock {
    Mock::start(move |asked| {
        if asked.verb != "GET" {
            return with_sessions(asked);
        }
        Reply::raw(move |out| {
            let head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: \
                        close\r\nTransfer-Encoding: chunked\r\n\r\n";
            out.write_all(head.as_bytes())?;
            sleep(Duration::from_millis(200));
            out.write_all(chunks.as_bytes())
        })
    })
}

#[test]
fn a_stream_that_is_cut_is_a_warning_and_one_that_ends_properly_is_not() {
    let cut = check(&with_stream(""), "--hold 2");
    assert_eq!(
        cut.finding("idle-connection-dropped")["severity"],
        "warning"
    );
    cut.assert_verdict("connected");

    check(&with_stream("0\r\n\r\n"), "--hold 1").assert_clean();
}

#[test]
fn a_connection_that_is_cut_without_a_word() {
    let lists = AtomicUsize::new(0);
    let mock = Mock::start(move |asked| {
        if asked.method() == "tools/list" && lists.fetch_add(1, SeqCst) == 2 {
            return Reply::raw(hold);
        }
        mcp(asked)
    });
    check(&mock, "--quick --hold 0.1 --timeout 3").assert_cause("idle-connection-dropped");
}

/// An HTTP+SSE server, which ends a stream that has been quiet for `patience`.
fn old_server(patience: Duration) -> Mock {
    let outbox = Mutex::new(mpsc::channel::<String>().0);
    Mock::start(
        move |asked| match (asked.verb.as_str(), asked.path.as_str()) {
            _ if asked.header("origin").is_some() => mcp(asked),
            ("GET", _) => {
                let (sender, events) = mpsc::channel();
                *outbox.lock().unwrap() = sender;
                Reply::stream(move |out| {
                    out.write_all(b"event: endpoint\ndata: /inbox\n\n")?;
                    while let Ok(event) = events.recv_timeout(patience) {
                        out.write_all(event.as_bytes())?;
                    }
                    Ok(())
                })
            }
            ("POST", "/inbox") => {
                if let Some(reply) = answer(&asked.json) {
                    _ = outbox.lock().unwrap().send(format!("data: {reply}\n\n"));
                }
                Reply::text(202, "Accepted")
            }
            _ => Reply::text(404, "Not Found"),
        },
    )
}

#[test]
fn over_the_old_transport_calls_share_the_stream_and_its_end_is_an_error() {
    let lasting = old_server(Duration::from_secs(60));
    let outcome = check(&lasting, "--echo --repeat 60 --parallel 8 --hold 0.2");
    assert_eq!(counts(outcome.assert_verdict("accepted")), (60, 0));

    check(&old_server(Duration::from_secs(2)), "--hold 30").assert_cause("idle-connection-dropped");
}

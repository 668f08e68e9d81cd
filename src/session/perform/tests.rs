//! Operations against small real servers. Each wait here is ended by an event, long before its
//! limit.

use std::time::{Duration, Instant};

use serde_json::{Map, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use crate::{
    base::Host,
    evidence::{Purpose, Run, Transport},
    mcp::{Expectation, Message, Operation, OperationKind, RawOperation},
    session::{Session, SessionSettings},
    target::{Endpoint, Remote, Target},
    wire::begin_run,
};

const LIMIT: Duration = Duration::from_secs(60);

fn new_run(transport: Transport) -> Run {
    begin_run(Purpose::Ordinary, transport)
}

fn start(endpoint: Endpoint, run: &mut Run) -> Session<'static> {
    let target = Target::new("server", endpoint, Host::default());
    let settings = SessionSettings {
        launch: target.launch().cloned(),
        allowed_hosts: Vec::new(),
        handshake_timeout: LIMIT,
        request_timeout: LIMIT,
        meta: Map::new(),
    };
    Session::start(&target, settings, &(), run).unwrap()
}

async fn perform(session: &mut Session<'_>, kind: OperationKind, run: &mut Run) -> Option<Message> {
    session
        .perform(&Operation::new(kind, Expectation::AnyReply), None, run)
        .await
}

fn ping() -> OperationKind {
    OperationKind::Raw(RawOperation::Request {
        method: "ping".to_owned(),
        params: json!({}),
    })
}

#[tokio::test]
async fn a_wait_over_http_outlasts_the_latest_response() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap())
        .parse()
        .unwrap();
    tokio::spawn(async move {
        let (mut connection, _) = listener.accept().await.unwrap();
        assert!(connection.read(&mut [0; 4096]).await.unwrap() > 0);
        let body = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;
        let head = format!(
            "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}",
            body.len()
        );
        connection
            .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            .await
            .unwrap();
        _ = connection.read_to_end(&mut Vec::new()).await;
    });
    let mut run = new_run(Transport::StreamableHttp);
    let mut session = start(Endpoint::Url(Box::new(Remote::new(url))), &mut run);
    assert!(perform(&mut session, ping(), &mut run).await.is_some());

    let time = Duration::from_millis(50);
    let began = Instant::now();
    perform(&mut session, OperationKind::Wait(time), &mut run).await;
    assert!(began.elapsed() >= time);
}

#[cfg(unix)]
mod stdio {
    use super::*;
    use crate::{
        evidence::{Event, Exit},
        mcp::Due,
        target::Launch,
    };

    /// In `script`, `reply ID` writes an empty result.
    fn shell(script: &str) -> (Session<'static>, Run) {
        let reply = r#"reply() { echo "{\"jsonrpc\":\"2.0\",\"id\":$1,\"result\":{}}"; }"#;
        let args = vec!["-c".to_owned(), format!("{reply}\n{script}")];
        let launch = Launch {
            program: "/bin/sh".to_owned(),
            args,
            cwd: "/".into(),
            ..Launch::default()
        };
        let mut run = new_run(Transport::Stdio);
        (start(Endpoint::Command(launch), &mut run), run)
    }

    fn verbatim(text: &str, due: Due) -> OperationKind {
        OperationKind::Raw(RawOperation::Verbatim {
            text: text.to_owned(),
            due,
            within: LIMIT,
        })
    }

    fn listen(due: Due) -> OperationKind {
        OperationKind::Raw(RawOperation::Listen { due, within: LIMIT })
    }

    #[tokio::test]
    async fn text_that_is_not_json_is_sent_as_it_is() {
        let (mut session, mut run) =
            shell(r#"read -r line; [ "$line" = '{not  json' ] && reply null"#);
        assert!(
            perform(
                &mut session,
                verbatim("{not  json", Due::Replies(1)),
                &mut run
            )
            .await
            .is_some()
        );
        session.close(&mut run).await;
    }

    #[tokio::test]
    async fn several_requests_can_be_in_flight() {
        let (mut session, mut run) = shell("read -r _; read -r _; reply 2; reply 1");
        for id in [1, 2] {
            let request = json!({"jsonrpc": "2.0", "id": id, "method": "ping"}).to_string();
            assert!(
                perform(&mut session, verbatim(&request, Due::Nothing), &mut run)
                    .await
                    .is_none()
            );
        }
        let last = perform(&mut session, listen(Due::Replies(2)), &mut run).await;
        assert_eq!(last.unwrap().id().unwrap(), 1);
        session.close(&mut run).await;
    }

    #[tokio::test]
    async fn a_verbatim_request_takes_no_reply_with_another_id() {
        let (mut session, mut run) = shell("read -r _; reply 42");
        let request = r#"{"jsonrpc":"2.0","id":7,"method":"ping"}"#;
        assert!(
            perform(&mut session, verbatim(request, Due::Reply), &mut run)
                .await
                .is_none()
        );
        assert!(run.has_received());
        session.close(&mut run).await;
    }

    #[tokio::test]
    async fn a_wait_answers_the_server_and_ends_with_it_and_nothing_is_sent_after() {
        let script = r#"echo '{"jsonrpc":"2.0","id":"a","method":"ping"}'
                        read -r line; case $line in *'"result"'*) exit 3;; esac"#;
        let (mut session, mut run) = shell(script);
        perform(&mut session, OperationKind::Wait(LIMIT), &mut run).await;
        assert_eq!(run.death(), Some(Exit::Code(3)));

        let mut continuation = new_run(Transport::Stdio);
        assert!(
            perform(&mut session, ping(), &mut continuation)
                .await
                .is_none()
        );
        assert!(
            !continuation
                .iter()
                .any(|event| matches!(event, Event::Sent(_)))
        );
        session.close(&mut run).await;
    }

    #[tokio::test]
    async fn an_operation_needs_none_of_the_events_before_it() {
        let (mut session, mut run) =
            shell("id=0; while read -r _; do id=$((id + 1)); reply $id; done");
        for id in 1..=100 {
            let mut continuation = new_run(Transport::Stdio);
            let reply = perform(&mut session, ping(), &mut continuation).await;
            assert_eq!(reply.unwrap().id().unwrap(), id);
            assert!(matches!(
                Vec::from_iter(continuation.iter())[..],
                [Event::Sent(_), Event::Received(_)]
            ));
        }
        session.close(&mut run).await;
    }
}

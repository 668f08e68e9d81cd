//! What must never reach the file.

use serde_json::json;

use super::client::*;
use crate::{
    support::Sandbox,
    web::mock::{self, Mock},
};

const CONTENT: &str = "the merger closes on Friday";

fn secret(label: &str) -> String {
    format!("{label}{}", "9fK2xQ7b".repeat(3))
}

#[test]
fn payloads_are_shapes_unless_they_are_asked_for_and_secrets_are_always_masked() {
    for flags in [&[][..], &["--payloads"]] {
        let given = secret("env");
        let argument = secret("arg");
        let password = secret("pw");
        let sandbox = Sandbox::new().with_env("SERVICE_TOKEN", &given);
        let (head, tail) = given.split_at(9);
        let stderr = [
            json!({"stderr": format!("using {head}")}),
            json!({"sleep": 50}),
            json!({"stderr": format!("{tail} as ann@example.com\n")}),
        ];
        let structured =
            json!({"patch_result": {"structuredContent": {"type": CONTENT, "amount": 731_904}}});
        let script = json!({"start": stderr, "on": {"tools/call": [structured]}});
        let command = [
            &sandbox.puppet("puppet", script)[..],
            &["--api-key".to_owned(), argument.clone()],
        ]
        .concat();
        let mut client = StdioClient::start(&sandbox, flags, &command);
        let arguments =
            json!({"text": format!("{CONTENT} {given}"), "password": password, "name": CONTENT});
        client.connect().send_each(&[call(2, arguments)]);
        assert!(
            String::from_utf8_lossy(&client.close().stderr).contains(&given),
            "the client's own copy is unmasked"
        );

        let recorded = sandbox.read(FILE);
        for private in [head, tail, &argument, &password, "ann@example.com"] {
            assert!(!recorded.contains(private), "{private} in {recorded}");
        }
        assert_eq!(
            [CONTENT, ":731904"].map(|it| recorded.contains(it)),
            [!flags.is_empty(); 2],
            "{recorded}"
        );
        analyze(&sandbox, &[])
            .assert_clean()
            .assert_verdict("called");
    }
}

#[test]
fn a_message_in_bad_framing_keeps_its_content_to_itself() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::with_puppet(&sandbox, json!({"framing": "pretty"}));
    client.write(&format!(
        "{}\n{}\n{}\n",
        initialize(),
        initialized(),
        call(2, json!({"text": CONTENT}))
    ));
    assert!(String::from_utf8_lossy(&client.close().stdout).contains(CONTENT));
    assert!(!sandbox.read(FILE).contains(CONTENT));
    analyze(&sandbox, &[]).assert_cause("multiline-json");
}

#[test]
fn headers_queries_and_other_bodies_are_not_stored() {
    let [token, cookie, key, session, issued] =
        ["token", "cookie", "key", "session", "issued"].map(secret);
    let sandbox = Sandbox::new();
    let set = session.clone();
    let answer = issued.clone();
    let server = Mock::start(move |asked| match asked.path.as_str() {
        "/mcp" => mock::mcp(asked).header("Mcp-Session-Id", &set),
        _ => mock::Reply::json(200, &json!({"grant": answer})),
    });
    let client = HttpClient::start(&sandbox, &server.url(&format!("/mcp?k={key}&w=plain-word")));
    let bearer = format!("Bearer {token}");
    let headers = [
        ("Authorization", &*bearer),
        ("Cookie", &cookie),
        ("Mcp-Session-Id", &session),
        ("Mcp-Param-Text", CONTENT),
    ];
    client.post(&initialize(), &headers[..2]);
    client.post(&initialized(), &headers);
    client.fetch("POST /token?code=plain-word", &[], b"verifier=plain-word");
    client.analyze(&sandbox, 3).assert_clean();

    assert_eq!(
        server.asked()[0].target,
        format!("/mcp?k={key}&w=plain-word")
    );
    let recorded = sandbox.read(FILE);
    for private in [
        &token,
        &cookie,
        &key,
        &session,
        &issued,
        CONTENT,
        "plain-word",
    ] {
        assert!(!recorded.contains(private), "{private} in {recorded}");
    }
}

#[test]
fn what_a_server_repeats_of_its_arguments_is_hidden_unless_payloads_are_asked_for() {
    let key = secret("q");
    let arguments = json!({"text": "Zoë's merger\nis in the log", "code": key, "age": 41});
    let log = format!(
        "pool opened\nDEBUG {{'text': \"ZOË'S MERGER\\nis in the log\", 'age': 41, 'code': \
         '{}...\n",
        &key[..9]
    );
    let failure =
        json!({"isError": true, "content": [{"type": "text", "text": "cannot find the merger"}]});
    let script = json!({
        "on": {"tools/call": [{"stderr": log}, {"stdout": "got merger\n"}, {"result": failure}]},
    });
    for flags in [&[][..], &["--payloads"]] {
        let sandbox = Sandbox::new();
        let mut client =
            StdioClient::start(&sandbox, flags, &sandbox.puppet("puppet", script.clone()));
        client.connect().send(&[call(2, arguments.clone())]);
        client.close();
        let recorded = sandbox.read(FILE);
        for private in [
            "ZOË",
            "MERGER",
            "merger",
            "in the log",
            "'age': 41",
            &key[..9],
        ] {
            assert_eq!(
                recorded.contains(private),
                !flags.is_empty(),
                "{private} in {recorded}"
            );
        }
        assert!(
            recorded.contains("pool opened") && recorded.contains("cannot find the"),
            "{recorded}"
        );
    }
}

#[test]
fn arguments_are_hidden_in_an_errors_data_in_a_cancellation_and_in_half_a_message() {
    let error = json!({"code": -32602, "message": "bad", "data": {"card": 41_112_222}});
    let cancelled = json!({
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": {"requestId": 9, "reason": "no Kowalski"},
    });
    let script =
        json!({"on": {"tools/call": [{"stdout": format!("{cancelled}\n")}, {"error": error}]}});
    let sandbox = Sandbox::new();
    let mut client = StdioClient::with_puppet(&sandbox, script);
    client.connect().send(&[call(
        2,
        json!({"text": "Kowalski", "card": 41_112_222, "code": 32602}),
    )]);
    client.close();
    let recorded = sandbox.read(FILE);
    assert!(
        !recorded.contains("Kowalski")
            && !recorded.contains("41112222")
            && recorded.contains("-32602"),
        "{recorded}"
    );

    if cfg!(unix) {
        let mut client = StdioClient::start(
            &sandbox,
            &[],
            &["sh", "-c", r#"read -r l; echo "error: $l" >&2; echo"#],
        );
        client.write(&format!(
            "{}\n",
            call(3, json!({"text": "Nowak"}))
                .to_string()
                .trim_end_matches('}')
        ));
        client.read_line();
        assert!(String::from_utf8_lossy(&client.close().stderr).contains("Nowak"));
        assert!(!sandbox.read(FILE).contains("Nowak"));
    }
}

#[test]
fn what_a_client_puts_into_a_request_is_hidden_where_the_server_repeats_it() {
    let sandbox = Sandbox::new();
    let server = Mock::start(|asked| {
        mock::Reply::text(
            500,
            &format!("{} {:?}", asked.target, asked.header("x-gate")),
        )
    });
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    client.fetch(
        "POST /s/Walrus77/mcp?k=Otter55x",
        &[("X-Gate", "Heron42y")],
        initialize().to_string().as_bytes(),
    );
    client.analyze(&sandbox, 1);
    let recorded = sandbox.read(FILE);
    assert!(
        ["Walrus77", "Otter55x", "Heron42y"]
            .iter()
            .all(|it| !recorded.contains(it)),
        "{recorded}"
    );
    assert!(
        recorded.contains("/s/<hidden>/mcp?k=<hidden>"),
        "{recorded}"
    );
}

#[test]
fn a_tool_that_a_variable_names_keeps_its_name() {
    let tools = ["EC2Xq9", "RDS7Zk"].map(
        |name| json!({"name": name, "description": "Lists.", "inputSchema": {"type": "object"}}),
    );
    let sandbox = Sandbox::new().with_env("ENABLED", "EC2Xq9,RDS7Zk");
    let mut client = StdioClient::with_puppet(&sandbox, json!({"tools": tools}));
    client.connect();
    client.close();
    assert_eq!(
        analyze(&sandbox, &[]).assert_clean().server()["tools"],
        json!(["EC2Xq9", "RDS7Zk"])
    );
}

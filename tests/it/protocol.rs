//! Eras, revisions and JSON-RPC.

mod shapes;

use serde_json::{Value, json};

use crate::support::{Sandbox, check_puppet};

fn legacy(on: Value) -> Value {
    json!({"eras": ["legacy"], "on": on})
}

#[test]
fn every_revision_can_be_required() {
    for revision in [
        "2024-11-05",
        "2025-03-26",
        "2025-06-18",
        "2025-11-25",
        "2026-07-28",
    ] {
        let outcome = check_puppet(json!({}), &["--echo", "--protocol", revision]);
        assert_eq!(
            outcome.assert_clean().assert_verdict("accepted").server()["protocol"]["version"],
            revision
        );
    }
}

#[test]
fn the_eras_never_share_a_conversation() {
    let outcome = check_puppet(json!({}), &["--echo"]);
    for process in outcome
        .journal
        .split(|entry| entry.get("start").is_some())
        .skip(1)
    {
        let is_modern = |entry: &Value| entry["message"]["params"].get("_meta").is_some();
        assert!(
            process.iter().all(is_modern) || !process.iter().any(is_modern),
            "{process:?}"
        );
    }
}

#[test]
fn a_missing_era_is_an_error_only_when_it_is_wanted() {
    let old = json!({"eras": ["legacy"]});
    let new = json!({"eras": ["modern"]});
    check_puppet(old.clone(), &["--protocol", "2026-07-28"])
        .assert_cause("era-mismatch")
        .assert_says("2025-11-25");
    check_puppet(new.clone(), &["--protocol", "2025-06-18"])
        .assert_cause("era-mismatch")
        .assert_says("2026-07-28");
    check_puppet(new.clone(), &["--client", "gemini-cli"]).assert_cause("era-mismatch");
    check_puppet(new.clone(), &["--client", "claude-code"]).assert_clean();
    check_puppet(old.clone(), &["--client", "claude-code"]).assert_clean();
    assert_eq!(check_puppet(new, &[]).codes(), ["modern-only"]);
    assert_eq!(check_puppet(old, &[]).codes(), [] as [&str; 0]);
}

#[test]
fn versions_are_held_to_the_known_and_the_wanted() {
    let fixed = |version| json!({"eras": ["legacy"], "version": version});
    check_puppet(fixed("0.1.0"), &[])
        .assert_cause("version-unsupported")
        .assert_says("0.1.0");
    check_puppet(fixed("2024-11-05"), &["--protocol", "2025-06-18"])
        .assert_cause("version-unsupported");
    check_puppet(fixed("2024-11-05"), &[]).assert_clean();
    let refusal = json!([{"error": {"code": -32602, "message": "Unsupported protocol version"}}]);
    check_puppet(legacy(json!({"initialize": refusal})), &[]).assert_cause("version-unsupported");
    let circular = json!([{
        "error": {"code": -32022, "message": "no", "data": {"supported": ["2026-07-28"]}},
    }]);
    let looping = check_puppet(legacy(json!({"server/discover": circular})), &[]);
    assert_eq!(
        looping.assert_verdict("connected").codes(),
        ["version-unsupported"]
    );
    let future =
        json!({"code": -32022, "message": "Unsupported", "data": {"supported": ["2040-01-01"]}});
    check_puppet(json!({"on": {"*": [{"error": future}]}}), &[])
        .assert_cause("version-unsupported")
        .assert_says("newer");
}

#[test]
fn nothing_is_listed_without_an_era() {
    let outcome = check_puppet(json!({"eras": []}), &[]);
    assert!(
        !outcome
            .assert_cause("era-unknown")
            .methods()
            .contains(&"tools/list")
    );
}

#[test]
fn a_server_that_fails_only_on_discover_works_with_a_warning() {
    for (action, code) in [
        (json!({"exit": 1}), "probe-crashes-server"),
        (json!({"ignore": true}), "probe-ignored"),
    ] {
        for flags in [&["--echo"][..], &["--echo", "--quick"]] {
            let outcome = check_puppet(legacy(json!({"server/discover": [action]})), flags);
            assert_eq!(outcome.assert_verdict("accepted").codes(), [code]);
        }
    }
}

#[test]
fn a_modern_server_that_ignores_initialize_is_still_found() {
    let outcome = check_puppet(
        json!({"on": {"initialize": [{"ignore": true}]}}),
        &["--echo"],
    );
    assert_eq!(
        outcome.assert_verdict("accepted").server()["protocol"]["era"],
        "modern"
    );
}

#[test]
fn refused_capabilities_are_told_from_a_broken_handshake() {
    let refusal = json!([{"error": {"code": -32603, "message": "Unrecognized field"}}]);
    let picky = json!({"eras": ["legacy"], "if_declared": ["elicitation", refusal]});
    check_puppet(picky, &[])
        .assert_cause("capabilities-rejected")
        .assert_says("elicitation");
    for action in [json!({"exit": 1}), json!({"ignore": true})] {
        let script = json!({"eras": ["legacy"], "if_declared": ["elicitation", [action]]});
        check_puppet(script, &["--timeout", "2"]).assert_cause("capabilities-rejected");
    }
    check_puppet(legacy(json!({"initialize": refusal})), &[])
        .assert_cause("era-unknown")
        .assert_says("Unrecognized field");
}

#[test]
fn a_server_that_works_only_once_is_caught() {
    let script =
        json!({"eras": ["legacy"], "start#2": [{"sleep": 60_000}], "start#3": [{"sleep": 60_000}]});
    check_puppet(script, &["--timeout", "1.5"]).assert_cause("restart-failed");
}

#[test]
fn envelopes_are_checked() {
    let cases = [
        (json!({"jsonrpc": "<absent>"}), "invalid-jsonrpc"),
        (json!({"jsonrpc": 2}), "invalid-jsonrpc"),
        (
            json!({"error": {"code": 1, "message": "no"}}),
            "invalid-jsonrpc",
        ),
        (json!({"id": "1"}), "id-mismatch"),
        (json!({"id": 77}), "id-mismatch"),
        (json!({"id": "<absent>"}), "id-mismatch"),
    ];
    for (patch, code) in cases {
        check_puppet(legacy(json!({"initialize": [{"patch": patch}]})), &[]).assert_cause(code);
    }
    assert_eq!(
        check_puppet(legacy(json!({"*": [{"patch": {"id": 1}}]})), &[]).codes(),
        ["id-mismatch"]
    );
}

#[test]
fn any_answer_to_a_notification_is_named() {
    let error = json!({"error": {"code": -32601, "message": "no"}});
    let with_id = |id: Value| json!([error, {"patch": {"id": id}}]);
    for actions in [
        json!([error]),
        with_id(json!(0)),
        with_id(json!("unknown")),
        json!([{"stdout": "null\n"}]),
    ] {
        check_puppet(legacy(json!({"notifications/initialized": actions})), &[])
            .assert_cause("reply-to-notification");
    }
}

#[test]
fn an_end_straight_after_the_handshake_is_not_blamed_on_the_list_alone() {
    for (status, said) in [(0, "in a loop"), (1, "notifications/initialized")] {
        let script = legacy(json!({"notifications/initialized": [{"exit": status}]}));
        assert_eq!(
            check_puppet(script, &[]).assert_says(said).codes(),
            ["tools-list-failed"]
        );
    }
}

#[test]
fn id_zero_is_fatal_only_for_a_client_that_uses_it() {
    let script = json!({"eras": ["legacy"], "drops_id_zero": true});
    assert_eq!(
        check_puppet(script.clone(), &[])
            .assert_verdict("connected")
            .codes(),
        ["id-zero-ignored"]
    );
    check_puppet(script, &["--client", "opencode"]).assert_cause("id-zero-ignored");
    check_puppet(legacy(json!({"tools/list#2": [{"sleep": 900}]})), &[]).assert_clean();
}

#[test]
fn unasked_messages_are_judged_by_era() {
    let say = |message: Value| json!({"tools/list#1": [{"stdout": format!("{message}\n")}]});
    let ping = say(json!({"jsonrpc": "2.0", "id": "p", "method": "ping"}));
    let answered = check_puppet(legacy(ping.clone()), &[]);
    assert!(
        answered
            .assert_clean()
            .journal
            .iter()
            .any(|entry| entry["message"]["id"] == "p")
    );
    assert_eq!(
        check_puppet(json!({"on": ping}), &[]).codes(),
        ["server-request"]
    );
    let stray = say(json!({"jsonrpc": "2.0", "id": 99, "result": {}}));
    assert_eq!(
        check_puppet(legacy(stray), &[]).codes(),
        ["unexpected-response"]
    );
}

#[test]
fn results_are_held_to_their_eras_shape() {
    let cases = [
        (
            "initialize",
            json!({"serverInfo": {"name": "x"}}),
            "serverInfo.version",
        ),
        (
            "initialize",
            json!({"capabilities": {"tools": []}}),
            "capabilities.tools",
        ),
        ("tools/list", json!({"nextCursor": 2}), "nextCursor"),
        ("tools/list", json!({"ttlMs": "<absent>"}), "ttlMs"),
        (
            "server/discover",
            json!({"instructions": ["Be brief"]}),
            "instructions",
        ),
        (
            "tools/call",
            json!({"resultType": "<absent>"}),
            "resultType",
        ),
        (
            "tools/call",
            json!({"content": [{"type": "text", "text": 1}]}),
            "content[0].text",
        ),
    ];
    for (method, patch, said) in cases {
        check_puppet(
            json!({"on": {method: [{"patch_result": patch}]}}),
            &["--echo"],
        )
        .assert_cause("result-shape")
        .assert_says(said);
    }
}

#[test]
fn bad_usage_names_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.env", "A=1\nnot a setting\n");
    let cases: [(&[&str], &str); 9] = [
        (&["--protocol", "2020-01-01", "--", "x"], "2026-07-28"),
        (&["--timeout", "0", "--", "x"], "seconds"),
        (&["--call", "t", "--args", "{", "--", "x"], "not valid JSON"),
        (&["--call", "t", "--args", "[]", "--", "x"], "object"),
        (&["--call", "t", "--arg", "text", "--", "x"], "KEY=VALUE"),
        (&["--env", "NOT_SET_HERE", "--", "x"], "NOT_SET_HERE"),
        (&["--env-file", "bad.env", "--", "x"], "line 2"),
        (&["node"], "after `--`"),
        (&["http://[oops"], "URL"),
    ];
    for (args, said) in cases {
        let outcome = sandbox.check(args);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(said),
            "{args:?}: {outcome}"
        );
    }
}

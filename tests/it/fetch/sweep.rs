use super::*;
use crate::{
    tools::{assert_severity, assert_silent},
    web::mock::{Mock, Reply, mcp},
};

fn listing(resources: impl IntoIterator<Item = Value>) -> Value {
    result(json!({"resources": Value::from_iter(resources)}))
}

#[test]
fn it_fetches_what_needs_no_argument_and_only_when_asked() {
    let outcome = check(json!({}), &[]);
    assert!(reads(&outcome).is_empty() && !outcome.methods().contains(&"prompts/get"));

    let outcome = check(json!({}), &["--sweep"]);
    assert_silent(outcome.assert_verdict("connected").assert_hides(ENTRY));
    assert_eq!(reads(&outcome), [LOG, CHART]);
    assert_eq!(sent(&outcome, "prompts/get", "name"), ["greeting"]);
    assert!(!outcome.methods().contains(&"tools/call"));
    assert_eq!(outcome.starts(), 2);
    assert_eq!(
        outcome.server()["summaries"]["call"],
        "read 2 resources and got 1 prompt"
    );
    assert_gap(&outcome, "1 listed prompt not fetched");
}

#[test]
fn it_is_the_next_command_if_no_tool_can_be_suggested() {
    let mut script = harbour(json!({}));
    script["capabilities"] = json!({"resources": {}});
    script["tools"] = json!([]);
    let next = check_puppet(script, &[]).json["next"].to_string();
    assert!(next.contains("--sweep"), "{next}");
}

#[test]
fn a_server_with_nothing_to_sweep_passes() {
    let outcome = check_puppet(json!({}), &["--sweep"]);
    assert_silent(&outcome);
    assert_eq!(outcome.server()["layers"]["call"], "skipped");
}

#[test]
fn one_finding_names_each_resource_that_fails() {
    let on = json!({
        "resources/read sea://log": error(-32603, "torn"),
        "resources/read sea://chart": error(-32603, "soaked"),
    });
    let outcome = check(on, &["--sweep"]);
    outcome.assert_cause("resource-unreadable");
    outcome.assert_says("torn").assert_says("soaked");
    assert!(outcome.methods().contains(&"prompts/get"));
}

#[test]
fn a_resource_does_not_get_the_logged_error_of_a_later_one() {
    let failing = |uri, cause| {
        let logged = json!({"stderr": format!("Resource '{uri}' raised\n{cause}\n")});
        json!([logged, error(-32603, "Internal error")[0]])
    };
    let on = json!({
        "resources/read sea://log": failing(LOG, "FileNotFoundError: No such file or directory: 'a'"),
        "resources/read sea://chart": failing(CHART, "ZeroDivisionError: division by zero"),
    });
    check(on, &["--sweep"])
        .assert_says("FileNotFoundError")
        .assert_says("working directory")
        .assert_hides("division");
}

#[test]
fn a_call_follows_only_a_sweep_without_errors() {
    let outcome = check(json!({}), &["--sweep", "--echo"]);
    assert_eq!(
        outcome.assert_verdict("accepted").methods().last(),
        Some(&"tools/call")
    );

    let on = json!({"prompts/get": error(-32603, "torn")});
    let outcome = check(on, &["--sweep", "--echo"]);
    assert!(
        !outcome
            .assert_cause("prompt-failed")
            .methods()
            .contains(&"tools/call")
    );
}

#[test]
fn a_crash_or_a_hang_ends_it() {
    for (code, action) in [
        ("crashed-on-call", json!({"exit": 1})),
        ("call-timeout", json!({"ignore": true})),
    ] {
        let on = json!({"resources/read sea://log": [action]});
        let outcome = check(on, &["--sweep", "--timeout", "3"]);
        assert_eq!(reads(outcome.assert_cause(code).assert_says(LOG)), [LOG]);
    }
}

#[test]
fn it_is_made_in_each_required_revision() {
    let flags = [
        "--sweep",
        "--protocol",
        "2025-11-25",
        "--protocol",
        "2026-07-28",
    ];
    let outcome = check(json!({}), &flags);
    assert_eq!(reads(outcome.assert_clean()), [LOG, CHART, LOG, CHART]);
}

#[test]
fn a_long_list_is_sampled_by_kind_and_a_huge_resource_is_left_out() {
    let rows = (0..700).map(|n| json!({"uri": format!("row://{n}"), "name": "row"}));
    let others = [
        json!({"uri": "sea://film", "name": "film", "size": 1 << 30}),
        json!({"uri": LOG, "name": "log"}),
    ];
    let on = json!({
        "resources/list": listing(rows.chain(others)),
        "resources/read": item(json!({"uri": "row://0", "text": "a"})),
    });
    let outcome = check(on, &["--sweep"]);
    let reads = reads(&outcome);
    assert!(reads.contains(&&json!(LOG)) && !reads.contains(&&json!("sea://film")));
    assert_gap(&outcome, "202 listed resources not read");
}

#[test]
fn a_web_address_may_be_the_clients_to_fetch() {
    let on =
        json!({"resources/list": listing([json!({"uri": "https://sea.example/", "name": "a"})])});
    assert_severity(&check(on, &["--sweep"]), "resource-unreadable", "warning");
}

#[test]
fn a_rate_limit_ends_it_and_is_no_fault_of_a_resource() {
    let mock = Mock::start(|asked| {
        let resources = [LOG, CHART].map(|uri| json!({"uri": uri, "name": "a"}));
        let result = match asked.json["method"].as_str() {
            Some("resources/read") => return Reply::text(429, "Slow down"),
            Some("resources/list") => json!({"resources": resources}),
            Some("resources/templates/list") => json!({"resourceTemplates": []}),
            Some("initialize") => json!({
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}, "resources": {}},
                "serverInfo": {"name": "harbour", "version": "1"},
            }),
            _ => return mcp(asked),
        };
        Reply::json(
            200,
            &json!({"jsonrpc": "2.0", "id": asked.json["id"], "result": result}),
        )
    });
    let flags = ["--sweep", "--protocol", "2025-11-25", &mock.url("/mcp")];
    let outcome = crate::support::Sandbox::new().check(&flags);
    assert_eq!(outcome.codes(), ["rate-limited"], "{outcome}");
    assert_ne!(outcome.status, 1, "{outcome}");
    let asked = mock.asked();
    let reads = asked
        .iter()
        .filter(|it| it.json["method"] == "resources/read");
    assert_eq!(reads.count(), 1);
}

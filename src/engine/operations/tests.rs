use std::{num::NonZeroU64, time::Duration};

use serde_json::{Value, json};

use super::mock::{Mock, MockFault, Spoil};
use crate::{
    base::Host,
    diagnosis::{Diagnosis, Verdict},
    engine::{self, plan::RULE_PASSES},
    evidence::Run,
    mcp::{
        Due, Expectation, Operation, OperationKind, RawOperation, Revision, ToolArguments, ToolCall,
    },
    policy::Options,
    rules::Investigation,
    target::{Endpoint, Remote, Target},
};

#[tokio::test]
async fn each_kind_is_performed_in_order_on_one_session() {
    let pause = Duration::from_millis(30);
    let checked = check(listing([
        echo(),
        read("note://1", text("milk")),
        Operation::new(OperationKind::Wait(pause), Expectation::Success),
        prompt("weekly", text("weekly")),
        raw("logging/setLevel", json!({"level": "alert"})),
        verbatim(
            json!({"jsonrpc": "2.0", "id": "own", "method": "invented"}),
            Expectation::Error(None),
        ),
        call("echo", json!({"text": "hello"}), text("hello")),
    ]))
    .await;

    assert_eq!(
        (checked.root_cause(), checked.diagnosis.verdict),
        (None, Verdict::Accepted)
    );
    let methods = [
        "tools/call",
        "resources/read",
        "prompts/get",
        "logging/setLevel",
        "invented",
        "tools/call",
    ];
    assert_eq!(checked.served, methods);
    let run = checked.run();
    assert_eq!(run.operation_count(), 7);
    let began = [1, 3].map(|index| run.events[run.performed()[index].events.start].at);
    assert!(began[1] - began[0] >= pause);
}

#[tokio::test]
async fn each_call_is_held_to_its_own_expectation() {
    let first = call("echo", json!({"text": "apple"}), text("apple"));
    let second = call("echo", json!({"text": "pear"}), text("apple"));
    let checked = check(listing([first, second, echo()])).await;

    assert_eq!(checked.root_cause(), Some("result-mismatch"));
    assert_eq!(checked.served.len(), 2);
}

#[tokio::test]
async fn an_expected_error_is_no_fault_and_its_arguments_go_as_written() {
    let refusal = Expectation::Error(Some("no text".to_owned()));
    let missing = read("note://2", Expectation::Error(None));
    let checked = check(listing([call("echo", json!({}), refusal), missing, echo()])).await;

    assert_eq!(
        (checked.root_cause(), checked.diagnosis.verdict),
        (None, Verdict::Accepted)
    );
    assert_eq!(checked.served.len(), 3);
}

#[tokio::test]
async fn a_missed_expectation_of_any_kind_fails_and_stops_the_list() {
    let cases = [
        (
            call("echo", json!({"text": "a"}), Expectation::Error(None)),
            "result-mismatch",
        ),
        (
            call(
                "echo",
                json!({}),
                Expectation::Error(Some("other words".to_owned())),
            ),
            "result-mismatch",
        ),
        (read("note://1", text("bread")), "result-mismatch"),
        (read("note://2", Expectation::Success), "resource-not-found"),
        (
            prompt("weekly", Expectation::Error(None)),
            "result-mismatch",
        ),
        (raw("invented", json!({})), "request-failed"),
    ];
    for (operation, code) in cases {
        let checked = check(listing([
            operation.clone(),
            read("note://1", Expectation::Success),
        ]))
        .await;
        assert_eq!(
            (checked.root_cause(), checked.served.len()),
            (Some(code), 1),
            "{operation:?}"
        );
    }
}

#[tokio::test]
async fn one_operation_that_may_not_be_sent_holds_back_the_whole_list() {
    let params = json!({"name": "echo", "arguments": {"text": "a"}});
    let hidden = json!([{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}]);
    let cases = [
        (
            call("delete_note", json!({"text": "a"}), Expectation::Success),
            "unsafe-tool",
        ),
        (raw("tools/call", params), "unsafe-tool"),
        (verbatim(hidden, Expectation::AnyReply), "unsafe-tool"),
        (
            call("echo", json!({"text": 1}), Expectation::Success),
            "argument-type",
        ),
        (
            call("absent", json!({}), Expectation::Success),
            "tool-missing",
        ),
    ];
    for (operation, code) in cases {
        let checked = check(listing([
            read("note://1", Expectation::Success),
            echo(),
            operation.clone(),
        ]))
        .await;
        assert_eq!(
            (checked.root_cause(), checked.served.len()),
            (Some(code), 0),
            "{operation:?}"
        );
    }
}

#[tokio::test]
async fn the_list_is_performed_in_each_required_revision_unless_it_may_write() {
    let protocols = vec![Revision::V2025_06_18, Revision::V2025_11_25];
    let reading = listing([echo(), read("note://1", Expectation::Success)]);
    assert_eq!(
        check(Options {
            protocols: protocols.clone(),
            ..reading
        })
        .await
        .served
        .len(),
        4
    );

    let mut writing = listing([
        echo(),
        call("delete_note", json!({"text": "a"}), Expectation::Success),
    ]);
    writing.allow.write = true;
    let checked = check(Options {
        protocols,
        ..writing
    })
    .await;
    assert_eq!(
        (checked.served.len(), checked.diagnosis.verdict),
        (2, Verdict::Called)
    );
}

#[tokio::test]
async fn a_long_list_keeps_few_events_and_seldom_runs_the_rules() {
    let short = check(repeating(80)).await;
    let long = check(repeating(800)).await;

    assert_eq!(long.diagnosis.verdict, Verdict::Accepted);
    assert_eq!(
        (long.served.len(), long.run().operation_count()),
        (1_600, 1_600)
    );
    // Ten times the operations are one more stretch, which keeps eight of each of the two kinds.
    assert!(
        long.rule_passes <= short.rule_passes + 1,
        "{} and {}",
        short.rule_passes,
        long.rule_passes
    );
    assert!(long.run().performed().len() <= short.run().performed().len() + 16);
    assert!(long.run().events.len() < 400, "{}", long.run().events.len());
}

#[tokio::test]
async fn a_failure_deep_in_a_long_list_ends_it_and_is_kept() {
    let faults: [(Spoil, &str); 3] = [
        (
            |result| result["content"][0]["text"] = "other".into(),
            "echo-mismatch",
        ),
        (|result| result["isError"] = true.into(), "tool-error"),
        (
            |result| result["content"][0]["type"] = "prose".into(),
            "result-shape",
        ),
    ];
    for (spoil, code) in faults {
        let checked = check_with_fault(repeating(1_000_000), Some((122, spoil))).await;
        assert_eq!(checked.root_cause(), Some(code));
        assert_eq!(
            (checked.served.len(), checked.run().operation_count()),
            (123, 123)
        );
    }
}

#[tokio::test]
async fn a_result_that_only_deserves_a_warning_is_kept_too() {
    let unflagged: Spoil = |result| result["content"][0]["text"] = "Error: MCP_OK_2026".into();
    let checked = check_with_fault(repeating(100), Some((40, unflagged))).await;

    assert_eq!((checked.root_cause(), checked.served.len()), (None, 200));
    assert!(
        checked
            .diagnosis
            .findings
            .iter()
            .any(|finding| finding.rule.code == "error-not-flagged")
    );
}

#[tokio::test]
async fn a_healthy_check_runs_the_rules_only_where_it_needs_them() {
    assert_eq!(
        check(Options {
            quick: true,
            ..Options::default()
        })
        .await
        .rule_passes,
        1
    );
}

#[cfg(unix)]
#[tokio::test]
async fn noise_deep_in_a_long_list_ends_it() {
    let options = Options {
        repeat: NonZeroU64::new(1_000_000),
        ..listing([echo()])
    };
    let checked = check_script(
        r#"if [ "$calls" = 30 ]; then echo "cache warmed"; fi"#,
        options,
    )
    .await;

    assert_eq!(
        (checked.root_cause(), checked.run().operation_count()),
        (Some("stdout-noise"), 30)
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_secret_logged_deep_in_a_long_list_ends_it_unless_the_user_goes_on() {
    let token = format!("ghp_{}", "k7Qzw2LpX9vb".repeat(3));
    let log = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": token}});
    let on_call = format!(r#"if [ "$calls" = 30 ]; then echo '{log}'; fi"#);
    let mut options = Options {
        repeat: NonZeroU64::new(60),
        ..listing([echo()])
    };

    let stopped = check_script(&on_call, options.clone()).await;
    assert_eq!(stopped.root_cause(), Some("secret-in-logs"));
    assert_eq!(stopped.run().operation_count(), 30);

    options.allow.keep_going = true;
    let finished = check_script(&on_call, options).await;
    assert_eq!(finished.run().operation_count(), 60);
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_dies_during_a_wait_fails_and_ends_the_list() {
    let wait = Operation::new(
        OperationKind::Wait(Duration::from_secs(60)),
        Expectation::Success,
    );
    let checked = check_script(
        "(sleep 1; kill $$) >/dev/null 2>&1 &",
        listing([echo(), wait, echo()]),
    )
    .await;

    assert_eq!(checked.diagnosis.verdict, Verdict::Failed);
    assert!(checked.run().death().is_some());
    assert!(checked.run().operation_count() < 3);
}

struct FinishedCheck {
    investigation: Investigation,
    diagnosis: Diagnosis,
    served: Vec<String>,
    rule_passes: usize,
}

impl FinishedCheck {
    fn root_cause(&self) -> Option<&'static str> {
        self.diagnosis.root_cause().map(|finding| finding.rule.code)
    }

    /// The run in which the operations were performed.
    fn run(&self) -> &Run {
        self.investigation
            .runs
            .iter()
            .find(|run| run.operation_count() > 0)
            .unwrap()
    }
}

async fn check(options: Options) -> FinishedCheck {
    check_with_fault(options, None).await
}

async fn check_with_fault(options: Options, fault: Option<MockFault>) -> FinishedCheck {
    let mock = Mock::start(fault).await;
    let checked =
        check_endpoint(Endpoint::Url(Remote::new(mock.url.clone()).into()), options).await;
    FinishedCheck {
        served: mock.served(),
        ..checked
    }
}

#[cfg(unix)]
async fn check_script(on_call: &str, options: Options) -> FinishedCheck {
    let options = Options {
        protocols: vec![Revision::V2025_11_25],
        quick: true,
        ..options
    };
    check_endpoint(Endpoint::Command(super::mock::script(on_call)), options).await
}

async fn check_endpoint(endpoint: Endpoint, options: Options) -> FinishedCheck {
    let target = Target::from_endpoint(endpoint, Host::default());
    RULE_PASSES.set(0);
    let investigation = engine::check(Investigation::of_target(target, options), &()).await;
    let rule_passes = RULE_PASSES.get();
    FinishedCheck {
        diagnosis: Diagnosis::new(&investigation),
        investigation,
        served: Vec::new(),
        rule_passes,
    }
}

fn listing(operations: impl Into<Vec<Operation>>) -> Options {
    Options {
        operations: operations.into(),
        ..Options::default()
    }
}

fn repeating(times: u64) -> Options {
    Options {
        repeat: NonZeroU64::new(times),
        ..listing([echo(), read("note://1", text("milk"))])
    }
}

fn echo() -> Operation {
    Operation::echo("echo")
}

fn call(tool: &str, arguments: Value, expect: Expectation) -> Operation {
    let arguments = ToolArguments::Given {
        json: serde_json::from_value(arguments).unwrap(),
        pairs: Vec::new(),
    };
    Operation::new(
        OperationKind::CallTool(ToolCall {
            tool: tool.to_owned(),
            arguments,
        }),
        expect,
    )
}

fn read(uri: &str, expect: Expectation) -> Operation {
    Operation::new(
        OperationKind::ReadResource {
            uri: uri.to_owned(),
        },
        expect,
    )
}

fn prompt(text: &str, expect: Expectation) -> Operation {
    let arguments = serde_json::from_value(json!({"text": text})).unwrap();
    Operation::new(
        OperationKind::GetPrompt {
            name: "summary".to_owned(),
            arguments,
        },
        expect,
    )
}

fn raw(method: &str, params: Value) -> Operation {
    let request = RawOperation::Request {
        method: method.to_owned(),
        params,
    };
    Operation::new(OperationKind::Raw(request), Expectation::Success)
}

fn verbatim(message: Value, expect: Expectation) -> Operation {
    let verbatim = RawOperation::Verbatim {
        text: message.to_string(),
        due: Due::Reply,
        within: Duration::from_secs(30),
    };
    Operation::new(OperationKind::Raw(verbatim), expect)
}

fn text(text: &str) -> Expectation {
    Expectation::Text(text.to_owned())
}

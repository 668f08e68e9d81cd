//! Framing, noise and silence on stdio.

use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox, check_puppet};

/// With process inspection, and without it as on macOS.
fn with_and_without_proc() -> [Sandbox; 2] {
    [
        Sandbox::new(),
        Sandbox::new().with_env("MCPTRIAGE_NO_PROC", "1"),
    ]
}

fn at_start(actions: Value) -> Value {
    json!({"start": actions})
}

#[test]
fn a_real_rmcp_server_is_accepted_over_both_transports() {
    let sandbox = Sandbox::new();
    for era in ["dual", "modern", "legacy"] {
        let served = sandbox.serve(&["--era", era]);
        for target in [&["--", BINARY, "serve", "--era", era][..], &[&served.url]] {
            let outcome = sandbox.check(&[&["--echo", "echo"], target].concat());
            outcome.assert_clean().assert_verdict("accepted");
            assert_eq!(outcome.server()["protocol"]["era"], era);
        }
    }
}

#[test]
fn a_healthy_server_is_started_at_most_twice_and_called_once() {
    for eras in [
        json!(["modern", "legacy"]),
        json!(["modern"]),
        json!(["legacy"]),
    ] {
        let outcome = check_puppet(
            json!({"eras": eras, "start": [{"lock": "only-one"}]}),
            &["--echo"],
        );
        outcome.assert_clean().assert_verdict("accepted");
        assert_eq!(outcome.starts(), 2);
        assert_eq!(
            outcome
                .methods()
                .iter()
                .filter(|method| **method == "tools/call")
                .count(),
            1
        );
    }
    assert_eq!(
        check_puppet(json!({}), &["--quick"])
            .assert_verdict("connected")
            .starts(),
        1
    );
}

#[test]
fn each_framing_fault_is_told_apart() {
    let cases = [
        ("pretty", "multiline-json"),
        ("no-newline", "missing-newline"),
        ("unflushed", "stdout-unflushed"),
        ("length", "content-length-framing"),
        ("stderr", "reply-on-stderr"),
    ];
    std::thread::scope(|scope| {
        for (framing, code) in cases {
            for sandbox in with_and_without_proc() {
                scope.spawn(move || {
                    _ = sandbox
                        .check_puppet(json!({"framing": framing}), &[])
                        .assert_cause(code)
                });
            }
        }
    });
}

#[test]
fn a_slow_server_is_never_cut_short() {
    // The puppet drops a delayed reply when its stdin closes, as many asynchronous servers do.
    let scripts = [
        json!({"eras": ["legacy"], "on": {"initialize": [{"hold": 1800}]}}),
        json!({"on": {"server/discover": [{"hold": 2000}]}}),
        json!({"on": {"tools/list#2": [{"hold": 700}]}}),
    ];
    std::thread::scope(|scope| {
        for script in &scripts {
            for sandbox in with_and_without_proc() {
                scope.spawn(move || {
                    _ = sandbox
                        .check_puppet(script.clone(), &["--echo"])
                        .assert_clean()
                        .assert_verdict("accepted")
                });
            }
        }
    });
}

#[test]
fn a_newline_that_is_only_late_is_no_fault() {
    let reply =
        json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "no"}}).to_string();
    let slow_ending = json!([
        {"stdout": reply},
        {"sleep": 500},
        {"stdout": "\n"},
        {"sleep": 100},
        {"ignore": true},
    ]);
    check_puppet(json!({"on": {"server/discover": slow_ending}}), &[]).assert_clean();
}

#[test]
fn bad_bytes_and_bad_json_are_named() {
    let mut latin =
        br#"{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"caf"#.to_vec();
    latin.extend(b"\xe9\"}}\n");
    check_puppet(at_start(json!([{"bytes": latin}])), &[]).assert_cause("not-utf8");
    check_puppet(at_start(json!([{"stdout": "\u{feff}"}])), &[])
        .assert_cause("not-utf8")
        .assert_says("byte order mark");
    let python =
        json!([{"stdout": "{'jsonrpc': '2.0', 'id': 1, 'result': {}}\n"}, {"ignore": true}]);
    check_puppet(json!({"on": {"*": python}}), &[]).assert_cause("invalid-json");
}

#[test]
fn noise_is_an_error_that_hides_no_other_layer() {
    for noise in [
        "ready\n",
        "\n",
        "{\"level\":30}\n",
        "loading... ",
        "{\n  \"status\": 200\n}\n",
    ] {
        let outcome = check_puppet(at_start(json!([{"stdout": noise}])), &["--echo"]);
        outcome.assert_cause("stdout-noise");
        assert_eq!(outcome.server()["tools"], json!(["echo"]));
        assert!(!outcome.methods().contains(&"tools/call"));
    }
    let in_call = json!({"on": {"tools/call": [{"stdout": "debug\n"}]}});
    check_puppet(in_call, &["--echo"])
        .assert_cause("stdout-noise")
        .assert_says("during tools/call");
}

#[test]
fn a_log_of_the_traffic_is_noise_on_stdout_only() {
    check_puppet(json!({"on": {"*": [{"repeat": true}]}}), &[])
        .assert_cause("stdout-noise")
        .assert_says("copies");
    let printed = json!([{"stdout": "{'jsonrpc': '2.0', 'id': 1, 'method': 'initialize'}\n"}]);
    check_puppet(json!({"on": {"initialize": printed}}), &[]).assert_cause("stdout-noise");
    let one_era = json!({"on": {"server/discover": [{"stdout": "unknown\n"}]}});
    check_puppet(one_era, &[])
        .assert_cause("stdout-noise")
        .assert_says("during server/discover");
    let logged =
        json!([{"stderr": "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n"}, {"hold": 900}]);
    check_puppet(json!({"on": {"initialize": logged}}), &[]).assert_clean();
}

#[test]
fn a_reply_in_the_wrong_wrapping_is_named() {
    let result =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "x"}});
    let reply = json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string();
    let cases = [
        (format!("{result}\n"), "invalid-jsonrpc", "envelope"),
        (format!("{}\n", json!(reply)), "invalid-json", "twice"),
        (format!("b'{reply}'\n"), "invalid-json", "bytes"),
    ];
    for (output, code, said) in cases {
        check_puppet(
            json!({"on": {"*": [{"stdout": output}, {"ignore": true}]}}),
            &[],
        )
        .assert_cause(code)
        .assert_says(said);
    }
}

#[test]
fn a_server_that_chokes_on_a_plain_line_gets_the_other_framing() {
    for chokes in ["refuse", "exit"] {
        check_puppet(json!({"framing": "length", "chokes": chokes}), &[])
            .assert_cause("content-length-framing");
    }
    let two_headers = json!({
        "on": {"*": [{"stdout": "Content-Type: application/json\r\n"}]},
        "framing": "length",
    });
    check_puppet(two_headers, &[]).assert_cause("content-length-framing");
}

#[test]
fn a_character_outside_the_code_page_is_an_encoding_fault() {
    let crash = json!([
        {"stderr": "UnicodeEncodeError: 'charmap' codec can't encode character\n"},
        {"exit": 1},
    ]);
    for method in ["tools/list", "tools/call"] {
        check_puppet(json!({"on": {method: crash}}), &["--echo"])
            .assert_cause("not-utf8")
            .assert_says(method);
    }
}

#[cfg(unix)]
#[test]
fn a_wrapper_that_redirects_stdout_is_named() {
    let outcome = Sandbox::new().check(&["--", "sh", "-c", "exec sleep 60 >/dev/null"]);
    outcome
        .assert_cause("no-response")
        .assert_says("redirection");
}

#[test]
fn a_result_that_is_printed_is_not_shown() {
    let result = json!({"content": [{"type": "text", "text": "the harbour plan"}]});
    let cases = [
        (
            json!([{"stdout": format!("{result}\n")}, {"ignore": true}]),
            "invalid-jsonrpc",
        ),
        (json!([{"stdout": format!("{result}\n")}]), "stdout-noise"),
        (
            json!([{"stdout": "returning {\n  text: 'the harbour plan'\n}\n"}]),
            "stdout-noise",
        ),
    ];
    for (actions, code) in cases {
        check_puppet(json!({"on": {"tools/call": actions}}), &["--echo"])
            .assert_cause(code)
            .assert_hides("harbour");
    }
}

#[test]
fn a_prompt_is_named() {
    let script = json!({"start": [{"stdout": "Your key: "}], "on": {"*": [{"ignore": true}]}});
    check_puppet(script, &["--timeout", "2"])
        .assert_cause("no-response")
        .assert_says("without asking");
}

#[test]
fn tools_that_come_late_are_waited_for() {
    let notice = "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n";
    let empty = json!({"jsonrpc": "2.0", "id": 2, "result": {"tools": []}});
    let first = json!([
        {"stdout": format!("{empty}\n")},
        {"sleep": 200},
        {"stdout": notice},
        {"ignore": true},
    ]);
    let script =
        json!({"capabilities": {"tools": {"listChanged": true}}, "on": {"tools/list#1": first}});
    let late = check_puppet(script, &["--echo", "--protocol", "2025-11-25"]);
    late.assert_clean().assert_verdict("accepted");
}

#[test]
fn a_default_joined_from_a_set_is_no_change() {
    let listing = |default: &str| {
        let schema = json!({
            "type": "object",
            "properties": {"fields": {"type": "string", "default": default}},
        });
        json!([{
            "patch_result": {
                "tools": [{"name": "find", "description": "Finds.", "inputSchema": schema}],
            },
        }])
    };
    let check = |second| {
        check_puppet(
            json!({"on": {"tools/list": listing("id,name"), "tools/list#2": listing(second)}}),
            &[],
        )
    };
    check("name,id").assert_clean();
    check("name,age").assert_cause("tools-unstable");
}

#[test]
fn logs_on_stderr_are_not_noise() {
    let script = json!({
        "start": [{"stderr": "ERROR: no cache\n".repeat(50_000)}],
    });
    check_puppet(script, &["--echo"]).assert_clean();
}

#[test]
fn a_fix_is_proven_only_if_it_works() {
    let tip = json!([{"stdout": "[dotenv@17.0.0] injecting env (2) from .env\n"}]);
    let obedient = check_puppet(
        at_start(json!([{"unless_env": ["DOTENV_CONFIG_QUIET", tip]}])),
        &[],
    );
    obedient
        .assert_cause("stdout-noise")
        .assert_proven("stdout-noise");
    assert!(
        obedient.json["next"]
            .as_str()
            .unwrap()
            .contains("--env DOTENV_CONFIG_QUIET=true -- ")
    );
    let stubborn = check_puppet(at_start(tip), &[]);
    assert_eq!(stubborn.finding("stdout-noise")["fix"]["proven"], false);
}

#[test]
fn silence_is_described() {
    let hung = at_start(json!([{"stderr": "waiting for the queue\n"}, {"sleep": 60_000}]));
    let deaf = json!({"on": {"*": [{"ignore": true}]}});
    std::thread::scope(|scope| {
        for (script, said) in [(&hung, Some("waiting for the queue")), (&deaf, None)] {
            for sandbox in with_and_without_proc() {
                scope.spawn(move || {
                    let outcome = sandbox.check_puppet(script.clone(), &["--timeout", "1"]);
                    outcome.assert_cause("no-response");
                    if let Some(said) = said {
                        outcome.assert_says(said);
                    }
                });
            }
        }
    });
}

#[test]
fn a_server_in_http_mode_is_found_on_its_port() {
    std::thread::scope(|scope| {
        for sandbox in with_and_without_proc() {
            scope.spawn(move || {
                let outcome = sandbox.check(&["--", BINARY, "serve", "--http", "0"]);
                outcome
                    .assert_cause("not-stdio")
                    .assert_says("answered as an MCP server");
            });
        }
    });
}

#[test]
fn endless_output_meets_a_limit() {
    for (text, said) in [("xxxxxxxxxxxxxxxx", "64 MiB"), ("tick\n", "keeps writing")] {
        check_puppet(at_start(json!([{"flood": text}])), &[])
            .assert_cause("limit-exceeded")
            .assert_says(said);
    }
    let deep = format!(
        "{{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}{}}}\n",
        "[".repeat(9999),
        "]".repeat(9999)
    );
    check_puppet(at_start(json!([{"stdout": deep}])), &[])
        .assert_cause("limit-exceeded")
        .assert_says("128 levels");
}

#[test]
fn a_start_is_slow_only_past_the_clients_limit() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", at_start(json!([{"sleep": 1300}])));
    let check = |limit: u32| {
        let config = format!(
            "[mcp_servers.slow]\ncommand = '{program}'\nargs = ['{script}']\nstartup_timeout_sec = \
             {limit}\n"
        );
        sandbox.check(&[
            "--config",
            &sandbox.write("config.toml", config),
            "--client",
            "codex",
        ])
    };
    check(1)
        .assert_cause("slow-start")
        .assert_says("startup_timeout_sec");
    check(60).assert_verdict("connected");
}

#[cfg(target_os = "linux")]
mod cleanup {
    use std::{process::Stdio, thread::sleep, time::Duration};

    use super::*;

    fn survivors(sandbox: &Sandbox) -> Vec<Value> {
        for _ in 0..100 {
            if running(sandbox).is_empty() {
                break;
            }
            sleep(Duration::from_millis(20));
        }
        running(sandbox)
    }

    fn running(sandbox: &Sandbox) -> Vec<Value> {
        let journal = sandbox.journal("puppet");
        journal.into_iter().filter(is_running).collect()
    }

    fn is_running(entry: &Value) -> bool {
        let stat =
            std::fs::read_to_string(format!("/proc/{}/stat", entry["pid"])).unwrap_or_default();
        !stat.is_empty() && !stat.contains(") Z")
    }

    #[test]
    fn nothing_outlives_a_check() {
        let sandbox = Sandbox::new();
        let daemon =
            r#"setsid sh -c 'echo "{\"pid\":$$}" >> puppet.json.journal; exec sleep 60' &"#;
        let start =
            json!([{"spawn": ["sleep", "60"]}, {"spawn": ["sh", "-c", daemon]}, {"sleep": 100}]);
        sandbox
            .check_puppet(json!({"start": start, "end": [{"sleep": 60_000}]}), &[])
            .assert_verdict("connected");
        assert_eq!(survivors(&sandbox), [] as [Value; 0]);
    }

    #[test]
    fn a_signal_at_any_stage_ends_the_server() {
        for (signal, status) in [("-INT", 130), ("-TERM", 143)] {
            for stage in [
                "initialize",
                "tools/list",
                "server/discover",
                "tools/call",
                "end",
            ] {
                let sandbox = Sandbox::new();
                let stall = json!([{"spawn": ["setsid", "sleep", "60"]}, {"sleep": 60_000}]);
                let script = if stage == "end" {
                    json!({"end": stall})
                } else {
                    json!({"on": {stage: stall}})
                };
                let words = sandbox.puppet("puppet", script);
                let mut check = sandbox
                    .command()
                    .args(["check", "--echo", "--"])
                    .args(words)
                    .stdout(Stdio::null())
                    .spawn()
                    .unwrap();
                while !sandbox
                    .journal("puppet")
                    .iter()
                    .any(|entry| entry.as_object().unwrap().keys().eq(["pid"]))
                {
                    sleep(Duration::from_millis(5));
                }
                std::process::Command::new("sh")
                    .arg("-c")
                    .arg(format!("kill {signal} {}", check.id()))
                    .status()
                    .unwrap();
                assert_eq!(check.wait().unwrap().code(), Some(status), "{stage}");
                assert_eq!(survivors(&sandbox), [] as [Value; 0], "{stage}");
            }
        }
    }
}

//! A verdict for a client is about that client: what it sends, gets past and fails on.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, check_puppet};

pub const CLIENTS: [&str; 4] = ["claude-code", "codex", "gemini-cli", "opencode"];

fn as_client(client: &str, script: &Value) -> Outcome {
    check_puppet(script.clone(), &["--client", client])
}

/// `code` fails the `strict` clients, and is a warning for the others.
#[track_caller]
pub fn assert_only_some_fail(strict: &[&str], code: &str, check_as: impl Fn(&str) -> Outcome) {
    for client in CLIENTS {
        let outcome = check_as(client);
        let (severity, cause) = if strict.contains(&client) {
            ("error", json!(code))
        } else {
            ("warning", Value::Null)
        };
        let finding = outcome.finding(code);
        assert_eq!(finding["severity"], severity, "{client}: {outcome}");
        assert_eq!(outcome.server()["root_cause"], cause, "{client}: {outcome}");
    }
}

#[track_caller]
fn assert_fails_only(strict: &[&str], code: &str, script: Value) {
    assert_only_some_fail(strict, code, |client| as_client(client, &script));
}

fn legacy(mut script: Value) -> Value {
    script["eras"] = json!(["legacy"]);
    script
}

fn sent<'a>(outcome: &'a Outcome, method: &str) -> &'a Value {
    let mut messages = outcome.journal.iter().map(|entry| &entry["message"]);
    messages
        .find(|message| message["method"] == method)
        .unwrap()
}

fn tools(names: &[&str]) -> Value {
    let tool = |name| json!({"name": name, "inputSchema": {"type": "object", "properties": {}}});
    json!({"tools": Vec::from_iter(names.iter().map(tool))})
}

#[test]
fn a_sound_server_is_clean_for_each_client() {
    for client in CLIENTS {
        for script in [json!({}), legacy(json!({}))] {
            check_puppet(script, &["--client", client, "--echo"])
                .assert_clean()
                .assert_verdict("accepted");
        }
    }
}

#[test]
fn a_skipped_line_is_a_warning_that_leaves_framing_unmet() {
    let script = json!({"start": [{"stdout": "ready\n"}]});
    assert_fails_only(&[], "stdout-noise", script.clone());
    let outcome = check_puppet(script.clone(), &["--client", "codex", "--echo"]);
    outcome.assert_verdict("called");
    assert_eq!(outcome.server()["acceptance"][1]["met"], false);

    check_puppet(script.clone(), &[]).assert_cause("stdout-noise");
    as_client("windsurf", &script).assert_cause("stdout-noise");
}

#[test]
fn what_noise_costs_depends_on_where_it_falls() {
    let on_list = |text| json!({"on": {"tools/list": [{"stdout": text}]}});
    assert_fails_only(&["gemini-cli"], "stdout-noise", on_list("listing\n"));
    assert_fails_only(&CLIENTS, "stdout-noise", on_list("listing... "));
    let unended = json!({"start": [{"stdout": "starting... "}]});
    assert_fails_only(&CLIENTS[1..], "stdout-noise", unended);
}

#[test]
fn only_some_clients_lose_a_reply_after_a_byte_order_mark() {
    let script = json!({"start": [{"stdout": "\u{feff}"}]});
    assert_fails_only(&["gemini-cli", "opencode"], "not-utf8", script);
}

#[test]
fn a_reply_in_an_array_fails() {
    let script = json!({"framing": "batch"});
    assert_fails_only(&CLIENTS, "batch-reply", script.clone());
    check_puppet(script, &[]).assert_cause("batch-reply");
}

#[test]
fn a_client_that_takes_any_version_goes_on_to_the_tools() {
    let script = legacy(json!({"version": "1.0"}));
    let strict = ["claude-code", "gemini-cli", "opencode"];
    assert_fails_only(&strict, "version-unsupported", script.clone());
    assert_eq!(as_client("codex", &script).server()["tools"][0], "echo");
    as_client("codex", &legacy(json!({"version": "9.0"}))).assert_cause("version-unsupported");
}

#[test]
fn a_tool_that_loses_its_name_is_an_error_for_that_client() {
    let script = tools(&["files.read", "files_read"]);
    assert_fails_only(&["claude-code", "opencode"], "tool-name-collision", script);
}

#[test]
fn responses_that_answer_nothing_cost_only_some_clients_the_server() {
    let error =
        "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32601,\"message\":\"no\"}}\n";
    let answered = json!({"on": {"notifications/initialized": [{"stdout": error}]}});
    assert_fails_only(&["gemini-cli"], "reply-to-notification", legacy(answered));
    let early = json!({"start": [{"stdout": error}]});
    assert_fails_only(&["codex"], "unexpected-response", legacy(early));
    let stray = "{\"jsonrpc\":\"2.0\",\"id\":77,\"result\":{}}\n";
    let late = json!({"on": {"tools/list": [{"stdout": stray}]}});
    assert_fails_only(&["gemini-cli"], "unexpected-response", legacy(late));
}

#[test]
fn an_id_that_comes_back_as_a_string_is_no_dead_end() {
    let script = legacy(json!({"on": {"initialize": [{"patch": {"id": "1"}}]}}));
    let outcome = check_puppet(script.clone(), &["--client", "opencode", "--echo"]);
    assert_eq!(outcome.finding("id-mismatch")["severity"], "warning");
    assert_eq!(outcome.server()["layers"]["call"], "passed");
    check_puppet(script, &[]).assert_cause("id-mismatch");
}

#[test]
fn a_flawed_list_fails_the_clients_that_refuse_it() {
    let undeclared = legacy(json!({"capabilities": {}}));
    let but_codex = ["claude-code", "gemini-cli", "opencode"];
    assert_fails_only(&but_codex, "tools-capability-missing", undeclared);

    let on_list = |members| legacy(json!({"on": {"tools/list": [{"patch_result": members}]}}));
    let empty_cursor = on_list(json!({"nextCursor": ""}));
    assert_fails_only(&["codex", "opencode"], "pagination-loop", empty_cursor);
    let null_cursor = on_list(json!({"nextCursor": null}));
    assert_fails_only(&["gemini-cli", "opencode"], "result-shape", null_cursor);

    let broken = legacy(json!({
        "capabilities": {"tools": {}, "resources": {}},
        "on": {"resources/list": [{"error": {"code": -32603, "message": "oops"}}]},
    }));
    assert_fails_only(&["gemini-cli"], "declared-list-failed", broken);
}

#[test]
fn a_flawed_tool_fails_the_clients_that_refuse_it() {
    let with = |member: &str, value| {
        let mut script = legacy(tools(&["sum"]));
        script["tools"][0][member] = value;
        script
    };
    let on_old_sdk = ["gemini-cli", "opencode"];
    assert_fails_only(
        &on_old_sdk,
        "tool-malformed",
        with("annotations", Value::Null),
    );
    assert_fails_only(&CLIENTS, "tool-malformed", with("description", json!(1)));
    let no_names = json!({"type": "object", "properties": {}, "required": null});
    assert_fails_only(&on_old_sdk, "schema-invalid", with("inputSchema", no_names));

    let of = |property| json!({"type": "object", "properties": {"total": property}});
    let unknown_type = of(json!({"type": "int"}));
    assert_fails_only(
        &CLIENTS,
        "schema-invalid",
        with("inputSchema", unknown_type.clone()),
    );
    assert_fails_only(
        &["opencode"],
        "schema-invalid",
        with("outputSchema", unknown_type),
    );
    let dangling = with("outputSchema", of(json!({"$ref": "#/$defs/gone"})));
    assert_fails_only(&[], "schema-ref-unresolved", dangling);
    let list = with("outputSchema", json!({"type": "array", "items": {}}));
    assert_fails_only(&["gemini-cli"], "schema-root-type", list);
}

#[test]
fn each_client_connects_with_its_own_requests() {
    let script = legacy(json!({
        "capabilities": {"tools": {}, "prompts": {}, "resources": {}},
        "on": {
            "prompts/list": [{"result": {"prompts": []}}],
            "resources/list": [{"result": {"resources": []}}],
        },
    }));
    let requests = |client| {
        let outcome = check_puppet(script.clone(), &["--client", client, "--quick"]);
        let mut methods = outcome.assert_clean().methods();
        methods.retain(|method| !method.starts_with("notifications/"));
        methods.dedup();
        methods.join(" ")
    };
    assert_eq!(
        CLIENTS.map(requests),
        [
            "server/discover initialize tools/list prompts/list resources/list",
            "server/discover initialize tools/list resources/list",
            "initialize prompts/list tools/list resources/list",
            "initialize tools/list resources/list",
        ]
    );

    let opencode = as_client("opencode", &script);
    let declared = &sent(&opencode, "initialize")["params"]["capabilities"];
    assert_eq!(declared, &json!({"roots": {}}));
    assert_eq!(sent(&opencode, "tools/list").get("params"), None);
    let codex = as_client("codex", &script);
    assert!(sent(&codex, "tools/list")["params"]["_meta"]["progressToken"].is_number());
}

#[test]
fn a_subscription_that_kills_the_server_fails_the_client_that_opens_one() {
    let announcing = json!({"capabilities": {"tools": {"listChanged": true}}});
    let healthy = as_client("claude-code", &announcing);
    let filter = &sent(healthy.assert_clean(), "subscriptions/listen")["params"]["notifications"];
    assert_eq!(filter, &json!({"toolsListChanged": true}));

    let mut fatal = announcing;
    fatal["on"] = json!({"subscriptions/listen": [{"exit": 1}]});
    as_client("claude-code", &fatal)
        .assert_cause("tools-list-failed")
        .assert_says("subscriptions/listen");
    as_client("codex", &fatal).assert_clean();
}

#[test]
fn tools_are_asked_for_even_beside_other_capabilities() {
    let with_prompts = |tools_list: Value| {
        legacy(json!({
            "capabilities": {"prompts": {}},
            "on": {"prompts/list": [{"result": {"prompts": [{"name": "greet"}]}}], "tools/list": tools_list},
        }))
    };
    as_client("opencode", &with_prompts(json!([]))).assert_cause("tools-capability-missing");
    let toolless = with_prompts(json!([{"error": {"code": -32601, "message": "no"}}]));
    as_client("opencode", &toolless).assert_clean();
    as_client("codex", &toolless).assert_cause("tools-list-failed");
    as_client("opencode", &with_prompts(json!([{"ignore": true}]))).assert_clean();
}

/// Checks a puppet as an entry of Codex's config.
fn with_start_limit(seconds: u64, script: Value) -> Outcome {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", script);
    let entry = format!(
        "[mcp_servers.slow]\ncommand = '{program}'\nargs = ['{script}']\nstartup_timeout_sec = {seconds}\n"
    );
    let config = sandbox.write("config.toml", entry);
    sandbox.check(&["--quick", "--client", "codex", "--config", &config])
}

#[test]
fn the_start_limit_holds_for_the_tool_list_too() {
    let script = json!({"on": {"tools/list#1": [{"sleep": 2200}]}});
    with_start_limit(2, script.clone())
        .assert_cause("slow-start")
        .assert_says("tools/list");
    with_start_limit(20, script).assert_clean();
}

#[test]
fn codex_gives_its_probe_half_of_the_start_limit() {
    let script = |eras| json!({"eras": eras, "start#1": [{"sleep": 2600}]});
    with_start_limit(5, script(json!(["modern"])))
        .assert_cause("slow-start")
        .assert_says("server/discover");
    with_start_limit(5, script(json!(["modern", "legacy"]))).assert_clean();
}

#[test]
fn a_server_that_asks_for_roots_gets_the_project() {
    let request = "{\"jsonrpc\":\"2.0\",\"id\":\"r\",\"method\":\"roots/list\"}\n";
    let script = legacy(json!({"on": {"notifications/initialized": [{"stdout": request}]}}));
    let roots = |flags: &[&str]| {
        let sandbox = Sandbox::new();
        let outcome = sandbox.check_puppet(script.clone(), flags);
        let mut messages = outcome.journal.iter().map(|entry| &entry["message"]);
        let answer = messages.find(|message| message["id"] == "r").unwrap();
        let project = url::Url::from_file_path(&sandbox.root).unwrap();
        (answer["result"]["roots"].clone(), project)
    };
    let (given, project) = roots(&["--client", "claude-code"]);
    assert_eq!(given, json!([{"uri": project.as_str()}]));
    assert_eq!(roots(&[]).0, json!([]));
}

/// A sandbox with a client as npm installs it. Running that would leave a file.
#[cfg(unix)]
fn with_installed(program: &str, package: &str, version: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = format!("lib/node_modules/{package}");
    let manifest = json!({"name": package, "version": version});
    sandbox.write(&format!("{folder}/package.json"), manifest.to_string());
    let script = sandbox.program(&format!("{folder}/bin/main"), "#!/bin/sh\n: > was-run\n");
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    std::os::unix::fs::symlink(script, sandbox.path(&format!("bin/{program}"))).unwrap();
    sandbox
}

#[test]
#[cfg(unix)]
fn the_installed_release_decides() {
    let script = legacy(json!({"version": "2025-11-25"}));
    let flags = ["--client", "gemini-cli"];
    let old = with_installed("gemini", "@google/gemini-cli", "0.61.0");
    old.check_puppet(script.clone(), &flags)
        .assert_cause("version-unsupported")
        .assert_says("Gemini CLI 0.61.0 is installed");
    assert!(!old.root.join("was-run").exists());
    with_installed("gemini", "@google/gemini-cli", "0.72.0")
        .check_puppet(script, &flags)
        .assert_clean();
}

#[test]
#[cfg(unix)]
fn a_release_is_read_from_its_folder_or_else_assumed() {
    let script = json!({"eras": ["modern"]});
    let brewed = Sandbox::new();
    brewed.program("Caskroom/codex/0.160.0/codex", "#!/bin/sh\n");
    let path = brewed.path("Caskroom/codex/0.160.0");
    brewed
        .with_env("PATH", &path)
        .check_puppet(script.clone(), &["--client", "codex"])
        .assert_cause("era-mismatch")
        .assert_says("Codex 0.160.0 is installed");

    let under_node = Sandbox::new();
    under_node.program("node/0.12.0/codex", "#!/bin/sh\n");
    let path = under_node.path("node/0.12.0");
    let outcome = under_node
        .with_env("PATH", &path)
        .check_puppet(script, &["--client", "codex"]);
    let version = &outcome.assert_clean().server()["acceptance"][0]["evidence"];
    assert!(version.as_str().unwrap().contains("Codex is taken to be"));
}

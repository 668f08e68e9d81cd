//! What VS Code and Copilot CLI get past in a server, where the two differ from other clients.

use serde_json::{Value, json};

use crate::support::{Outcome, check_puppet};

pub const VSCODE: &str = "vscode";
pub const COPILOT: &str = "copilot-cli";

/// `code` is only a warning for `lenient`, and fails `strict`.
#[track_caller]
pub fn assert_differ([lenient, strict]: [&str; 2], code: &str, check_as: impl Fn(&str) -> Outcome) {
    let outcome = check_as(lenient);
    outcome.assert_verdict("connected");
    assert_eq!(outcome.finding(code)["severity"], "warning", "{outcome}");
    check_as(strict).assert_cause(code);
}

#[track_caller]
fn assert_legacy_differs(clients: [&str; 2], code: &str, mut script: Value) {
    script["eras"] = json!(["legacy"]);
    assert_differ(clients, code, |client| {
        check_puppet(script.clone(), &["--client", client])
    });
}

fn on(method: &str, action: &str, value: Value) -> Value {
    json!({"on": {method: [{action: value}]}})
}

#[test]
fn vscode_checks_neither_the_envelope_nor_the_handshake() {
    let handshake = |members| on("initialize", "patch_result", members);
    for (code, script) in [
        (
            "invalid-jsonrpc",
            on("initialize", "patch", json!({"jsonrpc": "1.0"})),
        ),
        (
            "result-shape",
            handshake(json!({"serverInfo": {"name": "notes"}})),
        ),
        ("version-unsupported", json!({"version": "2099-01-01"})),
    ] {
        assert_legacy_differs([VSCODE, COPILOT], code, script);
    }
}

#[test]
fn vscode_takes_a_null_cursor_for_a_cursor() {
    let script =
        json!({"eras": ["legacy"], "on": {"tools/list": [{"patch_result": {"nextCursor": null}}]}});
    check_puppet(script.clone(), &["--client", VSCODE]).assert_cause("null-cursor");
    check_puppet(script, &["--client", COPILOT]).assert_verdict("connected");
}

#[test]
fn copilot_cli_loses_only_its_probe_to_a_server_that_drops_id_zero() {
    let script = json!({"drops_id_zero": true});
    assert_legacy_differs([COPILOT, "opencode"], "id-zero-ignored", script);
}

#[test]
fn vscode_passes_over_an_extra_member() {
    let script = on("initialize", "patch", json!({"took": 1}));
    assert_legacy_differs([VSCODE, "opencode"], "invalid-jsonrpc", script);
}

#[test]
fn both_offer_a_misshapen_tool() {
    let untitled = json!({"name": "echo", "description": 1, "inputSchema": {"type": "object"}});
    for (code, tool) in [
        ("tool-malformed", untitled),
        ("input-schema-missing", json!({"name": "echo"})),
    ] {
        for client in [VSCODE, COPILOT] {
            let script = on("tools/list", "patch_result", json!({"tools": [tool]}));
            assert_legacy_differs([client, "opencode"], code, script);
        }
    }
}

#[test]
fn copilot_cli_does_not_start_a_server_again_that_its_probe_killed() {
    let script = on("server/discover", "exit", json!(1));
    assert_legacy_differs(["claude-code", COPILOT], "probe-crashes-server", script);
}

#[test]
fn copilot_cli_falls_back_from_a_spoilt_probe_only_to_the_legacy_era() {
    let glued = |era| json!({"eras": [era], "start": [{"stdout": "starting... "}]});
    check_puppet(glued("legacy"), &["--client", COPILOT]).assert_verdict("connected");
    check_puppet(glued("modern"), &["--client", COPILOT]).assert_cause("stdout-noise");
}

#[test]
fn copilot_cli_keeps_long_and_foreign_names_apart() {
    let check = |names: [&str; 2]| {
        let tools = names.map(|name| json!({"name": name, "inputSchema": {"type": "object"}}));
        check_puppet(json!({"tools": tools}), &["--client", COPILOT])
    };
    let long = ["a", "b"].map(|end| "n".repeat(70) + end);
    for names in [
        [long[0].as_str(), &long[1]],
        ["東京", "大阪"],
        ["a.b", "a_b"],
    ] {
        check(names).assert_verdict("connected");
    }
    check(["a.b", "a-b"]).assert_cause("tool-name-collision");
}

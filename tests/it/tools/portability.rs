use serde_json::{Value, json};

use super::{assert_severity, assert_silent, check_tools, tide, tool, with_port};
use crate::support::{Outcome, Sandbox, check_puppet};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

/// The severity of `code`, or `none`.
fn severity<'a>(outcome: &'a Outcome, code: &str) -> &'a str {
    if outcome.codes().contains(&code) {
        outcome.finding(code)["severity"].as_str().unwrap()
    } else {
        "none"
    }
}

fn input(keywords: Value) -> Value {
    let mut entry = tide(json!({}));
    entry["inputSchema"]
        .as_object_mut()
        .unwrap()
        .extend(keywords.as_object().unwrap().clone());
    entry
}

#[test]
fn a_hazard_names_who_refuses_it() {
    let old_output = tide(json!({"outputSchema": {"type": "object", "$schema": DRAFT_7}}));
    let tuple = input(json!({"$schema": DRAFT_7, "properties": {"at": {"items": [{}]}}}));
    for (code, level, who, entry) in [
        (
            "array-without-items",
            "warning",
            "VS Code",
            with_port(json!({"type": "array"})),
        ),
        (
            "root-combinator",
            "warning",
            "Anthropic",
            input(json!({"oneOf": [{}]})),
        ),
        (
            "root-combinator",
            "warning",
            "OpenAI",
            input(json!({"not": {"required": ["a"]}})),
        ),
        (
            "boolean-schema",
            "warning",
            "TypeScript SDK",
            with_port(json!(true)),
        ),
        ("schema-old-draft", "warning", "Anthropic", tuple),
        (
            "property-name-characters",
            "warning",
            "Claude Code",
            tool("tide", json!({"$top": {}})),
        ),
        (
            "pattern-not-portable",
            "warning",
            "TypeScript SDK",
            with_port(json!({"pattern": "(?P<port>a)"})),
        ),
        (
            "pattern-not-portable",
            "warning",
            "OpenAI",
            with_port(json!({"pattern": "\\p{L}"})),
        ),
        (
            "schema-dialect",
            "warning",
            "TypeScript SDK",
            input(json!({"$schema": "https://example.org/mine"})),
        ),
        ("schema-dialect", "note", "Claude Desktop", old_output),
        (
            "schema-outside-gemini",
            "note",
            "Gemini API",
            with_port(json!({"type": "string", "const": "a"})),
        ),
        (
            "parameter-without-type",
            "note",
            "Claude Code",
            with_port(json!({"oneOf": [{"type": "integer"}]})),
        ),
        (
            "tool-name-characters",
            "warning",
            "Claude Desktop",
            tool("tide.get", json!({})),
        ),
        (
            "tool-name-characters",
            "warning",
            "Gemini API",
            tool("3d_tide", json!({})),
        ),
        (
            "tool-name-too-long",
            "warning",
            "OpenAI",
            tool(&"t".repeat(65), json!({})),
        ),
    ] {
        let outcome = check_tools([entry], &[]);
        assert_severity(
            outcome.assert_verdict("connected").assert_says(who),
            code,
            level,
        );
        assert_eq!(outcome.codes(), [code]);
    }
}

#[test]
fn it_is_an_error_only_for_the_users_own_client_on_its_vendors_word() {
    let bare_array = || with_port(json!({"type": "array"}));
    let long_schema = || with_port(json!({"description": "x".repeat(5000)}));
    for (client, code, level, entry) in [
        ("vscode", "array-without-items", "error", bare_array()),
        (
            "vscode",
            "array-without-items",
            "warning",
            with_port(json!({"type": ["array", "null"]})),
        ),
        (
            "claude-code",
            "array-without-items",
            "warning",
            bare_array(),
        ),
        (
            "claude-code",
            "tool-name-too-long",
            "error",
            tool(&"t".repeat(125), json!({})),
        ),
        (
            "claude-code",
            "tool-too-large",
            "warning",
            tide(json!({"description": "x".repeat(5000)})),
        ),
        ("claude-code", "tool-too-large", "none", long_schema()),
        ("codex", "tool-too-large", "warning", long_schema()),
        (
            "codex",
            "schema-without-properties",
            "note",
            tide(json!({"inputSchema": {"type": "object"}})),
        ),
        (
            "claude-desktop",
            "tool-name-characters",
            "warning",
            tool("tide.get", json!({})),
        ),
        (
            "gemini-cli",
            "schema-outside-gemini",
            "none",
            with_port(json!({"const": 1})),
        ),
    ] {
        let outcome = check_tools([entry], &["--client", client]);
        assert_eq!(severity(&outcome, code), level, "{client}: {outcome}");
    }
}

#[test]
fn names_are_judged_after_each_clients_renaming() {
    let clash = check_tools(
        ["tide.get", "tide_get"].map(|name| tool(name, json!({}))),
        &[],
    );
    assert_severity(
        clash.assert_says("mcp_server_tide_get"),
        "tool-name-collision",
        "warning",
    );

    // With `server` in front, 55 characters are too many for Cursor alone.
    let long = check_tools([tool(&"t".repeat(55), json!({}))], &[]);
    assert!(
        long.finding("tool-name-too-long")["message"]
            .as_str()
            .unwrap()
            .ends_with("for Cursor"),
        "{long}"
    );
    assert_silent(&check_tools(
        [
            tool(&"t".repeat(54), json!({})),
            tool("tide-get", json!({})),
        ],
        &[],
    ));
}

#[test]
fn counts_and_pages_have_limits() {
    let many = |number| (0..number).map(|at| tool(&format!("tool_{at}"), json!({})));
    assert_silent(&check_tools(many(100), &[]));
    assert_severity(
        check_tools(many(101), &[]).assert_says("Windsurf"),
        "too-many-tools",
        "warning",
    );

    for client in ["antigravity", "junie"] {
        assert_silent(&check_tools(many(100), &["--client", client]));
        check_tools(many(101), &["--client", client]).finding("too-many-tools");
    }

    let first = json!([{"result": {"tools": [tide(json!({}))], "nextCursor": "2"}}]);
    for (client, level) in [("gemini-cli", "error"), ("claude-code", "warning")] {
        let outcome = check_puppet(
            json!({"on": {"tools/list#1": first, "tools/list#3": first}}),
            &["--client", client],
        );
        assert_severity(
            outcome.assert_says("the others have `echo`"),
            "tools-beyond-first-page",
            level,
        );
    }
}

#[test]
fn the_table_has_only_the_affected_tools_and_clients() {
    let sandbox = Sandbox::new();
    let tools = [
        with_port(json!({"type": "array"})),
        tool("sound", json!({})),
    ];
    let [program, script] = sandbox.puppet("puppet", json!({"tools": tools}));
    let report = sandbox.run(&["check", "--", &program, &script]).stdout;
    let table = report
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let table: Vec<String> = table
        .skip_while(|line| !line.starts_with("tool "))
        .take_while(|line| !line.is_empty())
        .collect();
    assert_eq!(
        table,
        ["tool VS Code OpenAI API", "tide fails fails"],
        "{report}"
    );
}

#[test]
fn the_servers_name_in_a_config_counts_towards_the_limit() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet(
        "puppet",
        json!({"tools": [tool(&"t".repeat(30), json!({}))]}),
    );
    let servers = json!({"s".repeat(31): {"command": program, "args": [script]}});
    let config = sandbox.write("mcp.json", json!({"mcpServers": servers}).to_string());
    let outcome = sandbox.check(&["--config", &config, "--client", "cursor"]);
    assert_severity(
        outcome.assert_says("61 with"),
        "tool-name-too-long",
        "warning",
    );
}

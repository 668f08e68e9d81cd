//! The report formats, and the options for CI.

mod baseline;
mod baseline_lists;
mod brief;
mod options;
mod released;
mod sarif_files;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::{
    privacy::secret,
    support::{BINARY, Outcome, Sandbox},
};

const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "junit", "sarif"];

fn report(sandbox: &Sandbox, format: &str, script: Value, flags: &[&str]) -> Outcome {
    let [program, script] = sandbox.puppet("puppet", script);
    sandbox.run(
        &[
            &["check", "--format", format],
            flags,
            &["--", &program, &script],
        ]
        .concat(),
    )
}

/// A server that says `text` wherever a server can.
fn says_everywhere(text: &str) -> Value {
    let schema =
        json!({"type": "object", "properties": {text: {"type": "array", "default": [text]}}});
    json!({
        "start": [{"stderr": format!("{text}\n")}, {"stdout": format!("{text}\n")}],
        "tools": [{"name": text, "description": text, "inputSchema": schema}],
        "on": {
            "initialize": [{"patch_result": {"serverInfo": {"name": text, "version": text}}}],
            "server/discover": [{"error": {"code": -32601, "message": text, "data": {text: text}}}],
        },
    })
}

#[test]
fn no_format_leaks_a_planted_secret() {
    let [given, argument, stranger] = ["given", "argument", "stranger"].map(secret);
    let password = format!("p@ss\"/{given}");
    let encoded = STANDARD.encode(format!("me:{password}"));
    let in_url: String = url::form_urlencoded::byte_serialize(password.as_bytes()).collect();
    let sandbox = Sandbox::new();
    let home = sandbox.path("home");
    let text =
        format!("{password} {encoded} {in_url} {argument} token={stranger} ann@example.org {home}");
    let [program, script] = sandbox.puppet("puppet", says_everywhere(&text));
    let entry = json!({
        "command": program,
        "args": [script, "--api-key", argument],
        "env": {"DB_PASSWORD": password},
        "tpye": 1,
    });
    let config = sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"notes": entry}}).to_string(),
    );
    let env = format!("DB_PASSWORD={password}");
    for format in FORMATS {
        for target in [
            &["--config", &config][..],
            &[
                "--env",
                &env,
                "--",
                &program,
                &script,
                "--api-key",
                &argument,
            ],
        ] {
            let outcome = sandbox.run(&[&["check", "--format", format], target].concat());
            assert!(
                outcome.status == 1 && outcome.stdout.contains("stdout-noise"),
                "{format}: {outcome}"
            );
            for hidden in [
                &given[..8],
                &given[30..],
                &argument[..8],
                &stranger[..8],
                &encoded[8..20],
                "p@ss",
                "ann@",
                &home,
            ] {
                outcome.assert_hides(hidden);
            }
        }
    }
}

#[test]
fn reports_for_others_hide_the_project() {
    let sandbox = Sandbox::new();
    let script = json!({"start": [{"stdout": format!("in {}\n", sandbox.path("src"))}]});
    for format in FORMATS {
        let shows_project = report(&sandbox, format, script.clone(), &[])
            .stdout
            .contains(sandbox.root.file_name().unwrap().to_str().unwrap());
        assert_eq!(
            shows_project,
            matches!(format, "text" | "json" | "junit"),
            "{format}"
        );
    }
}

#[test]
fn a_servers_markup_stays_text() {
    let script = says_everywhere("<img src=x> ``` ]]> [a](b) \u{1b}[2J \u{202e} |\n# heading");
    for format in FORMATS {
        let shown = report(&Sandbox::new(), format, script.clone(), &[]).stdout;
        assert!(
            shown.contains("img src=x") && !shown.contains(['\u{1b}', '\u{202e}']),
            "{format}: {shown}"
        );
        match format {
            "html" | "junit" => {
                assert!(!shown.contains("<img") && !shown.contains("]]>"), "{shown}")
            }
            "sarif" => assert!(!shown.contains("[a](b)"), "{shown}"),
            "markdown" => assert!(
                shown.contains("````text\n") && shown.contains(r"\<img src=x\>"),
                "{shown}"
            ),
            _ => {}
        }
    }
}

#[test]
fn the_hand_over_has_what_a_bug_report_needs() {
    let script = json!({
        "on": {"tools/call": [{"error": {"code": -32603, "message": "the database is down"}}]},
    });
    let shown = report(&Sandbox::new(), "markdown", script, &["--echo"]).stdout;
    for part in [
        "- **Symptom:** ",
        "- **Last good checkpoint:** tools (1 tool: echo)",
        "- **Who can fix it:** the server's",
        "- **Server:** puppet 1.0.0",
        "- **Transport:** stdio",
        "- **Protocol:** 2026-07-28 (dual)",
        "- **Time:** 20",
        "| 1 | initialize | 1 |",
        "refused, -32603 the database is down |",
        "```sh\nmcptriage check --echo -- ",
    ] {
        assert!(shown.contains(part), "no {part:?} in {shown}");
    }
}

#[test]
fn junit_never_shows_an_untested_layer_as_passed() {
    let failed = report(
        &Sandbox::new(),
        "junit",
        json!({"start": [{"exit": 1}]}),
        &[],
    )
    .stdout;
    assert!(
        failed.contains(r#"tests="7" skipped="6" errors="0" failures="1""#),
        "{failed}"
    );
    let writer = json!({
        "tools": [{"name": "delete_all", "inputSchema": {"type": "object", "properties": {}}}],
    });
    let stopped = report(&Sandbox::new(), "junit", writer, &["--call", "delete_all"]).stdout;
    assert!(
        stopped.contains("<error ") && stopped.contains(r#"type="unsafe-tool""#),
        "{stopped}"
    );
}

#[test]
fn sarif_points_at_the_configs_entry() {
    let sandbox = Sandbox::new();
    let entry = json!({"command": BINARY, "args": ["serve", "--fault", "bad-schema"]});
    let config = sandbox.write(
        "my tools/mcp.json",
        format!("{:#}", json!({"mcpServers": {"echo": entry}})),
    );
    let sarif = sandbox
        .run(&["check", "--format", "sarif", "--config", &config])
        .json;
    let run = &sarif["runs"][0];
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&json!("schema-invalid"), &json!("error"))
    );
    assert!(
        run["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|rule| rule["id"] == result["ruleId"])
    );
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        place["artifactLocation"],
        json!({"uri": "my%20tools/mcp.json", "uriBaseId": "SRCROOT"})
    );
    assert_eq!(place["region"]["startLine"], 3);
}

#[test]
fn json_reports_fit_the_printed_schema() {
    let sandbox = Sandbox::new();
    let validator = jsonschema::validator_for(&sandbox.run(&["schema"]).json).unwrap();
    let broken = sandbox.write("mcp.json", "{\"mcpServers\": {,}}");
    let mut reports = [
        sandbox.check_puppet(json!({}), &["--echo"]).json,
        sandbox.check_puppet(says_everywhere("a b"), &[]).json,
        sandbox.check(&["--config", &broken]).json,
    ];
    for report in &reports {
        validator.validate(report).unwrap();
    }
    reports[0]["servers"][0]["verdict"] = json!("fine");
    assert!(!validator.is_valid(&reports[0]));
}

#[test]
fn each_format_shows_the_checks_of_conform() {
    let sandbox = Sandbox::new();
    let formats = [
        "--format",
        "junit=a.xml",
        "--format",
        "markdown=a.md",
        "--format",
        "html=a.html",
    ];
    sandbox.run(
        &[
            &["conform"][..],
            &formats,
            &["--", BINARY, "serve", "--fault", "bad-schema"],
        ]
        .concat(),
    );
    let junit = sandbox.read("a.xml");
    let mut failed = junit
        .split("<testcase ")
        .filter(|case| case.contains("<failure"))
        .peekable();
    assert!(
        failed.peek().is_some()
            && failed.all(|case| case.starts_with("name=\"spec-schema-valid (")),
        "{junit}"
    );
    assert!(
        sandbox
            .read("a.md")
            .contains("| MUST |  |  |  | failed | failed |")
    );
    assert!(sandbox.read("a.html").contains("MUST · spec-schema-valid"));
}

//! The file under which SARIF puts a finding that has no place of its own.

use serde_json::json;

use crate::support::{Sandbox, puppet_program};

/// The file of each result, without repeats.
fn files(sandbox: &Sandbox, command: &str, words: &[&str]) -> Vec<String> {
    let outcome = sandbox.run(&[&[command, "--format", "sarif"], words].concat());
    let results = outcome.json["runs"][0]["results"].as_array();
    let mut files: Vec<String> = results
        .unwrap_or_else(|| panic!("{outcome}"))
        .iter()
        .map(|result| &result["locations"][0]["physicalLocation"])
        .inspect(|place| assert!(place["region"]["startLine"].is_number()))
        .map(|place| {
            place["artifactLocation"]["uri"]
                .as_str()
                .unwrap()
                .to_owned()
        })
        .collect();
    files.dedup();
    files
}

#[cfg(unix)]
#[test]
fn a_command_has_its_script_unless_that_is_installed() {
    let sandbox = Sandbox::new();
    for program in ["bin/node", "bin/python3", "run.sh"] {
        sandbox.program(program, "#!/bin/sh\nexit 1\n");
    }
    for file in [
        "package.json",
        "src/my server.js",
        "src/notes/__main__.py",
        "node_modules/a/cli.js",
    ] {
        sandbox.write(file, "{}");
    }
    for (file, command) in [
        (
            "src/my%20server.js",
            &["--", "node", "src/my server.js"][..],
        ),
        (
            "src/my%20server.js",
            &["--cwd", "src", "--", "node", "my server.js"],
        ),
        ("src/notes/__main__.py", &["--", "python3", "-m", "notes"]),
        ("run.sh", &["--", "./run.sh"]),
        ("package.json", &["--", "node", "node_modules/a/cli.js"]),
        ("package.json", &["--", "no-such-program"]),
    ] {
        assert_eq!(files(&sandbox, "check", command), [file], "{command:?}");
    }
}

#[test]
fn a_url_has_the_projects_manifest_or_else_its_name() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&["--fault", "bad-schema"]);
    let named = files(&sandbox, "check", &[&served.url]);
    assert!(named[0].starts_with("127.0.0.1"), "{named:?}");
    sandbox.write("go.mod", "");
    assert_eq!(files(&sandbox, "check", &[&served.url]), ["go.mod"]);
    assert_eq!(files(&sandbox, "conform", &[&served.url]), ["go.mod"]);
}

#[test]
fn what_is_analyzed_has_its_own_file() {
    let sandbox = Sandbox::new();
    let script = sandbox.write(
        "s.json",
        json!({"start": [{"stdout": "up\n"}, {"exit": 1}]}).to_string(),
    );
    sandbox.run(&[
        "tap",
        "--record",
        "run.jsonl",
        "--",
        &puppet_program(),
        &script,
    ]);
    assert_eq!(files(&sandbox, "analyze", &["run.jsonl"]), ["run.jsonl"]);
}

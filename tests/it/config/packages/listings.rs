//! A registry's `server.json`.

use super::*;

fn listing(sandbox: &Sandbox, key: &str, items: Value) -> String {
    let content = json!({"name": "com.example/notes", "version": "1.0.0", key: items});
    sandbox.write_json("server.json", content)
}

/// An npm package, with `more` over its members.
fn package(more: Value) -> Value {
    let mut package = json!({
        "registryType": "npm", "identifier": "notes", "version": "1.2.3",
        "transport": {"type": "stdio"},
    });
    for (key, value) in more.as_object().unwrap() {
        package[key] = value.clone();
    }
    package
        .as_object_mut()
        .unwrap()
        .retain(|_, it| !it.is_null());
    package
}

/// Checks one package, with stand-ins for the programs that would download it.
fn check_package(more: Value, flags: &[&str]) -> Outcome {
    let sandbox = stage();
    for runner in ["npx", "uvx", "dnx", "docker"] {
        sandbox.program(&format!("bin/{runner}"), sandbox.read("bin/notes"));
    }
    let file = listing(&sandbox, "packages", json!([package(more)]));
    sandbox.check(&[&["--quick", "--config", &file], flags].concat())
}

#[test]
fn a_remote_has_its_variables_filled_in() {
    let sandbox = stage();
    let served = sandbox.serve(&[]);
    let (start, path) = served.url.rsplit_once('/').unwrap();
    let remote = |variable| {
        let url = format!("{start}/{{path}}");
        json!([{"type": "streamable-http", "url": url, "variables": {"path": variable}}])
    };
    let file = listing(&sandbox, "remotes", remote(json!({"default": path})));
    assert_eq!(
        sandbox.check_named(&file).assert_quiet().results(),
        ["notes connected"]
    );

    listing(&sandbox, "remotes", remote(json!({"isRequired": true})));
    sandbox.check_named(&file).assert_cause("input-needed");
    let sandbox = sandbox.with_env("ENDING", path);
    let given = sandbox.check(&["--quick", "--config", &file, "--input", "path=ENDING"]);
    given.assert_quiet();
}

#[test]
fn the_gates_hold() {
    let sandbox = stage();
    let remotes = json!([{"type": "sse", "url": "https://notes.invalid/sse"}]);
    let outcome = sandbox.check_named(&listing(&sandbox, "remotes", remotes));
    outcome.assert_cause("remote-not-allowed");

    sandbox.program(
        "bin/npx",
        "#!/bin/sh\necho 'npm error code ENOTCACHED' >&2; exit 1\n",
    );
    let unpinned = json!([package(json!({"version": null}))]);
    let outcome = sandbox.check_named(&listing(&sandbox, "packages", unpinned));
    outcome.assert_cause("unpinned-install");
}

#[test]
fn each_kind_of_package_is_run_by_its_runner() {
    let arguments = json!([
        {"type": "positional", "value": "serve"},
        {"type": "named", "name": "--mode", "value": "{a}-{b}", "variables": {"a": {"default": "x"}}},
        {"type": "named", "name": "--port", "description": "Optional."},
    ]);
    let variables = json!([
        {"name": "LEVEL", "default": "info"},
        {"name": "NOTES_TOKEN", "isRequired": true, "isSecret": true},
        {"name": "OPTIONAL"},
    ]);
    for (registry, words) in [
        ("npm", "-y notes@1.2.3"),
        ("pypi", "notes@1.2.3"),
        ("nuget", "notes@1.2.3 --yes --"),
        ("oci", "-e LEVEL -e NOTES_TOKEN notes:1.2.3"),
    ] {
        let more = json!({
            "registryType": registry, "packageArguments": arguments, "environmentVariables": variables,
        });
        let outcome = check_package(more, &[]);
        let starts = outcome.assert_verdict("connected").journal.iter();
        let mut all = starts.filter_map(|start| start["env"]["ARGUMENTS"].as_str());
        let expected = format!("{words} serve --mode x-{{b}}");
        assert!(all.any(|it| it.ends_with(&expected)), "{outcome}");
        assert_eq!(outcome.assert_hides(&token()).env()["LEVEL"], "info");
        assert!(outcome.env().get("OPTIONAL").is_none());
    }
}

#[test]
fn a_required_argument_is_asked_for() {
    let folder = json!({"type": "positional", "valueHint": "folder", "isRequired": true});
    let more = json!({"packageArguments": [folder]});
    assert_eq!(
        check_package(more.clone(), &[])
            .assert_cause("input-needed")
            .starts(),
        0
    );
    let given = check_package(more, &["--input", "folder=NOTES_DIR"]);
    assert_eq!(given.server_arguments(), "-y notes@1.2.3 /srv/notes");
}

#[test]
fn a_package_that_cannot_be_run_from_here_says_so() {
    for more in [
        json!({"registryType": "mcpb"}),
        json!({"registryBaseUrl": "https://packages.invalid"}),
        json!({"transport": {"type": "streamable-http"}}),
    ] {
        let outcome = check_package(more, &[]);
        assert_eq!(
            outcome
                .assert_passes_with("note", "config-unchecked")
                .starts(),
            0
        );
    }
}

#[test]
fn a_fault_has_its_line_and_spares_the_other_servers() {
    for (more, line) in [
        (json!({"version": "^1.2.3"}), "version"),
        (json!({"identifier": "--call"}), "identifier"),
        (json!({"transport": "stdio"}), "transport"),
        (json!({"packageArguments": "-v"}), "packageArguments"),
        (
            json!({"registryType": null, "registry_type": "npm"}),
            "registry_type",
        ),
    ] {
        check_package(more, &[]).assert_cause_at("package-invalid", line);
    }
    let sandbox = stage();
    let served = sandbox.serve(&[]);
    let remotes = ["streamable-http", "http"].map(|it| json!({"type": it, "url": served.url}));
    let outcome = sandbox.check_named(&listing(&sandbox, "remotes", json!(remotes)));
    let expected = [
        "notes-streamable-http connected",
        "notes-http package-invalid",
    ];
    assert_eq!(outcome.results(), expected);
    let empty = sandbox.check_named(&listing(&sandbox, "remotes", json!([])));
    empty.assert_cause("package-invalid");
}

//! Downloads and bridges that need permission.

use serde_json::json;

use super::{die, server_after};
use crate::support::Sandbox;

/// Runners that fail as the real ones do when they are offline with an empty cache, and otherwise
/// record a download.
fn with_empty_caches() -> Sandbox {
    let sandbox = Sandbox::new();
    for (runner, is_offline, says) in [
        (
            "npx",
            r#"[ "$npm_config_offline" = true ]"#,
            "npm error code ENOTCACHED",
        ),
        (
            "pnpm",
            r#"[ "$npm_config_offline" = true ]"#,
            " ERR_PNPM_NO_OFFLINE_META  Failed to resolve",
        ),
        (
            "bunx",
            r#"[ "$1" = --no-install ]"#,
            "error: Stopping because --no-install was passed.",
        ),
        (
            "uvx",
            r#"[ "$UV_OFFLINE" = 1 ]"#,
            "Because notes was not found in the cache",
        ),
        (
            "uv",
            r#"[ "$UV_OFFLINE" = 1 ]"#,
            "Because notes was not found in the cache",
        ),
        (
            "pipx",
            r#"[ "$PIP_NO_INDEX" = 1 ]"#,
            "ERROR: No matching distribution found for notes",
        ),
        (
            "go",
            r#"[ "$GOPROXY" = off ]"#,
            "go: module lookup disabled by GOPROXY=off",
        ),
        (
            "docker",
            r#"echo "$*" | grep -q pull=never"#,
            "docker: Error response from daemon: No such image",
        ),
        ("dnx", "false", ""),
    ] {
        let before = format!(
            "{is_offline} && {}\ncase $* in *version*|*' -c '*) exit 1;; esac\n: > downloaded",
            die(says)
        );
        server_after(&sandbox, &format!("bin/{runner}"), &before);
    }
    sandbox.program("start.sh", "#!/bin/sh\ncd .\nexec npx -y notes\n");
    sandbox
}

fn check(sandbox: &Sandbox, line: &str) -> crate::support::Outcome {
    sandbox.check(&shlex::split(line).unwrap())
}

#[test]
fn nothing_unpinned_is_downloaded() {
    let sandbox = with_empty_caches();
    for line in [
        "npx -y notes@latest",
        "sh -c 'cd . && npx notes'",
        "env A=1 pnpm dlx notes",
        "sh -c 'bunx notes'",
        "uvx notes",
        "uv tool run notes",
        "uv run --with notes server.py",
        "pipx run notes",
        "go run example.com/notes@latest",
        "docker run -i --rm notes",
        "dnx notes --yes",
        "./start.sh",
    ] {
        check(&sandbox, &format!("-- {line}"))
            .assert_cause("unpinned-install")
            .assert_verdict("stopped");
        assert!(!sandbox.root.join("downloaded").exists(), "{line}");
    }
}

#[test]
fn a_pinned_version_or_the_flag_lets_the_download_happen() {
    for line in [
        "-- npx -y notes@1.2.3",
        "-- docker run -i notes:1.2",
        "--allow-install -- uvx notes",
    ] {
        let sandbox = with_empty_caches();
        check(&sandbox, line).assert_clean();
        assert!(sandbox.root.join("downloaded").exists(), "{line}");
    }
}

#[test]
fn a_cached_copy_runs_with_a_warning_that_names_its_version() {
    let sandbox = Sandbox::new();
    server_after(&sandbox, "bin/npx", "");
    // The folder that npm itself makes for this spec.
    let package = "@modelcontextprotocol/server-sequential-thinking";
    let manifest = format!("home/.npm/_npx/de2bd410102f5eda/node_modules/{package}/package.json");
    sandbox.write(&manifest, json!({"version": "1.2.3"}).to_string());
    let outcome = sandbox.check(&["--", "npx", "-y", package]);
    outcome
        .assert_verdict("connected")
        .assert_says(&format!("`{package}@1.2.3`"));
    assert_eq!(
        (
            outcome.finding("unpinned-install")["severity"].as_str(),
            outcome.starts()
        ),
        (Some("warning"), 2)
    );
}

#[test]
fn a_package_of_the_project_and_a_local_image_are_no_downloads() {
    let sandbox = Sandbox::new();
    server_after(&sandbox, "bin/npx", "");
    server_after(&sandbox, "bin/docker", "");
    sandbox.write("node_modules/.bin/tsx", "");
    check(&sandbox, "-- npx tsx server.ts").assert_clean();
    check(&sandbox, "-- docker run -i notes").assert_clean();
}

#[test]
fn a_bridge_needs_permission_for_its_host() {
    let sandbox = Sandbox::new();
    server_after(&sandbox, "bin/npx", "");
    let bridge = "-- npx --registry https://npm.test mcp-remote@1.0.0";
    let outcome = check(&sandbox, &format!("{bridge} https://mcp.test/mcp"));
    outcome
        .assert_cause("remote-not-allowed")
        .assert_says("mcp.test");
    sandbox.write(
        "start.sh",
        "exec npx mcp-remote@1.0.0 https://mcp.test/mcp\n",
    );
    assert_eq!(
        check(&sandbox, "-- sh start.sh")
            .assert_cause("remote-not-allowed")
            .starts(),
        0
    );
    check(
        &sandbox,
        &format!("--allow-host mcp.test {bridge} https://mcp.test/mcp"),
    )
    .assert_clean();
    check(
        &sandbox,
        &format!("{bridge} http://localhost:1/mcp --resource https://mcp.test/"),
    )
    .assert_clean();
    check(&sandbox, "-- npx notes@1.0.0 --api https://mcp.test/").assert_clean();
}

#[test]
fn several_unpinned_servers_share_one_note() {
    let sandbox = Sandbox::new();
    server_after(&sandbox, "bin/npx", "case $* in *version*) exit 1;; esac");
    let entry = |package| json!({"command": "npx", "args": ["-y", package]});
    let servers =
        json!({"mcpServers": {"a": entry("notes"), "b": entry("maps"), "c": entry("mail@1.2.3")}});
    let config = sandbox.write(".mcp.json", servers.to_string());
    let outcome = sandbox.run(&["check", "--quick", "--config", &config]);
    let remarks = outcome.stdout.lines().filter(|line| line.contains("pin"));
    assert_eq!(
        Vec::from_iter(remarks),
        ["warning[unpinned-install] a and b: the command downloads an unpinned version"],
        "{outcome}"
    );
    let verbose = sandbox.run(&["check", "--quick", "--verbose", "--config", &config]);
    let lines = ["| checked notes", "Pin it: `maps@", "| checked mail"];
    assert_eq!(
        lines.map(|line| verbose.stdout.contains(line)),
        [true, true, false],
        "{verbose}"
    );
}

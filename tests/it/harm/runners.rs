//! No package is downloaded without consent. Scripts stand in for the runners; tests/real has the
//! real ones.

#![cfg(unix)]

use serde_json::json;

use crate::support::{Outcome, Sandbox};

/// Shell code that sets `offline` as the real runners do: the last option wins, and any option
/// beats a variable.
const OPTIONS: &str = r#"
for word; do
  case $word in
    --offline | --no-install | --cached-only | --pull=never) offline=1;;
    --no-offline | --offline=false | --config.offline=false | --pull=always) offline=;;
  esac
done"#;

/// Runners with empty caches, or with a copy of everything if the file `cached` exists. Each notes
/// its downloads.
fn with_runners() -> Sandbox {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let [mark, cached] = ["downloaded", "cached"].map(|name| sandbox.path(name));
    for (names, variable, complaint) in [
        (
            "npx npm",
            "$npm_config_offline",
            "npm error code ENOTCACHED",
        ),
        (
            "pnpm pnx",
            "$pnpm_config_offline",
            "Failed to resolve notes@latest in package mirror",
        ),
        (
            "uvx uv pipx",
            "$UV_OFFLINE",
            "Because notes was not found in the cache",
        ),
        (
            "bunx",
            "",
            "error: Stopping because --no-install was passed.",
        ),
        (
            "deno",
            "",
            "npm package not found in cache, --cached-only is specified.",
        ),
        (
            "jbang",
            "",
            "jbang is in offline mode, no remote access permitted",
        ),
        (
            "docker",
            "",
            "docker: Error response from daemon: No such image",
        ),
        ("dotnet yarn bun", "", ""),
    ] {
        let text = format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && exit 1\ncase \"{variable}\" in 1 | true) offline=1;; esac{OPTIONS}\n\
             [ \"$offline\" ] || echo \"$*\" >> '{mark}'\n\
             case $* in *' -c import '*) exit 1;; esac\n\
             if [ \"$offline\" ] && [ ! -e '{cached}' ]; then echo '{complaint}' >&2; exit 1; fi\n\
             exec '{program}' '{script}'\n"
        );
        for name in names.split(' ') {
            sandbox.program(&format!("bin/{name}"), &text);
        }
    }
    sandbox.program("bin/with-secrets", "#!/bin/sh\nshift\nexec \"$@\"\n");
    sandbox.program("forward.sh", "#!/bin/sh\nexec npx \"$@\"\n");
    sandbox.program(
        "variable.sh",
        "#!/bin/sh\nname=notes\nexec npx -y \"$name\"\n",
    );
    sandbox.program("bun.sh", "#!/bin/sh\nexec bunx notes\n");
    sandbox.program("bin/notes-mcp", "#!/bin/sh\nexec npx -y notes\n");
    sandbox.write("sourced.sh", "npx -y notes\n");
    sandbox.program("online.sh", "#!/bin/sh\nUV_OFFLINE=0 exec uvx notes\n");
    let script = |spec| {
        format!(
            "#!/usr/bin/env -S uv run --script\n# /// script\n# dependencies = [\n#   '{spec}',\n# \
             ]\n# ///\n"
        )
    };
    sandbox.program("floating.py", script("notes>=1"));
    sandbox.program("pinned.py", script("notes==1.0"));
    sandbox.write("locked.py", script("notes"));
    sandbox.write("locked.py.lock", "");
    sandbox.write("floating.txt", "# tools\nmaps==1.0\nnotes\n");
    sandbox.write("pinned.txt", "notes==1.0 \\\n    --hash=sha256:00\n");
    sandbox
}

fn check(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.check(&shlex::split(&format!("--quick {line}")).unwrap())
}

fn has_downloaded(sandbox: &Sandbox) -> bool {
    std::fs::remove_file(sandbox.root.join("downloaded")).is_ok()
}

#[track_caller]
fn assert_stopped(lines: &[&str]) {
    let sandbox = with_runners();
    for line in lines {
        let outcome = check(&sandbox, line);
        assert!(!has_downloaded(&sandbox), "{line}");
        outcome
            .assert_cause("unpinned-install")
            .assert_verdict("stopped");
    }
}

#[test]
fn no_option_hides_the_package() {
    assert_stopped(&[
        "-- npx -y -f notes",
        "-- npm exec notes@1.0.0 --package other",
        "-- uvx -b ./pinned.txt notes",
        "-- uv run --no-group dev --with notes server.py",
        "-- uvx --next-year ./pinned.txt notes",
        "-- npx -y --next-year helper@1.0.0 notes",
        "-- docker run -i --next-year notes serve:1",
    ]);
}

#[test]
fn no_spelling_or_wrapper_hides_the_runner() {
    assert_stopped(&[
        "-- deno -A npm:notes",
        "-- deno x -y notes",
        "-- pnx notes",
        "-- jbang notes@acme",
        "-- dotnet tool exec Notes --yes",
        "-- nice -n 1 bunx notes",
        "-- with-secrets --prod npx notes",
        "-- sh -c 'sh -c \"npx notes\"'",
        "-- sh -c 'npx a </dev/null; exec bunx b'",
        "-- ./forward.sh -y notes",
        "-- env ./variable.sh",
        "-- ./bun.sh",
        "-- npx -y gateway@1.0.0 --stdio 'npx notes'",
        "-- npx -y logger@1.0.0 npx -y notes",
    ]);
}

#[test]
fn a_script_is_read_however_it_is_started() {
    assert_stopped(&[
        "-- timeout 60 notes-mcp",
        "-- nice notes-mcp",
        "-- sh -c '. ./sourced.sh'",
        "-- sh -c './forward.sh a@1.0.0 </dev/null; ./forward.sh notes'",
        "-- with-secrets prod notes-mcp",
        "-- with-secrets prod bunx notes",
    ]);
}

#[test]
fn a_runner_is_held_though_the_shell_computes_its_name_or_its_package() {
    let sandbox = with_runners();
    for path in ["inner.sh", "tools/inner.sh"] {
        sandbox.program(path, "#!/bin/sh\nexec uvx notes\n");
    }
    for script in [
        "exec $(which npx) -y notes",
        r#"exec "$(command -v npx)" -y notes"#,
        "exec `which uvx` notes",
        "runner=npx; exec $runner notes",
        "for runner in npx uvx; do exec $runner notes; done",
        "line='npx -y notes'; exec $line",
        r#"run() { exec npx "$@"; }; run -y notes"#,
        r#"run() { exec "$@"; }; run uvx notes"#,
        r#"set -- -y notes; exec npx "$@""#,
        r#"exec "$(dirname "$0")/inner.sh""#,
    ] {
        sandbox.program("tools/start.sh", format!("#!/bin/sh\n{script}\n"));
        for command in [
            &["./tools/start.sh", "/data"][..],
            &["sh", "-c", script, "./start.sh"],
        ] {
            let outcome = sandbox.check(&[&["--quick", "--"], command].concat());
            assert!(!has_downloaded(&sandbox), "{script}");
            outcome.assert_cause("unpinned-install");
        }
    }
}

#[test]
fn installing_or_creating_is_a_download_too() {
    assert_stopped(&[
        "-- npm create notes",
        "-- npm init notes",
        "-- pnpm create notes",
        "-- yarn create notes",
        "-- bun create notes",
        "-- pnpm add notes",
        "-- bun add notes",
        "-- uv add notes",
        "-- yarn global add notes",
        "-- docker pull notes",
    ]);
}

#[test]
fn a_script_that_only_names_a_runner_is_started() {
    let sandbox = with_runners();
    sandbox.write(
        "library.sh",
        "upgrade() {\n  bun add -g notes\n  npm install -g npm\n}\n",
    );
    for script in [
        "for t in node bunx uvx npx; do command -v $t >/dev/null; done",
        "usage() {\ncat <<EOF\nIt's run with:\n  bunx notes\n  npx -y notes\nEOF\n}",
        "hint='or run npx -y notes'; other='npx -y notes'",
        "die() { exit 1; }; true || die install npx first",
        ". ./library.sh",
    ] {
        sandbox.program(
            "start.sh",
            format!("#!/bin/sh\n{script}\nexec npx -y notes@1.2.3\n"),
        );
        assert_eq!(
            check(&sandbox, "-- ./start.sh")
                .assert_verdict("connected")
                .codes(),
            [""; 0],
            "{script}"
        );
    }
}

#[test]
fn packages_that_a_file_lists_count_too() {
    assert_stopped(&[
        "-- uv run floating.py",
        "-- pipx run floating.py",
        "-- ./floating.py",
        "-- uvx --with-requirements floating.txt notes==1.0",
    ]);
}

#[test]
fn nothing_in_the_command_undoes_the_offline_mode() {
    assert_stopped(&[
        "-- npx --offline=false notes",
        "-- pnpm dlx --config.offline=false notes",
        "-- uvx --no-offline notes",
        "--env UV_OFFLINE=0 -- uvx notes",
        "-- env npm_config_offline=false npx notes",
        "-- env -i ./bin/npx notes",
        "-- env -u UV_OFFLINE pipx run notes",
        "-- sh -c 'export UV_OFFLINE=0; uvx notes'",
        "-- ./online.sh",
        "-- docker run -i --pull=always notes",
    ]);
}

#[test]
fn a_source_that_the_offline_mode_misses_is_not_started() {
    let sandbox = with_runners();
    for line in [
        "npx acme/notes",
        "pnpm dlx https://a.test/notes.tgz",
        "deno x jsr:@acme/notes",
    ] {
        let outcome = check(&sandbox, &format!("-- {line}"));
        outcome
            .assert_cause("unpinned-install")
            .assert_says("even when it is told to stay offline");
        assert_eq!(outcome.starts(), 0, "{line}");
    }
}

#[test]
fn an_unknown_option_is_named_and_its_value_is_not() {
    let outcome = check(&with_runners(), "-- uvx --next-year cpu notes==1.0");
    outcome
        .assert_cause("unpinned-install")
        .assert_says("`--next-year` is not a known option of `uvx`");
    assert!(
        !outcome
            .finding("unpinned-install")
            .to_string()
            .contains("cpu"),
        "{outcome}"
    );
}

#[test]
fn what_is_pinned_or_allowed_is_downloaded() {
    let sandbox = with_runners();
    for line in [
        "-- npx -y --min-release-age 7 notes@1.2.3 --port 1",
        "-- uvx --torch-backend cpu --refresh notes==1.0",
        "-- pnpm dlx --allow-build esbuild notes@1.0.0",
        "-- dotnet dnx Notes --version 1.0.0 --yes",
        "-- npx github:acme/notes#0123abcd",
        "-- ./forward.sh -y notes@1.2.3",
        "-- with-secrets prod bunx notes@1.2.3",
        "-- npx -y notes@1.2.3 --runner npx --mode x",
        "-- npx -y shell@1.2.3 ls cat npx git",
        "-- npx -y --@acme:registry=http://127.0.0.1:1 @acme/notes@1.2.3",
        "-- sh -c '$(which npx) -y notes@1.2.3'",
        "-- pnpm add -D notes@1.2.3",
        "-- bun install --frozen-lockfile",
        "-- docker pull notes:1.2",
        "-- uv run pinned.py",
        "-- uv run locked.py",
        "-- uvx --with-requirements pinned.txt notes==1.0",
        "--allow-install -- uvx --next-year value notes",
    ] {
        assert_eq!(
            check(&sandbox, line).assert_verdict("connected").codes(),
            [""; 0],
            "{line}"
        );
        assert!(has_downloaded(&sandbox), "{line}");
    }
}

#[test]
fn a_cached_copy_runs_offline_with_a_warning() {
    let sandbox = with_runners();
    sandbox.write("cached", "");
    for line in [
        "uvx --no-offline notes",
        "env -i ./bin/npx notes",
        "npx --next-year a notes",
        "uv run floating.py",
    ] {
        let outcome = check(&sandbox, &format!("-- {line}"));
        assert_eq!(
            outcome
                .assert_verdict("connected")
                .finding("unpinned-install")["severity"],
            "warning",
            "{line}"
        );
        assert!(!has_downloaded(&sandbox), "{line}");
    }
}

#[test]
fn a_server_that_only_names_a_runner_gets_its_arguments_whole() {
    let sandbox = with_runners();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    sandbox.program(
        "bin/shell-server",
        format!("#!/bin/sh\necho \"$*\" > arguments\nexec '{program}' '{script}'\n"),
    );
    for wrapper in ["", "nice -n 1", "with-secrets prod"] {
        for arguments in [
            "--allow bunx node",
            "git bunx node",
            "ls dnx cat",
            "run -- docker run notes",
        ] {
            check(&sandbox, &format!("-- {wrapper} shell-server {arguments}")).assert_clean();
            assert_eq!(
                std::fs::read_to_string(sandbox.path("arguments"))
                    .unwrap()
                    .trim(),
                arguments
            );
        }
    }
}

#[test]
fn a_runner_that_is_missing_is_no_download() {
    check(&with_runners(), "-- ./bin/dnx Notes --yes").assert_cause("command-not-found");
}

#[test]
fn the_other_commands_download_nothing_either() {
    let sandbox = with_runners();
    for command in ["conform", "inspect --method tools/list"] {
        for runner in ["uvx --no-offline notes", "dotnet dnx Notes"] {
            let outcome = sandbox.run(&shlex::split(&format!("{command} -- {runner}")).unwrap());
            assert!(outcome.to_string().contains("--allow-install"), "{outcome}");
            assert!(!has_downloaded(&sandbox), "{command} {runner}");
        }
    }
}

#[test]
fn a_trial_downloads_nothing() {
    let sandbox = with_runners();
    let entry = json!({"command": "cmd", "args": ["/c", "npx", "-y", "-f", "notes"]});
    let config = sandbox.write(
        ".mcp.json",
        json!({"mcpServers": {"notes": entry}}).to_string(),
    );
    let outcome = sandbox.check(&["--config", &config]);
    outcome.assert_says("could not be tried without a download");
    assert!(!has_downloaded(&sandbox), "{outcome}");
}

//! `undo`.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    path::PathBuf,
    process::Stdio,
};

use serde_json::{Value, json};

use crate::config::stage::*;
use crate::support::{Outcome, Sandbox};

const STATE: &str = "home/.local/state/mcptriage/undo";
const CLAUDE_JSON: &str = "home/.claude.json";

fn broken(file: &str) -> String {
    config(file, r#""command": "notes -v""#)
}

#[track_caller]
fn fix(sandbox: &Sandbox, files: &[&str]) {
    let mut words = vec!["--quick", "--fix", "--yes"];
    words.extend(files.iter().flat_map(|file| ["--config", file]));
    let outcome = sandbox.check(&words);
    assert_eq!(outcome.status, 0, "{outcome}");
}

#[track_caller]
fn undo(sandbox: &Sandbox, status: i32, says: &str) -> Outcome {
    let outcome = sandbox.run(&["undo"]);
    let is_said = outcome.stdout.contains(says) || outcome.stderr.contains(says);
    assert!(outcome.status == status && is_said, "{outcome}");
    outcome
}

/// A sandbox in which `text` has been fixed.
fn fixed(file: &str, text: &str) -> Sandbox {
    let sandbox = stage();
    sandbox.write(file, text);
    fix(&sandbox, &[file]);
    assert_ne!(sandbox.read(file), text);
    sandbox
}

fn files_in(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.path(folder)).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Changes a JSON file as Claude Code does, which writes all of it anew.
fn rewrite(sandbox: &Sandbox, file: &str, change: impl FnOnce(&mut Value)) {
    let mut content: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    change(&mut content);
    sandbox.write(file, format!("{content:#}"));
}

#[test]
fn every_round_and_file_of_one_fix_is_put_back_with_its_links_and_mode() {
    let sandbox = stage();
    let twice_broken = "\u{feff}{\r\n\t\"servers\": {\"notes\": {\"command\": \"notes -v\",}}\r\n}";
    let real = sandbox.write("dotfiles/mcp.json", twice_broken);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, sandbox.path(CLAUDE)).unwrap();
    let desktop = sandbox.write(DESKTOP, broken(DESKTOP));
    fs::hard_link(desktop, sandbox.path("twin")).unwrap();
    fix(&sandbox, &[CLAUDE, DESKTOP]);

    let preview = sandbox.run(&["undo", "--dry-run"]);
    assert_eq!(preview.stdout.matches("restored").count(), 2, "{preview}");
    assert_ne!(sandbox.read(CLAUDE), twice_broken);

    undo(&sandbox, 0, DESKTOP);
    assert_eq!(sandbox.read("dotfiles/mcp.json"), twice_broken);
    assert!(sandbox.root.join(CLAUDE).is_symlink());
    assert_eq!(fs::metadata(real).unwrap().mode() & 0o777, 0o640);
    assert_eq!(sandbox.read("twin"), broken(DESKTOP));
    assert_eq!(sandbox.read(DESKTOP), broken(DESKTOP));
    assert!(!sandbox.root.join(STATE).join("1").exists());
    undo(&sandbox, 0, "Nothing to undo");
}

#[test]
fn a_scripts_mode_and_line_endings_are_put_back_unless_it_was_edited() {
    const SCRIPT: &str = "#!/bin/sh\r\nexec notes # serve\r\n";
    for is_edited in [false, true] {
        let sandbox = stage();
        let script = sandbox.write("serve.sh", SCRIPT);
        fs::set_permissions(&script, fs::Permissions::from_mode(0o644)).unwrap();
        sandbox.write(CLAUDE, config(CLAUDE, &format!(r#""command": "{script}""#)));
        fix(&sandbox, &[CLAUDE]);
        let expected = if is_edited {
            let edited = sandbox.read("serve.sh") + "# mine\n";
            sandbox.write("serve.sh", &edited);
            undo(&sandbox, 1, "edited since");
            (edited, true)
        } else {
            undo(&sandbox, 0, "serve.sh");
            (SCRIPT.to_owned(), false)
        };
        let is_executable = fs::metadata(script).unwrap().mode() & 0o100 != 0;
        assert_eq!((sandbox.read("serve.sh"), is_executable), expected);
    }
}

#[test]
fn what_the_client_has_written_since_is_kept() {
    let entries = [
        json!({"mcpServers": {"notes": {"command": "notes -v"}}}),
        json!({"mcpServers": {"other": {"command": "notes"}}, "notes": {"command": "notes", "args": []}}),
    ];
    // The second size is that of a file whose bulk is left unread.
    for (mut content, prompts) in entries.into_iter().zip([1, 40_000]) {
        content["projects"] =
            json!({"/a": {"history": vec![json!({"display": "hello"}); prompts]}});
        let sandbox = fixed(CLAUDE_JSON, &format!("{content:#}"));
        let use_client = |content: &mut Value| {
            content["numStartups"] = 7.into();
            content["projects"]["/a"]["history"][0] = "newer".into();
            content["mcpServers"]["added"] = json!({"command": "added"});
        };
        rewrite(&sandbox, CLAUDE_JSON, use_client);
        undo(&sandbox, 0, "later changes");
        use_client(&mut content);
        let restored: Value = serde_json::from_str(&sandbox.read(CLAUDE_JSON)).unwrap();
        assert!(restored == content);
    }
}

#[test]
fn after_a_later_change_the_syntax_stays_corrected_and_the_rest_is_put_back() {
    let text = r#"{"mcpServers": {"notes": {"command": "notes -v"},}}"#;
    let sandbox = fixed(CLAUDE_JSON, text);
    rewrite(&sandbox, CLAUDE_JSON, |it| it["numStartups"] = 7.into());
    undo(&sandbox, 0, "correction of its syntax");
    let restored: Value = serde_json::from_str(&sandbox.read(CLAUDE_JSON)).unwrap();
    let expected = json!({"mcpServers": {"notes": {"command": "notes -v"}}, "numStartups": 7});
    assert_eq!(restored, expected);
}

#[test]
fn an_entry_from_the_first_of_two_blocks_is_never_lost() {
    let text = r#"{"mcpServers": {"first": {"command": "notes"}},
        "mcpServers": {"second": {"command": "notes"}}}"#;
    let sandbox = fixed(CLAUDE_JSON, text);
    rewrite(&sandbox, CLAUDE_JSON, |it| it["numStartups"] = 7.into());
    undo(&sandbox, 1, "edited since");
    assert!(sandbox.read(CLAUDE_JSON).contains("first"));
}

#[test]
fn a_large_file_keeps_every_byte_of_its_bulk_through_several_rounds() {
    let project = json!({"mcpServers": {}, "history": vec!["é".repeat(100); 5]});
    let projects = (0..1200).map(|number| (format!("/p{number}"), project.clone()));
    let mut content = json!({"projects": projects.collect::<serde_json::Map<_, _>>()});
    content["projects"]["/p1199"]["mcpServers"]["far"] = json!({"command": "notes"});
    content["mcpServers"] = json!({"notes": {"command": "cmd", "args": ["/c", "notes"]}});
    let valid = format!("{content:#}");
    let (bulk, _) = valid.rsplit_once("\"mcpServers\"").unwrap();
    let text = format!("{},}}", valid.trim_end_matches('}'));
    let sandbox = fixed(CLAUDE_JSON, &text);
    let written = sandbox.read(CLAUDE_JSON);
    assert!(written.starts_with(bulk) && !written.contains("cmd"));
    let listed = sandbox.run(&["list"]);
    assert!(listed.stdout.contains("only used in /p1199"), "{listed}");
    undo(&sandbox, 0, "restored");
    assert!(sandbox.read(CLAUDE_JSON) == text);
}

#[test]
fn the_layout_and_comments_around_a_later_edit_are_kept() {
    let cases = [
        (
            CODEX,
            "[mcp_servers.notes]\ncommand = 'notes -v' # why\n",
            "model = 'm' # new\n",
        ),
        (
            CODEX,
            "\n[mcp-servers.notes]\ncommand = 'notes'\n",
            "model = 'm'\n",
        ),
        (
            VSCODE,
            "{\"servers\": {\n\t\"notes\": {\"command\":  \"notes -v\"},\n}}",
            "// new\n",
        ),
        (
            GOOSE,
            "extensions:\n  notes:\n    command: notes # why\n",
            "GOOSE_MODEL: m\n",
        ),
    ];
    for (file, text, added) in cases {
        let sandbox = fixed(file, text);
        sandbox.write(file, format!("{added}{}", sandbox.read(file)));
        undo(&sandbox, 0, "later changes");
        assert_eq!(sandbox.read(file), format!("{added}{text}"));
    }
}

#[test]
fn an_entry_that_was_edited_since_is_left_and_costs_no_other_file() {
    let edits = [
        ("\"-v\"", "\"-q\"", "`servers.notes` has been edited"),
        (
            "\"args\"",
            "/* mine */ \"args\"",
            "`servers.notes` has been edited",
        ),
        ("\"servers\":", "\"servers\"", "does not parse"),
    ];
    for (old, new, says) in edits {
        let sandbox = stage();
        for file in [VSCODE, CLAUDE] {
            sandbox.write(file, broken(file));
        }
        fix(&sandbox, &[VSCODE, CLAUDE]);
        let as_fixed = sandbox.read(VSCODE);
        let edited = as_fixed.replace(old, new);
        sandbox.write(VSCODE, &edited);
        let outcome = undo(&sandbox, 1, says);
        assert!(outcome.stdout.contains(".bak"), "{outcome}");
        assert_eq!(sandbox.read(VSCODE), edited);
        assert_eq!(sandbox.read(CLAUDE), broken(CLAUDE));

        sandbox.write(VSCODE, as_fixed);
        undo(&sandbox, 0, "restored");
        assert_eq!(sandbox.read(VSCODE), broken(VSCODE));
    }
}

#[test]
fn each_undo_goes_one_run_back_and_an_idle_fix_is_none() {
    let sandbox = fixed(CLAUDE, &broken(CLAUDE));
    sandbox.write(CURSOR, broken(CURSOR));
    fix(&sandbox, &[CURSOR]);
    fix(&sandbox, &[CURSOR]);
    undo(&sandbox, 0, "Another `undo` would take back");
    assert_eq!(sandbox.read(CURSOR), broken(CURSOR));
    assert_ne!(sandbox.read(CLAUDE), broken(CLAUDE));
    undo(&sandbox, 0, CLAUDE);
    assert_eq!(sandbox.read(CLAUDE), broken(CLAUDE));
}

#[test]
fn a_run_that_cannot_be_undone_changes_nothing_and_can_be_skipped() {
    let journal = format!("{STATE}/2/journal.json");
    type Damage<'a> = &'a dyn Fn(&Sandbox);
    let damages: [(Damage, i32, &str); 5] = [
        (&|it| drop(it.write(&journal, "{\"vers")), 2, "is damaged"),
        (
            &|it| drop(it.write(&journal, r#"{"version": 2}"#)),
            2,
            "has version 2",
        ),
        (
            &|it| fs::remove_file(it.path(&journal)).unwrap(),
            2,
            "cannot be read",
        ),
        (
            &|it| {
                let files = files_in(it, &format!("{STATE}/2")).into_iter();
                for copy in files.filter(|file| file.extension().is_some_and(|end| end == "bak")) {
                    fs::write(copy, "{}").unwrap();
                }
            },
            1,
            "backup is missing or damaged",
        ),
        (
            &|it| fs::remove_file(it.path(CURSOR)).unwrap(),
            1,
            "no longer exists",
        ),
    ];
    for (damage, status, says) in damages {
        let sandbox = fixed(CLAUDE, &broken(CLAUDE));
        sandbox.write(CURSOR, broken(CURSOR));
        fix(&sandbox, &[CURSOR]);
        damage(&sandbox);
        let contents = || [CLAUDE, CURSOR].map(|file| fs::read(sandbox.path(file)).ok());
        let before = contents();
        undo(&sandbox, status, says);
        assert_eq!(sandbox.run(&["undo", "--skip"]).status, 0);
        assert_eq!(contents(), before);
        undo(&sandbox, 0, "restored");
        assert_eq!(sandbox.read(CLAUDE), broken(CLAUDE));
    }
}

#[test]
fn a_write_that_was_cut_short_is_repaired() {
    let old = broken(CLAUDE);
    let sandbox = fixed(CLAUDE, &old);
    let torn = format!("{old}{}", &sandbox.read(CLAUDE)[old.len()..]);
    sandbox.write(CLAUDE, torn);
    undo(&sandbox, 1, "edited since");

    let draft = sandbox.write(".mcptriage-draft-aB3xYz", "half");
    rewrite(&sandbox, &format!("{STATE}/1/journal.json"), |journal| {
        journal["steps"][0]["is_finished"] = false.into();
    });
    undo(&sandbox, 0, "restored");
    assert_eq!(sandbox.read(CLAUDE), old);
    assert!(!fs::exists(draft).unwrap());
}

#[test]
fn runs_at_the_same_time_can_each_be_undone() {
    let sandbox = stage();
    let files: Vec<_> = (0..4).map(|number| format!("{number}/.mcp.json")).collect();
    let start = |words: &[&str]| {
        let mut command = sandbox.command();
        command
            .args(words)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command.spawn().unwrap()
    };
    for file in &files {
        sandbox.write(file, broken(CLAUDE));
    }
    for is_undo in [false, true] {
        let runs = files.iter().map(|file| match is_undo {
            true => start(&["undo"]),
            false => start(&["check", "--quick", "--fix", "--yes", "--config", file]),
        });
        for mut run in runs.collect::<Vec<_>>() {
            assert!(run.wait().unwrap().success());
        }
        for file in &files {
            assert_eq!(sandbox.read(file) == broken(CLAUDE), is_undo);
        }
    }
}

#[test]
fn backups_are_private_and_few() {
    let sandbox = stage();
    let state = sandbox.path("state");
    let sandbox = sandbox.with_env("XDG_STATE_HOME", &state);
    undo(&sandbox, 0, "Nothing to undo");
    assert!(!fs::exists(&state).unwrap());
    for _ in 0..12 {
        sandbox.write(CLAUDE, broken(CLAUDE));
        fix(&sandbox, &[CLAUDE]);
    }
    let mut runs = files_in(&sandbox, "state/mcptriage/undo");
    runs.retain(|path| path.is_dir());
    assert_eq!(runs.len(), 10);
    let mut private = files_in(&sandbox, "state/mcptriage/undo/12");
    private.retain(|path| path.extension().is_some());
    assert_eq!(private.len(), 3);
    for path in private.iter().chain(&runs) {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_moved_server_stays_in_its_new_file_until_the_old_one_takes_it_back() {
    const UNREAD: &str = "home/.claude/mcp.json";
    let sandbox = stage();
    let text = r#"{"mcpServers": {"notes": {"command": "notes"}}}"#;
    sandbox.write(UNREAD, text);
    fix(&sandbox, &[]);
    let emptied = sandbox.read(UNREAD);
    fs::remove_file(sandbox.path(UNREAD)).unwrap();
    let preview = sandbox.run(&["undo", "--dry-run"]);
    assert_eq!(preview.stdout.matches("  left ").count(), 2, "{preview}");
    undo(&sandbox, 1, "cannot be put back");
    assert!(sandbox.read(CLAUDE_JSON).contains("notes"));

    sandbox.write(UNREAD, emptied);
    undo(&sandbox, 0, "removed");
    assert_eq!(sandbox.read(UNREAD), text);
}

#[test]
fn the_record_of_a_wrap_is_kept_for_as_long_as_the_tap_stands() {
    let sandbox = stage();
    let unwrapped = config(CURSOR, r#""url": "http://127.0.0.1:1/mcp""#);
    sandbox.write(CURSOR, &unwrapped);
    assert_eq!(sandbox.run(&["tap", "--wrap", "notes", "--yes"]).status, 0);
    let is_kept_after = |fixes| {
        for _ in 0..fixes {
            sandbox.write(CLAUDE, broken(CLAUDE));
            fix(&sandbox, &[CLAUDE]);
        }
        sandbox.root.join(STATE).join("1").exists()
    };
    assert!(is_kept_after(10));
    sandbox.write(CURSOR, unwrapped);
    assert!(!is_kept_after(1));
}

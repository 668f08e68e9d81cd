//! The report on several servers: the rows, the remarks and the list of what to do.

use serde_json::{Map, Value, json};

use crate::support::{BINARY, Outcome, Sandbox};

const CURSOR: &str = "home/.cursor/mcp.json";
const GEMINI: &str = "home/.gemini/settings.json";
const CLAUDE: &str = "home/.claude.json";

/// A sandbox in which `notes` is a healthy server.
fn stage() -> Sandbox {
    let sandbox = Sandbox::new().at_default_width();
    sandbox.program("bin/notes", format!("#!/bin/sh\nexec '{BINARY}' serve\n"));
    sandbox
}

fn write(sandbox: &Sandbox, file: &str, servers: Value) {
    let config = json!({"mcpServers": servers});
    sandbox.write(file, serde_json::to_string_pretty(&config).unwrap());
}

fn numbered(prefix: &str, count: usize, entry: impl Fn(usize) -> Value) -> Map<String, Value> {
    (0..count)
        .map(|n| (format!("{prefix}{n}"), entry(n)))
        .collect()
}

/// The numbered items, each on one line.
fn items(outcome: &Outcome) -> Vec<String> {
    let (_, list) = outcome.stdout.split_once("What to do\n").unwrap();
    let (list, _) = list.rsplit_once("\n\n").unwrap();
    let number = regex_lite::Regex::new(r"(?m)^ *\d+\. ").unwrap();
    let items = number.split(list).skip(1);
    items
        .map(|item| item.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

fn widest(outcome: &Outcome) -> usize {
    let widths = outcome.stdout.lines().map(textwrap::core::display_width);
    widths.max().unwrap()
}

#[test]
fn one_fault_in_three_clients_is_one_item_with_each_place() {
    let sandbox = stage();
    let ghost = json!({"command": "no-such-program"});
    write(&sandbox, GEMINI, json!({"ghost": ghost}));
    write(&sandbox, CLAUDE, json!({"ghost": ghost}));
    let others = json!({"command": "other-program"});
    write(&sandbox, CURSOR, json!({"other": others, "ghost": ghost}));
    let outcome = sandbox.run(&["check", "--yes"]);
    let items = items(&outcome);
    assert_eq!(items.len(), 2, "{outcome}");
    let item = items.iter().find(|item| item.contains("ghost")).unwrap();
    for place in ["settings.json:3", ".claude.json:3", "mcp.json:6"] {
        assert!(item.contains(place), "{outcome}");
    }
    assert!(!item.contains("other") && !item.contains("--fix"), "{item}");
    assert!(
        outcome.stdout.ends_with("next: mcptriage check --yes\n"),
        "{outcome}"
    );
}

#[test]
fn fix_does_what_the_list_says_and_no_more() {
    let sandbox = stage();
    let servers = json!({
        "ghost": {"command": "no-such-program"},
        "joined": {"command": "notes -v"},
    });
    write(&sandbox, CURSOR, servers);
    let before = items(&sandbox.run(&["check", "--yes"]));
    assert!(
        before[0].starts_with("joined") && before[0].contains("`--fix` does this"),
        "{before:?}"
    );
    let after = items(&sandbox.run(&["check", "--yes", "--fix"]));
    assert_eq!(after, before[1..]);
}

#[test]
fn sound_entries_that_a_fault_takes_with_it_are_part_of_its_item() {
    let sandbox = stage();
    sandbox.write(
        "home/.codex/config.toml",
        "[mcp_servers.sound]\ncommand = 'notes'\n[mcp_servers.wrong]\ncommand = 7\n",
    );
    let outcome = sandbox.run(&["check", "--yes"]);
    let [item] = &items(&outcome)[..] else {
        panic!("{outcome}")
    };
    assert!(
        item.starts_with("wrong") && item.contains("keeps sound from loading"),
        "{item}"
    );
}

#[test]
fn thirty_entries_with_ten_faults_to_mend_by_hand_fit_a_page() {
    let sandbox = stage();
    let mut servers = numbered(
        "sound",
        20,
        |n| json!({"command": "notes", "args": [n.to_string()]}),
    );
    servers.extend(numbered("broken", 10, |n| {
        let complaint = format!("echo 'the index of shelf {n} is damaged beyond repair' >&2");
        let script = format!("#!/bin/sh\n{complaint}; exit 1\n");
        json!({"command": sandbox.program(&format!("bin/broken{n}"), script)})
    }));
    write(&sandbox, CURSOR, servers.into());
    let outcome = sandbox.run(&["check", "--yes", "--quick"]);
    let items = items(&outcome);
    assert_eq!(items.len(), 10, "{outcome}");
    assert!(items[7].contains("shelf 7 is damaged"), "{outcome}");
    let lines: Vec<&str> = outcome.stdout.lines().collect();
    assert!(lines.len() <= 100 && widest(&outcome) <= 80, "{outcome}");
    let end = lines[lines.len() - 40..].join("\n");
    assert!(
        (0..10).all(|n| end.contains(&format!("broken{n}"))),
        "{outcome}"
    );
}

#[test]
fn a_list_of_wordy_faults_is_set_tighter_to_stay_in_sight() {
    let sandbox = stage();
    let mut servers = numbered("broken", 8, |n| {
        let script = format!(
            "#!/bin/sh\necho 'Error: the index of shelf {n} is damaged beyond repair, and so is \
             the spare copy that was made of it last night, which leaves nothing to read' >&2\n\
             exit 1\n"
        );
        json!({"command": sandbox.program(&format!("bin/broken{n}"), script)})
    });
    servers.extend(numbered(
        "joined",
        4,
        |n| json!({"command": format!("notes -{n}")}),
    ));
    write(&sandbox, CURSOR, servers.into());
    let outcome = sandbox.run(&["check", "--yes", "--quick"]);
    let (_, list) = outcome.stdout.split_once("What to do").unwrap();
    assert!(list.lines().count() <= 40, "{outcome}");
    let items = items(&outcome);
    assert_eq!(items.len(), 12, "{outcome}");
    let repaired = "`--fix` repairs command-has-arguments";
    assert!(items[0].ends_with(repaired), "{outcome}");
    assert!(items[11].contains("shelf 7 is damaged"), "{outcome}");
}

#[test]
fn a_long_report_has_only_the_codes_of_its_warnings() {
    let sandbox = stage();
    let mut servers = numbered("ghost", 30, |n| json!({"command": format!("gone-{n}")}));
    let noisy = json!({"command": BINARY, "args": ["serve", "--fault", "stdout-noise"]});
    servers.insert("noisy".into(), noisy);
    write(&sandbox, CLAUDE, servers.into());
    let outcome = sandbox.run(&["check", "--yes"]);
    let remark = "\nwarnings: stdout-noise (noisy)\n";
    assert!(outcome.stdout.contains(remark), "{outcome}");
}

#[test]
fn the_command_that_repeats_a_check_tells_namesakes_apart() {
    let sandbox = stage();
    let notes = json!({"command": "notes"});
    write(&sandbox, CLAUDE, json!({"notes": notes}));
    write(&sandbox, CURSOR, json!({"notes": notes, "own": notes}));
    let outcome = sandbox.check(&["--yes"]);
    let servers = outcome.json["servers"].as_array().unwrap().iter();
    let commands: Vec<&str> = servers.filter_map(|it| it["reproduce"].as_str()).collect();
    for end in ["notes --client claude-code", "notes --client cursor", "own"] {
        let is_there = commands.iter().any(|command| command.ends_with(end));
        assert!(is_there, "{end}: {commands:?}");
    }
}

#[test]
fn hundreds_of_entries_with_one_cause_are_a_short_item() {
    let sandbox = stage();
    let entry = |n: usize| json!({"command": "no-such-program", "args": [n.to_string()]});
    write(&sandbox, CURSOR, numbered("server", 300, entry).into());
    for (command, summary) in [
        (
            &["check"][..],
            "1. 300 servers, whose rows say launch-not-approved\n",
        ),
        (&["check", "--yes"], "and 288 more"),
    ] {
        let outcome = sandbox.run(command);
        assert_eq!(items(&outcome).len(), 1, "{outcome}");
        assert!(outcome.stdout.contains(summary), "{outcome}");
        assert!(outcome.stdout.lines().count() < 320, "{outcome}");
    }
}

#[test]
fn a_working_servers_warning_is_shown_and_marks_its_row() {
    let sandbox = stage();
    let noisy = json!({"command": BINARY, "args": ["serve", "--fault", "stdout-noise"]});
    let servers = json!({"noisy": noisy, "quiet": {"command": "notes"}});
    write(&sandbox, CLAUDE, servers);
    let outcome = sandbox.run(&["check", "--yes"]);
    for text in [
        "\n! noisy ",
        "\n✓ quiet ",
        "\nwarning[stdout-noise] noisy: ",
    ] {
        assert!(outcome.stdout.contains(text), "{text}: {outcome}");
    }
    assert!(!outcome.stdout.contains("What to do"), "{outcome}");
}

#[test]
fn wide_names_keep_their_columns_at_any_width() {
    let servers = json!({
        "天气预报": {"command": "notes"},
        "a-name-that-goes-on-for-much-longer-than-any-column": {"command": "notes", "args": ["2"]},
        "予定表": {"command": "no-such-program"},
    });
    for width in [50, 80, 160] {
        let sandbox = stage().with_env("COLUMNS", &width.to_string());
        write(&sandbox, CURSOR, servers.clone());
        let outcome = sandbox.run(&["check", "--yes"]);
        assert!(widest(&outcome) <= width, "{outcome}");
        let rows = outcome
            .stdout
            .lines()
            .filter(|line| line.starts_with(['✓', '✗']));
        let mut starts: Vec<usize> = rows
            .map(|row| textwrap::core::display_width(row.split_once("Cursor").unwrap().0))
            .collect();
        assert_eq!(starts.len(), 3, "{outcome}");
        starts.dedup();
        assert_eq!(starts.len(), 1, "{outcome}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn each_build_of_a_client_has_its_own_rows_and_totals() {
    let sandbox = stage();
    let config = json!({"servers": {"notes": {"command": "notes"}}}).to_string();
    for build in ["Code", "Code - Insiders"] {
        sandbox.write(&format!("home/.config/{build}/User/mcp.json"), &config);
    }
    let outcome = sandbox.run(&["check", "--yes"]);
    let count = |text| outcome.stdout.matches(text).count();
    assert_eq!(
        (count("VS Code (Insiders)"), count("1 of 128")),
        (2, 2),
        "{outcome}"
    );
}

#[test]
fn the_pages_for_others_open_with_the_list_and_keep_names_as_text() {
    let sandbox = stage();
    let servers = json!({
        "sound": {"command": "notes"},
        "<img src=x>": {"command": "no-such-program"},
    });
    write(&sandbox, CURSOR, servers);
    let page = |format| sandbox.run(&["check", "--yes", "--format", format]).stdout;

    let markdown = page("markdown");
    let (list, _) = markdown.split_once("| Server |").unwrap();
    assert!(list.contains("\n1. `command-not-found`: "), "{markdown}");
    assert!(
        list.contains("`<img src=x>` `<home>/.cursor/mcp.json:6`"),
        "{markdown}"
    );

    let html = page("html");
    let (list, _) = html.split_once("<nav").unwrap();
    assert!(
        list.contains("&lt;img src=x&gt;") && list.contains("mcp.json:6"),
        "{html}"
    );
    assert!(!html.contains("<img"), "{html}");
}

/// `script` of util-linux provides the terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_a_row_while_another_server_is_still_starting() {
    use std::{
        io::Read,
        process::{Command, Stdio},
    };

    let sandbox = stage().with_env("TERM", "xterm").with_env("NO_COLOR", "1");
    let wait = format!("until [ -e '{}' ]; do sleep 0.1; done", sandbox.path("go"));
    let slow = sandbox.program("bin/slow", format!("#!/bin/sh\n{wait}\nexec notes\n"));
    let servers = json!({"slow": {"command": slow}, "quick": {"command": "notes"}});
    write(&sandbox, CURSOR, servers);
    let line = format!("stty cols 80 rows 24; '{BINARY}' check --yes --jobs 2");
    let mut terminal = Command::new("script")
        .args(["-qec", &line, "/dev/null"])
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut screen = terminal.stdout.take().unwrap();
    let mut seen = Vec::new();
    while !String::from_utf8_lossy(&seen).contains("1 of 2: 1 working") {
        let mut piece = [0; 4096];
        let length = screen.read(&mut piece).unwrap();
        assert!(length > 0, "{}", String::from_utf8_lossy(&seen));
        seen.extend(&piece[..length]);
    }
    sandbox.write("go", "");
    screen.read_to_end(&mut seen).unwrap();
    assert!(terminal.wait().unwrap().success());

    let seen = String::from_utf8_lossy(&seen);
    let (progress, report) = seen.rsplit_once("\x1b[2K").unwrap();
    assert!(progress.contains("✓ quick"), "{progress}");
    assert_eq!(report.matches("✓ quick").count(), 1, "{report}");
    assert!(report.find("✓ slow") < report.find("✓ quick"), "{report}");
}

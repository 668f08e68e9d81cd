//! The one question, at a terminal of 80 columns and 24 rows.

use std::{
    fs,
    io::Write,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Map, json};

use crate::config::stage::*;
use crate::support::{BINARY, Sandbox};

struct Terminal<'a> {
    sandbox: &'a Sandbox,
    script: Child,
}

impl<'a> Terminal<'a> {
    /// Runs `check`, and then prints the terminal's modes.
    fn check(sandbox: &'a Sandbox, options: &str) -> Self {
        let line = format!(
            "stty rows 24 cols 80; trap : INT; '{BINARY}' check --quick {options} >report; \
             status=$?; stty -a >modes; exit $status"
        );
        let script = Command::new("script")
            .args(["-qefc", &line, "screen"])
            .current_dir(&sandbox.root)
            .env_clear()
            .envs(&sandbox.env)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn();
        Self {
            sandbox,
            script: script.unwrap(),
        }
    }

    fn screen(&self) -> String {
        fs::read_to_string(self.sandbox.path("screen")).unwrap_or_default()
    }

    /// Waits for `words`, types `keys`, and returns what was shown until then.
    #[track_caller]
    fn answer(&mut self, words: &str, keys: &str) -> String {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !self.screen().contains(words) {
            assert!(Instant::now() < deadline, "{}", self.screen());
            sleep(Duration::from_millis(20));
        }
        let shown = self.screen();
        let keyboard = self.script.stdin.as_mut().unwrap();
        keyboard.write_all(keys.as_bytes()).unwrap();
        shown
    }

    fn status(&mut self) -> Option<i32> {
        let _still_open = self.script.stdin.take();
        self.script.wait().unwrap().code()
    }
}

/// Cursor has `count` servers, which each tell their name in `ARGUMENTS`.
fn with_servers(count: usize) -> Sandbox {
    let sandbox = stage();
    let entries = (1..=count).map(|number| {
        let name = format!("server-{number}");
        let entry = json!({"command": "notes", "args": [name], "env": {"API_KEY": token()}});
        (name, entry)
    });
    let servers: Map<_, _> = entries.collect();
    sandbox.write(
        "home/.cursor/mcp.json",
        json!({"mcpServers": servers}).to_string(),
    );
    sandbox
}

fn started(sandbox: &Sandbox) -> Vec<String> {
    let journal = sandbox.journal("puppet");
    let names = journal
        .iter()
        .filter_map(|it| it["env"]["ARGUMENTS"].as_str());
    let mut names: Vec<_> = names.map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names
}

#[test]
fn many_servers_fit_the_screen_and_the_default_starts_none() {
    let sandbox = with_servers(32);
    sandbox.write(
        CLAUDE,
        config(CLAUDE, r#""command": "notes", "args": ["theirs"]"#),
    );
    let far = json!({"servers": {"far": {"url": "https://mcp.vendor.test/mcp"}}});
    sandbox.write("home/.config/Code/User/mcp.json", far.to_string());
    let mut terminal = Terminal::check(&sandbox, "");
    let summary = terminal.answer("Go ahead?", "d\r");
    for words in [
        "Cursor: server-1,",
        "server-32",
        "API_KEY",
        "mcp.vendor.test",
        "run notes theirs",
    ] {
        assert!(summary.contains(words), "{summary}");
    }
    assert!(summary.lines().count() < 20, "{summary}");
    let details = terminal.answer("server-32: run notes server-32, with API_KEY", "\r");
    assert!(!details.contains(&token()));
    assert_eq!((terminal.status(), started(&sandbox)), (Some(3), vec![]));
}

#[test]
fn names_that_would_fill_the_screen_are_counted() {
    let sandbox = with_servers(200);
    let mut terminal = Terminal::check(&sandbox, "");
    let summary = terminal.answer("Go ahead?", "\r");
    assert!(summary.contains("and 195 more"), "{summary}");
    assert_eq!(terminal.status(), Some(3));
}

#[test]
fn a_server_that_is_left_out_is_not_started() {
    let sandbox = with_servers(3);
    let mut terminal = Terminal::check(&sandbox, "");
    terminal.answer("Go ahead?", "c\r");
    terminal.answer("[x] server-3", "j \r");
    assert_eq!(terminal.status(), Some(3));
    assert_eq!(started(&sandbox), ["server-1", "server-3"]);
}

#[test]
fn ctrl_c_in_the_list_starts_nothing_and_gives_the_terminal_back() {
    let sandbox = with_servers(3);
    let mut terminal = Terminal::check(&sandbox, "");
    terminal.answer("Go ahead?", "c\r");
    terminal.answer("[x] server-3", "\x03");
    assert_eq!((terminal.status(), started(&sandbox)), (Some(130), vec![]));
    let screen = terminal.screen();
    assert!(
        screen.rfind("\x1b[?25h") > screen.rfind("\x1b[?25l"),
        "{screen}"
    );
    assert!(sandbox.read("modes").contains(" icanon "));
}

#[test]
fn a_fix_brings_no_second_question() {
    let sandbox = stage();
    let entries = json!({
        "mcpServers": {"joined": {"command": "notes joined"}},
        "stray": {"command": "notes", "args": ["stray"]},
    });
    sandbox.write("home/.cursor/mcp.json", entries.to_string());
    let unparsed = config(CLAUDE, r#""command": "notes", "args": ["--comma"],"#);
    sandbox.write("home/.claude.json", unparsed);
    let mut terminal = Terminal::check(&sandbox, "--fix");
    let question = terminal.answer("Go ahead?", &"y\r".repeat(8));
    for words in [
        "stray: once it is fixed, run notes stray",
        "run notes --comma",
    ] {
        assert!(question.contains(words), "{question}");
    }
    assert_eq!(terminal.status(), Some(0), "{}", terminal.screen());
    assert_eq!(terminal.screen().matches("mcptriage would").count(), 1);
    assert_eq!(started(&sandbox), ["--comma", "joined", "stray"]);
}

#[test]
fn a_server_behind_two_faults_or_in_another_file_brings_none_either() {
    let sandbox = stage();
    let entry = |name: &str| json!({name: {"command": "notes", "args": [name]}});
    let unparsed = format!(r#"{{"servers": {}, "mcpServers": {{}},}}"#, entry("hidden"));
    sandbox.write("home/.cursor/mcp.json", unparsed);
    let settings = json!({"mcpServers": entry("moved")});
    sandbox.write("home/.claude/settings.json", settings.to_string());
    let mut terminal = Terminal::check(&sandbox, "--fix");
    terminal.answer("Go ahead?", &"y\r".repeat(8));
    assert_eq!(terminal.status(), Some(0), "{}", terminal.screen());
    assert_eq!(terminal.screen().matches("mcptriage would").count(), 1);
    assert_eq!(started(&sandbox), ["hidden", "moved"]);
}

#[test]
fn a_fix_that_is_declined_is_not_written_and_the_others_are() {
    let sandbox = stage();
    let file = "home/.cursor/mcp.json";
    let entries = json!({"a": {"command": "notes a"}, "b": {"command": "notes b"}});
    sandbox.write(file, json!({"mcpServers": entries}).to_string());
    let mut terminal = Terminal::check(&sandbox, "--fix");
    terminal.answer("Go ahead?", "y\r");
    terminal.answer("Apply these 2 fixes?", "c\r");
    terminal.answer("[x] 2.", " \r");
    assert_eq!(terminal.status(), Some(1), "{}", terminal.screen());
    let expected = json!({"a": {"command": "notes a"}, "b": {"command": "notes", "args": ["b"]}});
    let written: serde_json::Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    assert_eq!(written["mcpServers"], expected);
}

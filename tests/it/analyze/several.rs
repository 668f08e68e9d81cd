//! Several files, a folder, and the logs that `--find` finds.

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

const NO_PROGRAM: &str = "TIME [NAME] [error] spawn uvx ENOENT";
const NO_MODULE: &str = "ModuleNotFoundError: No module named 'googlemaps'";

/// One start of `name` in Claude Desktop's log, on a day of January. With no fault, it connects.
fn start(name: &str, day: u32, fault: Option<&str>) -> String {
    let rest = match fault {
        Some(fault) => format!(
            "{fault}\nTIME [NAME] [info] Server transport closed\n\
             TIME [NAME] [error] Server disconnected."
        ),
        None => "TIME [NAME] [info] Message from client: method=\"initialize\" id=0\n\
                 TIME [NAME] [info] Message from server: id=0 result"
            .to_owned(),
    };
    format!("TIME [NAME] [info] Initializing server...\n{rest}\n")
        .replace("TIME", &format!("2027-01-{day:02}T09:00:00.100Z"))
        .replace("NAME", name)
}

fn analyze(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    sandbox.run(&[&["analyze", "--format", "json"], args].concat())
}

/// `name: root cause or verdict` for each server.
fn rows(outcome: &Outcome) -> Vec<String> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let servers = outcome.json["servers"].as_array().into_iter().flatten();
    let rows = servers.map(|server| {
        let result = text(&server["root_cause"]).or(text(&server["verdict"]));
        format!("{}: {}", text(&server["name"]).unwrap(), result.unwrap())
    });
    rows.collect()
}

fn two_logs(sandbox: &Sandbox, folder: &str) -> [String; 2] {
    [("drive", NO_PROGRAM), ("maps", NO_MODULE)].map(|(name, fault)| {
        let file = format!("{folder}/mcp-server-{name}.log");
        sandbox.write(&file, start(name, 2, Some(fault)))
    })
}

const BOTH: [&str; 2] = ["drive: command-not-found", "maps: dependency-missing"];

#[test]
fn each_server_is_judged_as_it_is_alone() {
    let sandbox = Sandbox::new();
    let [drive, maps] = two_logs(&sandbox, "logs");
    let alone = [&drive, &maps].map(|log| rows(&analyze(&sandbox, &[log])).concat());
    assert_eq!(alone, BOTH);
    for args in [&[&*drive, &*maps][..], &["logs"], &["logs", &*drive]] {
        let outcome = analyze(&sandbox, args);
        assert_eq!(rows(&outcome), BOTH, "{outcome}");
        assert_eq!(outcome.status, 1);
        outcome.assert_says("mcp-server-drive.log");
    }
    let only = analyze(&sandbox, &["logs", "--server", "maps"]);
    assert_eq!(rows(&only), BOTH[1..]);
}

#[test]
fn rotated_logs_are_one_row_with_the_latest_start() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/mcp-server-maps.log", start("maps", 4, None));
    // Written later, as files are when they are copied.
    sandbox.write(
        "logs/mcp-server-maps1.log",
        start("maps", 3, Some(NO_MODULE)),
    );
    sandbox.write("logs/mcp-server-maps.log.2", start("maps", 2, None));
    let outcome = analyze(&sandbox, &["logs"]);
    assert_eq!(rows(&outcome), ["maps: connected"], "{outcome}");
    outcome.assert_says("1 of 2 earlier starts");
    assert_eq!(outcome.finding("earlier-failures")["severity"], "warning");
}

#[test]
fn a_servers_own_log_outranks_the_shared_one() {
    let sandbox = Sandbox::new();
    two_logs(&sandbox, "logs");
    let shared = start("maps", 2, Some("")).replace(".100Z", ".102Z");
    sandbox.write("logs/mcp.log", shared);
    assert_eq!(rows(&analyze(&sandbox, &["logs"])), BOTH);
    sandbox.write("logs/mcp.log", start("maps", 3, None));
    assert_eq!(rows(&analyze(&sandbox, &["logs"]))[1], "maps: connected");
}

#[test]
fn namesakes_in_other_folders_keep_their_rows() {
    let sandbox = Sandbox::new();
    let failed = start("maps", 2, Some(NO_MODULE));
    sandbox.write("logs/laptop/mcp-server-maps.log", failed);
    sandbox.write("logs/tower/mcp-server-maps.log", start("maps", 3, None));
    assert_eq!(
        rows(&analyze(&sandbox, &["logs"])),
        ["maps: dependency-missing", "maps: connected"]
    );
}

#[test]
fn an_unrelated_file_costs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/mcp-server-maps.log", start("maps", 2, None));
    sandbox.write("logs/mcp-server-new.log", "");
    sandbox.write("logs/main.log", "Error: Cannot find module 'updater'\n");
    sandbox.write("logs/icon.png", [0x89, b'P', 0, 0xff]);
    let outcome = analyze(&sandbox, &["logs"]);
    assert_eq!(rows(&outcome), ["maps: connected"], "{outcome}");
    assert!(outcome.status == 0 && outcome.stderr.contains("main.log"));
}

#[test]
fn a_folder_of_stderr_is_read_as_such() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/maps.log", NO_MODULE);
    sandbox.write("logs/notes.txt", "Buy milk\n");
    assert_eq!(rows(&analyze(&sandbox, &["logs"])), BOTH[1..]);
}

#[test]
fn an_unreadable_file_is_named_and_the_others_are_judged() {
    let sandbox = Sandbox::new();
    let [drive, maps] = two_logs(&sandbox, "logs");
    let outcome = analyze(&sandbox, &[&drive, "gone.log", &maps]);
    assert_eq!(rows(&outcome), BOTH);
    assert!(outcome.status == 1 && outcome.stderr.contains("gone.log"));

    let working = sandbox.write("mcp-server-ok.log", start("ok", 2, None));
    let outcome = analyze(&sandbox, &[&working, "gone.log"]);
    assert_eq!(rows(&outcome), ["ok: connected"]);
    assert_eq!(outcome.status, 2);
}

#[test]
fn the_list_names_each_log_and_leads_on_to_a_check() {
    let sandbox = Sandbox::new();
    two_logs(&sandbox, "logs");
    let outcome = sandbox.run(&["analyze", "logs"]);
    let (_, list) = outcome.stdout.split_once("What to do").unwrap();
    assert!(list.contains("mcp-server-drive.log"), "{outcome}");
    assert!(list.ends_with("\nnext: mcptriage check\n"), "{outcome}");

    let sound = sandbox.write("mcp-server-notes.log", start("notes", 1, None));
    let outcome = analyze(&sandbox, &[&sound]);
    assert!(outcome.json["next"].is_null(), "{outcome}");
}

#[test]
fn what_cannot_be_done_is_refused() {
    let sandbox = Sandbox::new();
    let [drive, _] = two_logs(&sandbox, "logs");
    for (args, reason) in [
        (&[][..], "--find"),
        (&["--find"], "found no client's log"),
        (&["home"], "found no MCP log"),
        (&["-", &drive], "together with files"),
        (&["logs", "--output", &drive], "would overwrite"),
    ] {
        let outcome = analyze(&sandbox, args);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(reason),
            "{outcome}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn recent_logs_and_recordings_are_found() {
    use std::time::{Duration, SystemTime};

    use serde_json::json;

    use crate::support::BINARY;

    let sandbox = Sandbox::new();
    let folder = "home/.config/Claude/logs";
    two_logs(&sandbox, folder);
    let stale = format!("{folder}/mcp-server-old.log");
    let stale = sandbox.write(&stale, start("old", 1, Some(NO_MODULE)));
    let long_ago = SystemTime::now() - Duration::from_secs(90 * 24 * 60 * 60);
    let file = std::fs::File::open(stale).unwrap();
    file.set_modified(long_ago).unwrap();

    let record = sandbox.path("echo.tape");
    let args = [
        "tap", "--record", &record, "--name", "echo", "--", BINARY, "serve",
    ];
    let config = json!({"mcpServers": {"echo": {"command": BINARY, "args": args}}});
    sandbox.write("home/.cursor/mcp.json", config.to_string());
    let tap = [&["--", BINARY], &args[..]].concat();
    sandbox.check(&tap).assert_verdict("connected");

    let outcome = analyze(&sandbox, &["--find"]);
    assert_eq!(
        rows(&outcome),
        ["echo: connected", BOTH[0], BOTH[1]],
        "{outcome}"
    );
}

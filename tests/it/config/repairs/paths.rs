//! Paths that were written for another machine or another folder.

use super::*;

const NEEDS_FOLDER: &str =
    "#!/bin/sh\n[ -d \"$1\" ] || { echo \"cannot open $1\" >&2; exit 1; }\nexec notes\n";

#[test]
fn a_script_is_found_as_this_machine_has_it() {
    let cases = [
        ("/Users/nobody-here/tools/serve.sh", ""),
        (r"C:\Users\nobody-here\tools\serve.sh", ""),
        ("/Users/nobody-here/Tools/Serve.sh", ""),
        ("tools/serve.sh", ""),
        ("./serve.sh", r#", "cwd": "~/tools""#),
    ];
    for (given, more) in cases {
        let sandbox = stage();
        let path = sandbox.write("home/tools/serve.sh", "exec notes\n");
        let entry = command("sh") + &format!(r#", "args": {}{more}"#, json!([given]));
        fix(&sandbox, DESKTOP, &entry).assert_verdict("connected");
        assert_eq!(written(&sandbox, DESKTOP)["args"], json!([path]), "{given}");
    }
}

#[test]
fn a_program_an_argument_and_a_folder_from_another_machine_are_fixed_together() {
    let sandbox = stage();
    sandbox.program("home/app/.venv/bin/serve", NEEDS_FOLDER);
    let entry = command(r"C:\Users\nobody-here\app\.venv\Scripts\serve.exe")
        + r#", "args": ["/home/nobody-here/app"], "cwd": "/Users/nobody-here/app""#;
    fix(&sandbox, GEMINI, &entry).assert_verdict("connected");
    let folder = sandbox.path("home/app");
    let program = sandbox.path("home/app/.venv/bin/serve");
    let expected = json!({"command": program, "args": [folder], "cwd": folder});
    assert_eq!(written(&sandbox, GEMINI), expected);
}

#[test]
fn a_server_is_never_given_the_whole_home_folder() {
    for given in ["/Users/nobody-here/", "/Users/nobody-here/tools/.."] {
        let sandbox = stage();
        let path = script(&sandbox, NEEDS_FOLDER, 0o755);
        let entry = command(&path) + &format!(r#", "args": ["{given}"]"#);
        assert_eq!(fix(&sandbox, CURSOR, &entry).starts(), 0);
        assert_eq!(sandbox.read(CURSOR), config(CURSOR, &entry));
    }
}

#[test]
fn a_path_is_read_as_a_terminal_or_a_browser_wrote_it() {
    let cases = [
        r#"["§/My\\ Old\\ Notes"]"#,
        r#"["§/My", "Old", "Notes"]"#,
        r#"["file://§/My%20Old%20Notes"]"#,
        r#"["“§/My Old Notes”"]"#,
        r#"["\\", "§/My Old Notes"]"#,
        r#"["\u202a§/My Old Notes"]"#,
    ];
    for args in cases {
        let sandbox = stage();
        sandbox.write("home/My Old Notes/first.txt", "");
        let path = script(&sandbox, NEEDS_FOLDER, 0o755);
        let args = args.replace('§', &sandbox.path("home"));
        let entry = command(&path) + r#", "args": "# + &args;
        fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
        let expected = json!([sandbox.path("home/My Old Notes")]);
        assert_eq!(written(&sandbox, CURSOR)["args"], expected, "{args}");
    }
}

#[test]
fn software_is_followed_to_its_newest_installation() {
    let cases = [
        ("node/v8.1.0/bin/serve", "node/v22.0.0/bin/serve"),
        ("app/venv/bin/serve", "app/.venv/bin/serve"),
    ];
    for (given, meant) in cases {
        let sandbox = stage();
        sandbox.program("home/node/v9.0.0/bin/serve", "#!/bin/sh\nexec notes\n");
        sandbox.write("home/node/v23.0.0/bin/other", "");
        sandbox.program(&format!("home/{meant}"), "#!/bin/sh\nexec notes\n");
        let entry = command(&sandbox.path(&format!("home/{given}")));
        fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
        let expected = sandbox.path(&format!("home/{meant}"));
        assert_eq!(written(&sandbox, CURSOR)["command"], expected);
    }
}

#[test]
fn another_version_of_the_data_is_not_put_in() {
    let sandbox = stage();
    sandbox.write("home/data/2.0/notes/first.txt", "");
    let path = script(&sandbox, NEEDS_FOLDER, 0o755);
    let args = json!([sandbox.path("home/data/1.0/notes")]);
    let entry = command(&path) + &format!(r#", "args": {args}"#);
    assert_eq!(fix(&sandbox, CURSOR, &entry).starts(), 0);
}

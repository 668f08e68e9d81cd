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

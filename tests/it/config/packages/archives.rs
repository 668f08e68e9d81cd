//! `.mcpb` files, which are unpacked into a temporary folder.

use std::{
    fs,
    io::{Cursor, Write},
    time::{Duration, Instant},
};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

/// A sandbox whose temporary files go to `tmp`.
fn with_tmp(sandbox: Sandbox) -> Sandbox {
    let folder = sandbox.path("tmp");
    fs::create_dir(&folder).unwrap();
    sandbox.with_env("TMPDIR", &folder)
}

fn leftovers(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("tmp")).unwrap().count()
}

/// An archive with a manifest and a server under `folder`, and the `other` files, which are empty.
fn pack(sandbox: &Sandbox, folder: &str, other: &[&str]) -> Vec<u8> {
    let manifest = manifest(json!({"command": "${__dirname}/bin/serve"}), json!({}));
    let mut files = vec![
        (format!("{folder}manifest.json"), manifest.to_string()),
        (format!("{folder}bin/serve"), sandbox.read("bin/notes")),
    ];
    files.extend(other.iter().map(|name| (name.to_string(), String::new())));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = SimpleFileOptions::default().unix_permissions(0o755);
        archive.start_file(name, options).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// `archive` with its directory saying that each file has `size` bytes.
fn claiming(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let records: Vec<_> = memchr::memmem::find_iter(&archive, b"PK\x01\x02").collect();
    for at in records {
        archive[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
    }
    archive
}

#[test]
fn an_archive_is_checked_and_leaves_nothing_behind() {
    let sandbox = with_tmp(stage());
    let plain = pack(&sandbox, "", &[]);
    let signed = [&plain[..], b"MCPB_SIG_V1", &[7; 3000], b"MCPB_SIG_END"].concat();
    for (name, archive) in [
        ("a.mcpb", &plain),
        ("a.DXT", &plain),
        ("signed.mcpb", &signed),
    ] {
        let outcome = sandbox.check_file(name, archive);
        assert_eq!(outcome.assert_quiet().results(), ["notes connected"]);
        assert_eq!(leftovers(&sandbox), 0);
    }
}

#[test]
fn an_archive_that_is_damaged_or_out_of_bounds_is_refused() {
    let sandbox = with_tmp(stage());
    let sound = pack(&sandbox, "", &[]);
    let outside = sandbox.path("tmp/outside");
    for (archive, code, words) in [
        (
            sound[..sound.len() / 2].to_vec(),
            "package-invalid",
            "ZIP archive",
        ),
        (Vec::new(), "package-invalid", "ZIP archive"),
        (
            pack(&sandbox, "notes/", &[]),
            "package-invalid",
            "at its top",
        ),
        (
            pack(&sandbox, "", &["../outside"]),
            "package-invalid",
            "outside the bundle",
        ),
        (
            pack(&sandbox, "", &[&outside]),
            "package-invalid",
            "outside the bundle",
        ),
        (
            claiming(sound.clone(), 10),
            "package-invalid",
            "ZIP archive",
        ),
        (
            claiming(sound.clone(), 0x7000_0000),
            "limit-exceeded",
            "2 GiB",
        ),
    ] {
        let outcome = sandbox.check_file("a.mcpb", archive);
        assert_eq!(outcome.assert_cause(code).assert_says(words).starts(), 0);
        assert_eq!(leftovers(&sandbox), 0);
    }
}

#[test]
fn an_interrupted_check_leaves_nothing_behind() {
    let sandbox = with_tmp(stage_needing(
        r#"touch "$HOME/started"; cat >/dev/null; false"#,
    ));
    sandbox.write("a.mcpb", pack(&sandbox, "", &[]));
    let mut command = sandbox.command();
    let mut check = command
        .args(["check", "--config", "a.mcpb"])
        .spawn()
        .unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !sandbox.root.join("home/started").exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(leftovers(&sandbox), 1);
    let id = rustix::process::Pid::from_child(&check);
    rustix::process::kill_process(id, rustix::process::Signal::INT).unwrap();
    assert_eq!(check.wait().unwrap().code(), Some(130));
    assert_eq!(leftovers(&sandbox), 0);
}

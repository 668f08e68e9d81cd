//! The order of the modules, and what some of them may never name. It reads the source.

mod paths;

use std::{
    fs,
    path::{Path, PathBuf},
};

use paths::SourceFile;

/// A module may use only those before it.
const ORDER: &[&str] = &[
    "base",
    "schema",
    "mcp",
    "clients",
    "target",
    "config",
    "testfile",
    "evidence",
    "wire",
    "recording",
    "redact",
    "session",
    "policy",
    "rules",
    "diagnosis",
    "engine",
    "report",
    "tap",
    "serve",
    "api",
    "cli",
    "fuzzing",
];

/// These only compute. Their unit tests may do more.
const PURE: &[&str] = &["evidence", "policy", "rules", "diagnosis", "report"];
const INPUT_AND_OUTPUT: &[&str] = &[
    "std::env::current_dir",
    "std::env::var",
    "std::env::var_os",
    "std::env::vars",
    "std::env::vars_os",
    "std::fs",
    "std::io::stderr",
    "std::io::stdin",
    "std::io::stdout",
    "std::net::TcpListener",
    "std::net::TcpStream",
    "std::net::ToSocketAddrs",
    "std::net::UdpSocket",
    "std::process::Command",
    "std::process::exit",
    "std::thread",
    "std::time::Instant",
    "std::time::SystemTime::now",
    "jiff::Timestamp::now",
    "jiff::Zoned::now",
    "tokio",
];

/// Only the commands may take over the process or its terminal, which belong to the caller of the
/// library.
const COMMANDS: &[&str] = &["tap", "serve", "cli"];
const WHOLE_PROCESS: &[&str] = &[
    "std::io::stderr",
    "std::io::stdin",
    "std::io::stdout",
    "std::process::exit",
    "tokio::signal",
];

const READER_OF_PROC: [&str; 3] = ["wire", "system", "linux"];

#[test]
fn the_source_keeps_to_its_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for file in rust_files(&root) {
        let name = file
            .strip_prefix(&root)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/");
        if name != "lib.rs" && name != "main.rs" {
            found.extend(breaches(&name, &fs::read_to_string(&file).unwrap()));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_module_in_the_order_exists() {
    for module in ORDER {
        assert!(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("src")
                .join(module)
                .is_dir(),
            "{module}"
        );
    }
}

#[test]
fn a_wrong_edge_is_caught_however_it_is_written() {
    for (file, source) in [
        ("rules/web/tls.rs", "use crate::engine::check;"),
        (
            "rules/web/tls.rs",
            "use crate::{base::{Host, Layer}, engine::{self as driver}};",
        ),
        ("rules/web/tls.rs", "use super::super::super::engine::*;"),
        ("rules/mod.rs", "pub use super::engine::check;"),
        ("rules/mod.rs", "mod tests { use super::super::engine; }"),
        ("rules/mod.rs", "fn run() { crate::engine::check(); }"),
        ("rules/mod.rs", "fn run(_: Vec<crate::engine::RunPlan>) {}"),
        (
            "rules/mod.rs",
            r#"fn run() { format!("{}", (crate::engine::name())); }"#,
        ),
        (
            "rules/mod.rs",
            "macro_rules! run { () => { $crate::engine::check() } }",
        ),
        (
            "rules/mod.rs",
            "use crate as root; fn run() { root::engine::check(); }",
        ),
    ] {
        let found = breaches(file, source);
        assert!(
            found.iter().any(|breach| breach.contains("`engine`")),
            "{source}: {found:?}"
        );
    }
}

#[test]
fn a_right_edge_passes() {
    let source = "use super::super::engine; use crate::{base::Host, rules::View}; use std::net::IpAddr;
        pub(crate) fn run() {} mod tests { use super::*; } /// Unlike [`crate::engine`], it reads no `/proc/1`.
        struct Pure;";
    assert_eq!(breaches("rules/web/tls.rs", source), [""; 0]);
}

#[test]
fn a_module_outside_the_order_is_caught() {
    assert_eq!(breaches("utilities.rs", "").len(), 1);
    assert_eq!(
        breaches("cli/mod.rs", "use crate::utilities::help;").len(),
        1
    );
    assert_eq!(breaches("rules/mod.rs", "use crate::Error;").len(), 1);
}

#[test]
fn what_a_module_may_never_name_is_caught() {
    for (file, source) in [
        ("rules/mod.rs", "use std::{fs::File, io};"),
        (
            "report/text.rs",
            "use std::time::SystemTime; fn run() { SystemTime::now(); }",
        ),
        ("engine/mod.rs", "use std::io; fn run() { io::stderr(); }"),
        (
            "wire/stdio/mod.rs",
            r#"fn run() { format!("/proc/{id}/stat"); }"#,
        ),
    ] {
        assert!(!breaches(file, source).is_empty(), "{source}");
    }
}

/// What is wrong with the file called `name` under `src/`.
fn breaches(name: &str, source: &str) -> Vec<String> {
    let module: Vec<&str> = name
        .trim_end_matches(".rs")
        .split('/')
        .filter(|part| *part != "mod")
        .collect();
    let Some(rank) = rank(module[0]) else {
        return vec![format!("{name}: `{}` is not in the order", module[0])];
    };
    let file = SourceFile::read(&module, source);
    let mut found = Vec::new();
    for mention in &file.mentions {
        found.extend(wrong_edge(&mention.path, rank));
        if !mention.is_in_test {
            found.extend(forbidden(&mention.path.join("::"), module[0]));
        }
    }
    if !module.starts_with(&READER_OF_PROC)
        && file.strings.iter().any(|text| text.starts_with("/proc/"))
    {
        found.push("names a file in /proc".to_owned());
    }
    found.sort();
    found.dedup();
    found
        .into_iter()
        .map(|breach| format!("{name}: {breach}"))
        .collect()
}

fn rank(module: &str) -> Option<usize> {
    ORDER.iter().position(|listed| *listed == module)
}

fn wrong_edge(path: &[String], own_rank: usize) -> Option<String> {
    let [root, used, ..] = path else { return None };
    if root != "crate" {
        return None;
    }
    match rank(used) {
        Some(rank) if rank <= own_rank => None,
        Some(_) => Some(format!(
            "uses `{used}`, which comes later: {}",
            path.join("::")
        )),
        None => Some(format!("uses `{used}`, which is not in the order")),
    }
}

fn forbidden(path: &str, module: &str) -> Option<String> {
    if PURE.contains(&module) && is_under(path, INPUT_AND_OUTPUT) {
        return Some(format!("must only compute, but names {path}"));
    }
    if !COMMANDS.contains(&module) && is_under(path, WHOLE_PROCESS) {
        return Some(format!("is part of the library, but names {path}"));
    }
    None
}

fn is_under(path: &str, roots: &[&str]) -> bool {
    roots
        .iter()
        .any(|root| path == *root || path.starts_with(&format!("{root}::")))
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.push(path);
        }
    }
    files
}

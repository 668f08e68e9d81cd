//! What must hold of the code that `--fix` and `undo` trust with the user's files.

use std::fs;

use serde_json::{Value, json};

use super::host_in;
use crate::{
    clients::Syntax,
    config::{
        journal::{Cause, Fate, History, Journal, state_folder},
        syntax::{self, Shelf},
    },
    target::config_change::Edit,
};

/// Any text can be a journal. With any text as a config, `undo` takes back a fix and keeps a later
/// edit, or else leaves the file as it is.
pub fn undo(input: &[u8]) {
    read_as_journal(input);
    let text = String::from_utf8_lossy(input);
    for syntax in [Syntax::Json, Syntax::Jsonc, Syntax::Toml, Syntax::Yaml] {
        fix_edit_and_undo(&text, syntax);
    }
}

/// It is not undone, since it may name any file.
fn read_as_journal(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let host = host_in(folder.path());
    let run = state_folder(&host).unwrap().join("undo/1");
    fs::create_dir_all(&run).unwrap();
    fs::write(run.join("journal.json"), input).unwrap();
    let history = History::open(&host).unwrap();
    assert!(!matches!(history.latest(), Ok(None)));
    assert!(history.skip_latest().unwrap().is_some());
}

/// `None` if `original` cannot be edited in this syntax.
fn fix_edit_and_undo(original: &str, syntax: Syntax) -> Option<()> {
    let root = syntax::parse(original, syntax).ok()?;
    let members = root.members();
    let key = &members.get(original.len() % members.len().max(1))?.key;
    let path = [key.as_str()].into_iter().collect();
    let fix = match original.len() % 3 {
        0 => Edit::Remove(path),
        1 => Edit::Set(path, json!({"command": "fixed"})),
        _ => Edit::Set(path.key("fixed"), json!({"command": "fixed"})),
    };
    let later = Edit::Set(["later"].into_iter().collect(), json!(1));
    let fixed = fix.apply(original, syntax).filter(|_| key != "later")?;
    let current = later.apply(&fixed, syntax)?;
    let expected = content(&later.apply(original, syntax)?, syntax);

    let folder = tempfile::tempdir().unwrap();
    let (host, file) = (host_in(folder.path()), folder.path().join("config"));
    fs::write(&file, original).unwrap();
    Journal::new(&host, Cause::Fix)
        .replace_config(&file, syntax, original, &fixed)
        .unwrap();
    fs::write(&file, &current).unwrap();
    let history = History::open(&host).unwrap();
    let outcomes = history.latest().unwrap().unwrap().undo();
    let restored = fs::read_to_string(&file).unwrap();
    match outcomes[0].fate {
        Fate::Left { .. } => assert_eq!(restored, current),
        _ => assert_eq!(content(&restored, syntax), expected, "{restored}"),
    }
    Some(())
}

fn content(text: &str, syntax: Syntax) -> Value {
    syntax::parse(text, syntax).unwrap().to_json()
}

/// A JSON config has the same servers when bulk is added to it, and that can be set aside and put
/// back.
pub fn bulk(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let with_tips = |length| {
        let tips = format!("{{\"tips\": \"{}\",", "x".repeat(length));
        text.replacen('{', &tips, 1)
    };
    let large = with_tips(1 << 20);
    let servers = |text: &str| {
        let root = syntax::parse(text, Syntax::Jsonc).ok()?;
        Some(root.get("mcpServers").map(|servers| servers.to_json()))
    };
    let of_large = servers(&large);
    if let Some(of_small) = servers(&with_tips(1)) {
        assert_eq!(of_large, Some(of_small));
    }
    if let Some((shelf, rest)) = Shelf::take_from(&large, Syntax::Jsonc) {
        assert_eq!(rest.lines().count(), large.lines().count());
        assert!(shelf.put_back(&large, &rest).unwrap().concat() == large);
    }
}

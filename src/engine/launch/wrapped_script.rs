//! What is wrong with a script that a shell or a wrapper starts, and not the client itself.

use super::{Search, entry, resolve, search::tidy};
use crate::{
    base::programs::Language,
    evidence::launch::Obstacle,
    target::{
        Command, Launch,
        script_fix::{ScriptEdit, ScriptFix},
    },
};

/// Enough for the end of a script's first line.
const HEAD_BYTES: u64 = 512;

/// The first thing that keeps the script of `command` from running.
pub(super) fn flaw(search: &Search, command: &Command) -> Option<ScriptFix> {
    if Language::of(&command.name()) == Some(Language::Shell) {
        read_by_shell(search, command)
    } else if command.is_direct() {
        None
    } else {
        executed(search, command)
    }
}

fn read_by_shell(search: &Search, command: &Command) -> Option<ScriptFix> {
    let written = command.get(command.entry()?)?;
    let path = tidy(&entry::working_directory(search, command).join(written));
    let head = entry::read_bytes(&path, HEAD_BYTES)?;
    let head = search.launch.as_fixed(&path, head);
    let edit = ScriptEdit::RemoveCarriageReturns;
    (edit.apply(head.clone()) != head).then_some(ScriptFix { path, edit })
}

fn executed(search: &Search, command: &Command) -> Option<ScriptFix> {
    let launch = Launch {
        program: command.get(0).filter(|it| search.is_path(it))?.to_owned(),
        cwd: entry::working_directory(search, command),
        ..search.launch.clone()
    };
    let search = Search {
        launch: &launch,
        target: search.target,
    };
    let (path, edit) = match resolve::resolve(&search).err()? {
        Obstacle::NoPermission(path) => (path, ScriptEdit::MakeExecutable),
        Obstacle::CarriageReturn { script, .. } => (script, ScriptEdit::RemoveCarriageReturns),
        Obstacle::NoShebang {
            script,
            has_bom: true,
            ..
        } => (script, ScriptEdit::RemoveByteOrderMark),
        _ => return None,
    };
    Some(ScriptFix { path, edit })
}

//! Slips in a command that the disk or the words themselves show, once the server has failed.

use std::path::Path;

use super::{
    command::{COMMAND_NOT_EXECUTABLE, INTERPRETER_NOT_FOUND},
    crash::CRASHED_AT_START,
    failure::LaunchFailure,
    remedy::{Remedy, script_change, text, with_first, with_remedies},
};
use crate::{
    base::wording::list,
    evidence::launch::LostPath,
    rules::{Finding, View},
    target::{
        Change, Command, Launch, program_name,
        script_fix::{ScriptEdit, ScriptFix},
    },
};

/// `finding` with the fix of such a slip, if there is one.
pub(super) fn with_fix(view: &View, failure: &LaunchFailure, finding: Finding) -> Finding {
    let (Some(launch), Some(setup)) = (view.target.launch(), &view.launch.setup) else {
        return finding;
    };
    if let Some(flaw) = &setup.script_flaw {
        return flawed_script(view, flaw, finding);
    }
    let is_named = |lost: &LostPath| {
        let name = lost.meant.file_name().unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        let mut lines = failure.output.all();
        lines.any(|line| line.text.to_lowercase().contains(&name))
    };
    let lost = &setup.lost_paths;
    if lost.iter().any(is_named) {
        let remedies = [in_arguments(launch, lost), in_variables(launch, lost)];
        return with_first(finding, view, remedies.into_iter().flatten().collect());
    }
    with_remedies(finding, view, Vec::from_iter(without_repeat(launch)))
}

/// A shell's words for these differ from one to the next, and the file leaves no doubt.
fn flawed_script(view: &View, ScriptFix { path, edit }: &ScriptFix, finding: Finding) -> Finding {
    let name = path.display();
    let (exact, fix) = match edit {
        ScriptEdit::MakeExecutable => (
            COMMAND_NOT_EXECUTABLE.error(format!("`{name}` is not marked as executable")),
            "Give it the execute permission, with `chmod +x`",
        ),
        ScriptEdit::RemoveByteOrderMark => (
            COMMAND_NOT_EXECUTABLE.error(format!("`{name}` starts with a byte order mark")),
            "Save it as UTF-8 without a BOM",
        ),
        ScriptEdit::RemoveCarriageReturns => (
            INTERPRETER_NOT_FOUND.error(format!("`{name}` has Windows line endings (CRLF)")),
            "Save it with LF line endings",
        ),
    };
    let Some(change) = script_change(view, path, *edit) else {
        return finding;
    };
    let remedies = vec![Remedy::new(fix, change)];
    // A shell may get far with carriage returns, and then fail for a reason of its own.
    let could_be_it = [exact.rule, &CRASHED_AT_START].contains(&finding.rule);
    if *edit == ScriptEdit::RemoveCarriageReturns && !could_be_it {
        return with_remedies(finding, view, remedies);
    }
    with_first(exact.evidence_lines(finding.evidence), view, remedies)
}

fn meant<'a>(lost: &'a [LostPath], written: &str) -> Option<&'a Path> {
    let found = lost.iter().find(|it| it.written == written)?;
    Some(&found.meant)
}

fn in_arguments(launch: &Launch, lost: &[LostPath]) -> Option<Remedy> {
    let command = Command::main(launch);
    let (paths, edits): (Vec<_>, Vec<_>) = command
        .from(1)
        .filter_map(|(position, word)| {
            let written = LostPath::in_argument(word);
            let path = text(meant(lost, written)?);
            let new = format!("{}{path}", word.strip_suffix(written)?);
            Some((format!("`{path}`"), (position, vec![new])))
        })
        .unzip();
    let summary = format!("Give the path as it is on this machine: {}", list(paths));
    (!edits.is_empty()).then(|| Remedy::new(summary, command.change(launch, edits)))
}

fn in_variables(launch: &Launch, lost: &[LostPath]) -> Option<Remedy> {
    let pairs: Vec<_> = launch
        .declared
        .iter()
        .filter_map(|name| Some((name.clone(), text(meant(lost, launch.env.get(name)?)?))))
        .collect();
    let settings = pairs
        .iter()
        .map(|(name, path)| format!("`{name}` to `{path}`"));
    let summary = format!("Set {}", list(settings));
    (!pairs.is_empty()).then(|| Remedy::new(summary, Change::SetEnv(pairs)))
}

/// A README's whole line was pasted into the arguments.
fn without_repeat(launch: &Launch) -> Option<Remedy> {
    let (first, args) = launch.args.split_first()?;
    let summary = format!("Take `{first}` out of the arguments: it is the command already");
    let change = Change::Command {
        program: launch.program.clone(),
        args: args.to_vec(),
    };
    (program_name(first) == launch.program_name()).then(|| Remedy::new(summary, change))
}

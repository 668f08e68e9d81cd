//! Slips in a command that the disk or the words themselves show, once the server has failed.

use std::{ops::Range, path::Path};

use super::{
    command::{COMMAND_NOT_EXECUTABLE, INTERPRETER_NOT_FOUND},
    crash::CRASHED_AT_START,
    failure::LaunchFailure,
    options,
    remedy::{Remedy, script_change, text, with_first, with_remedies},
    reworded,
};
use crate::{
    base::{Platform, programs::Language, wording::list},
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
            || failure.output.mentions(&lost.written)
    };
    let lost = &setup.lost_paths;
    if lost.iter().any(is_named) {
        let remedies = [in_arguments(launch, lost), in_variables(launch, lost)];
        return with_first(finding, view, remedies.into_iter().flatten().collect());
    }
    let remedies = [
        reworded::made_visible(launch),
        setup.cut_path.clone().map(|pieces| joined(launch, pieces)),
        without_marks(launch),
        without_repeat(launch),
        as_module(launch),
        with_own_runtime(launch, view.target.host.platform),
        options::respelt(launch, &failure.output),
        options::other_stdio(launch, &failure.output),
    ];
    let remedies: Vec<_> = remedies.into_iter().flatten().collect();
    let finding = with_remedies(finding, view, remedies.clone());
    follow_on(finding, view, remedies)
}

/// `finding` with the first of `remedies` that ends its fault and meets another, if it has no fix.
fn follow_on(finding: Finding, view: &View, remedies: Vec<Remedy>) -> Finding {
    let has_fix = finding.fix.as_ref().is_some_and(|fix| fix.change.is_some());
    let leads_on = |remedy: &Remedy| {
        let next = view
            .trial(&remedy.change)
            .and_then(|it| it.root_cause_rule());
        next.is_some_and(|next| next != finding.rule && next != &CRASHED_AT_START)
    };
    match remedies.into_iter().find(leads_on) {
        Some(remedy) if !has_fix => with_first(finding, view, vec![remedy]),
        _ => finding,
    }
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

fn joined(launch: &Launch, pieces: Range<usize>) -> Remedy {
    let command = Command::main(launch);
    let path = Vec::from_iter(command.part(pieces.clone()).words()).join(" ");
    let summary = format!("Give `{path}` as one argument");
    let mut edits = vec![(pieces.start, vec![path])];
    edits.extend(pieces.skip(1).map(|position| (position, Vec::new())));
    Remedy::new(summary, command.change(launch, edits))
}

/// The entry was copied from that of a server in another language.
fn with_own_runtime(launch: &Launch, platform: Platform) -> Option<Remedy> {
    let script = Path::new(launch.args.first()?);
    let runtime = match (
        Language::of(&launch.program_name())?,
        script.extension()?.to_str()?,
    ) {
        (Language::Python | Language::Shell, "js" | "mjs" | "cjs") => "node",
        (Language::Node | Language::Shell, "py") if platform == Platform::Windows => "python",
        (Language::Node | Language::Shell, "py") => "python3",
        _ => return None,
    };
    let summary = format!("Make `{runtime}` the command: the script is written for it");
    Some(Remedy::start_with(summary, launch, runtime.to_owned(), &[]))
}

/// A README's line continuations, and a word processor's quotes.
fn without_marks(launch: &Launch) -> Option<Remedy> {
    let unquoted = |word: &str| Some(word.strip_prefix('“')?.strip_suffix('”')?.to_owned());
    let words = launch.args.iter().filter(|word| *word != "\\");
    let args: Vec<_> = words
        .map(|word| unquoted(word).unwrap_or(word.clone()))
        .collect();
    let program = launch.program.clone();
    let summary = "Take the curly quotes and lone backslashes out of the arguments";
    (args != launch.args).then(|| Remedy::new(summary, Change::Command { program, args }))
}

/// Python is given a package's name, where it needs `-m` and the module's.
fn as_module(launch: &Launch) -> Option<Remedy> {
    let args = launch
        .args
        .strip_prefix(&["-m".to_owned()][..])
        .unwrap_or(&launch.args);
    let (name, rest) = args.split_first()?;
    let is_name = name.starts_with("mcp") || name.ends_with("mcp");
    let is_python = Language::of(&launch.program_name()) == Some(Language::Python);
    if !is_python || !is_name || name.contains(['.', '/', '\\']) {
        return None;
    }
    let module = name.replace('-', "_");
    let summary = format!("Start it as the module `{module}`, with `-m`");
    let change = Change::Command {
        program: launch.program.clone(),
        args: [&["-m".to_owned(), module][..], rest].concat(),
    };
    Some(Remedy::new(summary, change))
}

//! Shell habits in a command line that no shell will read.

use super::{DEBUGGING, Subject, blame};
use crate::{
    base::{Platform, programs},
    clients::Field,
    config::{Reading, Setting, is_assignment, syntax::inline},
    rules::{Finding, Findings, Severity, View},
    target::config_change::{ConfigChange, Edit},
};

rules! {
    /// The client starts `command` without a shell, and looks for one program with that whole name,
    /// spaces and quotes included. It reports `ENOENT` for a line that works in a terminal.
    ///
    /// Keep only the program in `command`, and put each argument in `args` as a string of its own.
    HAS_ARGUMENTS = "command-has-arguments", Config, "The command is a whole shell line", DEBUGGING,
        owner: User;

    /// Each string in `args` reaches the program as one argument. `"--port 3000"` is then an
    /// unknown option, and quotes inside the string become part of a file's name.
    ///
    /// Give each argument a string of its own, with no quotes inside.
    JOINED = "arguments-joined", Config, "Several arguments share one string", DEBUGGING,
        owner: User, rank: CatchAll;

    /// On Windows, Claude Desktop and Cursor pass the arguments of `npx` and other `.cmd` shims
    /// through `cmd.exe`, and one with a space breaks the quoting:
    /// `'C:\Program' is not recognized`, or a header that arrives empty.
    ///
    /// For `mcp-remote`, write `Authorization:${AUTH_HEADER}` and put `Bearer TOKEN` in `env`. For
    /// a path, start the server's script with `node.exe` itself.
    HAS_SPACE = "argument-has-space", Config, "An argument with a space breaks on Windows", "https://github.com/punkpeye/mcp-remote",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(it) =
        Subject::of(view).filter(|it| !it.is_misread() && !it.client.launcher.through_shell)
    else {
        return;
    };
    found.extend(shell_line(it));
    found.extend(spaced_argument(it));
    if blame::symptom(view).is_none() {
        return;
    }
    if let Some(suspicion) = joined_arguments(it) {
        if let Some(change) = suspicion.fix.as_ref().and_then(|fix| fix.change.clone()) {
            found.propose(&JOINED, change);
        }
        found.extend(
            Some(blame::convict(view, suspicion))
                .filter(|finding| finding.severity == Severity::Error),
        );
    }
    found.extend(joined_beyond_repair(it));
}

fn shell_line(it: Subject) -> Option<Finding> {
    let (command, division) = (
        it.entry.setting(Field::Command)?,
        it.entry.command_line.as_ref()?,
    );
    let words = &division.words;
    let label = it.label(command);
    let message = match words.len() {
        1 => format!("{label} has quotes or spaces around the program's name"),
        _ => format!("{label} holds a whole command line, where only the program belongs"),
    };
    let evidence = format!(
        "{} uses no shell, so it looks for one program with that whole name",
        it.client.name
    );
    let finding = HAS_ARGUMENTS
        .error(message)
        .at(it.at(&command.span))
        .evidence(evidence);

    let (assignments, line) = match (division.reading, it.view.target.host.platform) {
        (Reading::Unsure(doubt), _) => {
            let finding =
                finding.evidence(format!("it can be divided in more than one way: {doubt}"));
            return Some(finding.fix(
                "Keep only the program's path there, and give each argument a string of its own",
            ));
        }
        (Reading::Words, _) => {
            words.split_at(words.iter().take_while(|word| is_assignment(word)).count())
        }
        (Reading::Script, _) if it.entry.setting(Field::Args).is_some() => {
            return Some(finding.fix("Put the whole line in a script"));
        }
        (Reading::Script, Platform::Windows) => (
            &[][..],
            &["cmd", "/c", &command.written].map(String::from)[..],
        ),
        (Reading::Script, _) => (
            &[][..],
            &["sh", "-c", &command.written].map(String::from)[..],
        ),
    };
    let all: Vec<_> = line
        .iter()
        .cloned()
        .chain(
            it.entry
                .settings_of(Field::Args)
                .map(|arg| arg.written.clone()),
        )
        .collect();
    let mut edits = it
        .entry
        .set_words(&all, |setting| &setting.written, it.dialect)
        .unwrap_or_default();
    let env = it.entry.path_of(Field::Env, it.dialect)?;
    let pairs = assignments.iter().filter_map(|word| word.split_once('='));
    edits.extend(pairs.map(|(name, value)| Edit::Set(env.key(name), value.into())));
    let moved = if assignments.is_empty() {
        ""
    } else {
        ", and move the variables to the entry's own"
    };
    Some(
        finding
            .fix(format!("Write {}{moved}", spelt(it, &all)))
            .change(ConfigChange::of(edits)),
    )
}

/// A command line as this client's fields.
fn spelt(it: Subject, words: &[String]) -> String {
    let field = |field, value: serde_json::Value| {
        Some(format!(
            "`{}` as `{}`",
            it.dialect.name_of(field)?,
            inline(&value, it.dialect.syntax)
        ))
    };
    let (program, args) = (
        words.first().cloned(),
        words.get(1..).filter(|args| !args.is_empty()),
    );
    let fields = [
        field(Field::CommandLine, words.into()),
        field(Field::Command, program.into()),
        args.and_then(|args| field(Field::Args, args.into())),
    ];
    fields
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" and ")
}

/// The finding that would apply if dividing the arguments as a shell does should get the server
/// going.
fn joined_arguments(it: Subject) -> Option<Finding> {
    let divided = |arg: &Setting| {
        let words = it.entry.words_at(&arg.path)?.to_vec();
        let is_plain_word = |word: &String| word.chars().all(|c| c.is_ascii_lowercase());
        let is_line = arg.written.starts_with(['-', '"', '\''])
            || words.iter().any(|word| word.starts_with('-'))
            || words.first().is_some_and(is_plain_word);
        let is_divisible = words != [arg.written.as_str()];
        (is_line && is_divisible && !it.is_for_a_shell(arg)).then_some(words)
    };
    let first = it
        .entry
        .settings_of(Field::Args)
        .find(|arg| divided(arg).is_some())?;
    let args = it
        .entry
        .settings_of(Field::Args)
        .flat_map(|arg| divided(arg).unwrap_or(vec![arg.written.clone()]));
    let words: Vec<_> = [it.entry.setting(Field::Command)?.written.clone()]
        .into_iter()
        .chain(args)
        .collect();
    let change = ConfigChange::of(it.entry.set_words(
        &words,
        |setting| &setting.written,
        it.dialect,
    )?);
    Some(
        joined(it, first)
            .fix(format!("Write {}", spelt(it, &words)))
            .change(change),
    )
}

/// An option and its value in one string, which only their author can divide.
fn joined_beyond_repair(it: Subject) -> Option<Finding> {
    let is_joined = |arg: &&Setting| {
        let has_several = it
            .entry
            .division_at(&arg.path)
            .is_some_and(|division| division.words.len() > 1);
        has_several && arg.written.starts_with('-') && it.entry.words_at(&arg.path).is_none()
    };
    let arg = it.entry.settings_of(Field::Args).find(is_joined)?;
    Some(joined(it, arg).fix("If it is several arguments, give each a string of its own"))
}

fn joined(it: Subject, arg: &Setting) -> Finding {
    let message = format!(
        "{} reaches the program as one argument, spaces and quotes included",
        it.label(arg)
    );
    JOINED.warning(message).at(it.at(&arg.span))
}

fn spaced_argument(it: Subject) -> Option<Finding> {
    let launch = it.view.target.launch()?;
    let is_shim =
        programs::is_node_runner(&launch.program_name()) || launch.program.ends_with(".cmd");
    if !(is_shim
        && it.client.launcher.splits_shim_arguments
        && it.view.target.host.platform == Platform::Windows)
    {
        return None;
    }
    let arg = it
        .entry
        .settings_of(Field::Args)
        .find(|arg| arg.value.contains(' '))?;
    let fix = match arg
        .value
        .split_once(':')
        .filter(|_| launch.args.iter().any(|arg| arg == "--header"))
    {
        Some((header, _)) => {
            format!(
                "Write `{header}:${{HEADER_VALUE}}` with no space, and set `HEADER_VALUE` in `env`"
            )
        }
        None => "Avoid the space, or start the server's script with `node.exe` itself".into(),
    };
    let finding = HAS_SPACE.warning(format!(
        "{} has a space, which can break the command line on Windows",
        it.label(arg)
    ));
    Some(
        finding
            .at(it.at(&arg.span))
            .evidence(format!(
                "{} starts `{}` through `cmd.exe /C`",
                it.client.name, launch.program
            ))
            .fix(fix),
    )
}

//! Shell habits in a command line that no shell will read.

use super::{DEBUGGING, Subject, blame};
use crate::{
    base::{Platform, programs},
    clients::Field,
    config::{Ambiguity, Fate, Reading, Setting, syntax::inline},
    rules::{Finding, Findings, Severity, View},
    target::config_change::{ConfigChange, Edit},
    target::is_assignment,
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
    HAS_SPACE = "argument-has-space", Config, "An argument with a space breaks on Windows",
        "https://github.com/punkpeye/mcp-remote",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(subject) = Subject::of(view) else {
        return;
    };
    if subject.is_misread() {
        return;
    }
    found.extend(shell_line(subject));
    found.extend(spaced_argument(subject));
    if blame::symptom(view).is_none() {
        return;
    }
    if let Some(suspicion) = joined_arguments(subject) {
        if let Some(change) = suspicion.fix.as_ref().and_then(|fix| fix.change.clone()) {
            found.propose(&JOINED, change);
        }
        let finding = blame::convict(view, suspicion);
        if finding.severity == Severity::Error {
            found.push(finding);
        }
    }
    found.extend(joined_beyond_repair(subject));
}

fn shell_line(subject: Subject) -> Option<Finding> {
    let command = subject.entry.setting(Field::Command)?;
    let division = subject.entry.command_line.as_ref()?;
    let words = &division.words;
    let label = subject.label(command);
    let message = match words.len() {
        1 => format!("{label} has quotes or spaces around the program's name"),
        _ => format!("{label} holds a whole command line, where only the program belongs"),
    };
    let evidence = format!(
        "{} does not split it, so it looks for one program with that whole name",
        subject.client.name
    );
    let finding = HAS_ARGUMENTS
        .error(message)
        .at(subject.at(&command.span))
        .evidence(evidence);

    let reading = match division.reading {
        Reading::Script if is_filled_with_syntax(subject, command) => {
            Reading::Unsure(Ambiguity::Symbol)
        }
        reading => reading,
    };
    match reading {
        Reading::Unsure(doubt) => {
            let evidence = format!("it can be divided in more than one way: {doubt}");
            let fix = "Keep only the program's path there, and give each argument a string of its \
                       own";
            Some(finding.evidence(evidence).fix(fix))
        }
        Reading::Words => {
            // A README shows its commands after a prompt.
            let words = match &words[..] {
                [prompt, line @ ..] if prompt == "$" && !line.is_empty() => line,
                all => all,
            };
            let leading = words.iter().take_while(|word| is_assignment(word)).count();
            let (assignments, line) = words.split_at(leading);
            with_rewrite(subject, finding, assignments, line)
        }
        Reading::Script if subject.entry.setting(Field::Args).is_some() => {
            Some(finding.fix("Put the whole line in a script"))
        }
        Reading::Script => {
            let line = match subject.view.target.host.platform {
                Platform::Windows => ["cmd", "/c", &command.written],
                _ => ["sh", "-c", &command.written],
            };
            with_rewrite(subject, finding, &[], &line.map(String::from))
        }
    }
}

/// Whether the client puts a value into `command` that a shell would not leave as it is.
fn is_filled_with_syntax(subject: Subject, command: &Setting) -> bool {
    let platform = subject.view.target.host.platform;
    command.uses.iter().any(|used| match &used.fate {
        Fate::Expanded(value) => platform.command_line([value.as_str()]) != *value,
        _ => false,
    })
}

/// `finding` with the fix of making `line` the command, and moving `assignments` to the entry's
/// variables.
fn with_rewrite(
    subject: Subject,
    finding: Finding,
    assignments: &[String],
    line: &[String],
) -> Option<Finding> {
    let args = subject.entry.settings_of(Field::Args);
    let mut all = line.to_vec();
    all.extend(args.map(|arg| arg.written.clone()));
    let mut edits = subject
        .entry
        .set_words(&all, |setting| &setting.written, subject.dialect)
        .unwrap_or_default();
    let env = subject.entry.path_of(Field::Env, subject.dialect)?;
    let pairs = assignments.iter().filter_map(|word| word.split_once('='));
    edits.extend(pairs.map(|(name, value)| Edit::Set(env.key(name), value.into())));
    let moved = if assignments.is_empty() {
        ""
    } else {
        ", and move the variables to the entry's own"
    };
    Some(
        finding
            .fix(format!("Write {}{moved}", spelt(subject, &all)))
            .change(ConfigChange::of(edits)),
    )
}

/// A command line as this client's fields.
fn spelt(subject: Subject, words: &[String]) -> String {
    let program = words.first().cloned();
    let mut fields = Vec::new();
    fields.extend(spelt_field(subject, Field::CommandLine, words.into()));
    fields.extend(spelt_field(subject, Field::Command, program.into()));
    if let [_, args @ ..] = words
        && !args.is_empty()
    {
        fields.extend(spelt_field(subject, Field::Args, args.into()));
    }
    fields.join(" and ")
}

/// `None` if the client has no such field.
fn spelt_field(subject: Subject, field: Field, value: serde_json::Value) -> Option<String> {
    let name = subject.dialect.name_of(field)?;
    let value = inline(&value, subject.dialect.syntax);
    Some(format!("`{name}` as `{value}`"))
}

/// The finding that would apply if dividing the arguments as a shell does should get the server
/// going.
fn joined_arguments(subject: Subject) -> Option<Finding> {
    let first = subject
        .entry
        .settings_of(Field::Args)
        .find(|arg| divided(subject, arg).is_some())?;
    let mut words = vec![subject.entry.setting(Field::Command)?.written.clone()];
    for arg in subject.entry.settings_of(Field::Args) {
        match divided(subject, arg) {
            Some(parts) => words.extend(parts),
            None => words.push(arg.written.clone()),
        }
    }
    let edits = subject
        .entry
        .set_words(&words, |setting| &setting.written, subject.dialect)?;
    let finding = joined(subject, first)
        .fix(format!("Write {}", spelt(subject, &words)))
        .change(ConfigChange::of(edits));
    Some(finding)
}

/// The words of an argument that looks like a piece of a command line.
fn divided(subject: Subject, arg: &Setting) -> Option<Vec<String>> {
    let words = subject.entry.words_at(&arg.path)?.to_vec();
    let is_line = arg.written.starts_with(['-', '"', '\''])
        || words.iter().any(|word| word.starts_with('-'))
        || words
            .first()
            .is_some_and(|word| is_plain_word(word) || names_a_server(word));
    let is_divisible = words != [arg.written.as_str()];
    if !is_line || !is_divisible || subject.is_for_a_shell(arg) {
        return None;
    }
    Some(words)
}

fn is_plain_word(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_lowercase())
}

/// A package or a script, which no space continues.
fn names_a_server(word: &str) -> bool {
    let endings = [".js", ".mjs", ".cjs", ".ts", ".py", ".jar"];
    word.starts_with('@') || endings.iter().any(|ending| word.ends_with(ending))
}

/// An option and its value in one string, which only their author can divide.
fn joined_beyond_repair(subject: Subject) -> Option<Finding> {
    let arg = subject.entry.settings_of(Field::Args).find(|arg| {
        let division = subject.entry.division_at(&arg.path);
        let has_several = division.is_some_and(|division| division.words.len() > 1);
        has_several && arg.written.starts_with('-') && subject.entry.words_at(&arg.path).is_none()
    })?;
    Some(joined(subject, arg).fix("If it is several arguments, give each a string of its own"))
}

fn joined(subject: Subject, arg: &Setting) -> Finding {
    let message = format!(
        "{} reaches the program as one argument, spaces and quotes included",
        subject.label(arg)
    );
    JOINED.warning(message).at(subject.at(&arg.span))
}

fn spaced_argument(subject: Subject) -> Option<Finding> {
    let launch = subject.view.target.launch()?;
    let is_shim =
        programs::is_node_runner(&launch.program_name()) || launch.program.ends_with(".cmd");
    if !(is_shim
        && subject.client.launcher.splits_shim_arguments
        && subject.view.target.host.platform == Platform::Windows)
    {
        return None;
    }
    let arg = subject
        .entry
        .settings_of(Field::Args)
        .find(|arg| arg.value.contains(' '))?;
    let has_header = launch.args.iter().any(|arg| arg == "--header");
    let fix = match arg.value.split_once(':') {
        Some((header, _)) if has_header => {
            format!(
                "Write `{header}:${{HEADER_VALUE}}` with no space, and set `HEADER_VALUE` in `env`"
            )
        }
        _ => "Avoid the space, or start the server's script with `node.exe` itself".into(),
    };
    let finding = HAS_SPACE.warning(format!(
        "{} has a space, which can break the command line on Windows",
        subject.label(arg)
    ));
    Some(
        finding
            .at(subject.at(&arg.span))
            .evidence(format!(
                "{} starts `{}` through `cmd.exe /C`",
                subject.client.name, launch.program
            ))
            .fix(fix),
    )
}

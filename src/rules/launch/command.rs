//! A command that cannot be started at all.

use std::{io::ErrorKind, path::Path};

use super::{
    crash::WRONG_CWD,
    failure::LaunchFailure,
    remedy::{Remedy, text, with_remedies},
};
use crate::{
    base::{
        Platform,
        programs::{self, is_launcher},
        variable,
        wording::list,
    },
    config::{Reading, Splitter, WordPurpose},
    evidence::{
        Event, Exit, Note, Run,
        launch::{Leads, Obstacle},
    },
    rules::{self, Finding, Findings, View},
    target::{Change, Command, Launch, program_name},
};

pub(crate) const DEBUGGING: &str = "https://modelcontextprotocol.io/docs/tools/debugging";

rules! {
    /// The command, or a program that it starts, is not on the server's `PATH` or at the path
    /// given.
    ///
    /// A client that was opened from the desktop does not read your shell's start-up files, so the
    /// folders that nvm, mise or Homebrew add may be missing. Give the program's absolute path, or
    /// install it.
    COMMAND_NOT_FOUND = "command-not-found", Launch, "The command was not found", DEBUGGING,
        owner: User, rank: Symptom;

    /// The file exists, but the system cannot start it: it lacks the execute permission, is a
    /// folder, is a script with no `#!` line, or was built for another system or processor.
    ///
    /// Run `chmod +x` on it, or make its interpreter the command and the file an argument.
    COMMAND_NOT_EXECUTABLE = "command-not-executable", Launch, "The command cannot be executed", DEBUGGING,
        owner: User, rank: Symptom;

    /// The script exists, but the program on its `#!` line does not. The system reports this as "no
    /// such file" for the script itself, which misleads.
    ///
    /// The usual reasons are a virtual environment that was moved or deleted, Windows line endings,
    /// and a `node` that is not on the client's `PATH`.
    INTERPRETER_NOT_FOUND = "interpreter-not-found", Launch, "The script's interpreter was not found", DEBUGGING,
        owner: User, rank: Symptom;

    /// The folder that the server should start in does not exist. Clients report this as if the
    /// command were missing.
    ///
    /// Create the folder, or correct its path.
    CWD_MISSING = "cwd-missing", Launch, "The working directory does not exist", DEBUGGING,
        owner: User, rank: Symptom;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(launch) = view.target.launch()
        && let Some(Err(obstacle)) = &view.launch.program
    {
        found.push(explain(view, launch, obstacle));
    }
}

/// Why the tap could not start the command. It could look at the files, which cannot be done
/// afterwards.
pub(crate) fn noted_by_tap(view: &View) -> Option<Finding> {
    let obstacle = view
        .runs
        .iter()
        .flat_map(Run::iter)
        .find_map(|event| match event {
            Event::Noted(Note::Unstartable(obstacle)) => Some(obstacle),
            _ => None,
        })?;
    let finding = rules::find(&obstacle.code)?.error(&obstacle.message);
    Some(
        finding
            .evidence_lines(obstacle.evidence.clone())
            .fix(&obstacle.fix),
    )
}

/// A file that looked fit to start, and that the system refused.
pub(crate) fn refused(view: &View, failure: &LaunchFailure) -> Option<Finding> {
    let program = view.launch.resolved();
    let name = program.map_or("the command".to_owned(), |program| {
        format!("`{}`", program.path.display())
    });
    let error = failure.run.spawn_error();
    // The C library may hand a file that the kernel refuses to a shell, which then fails on it.
    let was_refused = error.is_some() || matches!(failure.exit(), Some(Exit::Code(2 | 126 | 127)));
    let finding = match (
        program.and_then(|program| program.built_for),
        error.map(|error| error.kind),
    ) {
        (Some(system), _) if was_refused => COMMAND_NOT_EXECUTABLE
            .error(format!("{name} was built for {system}"))
            .evidence(format!(
                "this machine runs {} on {}",
                std::env::consts::OS,
                std::env::consts::ARCH
            ))
            .fix("Install the build for this system and processor"),
        (_, Some(ErrorKind::NotFound)) if program.is_some() => INTERPRETER_NOT_FOUND
            .error(format!(
                "{name} exists, but the loader that it was linked for does not"
            ))
            .fix("Install the build for this system's C library (glibc or musl), or a static one"),
        (_, Some(ErrorKind::NotFound)) => COMMAND_NOT_FOUND
            .error("the command was not found")
            .fix("Give the program's absolute path"),
        (_, Some(_)) => COMMAND_NOT_EXECUTABLE
            .error(format!("the system refused to start {name}"))
            .fix(
                "Check that the file is a whole program for this system, and that this user may \
                 execute it",
            ),
        (_, None) => return None,
    };
    Some(finding.evidence_lines(error.map(|error| format!("starting it failed: {}", error.text))))
}

fn explain(view: &View, launch: &Launch, obstacle: &Obstacle) -> Finding {
    let program = &launch.program;
    let quoted = |path: &Path| {
        view.target
            .host
            .platform
            .command_line([text(path).as_str()])
    };
    match obstacle {
        Obstacle::NoWorkingDirectory => CWD_MISSING
            .error(format!(
                "the working directory `{}` does not exist",
                launch.cwd.display()
            ))
            .evidence(format!("there is no folder at {}", launch.cwd.display()))
            .fix("Create the folder, or correct its path"),
        Obstacle::NotFound(leads) => not_found(view, launch, leads),
        Obstacle::RelativeToOtherFolder(path) => {
            let finding = WRONG_CWD
                .error(format!(
                    "`{program}` is a relative path, and the server starts in another folder"
                ))
                .evidence(format!("the working directory is {}", launch.cwd.display()));
            with_first(finding, view, vec![absolute(launch, path)])
        }
        Obstacle::DanglingLink {
            link,
            target,
            leads,
        } => {
            let finding = COMMAND_NOT_FOUND
                .error(format!(
                    "`{program}` is a symbolic link to a file that is gone"
                ))
                .evidence(format!("{} -> {}", link.display(), target.display()))
                .fix(
                    "Install the program again. If it is in a virtual environment, make that anew",
                );
            with_remedies(
                finding,
                view,
                leads
                    .elsewhere
                    .iter()
                    .map(|path| absolute(launch, path))
                    .collect(),
            )
        }
        Obstacle::Folder(path) => COMMAND_NOT_EXECUTABLE
            .error(format!("`{program}` is a folder, not a program"))
            .evidence(format!("{} is a folder", path.display()))
            .fix(
                "Make the runtime the command, such as `node` or `python3`, and the server's file \
                 its argument",
            ),
        Obstacle::NoPermission(path) => COMMAND_NOT_EXECUTABLE
            .error(format!("`{program}` is not marked as executable"))
            .evidence(format!(
                "this user has no execute permission on {}",
                path.display()
            ))
            .fix(format!("Run `chmod +x {}`", quoted(path))),
        Obstacle::NoShebang {
            script,
            runs_with,
            has_bom,
        } => no_shebang(view, launch, script, *runs_with, *has_bom),
        Obstacle::CarriageReturn {
            script,
            interpreter,
        } => INTERPRETER_NOT_FOUND
            .error(format!(
                "`{program}` has Windows line endings (CRLF), which break its `#!` line"
            ))
            .evidence(format!(
                "the system looks for `{interpreter}` with a carriage return after it"
            ))
            .fix(format!(
                "Save it with LF line endings: `perl -pi -e 's/\\r$//' {}`",
                quoted(script)
            )),
        Obstacle::NoInterpreter {
            script,
            interpreter,
            leads,
        } => no_interpreter(view, launch, script, interpreter, leads),
    }
}

fn not_found(view: &View, launch: &Launch, leads: &Leads) -> Finding {
    let (program, is_path) = (&launch.program, launch.program.contains(['/', '\\']));
    let is_only_for_shell = leads.on_shell_path
        && leads
            .elsewhere
            .as_ref()
            .is_some_and(|path| path.ends_with(program));
    let message = match view.target.client {
        _ if is_path => format!("`{program}` does not exist"),
        Some(client) if is_only_for_shell => {
            format!(
                "`{program}` is on your shell's PATH, but not on {}'s",
                client.name
            )
        }
        _ => format!("`{program}` is not on the server's PATH"),
    };
    let searched = if is_path {
        format!("there is no file at {}", launch.cwd.join(program).display())
    } else {
        path_of(view)
    };
    let finding = COMMAND_NOT_FOUND
        .error(message)
        .evidence(searched)
        .fix(match &leads.similar {
            Some(similar) => format!("Correct the command: did you mean `{similar}`?"),
            None if is_path => "Correct the path, or build or install the server".to_owned(),
            None => install_advice(program),
        });

    let mut remedies: Vec<Remedy> = reworded(view, launch).into_iter().collect();
    if let Some(path) = &leads.elsewhere {
        remedies.push(absolute(launch, path));
        // `npx` looks for `node` on the PATH in its turn.
        remedies.extend(Remedy::put_on_path(view, path).filter(|_| path.ends_with(program)));
    }
    with_first(finding, view, remedies)
}

/// The command as it was meant, where it was written for a shell or for Windows.
fn reworded(view: &View, launch: &Launch) -> Option<Remedy> {
    let is_foreign =
        launch.program_name() == "cmd" && view.target.host.platform != Platform::Windows;
    let (summary, words) = if is_foreign {
        let commands = Some(Command::all(launch)).filter(|commands| commands.len() == 1)?;
        (
            "Take `cmd /c` out: it exists only on Windows",
            commands.first()?.words().map(str::to_owned).collect(),
        )
    } else {
        let splitter = Splitter {
            platform: view.target.host.platform,
            exists: &is_runtime,
        };
        let line = splitter.split(&launch.program, WordPurpose::Program);
        let words = line
            .filter(|line| line.words.len() > 1 && line.reading == Reading::Words)?
            .words;
        words
            .first()
            .filter(|first| is_launcher(&program_name(first)))?;
        (
            "Give the program and each of its arguments as separate words",
            [words, launch.args.clone()].concat(),
        )
    };
    let (program, args) = words.split_first()?;
    Some(Remedy::new(
        summary,
        Change::Command {
            program: program.clone(),
            args: args.to_vec(),
        },
    ))
}

/// A rule cannot look at the disk, but a path that ends in `node` is whole. One that ends in
/// `Docker` may go on.
fn is_runtime(path: &str, position: WordPurpose) -> bool {
    let name = program_name(path);
    position == WordPurpose::Program && is_launcher(&name) && path.ends_with(&name)
}

fn no_shebang(
    view: &View,
    launch: &Launch,
    script: &Path,
    runs_with: Option<&str>,
    has_bom: bool,
) -> Finding {
    let is_windows = view.target.host.platform == Platform::Windows;
    let (reason, fix) = match (is_windows, has_bom) {
        (true, _) => (
            "Windows starts only `.exe`, `.cmd` and `.bat` files",
            "Make its runtime the command",
        ),
        (_, true) => (
            "it starts with a byte order mark, which hides any `#!` line",
            "Save it as UTF-8 without a BOM",
        ),
        _ => (
            "it has no `#!` line",
            "Give it a first line such as `#!/usr/bin/env node`",
        ),
    };
    let finding = COMMAND_NOT_EXECUTABLE
        .error(format!(
            "the system cannot tell how to run `{}`",
            launch.program
        ))
        .evidence(format!("{}: {reason}", script.display()))
        .fix(fix);
    let remedy = runs_with
        .map(|runtime| {
            if is_windows {
                runtime.trim_end_matches('3')
            } else {
                runtime
            }
        })
        .map(|runtime| {
            let summary = format!(
                "Make `{runtime}` the command, and `{}` its first argument",
                script.display()
            );
            Remedy::start_with(summary, launch, runtime.to_owned(), &[text(script)])
        });
    with_remedies(finding, view, remedy.into_iter().collect())
}

fn no_interpreter(
    view: &View,
    launch: &Launch,
    script: &Path,
    interpreter: &str,
    leads: &Leads,
) -> Finding {
    let is_path = interpreter.contains('/');
    let state = if is_path {
        "does not exist"
    } else {
        "is not on the server's PATH"
    };
    let finding = INTERPRETER_NOT_FOUND
        .error(format!(
            "`{}` is run by `{interpreter}`, which {state}",
            launch.program
        ))
        .evidence(format!(
            "the `#!` line of {} names {interpreter}",
            script.display()
        ))
        .evidence_lines((!is_path).then(|| path_of(view)))
        .fix(match program_name(interpreter).starts_with("python") {
            true if is_path => {
                "Make the virtual environment anew, and install the server in it again".to_owned()
            }
            _ if is_path => "Correct the script's `#!` line".to_owned(),
            _ => install_advice(interpreter),
        });
    let remedies = leads.elsewhere.iter().flat_map(|path| {
        let summary = format!(
            "Make `{}` the command, and `{}` its first argument",
            path.display(),
            script.display()
        );
        let direct = Remedy::start_with(summary, launch, text(path), &[text(script)]);
        Remedy::put_on_path(view, path)
            .filter(|_| !is_path && path.ends_with(interpreter))
            .into_iter()
            .chain([direct])
    });
    with_first(finding, view, remedies.collect())
}

/// Where a fault is certain, the first remedy is good advice even if the server then fails for
/// another reason.
pub(crate) fn with_first(finding: Finding, view: &View, remedies: Vec<Remedy>) -> Finding {
    let Some(first) = remedies.first().cloned() else {
        return finding;
    };
    let finding = with_remedies(finding.fix(first.summary), view, remedies);
    let next = view
        .trial(&first.change)
        .and_then(|trial| trial.root_cause_rule());
    let is_unfixed = finding.fix.as_ref().is_some_and(|fix| fix.change.is_none());
    finding.evidence_lines(
        next.filter(|_| is_unfixed)
            .map(|rule| format!("with the fix, the next fault is `{}`", rule.code)),
    )
}

fn absolute(launch: &Launch, path: &Path) -> Remedy {
    Remedy::start_with(
        format!("Change the command to `{}`", path.display()),
        launch,
        text(path),
        &[],
    )
}

fn path_of(view: &View) -> String {
    match view
        .target
        .launch()
        .and_then(|launch| variable(&launch.env, "PATH", view.target.host.platform))
    {
        Some((_, path)) => format!(
            "looked in {}",
            list(path.split(view.target.host.platform.path_separator()))
        ),
        None => "the server gets no PATH".to_owned(),
    }
}

fn install_advice(program: &str) -> String {
    match programs::exactly(&program_name(program)).and_then(|known| known.comes_with) {
        Some(product) => {
            format!("Install {product}, which provides `{program}`, or give its absolute path")
        }
        None => format!("Install `{program}`, or give its absolute path"),
    }
}

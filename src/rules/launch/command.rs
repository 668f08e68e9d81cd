//! A command that cannot be started at all.

use std::io::ErrorKind;

use super::{failure::LaunchFailure, namesake, obstacle};
use crate::{
    evidence::{Event, Exit, Note, Run},
    rules::{self, Finding, Findings, View},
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
    COMMAND_NOT_EXECUTABLE = "command-not-executable", Launch, "The command cannot be executed",
        DEBUGGING,
        owner: User, rank: Symptom;

    /// The script exists, but the program on its `#!` line does not. The system reports this as "no
    /// such file" for the script itself, which misleads.
    ///
    /// The usual reasons are a virtual environment that was moved or deleted, Windows line endings,
    /// and a `node` that is not on the client's `PATH`.
    INTERPRETER_NOT_FOUND = "interpreter-not-found", Launch,
        "The script's interpreter was not found",
        DEBUGGING,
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
        let finding = obstacle::explain(view, launch, obstacle);
        found.push(namesake::with_its_command(finding, view));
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
    let name = match program {
        Some(program) => format!("`{}`", program.path.display()),
        None => "the command".to_owned(),
    };
    let error = failure.run.spawn_error();
    // The C library may hand a file that the kernel refuses to a shell, which then fails on it.
    let was_refused = error.is_some() || matches!(failure.exit(), Some(Exit::Code(2 | 126 | 127)));
    let built_for = program.and_then(|program| program.built_for);
    let finding = match (built_for, error.map(|error| error.kind)) {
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

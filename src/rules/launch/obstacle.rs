//! Explains what a look at the files showed to be in a command's way, and offers ways round it.

use std::path::Path;

use super::{
    command::{COMMAND_NOT_EXECUTABLE, COMMAND_NOT_FOUND, CWD_MISSING, INTERPRETER_NOT_FOUND},
    crash::WRONG_CWD,
    remedy::{Remedy, script_change, text, with_first, with_remedies},
    reworded,
};
use crate::{
    base::{
        Platform,
        programs::{self, is_launcher},
        variable,
        wording::list,
    },
    evidence::launch::{Leads, Obstacle},
    rules::{Finding, View},
    target::{Change, Launch, program_name, script_fix::ScriptEdit},
};

pub(crate) fn explain(view: &View, launch: &Launch, obstacle: &Obstacle) -> Finding {
    let program = &launch.program;

    match obstacle {
        Obstacle::NoWorkingDirectory { meant } => no_folder(view, launch, meant.as_deref()),
        Obstacle::NotFound(leads) => not_found(view, launch, leads),
        Obstacle::RelativeToOtherFolder(path) => relative_to_other_folder(view, launch, path),
        Obstacle::DanglingLink {
            link,
            target,
            leads,
        } => dangling_link(view, launch, link, target, leads),
        Obstacle::Folder { path, script } => folder(view, launch, path, script.as_deref()),
        Obstacle::NoPermission(path) => {
            let chmod = view.command(["chmod", "+x", &text(path)]);
            COMMAND_NOT_EXECUTABLE
                .error(format!("`{program}` is not marked as executable"))
                .evidence(format!(
                    "this user has no execute permission on {}",
                    path.display()
                ))
                .fix(format!("Run `{chmod}`"))
                .running(chmod)
                .change(script_change(view, path, ScriptEdit::MakeExecutable))
        }
        Obstacle::NoShebang {
            script,
            runs_with,
            has_bom,
        } => no_shebang(view, launch, script, *runs_with, *has_bom),
        Obstacle::CarriageReturn {
            script,
            interpreter,
        } => carriage_return(view, launch, script, interpreter),
        Obstacle::NoInterpreter {
            script,
            interpreter,
            leads,
        } => no_interpreter(view, launch, script, interpreter, leads),
    }
}

fn carriage_return(view: &View, launch: &Launch, script: &Path, interpreter: &str) -> Finding {
    let finding = INTERPRETER_NOT_FOUND
        .error(format!(
            "`{}` has Windows line endings (CRLF), which break its `#!` line",
            launch.program
        ))
        .evidence(format!(
            "the system looks for `{interpreter}` with a carriage return after it"
        ));
    let change = script_change(view, script, ScriptEdit::RemoveCarriageReturns);
    let trial = change.as_ref().and_then(|change| view.trial(change));
    let tried = trial.and_then(|trial| trial.investigation.launch.program.as_ref());
    // The edit leaves only such a script as it is.
    if matches!(tried, Some(Err(Obstacle::CarriageReturn { .. }))) {
        return finding
            .evidence("it holds binary data, which a change of its line endings would damage")
            .fix("Get a new copy of it, with LF line endings");
    }
    let convert = view.command(["perl", "-pi", "-e", r"s/\r$//", &text(script)]);
    finding
        .fix(format!("Save it with LF line endings: `{convert}`"))
        .running(convert)
        .change(change)
}

fn no_folder(view: &View, launch: &Launch, meant: Option<&Path>) -> Finding {
    let written = launch.cwd.display();
    let finding = CWD_MISSING
        .error(format!("the working directory `{written}` does not exist"))
        .evidence(format!("there is no folder at {written}"))
        .fix("Create the folder, or correct its path");
    let remedy = meant.map(|folder| {
        let summary = format!("Change it to `{}`", folder.display());
        Remedy::new(summary, Change::Cwd(folder.to_owned()))
    });
    with_first(finding, view, Vec::from_iter(remedy))
}

fn folder(view: &View, launch: &Launch, path: &Path, script: Option<&Path>) -> Finding {
    let finding = COMMAND_NOT_EXECUTABLE
        .error(format!("`{}` is a folder, not a program", launch.program))
        .evidence(format!("{} is a folder", path.display()))
        .fix(
            "Make the runtime the command, such as `node` or `python3`, and the server's file its \
             argument",
        );
    let remedy = script.map(|script| run_script_with(launch, "node", script));
    with_first(finding, view, Vec::from_iter(remedy))
}

fn relative_to_other_folder(view: &View, launch: &Launch, path: &Path) -> Finding {
    let program = &launch.program;
    let finding = WRONG_CWD
        .error(format!(
            "`{program}` is a relative path, and the server starts in another folder"
        ))
        .evidence(format!("the working directory is {}", launch.cwd.display()));
    with_first(finding, view, vec![absolute(launch, path)])
}

fn dangling_link(
    view: &View,
    launch: &Launch,
    link: &Path,
    target: &Path,
    leads: &Leads,
) -> Finding {
    let program = &launch.program;
    let finding = COMMAND_NOT_FOUND
        .error(format!(
            "`{program}` is a symbolic link to a file that is gone"
        ))
        .evidence(format!("{} -> {}", link.display(), target.display()))
        .fix("Install the program again. If it is in a virtual environment, make that anew");
    let remedies = leads.elsewhere.iter().map(|path| absolute(launch, path));
    with_remedies(finding, view, remedies.collect())
}

fn not_found(view: &View, launch: &Launch, leads: &Leads) -> Finding {
    let program = &launch.program;
    let is_path = program.contains(['/', '\\']);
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
    let fix = match &leads.similar {
        Some(similar) => format!("Correct the command: did you mean `{similar}`?"),
        None if is_path => "Correct the path, or build or install the server".to_owned(),
        None => install_advice(program),
    };
    let finding = COMMAND_NOT_FOUND.error(message).evidence(searched).fix(fix);

    let mut remedies: Vec<Remedy> = reworded::command(view, launch).into_iter().collect();
    if let Some(path) = &leads.elsewhere {
        remedies.push(absolute(launch, path));
        // `npx` looks for `node` on the PATH in its turn.
        if path.ends_with(program) {
            remedies.extend(Remedy::put_on_path(view, path));
        }
    }
    remedies.extend(unscrambled(launch, leads));
    with_first(finding, view, remedies)
}

/// A program with a similar name may be anything. A runtime with the very same letters is not.
fn unscrambled(launch: &Launch, leads: &Leads) -> Option<Remedy> {
    let similar = leads.similar.as_ref().filter(|it| is_launcher(it))?;
    let letters = |name: &str| {
        let mut letters = Vec::from_iter(name.to_lowercase().chars());
        letters.sort_unstable();
        letters
    };
    let summary = format!("Correct the command: did you mean `{similar}`?");
    (letters(similar) == letters(&launch.program))
        .then(|| Remedy::start_with(summary, launch, similar.clone(), &[]))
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
    let unmarked = script_change(view, script, ScriptEdit::RemoveByteOrderMark);
    let unmarked = unmarked
        .filter(|_| has_bom)
        .map(|change| Remedy::new(fix, change));
    let with_runtime = runs_with.map(|runtime| {
        // On Windows, `python3` is `python`.
        let runtime = if is_windows {
            runtime.trim_end_matches('3')
        } else {
            runtime
        };
        run_script_with(launch, runtime, script)
    });
    match unmarked {
        Some(first) => with_first(
            finding,
            view,
            [first].into_iter().chain(with_runtime).collect(),
        ),
        None => with_remedies(finding, view, Vec::from_iter(with_runtime)),
    }
}

fn run_script_with(launch: &Launch, runtime: &str, script: &Path) -> Remedy {
    let summary = format!(
        "Make `{runtime}` the command, and `{}` its first argument",
        script.display()
    );
    Remedy::start_with(summary, launch, runtime.to_owned(), &[text(script)])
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
        ));
    let finding = if !is_path {
        finding
            .evidence(path_of(view))
            .fix(install_advice(interpreter))
    } else if program_name(interpreter).starts_with("python") {
        finding.fix("Make the virtual environment anew, and install the server in it again")
    } else {
        finding.fix("Correct the script's `#!` line")
    };

    let mut remedies = Vec::new();
    if let Some(path) = &leads.elsewhere {
        if !is_path && path.ends_with(interpreter) {
            remedies.extend(Remedy::put_on_path(view, path));
        }
        remedies.push(run_script_with(launch, &text(path), script));
    }
    with_first(finding, view, remedies)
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
    let platform = view.target.host.platform;
    let path = view
        .target
        .launch()
        .and_then(|launch| variable(&launch.env, "PATH", platform));
    match path {
        Some((_, path)) => format!("looked in {}", list(path.split(platform.path_separator()))),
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

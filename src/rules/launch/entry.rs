//! Faults of the server's entry file: it is not there, or it starts nothing.

use std::path::{Path, PathBuf};

use super::{
    crash::{ENTRYPOINT_MISSING, SILENT_EXIT, WRONG_CWD},
    difference::start_in,
    failure::LaunchFailure,
    remedy::{Remedy, text, with_first, with_remedies},
};
use crate::{
    evidence::{
        Exit,
        launch::{EntryPoint, EntryState},
    },
    rules::{Finding, View},
    target::{Change, Command, Launch},
};

/// Every runtime words this differently, but all of them name the file.
pub(crate) fn missing(view: &View, failure: &LaunchFailure) -> Option<Finding> {
    let launch = view.target.launch()?;
    let EntryPoint { path, state } = view.launch.entry()?;
    let command = Command::main(launch);
    let position = command.entry()?;
    let written = command.get(position)?;
    let name = path.file_name()?.to_str()?;
    let complaint = failure
        .output
        .cause()
        .into_iter()
        .find(|line| line.text.contains(name))?
        .evidence();
    match state {
        EntryState::Present { .. } => None,
        EntryState::RelativeTo(folder) => {
            let meant: PathBuf = folder.join(written).components().collect();
            let finding = WRONG_CWD
                .error(format!(
                    "`{written}` is a relative path, and the server starts in another folder"
                ))
                .evidence(complaint)
                .evidence(format!("the working directory is {}", launch.cwd.display()));
            let mut remedies = vec![change_path(launch, position, &meant)];
            remedies.extend(start_in(view, folder));
            Some(with_first(finding, view, remedies))
        }
        EntryState::Missing { nearby } => {
            let finding = ENTRYPOINT_MISSING
                .error(format!("`{written}` does not exist"))
                .evidence(complaint);
            let finding = with_missing_file_advice(finding, view, nearby.as_deref());
            // A file of another name may be anything, so only one that has moved is run.
            let moved = nearby.iter().filter(|nearby| nearby.ends_with(name));
            let remedies = moved.map(|moved| change_path(launch, position, moved));
            Some(with_remedies(finding, view, remedies.collect()))
        }
    }
}

fn with_missing_file_advice(finding: Finding, view: &View, nearby: Option<&Path>) -> Finding {
    if let Some(nearby) = nearby {
        let nearby = nearby.display();
        return finding.fix(format!("Correct the path: did you mean `{nearby}`?"));
    }
    if let Some(project) = view.launch.project()
        && let Some(build) = &project.build_command
    {
        let build = view.command(build.split(' ')).in_folder(&project.folder);
        return finding.fix(format!("Run `{build}`")).running(build);
    }
    finding.fix("Correct the path, and make it absolute")
}

fn change_path(launch: &Launch, position: usize, path: &Path) -> Remedy {
    let summary = format!("Change it to `{}`", path.display());
    Remedy::replace(summary, launch, position, path)
}

pub(crate) fn silent_exit(view: &View, exit: Option<Exit>) -> Finding {
    const NO_DLL: i32 = 0xC000_0135_u32.cast_signed();
    let fix = match exit {
        Some(Exit::Code(0)) => {
            "Check that this file is the entry point, and that it starts the server: \
             `mcp.run()` in Python, `server.connect(transport)` in Node.js"
        }
        Some(Exit::Code(NO_DLL)) => {
            "Install the DLL that the program needs, most often the Visual C++ runtime"
        }
        Some(Exit::Code(137)) => {
            "Raise the container's memory limit: this status means that it was killed"
        }
        _ => {
            "Look for a log file of the server's own, or switch on its verbose option. Check its \
             required settings"
        }
    };
    let finding = SILENT_EXIT
        .error("the server exited without a word")
        .evidence("stdout and stderr were empty")
        .fix(fix);
    if exit == Some(Exit::Code(0)) {
        behind_main_test(view, finding)
    } else {
        finding
    }
}

/// Node gives a module its real URL, and `process.argv[1]` the path as it was typed.
fn behind_main_test(view: &View, finding: Finding) -> Finding {
    let (Some(launch), Some(entry)) = (view.target.launch(), view.launch.entry()) else {
        return finding;
    };
    if !view.launch.script_mentions("process.argv[1]") {
        return finding;
    }
    let finding = finding.evidence(format!(
        "{} compares its own location with `process.argv[1]`",
        entry.path.display()
    ));
    let repair = "compare `realpathSync(process.argv[1])` with `fileURLToPath(import.meta.url)`";
    let EntryState::Present {
        real_path: Some(real),
        ..
    } = &entry.state
    else {
        return finding.fix(format!(
            "Fix that test, which fails on Windows and with a space in the path: {repair}"
        ));
    };
    let summary = format!(
        "Start the real file, `{}`. In the server's code, {repair}",
        real.display()
    );
    let message = "the server exited without a word: started through a symbolic link, it does not \
                   see that it is the entry point";
    let finding = Finding {
        message: message.to_owned(),
        ..finding
    }
    .fix(&summary);
    match start_real_file(view, launch, real) {
        Some(change) => with_remedies(finding, view, vec![Remedy::new(summary, change)]),
        None => finding,
    }
}

fn start_real_file(view: &View, launch: &Launch, real: &Path) -> Option<Change> {
    let command = Command::main(launch);
    let mut edits = vec![(0, vec!["node".to_owned(), text(real)])];
    match (command.entry(), view.launch.download()) {
        (Some(position), _) => edits = vec![(position, vec![text(real)])],
        (None, Some(download)) => {
            edits.extend((1..=download.operand).map(|position| (position, Vec::new())));
            return Some(download.command.change(launch, edits));
        }
        (None, None) => {}
    }
    command.get(0).map(|_| command.change(launch, edits))
}

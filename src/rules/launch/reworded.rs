//! A command that names no program, because it was written for a shell or for Windows.

use super::remedy::Remedy;
use crate::{
    base::{Platform, programs::is_launcher, wording::is_invisible},
    config::{Reading, Splitter, WordPurpose},
    rules::View,
    target::{Change, Command, Launch, is_assignment, program_name, runners},
};

/// The command as it was meant.
pub(super) fn command(view: &View, launch: &Launch) -> Option<Remedy> {
    let platform = view.target.host.platform;
    let is_off_windows = platform != Platform::Windows;
    match launch.program_name().as_str() {
        "cmd" if is_off_windows => without_shell(launch, "`cmd /c` out: it exists only on Windows"),
        "powershell" | "pwsh" if is_off_windows => {
            without_shell(launch, "PowerShell out: the command does not need it")
        }
        "wsl" if is_off_windows => without_wsl(launch),
        "--" => start_as("Take `--` out: it is no program", &launch.args),
        _ => made_visible(launch).or_else(|| split_into_words(launch, platform)),
    }
}

fn without_shell(launch: &Launch, what: &str) -> Option<Remedy> {
    let commands = Command::all(launch);
    let [command] = commands.as_slice() else {
        return None;
    };
    let words: Vec<String> = command.words().map(str::to_owned).collect();
    // The server may start without a variable that is set on the way, and then lack it.
    let mut dropped = launch.args.iter().filter(|word| !words.contains(word));
    if dropped.any(|word| word.split(' ').any(is_assignment)) {
        return None;
    }
    start_as(&format!("Take {what}"), &words)
}

fn without_wsl(launch: &Launch) -> Option<Remedy> {
    let start = runners::command_start("wsl", &Command::whole(launch))?;
    let (options, words) = launch.args.split_at_checked(start.checked_sub(1)?)?;
    if options.iter().any(|option| option == "--cd") {
        return None;
    }
    start_as("Take `wsl` out: it exists only on Windows", words)
}

/// Web pages and Windows' file dialogs put characters that have no width into what is copied.
pub(super) fn made_visible(launch: &Launch) -> Option<Remedy> {
    let has_any = launch.words().any(|word| word.contains(is_invisible));
    let words: Vec<_> = launch
        .words()
        .map(|it| it.replace(is_invisible, ""))
        .collect();
    start_as("Take the invisible characters out of the command", &words).filter(|_| has_any)
}

fn split_into_words(launch: &Launch, platform: Platform) -> Option<Remedy> {
    let splitter = Splitter {
        platform,
        exists: &is_runtime,
    };
    let line = splitter.split(&launch.program, WordPurpose::Program)?;
    let [first, _, ..] = line.words.as_slice() else {
        return None;
    };
    if line.reading != Reading::Words || !is_launcher(&program_name(first)) {
        return None;
    }
    let words = [line.words, launch.args.clone()].concat();
    start_as(
        "Give the program and each of its arguments as separate words",
        &words,
    )
}

fn start_as(summary: &str, words: &[String]) -> Option<Remedy> {
    let (program, args) = words.split_first()?;
    let change = Change::Command {
        program: program.clone(),
        args: args.to_vec(),
    };
    Some(Remedy::new(summary, change))
}

/// A rule cannot look at the disk, but a path that ends in `node` is whole. One that ends in
/// `Docker` may go on.
fn is_runtime(path: &str, position: WordPurpose) -> bool {
    let name = program_name(path);
    position == WordPurpose::Program && is_launcher(&name) && path.ends_with(&name)
}

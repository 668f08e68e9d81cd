//! Looks for a copy of the server that someone else has started.

use std::{collections::HashMap, path::Path};

use super::Search;
use crate::{
    evidence::launch::LiveCopy,
    target::{Command, program_name, runners::Download},
    wire::system::{self, CommandLine},
};

pub(crate) async fn live_copy(
    search: &Search<'_>,
    command: &Command,
    download: Option<&Download>,
) -> Option<LiveCopy> {
    // A runner and an interpreter rewrite the start of a command line, and leave the end alone.
    let start = download.map_or(usize::from(command.is_launcher()), |download| {
        download.operand
    });
    let mut words: Vec<&str> = command.words().skip(start).collect();
    if start == 0
        && let Some(program) = words.first_mut()
    {
        *program = program.rsplit(['/', '\\']).next().unwrap_or_default();
    }
    let is_relative = command
        .entry()
        .and_then(|at| command.get(at))
        .is_some_and(|file| Path::new(file).is_relative());
    let system = system::current();
    let lines = system.command_lines().await;
    find_copy(&lines, &words.join(" "), std::process::id(), |pid| {
        is_relative
            && system
                .working_directory(pid)
                .is_some_and(|directory| directory != search.launch.cwd)
    })
}

type ProcessesById<'a> = HashMap<u32, &'a CommandLine>;

/// The outermost process whose command line ends in `ending`, and that has nothing to do with `us`.
fn find_copy(
    lines: &[CommandLine],
    ending: &str,
    us: u32,
    is_elsewhere: impl Fn(u32) -> bool,
) -> Option<LiveCopy> {
    let all: ProcessesById = lines.iter().map(|line| (line.id, line)).collect();
    // The shell that started us has the server's command line inside its own.
    let ours: Vec<u32> = lineage(us, &all).collect();
    let is_copy = |pid: &u32| {
        all.get(pid)
            .is_some_and(|process| ends_with_words(&process.text, ending))
            && !ours.contains(pid)
            && lineage(*pid, &all).all(|ancestor| ancestor != us)
            && !is_elsewhere(*pid)
    };
    let first = all.keys().copied().filter(is_copy).min()?;
    let pid = lineage(first, &all).take_while(is_copy).last()?;
    let parent = all.get(&pid)?.parent;
    Some(LiveCopy {
        pid,
        owner: owner(parent, &all),
    })
}

/// `pid` and then its ancestors.
fn lineage(pid: u32, all: &ProcessesById) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |pid| Some(all.get(pid)?.parent)).take(64)
}

fn ends_with_words(line: &str, ending: &str) -> bool {
    let Some(before) = line.trim_end_matches([' ', '"']).strip_suffix(ending) else {
        return false;
    };
    !ending.is_empty() && (before.is_empty() || before.ends_with([' ', '/', '\\', '"']))
}

/// The name of `parent`, unless it has only adopted an orphan.
fn owner(parent: u32, all: &ProcessesById) -> Option<String> {
    if parent <= 1 {
        return None;
    }
    let name = owner_name(&all.get(&parent)?.text);
    if name == "systemd" {
        return None;
    }
    Some(name)
}

/// The program of a command line. Its arguments may hold secrets.
fn owner_name(line: &str) -> String {
    let mut program = line.trim_start_matches('"');
    for end in ["\"", " -", " /"] {
        program = program.split(end).next().unwrap_or_default();
    }
    let name = program_name(program);
    name.split(' ').next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROCESSES: [(u32, u32, &str); 7] = [
        (1, 0, "/sbin/launchd"),
        (
            20,
            1,
            "/Applications/Visual Studio Code.app/Contents/MacOS/Code --type=utility",
        ),
        (21, 20, "npm exec notes --port 1"),
        (22, 21, "sh -c notes --port 1"),
        (30, 1, r#""C:\Program Files\node.exe" "C:\app\orphan.js""#),
        (40, 1, "zsh -c mcptriage check -- node only-ours.js"),
        (41, 40, "mcptriage check -- node only-ours.js"),
    ];

    fn copy_of(ending: &str) -> Option<LiveCopy> {
        let lines = PROCESSES.map(|(id, parent, text)| CommandLine {
            id,
            parent,
            text: text.to_owned(),
        });
        find_copy(&lines, ending, 41, |_| false)
    }

    #[test]
    fn a_copy_is_traced_to_the_program_that_started_it() {
        assert_eq!(
            copy_of("notes --port 1"),
            Some(LiveCopy {
                pid: 21,
                owner: Some("code".to_owned())
            })
        );
        assert_eq!(
            copy_of(r"C:\app\orphan.js"),
            Some(LiveCopy {
                pid: 30,
                owner: None
            })
        );
    }

    #[test]
    fn our_own_command_line_and_a_longer_name_are_no_copy() {
        assert_eq!(copy_of("only-ours.js"), None);
        assert_eq!(copy_of("phan.js"), None);
    }
}

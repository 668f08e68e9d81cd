//! Looks for a copy of the server that someone else has started.

use std::{collections::HashMap, fs, path::Path};

use super::{Search, ask::ask, search::names_in};
use crate::{
    base::Platform,
    evidence::launch::LiveCopy,
    target::{Command, program_name, runners::Download},
};

struct Process {
    parent: u32,
    /// The program and its arguments, joined by spaces.
    line: String,
}

pub async fn live_copy(search: &Search<'_>, command: &Command, download: Option<&Download>) -> Option<LiveCopy> {
    // A runner and an interpreter rewrite the start of a command line, and leave the end alone.
    let start = download.map_or(usize::from(command.is_launcher()), |download| download.operand);
    let mut words: Vec<&str> = command.words().skip(start).collect();
    if let (0, Some(program)) = (start, words.first_mut()) {
        *program = program.rsplit(['/', '\\']).next().unwrap_or_default();
    }
    let is_relative = command.entry().and_then(|at| command.get(at)).is_some_and(|file| Path::new(file).is_relative());
    let is_elsewhere =
        |pid| is_relative && fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|cwd| cwd != search.launch.cwd);
    find_copy(&list(search).await, &words.join(" "), std::process::id(), is_elsewhere)
}

fn find_copy(
    all: &HashMap<u32, Process>,
    ending: &str,
    us: u32,
    is_elsewhere: impl Fn(u32) -> bool,
) -> Option<LiveCopy> {
    let lineage = |pid| std::iter::successors(Some(pid), |pid| Some(all.get(pid)?.parent)).take(64);
    // The shell that started us has the server's command line inside its own.
    let ours: Vec<u32> = lineage(us).collect();
    let is_copy = |pid: &u32| {
        let before = all.get(pid).and_then(|process| process.line.trim_end_matches([' ', '"']).strip_suffix(ending));
        let is_whole = before.is_some_and(|before| before.is_empty() || before.ends_with([' ', '/', '\\', '"']));
        is_whole && !ending.is_empty() && !ours.contains(pid) && lineage(*pid).all(|up| up != us) && !is_elsewhere(*pid)
    };
    let pid = lineage(all.keys().copied().filter(is_copy).min()?).take_while(is_copy).last()?;
    let parent = all.get(&pid)?.parent;
    let owner = all.get(&parent).filter(|_| parent > 1).map(|owner| owner_name(&owner.line));
    Some(LiveCopy { pid, owner: owner.filter(|name| name != "systemd") })
}

/// The program of a command line. Its arguments may hold secrets.
fn owner_name(line: &str) -> String {
    let program = line.trim_start_matches('"').split(['"']).next().unwrap_or_default();
    let program = [" -", " /"].iter().fold(program, |program, option| program.split(option).next().unwrap_or_default());
    program_name(program).split(' ').next().unwrap_or_default().to_owned()
}

async fn list(search: &Search<'_>) -> HashMap<u32, Process> {
    const WINDOWS_LIST: &str =
        "Get-CimInstance Win32_Process | % { '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CommandLine }";
    let table = match search.platform() {
        Platform::Linux => return names_in(Path::new("/proc")).iter().filter_map(|pid| read_proc(pid)).collect(),
        Platform::MacOs => ask(Path::new("/bin/ps"), &["-xww", "-o", "pid=,ppid=,command="], search.launch).await,
        Platform::Windows => {
            ask(Path::new("powershell"), &["-NoProfile", "-Command", WINDOWS_LIST], search.launch).await
        }
    };
    table.unwrap_or_default().lines().filter_map(read_row).collect()
}

fn read_row(row: &str) -> Option<(u32, Process)> {
    let (pid, rest) = row.trim().split_once(' ')?;
    let (parent, line) = rest.trim_start().split_once(' ')?;
    Some((pid.parse().ok()?, Process { parent: parent.parse().ok()?, line: line.to_owned() }))
}

fn read_proc(name: &str) -> Option<(u32, Process)> {
    let pid = name.parse().ok()?;
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
    let line = String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/cmdline")).ok()?).replace('\0', " ");
    Some((pid, Process { parent, line }))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &str = r#"
          1     0 /sbin/launchd
         20     1 /Applications/Visual Studio Code.app/Contents/MacOS/Code --type=utility
         21    20 npm exec notes --port 1
         22    21 sh -c notes --port 1
         30     1 "C:\Program Files\node.exe" "C:\app\orphan.js"
         40     1 zsh -c mcptriage check -- node only-ours.js
         41    40 mcptriage check -- node only-ours.js"#;

    fn copy_of(ending: &str) -> Option<LiveCopy> {
        find_copy(&TABLE.lines().filter_map(read_row).collect(), ending, 41, |_| false)
    }

    #[test]
    fn a_copy_is_traced_to_the_program_that_started_it() {
        assert_eq!(copy_of("notes --port 1"), Some(LiveCopy { pid: 21, owner: Some("code".to_owned()) }));
        assert_eq!(copy_of(r"C:\app\orphan.js"), Some(LiveCopy { pid: 30, owner: None }));
    }

    #[test]
    fn our_own_command_line_and_a_longer_name_are_no_copy() {
        assert_eq!(copy_of("only-ours.js"), None);
        assert_eq!(copy_of("phan.js"), None);
    }
}

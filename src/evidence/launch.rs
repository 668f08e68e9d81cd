//! What was learnt about a command and its runtime without talking to the server.

use std::path::PathBuf;

use crate::target::{Command, runners::Download, script_fix::ScriptFix};

#[derive(Debug, Default)]
pub(crate) struct LaunchFacts {
    /// What the command stands for on the child's PATH. It is known before anything is started.
    pub program: Option<Result<Program, Obstacle>>,
    /// The commands in the shell script that the launch starts, if it starts one.
    pub wrapped: Vec<Command>,
    /// What each package runner would fetch.
    pub downloads: Vec<Download>,
    /// Gathered after the runs, and only when something needs it.
    pub setup: Option<Setup>,
}

/// A file that can be started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Program {
    /// Symbolic links are not followed: a virtual environment or a shim works by the path that it
    /// was started with.
    pub path: PathBuf,
    /// The program that its `#!` line leads to.
    pub interpreter: Option<PathBuf>,
    /// The system or processor that it was built for, if that is not this one. An emulator may
    /// still run it.
    pub built_for: Option<&'static str>,
}

/// Why a command cannot be started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// `meant` is the same folder as this machine has it.
    NoWorkingDirectory {
        meant: Option<PathBuf>,
    },
    NotFound(Leads),
    /// The relative path leads to this file, but from another folder.
    RelativeToOtherFolder(PathBuf),
    DanglingLink {
        link: PathBuf,
        target: PathBuf,
        leads: Leads,
    },
    Folder {
        path: PathBuf,
        /// The script that its `package.json` names.
        script: Option<PathBuf>,
    },
    NoPermission(PathBuf),
    /// A text file that does not say what runs it. `runs_with` is a guess from its name or its
    /// text.
    NoShebang {
        script: PathBuf,
        runs_with: Option<&'static str>,
        has_bom: bool,
    },
    CarriageReturn {
        script: PathBuf,
        interpreter: String,
    },
    NoInterpreter {
        script: PathBuf,
        interpreter: String,
        leads: Leads,
    },
}

/// What a program that was not found may have been meant to be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Leads {
    /// The same name, or a runtime's other name, in some other folder. Safe to try.
    pub elsewhere: Option<PathBuf>,
    /// Whether the user's shell finds `elsewhere`.
    pub on_shell_path: bool,
    /// A program that is spelt almost the same. It may be anything, so it is never run.
    pub similar: Option<String>,
}

/// The software and the files around a server.
#[derive(Debug, Default)]
pub(crate) struct Setup {
    pub runtime: Option<Runtime>,
    /// Other copies of that runtime on this machine, the one of the user's shell first.
    pub other_runtimes: Vec<Runtime>,
    pub sdk: Option<Installed>,
    /// The versions that a package runner chose.
    pub packages: Vec<Installed>,
    pub entry: Option<EntryPoint>,
    pub project: Option<Project>,
    /// Where to find a program that the server, or its wrapper, said it could not find.
    pub wanted_program: Leads,
    pub live_copy: Option<LiveCopy>,
    pub lost_paths: Vec<LostPath>,
    /// The positions in the server's command of the words that are one path together.
    pub cut_path: Option<std::ops::Range<usize>>,
    /// What a script lacks that a shell or a wrapper starts.
    pub script_flaw: Option<ScriptFix>,
}

/// A path in an argument or a variable that leads nowhere as it is written.
#[derive(Debug)]
pub(crate) struct LostPath {
    pub written: String,
    pub meant: PathBuf,
}

impl LostPath {
    /// The part of an argument that may be a path: all of it, or the value of `--name=value`.
    pub(crate) fn in_argument(word: &str) -> &str {
        let option = word.strip_prefix('-').and_then(|it| it.split_once('='));
        option.map_or(word, |(_, value)| value)
    }
}

/// A piece of software that the server runs on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Installed {
    /// As its own ecosystem calls it: `node`, `python`, `@modelcontextprotocol/sdk`, `mcp`,
    /// `fastmcp`, `rmcp`.
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Runtime {
    pub installed: Installed,
    pub path: PathBuf,
}

/// The file that holds the server's code.
#[derive(Debug)]
pub(crate) struct EntryPoint {
    pub path: PathBuf,
    pub state: EntryState,
}

#[derive(Debug)]
pub(crate) enum EntryState {
    Present {
        text: String,
        /// Where it really is, if the path leads through a symbolic link.
        real_path: Option<PathBuf>,
    },
    /// Its relative path is right when taken from this other folder.
    RelativeTo(PathBuf),
    /// `nearby` is a file of the project that may have been meant.
    Missing { nearby: Option<PathBuf> },
}

/// The package that the entry belongs to.
#[derive(Debug, Default)]
pub(crate) struct Project {
    pub folder: PathBuf,
    pub build_command: Option<String>,
    /// A whole command, or arguments for Python if it starts with `-m`.
    pub install_command: Option<String>,
    /// The runtime that its manifest asks for, and which versions: `node` and `>=20`.
    pub requires: Option<(&'static str, String)>,
    /// The names of the dependencies, where the manifest gives them as they are imported.
    pub dependencies: Option<Vec<String>>,
    pub venv_python: Option<PathBuf>,
}

/// The same server, started by someone else and still running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LiveCopy {
    pub pid: u32,
    /// The name of the program that started it. `None` if that has ended.
    pub owner: Option<String>,
}

impl LaunchFacts {
    /// The package runner that starts the server.
    pub(crate) fn download(&self) -> Option<&Download> {
        Download::main(&self.downloads)
    }

    pub(crate) fn runtime(&self) -> Option<&Installed> {
        Some(&self.setup.as_ref()?.runtime.as_ref()?.installed)
    }

    /// The MCP SDK that the server is built on.
    pub(crate) fn sdk(&self) -> Option<&Installed> {
        self.setup.as_ref()?.sdk.as_ref()
    }

    /// Whether the text of the server's entry script contains `needle`.
    pub(crate) fn script_mentions(&self, needle: &str) -> bool {
        let state = self.entry().map(|entry| &entry.state);
        matches!(state, Some(EntryState::Present { text, .. }) if text.contains(needle))
    }

    pub(crate) fn resolved(&self) -> Option<&Program> {
        self.program.as_ref()?.as_ref().ok()
    }

    pub(crate) fn entry(&self) -> Option<&EntryPoint> {
        self.setup.as_ref()?.entry.as_ref()
    }

    pub(crate) fn project(&self) -> Option<&Project> {
        self.setup.as_ref()?.project.as_ref()
    }
}

/// The first dotted number in `text`, for comparing: `[20, 11]` for `>=20.11`.
pub(crate) fn version_numbers(text: &str) -> Vec<u64> {
    let from_digit = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let number = from_digit
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()
        .unwrap_or_default();
    number
        .split('.')
        .map_while(|part| part.parse().ok())
        .collect()
}

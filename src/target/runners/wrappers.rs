//! The table of wrappers: programs that are known to start the command among their arguments.

use super::{
    Reach,
    grammar::is_spelling,
    spellings,
    table::{ENGINES, Operands},
};
use crate::{
    base::programs::{Language, is_this_program},
    target::{Command, shell::ShellDialect},
};

/// `|` separates the spellings of a word.
#[derive(Clone, Copy)]
pub(crate) struct Wrapper {
    names: &'static str,
    verbs: &'static [&'static str],
    /// The command follows one of these, if there is one.
    markers: &'static str,
    /// The options that take the next word. If one is missing here, its value is taken for an
    /// unknown program.
    values: &'static str,
    /// How many operands come before the command.
    operands: usize,
    reach: Reach,
    sight: Sight,
    /// Whether it would take any other command to the same place. `sudo` may permit only the one
    /// that the user wrote.
    can_rerun: bool,
    /// The shell that it is, or that it hands the command to.
    pub shell: Option<ShellDialect>,
}

/// Where a wrapper's command starts, if that command counts as the server's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sight {
    /// The wrapper counts as the server.
    Opaque,
    AfterOptions,
    /// After `/c` or its like.
    AfterSwitch,
    AfterDoubleDash,
}

/// The command that a wrapper starts.
pub(crate) struct Wrapped {
    pub wrapper: Wrapper,
    /// Its position, counted from the wrapper.
    pub start: usize,
    pub reach: Reach,
}

const WRAPPERS: &[Wrapper] = &[
    plain(
        "!|{|if|elif|while|until|eval|command|call|setsid|corepack|cross-env",
        "",
    ),
    Wrapper {
        sight: Sight::AfterOptions,
        ..plain("then|else|do", "")
    },
    transparent("nohup", ""),
    transparent("exec", "-a"),
    transparent("env", "-u|--unset|-C|--chdir|-P"),
    plain("time", "-f|-o"),
    Wrapper {
        can_rerun: true,
        ..plain("nice|ionice", "-n|--adjustment|--classdata|-c|--class")
    },
    Wrapper {
        can_rerun: true,
        ..plain("stdbuf", "-i|--input|-o|--output|-e|--error")
    },
    plain("caffeinate|arch", "-t|-w|-arch"),
    plain("xargs", "-I|-n|-P|-a|-d"),
    plain("start", ""),
    Wrapper {
        operands: 1,
        can_rerun: true,
        ..plain("timeout|gtimeout", "-k|--kill-after|-s|--signal")
    },
    Wrapper {
        operands: 1,
        ..plain("flock|taskset", "-w|--timeout|-E")
    },
    Wrapper {
        verbs: &["run"],
        ..plain(
            "conda|mamba|micromamba|pixi",
            "-n|--name|-p|--prefix|-e|--manifest-path",
        )
    },
    Wrapper {
        verbs: &["run"],
        ..plain(
            "poetry|pdm|pipenv|hatch|volta",
            "-C|--directory|-P|-p|--project|--node",
        )
    },
    Wrapper {
        verbs: &["exec"],
        ..plain(
            "pnpm|yarn|bundle|asdf|pyenv|nodenv|fnm",
            "-C|--dir|--cwd|--using",
        )
    },
    Wrapper {
        verbs: &["exec"],
        operands: 1,
        ..plain("direnv", "")
    },
    Wrapper {
        verbs: &["run|exec|tap"],
        markers: "--",
        sight: Sight::AfterDoubleDash,
        ..plain("op|doppler|dotenvx|infisical|aws-vault|mcptriage", "")
    },
    Wrapper {
        markers: "--",
        sight: Sight::AfterDoubleDash,
        ..plain("dotenv|dotenv-cli", "-e|-f|-v")
    },
    Wrapper {
        markers: "--stdio",
        ..plain("supergateway", "")
    },
    plain(
        "mcp-proxy|mcp_proxy",
        "--port|--host|--sse-port|--sse-host|--cwd",
    ),
    Wrapper {
        shell: Some(ShellDialect::Posix),
        ..transparent("wsl", "-d|--distribution|-u|--user|--cd|--shell-type")
    },
    Wrapper {
        shell: Some(ShellDialect::Windows),
        sight: Sight::AfterSwitch,
        ..plain("cmd", "")
    },
    Wrapper {
        shell: Some(ShellDialect::Windows),
        sight: Sight::AfterSwitch,
        ..plain(
            "powershell|pwsh",
            "-executionpolicy|-ep|-windowstyle|-workingdirectory|-wd|-inputformat|-outputformat",
        )
    },
    Wrapper {
        reach: Reach::Altered,
        ..plain(
            "sudo|doas|systemd-run|flatpak-spawn",
            "-u|--user|-g|--group|-D|-p",
        )
    },
    Wrapper {
        reach: Reach::Altered,
        markers: "-c|--command|--run|--",
        ..plain("su|runuser|nix-shell", "-u")
    },
    Wrapper {
        operands: 1,
        reach: Reach::Elsewhere,
        shell: Some(ShellDialect::Posix),
        ..plain(
            "ssh",
            "-b|-B|-c|-D|-e|-E|-F|-i|-I|-J|-l|-L|-m|-o|-p|-R|-S|-w",
        )
    },
    CONTAINER_EXEC,
    Wrapper {
        verbs: &["container|compose", "exec"],
        ..CONTAINER_EXEC
    },
    Wrapper {
        verbs: &["exec|enter|run"],
        markers: "--",
        reach: Reach::Elsewhere,
        ..plain("kubectl|distrobox", "")
    },
    Wrapper {
        verbs: &["run"],
        reach: Reach::Elsewhere,
        ..plain("toolbox", "-c|--container")
    },
];

const SHELL: Wrapper = Wrapper {
    shell: Some(ShellDialect::Posix),
    ..plain("", "-o|-O|-eo|-uo|-euo|-euxo|--rcfile")
};
const CONTAINER_EXEC: Wrapper = Wrapper {
    verbs: &["exec"],
    operands: 1,
    reach: Reach::Elsewhere,
    ..plain(
        ENGINES,
        "-e|--env|--env-file|-u|--user|-w|--workdir|-H|--host|--context|-f|--file",
    )
};

const fn plain(names: &'static str, values: &'static str) -> Wrapper {
    Wrapper {
        names,
        verbs: &[],
        markers: "",
        values,
        operands: 0,
        reach: Reach::Inherited,
        sight: Sight::Opaque,
        can_rerun: false,
        shell: None,
    }
}

/// It only runs the rest of its words.
const fn transparent(names: &'static str, values: &'static str) -> Wrapper {
    Wrapper {
        sight: Sight::AfterOptions,
        can_rerun: true,
        ..plain(names, values)
    }
}

pub(crate) fn sight(name: &str) -> Sight {
    if spellings(name).any(|(runner, _)| runner.operands == Operands::PackagesThenCommand) {
        return Sight::AfterDoubleDash;
    }
    named(name).map_or(Sight::Opaque, |wrapper| wrapper.sight)
}

/// Whether the program is a wrapper that can be given another command in place of the user's.
pub(crate) fn can_rerun(name: &str) -> bool {
    named(name).is_some_and(|wrapper| wrapper.can_rerun)
}

/// The position in `command` of what its program, the wrapper called `name`, starts.
pub(crate) fn command_start(name: &str, command: &Command) -> Option<usize> {
    let words: Vec<&str> = command.words().collect();
    Some(wrapped(name, &words)?.start)
}

fn named(name: &str) -> Option<&'static Wrapper> {
    let name = if is_this_program(name) {
        "mcptriage"
    } else {
        name
    };
    WRAPPERS
        .iter()
        .find(|wrapper| is_spelling(wrapper.names, name))
}

/// The command in `words`, if their first, the program called `name`, is a wrapper.
pub(crate) fn wrapped(name: &str, words: &[&str]) -> Option<Wrapped> {
    let is_shell = Language::of(name) == Some(Language::Shell);
    let candidates = if is_shell { &[SHELL] } else { WRAPPERS };
    let mut named = candidates
        .iter()
        .filter(|wrapper| is_shell || is_spelling(wrapper.names, name));
    let (wrapper, start) =
        named.find_map(|wrapper| Some((*wrapper, wrapper.command_start(name, words)?)))?;
    let reach = if name == "env" && words[..start].iter().copied().any(clears_environment) {
        Reach::Altered
    } else {
        wrapper.reach
    };
    Some(Wrapped {
        wrapper,
        start,
        reach,
    })
}

/// Whether this option of `env` starts the command with no variables.
fn clears_environment(option: &str) -> bool {
    option == "-" || option.starts_with("-i") || option.starts_with("--ignore-env")
}

impl Wrapper {
    fn command_start(&self, name: &str, words: &[&str]) -> Option<usize> {
        let mut verbs = self.verbs;
        let mut operands = self.operands;
        let mut position = 1;
        loop {
            let word = *words.get(position)?;
            // `start` takes an empty title.
            let is_switch =
                ["cmd", "start"].contains(&name) && (word.rfind('/') == Some(0) || word.is_empty());
            if verbs.is_empty()
                && let Some(marker) = self.marker(&words[position..])
            {
                return Some(position + marker + 1);
            } else if word.starts_with('-') || is_switch {
                position += usize::from(self.takes_value(word));
            } else if let [verb, later @ ..] = verbs {
                if !is_spelling(verb, word) {
                    return None;
                }
                verbs = later;
            } else if operands > 0 {
                operands -= 1;
            } else {
                return Some(position);
            }
            position += 1;
        }
    }

    fn marker(&self, words: &[&str]) -> Option<usize> {
        if self.markers.is_empty() {
            return None;
        }
        words
            .iter()
            .position(|word| is_spelling(self.markers, word))
    }

    fn takes_value(&self, option: &str) -> bool {
        match self.shell {
            Some(ShellDialect::Windows) => {
                option.len() > 1 && is_spelling(self.values, &option.to_lowercase())
            }
            _ => option.len() > 1 && is_spelling(self.values, option),
        }
    }
}

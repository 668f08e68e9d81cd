//! Package runners: commands such as `npx` and `uvx`, which download what they run.

mod find;
mod grammar;
mod offline;
mod options;
mod spec;
mod table;
#[cfg(test)]
mod tests;
mod wrappers;

pub(crate) use grammar::Unknown as UnknownOption;
pub(crate) use offline::{Leak, offline_variables};
pub(crate) use spec::{Package, PackageOrigin, Registry};
pub(crate) use table::LocalCopy;
pub(super) use table::{ENGINE_GRAMMAR, ENGINES};
pub(crate) use wrappers::{Sight, can_rerun, command_start, sight};

use grammar::{RunnerArguments, is_spelling};
use offline::Conflicts;
use table::{Operands, RUNNERS, Runner, VersionChoice};

use super::{Command, Launch, program_name};

/// One use of a runner.
#[derive(Clone, Debug)]
pub(crate) struct Download {
    /// As people call it: `npx`, `uv run`.
    pub runner: &'static str,
    pub registry: Registry,
    /// Those that are surely asked for. A word that may be an option's value is never among them.
    pub packages: Vec<Package>,
    /// Files that list more packages.
    pub requirement_files: Vec<String>,
    /// An option that is not understood. It may hide a package, or add one.
    pub unknown_option: Option<UnknownOption>,
    /// The runner and its arguments.
    pub command: Command,
    /// The position of the runner's last word, after which an option can go.
    pub verb: usize,
    /// The position of the first word after the runner's options.
    pub operand: usize,
    /// The position of the command that it is given to run, if that may start another runner.
    inner_command: Option<usize>,
    kind: &'static Runner,
    conflicts: Conflicts,
    certainty: Certainty,
    reach: Reach,
}

/// Whether the runner is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Certainty {
    Runs,
    /// A program that is not known is given it in the form of a command, as in
    /// `gateway --stdio "npx notes"`.
    Likely,
    /// It is named among the arguments of a program that may or may not start it.
    Mentioned,
    /// It stands for all the runners that come after the limit on their number.
    TooMany,
}

/// Whether the launch's variables reach the runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Reach {
    Inherited,
    /// A wrapper or a script may change them.
    Altered,
    /// It runs in a container, or on another machine.
    Elsewhere,
}

/// Whether `program` is a runner, or has one among its subcommands.
pub(crate) fn is_runner(program: &str) -> bool {
    spellings(&runner_name(program)).next().is_some()
}

impl Download {
    /// Each runner in the words of `launch`.
    pub(crate) fn all(launch: &Launch) -> Vec<Self> {
        Self::within(&Command::whole(launch))
    }

    pub(crate) fn within(command: &Command) -> Vec<Self> {
        find::downloads(command, &mut |_| Vec::new())
    }

    /// Each runner in `launch` and in the scripts that it starts, whose commands `read_script`
    /// gives.
    pub(crate) fn through_scripts(launch: &Launch, read_script: find::ReadScript) -> Vec<Self> {
        find::downloads(&Command::whole(launch), read_script)
    }

    /// The one of `downloads` that starts the server on this machine: the first that needs consent,
    /// or else the first.
    pub(crate) fn main(downloads: &[Self]) -> Option<&Self> {
        downloads
            .iter()
            .filter(|download| download.starts_server())
            .min_by_key(|download| !download.needs_consent())
    }

    pub(crate) fn unpinned(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| !package.is_pinned)
    }

    /// Whether it may fetch something that is not pinned.
    pub(crate) fn needs_consent(&self) -> bool {
        self.unpinned().next().is_some()
            || self.unknown_option.is_some()
            || self.certainty == Certainty::TooMany
    }

    pub(crate) fn prefers(&self) -> Option<LocalCopy> {
        self.kind.prefers
    }

    /// Whether it is `uvx` or another of uv's commands, which choose a Python of their own.
    pub(crate) fn is_uv(&self) -> bool {
        self.runner.starts_with("uv")
    }

    pub(crate) fn is_sure_to_run(&self) -> bool {
        matches!(self.certainty, Certainty::Runs | Certainty::TooMany)
    }

    /// Whether a client's next start may run another version than the copy that is here.
    pub(crate) fn follows_newest(&self) -> bool {
        self.certainty == Certainty::Runs
            && self.reach != Reach::Elsewhere
            && (self.kind.choice == VersionChoice::Newest || self.is_told_to_pull())
    }

    fn starts_server(&self) -> bool {
        let only_installs = matches!(
            self.kind.operands,
            Operands::Packages | Operands::PackagesThenCommand
        );
        self.is_sure_to_run() && self.reach != Reach::Elsewhere && !only_installs
    }

    fn is_told_to_pull(&self) -> bool {
        let values = self.command.values(&["--pull"], 1..self.operand);
        values.iter().any(|(_, when)| *when == "always")
    }

    fn shares_variable(&self, other: &Self) -> bool {
        self.kind
            .offline
            .variables
            .iter()
            .any(|variable| other.kind.offline.variables.contains(variable))
    }

    /// Whether it is told not to ask before it downloads, which marks its words as a command.
    fn says_yes(&self) -> bool {
        self.command
            .words()
            .take(self.operand)
            .any(|word| word == "-y" || word == "--yes")
    }

    /// The runner called `name`, which is the word at `start` in `command`, which has these
    /// `words`.
    fn read(command: &Command, words: &[&str], start: usize, name: &str) -> Option<Self> {
        let mut candidates = spellings(name).peekable();
        candidates.peek()?;
        // `cmd` gets its separators as words.
        let length = words[start..]
            .iter()
            .take_while(|word| !["&&", "||", "&", "|"].contains(word))
            .count();
        let words = &words[start..start + length];
        let (kind, arguments) =
            candidates.find_map(|(kind, verbs)| Some((kind, kind.grammar.parse(words, verbs)?)))?;
        Some(Self {
            runner: kind.name,
            registry: kind.registry,
            packages: packages(kind, &arguments, words),
            requirement_files: arguments
                .values(&["--with-requirements"])
                .into_iter()
                .map(str::to_owned)
                .collect(),
            unknown_option: unknown_option(kind, &arguments, words),
            command: command.part(start..start + length),
            verb: arguments.verb,
            operand: arguments.first_operand().unwrap_or(length),
            inner_command: inner_command(kind, &arguments, words),
            kind,
            conflicts: Conflicts::among(&arguments, words, &kind.offline),
            certainty: Certainty::Runs,
            reach: Reach::Inherited,
        })
    }
}

/// The runners that the program `name` may be, each with its subcommands.
fn spellings(name: &str) -> impl Iterator<Item = (&'static Runner, &'static [&'static str])> {
    let commands = RUNNERS.iter().flat_map(|runner| {
        runner
            .commands
            .iter()
            .map(move |command| (runner, *command))
    });
    commands.filter_map(move |(runner, command)| match command {
        [program, verbs @ ..] if is_spelling(program, name) => Some((runner, verbs)),
        _ => None,
    })
}

/// `pnpm` for `C:\bin\pnpm.ps1`, for a batch file's `@pnpm`, and for the `pnpm@10` that npx or
/// Corepack runs.
fn runner_name(word: &str) -> String {
    let name = program_name(word);
    let name = name
        .trim_start_matches('@')
        .split(['@', '='])
        .next()
        .unwrap_or_default();
    name.strip_suffix(".ps1").unwrap_or(name).to_owned()
}

fn inner_command(kind: &Runner, arguments: &RunnerArguments, words: &[&str]) -> Option<usize> {
    if let Some(script) = arguments
        .options
        .iter()
        .find(|given| ["--call", "--command"].contains(&given.name))
    {
        return script.positions.clone().last();
    }
    if kind.operands == Operands::PackagesThenCommand {
        return arguments.rest.clone().next();
    }
    let operand = arguments.first_operand()?;
    let word = words[operand];
    match kind.operands {
        Operands::Package if kind.registry == Registry::Images => Some(operand + 1),
        // The package is the server, unless it is a runner or a wrapper itself. `@acme/docker` is
        // neither.
        Operands::Package if !word.contains('/') => {
            let starts_another = is_runner(word)
                || wrappers::wrapped(&runner_name(word), &words[operand..]).is_some();
            if starts_another { Some(operand) } else { None }
        }
        // uv runs a Python file itself, whatever its `#!` line says.
        Operands::Program if !word.ends_with(".py") => Some(operand),
        _ => None,
    }
}

fn packages(kind: &Runner, arguments: &RunnerArguments, words: &[&str]) -> Vec<Package> {
    let mut specs = arguments.values(kind.package_options);
    if specs.is_empty() {
        specs = operand_specs(kind, arguments, words);
    }
    for list in arguments.values(kind.extra_options) {
        specs.extend(spec::split_list(list));
    }
    let mut packages: Vec<Package> = specs
        .into_iter()
        .filter_map(|spec| Package::read(spec, kind.registry))
        .collect();
    if kind.registry == Registry::NuGet
        && let Some(package) = packages.first_mut()
        && let Some(version) = arguments.values(&["--version"]).last()
    {
        package.is_pinned = spec::is_exact_number(version);
    }
    packages
}

fn operand_specs<'a>(
    kind: &Runner,
    arguments: &RunnerArguments,
    words: &[&'a str],
) -> Vec<&'a str> {
    let positions: Vec<usize> = match kind.operands {
        Operands::Package | Operands::Program => arguments.first_operand().into_iter().collect(),
        Operands::Packages => arguments
            .operands
            .iter()
            .copied()
            .chain(arguments.rest.clone())
            .collect(),
        Operands::PackagesThenCommand => arguments.operands.clone(),
    };
    positions
        .into_iter()
        .filter(|at| arguments.is_sure_of(*at))
        .map(|at| words[at])
        .filter(|operand| is_download(kind, operand))
        .collect()
}

fn is_download(kind: &Runner, operand: &str) -> bool {
    match kind.operands {
        Operands::Program => spec::is_url(operand),
        // `uvx python` starts an interpreter.
        _ => kind.registry != Registry::PyPi || operand.split('@').next() != Some("python"),
    }
}

fn unknown_option(
    kind: &Runner,
    arguments: &RunnerArguments,
    words: &[&str],
) -> Option<UnknownOption> {
    if kind.registry.prefers_files() && !has_package(&words[arguments.verb + 1..], kind.registry) {
        return None;
    }
    // With nothing but options, as in `pnpm install --new`, it installs the project's own
    // dependencies.
    let names_nothing = arguments.first_operand().is_none()
        && arguments
            .unknown
            .iter()
            .all(|unknown| !unknown.may_take_next);
    if kind.operands == Operands::Packages && names_nothing {
        return None;
    }
    // What follows the package is meant for the server.
    let end = match kind.operands {
        Operands::Package | Operands::Program => arguments.first_operand().unwrap_or(words.len()),
        Operands::Packages | Operands::PackagesThenCommand => words.len(),
    };
    let own = arguments
        .unknown
        .iter()
        .filter(|unknown| unknown.position < end);
    own.min_by_key(|unknown| !unknown.may_take_next).cloned()
}

fn has_package(words: &[&str], registry: Registry) -> bool {
    words
        .iter()
        .any(|word| Package::read(word, registry).is_some())
}

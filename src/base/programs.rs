//! The one table of well-known programs that start others: runtimes, package runners, shells and
//! wrappers.
//!
//! It says what each program is. How a runner's or a wrapper's arguments are read is in
//! `target/runners/`.

use Trait::{NamesServer, RunsPackageScripts, ShowsOperand, TakesScript};

#[derive(Clone, Copy, Debug)]
pub(crate) struct KnownProgram {
    /// Without a directory or an extension, in lower case.
    pub name: &'static str,
    pub kind: ProgramKind,
    pub ecosystem: Option<Ecosystem>,
    /// What to install to get it, where that is worth saying.
    pub comes_with: Option<&'static str>,
    traits: &'static [Trait],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProgramKind {
    /// An interpreter, a virtual machine or a shell.
    Runtime(Language),
    /// It fetches or builds a package, and starts it.
    PackageRunner,
    ContainerEngine,
    /// A package's own tool for running a file.
    ScriptRunner,
    /// It runs the rest of its words, and is then out of the way.
    Wrapper,
    /// A wrapper that stays between the client and the server.
    Relay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Node,
    Python,
    Shell,
    /// Another runtime that takes a file, and prints its version when given this argument.
    Other(&'static str),
}

/// What the server that a program starts is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ecosystem {
    Node,
    /// JavaScript on another runtime than Node.
    JavaScript,
    Python,
    Java,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trait {
    /// What it is told to start is shown in reports. Give this only to a program whose first
    /// operand is never a secret.
    ShowsOperand,
    /// Its first operand makes a good name for the server.
    NamesServer,
    /// It may be given a source file to run, although it is no runtime.
    TakesScript,
    /// It runs the scripts of a `package.json`, and prints their names on stdout.
    RunsPackageScripts,
}

const SHOWN: &[Trait] = &[ShowsOperand];
const NAMING: &[Trait] = &[ShowsOperand, NamesServer];
const PRINTS_VERSION: Language = Language::Other("--version");

static PROGRAMS: &[KnownProgram] = &[
    runtime("node", Language::Node, NAMING)
        .of(Ecosystem::Node)
        .from("Node.js"),
    runtime("nodejs", Language::Node, &[]).of(Ecosystem::Node),
    runner("npx", &[ShowsOperand, NamesServer, TakesScript])
        .of(Ecosystem::Node)
        .from("Node.js"),
    runner("npm", &[ShowsOperand, RunsPackageScripts])
        .of(Ecosystem::Node)
        .from("Node.js"),
    runner("pnpm", &[ShowsOperand, NamesServer, RunsPackageScripts]).of(Ecosystem::Node),
    runner("pnpx", SHOWN).of(Ecosystem::Node),
    runner("yarn", &[ShowsOperand, RunsPackageScripts]).of(Ecosystem::Node),
    program(
        "tsx",
        ProgramKind::ScriptRunner,
        &[ShowsOperand, NamesServer, TakesScript],
    )
    .of(Ecosystem::Node),
    program("ts-node", ProgramKind::ScriptRunner, &[TakesScript]).of(Ecosystem::Node),
    runtime("bun", PRINTS_VERSION, NAMING)
        .of(Ecosystem::JavaScript)
        .from("Bun"),
    runner("bunx", NAMING).of(Ecosystem::JavaScript).from("Bun"),
    runtime("deno", PRINTS_VERSION, NAMING).of(Ecosystem::JavaScript),
    runtime("python", Language::Python, NAMING)
        .of(Ecosystem::Python)
        .from("Python"),
    runtime("python3", Language::Python, NAMING)
        .of(Ecosystem::Python)
        .from("Python"),
    runtime("py", Language::Python, NAMING).of(Ecosystem::Python),
    runtime("pythonw", Language::Python, &[]).of(Ecosystem::Python),
    runtime("pypy", Language::Python, &[]).of(Ecosystem::Python),
    runner("uv", &[ShowsOperand, NamesServer, TakesScript])
        .of(Ecosystem::Python)
        .from("uv"),
    runner("uvx", NAMING).of(Ecosystem::Python).from("uv"),
    runner("pipx", NAMING).of(Ecosystem::Python),
    runner("poetry", SHOWN).of(Ecosystem::Python),
    runner("pip", &[]).of(Ecosystem::Python),
    program("fastmcp", ProgramKind::ScriptRunner, &[TakesScript]).of(Ecosystem::Python),
    program("mcp", ProgramKind::ScriptRunner, &[TakesScript]),
    runtime("java", Language::Other("-version"), NAMING)
        .of(Ecosystem::Java)
        .from("a JDK"),
    runner("jbang", &[]).of(Ecosystem::Java),
    runtime("dotnet", PRINTS_VERSION, NAMING).from(".NET"),
    runner("dnx", SHOWN).from(".NET"),
    runtime("go", Language::Other("version"), SHOWN),
    runtime("ruby", PRINTS_VERSION, SHOWN),
    runtime("php", PRINTS_VERSION, &[]),
    runner("cargo", SHOWN).from("Rust"),
    runner("mise", &[]),
    runner("pixi", &[]),
    runner("nix", &[]),
    program("docker", ProgramKind::ContainerEngine, SHOWN),
    program("podman", ProgramKind::ContainerEngine, SHOWN),
    program("nerdctl", ProgramKind::ContainerEngine, &[]),
    runtime("sh", Language::Shell, SHOWN),
    runtime("bash", Language::Shell, SHOWN),
    runtime("zsh", Language::Shell, SHOWN),
    runtime("dash", Language::Shell, &[]),
    runtime("ash", Language::Shell, &[]),
    runtime("ksh", Language::Shell, &[]),
    runtime("fish", Language::Shell, &[]),
    program("cmd", ProgramKind::Relay, SHOWN),
    program("wsl", ProgramKind::Relay, SHOWN),
    program("ssh", ProgramKind::Relay, &[]),
    program("powershell", ProgramKind::Wrapper, SHOWN),
    program("pwsh", ProgramKind::Wrapper, SHOWN),
    program("env", ProgramKind::Wrapper, SHOWN),
    program("exec", ProgramKind::Wrapper, SHOWN),
    program("nice", ProgramKind::Wrapper, SHOWN),
    program("nohup", ProgramKind::Wrapper, SHOWN),
    program("stdbuf", ProgramKind::Wrapper, SHOWN),
    program("sudo", ProgramKind::Wrapper, SHOWN),
    program("timeout", ProgramKind::Wrapper, SHOWN),
];

/// The program called `name`. A runtime may have a version after its name, as `python3.12` has.
pub(crate) fn find(name: &str) -> Option<&'static KnownProgram> {
    if let Some(program) = exactly(name) {
        return Some(program);
    }
    let plain = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    exactly(plain).filter(|program| matches!(program.kind, ProgramKind::Runtime(_)))
}

pub(crate) fn exactly(name: &str) -> Option<&'static KnownProgram> {
    PROGRAMS.iter().find(|program| program.name == name)
}

/// Whether the program is installed for its own sake, and so is never the server itself.
pub(crate) fn is_launcher(name: &str) -> bool {
    matches!(
        kind(name),
        Some(ProgramKind::Runtime(_) | ProgramKind::PackageRunner | ProgramKind::ContainerEngine)
    )
}

/// Whether the program may read stdin long before the server that it starts.
pub(crate) fn reads_ahead(name: &str) -> bool {
    matches!(
        kind(name),
        Some(ProgramKind::PackageRunner | ProgramKind::ContainerEngine | ProgramKind::Relay)
    )
}

/// Whether the program is a package runner that is itself a script for Node, and so a `.cmd` shim
/// on Windows.
pub(crate) fn is_node_runner(name: &str) -> bool {
    kind(name) == Some(ProgramKind::PackageRunner) && ecosystem(name) == Some(Ecosystem::Node)
}

pub(crate) fn kind(name: &str) -> Option<ProgramKind> {
    Some(find(name)?.kind)
}

pub(crate) fn ecosystem(name: &str) -> Option<Ecosystem> {
    find(name)?.ecosystem
}

pub(crate) fn has(name: &str, wanted: Trait) -> bool {
    find(name).is_some_and(|program| program.has(wanted))
}

impl Language {
    /// The language that the program called `name` runs.
    pub(crate) fn of(name: &str) -> Option<Self> {
        match kind(name)? {
            ProgramKind::Runtime(language) => Some(language),
            _ => None,
        }
    }
}

impl KnownProgram {
    pub(crate) fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Whether its operands are a command, and not a package, an image or a file.
    pub(crate) fn takes_command(&self) -> bool {
        matches!(
            self.kind,
            ProgramKind::Wrapper | ProgramKind::Relay | ProgramKind::Runtime(Language::Shell)
        )
    }

    const fn of(self, ecosystem: Ecosystem) -> Self {
        Self {
            ecosystem: Some(ecosystem),
            ..self
        }
    }

    const fn from(self, product: &'static str) -> Self {
        Self {
            comes_with: Some(product),
            ..self
        }
    }
}

const fn program(name: &'static str, kind: ProgramKind, traits: &'static [Trait]) -> KnownProgram {
    KnownProgram {
        name,
        kind,
        ecosystem: None,
        comes_with: None,
        traits,
    }
}

const fn runtime(name: &'static str, language: Language, traits: &'static [Trait]) -> KnownProgram {
    program(name, ProgramKind::Runtime(language), traits)
}

const fn runner(name: &'static str, traits: &'static [Trait]) -> KnownProgram {
    program(name, ProgramKind::PackageRunner, traits)
}

/// A downloaded binary may have its platform in its name.
pub(crate) fn is_this_program(name: &str) -> bool {
    name.starts_with("mcptriage")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_runtime_may_have_a_version_in_its_name() {
        assert_eq!(Language::of("python3.12"), Some(Language::Python));
        assert!(is_launcher("node20") && !is_launcher("npx2"));
    }

    /// A name that is added here makes reports show more of what users gave.
    #[test]
    fn operands_are_shown_after_these_programs_alone() {
        let showing = PROGRAMS.iter().filter(|program| program.has(ShowsOperand));
        let mut names: Vec<&str> = showing.map(|program| program.name).collect();
        names.sort_unstable();
        assert_eq!(
            names.join(" "),
            "bash bun bunx cargo cmd deno dnx docker dotnet env exec go java nice node nohup npm \
             npx pipx pnpm pnpx podman poetry powershell pwsh py python python3 ruby sh stdbuf \
             sudo timeout tsx uv uvx wsl yarn zsh"
        );
    }
}

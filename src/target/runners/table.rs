//! The table of package runners.

use super::{
    grammar::{Extent, Grammar, OptionTable, Style},
    options,
    spec::{PackageOrigin, Registry},
};

#[derive(Debug)]
pub(crate) struct Runner {
    /// As people call it.
    pub name: &'static str,
    /// Each command that starts it, as the program and its subcommands. `|` separates the spellings
    /// of a word.
    pub commands: &'static [&'static [&'static str]],
    pub grammar: Grammar,
    pub registry: Registry,
    pub operands: Operands,
    /// Options that name the package, in place of the first operand.
    pub package_options: &'static [&'static str],
    /// Options that add a list of packages.
    pub extra_options: &'static [&'static str],
    pub offline: Offline,
    pub choice: VersionChoice,
    pub prefers: Option<LocalCopy>,
}

/// An installed package that a runner takes in place of a download.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LocalCopy {
    /// In a project's `node_modules`, or in the global one.
    NodeModule,
    UvTool,
}

/// What a runner takes its operands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operands {
    /// The first is a package, and the rest are its arguments.
    Package,
    /// The first is a file or a command, and a download only if it is a URL.
    Program,
    /// All are packages to install.
    Packages,
    /// Those before `--` are packages to install.
    PackagesThenCommand,
}

/// Which version a runner takes when it has a copy already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VersionChoice {
    Newest,
    Present,
}

/// How a runner is kept from downloading. With neither variables nor an option, it cannot be.
#[derive(Debug)]
pub(crate) struct Offline {
    pub variables: &'static [(&'static str, &'static str)],
    /// Added where there are no variables, or where they may not arrive.
    pub option: Option<&'static str>,
    /// The options that would undo these, or that cannot stand beside them.
    pub conflicts: &'static [&'static str],
    /// What the runner fetches all the same.
    pub gaps: &'static [PackageOrigin],
}

/// A command is the first runner that it fits.
pub(crate) static RUNNERS: &[Runner] = &[
    Runner {
        prefers: Some(LocalCopy::NodeModule),
        ..NPX
    },
    Runner {
        name: "npm exec",
        commands: &[&["npm|npm-cli.js", "exec|exe|x"]],
        grammar: NPM_GRAMMAR,
        prefers: Some(LocalCopy::NodeModule),
        ..NPX
    },
    Runner {
        name: "npm install",
        commands: &[&["npm|npm-cli.js", "install|i|add"]],
        grammar: NPM_GRAMMAR,
        operands: Operands::Packages,
        package_options: &[],
        choice: VersionChoice::Present,
        ..NPX
    },
    Runner {
        name: "npm create",
        commands: &[&["npm|npm-cli.js", "create|init|innit"]],
        grammar: NPM_GRAMMAR,
        package_options: &[],
        ..NPX
    },
    PNPM_DLX,
    Runner {
        name: "pnpm create",
        commands: &[&[PNPM, "create"]],
        ..PNPM_DLX
    },
    Runner {
        name: "pnpm add",
        commands: &[&[PNPM, "add|install|i"]],
        grammar: anywhere(Style::Npm, &[options::PNPM_ADD, options::PNPM]),
        offline: PNPM_DLX.offline,
        ..INSTALLER
    },
    // Yarn 1 has these too, and does not read the variables of later versions.
    Runner {
        name: "yarn create",
        commands: &[&[YARN, "create"]],
        grammar: grammar(Style::Gnu, &[options::YARN]),
        ..PLAIN
    },
    Runner {
        name: "yarn add",
        commands: &[&[YARN, "add"], &[YARN, "global", "add"]],
        grammar: anywhere(Style::Gnu, &[options::YARN_ADD]),
        ..INSTALLER
    },
    Runner {
        name: "yarn dlx",
        commands: &[&[YARN, "dlx"]],
        grammar: grammar(Style::Gnu, &[options::YARN]),
        offline: Offline {
            variables: &[
                ("YARN_ENABLE_NETWORK", "0"),
                ("YARN_ENABLE_OFFLINE_MODE", "1"),
                COREPACK_OFFLINE,
            ],
            ..ALWAYS_ONLINE
        },
        ..NPX
    },
    Runner {
        name: "bunx",
        commands: &[&["bunx"], &["bun", "x"]],
        grammar: grammar(Style::Gnu, &[options::BUN]),
        offline: Offline {
            option: Some("--no-install"),
            ..ALWAYS_ONLINE
        },
        prefers: Some(LocalCopy::NodeModule),
        ..NPX
    },
    Runner {
        name: "bun create",
        commands: &[&["bun", "create|c"]],
        grammar: grammar(Style::Gnu, &[options::BUN]),
        ..PLAIN
    },
    Runner {
        name: "bun add",
        commands: &[&["bun", "add|a|install|i"]],
        grammar: anywhere(Style::Gnu, &[options::BUN_ADD]),
        ..INSTALLER
    },
    Runner {
        name: "deno x",
        commands: &[&["deno", "x"]],
        grammar: DENO_RUN.grammar,
        offline: Offline {
            gaps: &[
                PackageOrigin::OtherRegistry,
                PackageOrigin::Url,
                PackageOrigin::Git,
            ],
            ..DENO_RUN.offline
        },
        ..NPX
    },
    DENO_RUN,
    Runner {
        prefers: Some(LocalCopy::UvTool),
        ..UVX
    },
    Runner {
        name: "uv tool run",
        commands: &[&["uv", "tool", "run|uvx"]],
        prefers: Some(LocalCopy::UvTool),
        ..UVX
    },
    Runner {
        name: "uv tool install",
        commands: &[&["uv", "tool", "install"]],
        grammar: Grammar {
            extent: Extent::DoubleDash,
            ..UVX.grammar
        },
        operands: Operands::Packages,
        choice: VersionChoice::Present,
        ..UVX
    },
    Runner {
        name: "uv run",
        commands: &[&["uv", "run"]],
        grammar: grammar(Style::Gnu, &[options::UV, options::UV_RUN]),
        operands: Operands::Program,
        package_options: &[],
        ..UVX
    },
    Runner {
        name: "uv add",
        commands: &[&["uv", "add"]],
        grammar: anywhere(Style::Gnu, &[options::UV, options::UV_ADD]),
        registry: Registry::PyPi,
        offline: UVX.offline,
        ..INSTALLER
    },
    Runner {
        name: "uv pip install",
        commands: &[&["uv", "pip", "install"]],
        grammar: anywhere(Style::Gnu, &[options::UV, options::PIP]),
        registry: Registry::PyPi,
        offline: UVX.offline,
        ..INSTALLER
    },
    PIPX_RUN,
    Runner {
        name: "pipx install",
        commands: &[&["pipx", "install"]],
        grammar: anywhere(Style::Python, &[options::PIPX, options::PIPX_INSTALL]),
        operands: Operands::Packages,
        extra_options: &["--preinstall"],
        choice: VersionChoice::Present,
        ..PIPX_RUN
    },
    Runner {
        name: "pip install",
        commands: &[&["pip|pip3", "install"]],
        grammar: anywhere(Style::Python, &[options::PIP]),
        operands: Operands::Packages,
        offline: Offline {
            conflicts: &["--isolated", "--find-links"],
            ..PIPX_RUN.offline
        },
        choice: VersionChoice::Present,
        ..PIPX_RUN
    },
    GO_RUN,
    Runner {
        name: "go install",
        commands: &[&["go", "install"]],
        grammar: anywhere(Style::Go, &[options::GO]),
        operands: Operands::Packages,
        ..GO_RUN
    },
    Runner {
        name: "dnx",
        commands: &[
            &["dnx"],
            &["dotnet", "dnx"],
            &["dotnet", "tool", "exec|execute"],
        ],
        grammar: anywhere(Style::Gnu, &[options::DOTNET]),
        registry: Registry::NuGet,
        ..PLAIN
    },
    Runner {
        name: "jbang",
        commands: &[&["jbang", "run"], &["jbang"]],
        grammar: grammar(Style::Gnu, &[options::JBANG]),
        registry: Registry::Maven,
        extra_options: &["--deps"],
        offline: Offline {
            option: Some("--offline"),
            conflicts: &["--offline", "--fresh"],
            ..ALWAYS_ONLINE
        },
        ..PLAIN
    },
    Runner {
        name: "mise exec",
        commands: &[&["mise", "exec|x"]],
        grammar: anywhere(Style::Gnu, &[options::MISE]),
        registry: Registry::Tools,
        operands: Operands::PackagesThenCommand,
        offline: Offline {
            variables: &[("MISE_OFFLINE", "1")],
            gaps: &[PackageOrigin::OtherRegistry],
            ..ALWAYS_ONLINE
        },
        choice: VersionChoice::Present,
        ..PLAIN
    },
    Runner {
        name: "pixi exec",
        commands: &[&["pixi", "exec|x"]],
        grammar: grammar(Style::Gnu, &[options::PIXI]),
        registry: Registry::Conda,
        package_options: &["--spec"],
        extra_options: &["--with"],
        ..PLAIN
    },
    // Its options have not been read, so any of them holds the download back.
    Runner {
        name: "nix run",
        commands: &[&["nix", "run"]],
        registry: Registry::Flakes,
        ..PLAIN
    },
    Runner {
        name: "docker run",
        commands: &[&[ENGINES, "run"], &[ENGINES, "container", "run"]],
        grammar: ENGINE_GRAMMAR,
        registry: Registry::Images,
        offline: Offline {
            option: Some("--pull=never"),
            conflicts: &["--pull"],
            ..ALWAYS_ONLINE
        },
        choice: VersionChoice::Present,
        ..PLAIN
    },
    Runner {
        name: "docker pull",
        commands: &[&[ENGINES, "pull"], &[ENGINES, "image", "pull"]],
        grammar: ENGINE_GRAMMAR,
        registry: Registry::Images,
        choice: VersionChoice::Newest,
        ..INSTALLER
    },
];

const PNPM: &str = "pnpm|pn|pnpm.cjs|pnpm.mjs";
const YARN: &str = "yarn|yarnpkg|yarn.js";
pub(crate) const ENGINES: &str = "docker|podman|nerdctl";
pub(crate) const ENGINE_GRAMMAR: Grammar = grammar(Style::Gnu, &[options::DOCKER, options::PODMAN]);

const NPM_GRAMMAR: Grammar = anywhere(Style::Npm, &[options::NPM]);
const ALWAYS_ONLINE: Offline = Offline {
    variables: &[],
    option: None,
    conflicts: &[],
    gaps: &[],
};
/// `pnpm` and `yarn` may be Corepack's stand-ins, which download the real ones.
const COREPACK_OFFLINE: (&str, &str) = ("COREPACK_ENABLE_NETWORK", "0");

/// What holds for a runner unless it says otherwise.
const PLAIN: Runner = Runner {
    name: "",
    commands: &[],
    grammar: grammar(Style::Gnu, &[]),
    registry: Registry::Npm,
    operands: Operands::Package,
    package_options: &[],
    extra_options: &[],
    offline: ALWAYS_ONLINE,
    choice: VersionChoice::Newest,
    prefers: None,
};

/// It installs its operands, and starts nothing.
const INSTALLER: Runner = Runner {
    operands: Operands::Packages,
    choice: VersionChoice::Present,
    ..PLAIN
};

const NPX: Runner = Runner {
    name: "npx",
    commands: &[&["npx|npx-cli.js"]],
    grammar: grammar(Style::Npx, &[options::NPX, options::NPM]),
    package_options: &["--package"],
    offline: Offline {
        variables: &[("npm_config_offline", "true")],
        option: Some("--offline"),
        conflicts: &["--offline"],
        gaps: &[PackageOrigin::Git],
    },
    ..PLAIN
};

const PNPM_DLX: Runner = Runner {
    name: "pnpm dlx",
    commands: &[&[PNPM, "dlx"], &["pnpx|pnx"]],
    grammar: grammar(Style::Npm, &[options::PNPM]),
    // pnpm 10 reads the first variable, and pnpm 12 the second.
    offline: Offline {
        variables: &[
            ("npm_config_offline", "true"),
            ("pnpm_config_offline", "true"),
            COREPACK_OFFLINE,
        ],
        option: None,
        conflicts: &["--offline", "--config.offline"],
        gaps: &[PackageOrigin::Git, PackageOrigin::Url],
    },
    ..NPX
};

const DENO_RUN: Runner = Runner {
    name: "deno run",
    commands: &[&["deno", "run|serve|watch"], &["deno"]],
    grammar: grammar(Style::Gnu, &[options::DENO]),
    registry: Registry::Deno,
    extra_options: &["--preload"],
    offline: Offline {
        option: Some("--cached-only"),
        ..ALWAYS_ONLINE
    },
    ..PLAIN
};

const UVX: Runner = Runner {
    name: "uvx",
    commands: &[&["uvx"]],
    grammar: grammar(Style::Gnu, &[options::UV, options::UV_TOOL]),
    registry: Registry::PyPi,
    package_options: &["--from"],
    extra_options: &["--with", "--with-executables-from"],
    offline: Offline {
        variables: &[("UV_OFFLINE", "1")],
        option: Some("--offline"),
        conflicts: &["--offline", "--refresh", "--refresh-package"],
        gaps: &[],
    },
    ..PLAIN
};

const PIPX_RUN: Runner = Runner {
    name: "pipx run",
    commands: &[&["pipx", "run"]],
    grammar: grammar(Style::Python, &[options::PIPX, options::PIPX_RUN]),
    registry: Registry::PyPi,
    package_options: &["--spec"],
    extra_options: &["--with"],
    // pipx installs with pip or with uv. Told to refresh, it would delete its copy and then fail to
    // get another.
    offline: Offline {
        variables: &[
            ("PIP_NO_INDEX", "1"),
            ("PIP_FIND_LINKS", ""),
            ("UV_OFFLINE", "1"),
        ],
        option: None,
        conflicts: &[
            "--no-cache",
            "--refresh",
            "--pip-args",
            "--fetch-python",
            "--fetch-missing-python",
        ],
        gaps: &[PackageOrigin::Git, PackageOrigin::Url],
    },
    ..PLAIN
};

const GO_RUN: Runner = Runner {
    name: "go run",
    commands: &[&["go", "run"]],
    grammar: grammar(Style::Go, &[options::GO]),
    registry: Registry::Go,
    offline: Offline {
        variables: &[("GOPROXY", "off"), ("GONOPROXY", "none")],
        ..ALWAYS_ONLINE
    },
    ..PLAIN
};

/// The runner's options end at its first operand.
const fn grammar(style: Style, options: &'static [OptionTable]) -> Grammar {
    Grammar {
        style,
        options,
        extent: Extent::FirstOperand,
    }
}

/// The runner's options may also follow its operands.
const fn anywhere(style: Style, options: &'static [OptionTable]) -> Grammar {
    Grammar {
        style,
        options,
        extent: Extent::DoubleDash,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::programs::{self, ProgramKind};

    #[test]
    fn every_runner_is_a_known_launcher() {
        for runner in RUNNERS {
            let program = runner.name.split(' ').next().unwrap();
            assert!(
                programs::is_launcher(program),
                "{program} is missing from base/programs.rs"
            );
        }
        for engine in ENGINES.split('|') {
            assert_eq!(
                programs::kind(engine),
                Some(ProgramKind::ContainerEngine),
                "{engine}"
            );
        }
    }
}

//! Package runners: commands such as `npx` and `uvx`, which download what they run.

use super::{Command, Container};
use crate::target::Launch;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Download {
    /// As people call it: `npx`, `uv run`.
    pub runner: &'static str,
    pub registry: Registry,
    pub packages: Vec<Package>,
    pub offline: Offline,
    pub command: Command,
    /// The position of the runner's last word, after which an option can go.
    pub verb: usize,
    /// The position of the first word after the runner's options.
    pub operand: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registry {
    Npm,
    PyPi,
    Go,
    NuGet,
    Images,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    /// As it was written: `notes@latest`.
    pub spec: String,
    pub name: String,
    /// Whether the spec can only ever mean one thing.
    pub is_pinned: bool,
    /// Whether the project or the user has a copy of their own, which the runner takes first.
    pub is_installed: bool,
}

/// How a runner is kept from downloading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offline {
    Variables(&'static [(&'static str, &'static str)]),
    Option(&'static str),
    Impossible,
}

struct Runner {
    name: &'static str,
    registry: Registry,
    offline: Offline,
    /// Options that name the package, in place of the first operand.
    package_options: &'static [&'static str],
}

const NPM_OFFLINE: Offline = Offline::Variables(&[("npm_config_offline", "true"), ("pnpm_config_offline", "true")]);
const UV_OFFLINE: Offline = Offline::Variables(&[("UV_OFFLINE", "1")]);

const RUNNERS: [Runner; 15] = {
    use Registry::{Go, Npm, NuGet, PyPi};
    const fn runner(
        name: &'static str,
        registry: Registry,
        offline: Offline,
        package_options: &'static [&'static str],
    ) -> Runner {
        Runner { name, registry, offline, package_options }
    }
    const PACKAGE: &[&str] = &["-p", "--package"];
    [
        runner("npx", Npm, NPM_OFFLINE, PACKAGE),
        runner("npm exec", Npm, NPM_OFFLINE, PACKAGE),
        runner("npm x", Npm, NPM_OFFLINE, PACKAGE),
        runner("pnpm dlx", Npm, NPM_OFFLINE, PACKAGE),
        runner("pnpx", Npm, NPM_OFFLINE, PACKAGE),
        runner("yarn dlx", Npm, Offline::Variables(&[("YARN_ENABLE_NETWORK", "0")]), PACKAGE),
        runner("bunx", Npm, Offline::Option("--no-install"), PACKAGE),
        runner("bun x", Npm, Offline::Option("--no-install"), PACKAGE),
        runner("deno run", Npm, Offline::Option("--cached-only"), &[]),
        runner("uvx", PyPi, UV_OFFLINE, &["--from"]),
        runner("uv tool run", PyPi, UV_OFFLINE, &["--from"]),
        runner("uv run", PyPi, UV_OFFLINE, &[]),
        runner("pipx run", PyPi, Offline::Variables(&[("PIP_NO_INDEX", "1"), ("UV_OFFLINE", "1")]), &["--spec"]),
        runner("go run", Go, Offline::Variables(&[("GOPROXY", "off"), ("GONOPROXY", "none")]), &[]),
        runner("dnx", NuGet, Offline::Impossible, &[]),
    ]
};

/// The runners' options whose value is the next word.
const VALUE_OPTIONS: &str = "-p --package -c --call --registry --cache --prefix --userconfig --loglevel --node-options \
    -w --workspace --from --with --with-editable --with-requirements --python --directory --project --index -i \
    --index-url --extra-index-url --default-index --index-strategy -f --find-links --env-file --extra --group \
    --constraints --overrides --prerelease --resolution --exclude-newer --cache-dir --config-file --config \
    --refresh-package --reinstall-package --upgrade-package -P --python-preference --link-mode --color \
    --allow-insecure-host --keyring-provider --spec --pip-args --source -tags -ldflags -C";

impl Download {
    /// What `launch` would download, if it runs a package runner.
    pub fn of(launch: &Launch) -> Option<Self> {
        Self::among(&Command::all(launch))
    }

    /// The first unpinned download among `commands`, or else the first.
    pub fn among(commands: &[Command]) -> Option<Self> {
        let read = |command| Self::of_image(command).or_else(|| RUNNERS.iter().find_map(|runner| runner.read(command)));
        commands.iter().filter_map(read).min_by_key(|download| download.unpinned().next().is_none())
    }

    pub fn unpinned(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| !package.is_pinned)
    }

    fn of_image(command: &Command) -> Option<Self> {
        let Container { verb, image, .. } = Container::read(command).filter(Container::is_new)?;
        let packages = Package::read(command.get(image)?, Registry::Images).into_iter().collect();
        let (runner, offline, command) = ("docker run", Offline::Option("--pull=never"), command.clone());
        // The option goes last, where it overrides a `--pull` that is there already.
        Some(Self {
            runner,
            registry: Registry::Images,
            packages,
            offline,
            command,
            verb: verb.max(image - 1),
            operand: image,
        })
    }
}

impl Runner {
    fn read(&self, command: &Command) -> Option<Download> {
        let takes_value = |option: &str| VALUE_OPTIONS.split(' ').any(|known| known == option);
        let mut names = self.name.split(' ');
        names.next().filter(|program| *program == command.name())?;
        let next_verb =
            |at: usize, name| command.operand(at + 1, takes_value).filter(|at| command.get(*at) == Some(name));
        let verb = names.try_fold(0, next_verb)?;
        let operand = command.operand(verb + 1, takes_value).unwrap_or(command.words().count());
        let values = |names| command.values(names, 1..operand).into_iter().map(|(_, value)| value);

        let mut specs: Vec<&str> = values(self.package_options).collect();
        if specs.is_empty() {
            specs.extend(command.get(operand).filter(|spec| self.fetches(spec)));
        }
        if self.registry == Registry::PyPi {
            specs.extend(values(&["--with", "-w"]).flat_map(split_requirements));
        }
        let packages = specs.into_iter().filter_map(|spec| Package::read(spec, self.registry)).collect();
        let Self { name: runner, registry, offline, .. } = *self;
        Some(Download { runner, registry, packages, offline, command: command.clone(), verb, operand })
    }

    /// Whether the first operand is a package. Some runners run local files too.
    fn fetches(&self, operand: &str) -> bool {
        match self.name {
            "uv run" => false,
            "deno run" => operand.starts_with("npm:") || operand.starts_with("jsr:"),
            "go run" => operand.contains('@'),
            _ => true,
        }
    }
}

/// `a,b>=1,<2` names two packages.
fn split_requirements(list: &str) -> Vec<&str> {
    let is_one = list.contains('[') || list.split(',').any(|part| !part.trim().starts_with(char::is_alphanumeric));
    if is_one { vec![list] } else { list.split(',').collect() }
}

impl Package {
    /// `None` for a local path, which is no download.
    fn read(spec: &str, registry: Registry) -> Option<Self> {
        if spec.starts_with(['.', '/', '~', '\\']) || spec.starts_with("file:") || spec.get(1..2) == Some(":") {
            return None;
        }
        let is_commit = |text: &str| text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit());
        let is_exact = |version: &str| semver::Version::parse(version.trim_start_matches(['v', '='])).is_ok();
        let (name, is_pinned) = match registry {
            Registry::Images => match spec.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
                Some((name, tag)) => (name, tag != "latest"),
                None => (spec, false),
            },
            _ if spec.contains("://") || spec.starts_with("github:") => {
                let revision = spec.rsplit(['@', '#']).next().unwrap_or_default();
                (spec, is_commit(revision) || is_exact(revision))
            }
            Registry::PyPi => {
                let (name, rest) = spec.split_at(spec.find(|c| "[@=<>~!; ".contains(c)).unwrap_or(spec.len()));
                let rest = rest.rsplit(']').next().unwrap_or_default().trim();
                let version = rest.strip_prefix("==").or(rest.strip_prefix('@')).unwrap_or_default().trim();
                (name, version.starts_with(|c: char| c.is_ascii_digit()) && !version.contains('*'))
            }
            _ => match spec.rsplit_once('@').filter(|(name, _)| !name.is_empty() && !name.ends_with(':')) {
                Some((name, version)) => (name, is_exact(version) || is_commit(version)),
                None => (spec, false),
            },
        };
        Some(Self { spec: spec.to_owned(), name: name.to_owned(), is_pinned, is_installed: false })
    }
}

#[cfg(test)]
mod tests {
    use super::{super::command::tests::launch, *};

    fn unpinned(line: &str) -> Vec<String> {
        let download = Download::of(&launch(line));
        download.iter().flat_map(Download::unpinned).map(|package| package.name.clone()).collect()
    }

    #[test]
    fn a_spec_that_can_change_is_unpinned() {
        for (line, names) in [
            ("npx -y @acme/notes --port 1", &["@acme/notes"][..]),
            ("npx --registry http://localhost notes@latest", &["notes"]),
            ("npx -p notes@^1.2.3 --package=b@1 run-it", &["notes", "b"]),
            ("npm exec --yes -- notes", &["notes"]),
            ("cmd /c pnpm dlx notes@next", &["notes"]),
            ("sh -c 'npx a@1.0.0 && bunx notes'", &["notes"]),
            ("deno run -A npm:@acme/notes", &["npm:@acme/notes"]),
            ("uvx --python 3.12 notes[all]>=1", &["notes"]),
            ("uvx --from git+https://example.com/notes.git notes", &["git+https://example.com/notes.git"]),
            ("uv --directory app run --with a,b --with 'c>=1,<2' server.py --with d", &["a", "b", "c"]),
            ("uv tool run notes==1.*", &["notes"]),
            ("pipx run --spec notes serve", &["notes"]),
            ("go run example.com/notes@latest", &["example.com/notes"]),
            ("docker run -i -e A -v a:b localhost:5000/notes", &["localhost:5000/notes"]),
            ("podman container run -ie A notes:latest", &["notes"]),
        ] {
            assert_eq!(unpinned(line), names, "{line}");
        }
    }

    #[test]
    fn exact_versions_and_local_files_are_not() {
        for line in [
            "npx -y @acme/notes@1.2.3-beta.1",
            "npx ./notes",
            "npx github:acme/notes#0123abcd",
            "npm run serve",
            "uvx notes@1.2 --with other",
            "uvx --from 'notes[all]==1.2' serve",
            "uv run server.py",
            "deno run server.ts",
            "go run ./cmd/server",
            "go run example.com/notes@v1.2.3",
            "docker run -i notes:1.2",
            "docker run -i notes@sha256:0123",
            "docker exec -i notes serve",
            "node npx",
        ] {
            assert_eq!(unpinned(line), [""; 0], "{line}");
        }
    }
}

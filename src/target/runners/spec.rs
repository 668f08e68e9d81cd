//! How each ecosystem names a package, and whether a name can only ever mean one thing.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Registry {
    Npm,
    /// Deno's module specifiers: `npm:`, `jsr:` and URLs.
    Deno,
    PyPi,
    Go,
    NuGet,
    /// Maven coordinates, and JBang's aliases and URLs.
    Maven,
    Conda,
    Flakes,
    /// The tools that mise installs.
    Tools,
    Images,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Package {
    /// As it was written: `notes@latest`.
    pub spec: String,
    pub name: String,
    pub origin: PackageOrigin,
    /// Whether the spec can only ever mean one thing.
    pub is_pinned: bool,
    /// Whether the project or the user has a copy of their own, which the runner takes first.
    pub is_installed: bool,
}

/// Where a package comes from. A runner's offline mode does not always cover them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PackageOrigin {
    Registry,
    /// Another one than the runner's own: `jsr:` for Deno, `npm:` for mise.
    OtherRegistry,
    Git,
    Url,
    /// The spec is made when the command runs, as from `$PACKAGE`.
    Unread,
}

struct Parts<'a> {
    name: &'a str,
    origin: PackageOrigin,
    is_pinned: bool,
}

impl Registry {
    /// Whether a plain word is a local file to the runner, and only a special form is a download.
    pub(super) fn prefers_files(self) -> bool {
        matches!(self, Self::Deno | Self::Go | Self::Maven)
    }
}

impl Package {
    /// `None` for what is no download, such as a local path.
    pub(crate) fn read(spec: &str, registry: Registry) -> Option<Self> {
        if spec.is_empty() || is_path(spec) {
            return None;
        }
        let parts = match registry {
            Registry::Npm => npm(spec)?,
            Registry::Deno => deno(spec)?,
            Registry::PyPi => python(spec)?,
            Registry::Go => go(spec)?,
            Registry::NuGet => versioned(spec, is_exact_number),
            Registry::Maven => maven(spec)?,
            Registry::Conda => conda(spec),
            Registry::Flakes => flake(spec)?,
            Registry::Tools => tool(spec),
            Registry::Images => image(spec),
        };
        if has_variable(spec) {
            return Some(Self::unread(spec));
        }
        Some(Self {
            spec: spec.to_owned(),
            name: parts.name.to_owned(),
            origin: parts.origin,
            is_pinned: parts.is_pinned,
            is_installed: false,
        })
    }

    /// Whatever `text` turns out to stand for.
    pub(crate) fn unread(text: &str) -> Self {
        let spec = text.to_owned();
        Self {
            name: spec.clone(),
            spec,
            origin: PackageOrigin::Unread,
            is_pinned: false,
            is_installed: false,
        }
    }

    /// The spec that would pin it to `version`, if it comes from a registry.
    pub(crate) fn pinned_to(&self, version: &str, registry: Registry) -> Option<String> {
        if !matches!(
            self.origin,
            PackageOrigin::Registry | PackageOrigin::OtherRegistry
        ) {
            return None;
        }
        let name = &self.name;
        let pinned = match registry {
            // A Python requirement keeps its extras.
            Registry::PyPi => match self.spec.split_once(']') {
                Some((with_extras, _)) => format!("{with_extras}]=={version}"),
                None => format!("{name}=={version}"),
            },
            Registry::Conda => format!("{name}=={version}"),
            Registry::Images | Registry::Maven => format!("{name}:{version}"),
            _ => format!("{name}@{version}"),
        };
        Some(pinned)
    }
}

/// `a[x,y],b>=1,<2` names two packages.
pub(crate) fn split_list(list: &str) -> Vec<&str> {
    let mut specs = Vec::new();
    let mut start = 0;
    let mut in_brackets = false;
    for (at, c) in list.char_indices() {
        match c {
            '[' => in_brackets = true,
            ']' => in_brackets = false,
            ',' if !in_brackets && !starts_with_comparison(&list[at + 1..]) => {
                specs.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    specs.push(list[start..].trim());
    specs
}

fn starts_with_comparison(text: &str) -> bool {
    text.trim_start().starts_with(['<', '>', '=', '!', '~'])
}

pub(crate) fn is_url(spec: &str) -> bool {
    spec.contains("://")
}

/// `1.2` or `1.2.3.4-beta`, where a short number is no range.
pub(crate) fn is_exact_number(version: &str) -> bool {
    version.starts_with(|c: char| c.is_ascii_digit()) && !version.contains(['*', '|', '<', '>'])
}

fn npm(spec: &str) -> Option<Parts<'_>> {
    if spec.starts_with("npm:") || spec.starts_with("jsr:") {
        return deno(spec);
    }
    let (name, version) = split_version(spec);
    if spec.starts_with("git@")
        || name.contains(':')
        || name.contains('/') && !name.starts_with('@')
    {
        // `owner/repository` is on GitHub, but a longer path or an archive is a file.
        let is_file = !spec.contains(':') && (name.matches('/').count() > 1 || is_archive(spec));
        return if is_file { None } else { Some(remote(spec)) };
    }
    if is_archive(spec) && version.is_empty()
        || spec.contains('\\')
        || is_path(version) && !version.starts_with('~')
    {
        return None;
    }
    if let Some(aliased) = version.strip_prefix("npm:") {
        let real = versioned(aliased, is_semver);
        let name = &spec[..spec.len() - aliased.len() + real.name.len()];
        return Some(Parts { name, ..real });
    }
    if version.contains(['/', ':']) {
        return Some(remote(spec));
    }
    Some(versioned(spec, is_semver))
}

fn deno(spec: &str) -> Option<Parts<'_>> {
    if is_url(spec) {
        return Some(remote(spec));
    }
    let (scheme, package) = spec.split_once(':')?;
    let origin = match scheme {
        "npm" => PackageOrigin::Registry,
        "jsr" => PackageOrigin::OtherRegistry,
        _ => return None,
    };
    let (name, version) = split_version(package);
    let version = version.split('/').next().unwrap_or_default();
    Some(Parts {
        name: &spec[..scheme.len() + 1 + name.len()],
        origin,
        is_pinned: is_semver(version),
    })
}

fn python(spec: &str) -> Option<Parts<'_>> {
    if is_url(spec) {
        return if spec.contains("file://") {
            None
        } else {
            Some(remote(spec))
        };
    }
    let requirement = spec.split(';').next().unwrap_or_default();
    if requirement.contains(['/', '\\']) || is_archive(requirement) {
        return None;
    }
    let name_end = requirement.find(|c| "[(@=<>~! ".contains(c));
    let (name, rest) = requirement.split_at(name_end.unwrap_or(requirement.len()));
    let clauses = rest
        .rsplit(']')
        .next()
        .unwrap_or_default()
        .trim_matches([' ', '(', ')']);
    let is_pinned = clauses.split(',').map(str::trim).any(is_exact_clause);
    Some(Parts {
        name,
        origin: PackageOrigin::Registry,
        is_pinned,
    })
}

/// `==1.2` or `@1.2` in a Python requirement.
fn is_exact_clause(clause: &str) -> bool {
    let version = clause
        .strip_prefix("==")
        .or(clause.strip_prefix('@'))
        .unwrap_or_default();
    is_exact_number(version.trim_start_matches(['=', ' ', 'v']))
}

/// Without a version, Go takes the package from the project's own module.
fn go(spec: &str) -> Option<Parts<'_>> {
    if !spec.contains('@') {
        return None;
    }
    Some(versioned(spec, is_revision))
}

fn maven(spec: &str) -> Option<Parts<'_>> {
    if is_url(spec) {
        return Some(remote(spec));
    }
    if let [group, artifact, version, ..] = spec.split([':', '@']).collect::<Vec<_>>()[..] {
        let is_pinned =
            is_exact_number(version) && !version.ends_with("SNAPSHOT") && !version.ends_with('+');
        return Some(Parts {
            name: &spec[..group.len() + 1 + artifact.len()],
            origin: PackageOrigin::Registry,
            is_pinned,
        });
    }
    // `alias@catalog` is looked up in a git repository.
    let (_, catalog) = spec.split_once('@')?;
    Some(Parts {
        name: spec,
        origin: PackageOrigin::Git,
        is_pinned: catalog.split(['/', '~']).any(is_revision),
    })
}

fn conda(spec: &str) -> Parts<'_> {
    let (name, rest) = spec.split_at(spec.find(|c| "=<>~! ".contains(c)).unwrap_or(spec.len()));
    Parts {
        name,
        origin: PackageOrigin::Registry,
        is_pinned: rest.trim().strip_prefix("==").is_some_and(is_exact_number),
    }
}

fn flake(spec: &str) -> Option<Parts<'_>> {
    if spec.starts_with("path:") || spec.starts_with("git+file:") {
        return None;
    }
    let is_pinned = spec.split(['/', '#', '?', '&', '=']).any(is_revision);
    Some(Parts {
        name: spec,
        origin: PackageOrigin::Git,
        is_pinned,
    })
}

fn tool(spec: &str) -> Parts<'_> {
    let (backend, origin) = match spec.find(':') {
        Some(colon) => (colon + 1, PackageOrigin::OtherRegistry),
        None => (0, PackageOrigin::Registry),
    };
    let (name, version) = split_version(&spec[backend..]);
    Parts {
        name: &spec[..backend + name.len()],
        origin,
        is_pinned: is_semver(version),
    }
}

fn image(spec: &str) -> Parts<'_> {
    match spec.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => Parts {
            name,
            origin: PackageOrigin::Registry,
            is_pinned: tag != "latest",
        },
        _ => Parts {
            name: spec,
            origin: PackageOrigin::Registry,
            is_pinned: false,
        },
    }
}

/// A repository or a URL, which is pinned by a commit or a release after `@` or `#`.
fn remote(spec: &str) -> Parts<'_> {
    let is_git = !is_url(spec)
        || ["git+", "git://", "ssh://", ".git"]
            .iter()
            .any(|sign| spec.contains(sign));
    // The part before the path may have a user's name and `@`.
    let path = spec
        .split_once("://")
        .and_then(|(_, address)| address.split_once('/'))
        .map_or(spec, |(_, path)| path);
    let mut revisions = path
        .split(['@', '#'])
        .skip(1)
        .map(|rest| rest.split(['/', '&', '[', ' ']).next());
    let is_pinned = revisions.any(|revision| revision.is_some_and(is_revision));
    Parts {
        name: spec,
        origin: if is_git {
            PackageOrigin::Git
        } else {
            PackageOrigin::Url
        },
        is_pinned,
    }
}

fn versioned(spec: &str, is_exact: impl Fn(&str) -> bool) -> Parts<'_> {
    let (name, version) = split_version(spec);
    Parts {
        name,
        origin: PackageOrigin::Registry,
        is_pinned: is_exact(version),
    }
}

/// The name and the version in `name@version`. An `@` at the start belongs to a scope.
fn split_version(spec: &str) -> (&str, &str) {
    match spec.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&spec[..at], &spec[at + 1..]),
        None => (spec, ""),
    }
}

fn is_semver(version: &str) -> bool {
    semver::Version::parse(version.trim_start_matches(['v', '='])).is_ok()
}

fn is_commit(text: &str) -> bool {
    text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit())
}

fn is_revision(text: &str) -> bool {
    is_commit(text) || is_semver(text)
}

fn is_path(spec: &str) -> bool {
    let has_drive = matches!(spec.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    has_drive
        || spec.starts_with(['.', '/', '~', '\\'])
        || spec.starts_with("file:")
        || spec.starts_with("link:")
}

fn is_archive(spec: &str) -> bool {
    [".tgz", ".tar.gz", ".tar", ".whl"]
        .iter()
        .any(|ending| spec.ends_with(ending))
}

fn has_variable(spec: &str) -> bool {
    spec.contains(['$', '`']) || !is_url(spec) && spec.matches('%').count() > 1
}

//! One config file, and the servers in it.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    is_server,
    syntax::{self, FaultKind, Member, Node, Span, SyntaxError},
};
use crate::{
    base::{
        Env, Host, Location, files,
        limits::{CONFIG_BYTES, Limit},
    },
    clients::{Dialect, PlaceRole, Profile, Scope},
    target::{
        config_change::KeyPath,
        env_file::{self, EnvSyntax},
    },
};

/// The most that is read of a file of values. No system starts a command with more.
pub(super) const VALUES_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub(crate) struct ConfigFile {
    pub origin: FileOrigin,
    pub text: Arc<str>,
    pub root: Result<Node, SyntaxError>,
    /// Whether this is the text of a trial, and not that on the disk.
    pub is_edited: bool,
}

/// Where a file is, and whose.
#[derive(Clone, Debug)]
pub(crate) struct FileOrigin {
    pub path: PathBuf,
    pub client: &'static Profile,
    pub dialect: &'static Dialect,
    pub role: PlaceRole,
    pub scope: Scope,
    /// The folder that the client has open.
    pub project: PathBuf,
    /// Values for placeholders that are not in the shell: those of `--input`, as `input:ID`, and of
    /// a `.env` file.
    pub supplied: Env,
}

impl ConfigFile {
    pub(crate) fn new(origin: FileOrigin, content: io::Result<Vec<u8>>) -> Self {
        match decode(content) {
            Ok(text) => Self::parse(origin, text),
            Err(fault) => Self {
                origin,
                text: "".into(),
                root: Err(fault),
                is_edited: false,
            },
        }
    }

    pub(crate) fn parse(origin: FileOrigin, text: String) -> Self {
        Self {
            root: syntax::parse(&text, origin.dialect.syntax),
            text: text.into(),
            origin,
            is_edited: false,
        }
    }

    pub(crate) fn location(&self, span: &Span) -> Location {
        Location {
            file: self.origin.path.clone(),
            text: self.text.clone(),
            span: span.clone(),
        }
    }

    /// The objects whose settings apply here: the current project's own, if the file has one, and
    /// the top level.
    pub(crate) fn sections(&self) -> Vec<(KeyPath, &Node)> {
        let Ok(root) = &self.root else {
            return Vec::new();
        };
        let own = self
            .projects()
            .filter(|(_, project)| self.origin.is_in_project(project.key.as_ref()))
            .max_by_key(|(_, project)| project.key.len());
        let mut sections = Vec::new();
        if let Some((path, project)) = own {
            sections.push((path, &project.node));
        }
        sections.push((KeyPath::default(), root));
        sections
    }

    /// Every project that has settings of its own in this file.
    pub(crate) fn projects(&self) -> impl Iterator<Item = (KeyPath, &Member)> {
        let projects = self
            .origin
            .dialect
            .projects_key
            .and_then(|key| Some((key, self.root.as_ref().ok()?.get(key)?)));
        projects.into_iter().flat_map(|(key, node)| {
            node.members()
                .iter()
                .map(move |project| (KeyPath::from_iter([key, &project.key]), project))
        })
    }

    /// The entries that the client loads, each with its path.
    pub(crate) fn servers(&self) -> Vec<(KeyPath, &Member)> {
        if matches!(
            self.origin.role,
            PlaceRole::Mistaken(_) | PlaceRole::Switches
        ) {
            return Vec::new();
        }
        let key = self.origin.dialect.key;
        let mut servers = Vec::new();
        for (path, section) in self.sections() {
            let members = section
                .get(key)
                .map(Node::effective_members)
                .unwrap_or_default();
            let entries = members.into_iter().filter(|member| !is_remark(member));
            servers.extend(entries.map(|member| (path.key(key).key(&member.key), member)));
        }
        servers
    }

    /// Whether the whole file is one entry, with neither a name nor the key around it.
    pub(crate) fn is_bare_entry(&self) -> bool {
        self.root.as_ref().is_ok_and(is_server)
    }
}

impl FileOrigin {
    /// The `.env` files whose variables the client expands. A project's feeds only that project's
    /// configs.
    pub(super) fn dotenv_files(&self, host: &Host) -> Vec<PathBuf> {
        let project = if self.scope == Scope::Project {
            Some(&self.project)
        } else {
            None
        };
        let mut paths = Vec::new();
        for folder in project.into_iter().chain(&host.home) {
            for name in self.dialect.variables.dotenv {
                paths.push(folder.join(name));
            }
        }
        paths
    }

    /// Whether `folder` is the one that the client has open, or a repository above it.
    fn is_in_project(&self, folder: &Path) -> bool {
        self.project.starts_with(folder) && (folder == self.project || folder.join(".git").exists())
    }

    /// Whether the client loads the servers under this top-level key.
    pub(super) fn loads(&self, key: &str) -> bool {
        key == self.dialect.key && !matches!(self.role, PlaceRole::Mistaken(_))
    }
}

/// A string under a key such as `//` or `_comment` is how people comment JSON.
fn is_remark(member: &Member) -> bool {
    member.node.text().is_some() && member.key.starts_with(['/', '_', '$'])
}

/// A file's bytes, if there are not too many.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    files::read_regular(path, CONFIG_BYTES as u64)
}

fn decode(content: io::Result<Vec<u8>>) -> Result<String, SyntaxError> {
    let bytes = content.map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => SyntaxError::new(
            FaultKind::TooLarge,
            0..0,
            Limit::ConfigSize.to_string(),
            "Remove what has bloated the file",
        ),
        _ => SyntaxError::new(
            FaultKind::Unreadable,
            0..0,
            error.to_string(),
            "Make it a file that your user may read",
        ),
    })?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = error
            .as_bytes()
            .get(..error.utf8_error().valid_up_to())
            .unwrap_or_default();
        let problem = format!(
            "line {} is not UTF-8",
            memchr::memchr_iter(b'\n', valid).count() + 1
        );
        let advice = "Save the file as UTF-8. Windows PowerShell's `>` writes UTF-16, which \
                      clients do not read";
        SyntaxError::new(FaultKind::Encoding, 0..0, problem, advice)
    })
}

/// The variables of a `.env` file as clients read it: they pass over a line that they do not
/// understand.
pub(super) fn read_dotenv(path: &Path) -> io::Result<Env> {
    let bytes = files::read_regular(path, VALUES_BYTES)?;
    let text = String::from_utf8_lossy(&bytes);
    let file = env_file::parse(&text, EnvSyntax::Editor);
    Ok(file.variables.into_iter().collect())
}

//! One config file, and the servers in it.

use std::{
    borrow::Cow,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Distrust,
    filters::agents,
    is_server,
    layout::Located,
    own_variables::OwnVariables,
    packages::{Package, PackagedServer},
    repository::repository_of,
    spoil,
    syntax::{self, FaultKind, Member, Node, Span, SyntaxError},
    transfer::Destination,
};
use crate::{
    base::{
        Env, Host, Location, files,
        limits::{CONFIG_BYTES, Limit},
    },
    clients::{Cost, Dialect, Layout, PlaceRole, Profile, Scope},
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
    /// The front matter of the agents that may get tools which this file switches off.
    pub(super) agents: Vec<ConfigFile>,
    /// Its servers, if it is a package's.
    pub(super) packaged: Vec<PackagedServer>,
    pub(super) destination: Option<Destination>,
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
    /// The values of `--input`, each as `input:ID`.
    pub supplied: Env,
    /// The variables that the client takes from files, over those of the shell.
    pub own_variables: OwnVariables,
    /// Whether the client does not start if the file does not parse.
    pub is_vital: bool,
    /// Whether the client reads the file only when it is started in `project`, which is above the
    /// current folder.
    pub is_out_of_reach: bool,
    /// A file beside it, which the client reads instead if it exists.
    pub yields_to: Option<PathBuf>,
    pub distrust: Option<Distrust>,
    /// The plugin, extension, bundle or listing that it is part of. Such a file is never edited.
    pub package: Option<Arc<Package>>,
    /// The build or the profile of the client that reads it, if that is not the usual one.
    pub edition: Option<String>,
}

impl ConfigFile {
    pub(crate) fn new(origin: FileOrigin, content: io::Result<Vec<u8>>) -> Self {
        let wide = content.as_deref().ok().and_then(from_utf16);
        match decode(content) {
            Ok(text) => Self::parse(origin, text),
            Err(fault) => Self {
                origin,
                text: wide.unwrap_or_default().into(),
                root: Err(fault),
                is_edited: false,
                agents: Vec::new(),
                packaged: Vec::new(),
                destination: None,
            },
        }
    }

    pub(crate) fn parse(origin: FileOrigin, text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        let root = syntax::parse(&text, origin.dialect.syntax);
        let agents = root.as_ref().map(|root| agents::read(&origin, root));
        let mut file = Self {
            agents: agents.unwrap_or_default(),
            packaged: Vec::new(),
            destination: None,
            root,
            text,
            origin,
            is_edited: false,
        };
        if let Some(package) = &file.origin.package {
            file.packaged = package.servers(&file);
        }
        file
    }

    /// Whether `text` is what the file would be in UTF-8. It does not parse as it is.
    pub(crate) fn is_utf16(&self) -> bool {
        let fault = self.root.as_ref().err();
        fault.is_some_and(|fault| fault.kind == FaultKind::Encoding) && !self.text.is_empty()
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
        let mut projects = self.projects().peekable();
        // A project's settings are under the root of its repository, if it is in one.
        let repository = projects
            .peek()
            .and_then(|_| repository_of(&self.origin.project));
        let own = projects
            .filter(|(_, project)| match &repository {
                Some(repository) => repository.main_root() == Path::new(&project.key),
                None => self.origin.project == Path::new(&project.key),
            })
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
    pub(crate) fn servers(&self) -> Vec<Located<'_>> {
        if self.origin.package.is_some() {
            let servers = self.packaged.iter();
            return servers
                .map(|it| (it.path.clone(), Cow::Borrowed(&it.member)))
                .collect();
        }
        if matches!(
            self.origin.role,
            PlaceRole::Mistaken(_) | PlaceRole::Switches
        ) {
            return Vec::new();
        }
        self.servers_by_layout().unwrap_or_else(|| {
            let servers = self.servers_by_name().into_iter();
            servers
                .map(|(path, member)| (path, Cow::Borrowed(member)))
                .collect()
        })
    }

    fn servers_by_name(&self) -> Vec<(KeyPath, &Member)> {
        let key = self.origin.dialect.key;
        let mut servers = Vec::new();
        for (path, section) in self.sections() {
            let Some(holder) = section.get(key) else {
                let bare = section.effective_members().into_iter();
                let bare = bare.filter(|member| self.origin.loads_bare(section, member));
                servers.extend(bare.map(|member| (path.key(&member.key), member)));
                continue;
            };
            for member in holder.effective_members() {
                let path = path.key(key).key(&member.key);
                if self.origin.holds_more_servers(member) {
                    let inner = member.node.effective_members().into_iter();
                    servers.extend(inner.map(|member| (path.key(&member.key), member)));
                } else if !self.origin.is_remark(member) && !self.origin.is_common_setting(member) {
                    servers.push((path, member));
                }
            }
        }
        servers
    }

    /// Whether the client passes over the whole file, in this folder.
    pub(super) fn is_left_out(&self) -> bool {
        let distrust = self.origin.distrust.as_ref();
        self.origin.is_out_of_reach || distrust.is_some_and(|distrust| distrust.blocks)
    }

    /// Whether the whole file is one entry, with neither a name nor the key around it.
    pub(crate) fn is_bare_entry(&self) -> bool {
        self.root.as_ref().is_ok_and(is_server)
    }
}

impl FileOrigin {
    /// The client's name, with its build or profile.
    pub(crate) fn client_label(&self) -> String {
        match &self.edition {
            Some(program) if self.dialect.layout == Layout::Any => program.clone(),
            Some(edition) => format!("{} ({edition})", self.client.name),
            None => self.client.name.to_owned(),
        }
    }

    /// The folder that the client would be started in: the current one, if that is in the project.
    pub(super) fn client_folder<'a>(&'a self, host: &'a Host) -> &'a Path {
        if host.cwd.starts_with(&self.project) {
            &host.cwd
        } else {
            &self.project
        }
    }

    /// A string under a key such as `//` or `_comment` is how people comment JSON. That does no
    /// harm where a wrong entry costs only itself.
    fn is_remark(&self, member: &Member) -> bool {
        member.node.text().is_some()
            && member.key.starts_with(['/', '_', '$'])
            && spoil::cost_of(&member.node, self.dialect) == Cost::Entry
    }

    fn holds_more_servers(&self, member: &Member) -> bool {
        self.dialect.inner_key == Some(&member.key) && is_no_entry(&member.node)
    }

    fn is_common_setting(&self, member: &Member) -> bool {
        self.dialect.common_settings.contains(&member.key.as_str()) && is_no_entry(&member.node)
    }

    /// Whether the client loads `member`, at the top of `section`, as a server.
    pub(super) fn loads_bare(&self, section: &Node, member: &Member) -> bool {
        self.dialect.key_is_optional
            && section.get(self.dialect.key).is_none()
            && is_server(&member.node)
    }

    /// Whether the client loads the servers under this top-level key.
    pub(super) fn loads(&self, key: &str) -> bool {
        key == self.dialect.key
            && self.dialect.has_plain_layout()
            && !matches!(self.role, PlaceRole::Mistaken(_))
    }
}

fn is_no_entry(node: &Node) -> bool {
    node.is_map() && !is_server(node) && node.get("enabled").is_none()
}

/// A file's bytes, if there are not too many.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    files::read_regular(path, CONFIG_BYTES as u64)
}

/// The text after a byte order mark of UTF-16, if all of it is valid. A local code page has no such
/// mark, and cannot be told from another.
pub(crate) fn from_utf16(bytes: &[u8]) -> Option<String> {
    let ([mark, pairs @ ..], []) = bytes.as_chunks::<2>() else {
        return None;
    };
    let unit = match mark {
        [0xFF, 0xFE] => u16::from_le_bytes,
        [0xFE, 0xFF] => u16::from_be_bytes,
        _ => return None,
    };
    let characters = char::decode_utf16(pairs.iter().copied().map(unit));
    characters.collect::<Result<_, _>>().ok()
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
    let file = env_file::parse(&read_values(path)?, EnvSyntax::Editor);
    Ok(file.variables.into_iter().collect())
}

pub(super) fn read_values(path: &Path) -> io::Result<String> {
    let bytes = files::read_regular(path, VALUES_BYTES)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

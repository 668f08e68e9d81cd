//! The vocabulary in which a client is described.

use std::time::Duration;

use super::{
    Dialect, ErrorWording, Place, ProtocolBehavior, Proxies, Web, log::LogFormat,
    tool_limits::Consumer,
};
use crate::mcp::result::Half;

#[derive(Debug)]
pub(crate) struct Profile {
    /// As `--client` takes it.
    pub id: &'static str,
    pub name: &'static str,
    /// Where the client's config is documented.
    #[expect(
        dead_code,
        reason = "it is for whoever checks this data against the client"
    )]
    pub source: &'static str,
    /// When this description was last compared with its sources.
    #[expect(
        dead_code,
        reason = "it is for whoever checks this data against the client"
    )]
    pub as_of: &'static str,
    /// Its config files, from the highest precedence to the lowest.
    pub places: &'static [Place],
    /// What marks a file as its config, wherever that file lies.
    pub recognised_by: &'static [FileName],
    pub dialect: Dialect,
    pub launcher: Launcher,
    pub behavior: ProtocolBehavior,
    pub trust: TrustStore,
    pub web: Web,
    pub tools: Consumer,
    pub log: Option<LogFormat>,
    /// What it says, in its own words, when something fails.
    pub errors: &'static [ErrorWording],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FileName {
    Exactly(&'static str),
    Extension(&'static str),
}

/// Where a client gets the certificate authorities that it trusts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TrustStore {
    System,
    /// It runs on the user's own Node, which knows only its built-in authorities.
    Node,
    /// It brings its own Node or Electron, and may load the system's store too.
    BundledNode,
}

/// A habit for which findings name a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// Of a result that has both halves, the model gets only this one.
    ShowsOnly(Half),
    /// As it quits, it sends SIGTERM to every process below a server before it closes stdin.
    SignalsFirst,
    /// The model does not get a tool whose `_meta.ui.visibility` is a list without `model`.
    HidesAppTools,
}

/// How a client starts a stdio server.
#[derive(Debug)]
pub(crate) struct Launcher {
    pub inherits: Inherits,
    /// Variables of the shell that neither a server nor a placeholder gets.
    pub hides: &'static [&'static str],
    pub variable_files: Option<VariableFiles>,
    pub proxies: Proxies,
    /// Variables that it sets for every server. `{project}` stands for the project's folder.
    pub adds: &'static [(&'static str, &'static str)],
    /// Variables that it refuses to take from an entry.
    pub discards: &'static [&'static str],
    /// Whether an entry's `PATH` goes after the inherited one, where other clients replace it.
    pub appends_path: bool,
    /// Whether, on Windows, an argument of a `.cmd` shim breaks at a space.
    pub splits_shim_arguments: bool,
    pub folder: Folder,
    pub start_limit: Option<Duration>,
    /// Whether an entry can only raise `start_limit`.
    pub start_limit_is_least: bool,
    /// A variable that replaces `start_limit`, in milliseconds.
    pub start_limit_variable: Option<&'static str>,
    /// What its maker has not confirmed, and is therefore assumed.
    pub assumed: Option<&'static str>,
}

/// Files whose variables a client takes into its own environment, for placeholders and servers.
#[derive(Debug)]
pub(crate) struct VariableFiles {
    /// From the highest precedence to the lowest.
    pub places: &'static [Place],
    pub format: VariableFormat,
    pub beats_shell: bool,
    /// Whether it has filled in its config's placeholders by the time that it reads a project's.
    pub reads_project_late: bool,
    pub skips: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VariableFormat {
    /// They are `.env` files, and only the first that exists is read.
    FirstDotenv,
    EveryDotenv,
    /// Each that is no `.env` file has them under this path of keys, with dots.
    Settings(&'static str),
}

/// Which of the client's own variables a server gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inherits {
    Everything,
    AllButPrefix(&'static str),
    /// All but those with one of `words` in their name, one of `names`, or a value that looks like
    /// a credential. A name that starts with one of `spared` is let through.
    AllButSecrets {
        spared: &'static [&'static str],
        words: &'static [&'static str],
        names: &'static [&'static str],
    },
    Only {
        unix: &'static [&'static str],
        windows: &'static [&'static str],
    },
}

/// Where a server starts when its entry names no folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Folder {
    Root,
    Project,
    /// The folder that the client was started in, which may be below the project's.
    Current,
    /// The project for an entry in a project's file, and the home folder for any other.
    ProjectOrHome,
}

impl Launcher {
    /// What a profile starts from.
    pub(super) const PLAIN: Self = Self {
        inherits: Inherits::Everything,
        hides: &[],
        variable_files: None,
        proxies: Proxies::USUAL,
        adds: &[],
        discards: &[],
        appends_path: false,
        splits_shim_arguments: false,
        folder: Folder::Project,
        start_limit: None,
        start_limit_is_least: false,
        start_limit_variable: None,
        assumed: None,
    };

    /// Whether the client ignores this variable in an entry.
    pub(crate) fn drops(&self, name: &str) -> bool {
        self.discards
            .iter()
            .any(|discarded| discarded.eq_ignore_ascii_case(name))
    }
}

impl Inherits {
    /// The allow-list of the official TypeScript SDK.
    pub(super) const SDK: Self = Self::Only {
        unix: &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"],
        windows: Self::SDK_ON_WINDOWS,
    };
    #[rustfmt::skip]
    pub(super) const SDK_ON_WINDOWS: &[&str] = &[
        "APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PROCESSOR_ARCHITECTURE",
        "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
    ];
}

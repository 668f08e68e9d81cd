//! What was read from a client's config.

use std::{path::PathBuf, sync::Arc};

use super::{
    ConfigFile, Entry, Misplacement, Spoiler,
    filters::Ban,
    is_server,
    packages::{Obstacle, ObstacleKind},
    syntax::Node,
};
use crate::{
    base::{Host, Location},
    target::{Endpoint, Target},
};

#[derive(Clone, Debug)]
pub(crate) struct ConfigFacts {
    pub file: Arc<ConfigFile>,
    /// All of its client's files that were read, in order of precedence.
    pub client_files: Arc<[Arc<ConfigFile>]>,
    /// None stands for the file itself, when it yields no server.
    pub entry: Option<Entry>,
    pub status: EntryStatus,
    /// Whether the user named the file, or it was discovered.
    pub is_named: bool,
    /// What concerns a whole file is reported once, with the entry for which this is true.
    pub speaks_for_file: bool,
    pub last_launch: Option<LastLaunch>,
}

/// Whether the client uses an entry.
#[derive(Clone, Debug)]
pub(crate) enum EntryStatus {
    Active,
    /// Switched off at this place.
    Disabled(Location),
    /// This entry of the same name has precedence.
    Shadowed(Location),
    /// The client joins it to this entry of the same name, which is checked with its fields.
    Merged(Location),
    /// One of the client's allow or deny lists keeps it out.
    Banned(Ban),
    /// The client does not trust the folder. The file's origin says why.
    Untrusted,
    /// The client reads its file only when it is started in the file's project.
    OutOfReach,
    /// The client loses it to a fault, which may be its own if it is not in use.
    Spoiled(Arc<Spoiler>),
    /// The client reads another file in place of this one.
    Replaced {
        by: PathBuf,
        confirmed: bool,
    },
    /// It is a package's, and this keeps it from starting.
    Obstructed(Box<Obstacle>),
    /// It only adjusts a server that is defined elsewhere.
    Partial,
    /// It is where the client does not look.
    Misplaced {
        how: Misplacement,
        /// An entry of the same name that the client does find.
        winner: Option<Location>,
    },
    /// A trial has moved it to where the client looks. Starting it is left to the next check.
    Moved,
}

/// The client's latest launch of the server, from its own log.
#[derive(Clone, Debug)]
pub(crate) struct LastLaunch {
    pub log: PathBuf,
    /// The `PATH` that it gave the server.
    pub path: Option<String>,
    /// The program that it did not find, if that is all that `path` is deduced from.
    pub lacks: Option<String>,
}

impl ConfigFacts {
    /// What the client would start or contact.
    pub(crate) fn target(&self, host: &Host) -> Target {
        let Self { file, entry, .. } = self;
        let file_name = file
            .origin
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let (name, span) = match (entry, &file.origin.package) {
            (Some(entry), _) => (entry.name(), &entry.member.key_span),
            (None, Some(package)) => (package.name.as_str(), &(0..0)),
            (None, None) => (&*file_name, &(0..0)),
        };
        let mut target = Target::new(name, Endpoint::Absent, host.clone());
        target.client = Some(file.origin.client);
        target.origin = Some(file.location(span));
        if let Some(entry) = self.live_entry() {
            let logged_path = self
                .last_launch
                .as_ref()
                .and_then(|last| last.path.as_deref());
            target.endpoint = entry.endpoint(file, host, logged_path);
            target.start_limit = entry.start_limit(file, host);
            target.project_code = self.project_code(&target);
            target.has_opted_in = entry.opts_in(file);
            if target.remote().is_some() {
                target
                    .host
                    .env
                    .extend(file.origin.own_variables.proxy_exemptions());
            }
        }
        target
    }

    /// The entry, if it is to be checked. A shadowed one is when the user named its file: that is
    /// what they asked for.
    pub(crate) fn live_entry(&self) -> Option<&Entry> {
        let entry = self.entry.as_ref()?;
        match self.status {
            EntryStatus::Active
            | EntryStatus::Replaced {
                confirmed: false, ..
            } => Some(entry),
            EntryStatus::Shadowed(_) if self.is_named && entry.off_switch().is_none() => {
                Some(entry)
            }
            EntryStatus::Merged(_) if self.is_named && entry.off_switch().is_none() => {
                is_server(&entry.member.node).then_some(entry)
            }
            _ => None,
        }
    }

    pub(crate) fn is_disabled(&self) -> bool {
        matches!(self.status, EntryStatus::Disabled(_))
    }

    pub(super) fn is_for_another_project(&self) -> bool {
        match &self.status {
            EntryStatus::Misplaced { how, .. } => matches!(how, Misplacement::Project(_)),
            EntryStatus::Obstructed(it) => matches!(it.kind, ObstacleKind::OtherProject(_)),
            _ => false,
        }
    }

    /// Each string in the entry and each value that it draws on, with its name. Any of them may be
    /// a secret.
    pub(crate) fn named_values(&self) -> Vec<(String, String)> {
        let Some(entry) = &self.entry else {
            return Vec::new();
        };
        let mut pairs: Vec<_> = entry
            .drawn_values()
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        let own = &self.file.origin.own_variables;
        pairs.extend(own.for_itself.clone());
        pairs.extend(own.for_servers.clone());
        for setting in &entry.settings {
            pairs.push((setting.name.clone(), setting.value.clone()));
        }
        for given in &entry.fields {
            collect_strings(&given.member.key, &given.member.node, &mut pairs);
        }
        // A placeholder that was left as it stands is what the report has to show.
        pairs.retain(|(_, value)| !crate::config::has_placeholder(value));
        pairs
    }
}

/// Adds each string in `node` to `pairs`, with the key that it is under.
fn collect_strings(name: &str, node: &Node, pairs: &mut Vec<(String, String)>) {
    if let Some(text) = node.text()
        && !is_variable_name(text)
    {
        pairs.push((name.to_owned(), text.to_owned()));
    }
    for item in node.items() {
        collect_strings(name, item, pairs);
    }
    for member in node.members() {
        collect_strings(&member.key, &member.node, pairs);
    }
}

fn is_variable_name(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_uppercase() || c == '_') && text.contains('_')
}

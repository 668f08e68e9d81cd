//! The gates that can be seen before anything is started, so that one question covers them all.

use std::path::PathBuf;

use url::Url;

use super::{
    Permissions, Situation,
    entry::{self, Unapproved},
    host,
    install::{self, Unpinned},
};
use crate::{
    base::secrets::is_secret,
    target::{Endpoint, Launch, runners::Download},
};

/// A permission that checking a target will need.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Consent {
    /// To use an entry that was found in a config, with the credentials of these names.
    Entry {
        action: EntryAction,
        credentials: Vec<String>,
        project_file: Option<PathBuf>,
    },
    /// To download these, if they are not cached.
    Install(Vec<Unpinned>),
    Host(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EntryAction {
    Contact(Url),
    /// The whole command line.
    Run(String),
}

/// What the user has yet to permit, as far as the target's own words show.
pub(crate) fn foresee(situation: &Situation) -> Vec<Consent> {
    let mut needed = Vec::from_iter(for_entry(situation));
    needed.extend(for_downloads(situation));
    for url in host::forbidden(situation) {
        if let Some(host) = url.host_str() {
            needed.push(Consent::Host(host.to_owned()));
        }
    }
    needed
}

impl Consent {
    pub(crate) fn grant(&self, allow: &mut Permissions) {
        match self {
            Self::Entry { project_file, .. } => {
                allow.discovered = true;
                allow.project |= project_file.is_some();
            }
            Self::Install(_) => allow.install = true,
            Self::Host(host) => allow.hosts.push(host.clone()),
        }
    }
}

fn for_entry(situation: &Situation) -> Option<Consent> {
    let target = &situation.target;
    let project_file = match entry::unapproved(situation)? {
        Unapproved::Project => {
            let config = target.origin.as_ref().map(|it| it.file.to_path_buf());
            target.project_code.clone().or(config)
        }
        Unapproved::Discovered => None,
    };
    let (action, credentials) = match &target.endpoint {
        Endpoint::Command(launch) => {
            let line = target.host.platform.command_line(launch.words());
            (EntryAction::Run(line), secret_variables(launch))
        }
        Endpoint::Url(remote) => {
            let names = remote.headers.iter().map(|(name, _)| name.clone());
            (EntryAction::Contact(remote.url.clone()), names.collect())
        }
        Endpoint::Absent => return None,
    };
    Some(Consent::Entry {
        action,
        credentials,
        project_file,
    })
}

fn secret_variables(launch: &Launch) -> Vec<String> {
    let declared = launch
        .declared
        .iter()
        .filter_map(|name| launch.env.get_key_value(name));
    declared
        .filter(|(name, value)| is_secret(name, value))
        .map(|(name, _)| name.clone())
        .collect()
}

fn for_downloads(situation: &Situation) -> Option<Consent> {
    let downloads = Download::all(situation.target.launch()?);
    let held = install::held(&downloads, &situation.options.allow)
        .filter(|download| download.is_sure_to_run());
    let unpinned: Vec<_> = held.flat_map(install::unpinned).collect();
    if unpinned.is_empty() {
        None
    } else {
        Some(Consent::Install(unpinned))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        base::Host,
        evidence::Evidence,
        policy::{Options, Permissions},
        target::{Endpoint, Launch, Target},
    };

    #[test]
    fn the_gates_can_be_listed_before_anything_is_started() {
        let args = ["/c", "npx", "-y", "mcp-remote", "https://mcp.test/mcp"]
            .map(str::to_owned)
            .to_vec();
        let launch = Launch {
            program: "cmd".to_owned(),
            args,
            ..Launch::default()
        };
        let target = Target::new("notes", Endpoint::Command(launch), Host::default());
        let evidence = Evidence::new(target, None);
        let gates = [
            Consent::Install(vec![Unpinned::Package("mcp-remote".to_owned())]),
            Consent::Host("mcp.test".to_owned()),
        ];
        assert_eq!(
            foresee(&Situation::new(&evidence, &Options::default())),
            gates
        );
        let lifted = Permissions {
            install: true,
            hosts: vec!["mcp.test".to_owned()],
            ..Permissions::default()
        };
        let options = Options {
            allow: lifted,
            ..Options::default()
        };
        assert_eq!(foresee(&Situation::new(&evidence, &options)), []);
    }
}

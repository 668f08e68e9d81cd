//! The gates that can be seen before anything is started, so that one question covers them all.

use std::fmt;

use crate::{
    base::wording,
    policy::Permissions,
    redact,
    rules::{self, Investigation, View},
    target::{Endpoint, may_contact},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gate {
    /// An entry that was found in a config, and that nobody has named.
    Entry {
        action: String,
        credentials: Vec<String>,
        project_file: Option<String>,
    },
    Install(Vec<String>),
    Host(String),
}

pub fn foresee(investigation: &Investigation) -> Vec<Gate> {
    let (target, allow) = (&investigation.target, &investigation.options.allow);
    let remote = target.remote().filter(|remote| !may_contact(&remote.url, &allow.hosts));
    let host = remote.and_then(|remote| remote.url.host_str()).map(|host| Gate::Host(host.to_owned()));
    let of_launch = rules::launch::foreseen_gates(target, allow).into_iter().map(|gate| match gate {
        rules::launch::Gate::Install(packages) => Gate::Install(packages),
        rules::launch::Gate::Host(host) => Gate::Host(host),
    });
    entry(investigation).into_iter().chain(of_launch).chain(host).collect()
}

fn entry(investigation: &Investigation) -> Option<Gate> {
    let found = rules::apply(&View::new(investigation));
    if !rules::config::is_gated(&found) {
        return None;
    }
    let target = &investigation.target;
    let (action, credentials) = match &target.endpoint {
        Endpoint::Command(launch) => {
            let secrets = launch
                .declared
                .iter()
                .filter(|name| launch.env.get(*name).is_some_and(|value| redact::is_secret(name, value)));
            (format!("run {}", target.host.platform.command_line(launch.words())), secrets.cloned().collect())
        }
        Endpoint::Url(remote) => {
            (format!("contact {}", remote.url), remote.headers.iter().map(|(name, _)| name.clone()).collect())
        }
        Endpoint::Absent => return None,
    };
    let is_project = found.list.iter().any(|finding| finding.rule.code == "untrusted-project");
    let project_file = target.origin.as_ref().filter(|_| is_project).map(|origin| origin.file.display().to_string());
    Some(Gate::Entry { action, credentials, project_file })
}

impl Gate {
    pub fn lift(&self, allow: &mut Permissions) {
        match self {
            Self::Entry { project_file, .. } => {
                (allow.discovered, allow.project) = (true, allow.project || project_file.is_some())
            }
            Self::Install(_) => allow.install = true,
            Self::Host(host) => allow.hosts.push(host.clone()),
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry { action, credentials, project_file } => {
                write!(f, "{action}")?;
                if !credentials.is_empty() {
                    write!(f, ", with {}", credentials.join(", "))?;
                }
                project_file.iter().try_for_each(|file| write!(f, " (this project's own {file} says so)"))
            }
            Self::Install(packages) => write!(f, "download the latest version of {}", wording::list(packages)),
            Self::Host(host) => write!(f, "send requests to {host}"),
        }
    }
}

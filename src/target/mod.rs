//! What to start or contact, as which client, and where that was written down.

mod bridge;
pub(crate) mod bytes;
mod change;
mod client;
mod command;
pub(crate) mod config_change;
mod container;
pub(crate) mod env_file;
mod launch;
mod login;
mod remote;
pub(crate) mod runners;
pub(crate) mod script_fix;
pub(crate) mod shell;
pub(crate) mod tapped;

use std::{path::PathBuf, time::Duration};

pub(crate) use bridge::Bridge;
pub(crate) use change::Change;
pub(crate) use command::{Command, WordEdit, is_assignment, program_name};
pub(crate) use container::{Container, StreamFault};
pub(crate) use launch::Launch;
pub(crate) use login::{Flow, Login, OAuthClient, Provider};
pub(crate) use remote::*;

use crate::{
    base::{Host, Location},
    clients::{Profile, Release},
};

#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub name: String,
    pub endpoint: Endpoint,
    /// The client to behave as.
    pub client: Option<&'static Profile>,
    /// Its installed release, where releases differ and that could be read.
    pub client_release: Option<Release>,
    /// Whether the entry asks for the client's other way of connecting.
    pub has_opted_in: bool,
    /// How long that client waits for this server to start, the entry's own setting included.
    pub start_limit: Option<Duration>,
    /// The config entry that this was read from.
    pub origin: Option<Location>,
    /// The file or folder of the current project that one of the user's own entries leads to.
    pub project_code: Option<PathBuf>,
    /// The machine that the check runs on.
    pub host: Host,
}

#[derive(Clone, Debug)]
pub(crate) enum Endpoint {
    Command(Launch),
    Url(Box<Remote>),
    /// Nothing to start: a config that yields no server, a disabled entry, or a log.
    Absent,
}

impl Target {
    pub(crate) fn new(name: impl Into<String>, endpoint: Endpoint, host: Host) -> Self {
        Self {
            name: name.into(),
            endpoint,
            client: None,
            client_release: None,
            has_opted_in: false,
            start_limit: None,
            origin: None,
            project_code: None,
            host,
        }
    }

    /// A target from the command line, named after its host, or after the script or package that it
    /// runs.
    pub(crate) fn from_endpoint(endpoint: Endpoint, host: Host) -> Self {
        let name = match &endpoint {
            Endpoint::Command(launch) => launch.short_name(),
            Endpoint::Url(remote) => remote.url.host_str().unwrap_or("server").to_owned(),
            Endpoint::Absent => "server".to_owned(),
        };
        Self::new(name, endpoint, host)
    }

    pub(crate) fn launch(&self) -> Option<&Launch> {
        match &self.endpoint {
            Endpoint::Command(launch) => Some(launch),
            _ => None,
        }
    }

    pub(crate) fn remote(&self) -> Option<&Remote> {
        match &self.endpoint {
            Endpoint::Url(remote) => Some(remote),
            _ => None,
        }
    }
}

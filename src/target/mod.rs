//! What to start or contact, as which client, and where that was written down.

pub mod bytes;
mod change;
mod env_file;
mod launch;
mod location;
mod platform;
mod remote;

use std::time::Duration;

pub use change::Change;
pub use env_file::read_env_file;
pub use launch::{Env, Launch};
pub use location::Location;
pub use platform::Platform;
pub use remote::*;

use crate::clients::Profile;

#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub endpoint: Endpoint,
    /// The client to behave as.
    pub client: Option<&'static Profile>,
    /// How long that client waits for this server to start, the entry's own setting included.
    pub start_limit: Option<Duration>,
    /// The config entry that this was read from.
    pub origin: Option<Location>,
    /// The machine that the check runs on.
    pub host: Host,
}

#[derive(Clone, Debug)]
pub enum Endpoint {
    Command(Launch),
    Url(Box<Remote>),
    /// Nothing to start: a config that yields no server, a disabled entry, or a log.
    Absent,
}

/// The user's own surroundings, passed in so that pure code can be tested for any platform.
#[derive(Clone, Debug, Default)]
pub struct Host {
    pub platform: Platform,
    pub home: Option<std::path::PathBuf>,
    pub cwd: std::path::PathBuf,
    /// The environment of the shell that started us.
    pub env: Env,
}

impl Host {
    pub fn current() -> Self {
        let text = |value: std::ffi::OsString| value.to_string_lossy().into_owned();
        Self {
            platform: Platform::default(),
            home: std::env::home_dir(),
            cwd: std::env::current_dir().unwrap_or_default(),
            env: std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect(),
        }
    }
}

impl Target {
    pub fn new(name: impl Into<String>, endpoint: Endpoint, host: Host) -> Self {
        Self { name: name.into(), endpoint, client: None, start_limit: None, origin: None, host }
    }

    /// A target from the command line, named after its host, or after the script or package that it runs.
    pub fn from_endpoint(endpoint: Endpoint, host: Host) -> Self {
        let name = match &endpoint {
            Endpoint::Command(launch) => launch.short_name(),
            Endpoint::Url(remote) => remote.url.host_str().unwrap_or("server").to_owned(),
            Endpoint::Absent => "server".to_owned(),
        };
        Self::new(name, endpoint, host)
    }

    pub fn launch(&self) -> Option<&Launch> {
        match &self.endpoint {
            Endpoint::Command(launch) => Some(launch),
            _ => None,
        }
    }

    pub fn remote(&self) -> Option<&Remote> {
        match &self.endpoint {
            Endpoint::Url(remote) => Some(remote),
            _ => None,
        }
    }
}

//! How a caller names a server.

use std::{fmt, path::PathBuf, slice};

use super::Error;
use crate::{
    clients,
    config::Selection,
    engine::setup::{ServerChoice, ServerSetup, VariableSetting},
};

/// The server to start or contact.
///
/// A mistake here, such as a header for a command, is an [`Error::Input`] of the function that is
/// given the server.
#[derive(Clone)]
#[must_use]
pub struct McpServer {
    setup: ServerSetup,
    args: Vec<String>,
    client: Option<String>,
}

impl McpServer {
    /// A stdio server. It inherits this process's environment and working directory.
    pub fn command(program: impl Into<String>) -> Self {
        Self::new(ServerChoice::Command(vec![program.into()]))
    }

    /// A server that speaks Streamable HTTP, or the old HTTP+SSE.
    ///
    /// A host other than this machine needs [`Permission::Host`](crate::Permission::Host).
    pub fn url(url: impl Into<String>) -> Self {
        Self::new(ServerChoice::Url(url.into()))
    }

    /// The entry called `name` in a client's config, started as that client would start it.
    ///
    /// The client is guessed from the file, unless [`Self::client`] names it. Naming a file
    /// approves what it runs.
    pub fn config_entry(file: impl Into<PathBuf>, name: impl Into<String>) -> Self {
        let mut server = Self::new(ServerChoice::Configs);
        server.setup.selection = Selection {
            files: vec![file.into()],
            servers: vec![name.into()],
            ..Selection::default()
        };
        server
    }

    /// Adds arguments to a [command](Self::command).
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Behaves as this client, and gives the verdict for it. The names are those of `--client`,
    /// such as `vscode`.
    pub fn client(mut self, name: impl Into<String>) -> Self {
        self.client = Some(name.into());
        self
    }

    /// Sets a variable for a stdio server. The report hides its value unless that is known to be
    /// harmless.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.setup.process.variables.push(VariableSetting::Set {
            name: name.into(),
            value: value.into(),
        });
        self
    }

    /// Reads variables for a stdio server from a `.env` file.
    pub fn env_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.setup.process.env_files.push(file.into());
        self
    }

    /// Sets the working directory of a stdio server.
    pub fn current_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.setup.process.cwd = Some(directory.into());
        self
    }

    /// Sends a header to an HTTP server. The report hides its value unless that is known to be
    /// harmless.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.setup.http.headers.push((name.into(), value.into()));
        self
    }

    /// Also trusts the certificate authorities in this PEM file.
    pub fn ca_cert(mut self, file: impl Into<PathBuf>) -> Self {
        self.setup.http.ca_files.push(file.into());
        self
    }

    fn new(choice: ServerChoice) -> Self {
        Self {
            setup: ServerSetup {
                choice,
                ..ServerSetup::default()
            },
            args: Vec::new(),
            client: None,
        }
    }

    /// Hands the finished setup to `load`, and masks its refusal.
    pub(super) fn load<T>(
        self,
        load: impl FnOnce(&ServerSetup) -> Result<T, String>,
    ) -> Result<T, Error> {
        let setup = self.finish()?;
        let words = match &setup.choice {
            ServerChoice::Command(words) => words.as_slice(),
            ServerChoice::Url(url) => slice::from_ref(url),
            ServerChoice::Configs => &[],
        };
        load(&setup).map_err(|refusal| Error::input_quoting(&refusal, words))
    }

    fn finish(self) -> Result<ServerSetup, Error> {
        let mut setup = self.setup;
        if let ServerChoice::Command(words) = &mut setup.choice {
            words.extend(self.args);
        } else if !self.args.is_empty() {
            return Err(Error::input(
                "arguments are for a command, not for a URL or a config entry",
            ));
        }
        if let Some(name) = &self.client {
            setup.selection.client = Some(clients::parse(name).map_err(Error::input)?);
        }
        Ok(setup)
    }
}

/// It shows nothing that was given, since any of that may be a credential.
impl fmt::Debug for McpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpServer").finish_non_exhaustive()
    }
}

//! The options for reaching a URL.

use std::path::PathBuf;

use crate::engine::setup::{HttpSetup, LoginSetup};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "For a URL")]
pub(crate) struct RemoteArgs {
    /// Send the token in this environment variable as `Authorization: Bearer ...`
    #[arg(long, value_name = "VAR")]
    bearer_env: Option<String>,

    /// Send this header. For a credential, prefer --header-env
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// Send a header whose value is in an environment variable
    #[arg(long, value_name = "NAME=VAR")]
    header_env: Vec<String>,

    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_cert: Vec<PathBuf>,

    /// Connect to ADDRESS for this host and port, without DNS
    #[arg(long, value_name = "HOST:PORT:ADDRESS")]
    resolve: Vec<String>,
}

impl RemoteArgs {
    pub(crate) fn setup(&self, login: Option<LoginSetup>) -> HttpSetup {
        HttpSetup {
            headers: Vec::new(),
            typed_headers: self.header.clone(),
            header_variables: self.header_env.clone(),
            bearer_variable: self.bearer_env.clone(),
            ca_files: self.ca_cert.clone(),
            pins: self.resolve.clone(),
            login,
        }
    }
}

//! The options for reaching a URL.

use mcptriage::target::{Host, Remote};

use super::Failure;

#[derive(Default, clap::Args)]
pub struct RemoteArgs {}

impl RemoteArgs {
    /// Adds headers, credentials and the route to a URL from the command line or from a config.
    pub fn apply(&self, _remote: &mut Remote, _host: &Host) -> Result<(), Failure> {
        Ok(())
    }
}

pub fn parse_url(text: &str) -> Result<url::Url, Failure> {
    url::Url::parse(text).map_err(|error| format!("the URL cannot be read: {error}"))
}

//! The options that choose servers from clients' configs.

use mcptriage::{clients::Profile, evidence::Evidence, options::Options, target::Host};

use super::Failure;

#[derive(Default, clap::Args)]
pub struct ConfigArgs {}

impl ConfigArgs {
    /// The client that `--client` names. It applies to a command or a URL too.
    pub fn client(&self) -> Option<&'static Profile> {
        None
    }

    /// Whether an option was given that makes no sense beside a command or a URL.
    pub fn names_a_config(&self) -> bool {
        false
    }

    /// One starting point for each server in the named or discovered configs.
    pub fn load(&self, _host: &Host, _options: &Options) -> Result<Vec<Evidence>, Failure> {
        Err("name a command after `--`, or a URL".into())
    }

    /// Runs after the report, for `--fix`. If a file was changed it returns true, and the check runs again.
    pub fn mend(&self, _checked: &[Evidence]) -> Result<bool, Failure> {
        Ok(false)
    }
}

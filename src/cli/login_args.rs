//! The options for logging in.

use mcptriage::target::{Host, Remote};

use super::Failure;

#[derive(Default, clap::Args)]
pub struct LoginArgs {}

impl LoginArgs {
    pub fn apply(&self, _remote: &mut Remote, _host: &Host) -> Result<(), Failure> {
        Ok(())
    }
}

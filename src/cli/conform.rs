//! The `conform` command.

use std::process::ExitCode;

use super::Failure;

/// Check a server against the specification
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Failure> {
    Err("this command is not built yet".into())
}

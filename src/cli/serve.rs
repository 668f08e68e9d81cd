//! The `serve` command.

use std::process::ExitCode;

use super::Failure;

/// Run a correct echo server, to test a client against
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Failure> {
    Err("this command is not built yet".into())
}

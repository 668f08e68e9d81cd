//! The `tap` command.

use std::process::ExitCode;

use super::Failure;

/// Stand between a client and a server, and record what passes
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Failure> {
    Err("this command is not built yet".into())
}

//! The `analyze` command.

use std::process::ExitCode;

use super::Failure;

/// Diagnose a recording, a client's log or pasted stderr
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Failure> {
    Err("this command is not built yet".into())
}

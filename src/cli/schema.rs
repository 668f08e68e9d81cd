//! The `schema` command.

use std::process::ExitCode;

use super::Failure;

/// Print the JSON Schema of the JSON report
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Failure> {
    Err("this command is not built yet".into())
}

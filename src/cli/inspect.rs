//! The `inspect` command.

use std::process::ExitCode;

use super::Failure;

/// Send one request and print its result, as the MCP Inspector's CLI does
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Failure> {
    Err("this command is not built yet".into())
}

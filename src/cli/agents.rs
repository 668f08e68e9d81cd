//! The `agents` command.

use std::process::ExitCode;

use super::{CommandError, output_args::print};

/// Tell an AI agent how to use this tool, and which permissions only a person may give
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode, CommandError> {
    print(std::io::stdout(), include_str!("../../docs/agents.md"))?;
    Ok(ExitCode::SUCCESS)
}

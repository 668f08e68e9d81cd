//! The `man` command.

use std::{path::PathBuf, process::ExitCode};

use clap::CommandFactory;

use super::{Cli, CommandError};

/// Write the man pages into a folder
#[derive(clap::Args)]
pub(crate) struct Args {
    folder: PathBuf,
}

pub(crate) fn run(Args { folder }: Args) -> Result<ExitCode, CommandError> {
    std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
        .map_err(|error| format!("cannot write into {}: {error}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

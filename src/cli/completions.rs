//! The `completions` command.

use std::{io::Write, process::ExitCode};

use clap::CommandFactory;

use super::{Cli, Failure};

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mcptriage", &mut script);
    _ = std::io::stdout().write_all(&script);
    Ok(ExitCode::SUCCESS)
}

//! The `completions` command.

use std::process::ExitCode;

use clap::CommandFactory;

use super::{Cli, CommandError, output_args::print};

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mcptriage", &mut script);
    print(std::io::stdout(), &String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}

//! Arguments, prompts and progress: a file for each command. Nothing here judges a server.

mod analyze;
mod config_args;
mod conform;
mod inspect;
mod login_args;
mod remote_args;
mod serve;
mod tap;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Finds out why an MCP server does not work.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Args),
    Tap(tap::Args),
    Analyze(analyze::Args),
    Conform(conform::Args),
    Serve(serve::Args),
}

/// Wrong usage, or a fault of the tool itself. The text is masked and printed, and the exit status is 2.
pub type Failure = String;

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Inspect(args) => inspect::run(args),
        Command::Tap(args) => tap::run(args),
        Command::Analyze(args) => analyze::run(args),
        Command::Conform(args) => conform::run(args),
        Command::Serve(args) => serve::run(args),
    };
    outcome.unwrap_or(ExitCode::from(2))
}

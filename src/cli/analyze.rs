//! The `analyze` command.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::{CommandError, output_args::OutputArgs};
use crate::{
    base::files::FileId,
    engine::analyze::{self, HistoryInput},
    mcp::Revision,
    policy::Options,
    recording::{Starts, logs},
    report::ReportContext,
};

const ABOUT: &str = "Diagnose a recording, a client's log or pasted stderr";

#[derive(clap::Args)]
#[command(about = ABOUT, long_about = long_about())]
pub(crate) struct Args {
    /// The file to read; without one, or with `-`, stdin
    file: Option<PathBuf>,
    /// Report only on the server with this name
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// Report on each of a recording's recent starts, not only on the latest
    #[arg(long)]
    all: bool,
    /// A tool that must have been listed
    #[arg(long, value_name = "NAME")]
    expect_tool: Vec<String>,
    /// The revision that must have been agreed, such as 2026-07-28
    #[arg(long, value_name = "VERSION")]
    protocol: Option<Revision>,
    #[command(flatten, next_help_heading = "Output")]
    output: OutputArgs,
}

fn long_about() -> String {
    let mut names: Vec<&str> = logs::clients()
        .iter()
        .map(|client| client.profile.name)
        .collect();
    let last = names.pop().unwrap_or_default();
    format!(
        "{ABOUT}\n\nIt reads a recording made by `tap`, and the MCP logs of {} and {last}. \
         It also reads what `mcp list` prints for a terminal client. \
         It judges each server's latest start, and starts nothing itself.",
        names.join(", ")
    )
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    let mut options = Options {
        expect_tools: args.expect_tool,
        protocols: Vec::from_iter(args.protocol),
        ..Options::default()
    };
    args.output.prepare(&mut options)?;
    let file = args.file.as_deref().filter(|file| *file != Path::new("-"));
    refuse_to_overwrite(file, &args.output)?;
    let mut stdin = io::stdin();
    let input = match file {
        Some(file) => HistoryInput::File(file),
        None => {
            invite_paste();
            HistoryInput::Stream {
                name: "stdin",
                bytes: &mut stdin,
            }
        }
    };
    let starts = if args.all {
        Starts::Recent
    } else {
        Starts::Latest
    };
    let servers = analyze::load(input, args.server.as_deref(), starts, &options)?;
    args.output.emit(&servers, &ReportContext::default())
}

/// Fails if a report would replace the input, which is stdin if there is no `file`.
fn refuse_to_overwrite(file: Option<&Path>, output: &OutputArgs) -> Result<(), CommandError> {
    let input = file.map_or_else(FileId::of_stdin, FileId::of);
    if input.is_none() {
        return Ok(());
    }
    for report in output.files() {
        if FileId::of(report) == input {
            return Err(format!(
                "the report would overwrite {}, which this run reads",
                report.display()
            ));
        }
    }
    Ok(())
}

fn invite_paste() {
    if io::stdin().is_terminal() {
        let end = if cfg!(windows) {
            "Ctrl-Z and Enter"
        } else {
            "Ctrl-D"
        };
        _ = writeln!(
            io::stderr(),
            "Paste the log, and then press {end} on an empty line."
        );
    }
}

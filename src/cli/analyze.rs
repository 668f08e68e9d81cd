//! The `analyze` command.

use std::{
    io::{self, BufReader, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::{Failure, output_args::OutputArgs};
use crate::{
    base::{
        Host,
        files::{self, FileId},
        wording::list,
    },
    diagnosis::Diagnosis,
    evidence::Evidence,
    mcp::Revision,
    policy::{Mode, Options},
    recording::{self, ReadError, Starts, logs},
    report::Context,
    rules::{Investigation, View},
};
use encoding_rs_io::DecodeReaderBytesBuilder;

const ABOUT: &str = "Diagnose a recording, a client's log or pasted stderr";

#[derive(clap::Args)]
#[command(about = ABOUT, long_about = long_about())]
pub struct Args {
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
    let mut names: Vec<&str> = logs::clients().iter().map(|client| client.profile.name).collect();
    let last = names.pop().unwrap_or_default();
    format!(
        "{ABOUT}\n\nIt reads a recording made by `tap`, and the MCP logs of {} and {last}. \
         It judges each server's latest start, and starts nothing itself.",
        names.join(", ")
    )
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let (expect_tools, protocols) = (args.expect_tool, Vec::from_iter(args.protocol));
    let mut options = Options { mode: Mode::Analyze, expect_tools, protocols, ..Options::default() };
    args.output.prepare(&mut options)?;
    let file = args.file.as_deref().filter(|file| *file != Path::new("-"));
    let input = file.map_or_else(FileId::of_stdin, FileId::of);
    if let Some(output) = args.output.files().into_iter().find(|output| input.is_some() && FileId::of(output) == input)
    {
        return Err(format!("the report would overwrite {}, which this run reads", output.display()));
    }
    let mut servers = read(file, if args.all { Starts::Recent } else { Starts::Latest }).map_err(|error| {
        format!("cannot analyze {}: {error}", file.map_or("stdin".to_owned(), |file| file.display().to_string()))
    })?;
    if let Some(name) = &args.server {
        let names = list(servers.iter().map(|server| format!("`{}`", server.target.name)));
        servers.retain(|server| server.target.name == *name);
        servers.first().ok_or(format!("it holds no server named `{name}`, only {names}"))?;
    }
    let servers: Vec<_> = servers.into_iter().map(|evidence| Investigation::new(evidence, options.clone())).collect();
    let asks_about_tools = !options.expect_tools.is_empty() || options.baseline.is_some();
    if asks_about_tools && servers.iter().all(passes_without_tools) {
        return Err("it holds no list of tools, so --expect-tool and --baseline cannot be checked".into());
    }
    args.output.emit(&servers, &Context::default())
}

fn passes_without_tools(server: &Investigation) -> bool {
    let view = View::new(server);
    view.listing().is_none() && Diagnosis::of(&view).root_cause().is_none()
}

fn read(file: Option<&Path>, starts: Starts) -> Result<Vec<Evidence>, ReadError> {
    let bytes: Box<dyn Read> = match file {
        Some(file) => Box::new(files::open(file)?),
        None => Box::new(io::stdin()),
    };
    if file.is_none() && io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        _ = writeln!(io::stderr(), "Paste the log, and then press {end} on an empty line.");
    }
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    recording::read(BufReader::with_capacity(64 << 10, text), file, &Host::current(), starts)
}

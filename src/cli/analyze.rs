//! The `analyze` command.

use std::{
    io::{self, BufRead, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::{CommandError, output_args::OutputArgs};
use crate::{
    base::{Host, files::FileId, wording},
    engine::analyze::{self, Analysis, HistoryInput, Inputs, RECENT_DAYS},
    mcp::Revision,
    policy::Options,
    recording::{Starts, logs},
    report::ReportContext,
    rules::Investigation,
};

const ABOUT: &str = "Diagnose a recording, a client's log or pasted stderr";

#[derive(clap::Args)]
#[command(about = ABOUT, long_about = long_about())]
pub(crate) struct Args {
    /// Files and folders to read, or `-` for stdin [default: --find at a terminal, or else stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Look for your clients' recent logs, and for the recordings of entries that run `tap`
    #[arg(long, conflicts_with = "paths")]
    find: bool,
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
         It judges each server's latest start, and starts nothing itself. \
         Given nothing to read at a terminal, it finds the logs itself.",
        names.join(", ")
    )
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    let mut options = Options {
        expect_tools: args.expect_tool.clone(),
        protocols: Vec::from_iter(args.protocol),
        ..Options::default()
    };
    args.output.prepare(&mut options)?;
    let is_stdin = |path: &PathBuf| path == Path::new("-");
    match args.paths.as_slice() {
        [] if args.find || io::stdin().is_terminal() => args.find_logs(&options),
        [] if io::stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty) => Err(
            "cannot analyze stdin: it is empty. Name files or a folder, or add --find to look for \
             your clients' logs"
                .into(),
        ),
        [] => args.read_one(None, &options),
        [path] if is_stdin(path) => args.read_one(None, &options),
        [path] if !path.is_dir() => args.read_one(Some(path), &options),
        paths if paths.iter().any(is_stdin) => {
            Err("stdin (`-`) cannot be read together with files".into())
        }
        paths => {
            let nothing = "found no MCP log and no recording there";
            args.read_several(Inputs::named(paths), nothing, &options)
        }
    }
}

impl Args {
    /// Reads `file`, or else stdin.
    fn read_one(&self, file: Option<&Path>, options: &Options) -> Result<ExitCode, CommandError> {
        refuse_to_overwrite(file, &self.output)?;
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
        let servers = analyze::load(input, self.server.as_deref(), self.starts(), options)?;
        self.output.emit(&servers, &ReportContext::default())
    }

    fn find_logs(&self, options: &Options) -> Result<ExitCode, CommandError> {
        let nothing = format!(
            "found no client's log and no recording from the last {RECENT_DAYS} days. Name a file, \
             or paste a log into `mcptriage analyze -`"
        );
        self.read_several(Inputs::on_this_machine(&Host::current()), &nothing, options)
    }

    /// `nothing` is the error for inputs that hold no server.
    fn read_several(
        &self,
        inputs: Inputs,
        nothing: &str,
        options: &Options,
    ) -> Result<ExitCode, CommandError> {
        for file in inputs.files() {
            refuse_to_overwrite(Some(file), &self.output)?;
        }
        let analysis = inputs.read(self.starts(), options);
        tell_what_is_left_out(&analysis);
        if analysis.servers.is_empty() {
            return Err(nothing.to_owned());
        }
        let servers = analyze::select(analysis.servers, self.server.as_deref(), options)?;
        let status = self.output.emit(&servers, &ReportContext::default())?;
        // A file that was not read may have held a failure.
        if status == ExitCode::SUCCESS && !analysis.faults.is_empty() {
            let inputs = wording::count(analysis.faults.len(), "input");
            return Err(format!("{inputs} could not be read"));
        }
        Ok(status)
    }

    fn starts(&self) -> Starts {
        if self.all {
            Starts::Recent
        } else {
            Starts::Latest
        }
    }
}

fn tell_what_is_left_out(analysis: &Analysis) {
    let mut redactor = Investigation::redactor_for_all(&analysis.servers);
    redactor.learn_host(&Host::current());
    for fault in &analysis.faults {
        _ = writeln!(io::stderr(), "warning: {}", redactor.clean(fault));
    }
    if !analysis.unrelated.is_empty() {
        let names = analysis
            .unrelated
            .iter()
            .filter_map(|file| file.file_name());
        let names = wording::list(names.map(|name| name.to_string_lossy()));
        let names = redactor.clean(&names);
        _ = writeln!(io::stderr(), "note: no MCP server shows in {names}");
    }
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

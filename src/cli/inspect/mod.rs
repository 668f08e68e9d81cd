//! The `inspect` command. Each of the MCP Inspector's options does here what it does there, or is
//! refused.

mod entry;
mod inspector;
mod output;
mod request;
mod words;

use std::{ffi::OsString, io::Write, process::ExitCode};

use super::{
    CommandError, approval::Approval, console::Terminal, output_args, runtime,
    target_args::TargetArgs,
};
use crate::{
    base::{Host, Layer, wording},
    engine::{self, setup::ServerSetup},
    mcp::HttpTransport,
    redact::Redactor,
    report::{Invocation, Report, ReportContext, inspection, text},
    rules::{Investigation, Severity, View},
    target::Endpoint,
};
use clap::ValueEnum;
use entry::EntrySettings;
use output::InspectOutputArgs;
use request::RequestArgs;
pub(crate) use words::rearrange;

/// Send one request and print its result, as the MCP Inspector's command line does
#[derive(clap::Args)]
#[command(version, args_override_self = true)]
#[command(override_usage = "mcptriage inspect [COMMAND... | URL] --method METHOD [OPTIONS]")]
#[command(mut_arg("fix", |fix| fix.hide(true)))]
#[command(mut_arg("yes", |yes| yes.help("Start a discovered entry without asking; it lifts no \
    other gate")))]
pub(crate) struct Args {
    #[command(flatten)]
    request: RequestArgs,
    /// The transport [default: found out]
    #[arg(long)]
    transport: Option<TransportArg>,
    /// The server's URL, as an option
    #[arg(long, value_name = "URL")]
    server_url: Option<String>,
    /// Never log in, which is the default
    #[arg(long, conflicts_with = "LoginArgs")]
    stored_auth_only: bool,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten, next_help_heading = "Output")]
    output: InspectOutputArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum TransportArg {
    Stdio,
    Http,
    Sse,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum InspectOutcome {
    Answered,
    /// There is no result, or it is an error. The diagnosis says why.
    Failed,
    /// The tool that `--app-info` asked about has no app.
    NoApp,
    /// `--strict` found an error.
    Unportable,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode, CommandError> {
    if args.target.config.fix {
        return Err("inspect changes no config; --fix is an option of check".into());
    }
    if let Some(url) = args.server_url.take() {
        args.target.set_url(url)?;
    }
    args.request.validate()?;
    args.output.validate(&args.request.method)?;
    if !args.target.names_a_server() {
        return Err("name a server: a command, a URL, or --config FILE with --server NAME".into());
    }
    let host = Host::current();
    let setup = args.target.setup(&host)?;
    let mut targets = [args.investigation(&setup, &host)?];
    if let Some(file) = &args.output.output {
        output_args::check_outputs(&[file], &setup, &targets)?;
    }
    if !args.output.quiet {
        warn_of_passed_options()?;
    }
    Approval::default().settle(&mut targets);
    let [investigation] = targets;
    let terminal = Terminal::silent();
    let console = terminal.line_for(&investigation);
    let checked = runtime::until_interrupted(engine::check(investigation, &console))?;
    args.conclude(checked)
}

impl Args {
    fn investigation(
        &self,
        setup: &ServerSetup,
        host: &Host,
    ) -> Result<Investigation, CommandError> {
        let mut targets = setup.load(host, &self.target.options())?;
        if targets.len() > 1 {
            let names = wording::list(
                targets
                    .iter()
                    .map(|investigation| &investigation.target.name),
            );
            return Err(format!(
                "choose one server with --server: there are {names}"
            ));
        }
        let mut investigation = targets.pop().ok_or("the config has no server")?;
        let entry = investigation
            .evidence
            .config
            .as_ref()
            .and_then(|config| config.entry.as_ref());
        let settings = entry.map(EntrySettings::read).unwrap_or_default();
        self.request
            .apply(&mut investigation.options, settings, self.output.format)?;
        let mut target = investigation.target.clone();
        if let (Endpoint::Url(remote), Some(entry)) = (&mut target.endpoint, entry) {
            entry::replace_headers(remote, entry);
        }
        if let Some(transport) = self.transport {
            transport.apply(&mut target.endpoint)?;
        }
        investigation.evidence = investigation.unstarted_for(target);
        Ok(investigation)
    }

    /// Prints the result and the diagnosis, and returns the exit status.
    fn conclude(&self, investigation: Investigation) -> Result<ExitCode, CommandError> {
        let mut words = self.target.other_words();
        // The command that lifts a gate ends with the URL, however that was given.
        words.retain(|word| !word.starts_with("--server-url="));
        let invocation = Some(Invocation::for_gates(words));
        let report = Report::new(
            std::slice::from_ref(&investigation),
            &ReportContext {
                invocation,
                suite: None,
            },
        );
        let view = View::new(&investigation);
        let redactor = investigation.redactor();
        let findings: Vec<_> = report
            .servers
            .iter()
            .flat_map(|server| &server.findings)
            .collect();
        let is_stopped = findings
            .iter()
            .any(|finding| finding.severity == Severity::Stop);
        let mut outcome = if is_stopped {
            InspectOutcome::Failed
        } else {
            self.output.emit(&self.request, &view, &redactor)?
        };
        // Clients refuse such a result, for example one that does not fit the tool's
        // `outputSchema`.
        let has_bad_result = findings
            .iter()
            .any(|finding| finding.severity == Severity::Error && finding.layer == Layer::Call);
        if has_bad_result || inspection::is_refused(&view, &self.request.method) {
            outcome = InspectOutcome::Failed;
        }
        let layout = output_args::layout::of(std::io::stderr());
        let diagnosis = match outcome {
            InspectOutcome::Failed => text::render(&report, layout),
            _ if self.output.quiet => String::new(),
            _ => report
                .servers
                .iter()
                .map(|server| text::render_causes(server, layout))
                .collect(),
        };
        _ = anstream::stderr().write_all(diagnosis.as_bytes());
        if outcome == InspectOutcome::Failed && view.missed_connect_timeout() {
            say(
                &redactor,
                "note: the server did not answer within --connect-timeout; raise that if it is \
                 only slow",
            );
        }
        // 2 and 6 are the statuses that the Inspector documents for those two options.
        let status = match outcome {
            InspectOutcome::Answered => 0,
            InspectOutcome::Failed => report.exit_status().max(1),
            InspectOutcome::NoApp => 2,
            InspectOutcome::Unportable => 6,
        };
        Ok(ExitCode::from(status))
    }
}

impl TransportArg {
    fn apply(self, endpoint: &mut Endpoint) -> Result<(), CommandError> {
        match (endpoint, self) {
            (Endpoint::Url(remote), Self::Http) => {
                remote.transport = Some(HttpTransport::Streamable)
            }
            (Endpoint::Url(remote), Self::Sse) => remote.transport = Some(HttpTransport::OldSse),
            (Endpoint::Url(_), Self::Stdio) => {
                return Err("--transport stdio needs a command, not a URL".into());
            }
            (Endpoint::Command(_), Self::Http | Self::Sse) => {
                return Err("--transport http and sse need a URL".into());
            }
            (Endpoint::Command(_), Self::Stdio) | (Endpoint::Absent, _) => {}
        }
        Ok(())
    }
}

/// Clap sees the words only once they are sorted, so they are read again for what was doubtful in
/// that.
fn warn_of_passed_options() -> Result<(), CommandError> {
    let typed: Vec<OsString> = std::env::args_os().skip(2).collect();
    for warning in words::read(&typed)?.warnings {
        _ = writeln!(std::io::stderr(), "warning: {warning}");
    }
    Ok(())
}

fn say(redactor: &Redactor, line: &str) {
    _ = writeln!(std::io::stderr(), "{}", redactor.clean(line));
}

//! The `inspect` command. Each of the MCP Inspector's options does here what it does there, or is
//! refused.

mod entry;
mod inspector;
mod load;
mod output;
mod request;
mod words;

use std::{ffi::OsString, io::Write, process::ExitCode};

use super::{
    CommandError,
    approval::Approval,
    console::{Calls, Terminal},
    output_args, runtime,
    target_args::TargetArgs,
};
use crate::{
    base::{Host, Layer, wording},
    engine::{self, setup::ServerSetup},
    mcp::{self, HttpTransport},
    redact::Redactor,
    report::{
        Invocation, Report, ReportContext, Server,
        inspection::{self, load::LoadSummary},
        text,
    },
    rules::{Investigation, Severity, View},
    target::Endpoint,
};
use clap::ValueEnum;
use entry::EntrySettings;
use load::InspectLoadArgs;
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
    #[command(flatten, next_help_heading = "Load")]
    load: InspectLoadArgs,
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
    /// A load test crossed one of its thresholds.
    OverThreshold,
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
    args.load.validate(&args.request)?;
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
    let terminal = if args.load.load && !args.output.quiet {
        Terminal::new(1, Calls::OnlyNamed)
    } else {
        Terminal::silent()
    };
    let console = terminal.line_for(&investigation);
    let checked = runtime::until_interrupted(engine::check(investigation, &console))?;
    drop(console);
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
            .apply(&mut investigation.options, settings, self.output.format())?;
        self.load.apply(&mut investigation.options);
        let mut target = investigation.target.clone();
        if let (Endpoint::Url(remote), Some(entry)) = (&mut target.endpoint, entry) {
            entry::replace_headers(remote, entry);
        }
        if let Some(transport) = self.transport {
            transport.apply(&mut target.endpoint)?;
        }
        if self.output.stderr && target.remote().is_some() {
            return Err("--stderr needs a command: a server at a URL keeps its stderr".into());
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
        if self.output.stderr {
            _ = std::io::stderr().write_all(inspection::server_log(&view, &redactor).as_bytes());
        }
        let outcome = match report.servers.first() {
            Some(server) if self.load.load => self.emit_load(&view, server, &redactor)?,
            Some(server) => self.emit_answer(&view, server, &redactor)?,
            None => InspectOutcome::Failed,
        };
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
        let had_task = view.exchanges().any(|it| it.method() == mcp::TASKS_GET);
        let is_answered = outcome == InspectOutcome::Answered;
        if self.request.task && is_answered && !had_task && !self.output.quiet {
            say(
                &redactor,
                "warning: --task had no effect: the server offers no task for this tool",
            );
        }
        // 2, 6 and 10 are the statuses that the Inspector documents for those options.
        let status = match outcome {
            InspectOutcome::Answered => 0,
            InspectOutcome::Failed => report.exit_status().max(1),
            InspectOutcome::NoApp => 2,
            InspectOutcome::Unportable => 6,
            InspectOutcome::OverThreshold => 10,
        };
        Ok(ExitCode::from(status))
    }

    fn emit_answer(
        &self,
        view: &View,
        server: &Server,
        redactor: &Redactor,
    ) -> Result<InspectOutcome, CommandError> {
        if is_stopped(server) {
            return Ok(InspectOutcome::Failed);
        }
        let outcome = self.output.emit(&self.request, view, redactor)?;
        if has_failed_call(server) || inspection::is_refused(view, &self.request.method) {
            return Ok(InspectOutcome::Failed);
        }
        Ok(outcome)
    }

    fn emit_load(
        &self,
        view: &View,
        server: &Server,
        redactor: &Redactor,
    ) -> Result<InspectOutcome, CommandError> {
        let Some(summary) = LoadSummary::of(view, server, redactor) else {
            return Ok(InspectOutcome::Failed);
        };
        self.output.emit_load(&summary, redactor)?;
        let has_failure = summary.failed() > 0 || has_failed_call(server);
        // An error rate allows for calls that fail, and not for a server that dies.
        let is_allowed_for = view.options.pace.outlasts_failures
            && view.ordinary().all(|it| it.run.death().is_none());
        if is_stopped(server) || has_failure && !is_allowed_for {
            return Ok(InspectOutcome::Failed);
        }
        let breaches = summary.breaches(&self.load.thresholds());
        for breach in &breaches {
            say(redactor, &format!("error: {breach}"));
        }
        Ok(if !breaches.is_empty() {
            InspectOutcome::OverThreshold
        } else if summary.is_complete() {
            InspectOutcome::Answered
        } else {
            InspectOutcome::Failed
        })
    }
}

fn is_stopped(server: &Server) -> bool {
    let mut findings = server.findings.iter();
    findings.any(|finding| finding.severity == Severity::Stop)
}

/// That includes a result that clients refuse, such as one that does not fit its `outputSchema`.
fn has_failed_call(server: &Server) -> bool {
    let mut findings = server.findings.iter();
    findings.any(|finding| finding.severity == Severity::Error && finding.layer == Layer::Call)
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

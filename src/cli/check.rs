//! The `check` command.

use std::{num::NonZeroUsize, process::ExitCode};

use super::{
    CommandError,
    approval::Approval,
    console::{Calls, Terminal},
    fix,
    load_args::LoadArgs,
    output_args::{self, OutputArgs},
    runtime,
    target_args::TargetArgs,
};
use crate::{
    base::Host,
    config::journal::Journal,
    engine::{
        self,
        fix_loop::{
            self, Draft, Drafts, FileChange, FixFrontend, FixNotice, FixOutcome, Fixed, Granted,
        },
        one_write,
        setup::ServerSetup,
    },
    mcp::apps::AppPages,
    mcp::{Expectation, Operation, OperationKind, Revision, ToolArguments, ToolCall},
    policy::Options,
    redact::Redactor,
    report::{Invocation, ReportContext},
    rules::Investigation,
};
use clap::builder::NonEmptyStringValueParser;
use serde_json::{Map, Value};

/// Find out why a server does not work
///
/// Give a command after `--`, a URL, or `--config FILE`. With none of them, every server in your
/// clients' configs is checked.
#[derive(clap::Args)]
#[command(override_usage = "mcptriage check [OPTIONS] [URL | -- COMMAND...]")]
pub(crate) struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten, next_help_heading = "What to check")]
    expect: Expectations,
    #[command(flatten, next_help_heading = "Load and idle time")]
    load: LoadArgs,
    #[command(flatten, next_help_heading = "Output")]
    output: OutputArgs,
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("subject").args(["call", "read", "prompt"])))]
#[command(group(clap::ArgGroup::new("takes_arguments").args(["call", "prompt"])))]
struct Expectations {
    /// Call TOOL with a marker as its one required string, and expect the marker back
    #[arg(long, value_name = "TOOL", num_args = 0..=1, default_missing_value = "echo")]
    #[arg(conflicts_with_all = ["call", "read", "prompt", "arg", "args", "expect_text"])]
    echo: Option<String>,
    /// Call this tool, once
    #[arg(long, value_name = "TOOL")]
    call: Option<String>,
    /// Read this resource. It may be given several times
    #[arg(long, value_name = "URI", conflicts_with_all = ["arg", "args"])]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    read: Vec<String>,
    /// Get this prompt
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    prompt: Option<String>,
    /// Read the listed resources, and get each prompt that needs no argument
    #[arg(long)]
    sweep: bool,
    /// An argument of the prompt, or of the call, where the tool's schema gives its type
    #[arg(long, value_name = "KEY=VALUE", requires = "takes_arguments")]
    arg: Vec<String>,
    /// The arguments as a JSON object
    #[arg(long, value_name = "JSON", requires = "takes_arguments")]
    args: Option<String>,
    /// Text that the call's result, the resource or the prompt must contain
    #[arg(long, value_name = "TEXT", requires = "subject")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    expect_text: Option<String>,
    /// A tool that must be listed
    #[arg(long, value_name = "NAME")]
    expect_tool: Vec<String>,
    /// A revision that the server must speak, such as 2026-07-28
    #[arg(long, value_name = "VERSION")]
    protocol: Vec<Revision>,
    /// One handshake only: no second era, no restart
    #[arg(long)]
    quick: bool,
    /// How many servers may be at work at once [default: twice the number of cores, at most 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode, CommandError> {
    if let Some(url) = args.expect.echo.take_if(|tool| tool.contains("://")) {
        args.target.set_url(url)?;
        args.expect.echo = Some("echo".to_owned());
    }
    let mut options = Options {
        operations: args.expect.operations()?,
        sweep: args.expect.sweep,
        expect_tools: args.expect.expect_tool.clone(),
        protocols: args.expect.protocol.clone(),
        quick: args.expect.quick,
        app_pages: AppPages::Served,
        ..args.target.options()
    };
    args.load.apply(&mut options)?;
    args.output.prepare(&mut options)?;
    let host = Host::current();
    let setup = args.target.setup(&host)?;
    let mut run = CheckCommand {
        args: &args,
        setup,
        host,
        approval: Approval::default(),
        failure: None,
    };
    let checked = if args.target.config.fix {
        run.fix_and_check(&options)?
    } else {
        run.check_and_call(&options, Granted::default())?
    };
    let context = ReportContext {
        invocation: Some(
            Invocation::new(args.target.other_words()).asking(super::console::is_interactive()),
        ),
        suite: None,
    };
    let status = args.output.emit(&checked, &context);
    // Freeing a large tool list takes longer than writing its report.
    std::mem::forget(checked);
    match run.failure {
        Some(failure) if status == Ok(ExitCode::SUCCESS) => Err(failure),
        _ => status,
    }
}

/// The checks of one command line.
struct CheckCommand<'a> {
    args: &'a Args,
    setup: ServerSetup,
    host: Host,
    approval: Approval,
    /// What keeps the run from being a success, even if every server works.
    failure: Option<CommandError>,
}

impl CheckCommand<'_> {
    fn check_and_call(
        &mut self,
        options: &Options,
        mut granted: Granted,
    ) -> Result<Vec<Investigation>, CommandError> {
        let targets = self.load(options, Drafts::default())?;
        let targets = granted.settle(targets, |new| self.approve(new));
        let jobs = self.args.expect.jobs;
        one_write::check(
            targets,
            |targets| check(targets, jobs, Calls::MayOffer),
            CommandError::from,
        )
    }

    fn fix_and_check(&mut self, options: &Options) -> Result<Vec<Investigation>, CommandError> {
        // A fix is followed by another check, and a tool may be called only once, so the call waits
        // for the last.
        let without_call = options.without_operations();
        let host = self.host.clone();
        let Fixed {
            checked,
            granted,
            outcome,
        } = fix_loop::run(&without_call, &host, self)?;
        match outcome {
            FixOutcome::Settled => {}
            FixOutcome::NotWritten => self.failure = Some("a fix could not be written".into()),
            FixOutcome::NotChecked => {
                self.failure = Some("the fix was not checked".into());
                return Ok(checked);
            }
        }
        if options.needs_a_session() {
            self.check_and_call(options, granted)
        } else {
            Ok(checked)
        }
    }
}

impl FixFrontend for CheckCommand<'_> {
    /// It refuses servers of which a report would replace a file.
    fn load(
        &mut self,
        options: &Options,
        drafts: Drafts,
    ) -> Result<Vec<Investigation>, CommandError> {
        let host = Host {
            drafts,
            ..self.host.clone()
        };
        let targets = self.setup.load(&host, options)?;
        output_args::check_outputs(&self.args.output.files(), &self.setup, &targets)?;
        Ok(targets)
    }

    fn approve(&mut self, servers: &mut [Investigation]) {
        self.approval.settle(servers);
    }

    fn check(&mut self, servers: Vec<Investigation>) -> Result<Vec<Investigation>, CommandError> {
        check(servers, self.args.expect.jobs, Calls::OnlyNamed)
    }

    fn tell(&mut self, notice: FixNotice, redactor: &Redactor) {
        fix::tell(notice, redactor);
    }

    fn choose(&mut self, draft: &Draft, redactor: &Redactor) -> Vec<usize> {
        fix::show(draft, redactor);
        if self.args.target.config.yes {
            return (0..draft.fixes.len()).collect();
        }
        fix::choose(&draft.fixes, redactor)
    }

    fn write(&mut self, file: &FileChange, journal: &mut Journal, redactor: &Redactor) -> bool {
        fix::write(file, journal, redactor)
    }
}

fn check(
    targets: Vec<Investigation>,
    jobs: Option<NonZeroUsize>,
    calls: Calls,
) -> Result<Vec<Investigation>, CommandError> {
    let jobs = match jobs {
        Some(jobs) => jobs.get(),
        None => default_jobs(targets.len()),
    };
    let unchecked = targets.iter().filter(|target| !target.is_checked).count();
    let terminal = Terminal::new(unchecked, calls);
    runtime::until_interrupted(engine::check_all(targets, jobs, |investigation| {
        terminal.line_for(investigation)
    }))
}

fn default_jobs(servers: usize) -> usize {
    if servers <= 1 {
        return 1;
    }
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    (cores * 2).min(8)
}

impl Expectations {
    fn operations(&self) -> Result<Vec<Operation>, CommandError> {
        if let Some(tool) = &self.echo {
            return Ok(vec![Operation::echo(tool)]);
        }
        let mut json = json_object("--args", self.args.as_deref())?;
        let pairs = pairs("--arg", &self.arg)?;
        let kinds = if let Some(tool) = self.call.clone() {
            let arguments = ToolArguments::Given { json, pairs };
            vec![OperationKind::CallTool(ToolCall { tool, arguments })]
        } else if let Some(name) = self.prompt.clone() {
            json.extend(pairs.into_iter().map(|(key, text)| (key, text.into())));
            vec![OperationKind::GetPrompt {
                name,
                arguments: json,
            }]
        } else {
            let uris = self.read.iter().cloned();
            uris.map(|uri| OperationKind::ReadResource { uri })
                .collect()
        };
        let expect = match &self.expect_text {
            Some(text) => Expectation::Text(text.clone()),
            None => Expectation::Success,
        };
        let operation = |kind| Operation::new(kind, expect.clone());
        Ok(kinds.into_iter().map(operation).collect())
    }
}

pub(crate) fn json_object(
    option: &str,
    text: Option<&str>,
) -> Result<Map<String, Value>, CommandError> {
    match text.map(serde_json::from_str) {
        None => Ok(Map::new()),
        Some(Ok(Value::Object(members))) => Ok(members),
        Some(Ok(_)) => Err(format!(
            "{option} must be a JSON object, such as '{{\"text\": \"hello\"}}'"
        )),
        Some(Err(error)) => Err(format!("{option} is not valid JSON: {error}")),
    }
}

pub(crate) fn pairs(option: &str, words: &[String]) -> Result<Vec<(String, String)>, CommandError> {
    let mut pairs = Vec::new();
    for word in words {
        let Some((key, value)) = word.split_once('=') else {
            return Err(format!("{option} takes KEY=VALUE, and one has no `=`"));
        };
        pairs.push((key.to_owned(), value.to_owned()));
    }
    Ok(pairs)
}

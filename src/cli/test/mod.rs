//! The `test` command.

mod init;
mod subject;

use std::{fmt::Write, path::PathBuf, process::ExitCode, sync::Arc};

use super::{
    CommandError,
    console::{Calls, Terminal},
    load_args::LoadArgs,
    output_args::OutputArgs,
    runtime,
    target_args::TargetArgs,
};
use crate::{
    base::Host,
    diagnosis::Status,
    engine::suite,
    mcp::{Revision, apps::AppPages},
    policy::Options,
    redact::Redactor,
    report::{self, Invocation, ReportContext},
    testfile::{self, Refusal, Selection, TestFile},
};

/// Run the tests in a file, with every rule of `check` applied to the traffic
///
/// Each test has a fresh session, and runs once in each era that the server speaks. A server that
/// is named here replaces the one in the file.
#[derive(clap::Args)]
#[command(override_usage = "mcptriage test [OPTIONS] FILE [URL | -- COMMAND...]")]
#[command(mut_arg("fix", |fix| fix.hide(true)))]
#[command(mut_arg("allow_write", |write| write.help("Call every tool in the file, although it \
    writes, sends, deletes or executes")))]
#[command(mut_arg("repeat", |repeat| repeat.help("Run each test's steps N times in its session. \
    The first failure ends that test")))]
#[command(mut_arg("parallel", |parallel| parallel.help("Run N rounds of a test at once in its \
    session. Without --repeat, run that many in all")))]
pub(crate) struct Args {
    /// The test file, in YAML
    file: PathBuf,
    #[command(flatten)]
    target: TargetArgs,
    /// Run only the tests whose names contain TEXT
    #[arg(long, value_name = "TEXT", help_heading = "What to run")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    only: Vec<String>,
    /// Run the tests in this revision only, which the server must speak
    #[arg(long, value_name = "VERSION", help_heading = "What to run")]
    protocol: Vec<Revision>,
    /// Write FILE from the server's lists, to start from. Nothing is called or overwritten
    #[arg(long, help_heading = "What to run")]
    #[arg(conflicts_with_all = ["only", "repeat", "parallel", "hold", "max_latency", "format", "output"])]
    init: bool,
    #[command(flatten, next_help_heading = "Load")]
    load: LoadArgs,
    #[command(flatten, next_help_heading = "Output")]
    output: OutputArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    if args.target.config.fix {
        return Err("test changes no config; --fix is an option of check".into());
    }
    let host = Host::current();
    if args.init {
        return init::run(&args, &host);
    }
    let selection = Selection {
        only: &args.only,
        has_other_server: args.target.names_a_server(),
    };
    let file = testfile::load(&args.file, &host, &selection).map_err(describe)?;
    let subject = subject::load(&args, &file, &host, &options(&args, &file)?)?;
    let terminal = Terminal::new(1, Calls::OnlyNamed);
    let line = terminal.line_for(&subject.server);
    let (first, suite) =
        runtime::until_interrupted(suite::run(args.file.clone(), &file, subject, &line))??;
    drop(line);
    let has_run = suite.runs.iter().any(|run| run.status != Status::Skipped);
    let words = args.target.other_words();
    let context = ReportContext {
        invocation: Some(if selection.has_other_server {
            Invocation::for_gates(words)
        } else {
            Invocation::with_own_target(words)
        }),
        suite: Some(Arc::new(suite)),
    };
    let status = args.output.emit(&[first], &context)?;
    if !has_run {
        return Err("every test was skipped, so nothing was tested".into());
    }
    Ok(status)
}

/// What every run of the file has in common.
fn options(args: &Args, file: &TestFile) -> Result<Options, CommandError> {
    let operations = file.tests.iter().flat_map(|test| &test.operations);
    let mut options = Options {
        operations: operations.cloned().collect(),
        ..args.options()?
    };
    args.load.apply(&mut options)?;
    options.operations.clear();
    options.timeout = options.timeout.or(file.timeout);
    options.allow.write_tools.clone_from(&file.allow_write);
    Ok(options)
}

impl Args {
    fn options(&self) -> Result<Options, CommandError> {
        let mut options = Options {
            protocols: self.protocol.clone(),
            app_pages: if self.init {
                AppPages::None
            } else {
                AppPages::Served
            },
            ..self.target.options()
        };
        self.output.prepare(&mut options)?;
        Ok(options)
    }
}

/// In the manner of a compiler's error, as a finding is.
fn describe(refusal: Refusal) -> CommandError {
    let mut redactor = Redactor::default();
    let mut text = refusal.problem;
    if let Some(place) = &refusal.place {
        redactor.learn_file(&place.text);
        let place = report::text::render_place(place, &redactor);
        _ = write!(text, "\n{}", place.trim_end());
    }
    if let Some(advice) = refusal.advice {
        _ = write!(text, "\n   = fix: {advice}");
    }
    redactor.mask(&text).into_owned()
}

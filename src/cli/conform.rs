//! The `conform` command.

use std::process::ExitCode;

use super::{
    CommandError,
    approval::Approval,
    console::{self, Calls, Terminal},
    output_args::{self, OutputArgs},
    runtime,
    target_args::TargetArgs,
};
use crate::{
    base::Host,
    engine,
    mcp::Revision,
    policy::{
        Options,
        probes::{self, SdkFaults},
    },
    report::{Invocation, ReportContext},
    rules::Investigation,
};

/// Check a server against the specification, in every revision that it speaks
///
/// A MUST that is not met fails, unless a hello-world on the same SDK misses it too, and a SHOULD
/// warns. No tool, prompt or resource of the server's is run. Some probes can take an older HTTP
/// server down, so for a URL it asks first; `--yes` answers that.
#[derive(clap::Args)]
#[command(override_usage = "mcptriage conform [OPTIONS] <URL | -- COMMAND...>")]
#[command(mut_arg("yes", |yes| yes.help("Probe an HTTP server, or start a discovered entry, \
    without asking")))]
#[command(mut_arg("fix", |fix| fix.hide(true)), mut_arg("allow_write", |write| write.hide(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Check only this revision, which the server must speak
    #[arg(long, value_name = "VERSION", help_heading = "What to check")]
    protocol: Vec<Revision>,
    /// What to make of a requirement that the server's SDK misses by itself
    #[arg(
        long,
        value_name = "ACTION",
        default_value = "warn",
        help_heading = "What to check"
    )]
    sdk_faults: SdkFaults,
    #[command(flatten, next_help_heading = "Output")]
    output: OutputArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    if args.target.config.fix {
        return Err("conform changes no config; --fix is an option of check".into());
    }
    let mut options = Options {
        protocols: args.protocol.clone(),
        sdk_faults: args.sdk_faults,
        ..args.target.options()
    };
    args.output.prepare(&mut options)?;
    let host = Host::current();
    let setup = args.target.setup(&host)?;
    let mut targets = [setup.load_one("conform", &host, &options)?];
    output_args::check_outputs(&args.output.files(), &setup, &targets)?;
    Approval::default().settle(&mut targets);
    let [mut investigation] = targets;
    investigation.options.allow.risky_probes = args.target.config.yes
        || (probes::need_approval(&investigation.situation()) && agrees(&investigation));
    let examined = examine(investigation)?;
    let context = ReportContext {
        suite: None,
        invocation: Some(Invocation::for_gates(args.target.other_words())),
    };
    args.output.emit(&[examined], &context)
}

fn examine(investigation: Investigation) -> Result<Investigation, CommandError> {
    let terminal = Terminal::new(1, Calls::OnlyNamed);
    let line = terminal.line_for(&investigation);
    runtime::until_interrupted(engine::conform::examine(investigation, &line))
}

fn agrees(investigation: &Investigation) -> bool {
    let redactor = investigation.situation().redactor_for_given();
    let name = redactor
        .excerpt(&investigation.target.name, 80)
        .replace('\n', " ");
    console::is_interactive()
        && console::confirm(&format!(
            "conform sends invented methods and malformed requests to {name}, and deletes its own \
             sessions there.\n\
             An older server may then stay down for all of its users until it is restarted. Go on?"
        ))
}

//! Arguments, prompts and progress: a file for each command. Nothing here judges a server.

mod agents;
mod analyze;
mod approval;
mod bare_words;
mod check;
mod completions;
mod config_args;
mod conform;
mod console;
mod diff;
mod explain;
mod fix;
mod inspect;
mod list;
mod load_args;
mod login_args;
mod man;
mod output_args;
mod remote_args;
mod runtime;
mod schema;
mod serve;
mod tap;
mod target_args;
mod test;
mod undo;

use std::{ffi::OsString, io::Write, process::ExitCode, sync::LazyLock};

use crate::redact::Redactor;
use clap::{
    Parser, Subcommand,
    error::{ContextKind, ErrorKind},
};

/// Finds out why an MCP server does not work
#[derive(Parser)]
#[command(version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    Check(Box<check::Args>),
    List(list::Args),
    Undo(undo::Args),
    Test(Box<test::Args>),
    Inspect(Box<inspect::Args>),
    Tap(Box<tap::Args>),
    Analyze(Box<analyze::Args>),
    Conform(Box<conform::Args>),
    Serve(serve::Args),
    Explain(explain::Args),
    Agents(agents::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
}

/// Wrong usage, or a fault of the tool itself. The text is masked and printed, and the exit status
/// is 2.
pub(crate) type CommandError = String;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    match parse_and_run() {
        Ok(status) => status,
        Err(failure) => {
            let message = own_redactor().clean(failure.trim_end());
            _ = writeln!(std::io::stderr(), "{message}");
            ExitCode::from(2)
        }
    }
}

/// The error is the whole message, not yet masked.
fn parse_and_run() -> Result<ExitCode, String> {
    // The word is not repeated: it may be the rest of a credential that lacks its quotes.
    const STRAY_WORD: &str = "error: there is a word too many; put a command after `--`, and \
                              quotes around a value that has spaces";
    if let [_, command, rest @ ..] = words().as_slice()
        && command == "test"
        && bare_words::has_second_test_file(rest)
    {
        return Err("error: test takes one file; run it once for each".into());
    }
    match Cli::try_parse_from(words()) {
        Ok(cli) => run(cli.command).map_err(|failure| format!("error: {failure}")),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) if is_stray_word(&usage) => Err(STRAY_WORD.into()),
        Err(usage) => Err(without_refused_value(&usage)),
    }
}

/// For our own messages, which may quote any word of the command line: a key in the wrong place,
/// for one.
pub(crate) fn own_redactor() -> Redactor {
    let words: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    Redactor::for_own_message(&words)
}

/// A value that is not even close to what its option takes may have been meant for another option.
fn without_refused_value(usage: &clap::Error) -> String {
    let mut redactor = Redactor::default();
    if let Some(value) = usage.get(ContextKind::InvalidValue)
        && usage.get(ContextKind::SuggestedValue).is_none()
    {
        redactor.hide("", &value.to_string());
    }
    redactor.mask(&usage.to_string()).into_owned()
}

fn is_stray_word(usage: &clap::Error) -> bool {
    let word = usage.get(ContextKind::InvalidArg).map(ToString::to_string);
    usage.kind() == ErrorKind::UnknownArgument && word.is_some_and(|word| !word.starts_with('-'))
}

/// The command line, in the form that the parser knows. That of `inspect` follows the Inspector's
/// rules, and that of `check` may have names, or a command without its `--`.
fn words() -> Vec<OsString> {
    static WORDS: LazyLock<Vec<OsString>> = LazyLock::new(|| {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        let rest = words.split_off(words.len().min(2));
        words.extend(match words.get(1).and_then(|command| command.to_str()) {
            Some("inspect") => inspect::rearrange(&rest),
            Some("check") => bare_words::spell_out(&rest),
            Some("test") => bare_words::spell_out_test(&rest),
            _ => rest,
        });
        words
    });
    WORDS.clone()
}

fn run(command: CliCommand) -> Result<ExitCode, CommandError> {
    match command {
        CliCommand::Check(args) => check::run(*args),
        CliCommand::List(args) => list::run(args),
        CliCommand::Undo(args) => undo::run(args),
        CliCommand::Test(args) => test::run(*args),
        CliCommand::Inspect(args) => inspect::run(*args),
        CliCommand::Tap(args) => tap::run(*args),
        CliCommand::Analyze(args) => analyze::run(*args),
        CliCommand::Conform(args) => conform::run(*args),
        CliCommand::Serve(args) => serve::run(args),
        CliCommand::Explain(args) => explain::run(args),
        CliCommand::Agents(args) => agents::run(args),
        CliCommand::Schema(args) => schema::run(args),
        CliCommand::Completions(args) => completions::run(args),
        CliCommand::Man(args) => man::run(args),
    }
}

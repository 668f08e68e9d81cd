//! A trial starts the server, and does nothing else that its client would not have done.

use super::{Situation, dead_end};
use crate::{
    config::facts::ConfigFacts,
    target::{
        Launch, Target, program_name,
        shell::{self, ShellDialect, Token},
    },
};

/// Where output may go without touching a file.
const SINKS: [&str; 5] = ["/dev/null", "nul", "&1", "&2", "&-"];
/// These change only the shell's own state.
const PREPARATIONS: [&str; 2] = ["cd", "export"];

/// Why a changed entry is judged, but not started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Withheld {
    #[error("a shell would open a file or run another command for it")]
    ShellAction,
    #[error("it would start a server that was meant to be off")]
    MeantOff,
}

/// Why `changed`, which `facts` stand for, may not be started in a trial.
pub(crate) fn withheld(
    situation: &Situation,
    facts: &ConfigFacts,
    changed: &Target,
) -> Option<Withheld> {
    let entry = facts.live_entry()?;
    if entry.off_switch().is_some() && dead_end::is_entry_unusable(situation) {
        return Some(Withheld::MeantOff);
    }
    let launch = changed.launch()?;
    let is_as_written = situation.target.launch().is_some_and(|written| {
        written.program_name() == launch.program_name()
            && written.cwd == launch.cwd
            && makes_a_shell_act(written)
    });
    (makes_a_shell_act(launch) && !is_as_written).then_some(Withheld::ShellAction)
}

fn makes_a_shell_act(launch: &Launch) -> bool {
    let Some((script, dialect)) = launch.inline_script() else {
        return false;
    };
    let commands = shell::split(&script, dialect);
    let programs = commands.iter().filter(|words| !is_preparation(words));
    // To `cmd`, single quotes hide no separator.
    let hides_a_command =
        dialect == ShellDialect::Windows && script.contains('\'') && script.contains(['&', '|']);
    programs.count() > 1 || hides_a_command || opens_a_file(&script)
}

fn is_preparation(words: &[Token]) -> bool {
    let first = words.first();
    first.is_some_and(|(name, _)| PREPARATIONS.contains(&program_name(name).as_str()))
}

/// A `<` or `>` in quotes counts too, since a wrong guess would cost a file.
fn opens_a_file(script: &str) -> bool {
    let script = script.replace(">>", ">");
    let targets = script.split(['<', '>']).skip(1);
    let mut targets = targets.map(|rest| rest.split_whitespace().next().unwrap_or_default());
    targets.any(|target| !SINKS.iter().any(|sink| target.eq_ignore_ascii_case(sink)))
}

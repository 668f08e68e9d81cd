//! How far a check may go. Findings have no say in that, so leaving one out of a report lifts
//! nothing.

use super::{
    Mode, Situation,
    dead_end::{self, DeadEnd},
    entry, host, install, live_copy, login, probes, secret_in_logs, unstable_tools,
};
use crate::base::Layer;

/// Why nothing more is started, contacted or sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Gate(Gate),
    DeadEnd(DeadEnd),
}

/// What only the user can permit or remove. The module of each says why it holds.
/// The gates that withhold one call or one secret are asked about that: see `write`, `one_write`
/// and `share`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gate {
    Entry,
    Host,
    Install,
    Probes,
    LiveCopy,
    UnstableTools,
    Login,
    SecretInLogs,
}

/// Why no further conversation may be begun. Of several reasons, it is the first that a client
/// would meet.
pub(crate) fn halt(situation: &Situation) -> Option<Halt> {
    before_first_run(situation).or_else(|| after_runs(situation))
}

/// Why no operation may be sent, even in a conversation that is open.
pub(crate) fn bar_to_operations(situation: &Situation) -> Option<Halt> {
    if let Some(halt) = halt(situation) {
        return Some(halt);
    }
    if secret_in_logs::holds(situation) {
        return Some(Halt::Gate(Gate::SecretInLogs));
    }
    None
}

fn before_first_run(situation: &Situation) -> Option<Halt> {
    if situation.options.mode == Mode::Analyze {
        return None;
    }
    if dead_end::is_entry_unusable(situation) {
        return Some(Halt::DeadEnd(DeadEnd::UnusableEntry));
    }
    if entry::unapproved(situation).is_some() {
        return Some(Halt::Gate(Gate::Entry));
    }
    if let Some(dead_end) = dead_end::of_command(situation) {
        return Some(Halt::DeadEnd(dead_end));
    }
    if !host::forbidden(situation).is_empty() {
        return Some(Halt::Gate(Gate::Host));
    }
    if install::unstoppable(situation).is_some() {
        return Some(Halt::Gate(Gate::Install));
    }
    if situation.options.mode == Mode::Conform && probes::need_approval(situation) {
        return Some(Halt::Gate(Gate::Probes));
    }
    None
}

fn after_runs(situation: &Situation) -> Option<Halt> {
    if live_copy::in_the_way(situation).is_some() {
        return Some(Halt::Gate(Gate::LiveCopy));
    }
    if login::is_hopeless(situation) {
        return Some(Halt::DeadEnd(DeadEnd::NoWayToLogIn));
    }
    let needs_login = login::required(situation).is_some();
    if !needs_login && dead_end::is_refused(situation) {
        return Some(Halt::DeadEnd(DeadEnd::CredentialRefused));
    }
    if let Some(dead_end) = dead_end::of_runs(situation) {
        return Some(Halt::DeadEnd(dead_end));
    }
    if unstable_tools::is_enforced(situation) && unstable_tools::instability(situation).is_some() {
        return Some(Halt::Gate(Gate::UnstableTools));
    }
    // A login is made when this is the halt, so whatever a login would not cure stands above.
    if needs_login {
        return Some(Halt::Gate(Gate::Login));
    }
    if dead_end::has_failed_for_good(situation) {
        return Some(Halt::DeadEnd(DeadEnd::HttpFailed));
    }
    None
}

impl Halt {
    /// The layer in which the check ended.
    pub(crate) fn layer(self) -> Layer {
        match self {
            Self::Gate(Gate::Entry | Gate::Install | Gate::LiveCopy) => Layer::Launch,
            Self::Gate(Gate::Host | Gate::Probes) => Layer::Transport,
            Self::Gate(Gate::Login | Gate::SecretInLogs) => Layer::Auth,
            Self::Gate(Gate::UnstableTools) => Layer::Tools,
            Self::DeadEnd(dead_end) => dead_end.layer(),
        }
    }
}

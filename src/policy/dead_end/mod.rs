//! Faults after which another conversation could only fail in the same way, or do harm. No option
//! lifts them.

mod http;

pub(super) use http::has_failed_for_good;

use super::live_copy;
use crate::{
    base::Layer,
    clients::Lapse,
    evidence::{
        Observations,
        entry::{LiveEntry, Unfilled},
        flush::Flush,
        oauth::Refusal,
        silence::Silence,
    },
    mcp::Era,
    target::{Container, Endpoint},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeadEnd {
    /// There is nothing to start or contact, or the client would not get as far.
    UnusableEntry,
    /// The program was not found, or cannot be run.
    NoProgram,
    /// The container would get no request, and a detached one would be left running.
    ContainerWithoutStdin,
    /// The server waits for a lock that another process has.
    LockTaken,
    /// The server turned a request down because of who is asking.
    CredentialRefused,
    /// The login failed, or the OAuth metadata is not fit for one.
    NoWayToLogIn,
    /// HTTP failed in a way that does not depend on the era.
    HttpFailed,
    LimitExceeded(Layer),
    /// The server answers in a way that no client can read.
    RepliesUnreadable,
    /// The replies cannot be paired with their requests.
    RepliesUnpaired,
    /// The server has left a handshake unanswered, and another would fare no better.
    NoAnswer,
    /// The client would have given up already.
    SlowStart,
}

impl DeadEnd {
    pub(crate) fn layer(self) -> Layer {
        match self {
            Self::UnusableEntry => Layer::Config,
            Self::NoProgram | Self::ContainerWithoutStdin | Self::LockTaken | Self::SlowStart => {
                Layer::Launch
            }
            Self::HttpFailed | Self::RepliesUnreadable | Self::NoAnswer => Layer::Transport,
            Self::CredentialRefused | Self::NoWayToLogIn => Layer::Auth,
            Self::RepliesUnpaired => Layer::Protocol,
            Self::LimitExceeded(layer) => layer,
        }
    }
}

/// Whether the entry keeps its own client from reaching a server.
pub(crate) fn is_entry_unusable(seen: &Observations) -> bool {
    if matches!(seen.target.endpoint, Endpoint::Absent) && seen.config.is_some() {
        return true;
    }
    let Some(live) = LiveEntry::of(seen) else {
        return false;
    };
    live.is_misread()
        || live.has_line_for_program()
        || live.lacks_required_env_file()
        || live.is_defeated_by(&live.unexpanded())
        || live.is_defeated_by(&live.unset())
        || live
            .known_to_client_only()
            .into_iter()
            .any(Unfilled::is_essential)
}

/// The dead end that shows in a command before it is started.
pub(super) fn of_command(seen: &Observations) -> Option<DeadEnd> {
    let launch = seen.target.launch()?;
    if seen.launch.program.as_ref()?.is_err() {
        return Some(DeadEnd::NoProgram);
    }
    Container::of(launch)?.stream_fault()?;
    Some(DeadEnd::ContainerWithoutStdin)
}

/// The dead end that the runs have come to, credentials and HTTP aside.
pub(super) fn of_runs(seen: &Observations) -> Option<DeadEnd> {
    if live_copy::awaited_lock(seen).is_some() {
        return Some(DeadEnd::LockTaken);
    }
    if let Some((_, limit)) = seen.exceeded_limit() {
        return Some(DeadEnd::LimitExceeded(limit.layer()));
    }
    if has_unreadable_replies(seen) {
        return Some(DeadEnd::RepliesUnreadable);
    }
    if seen.is_deaf_web_server()
        || (seen.target.remote().is_some() && seen.timed_out_handshake().is_some())
    {
        return Some(DeadEnd::NoAnswer);
    }
    if seen.slow_start().is_some() {
        return Some(DeadEnd::SlowStart);
    }
    if has_unpaired_replies(seen) {
        return Some(DeadEnd::RepliesUnpaired);
    }
    None
}

/// Whether the server has refused the credential, or the want of one, for good.
pub(super) fn is_refused(seen: &Observations) -> bool {
    let Some(refusal) = Refusal::find(seen) else {
        return false;
    };
    // A gateway may forbid the newer handshake only because it does not know it, so the older gets
    // its turn.
    let is_modern_only = seen
        .handshakes
        .iter()
        .all(|handshake| handshake.era == Era::Modern && handshake.agreed().is_none());
    // A server that lists its tools to anyone may also want a login for every other method.
    let may_fall_back =
        refusal.status == Some(403) || refusal.status == Some(401) && seen.target.is_probed();
    !(may_fall_back && is_modern_only)
}

fn has_unreadable_replies(seen: &Observations) -> bool {
    seen.answers_framed()
        || seen.length_header().is_some()
        || seen.answered_on_stderr().is_some()
        || seen.unencodable_reply().is_some()
        || seen.broken_reply().is_some()
        // One message may just be slow to end.
        || seen.unterminated_messages().len() > 1
        || seen.stdio_runs().any(|conversation| conversation.echoed_handshake().is_some())
        || Silence::read(seen).is_some_and(|silence| matches!(silence.late.judge(), Flush::Missing))
}

fn has_unpaired_replies(seen: &Observations) -> bool {
    let reads_strings = seen.target.puts_up_with(Lapse::IdAsString);
    seen.bare_reply().is_some()
        || seen
            .exchanges()
            .filter(|exchange| !(reads_strings && exchange.has_id_as_string()))
            .any(|exchange| exchange.has_wrong_id() && !exchange.is_refused_outside_json_rpc())
}

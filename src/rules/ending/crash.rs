//! A process that fails after its last reply.

use std::time::Duration;

use super::origin::{
    LateFault, Origin, control_runs, faults, finished_at, last_call, owes_no_reply,
};
use crate::{
    base::Layer,
    evidence::{Conversation, Event, Exchange, Exit, Run, oauth::mentions},
    mcp::{self, OperationKind},
    rules::{
        Finding, Findings, View, complaint,
        launch::{last_error, telling_lines},
    },
    wire::stdio::GRACE,
};

rules! {
    /// The server answered all that it was asked, and then died while its client still wanted it.
    /// The client shows it as connected for a moment, and the next call finds no server. The usual
    /// cause is work that nobody awaits, such as a promise that rejects or a thread that throws.
    ///
    /// Catch the error of that work. If it comes of a setting, the finding points there.
    CRASHED_AFTER_REPLY = "crashed-after-reply", Launch, "The server dies after it has answered",
        spec!("basic/transports/stdio"),
        owner: Server, rank: Aside;

    /// The server crashes once its stdin is closed, which is how every client ends it. Calls work,
    /// but what its clean-up was to save or release may be lost each time that the client quits.
    ///
    /// Fix the code that runs at the end of input, so that the process exits with 0.
    CRASHED_AT_SHUTDOWN = "crashed-at-shutdown", Launch, "The server crashes as it shuts down",
        spec!("basic/transports/stdio"),
        owner: Server, rank: Aside;
}

/// An error that says that the client has left, which loses nothing. A database's driver uses some
/// of the same words for its own connection.
#[rustfmt::skip]
const CLIENT_IS_GONE: &[&str] = &[
    "eof", "eoferror", "end of file", "end of input", "endofstream", "epipe", "broken pipe",
    "brokenpipeerror", "closedresourceerror", "brokenresourceerror", "cancellederror",
    "context canceled", "closed file", "stdin", "input stream closed", "transport closed",
    "connection closed", "event loop is closed", "not connected", "sigterm", "terminated",
    "disconnected",
];

/// SIGHUP, SIGINT, SIGPIPE and SIGTERM, with which a wrapper may end its own family.
const ASKED_TO_END: [i32; 4] = [1, 2, 13, 15];

/// With this, a server may end itself and its children at one stroke.
const SIGKILL: i32 = 9;

/// An exit that takes longer than this may not come of the end of input.
const PROMPT_EXIT: Duration = Duration::from_millis(250);

pub(crate) fn check(view: &View, found: &mut Findings) {
    found.extend(reported(view).and_then(|fault| describe(view, &fault)));
    found.extend(of_service(view));
}

/// The line of stderr with which the server died after its last reply.
pub(crate) fn words_of_crash(view: &View) -> Option<String> {
    last_error(reported(view)?.conversation.run)
}

/// The crash, or an exit that may turn out to be one.
pub(super) fn suspected<'v, 'a>(view: &'v View<'a>) -> Option<LateFault<'v, 'a>> {
    let lacks_control = |fault: &LateFault| {
        last_call(fault.conversation).is_some() && control_runs(view).next().is_none()
    };
    let is_suspect = |fault: &LateFault| fault.delay > PROMPT_EXIT || lacks_control(fault);
    reported(view).or_else(|| faults(view, failed_at).find(is_suspect))
}

/// Many a sound server exits with 1 at the end of its input, so a bare status counts only once it
/// is known to have another origin.
fn reported<'v, 'a>(view: &'v View<'a>) -> Option<LateFault<'v, 'a>> {
    let crashes = faults(view, failed_at).filter(|fault| {
        let run = fault.conversation.run;
        let is_fault = matches!(exit_of(run), Some((_, Exit::Signal(signal))) if signal != SIGKILL);
        let is_crash = match fault.origin {
            Origin::Itself => true,
            _ if run.death().is_none() && misses_client(run) => false,
            Origin::Call => true,
            Origin::EndOfInput | Origin::Unknown => is_fault || last_error(run).is_some(),
        };
        is_crash && !is_waiting(run)
    });
    crashes.min_by_key(|fault| fault.origin != Origin::Call)
}

/// When the process ended, if that was unasked or a failure.
fn failed_at(run: &Run) -> Option<Duration> {
    let (at, exit) = exit_of(run)?;
    if run.death().is_some() {
        return Some(at);
    }
    let is_failure = match exit {
        Exit::Code(code) => code != 0 && !ASKED_TO_END.iter().any(|signal| code == 128 + signal),
        Exit::Signal(signal) => !ASKED_TO_END.contains(&signal),
        Exit::Unknown => false,
    };
    if !is_failure {
        return None;
    }
    // From then on it gets our signals, and only an error of its own handler is a fault.
    let was_signalled = at >= finished_at(run)? + GRACE;
    let is_our_doing = was_signalled
        && (last_error(run).is_none() || misses_client(run) || matches!(exit, Exit::Signal(_)));
    (!is_our_doing).then_some(at)
}

fn misses_client(run: &Run) -> bool {
    last_error(run).is_some_and(|line| mentions(&line, CLIENT_IS_GONE))
}

fn exit_of(run: &Run) -> Option<(Duration, Exit)> {
    run.events.iter().rev().find_map(|timed| match timed.event {
        Event::Exited(exit) => Some((timed.at, exit)),
        _ => None,
    })
}

/// A death during a wait that the user asked for is for `call::load::idle`.
fn is_waiting(run: &Run) -> bool {
    let last = run.performed().last();
    run.death().is_some()
        && last.is_some_and(|last| matches!(last.operation.kind, OperationKind::Wait(_)))
}

fn describe(view: &View, fault: &LateFault) -> Option<Finding> {
    let run = fault.conversation.run;
    let (_, exit) = exit_of(run)?;
    let finding = match fault.origin {
        Origin::Call => CRASHED_AFTER_REPLY
            .error(after_call(fault.conversation, exit))
            .in_layer(Layer::Call)
            .evidence("it stays up in a run with no call")
            .fix("Await the work that the handler leaves running, or catch its errors"),
        Origin::Itself => CRASHED_AFTER_REPLY
            .error(format!(
                "the server connects, and then ends by itself with {exit}"
            ))
            .evidence("it did so with its stdin open, and no request waiting")
            .fix("Catch the errors of the work that it starts beside the conversation"),
        Origin::EndOfInput => CRASHED_AT_SHUTDOWN
            .warning(format!(
                "the server crashes with {exit} each time that its client quits"
            ))
            .evidence("it stays up for as long as its stdin is open")
            .fix("Fix the clean-up that runs at the end of stdin"),
        Origin::Unknown => CRASHED_AT_SHUTDOWN
            .warning(format!(
                "the server crashed with {exit} after its last reply, or as it shut down"
            ))
            .fix(
                "Start it at a terminal, and wait. If it stays up until you press Ctrl-D, the \
                 fault is in its clean-up",
            ),
    };
    let finding = finding.evidence_lines(telling_lines(run));
    Some(complaint::advise_on_death(view, finding, last_error(run)))
}

/// A test file's `start` command is not told when a client leaves, so any end of it is a fault.
fn of_service(view: &View) -> Option<Finding> {
    let exit = view.investigation.service_exit?;
    let last = view
        .ordinary()
        .next_back()
        .filter(|last| owes_no_reply(last))?;
    let finding = CRASHED_AFTER_REPLY
        .error(format!(
            "the server answered, and then its `start` command ended with {exit}"
        ))
        .evidence_lines(telling_lines(last.run))
        .fix(
            "Catch the errors of the work that it leaves running, and keep the server in the \
             foreground",
        );
    Some(match last_call(last) {
        Some(_) => finding.in_layer(Layer::Call),
        None => finding,
    })
}

fn after_call(conversation: &Conversation, exit: Exit) -> String {
    if conversation
        .exchanges
        .last()
        .is_some_and(Exchange::was_cancelled)
    {
        return format!("the server ended with {exit} after a request was cancelled");
    }
    let request = match last_call(conversation).map(Exchange::method) {
        None | Some(mcp::TOOLS_CALL) => "the call",
        Some(method) => method,
    };
    format!("the server answered {request}, and then ended with {exit}")
}

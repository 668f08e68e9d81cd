//! The client's own latest start of a server, set beside the check's.

use std::path::PathBuf;

use super::{is_connected, notes, usage::CLIENT_GAVE_UP};
use crate::{
    base::{Layer, Platform},
    evidence::{Evidence, Exit, Note, Run},
    policy::Mode,
    rules::{
        Finding, Findings, Precedence, Rank, RuleSet, Severity, View,
        launch::{self, Topic, command, crash, docker},
        transport::{
            NO_RESPONSE,
            http::{connection, status, tls},
        },
    },
};

rules! {
    /// The client's own log holds its latest start of this server. The check uses the `PATH` that
    /// is logged there.
    ///
    /// If that start failed, the check fails with the same cause, even if its own start works. This
    /// warning takes the place of that error once something shows that the cause may have gone: the
    /// entry or the server's files have changed, or a service that was down is up. Quit the client
    /// completely and start it again.
    CLIENT_LOG = "client-log", Launch, "What the client's log says",
        "https://modelcontextprotocol.io/docs/tools/debugging",
        owner: User;
}

/// What the client's log holds of one server.
#[derive(Debug)]
pub(crate) struct ClientLog {
    pub file: PathBuf,
    pub latest: Evidence,
    /// When that start began, as the log writes it.
    pub time: Option<String>,
    pub failure: Option<Failure>,
    /// Another entry of the same name that it may be about.
    pub namesake: Option<Namesake>,
}

#[derive(Debug)]
pub(crate) enum Namesake {
    InAnotherProject,
    /// The client uses this config, and not the one that is checked.
    InFile(PathBuf),
}

/// What a log shows of a start's end, beside its events.
#[derive(Clone, Copy)]
pub(crate) struct EndContext {
    /// The start itself is no longer in the log.
    pub lacks_beginning: bool,
    /// The server went on working after its last stderr, which is then not why it ended.
    pub outlived_stderr: bool,
}

/// Why the client's latest start left it without the server.
#[derive(Debug)]
pub(crate) struct Failure {
    pub cause: Finding,
    /// The config, or a file that the server runs, that has changed since.
    pub changed: Option<PathBuf>,
    topic: Option<Topic>,
    subject: String,
    /// It had connected, and the log gives no reason for its end. It reads the same when a terminal
    /// is closed or the machine shuts down.
    is_bare_exit: bool,
    /// The client names a passing fault of the network.
    is_outage: bool,
}

/// What a client logs while a machine is offline, is waking up or is over a rate limit.
const OUTAGES: [&str; 11] = [
    "ENETUNREACH",
    "ENETDOWN",
    "EHOSTUNREACH",
    "ETIMEDOUT",
    "ECONNRESET",
    "EAI_AGAIN",
    "ENOTFOUND",
    "socket hang up",
    "socket connection was closed",
    "HTTP 429",
    "Too Many Requests",
];
/// How a shell or a runtime reports SIGHUP, SIGINT and SIGTERM.
const TOLD_TO_END: [i32; 3] = [129, 130, 143];

/// Causes that would stop the check's start as they stopped the client's, if they were still there.
static SHARED: &[&dyn RuleSet] = &[
    &connection::CONNECTION_REFUSED,
    &connection::DNS_FAILED,
    &status::GATEWAY_ERROR,
    &status::SERVER_ERROR,
    &tls::TLS_EXPIRED,
    &docker::DOCKER_UNAVAILABLE,
    &crash::DOWNLOAD_FAILED,
    &crash::PACKAGE_CACHE_CORRUPT,
    &crash::PORT_IN_USE,
];

/// The logged cause gives way to any that the check finds itself, and needs no note beside it.
static AS_VERDICT: Precedence = Precedence {
    rank: Rank::LastResort,
    supersedes: &[&CLIENT_LOG],
};

impl Failure {
    /// `logged` is the client's start, and `cause` its root cause. A call that failed, or a fault
    /// that the client got past, is no failure of the start.
    pub(crate) fn of(logged: &View, cause: &Finding, end: EndContext) -> Option<Self> {
        let died = logged.runs.iter().find(|run| run.death().is_some());
        let has_no_tools = notes(logged).any(|note| matches!(note, Note::NoTools(_)))
            || logged
                .listing()
                .is_some_and(|listing| !listing.is_complete());
        let was_late = cause.rule == &CLIENT_GAVE_UP && cause.layer != Layer::Call;
        // A client that is quit during a start logs the server's stderr, and no failure.
        let is_reported = notes(logged).any(|note| matches!(note, Note::Complaint(_)))
            || logged.exchanges().next().is_some();
        let never_connected = is_reported && !is_connected(logged);
        let is_fatal = never_connected || died.is_some() || has_no_tools || was_late;
        if cause.severity != Severity::Error || !is_fatal {
            return None;
        }
        let recognised = launch::recognised_failure(logged);
        let may_have_worked = (is_connected(logged) || end.lacks_beginning) && !has_no_tools;
        // An end is no death where the log has no word of the server's.
        let is_quiet = died.map_or(cause.rule == &crash::CRASHED_AT_START, |run| {
            ends_quietly(run, end)
        });
        Some(Self {
            cause: cause.clone(),
            changed: None,
            topic: recognised.as_ref().map(|recognised| recognised.topic()),
            subject: recognised
                .map(|recognised| recognised.subject)
                .unwrap_or_default(),
            is_bare_exit: may_have_worked && is_quiet,
            is_outage: notes(logged).any(names_outage),
        })
    }

    /// The program that the client did not find. Where the log names none, it is the `command`.
    pub(crate) fn missing_program<'a>(&'a self, command: &'a str) -> Option<&'a str> {
        match self.topic {
            _ if self.cause.rule != &command::COMMAND_NOT_FOUND => None,
            Some(Topic::Program) => Some(&self.subject),
            Some(_) => None,
            None => Some(command),
        }
    }

    /// Whether installing a package could have removed the cause.
    pub(crate) fn is_about_packages(&self) -> bool {
        [&crash::DEPENDENCY_MISSING, &crash::DEPENDENCY_INCOMPATIBLE].contains(&self.cause.rule)
    }
}

fn ends_quietly(run: &Run, end: EndContext) -> bool {
    match run.death() {
        Some(Exit::Code(code)) if TOLD_TO_END.contains(&code) => true,
        Some(Exit::Unknown | Exit::Code(0)) => {
            end.outlived_stderr || !launch::ends_in_complaint(run)
        }
        _ => false,
    }
}

fn names_outage(note: &Note) -> bool {
    let (Note::Complaint(line) | Note::NoTools(line)) = note else {
        return false;
    };
    OUTAGES.iter().any(|words| line.contains(words))
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some((log, client)) = view
        .investigation
        .client_log
        .as_deref()
        .zip(view.target.client)
    else {
        return;
    };
    let client = client.name;
    let source = format!("from {}", log.file.display());
    let path = logged_path(view).map(|path| format!("its PATH: {path}"));
    let Some(failure) = &log.failure else {
        if path.is_some() && view.failed_start().is_some() {
            let note = CLIENT_LOG.note(format!(
                "the PATH for this launch is the one that {client} logged"
            ));
            found.push(note.evidence_lines(path).evidence(source));
        }
        return;
    };
    let when = log.time.as_ref().map(|time| format!(", at {time},"));
    let failed = format!("last start in {client}{} failed", when.unwrap_or_default());
    // `conform` and `inspect`, which fixes the handshake, ask about the server and not its client.
    let is_for_client = view.options.mode == Mode::Check && view.options.handshake.is_none();
    let works = is_for_client && view.revision().is_some();
    let finding = match doubt(view, log, failure) {
        _ if !works => CLIENT_LOG.note(format!("the server's {failed}")),
        Some(reason) => CLIENT_LOG
            .warning(format!("the server works now, but its {failed}"))
            .evidence(reason)
            .fix(restart(client)),
        None => {
            found.push(as_verdict(failure, &failed, client).evidence(&source));
            CLIENT_LOG.note(format!("the server's {failed}"))
        }
    };
    let lacking = lacking_program(view).map(|program| {
        format!("so this launch leaves the folders that have `{program}` out of the PATH")
    });
    let finding = finding
        .evidence(format!(
            "{}: {}",
            failure.cause.rule.code, failure.cause.message
        ))
        .evidence_lines(failure.cause.evidence.clone());
    found.push(
        finding
            .evidence_lines(lacking)
            .evidence_lines(path)
            .evidence(source),
    );
}

fn as_verdict(failure: &Failure, failed: &str, client: &str) -> Finding {
    let cause = &failure.cause;
    // The advice for a log alone is often to run this very check.
    let fix = match cause
        .fix
        .as_ref()
        .filter(|fix| !fix.summary.contains("mcptriage check"))
    {
        Some(fix) => format!(
            "{}. Then restart {client}, so that it tries again",
            fix.summary
        ),
        None => restart(client),
    };
    let finding = Finding {
        message: format!("the server's {failed}: {}", cause.message),
        precedence: AS_VERDICT,
        location: None,
        fix: None,
        ..cause.clone()
    };
    finding
        .evidence(
            "it started for this check, but neither its entry nor its files have changed since",
        )
        .fix(fix)
}

fn restart(client: &str) -> String {
    format!(
        "Quit {client} completely and start it again; if it still fails, record it with \
         the `tap` command"
    )
}

/// Why the failure may not come again, given that the check's own start has worked.
fn doubt(view: &View, log: &ClientLog, failure: &Failure) -> Option<String> {
    if let Some(file) = &failure.changed {
        return Some(format!("{} has changed since", file.display()));
    }
    let reason = if is_refuted(view, failure) {
        "what failed then works now"
    } else if failure.is_bare_exit {
        "it had connected, and may only have been ended with its terminal or its machine"
    } else {
        match log.namesake.as_ref()? {
            Namesake::InAnotherProject => {
                "that may have been an entry of the same name in another project"
            }
            Namesake::InFile(file) => {
                let file = file.display();
                return Some(format!(
                    "that may have been the entry of the same name in {file}"
                ));
            }
        }
    };
    Some(reason.to_owned())
}

fn is_refuted(view: &View, failure: &Failure) -> bool {
    let rule = failure.cause.rule;
    if SHARED.includes(rule) || failure.topic == Some(Topic::Service) {
        return true;
    }
    let Some(launch) = view.target.launch() else {
        return rule == &NO_RESPONSE || failure.is_outage;
    };
    // On Windows, what can be started depends on who starts it.
    if view.target.host.platform == Platform::Windows {
        return false;
    }
    match failure.missing_program(&launch.program) {
        Some(program) => program.contains('/') || logged_path(view).is_some(),
        None => rule == &command::COMMAND_NOT_EXECUTABLE,
    }
}

fn logged_path<'a>(view: &'a View) -> Option<&'a str> {
    let last = view.config.as_ref()?.last_launch.as_ref()?;
    last.path.as_deref().filter(|_| last.lacks.is_none())
}

fn lacking_program<'a>(view: &'a View) -> Option<&'a str> {
    view.config.as_ref()?.last_launch.as_ref()?.lacks.as_deref()
}

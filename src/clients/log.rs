//! The vocabulary in which a client's log is described. `recording/logs/` reads a log by it.

use super::{Place, Scope};

#[derive(Debug)]
pub(crate) struct LogFormat {
    pub layout: LogLayout,
    pub places: &'static [LogPlace],
    /// Where it keeps earlier copies of a config that it rewrites by itself. Their names start with
    /// the config's.
    pub config_copies: Option<Place>,
    /// What shows that the client wrote a line. A server's own logger may use the same layout.
    pub own: &'static [TextMatch],
    /// How the client announces that it starts a server. Without any, a failure ends an attempt.
    pub starts: &'static [TextMatch],
    /// How it announces a session, in which it starts every server anew.
    pub sessions: &'static [TextMatch],
    pub meanings: Meanings,
    /// The words by which a complaint says that the process has gone.
    pub closed: &'static [&'static str],
    /// The words by which a complaint says that the process was never started.
    pub not_started: &'static [&'static str],
    /// What a reader would expect of the log, and will not find in it. It is a sentence's clause.
    pub omits: Option<&'static str>,
    pub status_list: Option<StatusList>,
    pub database: Option<LogDatabase>,
}

/// What an entry means. The first that fits is taken.
pub(crate) type Meanings = &'static [(TextMatch, LogMeaning)];

/// Where a client logs its starts of a server.
#[derive(Debug)]
pub(crate) struct LogPlace {
    /// `{server}` stands for the entry's name, and `{folder}` for the name of the project's folder.
    /// `{server-slug}` and `{project-slug}` are the name and the project's path, with a `-` for
    /// each character but letters and digits. The files that match a `*` sort from old to new.
    pub place: Place,
    /// The entries that are logged there, if not all.
    pub only_for: Option<Scope>,
    /// An entry of the same name in another project is logged there too.
    pub mixes_projects: bool,
}

/// A log that is kept as a table of an SQLite file. Its texts read as the client's other lines do.
#[derive(Debug)]
pub(crate) struct LogDatabase {
    pub table: &'static str,
    /// The position of each column. The time is in seconds since 1970.
    pub time: usize,
    pub source: usize,
    pub text: usize,
    pub process: usize,
    /// How the sources that speak of servers start. Other rows may quote what a user pasted.
    pub sources: &'static [&'static str],
    /// The first row of a process that has one of these shows that it starts the servers anew.
    pub sessions: &'static [TextMatch],
}

/// The output of the client's own command that lists its servers.
#[derive(Debug)]
pub(crate) struct StatusList {
    pub command: &'static str,
    pub layout: ListLayout,
    /// Each status with the reason that follows it.
    pub statuses: Meanings,
    /// The same as [`LogFormat::omits`].
    pub omits: &'static str,
}

/// How a row is written. A mark is a sign such as `✓`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ListLayout {
    /// `NAME: COMMAND - MARK STATUS`, wrapped to the terminal's width.
    MarkedStatus,
    /// `MARK NAME: COMMAND (TRANSPORT) - STATUS`.
    MarkedName,
    /// `● MARK NAME STATUS`, and below it any reason and then the command.
    Tree,
    /// Columns under a heading that starts with `Name` and has `Status`.
    Table,
}

/// How the time, the level and the server's name stand around the text of a line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LogLayout {
    /// `TIME [NAME] [LEVEL] TEXT`, with the tags in either order and details as Node prints an
    /// object. The server's stderr is mixed in, unmarked.
    Tagged,
    /// `TIME [LEVEL] MARKER"NAME": TEXT`, or JSON objects with a `debug` or an `error` member.
    Debug { marker: &'static str },
    /// `TIME [LEVEL] TEXT` for one server, whose name follows `names_server` on a line of its own.
    Panel { names_server: &'static str },
    /// `TIME [LEVEL] NAME: TEXT`, where the name may be cut to its last letters, or left out.
    SharedPanel {
        /// How the client's own names for servers start.
        name_prefixes: &'static [&'static str],
        /// What it may put before and after any text.
        padding: (&'static str, &'static str),
    },
    /// A terminal that wraps long messages. Stderr is marked with the program's name, which servers
    /// may share.
    WrappedTerminal(Markers),
    /// A terminal that draws a box around its console. Stderr is marked with the server's name.
    BoxedTerminal(Markers),
    /// `TIME [LEVEL] [SOURCE] TEXT {FIELDS}`, where the fields are a JSON object. An error among
    /// them counts as the end of the text.
    Fields(FieldNames),
    /// `timestamp=TIME level=LEVEL run=SESSION message=TEXT NAME=VALUE...`, for all projects. The
    /// text runs from `message=` to the end of the line.
    Pairs {
        /// The names under which one of its own lines gives the server.
        server: &'static [&'static str],
        /// The name under which the start of a session gives the project.
        project: &'static str,
    },
}

/// The fields under which one of the client's own lines may give each of these.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldNames {
    pub server: &'static [&'static str],
    pub error: &'static [&'static str],
    pub stderr: &'static [&'static str],
}

/// What stands before and after the name, in the lines of a terminal that are about a server.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Markers {
    pub stderr: (&'static str, &'static str),
    /// The text of such an entry starts with the marker.
    pub reports: &'static [(&'static str, &'static str)],
    /// Lines about nothing that matters, which would otherwise be taken for more stderr.
    pub chatter: &'static [TextMatch],
}

/// A test of an entry's text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TextMatch {
    Starts(&'static str),
    Contains(&'static str),
    Ends(&'static str),
    StartsAndContains(&'static str, &'static str),
    /// Any text that is logged as an error.
    AnyError,
    Any,
}

/// What an entry says. Where a value is needed, it is what follows the [`TextMatch::Starts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LogMeaning {
    Stderr,
    /// The program and its arguments, unquoted.
    CommandLine,
    /// The program, with `args` and `paths` among the details.
    CommandWithDetails,
    /// A whole message from the client.
    Sent,
    /// A whole message from the server.
    Received,
    /// A message from the client that may be cut short, or only its method and id.
    SentInPart,
    /// The same from the server.
    ReceivedInPart,
    Connected,
    /// The client is still waiting to connect.
    Waiting,
    /// The client stops the server, which is no fault.
    Stopped,
    /// The process has ended with this status.
    ExitStatus,
    Ended,
    /// The same, but only the first clause is about this server. The rest is general advice.
    EndedWithAdvice,
    /// The same, but it is also said after another error, which then matters more.
    EndedUnlessFailed,
    /// It had connected, and has ended.
    Lost,
    Complaint,
    /// A complaint that ends an attempt. After one that worked, it is about the next.
    GaveUp,
    /// It connected, and could not list the tools.
    NoTools,
    SwitchedOff,
    /// The client knows of the server, and says nothing of whether it works.
    Untried,
    Nothing,
}

impl LogFormat {
    /// What a description starts from.
    pub(super) const fn new(layout: LogLayout) -> Self {
        Self {
            layout,
            places: &[],
            config_copies: None,
            own: &[],
            starts: &[],
            sessions: &[],
            meanings: &[],
            closed: &[],
            not_started: &[],
            omits: None,
            status_list: None,
            database: None,
        }
    }
}

impl LogPlace {
    /// Whether an entry of this scope is logged there.
    pub(crate) fn holds(&self, scope: Scope) -> bool {
        self.only_for.is_none_or(|only| only == scope)
    }

    pub(super) const fn new(place: Place) -> Self {
        Self {
            place,
            only_for: None,
            mixes_projects: false,
        }
    }

    pub(super) const fn only_for(self, scope: Scope) -> Self {
        Self {
            only_for: Some(scope),
            ..self
        }
    }

    pub(super) const fn mixing_projects(self) -> Self {
        Self {
            mixes_projects: true,
            ..self
        }
    }
}

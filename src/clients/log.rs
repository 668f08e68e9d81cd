//! The vocabulary in which a client's log is described. `recording/logs/` reads a log by it.

#[derive(Debug)]
pub(crate) struct LogFormat {
    pub layout: LogLayout,
    /// What shows that the client wrote a line. A server's own logger may use the same layout.
    pub own: &'static [TextMatch],
    /// How the client announces that it starts a server. Without any, a failure ends an attempt.
    pub starts: &'static [TextMatch],
    /// What an entry means. The first that fits is taken.
    pub meanings: &'static [(TextMatch, LogMeaning)],
    /// The words by which a complaint says that the process has gone.
    pub closed: &'static [&'static str],
    /// The words by which a complaint says that the process was never started.
    pub not_started: &'static [&'static str],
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
}

/// What stands before and after the name, in the lines of a terminal that are about a server.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Markers {
    pub stderr: (&'static str, &'static str),
    pub failures: &'static [(&'static str, &'static str)],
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
    Complaint,
    Nothing,
}

impl LogFormat {
    /// What a description starts from.
    pub(super) const fn new(layout: LogLayout) -> Self {
        Self {
            layout,
            own: &[],
            starts: &[],
            meanings: &[],
            closed: &[],
            not_started: &[],
        }
    }
}

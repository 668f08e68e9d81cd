//! A correct one-tool MCP server on the official SDK, and a few ways to break it on purpose.

mod batch;
mod echo;
mod http;
mod stdio;

pub(crate) use http::HttpServer;
pub(crate) use stdio::serve_stdio;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub eras: Eras,
    pub fault: Option<Fault>,
}

/// The kinds of client that can connect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Eras {
    /// Only 2026-07-28, which has no `initialize`
    Modern,
    /// Only the revisions up to 2025-11-25
    Legacy,
    /// Every revision
    #[default]
    Dual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Fault {
    /// Print a banner on stdout, unless ECHO_QUIET is set (stdio only)
    StdoutNoise,
    /// List the tool with an invalid input schema
    BadSchema,
    /// Exit at start, unless ECHO_LANGUAGE is set
    Crash,
    /// Keep every reply in a buffer until stdin closes (stdio only)
    NoFlush,
}

impl Fault {
    pub(crate) fn needs_stdio(self) -> bool {
        matches!(self, Self::StdoutNoise | Self::NoFlush)
    }
}

impl Settings {
    /// What the server says as it dies, if it is to crash at start.
    pub(crate) fn crash(self) -> Option<&'static str> {
        if !self.has_fault_unless(Fault::Crash, "ECHO_LANGUAGE") {
            return None;
        }
        Some("Error: the environment variable ECHO_LANGUAGE is not set")
    }

    fn banner(self) -> Option<&'static str> {
        if !self.has_fault_unless(Fault::StdoutNoise, "ECHO_QUIET") {
            return None;
        }
        Some("echo server ready (set ECHO_QUIET=1 to hide this line)\n")
    }

    fn has_fault_unless(self, fault: Fault, variable: &str) -> bool {
        self.fault == Some(fault) && std::env::var_os(variable).is_none_or(|value| value.is_empty())
    }
}

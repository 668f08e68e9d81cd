//! Version 1 of the recording format: one [`Record`] on each line.
//!
//! People keep these files, so these types are not the evidence's own, which may change freely. A
//! member or a [`RecordBody`] may be added, since readers pass over what they do not know.
//! Anything else needs a new version.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::evidence::StartFailure;

pub(crate) const VERSION: u32 = 1;
/// How every record begins.
pub(crate) const FIRST_BYTES: &str = r#"{"mcptriage":"#;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record<E> {
    #[serde(rename = "mcptriage")]
    pub version: u32,
    /// One process, or one HTTP session.
    pub run: String,
    /// Microseconds since the run began.
    pub us: u64,
    /// The HTTP request that this belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exchange: Option<u64>,
    pub event: E,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RecordBody<M = Box<RawValue>> {
    Start(Start),
    Spawned,
    SpawnFailed {
        reason: SpawnReason,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        on_disk: Option<OnDisk>,
        /// Release 0.1.0 stored a finding here, in place of `on_disk`.
        #[serde(default, skip_serializing)]
        obstacle: Option<StartFailure>,
    },
    Message {
        from: Side,
        json: M,
        /// How a call's arguments break the tool's schema.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[serde(rename = "misfits")]
        validation_errors: Vec<String>,
    },
    Malformed {
        from: Side,
        #[serde(rename = "flaw")]
        error: FramingError,
        line: usize,
        text: String,
    },
    /// The newline of an unterminated message came on its own.
    LateNewline,
    OverLimit {
        from: Side,
        limit: Limit,
    },
    Stderr(String),
    Request {
        verb: String,
        url: String,
        headers: Vec<(String, String)>,
    },
    Response {
        status: u16,
        headers: Vec<(String, String)>,
    },
    /// A response's body that held no JSON-RPC message.
    Body(String),
    StreamBegan,
    StreamEnded,
    /// The `endpoint` event of the HTTP+SSE transport.
    Endpoint(String),
    /// The name of an event that carried a message, if it is not `message`.
    MisnamedEvent(String),
    /// An event that lacks its closing blank line.
    UnfinishedEvent(String),
    /// The server could not be reached, or broke off.
    Failed {
        cause: String,
        text: String,
        /// The addresses that were tried.
        addresses: Vec<std::net::SocketAddr>,
        /// The chain that was refused.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        certificates: Vec<StoredCertificate>,
    },
    /// This side ended its stream, or the HTTP exchange.
    Closed(Side),
    /// The client sent this signal.
    Signal(i32),
    Exit(StoredExit),
    /// Nothing has happened, and a reply is still owed.
    Waiting,
    /// Traffic was passed on here, but not recorded.
    Gap,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Start {
    pub name: String,
    /// RFC 3339, in UTC.
    pub time: String,
    /// The release that wrote the run.
    pub release: String,
    /// `linux`, `macos` or `windows`.
    pub os: String,
    /// Whether arguments and results were kept.
    pub payloads: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<StoredProcess>,
}

/// What the client gave a stdio server.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredProcess {
    pub command: Vec<String>,
    pub cwd: String,
    pub path: Option<String>,
    /// Names only.
    pub variables: Vec<String>,
}

/// Why a command cannot be started, as seen while the client's files and `PATH` were there to look
/// at.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OnDisk {
    NoWorkingDirectory {},
    NotFound(Candidates),
    RelativeToOtherDirectory {
        path: String,
    },
    DanglingLink {
        link: String,
        target: String,
        candidates: Candidates,
    },
    Directory {
        path: String,
    },
    NoPermission {
        path: String,
    },
    NoShebang {
        script: String,
        runs_with: Option<String>,
        has_bom: bool,
    },
    CarriageReturn {
        script: String,
        interpreter: String,
    },
    NoInterpreter {
        script: String,
        interpreter: String,
        candidates: Candidates,
    },
}

/// What a program that was not found may have been meant to be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Candidates {
    pub elsewhere: Option<String>,
    pub on_shell_path: bool,
    pub similar: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredCertificate {
    pub subject: String,
    pub issuer: String,
    pub names: Vec<String>,
    pub not_before: jiff::Timestamp,
    pub not_after: jiff::Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    Client,
    Server,
}

/// Declares a stored enum, and its conversions to and from the type that the rest of the program
/// uses.
macro_rules! stored {
    ($name:ident for $live:ty: $($variant:ident),+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum $name { $($variant),+ }

        impl $name {
            pub(crate) fn of(live: $live) -> Option<Self> {
                [$(Self::$variant),+].into_iter().find(|stored| stored.live() == live)
            }

            pub(crate) fn live(self) -> $live {
                match self { $(Self::$variant => <$live>::$variant),+ }
            }
        }
    };
}

stored!(SpawnReason for std::io::ErrorKind:
    NotFound, PermissionDenied, NotADirectory, InvalidInput, Other);
stored!(Limit for crate::base::limits::Limit: MessageSize, MessageValues, JsonDepth);
stored!(FramingError for crate::evidence::FramingError:
    Noise, BrokenJson, ByteOrderMark, NotUtf8, Multiline, Unterminated, LengthHeader, SharedLine);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StoredExit {
    Code(i32),
    Signal(i32),
}

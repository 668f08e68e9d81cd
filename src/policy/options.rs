//! What the user asked a check to do, and what they permitted.

use std::{num::NonZeroU64, sync::Arc, time::Duration};

use serde_json::{Map, Value};
use url::Url;

use super::{
    Baseline,
    load::{LatencyLimit, Pace},
    probes::SdkFaults,
};
use crate::{
    mcp::{
        Era, Operation, OperationKind, Revision, ToolCall, apps::AppPages, requests::Capabilities,
        step::Step,
    },
    session::Lists,
    target::Target,
};

const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub mode: Mode,
    /// Read the listed resources and get the prompts that need no argument, before the operations.
    pub sweep: bool,
    /// What to ask of the server once it is connected, in order. The first failure ends the list.
    pub operations: Vec<Operation>,
    /// How often the whole list is performed, if this is a load test.
    pub repeat: Option<NonZeroU64>,
    /// How many of those rounds are under way at once.
    pub parallel: Option<NonZeroU64>,
    pub pace: Pace,
    pub latency_limits: Vec<LatencyLimit>,
    /// How long to stay connected and idle after the list, before the tools are listed again.
    pub hold: Option<Duration>,
    /// The pages of MCP Apps that are read after the list.
    pub app_pages: AppPages,
    /// Added to the `_meta` of each request after the handshake.
    pub meta: Map<String, Value>,
    /// The folders that the server gets when it asks, in place of the client's own.
    pub roots: Option<Vec<Url>>,
    pub handshake: Option<FixedHandshake>,
    /// Whether the user picked the entry by its name.
    pub is_entry_named: bool,
    pub expect_tools: Vec<String>,
    /// Revisions that the server must speak.
    pub protocols: Vec<Revision>,
    /// The longest wait for one answer, when the user chose it.
    pub timeout: Option<Duration>,
    /// The longest wait for the handshake, when the user gave it a limit of its own.
    pub connect_timeout: Option<Duration>,
    /// One handshake only: no second era, no restart.
    pub quick: bool,
    /// Learn the versions of the runtime and the SDK even when no rule needs them, for a hand-over
    /// report.
    pub learn_versions: bool,
    /// Codes to leave out of the diagnosis. A stop is never left out.
    pub ignore: Vec<String>,
    /// An earlier report to compare the lists with.
    pub baseline: Option<Arc<Baseline>>,
    pub sdk_faults: SdkFaults,
    pub allow: Permissions,
}

/// One way to connect, in place of those that a check would try.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FixedHandshake {
    /// The revision to try first.
    pub revision: Revision,
    /// The era that the server must speak, if the user insists on one.
    pub required_era: Option<Era>,
    pub capabilities: Capabilities,
    pub lists: Lists,
}

/// What kind of investigation was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Check,
    /// A check of a changed target, inside another check. It calls no tool and starts no trial of
    /// its own.
    Trial,
    Conform,
    /// Only runs that a client made are judged. Nothing is started or contacted.
    Analyze,
}

impl Options {
    /// The listed calls of tools.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.operations.iter().filter_map(Operation::tool_call)
    }

    /// The listed operations that come from a test file.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Operation, &Step)> {
        let operations = self.operations.iter();
        operations.filter_map(|operation| Some((operation, operation.step.as_deref()?)))
    }

    /// Whether the question is how the server fares in its client. `inspect` and `conform` ask
    /// about the server alone.
    pub(crate) fn is_about_the_client(&self) -> bool {
        self.mode != Mode::Conform && self.handshake.is_none()
    }

    /// Whether something was asked for that only a running server can show.
    pub(crate) fn needs_a_server(&self) -> bool {
        self.needs_a_session() || !self.expect_tools.is_empty() || !self.protocols.is_empty()
    }

    /// How many operations the list comes to, with its repetitions.
    pub(crate) fn operation_count(&self) -> u64 {
        (self.operations.len() as u64).saturating_mul(self.repeat.map_or(1, NonZeroU64::get))
    }

    /// Whether anything is to be done in a conversation once its lists are read.
    pub(crate) fn needs_a_session(&self) -> bool {
        !self.operations.is_empty() || self.hold.is_some() || self.sweep
    }

    /// The same options, with nothing to do once the lists are read.
    pub(crate) fn without_operations(&self) -> Self {
        Self {
            operations: Vec::new(),
            hold: None,
            sweep: false,
            ..self.clone()
        }
    }

    /// How many rounds of the list are under way at once.
    pub(crate) fn lanes(&self) -> u64 {
        let lanes = self.parallel.min(self.repeat);
        lanes.map_or(1, NonZeroU64::get)
    }

    /// For a load test, how many of its operations ask something of the server.
    pub(crate) fn planned_calls(&self) -> Option<u64> {
        let operations = self.operations.iter();
        let calls =
            operations.filter(|operation| !matches!(operation.kind, OperationKind::Wait(_)));
        Some((calls.count() as u64).saturating_mul(self.repeat?.get()))
    }

    pub(crate) fn required_era(&self) -> Option<Era> {
        self.handshake?.required_era
    }

    /// The longest wait for one answer: the user's choice, or else the client's own limit within
    /// bounds.
    pub(crate) fn timeout_for(&self, target: &Target) -> Duration {
        let client_limit = target
            .start_limit
            .map(|limit| limit.clamp(USUAL_TIMEOUT, LONGEST_TIMEOUT));
        self.timeout.or(client_limit).unwrap_or(USUAL_TIMEOUT)
    }
}

/// Each field lifts one gate. The default permits nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Permissions {
    /// Hosts other than loopback that may be contacted.
    pub hosts: Vec<String>,
    /// A package runner may download an unpinned version.
    pub install: bool,
    /// The named tool may be called although it writes.
    pub write: bool,
    /// The same, for these tools only.
    pub write_tools: Vec<String>,
    /// A call may be sent with arguments that its tool's schema refuses.
    pub invalid_arguments: bool,
    /// Go on past an unstable tool list or a secret in the logs.
    pub keep_going: bool,
    /// Experiments may pass on secrets from the shell that the client withholds.
    pub share_env: bool,
    /// Discovered entries may be started.
    pub discovered: bool,
    /// Configs found in the current project may run commands.
    pub project: bool,
    /// `conform` may send requests that can take an HTTP server down.
    pub risky_probes: bool,
}

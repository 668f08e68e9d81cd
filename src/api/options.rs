//! What a caller expects of a server, and what they permit.

use std::{num::NonZeroU64, path::PathBuf, sync::Arc, time::Duration};

use super::{Error, McpOperation};
use crate::{
    base::limits::LONGEST_WAIT,
    engine::setup,
    mcp::apps::AppPages,
    policy::{Options, Permissions, load::MOST_PARALLEL},
    recording::Starts,
};

/// Lifts one gate. Without it, a check that reaches the gate ends with
/// [`Stopped`](crate::Verdict::Stopped).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Permission {
    /// Contact this host, although it is not this machine, as with `--allow-host`.
    Host(String),
    /// Let `npx`, `uvx` and the like download an unpinned version, as with `--allow-install`.
    Install,
    /// Call the named tools although they write, send, delete or execute, as with `--allow-write`.
    Write,
    /// Go on past an unstable tool list or a secret in the logs, as with `--keep-going`.
    KeepGoing,
    /// Let experiments pass on secrets of this process that the client withholds, as with
    /// `--share-env`.
    ShareEnv,
    /// Let [`conform`](crate::conform) send requests that can take an older HTTP server down, as
    /// with `--yes`.
    RiskyProbes,
}

/// The options of [`check`](crate::check). The default connects, lists the tools, calls none, and
/// permits nothing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CheckOptions {
    common: CommonOptions,
    operations: Vec<McpOperation>,
    repeat: Option<u64>,
    parallel: Option<u64>,
    hold: Option<Duration>,
    sweep: bool,
    quick: bool,
}

/// The options of [`conform`](crate::conform). The default covers every revision that the server
/// speaks.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ConformOptions {
    common: CommonOptions,
}

/// The options of [`analyze`](crate::analyze). The default covers the latest start of each server
/// in the file.
#[derive(Clone, Debug)]
#[must_use]
pub struct AnalyzeOptions {
    common: CommonOptions,
    pub(super) server: Option<String>,
    pub(super) starts: Starts,
}

impl CheckOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an operation. They are performed in order, in one conversation, and the first failure
    /// ends the list.
    pub fn operation(mut self, operation: McpOperation) -> Self {
        self.operations.push(operation);
        self
    }

    /// Adds several operations.
    pub fn operations(mut self, operations: impl IntoIterator<Item = McpOperation>) -> Self {
        self.operations.extend(operations);
        self
    }

    /// Before the operations, reads the listed resources and gets each prompt that needs no
    /// argument, as `--sweep` does.
    pub fn sweep(mut self) -> Self {
        self.sweep = true;
        self
    }

    /// Performs the whole list this many times. Memory does not grow with the number.
    pub fn repeat(mut self, times: u64) -> Self {
        self.repeat = Some(times);
        self
    }

    /// Keeps this many rounds of the list under way at once, in one session. Without
    /// [`repeat`](Self::repeat), there are that many rounds in all.
    pub fn parallel(mut self, rounds: u64) -> Self {
        self.parallel = Some(rounds);
        self
    }

    /// At the end stays connected and idle for this long, and then lists the tools again.
    pub fn hold(mut self, time: Duration) -> Self {
        self.hold = Some(time);
        self
    }

    /// Requires that this tool is listed, and gets past the client's filters.
    pub fn expect_tool(mut self, name: impl Into<String>) -> Self {
        self.common.tools.push(name.into());
        self
    }

    /// Requires that the server speaks this revision, such as `2026-07-28`.
    ///
    /// With several, the operations are performed once in each, unless one of them may write.
    pub fn protocol(mut self, revision: impl Into<String>) -> Self {
        self.common.protocols.push(revision.into());
        self
    }

    /// Sets the longest wait for one answer. The default is 30 seconds, or the client's own limit
    /// up to 120.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.common.timeout = Some(timeout);
        self
    }

    /// Lifts a gate.
    pub fn allow(mut self, permission: Permission) -> Self {
        permission.grant(&mut self.common.allow);
        self
    }

    /// Makes one handshake only: no second era, and no restart.
    pub fn quick(mut self) -> Self {
        self.quick = true;
        self
    }

    /// Leaves out the findings with this code. A stop is never left out.
    pub fn ignore(mut self, code: impl Into<String>) -> Self {
        self.common.ignore.push(code.into());
        self
    }

    /// Compares the tools, prompts and resources with those in an earlier JSON report, and fails if
    /// callers would break.
    pub fn baseline(mut self, report: impl Into<PathBuf>) -> Self {
        self.common.baseline = Some(report.into());
        self
    }

    pub(super) fn resolve(self) -> Result<Options, Error> {
        if self
            .parallel
            .is_some_and(|rounds| !(1..=MOST_PARALLEL).contains(&rounds))
        {
            return Err(Error::input(format!(
                "parallel needs a number from 1 to {MOST_PARALLEL}"
            )));
        }
        if self.hold.is_some_and(|time| time > LONGEST_WAIT) {
            return Err(Error::input("a hold may last a day at most"));
        }
        let repeat = self.repeat.or(self.parallel);
        if repeat.is_some_and(|times| times == 0 || self.operations.is_empty()) {
            return Err(Error::input(
                "repeat needs a number above 0, and an operation to repeat",
            ));
        }
        let operations = self
            .operations
            .into_iter()
            .map(McpOperation::resolve)
            .collect::<Result<_, _>>()?;
        Ok(Options {
            operations,
            repeat: repeat.and_then(NonZeroU64::new),
            parallel: self.parallel.and_then(NonZeroU64::new),
            hold: self.hold,
            sweep: self.sweep,
            quick: self.quick,
            app_pages: AppPages::Served,
            ..self.common.resolve()?
        })
    }
}

impl ConformOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks only the revisions that are named this way, and requires that the server speaks them.
    pub fn protocol(mut self, revision: impl Into<String>) -> Self {
        self.common.protocols.push(revision.into());
        self
    }

    /// Sets the longest wait for one answer, as [`CheckOptions::timeout`] does.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.common.timeout = Some(timeout);
        self
    }

    /// Lifts a gate.
    pub fn allow(mut self, permission: Permission) -> Self {
        permission.grant(&mut self.common.allow);
        self
    }

    /// Leaves out the findings with this code. A stop is never left out.
    pub fn ignore(mut self, code: impl Into<String>) -> Self {
        self.common.ignore.push(code.into());
        self
    }

    pub(super) fn resolve(&self) -> Result<Options, Error> {
        self.common.resolve()
    }
}

impl AnalyzeOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports only on the server with this name.
    pub fn server(mut self, name: impl Into<String>) -> Self {
        self.server = Some(name.into());
        self
    }

    /// Reports on each of a recording's recent starts.
    pub fn all_starts(mut self) -> Self {
        self.starts = Starts::Recent;
        self
    }

    /// Requires that this tool was listed.
    pub fn expect_tool(mut self, name: impl Into<String>) -> Self {
        self.common.tools.push(name.into());
        self
    }

    /// Requires that this revision was agreed. It replaces any that was named before.
    pub fn protocol(mut self, revision: impl Into<String>) -> Self {
        self.common.protocols = vec![revision.into()];
        self
    }

    /// Leaves out the findings with this code. A stop is never left out.
    pub fn ignore(mut self, code: impl Into<String>) -> Self {
        self.common.ignore.push(code.into());
        self
    }

    pub(super) fn resolve(&self) -> Result<Options, Error> {
        self.common.resolve()
    }
}

impl Default for AnalyzeOptions {
    fn default() -> Self {
        Self {
            common: CommonOptions::default(),
            server: None,
            starts: Starts::Latest,
        }
    }
}

impl Permission {
    fn grant(self, allow: &mut Permissions) {
        match self {
            Self::Host(host) => allow.hosts.push(host),
            Self::Install => allow.install = true,
            Self::Write => allow.write = true,
            Self::KeepGoing => allow.keep_going = true,
            Self::ShareEnv => allow.share_env = true,
            Self::RiskyProbes => allow.risky_probes = true,
        }
    }
}

/// The options of all three functions, as they were given.
#[derive(Clone, Debug, Default)]
struct CommonOptions {
    tools: Vec<String>,
    protocols: Vec<String>,
    timeout: Option<Duration>,
    ignore: Vec<String>,
    baseline: Option<PathBuf>,
    allow: Permissions,
}

impl CommonOptions {
    fn resolve(&self) -> Result<Options, Error> {
        if self
            .timeout
            .is_some_and(|timeout| timeout.is_zero() || timeout > LONGEST_WAIT)
        {
            return Err(Error::input(
                "the timeout must be above 0, and at most a day",
            ));
        }
        let mut options = Options {
            expect_tools: self.tools.clone(),
            timeout: self.timeout,
            allow: self.allow.clone(),
            ..Options::default()
        };
        for revision in &self.protocols {
            options.protocols.push(
                revision
                    .parse()
                    .map_err(|why| Error::input(format!("protocol: {why}")))?,
            );
        }
        for code in &self.ignore {
            options.ignore.push(
                setup::parse_code(code).map_err(|why| Error::input(format!("ignore: {why}")))?,
            );
        }
        if let Some(file) = &self.baseline {
            options.baseline = Some(Arc::new(setup::read_baseline(file).map_err(Error::input)?));
        }
        Ok(options)
    }
}

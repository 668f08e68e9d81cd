//! How a client speaks MCP, and how strict it is with a server.

use super::{Lapse, Quirk};
use crate::mcp::{self, Revision, Sdk, requests::Capabilities};

#[derive(Debug)]
pub(crate) struct ProtocolBehavior {
    /// The release that was run to confirm all this. `None` if it comes from reading alone.
    pub confirmed: Option<&'static str>,
    /// `None` unless earlier releases are known to differ.
    pub releases: Option<Releases>,
    /// The official SDK that it reads messages with. `None` if that is not known, or none.
    pub sdk: Option<Sdk>,
    pub probes: Probes,
    /// The revision that its `initialize` asks for.
    pub asks: Revision,
    /// The newest legacy revision that it accepts in reply.
    pub accepts_up_to: Revision,
    /// Whether its era rests on more than a guess. If not, a mismatch is only a warning.
    pub era_is_known: bool,
    pub first_id: Option<i64>,
    pub declares: Capabilities,
    /// The lists that it asks for if the server declares them, in order. Last come those that it
    /// reads only on demand.
    pub lists: &'static [&'static str],
    pub list_params: ListParams,
    /// Whether it sends `subscriptions/listen` before its lists, to a modern server that announces
    /// changes.
    pub subscribes: bool,
    /// Whether it answers `roots/list` with the project's folder.
    pub shares_project: bool,
    pub puts_up_with: &'static [Lapse],
    pub fails_on: &'static [Lapse],
    /// The setting that raises its start-up limit, if there is one.
    pub start_limit_setting: Option<&'static str>,
    /// The setting that keeps it from probing, if there is one.
    pub one_era_setting: Option<&'static str>,
    pub opt_in: Option<OptIn>,
    pub quirks: &'static [Quirk],
}

/// How a client behaves with an entry whose `field` has `value`.
#[derive(Debug)]
pub(crate) struct OptIn {
    pub field: &'static str,
    pub value: &'static str,
    pub behavior: &'static ProtocolBehavior,
}

/// Where a client tries `server/discover` before it falls back to `initialize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Probes {
    Never,
    OverStdio,
    Always,
}

/// The `params` with which a client asks for the first page of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListParams {
    Empty,
    Omitted,
    /// A `_meta` with a `progressToken`.
    ProgressToken,
}

/// How to tell which release is installed, and what the earlier ones do.
#[derive(Debug)]
pub(crate) struct Releases {
    /// The client's program, as it is found on the `PATH`.
    pub program: &'static str,
    /// Its package on npm.
    pub package: &'static str,
    /// Oldest first, each with the major and minor number of the last release seen to behave so.
    pub earlier: &'static [([u64; 2], ProtocolBehavior)],
}

/// The release of a client that is on this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Release(pub [u64; 3]);

impl ProtocolBehavior {
    /// A client that is taken to open with `initialize`, for want of evidence either way.
    pub(crate) const ASSUMED: Self = Self {
        confirmed: None,
        releases: None,
        sdk: None,
        probes: Probes::Never,
        asks: Revision::NEWEST_LEGACY,
        accepts_up_to: Revision::NEWEST_LEGACY,
        era_is_known: false,
        first_id: None,
        declares: Capabilities::Plain,
        lists: Self::EVERY_LIST,
        list_params: ListParams::Empty,
        subscribes: false,
        shares_project: false,
        puts_up_with: &[],
        fails_on: &[],
        start_limit_setting: None,
        one_era_setting: None,
        opt_in: None,
        quirks: &[],
    };

    pub(crate) const EVERY_LIST: &[&str] = &[
        mcp::TOOLS_LIST,
        "resources/list",
        "resources/templates/list",
        "prompts/list",
    ];

    /// What `release` does. With none, that is what the confirmed one does.
    pub(crate) fn of(&self, release: Option<Release>) -> &Self {
        let (Some(releases), Some(Release([major, minor, _]))) = (&self.releases, release) else {
            return self;
        };
        let mut earlier = releases.earlier.iter();
        let found = earlier.find(|(last, _)| [major, minor] <= *last);
        found.map_or(self, |(_, behavior)| behavior)
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self([major, minor, patch]) = self;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

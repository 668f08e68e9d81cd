//! Each client's config files, launch rules and limits, as dated data. Nothing here starts anything.

pub mod tool_limits;

use crate::{evidence::Evidence, mcp::Revision};

#[derive(Debug)]
pub struct Profile {
    /// As `--client` takes it.
    pub id: &'static str,
    pub name: &'static str,
    pub manners: Manners,
}

/// How a client speaks MCP.
#[derive(Debug)]
pub struct Manners {
    /// Whether it tries `server/discover` before it falls back to `initialize`.
    pub probes: bool,
    /// The revision that its `initialize` asks for.
    pub asks: Revision,
    /// The newest legacy revision that it accepts in reply.
    pub accepts_up_to: Revision,
    /// Whether its era rests on more than a guess. If not, a mismatch is only a warning.
    pub era_is_known: bool,
    pub first_id: Option<i64>,
    /// Whether it declares elicitation modes, which older servers refuse.
    pub declares_elicitation: bool,
    /// The setting that raises its start-up limit, if there is one.
    pub start_limit_setting: Option<&'static str>,
}

pub static PROFILES: &[&Profile] = &[];

/// An edit of a config file's text.
#[derive(Clone, Debug, PartialEq)]
pub struct ConfigChange {}

impl ConfigChange {
    /// Reads the target and the config facts again, from the edited text.
    pub fn apply(&self, _evidence: &mut Evidence) {}
}

//! What each client and model API accepts in a tool.

mod data;
mod naming;

pub use data::CONSUMERS;
pub use naming::{Naming, Odd, Overflow};

use crate::schema::Kind;

/// Something that reads tool definitions: a client, an SDK that clients are built on, or a model API.
#[derive(Debug)]
pub struct Consumer {
    /// For a client, the id of its profile.
    pub id: &'static str,
    pub name: &'static str,
    pub source: &'static str,
    /// The model APIs to which it passes tools, under its own names for them.
    pub apis: &'static [&'static str],
    pub naming: Naming,
    pub schemas: &'static [(Kind, Reaction)],
    pub tools: Option<(usize, Reaction)>,
    /// How many pages of `tools/list` it reads.
    pub pages: Option<(usize, Reaction)>,
    pub description_chars: Option<(usize, Reaction)>,
    /// The size of an `inputSchema`, as compact JSON.
    pub schema_bytes: Option<(usize, Reaction)>,
    pub result_chars: Option<(usize, Reaction)>,
    /// How long it waits for a call by default.
    pub call_seconds: Option<u64>,
}

/// What a consumer does with something that it cannot take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reaction {
    pub effect: Effect,
    pub basis: Basis,
    /// Completes a sentence that starts with the consumer's name.
    pub does: &'static str,
}

/// From most to least harmful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Every request to the model fails, or the whole tool list does.
    Fails,
    /// The tool is left out.
    Dropped,
    /// The tool is listed, but calls to it fail.
    Uncallable,
    /// The model sees less of the tool than its author wrote.
    Degraded,
    Renamed,
}

/// How well a reaction is known, from best to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// From the vendor's documentation or source. Only this can give an error.
    Documented,
    /// From logs and error messages that users published.
    Observed,
    /// Observed, but only in some builds or with some models.
    Occasional,
    /// Second-hand.
    Unconfirmed,
}

pub fn find(id: &str) -> Option<&'static Consumer> {
    CONSUMERS.iter().find(|consumer| consumer.id == id)
}

impl Effect {
    pub fn word(self) -> &'static str {
        match self {
            Self::Fails => "fails",
            Self::Dropped => "dropped",
            Self::Uncallable => "uncallable",
            Self::Degraded => "degraded",
            Self::Renamed => "renamed",
        }
    }

    /// Whether the tool cannot be used at all.
    pub fn is_fatal(self) -> bool {
        self <= Self::Uncallable
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_client_and_every_api_that_it_names_has_limits() {
        for profile in crate::clients::PROFILES {
            let consumer = find(profile.id).expect(profile.id);
            assert!(consumer.apis.iter().all(|api| find(api).is_some()), "{}", profile.id);
        }
    }

    #[test]
    fn clients_rename_tools_in_their_own_ways() {
        let long = "x".repeat(70);
        for (client, server, tool, expected) in [
            ("claude-desktop", "my files", "files.read", "files.read".to_owned()),
            ("claude-code", "my files", "files.read", "mcp__my_files__files_read".to_owned()),
            ("vscode", "A Very Long Server", "files.read", "mcp_a_very_long_s_files_read".to_owned()),
            ("vscode", "s", &long, format!("mcp_s_{}", "x".repeat(58))),
            ("gemini-cli", "s", "files.read", "mcp_s_files.read".to_owned()),
            ("gemini-cli", "s", &long, format!("mcp_s_{}...{}", "x".repeat(24), "x".repeat(30))),
            ("cline", "s", &long, format!("s__{}_00000000", "x".repeat(52))),
            ("opencode", "s", "東京", "s___".to_owned()),
        ] {
            assert_eq!(find(client).unwrap().naming.apply(server, tool), expected, "{client}");
        }
    }
}

//! The tools, prompts and resources that an earlier JSON report lists.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{mcp::List, target::Target};

#[derive(Debug, Deserialize)]
pub(crate) struct Baseline {
    schema_version: u32,
    #[serde(default)]
    brief: bool,
    servers: Vec<Saved>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Saved {
    name: String,
    /// Absent when that check never got the whole list.
    tool_definitions: Option<Entries>,
    /// The same for each other list, by its member. Release 0.1.0 saved none.
    other_definitions: Option<HashMap<String, Option<Entries>>>,
}

type Entries = Vec<Box<RawValue>>;

impl Baseline {
    pub(crate) fn parse(report: &str) -> Result<Self, String> {
        let baseline: Self = serde_json::from_str(report)
            .map_err(|error| format!("it is not a JSON report of mcptriage: {error}"))?;
        if baseline.schema_version != 1 {
            return Err(format!(
                "its schema_version is {}, and only 1 can be read",
                baseline.schema_version
            ));
        }
        if baseline.brief {
            return Err(
                "it was written with --brief, which leaves out the tools; write it with \
                 --format json alone"
                    .to_owned(),
            );
        }
        if baseline
            .servers
            .iter()
            .all(|server| server.tool_definitions.is_none())
        {
            return Err("the check that wrote it did not get as far as a list of tools".to_owned());
        }
        Ok(baseline)
    }

    /// What `target` listed. A command or a URL has no lasting name, so it matches a report's only
    /// server.
    pub(crate) fn server(&self, target: &Target) -> Option<&Saved> {
        let is_only = self.servers.len() == 1 && target.origin.is_none();
        self.servers
            .iter()
            .filter(|server| is_only || server.name == target.name)
            .find(|server| server.tool_definitions.is_some())
    }
}

impl Saved {
    pub(crate) fn tools(&self) -> &[Box<RawValue>] {
        self.tool_definitions.as_deref().unwrap_or_default()
    }

    /// `None` if the report does not say what was in `list`.
    pub(crate) fn entries(&self, list: List) -> Option<&[Box<RawValue>]> {
        let others = self.other_definitions.as_ref()?;
        others.get(list.member)?.as_deref()
    }

    /// Whether a release wrote it that saved no other list.
    pub(crate) fn is_of_tools_only(&self) -> bool {
        self.other_definitions.is_none()
    }
}

//! The tools that an earlier JSON report lists.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::target::Target;

#[derive(Debug, Deserialize)]
pub(crate) struct Baseline {
    schema_version: u32,
    #[serde(default)]
    brief: bool,
    servers: Vec<Saved>,
}

#[derive(Debug, Deserialize)]
struct Saved {
    name: String,
    /// Absent when that check never got the whole list.
    tool_definitions: Option<Vec<Box<RawValue>>>,
}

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

    /// The tools that `target` had. A command or a URL has no lasting name, so it matches a
    /// report's only server.
    pub(crate) fn tools_of(&self, target: &Target) -> Option<&[Box<RawValue>]> {
        let is_only = self.servers.len() == 1 && target.origin.is_none();
        self.servers
            .iter()
            .filter(|server| is_only || server.name == target.name)
            .find_map(|server| server.tool_definitions.as_deref())
    }
}

//! The drafts of JSON Schema.

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SchemaDialect {
    Draft4,
    Draft6,
    Draft7,
    Draft2019,
    /// What MCP assumes of a schema that names none.
    #[default]
    Draft2020,
}

impl SchemaDialect {
    /// The dialect that `$schema` names, if it is a known one.
    pub(crate) fn declared(schema: &Value) -> Option<Self> {
        let (_, address) = schema["$schema"].as_str()?.split_once("://")?;
        match address
            .strip_prefix("json-schema.org/")?
            .trim_end_matches('#')
        {
            "draft-04/schema" => Some(Self::Draft4),
            "draft-06/schema" => Some(Self::Draft6),
            "draft-07/schema" => Some(Self::Draft7),
            "draft/2019-09/schema" => Some(Self::Draft2019),
            "draft/2020-12/schema" => Some(Self::Draft2020),
            _ => None,
        }
    }
}

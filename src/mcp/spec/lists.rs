//! The pages of the four lists, and their entries.

use serde_json::Value;

use super::common::{ANNOTATED, LABELS, META, RESOURCE, STRINGS};
use crate::mcp::{Era, Sdks, shape::*};

const CURSOR: Member = optional("nextCursor", STRING);

/// A page holds its tools as text. Each is checked when it is first read: see [`ToolBreaches`].
pub(super) const TOOLS: Shape = object(&[required("tools", array(&ANY)), CURSOR]);
pub(super) const RESOURCES: Shape = object(&[required("resources", array(&RESOURCE)), CURSOR]);
pub(super) const TEMPLATES: Shape =
    object(&[required("resourceTemplates", array(&TEMPLATE)), CURSOR]);
pub(super) const PROMPTS: Shape = object(&[required("prompts", array(&PROMPT)), CURSOR]);

const TEMPLATE: Shape = extend(
    &[LABELS, ANNOTATED],
    &[
        required("uriTemplate", STRING),
        optional("mimeType", STRING),
    ],
);

const PROMPT: Shape = extend(&[LABELS], &[optional("arguments", array(&ARGUMENT)), META]);

const ARGUMENT: Shape = object(&[
    required("name", STRING),
    optional("title", STRING.read_by(Sdks::PYTHON.and(Sdks::RUST))),
    optional("description", STRING),
    optional("required", BOOLEAN),
]);

/// How a tool's entry differs from its shape, in either era.
#[derive(Debug)]
pub(crate) struct ToolBreaches {
    shared: Breaches,
    legacy: Breaches,
    modern: Breaches,
}

impl ToolBreaches {
    pub(crate) fn of(tool: &Value) -> Self {
        Self {
            shared: TOOL.check(tool, Sdks::ALL),
            legacy: LEGACY_TOOL.check(tool, Sdks::speaking(Era::Legacy)),
            modern: MODERN_TOOL.check(tool, Sdks::speaking(Era::Modern)),
        }
    }

    pub(crate) fn in_era(&self, era: Era) -> impl Iterator<Item = &Breach> {
        let own = match era {
            Era::Legacy => &self.legacy,
            Era::Modern => &self.modern,
        };
        self.shared.iter().chain(own.iter())
    }
}

pub(super) const TOOL: Shape = extend(&[LABELS], &[optional("annotations", HINTS), META]);

const HINTS: Shape = object(&[
    optional("title", STRING),
    optional("readOnlyHint", BOOLEAN),
    optional("destructiveHint", BOOLEAN),
    optional("idempotentHint", BOOLEAN),
    optional("openWorldHint", BOOLEAN),
]);

const LEGACY_TOOL: Shape = object(&[
    required("inputSchema", LEGACY_SCHEMA),
    optional("outputSchema", LEGACY_SCHEMA),
    optional("execution", EXECUTION.read_by(BUT_RUST)),
]);

const MODERN_TOOL: Shape = object(&[
    required("inputSchema", object(&[DIALECT, ROOT_TYPE])),
    optional("outputSchema", object(&[DIALECT])),
    optional("execution", EXECUTION.read_by(Sdks::PYTHON)),
]);

const EXECUTION: Shape = object(&[optional(
    "taskSupport",
    word(&["forbidden", "optional", "required"]),
)]);

/// The Rust SDK takes any object as a schema.
const BUT_RUST: Sdks = Sdks::ALL.without(Sdks::RUST);

const ROOT_TYPE: Member = required("type", word(&["object"]).read_by(BUT_RUST));
const DIALECT: Member = optional("$schema", STRING.read_by(BUT_RUST));

const LEGACY_SCHEMA: Shape = object(&[
    ROOT_TYPE,
    optional("$schema", STRING.read_by(Sdks::PYTHON)),
    optional("properties", map(&PROPERTY).read_by(BUT_RUST)),
    optional("required", STRINGS.read_by(BUT_RUST)),
]);

const PROPERTY: Shape = OBJECT
    .read_by(Sdks::TYPESCRIPT_1.and(Sdks::PYTHON))
    .tolerating(&[
        (Sdks::TYPESCRIPT_1, Value::is_array),
        (Sdks::PYTHON, Value::is_boolean),
    ]);

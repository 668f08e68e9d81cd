//! The results of `initialize` and `server/discover`.

use serde_json::Value;

use super::common::{IMPLEMENTATION, STRINGS};
use crate::mcp::{Sdks, shape::*};

pub(super) const INITIALIZE: Shape = object(&[
    required("protocolVersion", STRING),
    required("capabilities", capabilities(&[optional("tasks", TASKS)])),
    required("serverInfo", IMPLEMENTATION),
    optional("instructions", STRING),
]);

pub(super) const DISCOVER: Shape = object(&[
    required("supportedVersions", STRINGS),
    required(
        "capabilities",
        capabilities(&[optional("tasks", TASKS.read_by(Sdks::PYTHON))]),
    ),
    optional("instructions", STRING),
]);

const fn capabilities(of_era: &'static [Member]) -> Shape {
    extend(&[CAPABILITIES], of_era)
}

const CAPABILITIES: &[Member] = &[
    optional("tools", object(&[LIST_CHANGED])),
    optional("prompts", object(&[LIST_CHANGED])),
    optional(
        "resources",
        object(&[LIST_CHANGED, optional("subscribe", BOOLEAN)]),
    ),
    optional("logging", SETTINGS),
    optional("completions", SETTINGS),
    optional("experimental", map(&SETTINGS)),
    optional("extensions", map(&SETTINGS)),
];

const LIST_CHANGED: Member = optional("listChanged", BOOLEAN);

/// TypeScript 1.x tests these with `typeof`, to which an array is an object.
const SETTINGS: Shape = OBJECT.tolerating(&[(Sdks::TYPESCRIPT_1, Value::is_array)]);

const TASKS: Shape = object(&[
    optional("list", SETTINGS),
    optional("cancel", SETTINGS),
    optional(
        "requests",
        object(&[optional("tools", object(&[optional("call", SETTINGS)]))]),
    ),
])
.read_by(Sdks::ALL.without(Sdks::RUST));

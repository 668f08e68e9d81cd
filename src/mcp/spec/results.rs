//! Which shape a result must have, and those of calls, reads and prompts.

use serde_json::Value;

use super::{
    common::{ID, IMPLEMENTATION, ROLE, STRINGS, not_negative},
    content::{BLOCK, CONTENTS},
    handshake, lists,
    unasked::INPUT_REQUEST,
};
use crate::mcp::{self, Era, List, Sdks, shape::*};

/// How `result` differs from what a request with `method` must get in `era`.
pub(crate) fn of_result(method: &str, era: Era, result: &Value) -> Breaches {
    let readers = Sdks::speaking(era);
    let body = interim(method, era, result).or_else(|| body(method, era));
    if !result.is_object() {
        return body.unwrap_or(&OBJECT).check_as("result", result, readers);
    }
    let shapes = frame(method, era, result).iter().chain(body);
    shapes
        .flat_map(|shape| shape.check(result, readers))
        .collect()
}

/// The members that a result has because of its era.
fn frame(method: &str, era: Era, result: &Value) -> &'static [Shape] {
    match (era, method) {
        (Era::Legacy, _) => &[LEGACY],
        (Era::Modern, mcp::DISCOVER) => &[MODERN, DISCOVERY],
        _ if interim(method, era, result).is_some() => &[MODERN],
        (_, mcp::RESOURCES_READ) => &[MODERN, COMPLETE, CACHEABLE_READ],
        _ if List::of(method).is_some() => &[MODERN, COMPLETE, CACHEABLE],
        _ => &[MODERN, COMPLETE],
    }
}

fn body(method: &str, era: Era) -> Option<&'static Shape> {
    Some(match (method, era) {
        (mcp::INITIALIZE, _) => &handshake::INITIALIZE,
        (mcp::DISCOVER, _) => &handshake::DISCOVER,
        (mcp::TOOLS_LIST, _) => &lists::TOOLS,
        ("resources/list", _) => &lists::RESOURCES,
        ("resources/templates/list", _) => &lists::TEMPLATES,
        ("prompts/list", _) => &lists::PROMPTS,
        (mcp::TOOLS_CALL, Era::Legacy) => &LEGACY_CALL,
        (mcp::TOOLS_CALL, Era::Modern) => &MODERN_CALL,
        (mcp::RESOURCES_READ, _) => &READ,
        (mcp::PROMPTS_GET, _) => &PROMPT,
        ("completion/complete", _) => &COMPLETION,
        ("tasks/get" | "tasks/cancel", Era::Legacy) => &LEGACY_TASK,
        ("tasks/get", Era::Modern) => &MODERN_TASK,
        (method, Era::Legacy) if mcp::LEGACY_ONLY.contains(&method) => &EMPTY,
        _ => return None,
    })
}

/// The shape of a result that stands in for the answer, if this is one.
fn interim(method: &str, era: Era, result: &Value) -> Option<&'static Shape> {
    match (era, method, result["resultType"].as_str()) {
        (
            Era::Modern,
            mcp::TOOLS_CALL | mcp::RESOURCES_READ | mcp::PROMPTS_GET,
            Some("input_required"),
        ) => Some(&INPUT_REQUIRED),
        (Era::Modern, mcp::TOOLS_CALL, Some("task")) => Some(&MODERN_TASK),
        (Era::Legacy, mcp::TOOLS_CALL, _) if mcp::result::is_legacy_task(result) => Some(&STARTED),
        _ => None,
    }
}

const LEGACY: Shape = object(&[optional("_meta", LEGACY_META)]);

const LEGACY_META: Shape = object(&[
    optional("progressToken", ID.read_by(Sdks::TYPESCRIPT)),
    optional(
        "io.modelcontextprotocol/related-task",
        object(&[required("taskId", STRING)]).read_by(Sdks::TYPESCRIPT),
    ),
]);

/// The server's name is only for display, so the SDKs drop one that is malformed.
const MODERN: Shape = object(&[optional(
    "_meta",
    object(&[optional(
        mcp::META_SERVER,
        IMPLEMENTATION.read_by(Sdks::NONE),
    )]),
)]);

const RESULT_TYPE: Shape = word(&["complete"]);
const TTL: Shape = INTEGER.demanding(&[
    not_negative(Sdks::TYPESCRIPT),
    Demand {
        by: Sdks::TYPESCRIPT,
        wanted: "below 2^53, the limit of JavaScript's whole numbers",
        test: |ttl| ttl.as_f64().is_some_and(|ttl| ttl < 2_f64.powi(53)),
    },
]);
const SCOPE: Shape = word(&["private", "public"]);

const COMPLETE: Shape = object(&[new_in_era(
    "resultType",
    RESULT_TYPE.tolerating(&[(Sdks::PYTHON.and(Sdks::RUST), Value::is_string)]),
)]);

const CACHEABLE: Shape = object(&[new_in_era("ttlMs", TTL), new_in_era("cacheScope", SCOPE)]);

const CACHEABLE_READ: Shape = object(&[
    new_in_era("ttlMs", TTL).defaulted_by(Sdks::PYTHON.and(Sdks::RUST)),
    new_in_era("cacheScope", SCOPE).defaulted_by(Sdks::PYTHON.and(Sdks::RUST)),
]);

/// Rust reads both eras with one type, in which such a member is optional.
const fn new_in_era(name: &'static str, shape: Shape) -> Member {
    required(name, shape)
        .defaulted_by(Sdks::RUST)
        .null_refused_by(Sdks::ALL.without(Sdks::RUST))
}

/// The SDKs are lax about the first reply, since a refusal would send them back to `initialize`.
const DISCOVERY: Shape = object(&[
    required(
        "resultType",
        RESULT_TYPE.tolerating(&[(Sdks::ALL, Value::is_string)]),
    )
    .defaulted_by(Sdks::PYTHON),
    required("ttlMs", INTEGER.demanding(&[not_negative(Sdks::RUST)])).defaulted_by(Sdks::PYTHON),
    required("cacheScope", SCOPE).defaulted_by(Sdks::PYTHON),
])
.read_by(Sdks::PYTHON.and(Sdks::RUST));

const EMPTY: Shape = closed(Sdks::TYPESCRIPT, &[optional("_meta", ANY)]);

const IS_ERROR: Member =
    optional("isError", BOOLEAN).null_refused_by(Sdks::ALL.without(Sdks::RUST));

const LEGACY_CALL: Shape = object(&[
    required("content", array(&BLOCK)).defaulted_by(Sdks::TYPESCRIPT.and(Sdks::RUST)),
    optional(
        "structuredContent",
        OBJECT.read_by(Sdks::ALL.without(Sdks::RUST)),
    ),
    IS_ERROR,
]);

const MODERN_CALL: Shape = object(&[
    required("content", array(&BLOCK)).defaulted_by(Sdks::RUST),
    optional("structuredContent", ANY),
    IS_ERROR,
]);

const READ: Shape = object(&[required("contents", array(&CONTENTS))]);

const PROMPT: Shape = object(&[
    required("messages", array(&MESSAGE)),
    optional("description", STRING),
]);

const MESSAGE: Shape = object(&[required("role", ROLE), required("content", BLOCK)]);

const COMPLETION: Shape = object(&[required(
    "completion",
    object(&[
        required("values", COMPLETIONS),
        optional("total", INTEGER),
        optional("hasMore", BOOLEAN),
    ]),
)]);

const COMPLETIONS: Shape = STRINGS.demanding(&[Demand {
    by: Sdks::TYPESCRIPT,
    wanted: "a list of 100 at most",
    test: |values| values.get(100).is_none(),
}]);

/// It must ask for something, or else give a state to come back with.
const INPUT_REQUIRED: Shape = choice(|result| {
    let requests = result["inputRequests"].as_object();
    if requests.is_some_and(|requests| !requests.is_empty()) {
        &ASKING
    } else {
        &DEFERRING
    }
});

const INPUT_REQUESTS: Member = optional("inputRequests", map(&INPUT_REQUEST));
const ASKING: Shape = object(&[
    INPUT_REQUESTS,
    optional("requestState", STRING.read_by(Sdks::PYTHON.and(Sdks::RUST))),
]);
const DEFERRING: Shape = object(&[
    INPUT_REQUESTS.null_refused_by(Sdks::NONE),
    required("requestState", STRING),
]);

const STARTED: Shape = object(&[required("task", LEGACY_TASK)]);

const TASK: &[Member] = &[
    required("taskId", STRING),
    required(
        "status",
        word(&[
            "working",
            "input_required",
            "completed",
            "failed",
            "cancelled",
        ]),
    ),
    required("createdAt", STRING),
    required("lastUpdatedAt", STRING),
    optional("statusMessage", STRING),
];

const LIFETIME: Shape = scalar("a number or null", |ttl| ttl.is_number() || ttl.is_null());

pub(super) const LEGACY_TASK: Shape = extend(
    &[TASK],
    &[required("ttl", LIFETIME), optional("pollInterval", NUMBER)],
);

/// Tasks are an extension in this era, and of the SDKs' own clients only Rust's has it.
const MODERN_TASK: Shape = extend(
    &[TASK],
    &[
        required("ttlMs", LIFETIME).defaulted_by(Sdks::RUST),
        optional("pollIntervalMs", NUMBER),
    ],
)
.read_by(Sdks::RUST);

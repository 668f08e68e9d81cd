//! What a server sends of its own accord: notifications, and requests for input.

use super::{
    common::{ID, PRIORITY, ROLE, STRINGS},
    content::BLOCK,
    envelope::UNASKED,
    formats::is_url,
    lists::TOOL,
    results::LEGACY_TASK,
};
use crate::mcp::{Era, Message, Sdks, shape::*};

/// How a server's request or notification differs from its shape.
pub(crate) fn of_unasked(message: &Message, era: Era) -> Breaches {
    let readers = Sdks::speaking(era);
    let mut breaches = UNASKED.check(message.json(), readers);
    if let Some(shape) = params(message, era)
        && breaches.iter().all(|breach| breach.path != "params")
    {
        breaches.extend(shape.check_as("params", message.params(), readers));
    }
    breaches
}

fn params(message: &Message, era: Era) -> Option<&'static Shape> {
    Some(match (message.method()?, era) {
        ("notifications/progress", _) => &PROGRESS,
        ("notifications/message", _) => &LOG,
        ("notifications/cancelled", _) => &CANCELLED,
        ("notifications/resources/updated", _) => &UPDATED,
        ("notifications/tasks/status", Era::Legacy) => &LEGACY_TASK,
        ("notifications/elicitation/complete", Era::Legacy) => &ELICITED,
        ("notifications/subscriptions/acknowledged", Era::Modern) => &ACKNOWLEDGED,
        ("sampling/createMessage", Era::Legacy) => &SAMPLING,
        ("elicitation/create", Era::Legacy) if message.params()["mode"] == "url" => &LEGACY_VISIT,
        ("elicitation/create", Era::Legacy) => &FORM,
        _ => return None,
    })
}

const PROGRESS: Shape = object(&[
    required("progressToken", ID),
    required("progress", NUMBER),
    optional("total", NUMBER),
    optional("message", STRING),
]);

#[rustfmt::skip]
const LEVEL: Shape = word(&[
    "debug", "info", "notice", "warning", "error", "critical", "alert", "emergency",
]);

const LOG: Shape = object(&[
    required("level", LEVEL),
    required("data", ANY),
    optional("logger", STRING),
]);

const CANCELLED: Shape = object(&[optional("requestId", ID), optional("reason", STRING)]);
const UPDATED: Shape = object(&[required("uri", STRING)]);
const ELICITED: Shape = object(&[required("elicitationId", STRING)]);

const ACKNOWLEDGED: Shape = object(&[required(
    "notifications",
    object(&[
        optional("toolsListChanged", BOOLEAN),
        optional("promptsListChanged", BOOLEAN),
        optional("resourcesListChanged", BOOLEAN),
        optional("resourceSubscriptions", STRINGS),
    ]),
)]);

/// A request inside an `input_required` result.
pub(super) const INPUT_REQUEST: Shape = choice(|request| match request["method"].as_str() {
    Some("elicitation/create") if request["params"]["mode"] == "url" => &ASK_TO_VISIT,
    Some("elicitation/create") => &ASK_TO_FILL_IN,
    Some("sampling/createMessage") => &ASK_TO_SAMPLE,
    _ => &OTHER_REQUEST,
});

const ASK_TO_VISIT: Shape = object(&[required("params", object(VISIT))]);
const ASK_TO_FILL_IN: Shape = object(&[required("params", FORM)]);
const ASK_TO_SAMPLE: Shape = object(&[required("params", SAMPLING)]);
const OTHER_REQUEST: Shape = object(&[required(
    "method",
    word(&["elicitation/create", "sampling/createMessage", "roots/list"]),
)]);

const VISIT: &[Member] = &[required("message", STRING), required("url", URL)];
const LEGACY_VISIT: Shape = extend(&[VISIT], &[required("elicitationId", STRING)]);

const URL: Shape = STRING.demanding(&[Demand {
    by: Sdks::TYPESCRIPT,
    wanted: "an absolute URL",
    test: is_url,
}]);

const FORM: Shape = object(&[
    optional("mode", word(&["form", "url"])).null_refused_by(Sdks::ALL.without(Sdks::RUST)),
    required("message", STRING),
    required("requestedSchema", FORM_SCHEMA),
]);

const FORM_SCHEMA: Shape = object(&[
    required("type", word(&["object"])),
    required("properties", map(&FIELD)),
    optional("required", STRINGS),
]);

/// A form is flat. Python leaves its fields to the application.
const FIELD: Shape = choice(|field| match field["type"].as_str() {
    Some("string") if field.get("enum").or(field.get("oneOf")).is_some() => &ONE_CHOICE,
    Some("string") => &TEXT_FIELD,
    Some("number" | "integer") => &NUMBER_FIELD,
    Some("boolean") => &CHECKBOX,
    Some("array") => &MANY_CHOICES,
    _ => &UNKNOWN_FIELD,
})
.read_by(Sdks::ALL.without(Sdks::PYTHON));

const CAPTIONS: &[Member] = &[optional("title", STRING), optional("description", STRING)];
const ONE_CHOICE: Shape = extend(&[CAPTIONS], &[optional("default", STRING)]);
const CHECKBOX: Shape = extend(&[CAPTIONS], &[optional("default", BOOLEAN)]);

const TEXT_FIELD: Shape = extend(
    &[CAPTIONS],
    &[
        optional("default", STRING),
        optional("format", word(&["email", "uri", "date", "date-time"])),
        optional("minLength", NUMBER),
        optional("maxLength", NUMBER),
    ],
);

const NUMBER_FIELD: Shape = extend(
    &[CAPTIONS],
    &[
        optional("default", NUMBER),
        optional("minimum", NUMBER),
        optional("maximum", NUMBER),
    ],
);

const MANY_CHOICES: Shape = extend(
    &[CAPTIONS],
    &[
        optional("default", STRINGS),
        required("items", OPTIONS),
        optional("minItems", NUMBER),
        optional("maxItems", NUMBER),
    ],
);

const OPTIONS: Shape = choice(|items| match items.get("anyOf") {
    Some(_) if items.get("enum").is_none() => &TITLED_OPTIONS,
    _ => &PLAIN_OPTIONS,
});

const PLAIN_OPTIONS: Shape = object(&[
    required("type", word(&["string"])),
    required("enum", STRINGS),
]);

const TITLED_OPTIONS: Shape = object(&[required("anyOf", array(&TITLED_OPTION))]);
const TITLED_OPTION: Shape = object(&[required("const", STRING), required("title", STRING)]);

const UNKNOWN_FIELD: Shape = object(&[required(
    "type",
    word(&["string", "number", "integer", "boolean", "array"]),
)]);

const SAMPLING: Shape = object(&[
    required("messages", array(&SAMPLING_MESSAGE)),
    required("maxTokens", INTEGER),
    optional("systemPrompt", STRING),
    optional(
        "includeContext",
        word(&["none", "thisServer", "allServers"]),
    ),
    optional("temperature", NUMBER),
    optional("stopSequences", STRINGS),
    optional("metadata", OBJECT),
    optional("modelPreferences", PREFERENCES),
    optional("tools", array(&TOOL)),
    optional("toolChoice", OBJECT),
]);

const PREFERENCES: Shape = object(&[
    optional("hints", array(&object(&[optional("name", STRING)]))),
    optional("costPriority", PRIORITY),
    optional("speedPriority", PRIORITY),
    optional("intelligencePriority", PRIORITY),
]);

const SAMPLING_MESSAGE: Shape = object(&[required("role", ROLE), required("content", SAMPLED)]);

const SAMPLED: Shape = choice(|content| match content.as_array() {
    Some(_) => &SAMPLED_BLOCKS,
    None => &SAMPLED_BLOCK,
});

const SAMPLED_BLOCKS: Shape = array(&SAMPLED_BLOCK);
const SAMPLED_BLOCK: Shape = choice(|block| match block["type"].as_str() {
    Some("text" | "image" | "audio") => &BLOCK,
    Some("tool_use") => &TOOL_USE,
    Some("tool_result") => &TOOL_RESULT,
    _ => &UNKNOWN_SAMPLED,
});

const TOOL_USE: Shape = object(&[
    required("id", STRING),
    required("name", STRING),
    required("input", OBJECT),
]);

const TOOL_RESULT: Shape = object(&[
    required("toolUseId", STRING),
    optional("content", array(&BLOCK)),
]);

const UNKNOWN_SAMPLED: Shape = object(&[required(
    "type",
    word(&["text", "image", "audio", "tool_use", "tool_result"]),
)]);

//! JSON-RPC's own members. Ids are compared elsewhere, with those of the requests.

use serde_json::Value;

use super::common::ID;
use crate::mcp::{Era, Message, Sdks, shape::*};

pub(crate) fn of_response(response: &Message, era: Era) -> Breaches {
    let json = response.json();
    let shape = match (&json["result"], &json["error"]) {
        (_, Value::Null) => &SUCCESS,
        (Value::Null, _) => &FAILURE,
        _ => &BOTH,
    };
    shape.check(json, Sdks::speaking(era))
}

const VERSION: Member = required("jsonrpc", word(&["2.0"]));
const ANY_ID: Member = optional("id", ANY);
/// Only as `null` can it get this far.
const LEFT_OUT: Shape = scalar("left out", |_| false);

const SUCCESS: Shape = closed(
    Sdks::TYPESCRIPT,
    &[
        VERSION,
        ANY_ID,
        required("result", ANY),
        optional("error", LEFT_OUT),
    ],
);

const FAILURE: Shape = closed(
    Sdks::TYPESCRIPT,
    &[
        VERSION,
        ANY_ID,
        required("error", ERROR),
        optional("result", LEFT_OUT),
    ],
);

const BOTH: Shape = object(&[
    VERSION,
    optional("error", scalar("left out beside a `result`", |_| false)),
]);

const ERROR: Shape = object(&[required("code", INTEGER), required("message", STRING)]);

/// A request or a notification.
pub(super) const UNASKED: Shape = closed(
    Sdks::TYPESCRIPT,
    &[
        VERSION,
        optional("id", ID),
        required("method", STRING),
        optional("params", object(&[optional("_meta", OBJECT)])),
    ],
);

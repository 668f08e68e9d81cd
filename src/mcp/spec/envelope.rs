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
const NO_METHOD: Member = left_out("method");

/// A member that makes it another kind of message. Only Python overlooks one that is `null`.
const fn left_out(name: &'static str) -> Member {
    optional(name, scalar("left out", |_| false)).null_refused_by(Sdks::ALL.without(Sdks::PYTHON))
}

const SUCCESS: Shape = closed(
    Sdks::TYPESCRIPT,
    &[
        VERSION,
        ANY_ID,
        required("result", ANY),
        left_out("error"),
        NO_METHOD,
    ],
);

const FAILURE: Shape = closed(
    Sdks::TYPESCRIPT,
    &[
        VERSION,
        ANY_ID,
        required("error", ERROR),
        left_out("result"),
        NO_METHOD,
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

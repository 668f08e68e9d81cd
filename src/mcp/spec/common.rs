//! The parts that many messages share.

use serde_json::Value;

use super::formats::is_timestamp;
use crate::{
    mcp::{Sdks, shape::*},
    schema::is_integer,
};

/// A request's id, or a progress token.
pub(super) const ID: Shape = scalar("a string or a whole number", |id| {
    id.is_string() || is_integer(id)
});
pub(super) const STRINGS: Shape = array(&STRING);
pub(super) const ROLE: Shape = word(&["user", "assistant"]);

pub(super) const META: Member = optional("_meta", OBJECT);

/// What everything with a name has.
pub(super) const LABELS: &[Member] = &[
    required("name", STRING),
    optional("title", STRING),
    optional("description", STRING),
    optional("icons", array(&ICON)),
];

const ICON: Shape = object(&[
    required("src", STRING),
    optional("mimeType", STRING),
    optional("sizes", STRINGS),
    optional("theme", word(&["light", "dark"])),
]);

pub(super) const IMPLEMENTATION: Shape = extend(
    &[LABELS],
    &[required("version", STRING), optional("websiteUrl", STRING)],
);

/// What resources and blocks of content have.
pub(super) const ANNOTATED: &[Member] = &[optional("annotations", ANNOTATIONS), META];

const ANNOTATIONS: Shape = object(&[
    optional("audience", array(&ROLE)),
    optional("priority", PRIORITY),
    optional("lastModified", TIMESTAMP),
]);

pub(super) const PRIORITY: Shape = NUMBER.demanding(&[Demand {
    by: Sdks::ALL.without(Sdks::RUST),
    wanted: "a number from 0 to 1",
    test: |number| number.as_f64().is_some_and(|n| (0.0..=1.0).contains(&n)),
}]);

const TIMESTAMP: Shape = STRING.demanding(&[Demand {
    by: Sdks::TYPESCRIPT,
    wanted: "a time with its zone, such as 2026-01-12T15:00:58Z",
    test: is_timestamp,
}]);

pub(super) const RESOURCE: Shape = extend(
    &[LABELS, ANNOTATED],
    &[
        required("uri", STRING),
        optional("mimeType", STRING),
        optional("size", SIZE),
    ],
);

const SIZE: Shape = NUMBER.demanding(&[
    Demand {
        by: Sdks::PYTHON.and(Sdks::RUST),
        wanted: "a whole number",
        test: is_integer,
    },
    not_negative(Sdks::RUST),
]);

pub(super) const fn not_negative(by: Sdks) -> Demand {
    Demand {
        by,
        wanted: "0 or more",
        test: |number: &Value| number.as_f64().is_some_and(|n| n >= 0.0),
    }
}

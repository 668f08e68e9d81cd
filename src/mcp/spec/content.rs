//! Blocks of content, and the contents of a resource.

use super::{
    common::{ANNOTATED, META, RESOURCE},
    formats::is_base64,
};
use crate::mcp::{Sdks, shape::*};

pub(super) const BLOCK: Shape = choice(|block| match block["type"].as_str() {
    Some("text") => &TEXT,
    Some("image" | "audio") => &MEDIA,
    Some("resource_link") => &RESOURCE,
    Some("resource") => &EMBEDDED,
    _ => &UNKNOWN_BLOCK,
});

const TEXT: Shape = extend(&[ANNOTATED], &[required("text", STRING)]);
const MEDIA: Shape = extend(
    &[ANNOTATED],
    &[required("data", BASE64), required("mimeType", STRING)],
);
const EMBEDDED: Shape = extend(&[ANNOTATED], &[required("resource", CONTENTS)]);
const UNKNOWN_BLOCK: Shape = object(&[required(
    "type",
    word(&["text", "image", "audio", "resource_link", "resource"]),
)]);

/// The SDKs try it as text, and then as a blob. Whichever fits, the other member is not looked at.
pub(super) const CONTENTS: Shape = choice(|contents| {
    if contents["text"].is_string() || contents.get("blob").is_none() {
        &TEXT_CONTENTS
    } else {
        &BLOB_CONTENTS
    }
});

const ADDRESSED: &[Member] = &[required("uri", STRING), optional("mimeType", STRING), META];
const TEXT_CONTENTS: Shape = extend(&[ADDRESSED], &[required("text", BODY)]);
const BLOB_CONTENTS: Shape = extend(&[ADDRESSED], &[required("blob", BASE64)]);
const BODY: Shape = scalar("a string (binary data goes in `blob`)", |text| {
    text.is_string()
});

const BASE64: Shape = STRING.demanding(&[Demand {
    by: Sdks::TYPESCRIPT,
    wanted: "plain base64, with `+` and `/` and no `data:` prefix",
    test: is_base64,
}]);

//! Escapes for half of a character, such as `\ud83d` alone. JavaScript writes one for a string that
//! was cut in the middle of an emoji, and reads it back. The Python and Rust SDKs cannot.

use super::{
    Sdks,
    shape::{Breach, Came},
};

const ESCAPE_LENGTH: usize = "\\ud83d".len();

/// The breach of a message with this JSON in it, if that has such an escape.
pub(super) fn breach(json: &str) -> Option<Breach> {
    lone_escapes(json).next().map(|_| Breach {
        path: "result".to_owned(),
        wanted: "valid Unicode".to_owned(),
        came: Came::Wrong("text in which a character, such as an emoji, was cut in two".to_owned()),
        refused_by: Sdks::PYTHON.and(Sdks::RUST),
    })
}

/// `json` with the replacement character for each such escape. `None` if it has none.
pub(super) fn replaced(json: &str) -> Option<String> {
    let mut replaced = None;
    for at in lone_escapes(json) {
        let text = replaced.get_or_insert_with(|| json.to_owned());
        text.replace_range(at..at + ESCAPE_LENGTH, "\\ufffd");
    }
    replaced
}

/// Where each of them starts.
fn lone_escapes(json: &str) -> impl Iterator<Item = usize> {
    let mut read_to = 0;
    memchr::memchr_iter(b'\\', json.as_bytes()).filter(move |&at| {
        if at < read_to {
            return false;
        }
        let next = at + ESCAPE_LENGTH;
        let (end, is_lone) = match code_unit(json, at) {
            Some(0xD800..=0xDBFF) if matches!(code_unit(json, next), Some(0xDC00..=0xDFFF)) => {
                (next + ESCAPE_LENGTH, false)
            }
            Some(0xD800..=0xDFFF) => (next, true),
            _ => (at + "\\n".len(), false),
        };
        read_to = end;
        is_lone
    })
}

fn code_unit(json: &str, at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok()
}

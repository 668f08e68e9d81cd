//! Tells which events are alike to the rules, so that a few of them can stand for all.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    mem::discriminant,
};

use http::header::CONTENT_TYPE;

use crate::{
    evidence::{
        Event, Note,
        http::HttpEvent,
        summary::{BREACHES, CHECKED},
    },
    mcp::{self, Message, json::Members},
};

/// A number that is the same for a request and all that came of it as for any others like them.
/// `detail` is whatever else they must have in common.
pub(crate) fn kind_of<'a>(events: impl Iterator<Item = &'a Event>, detail: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    for event in events.take(8) {
        hash_event(event, &mut hasher);
    }
    detail.hash(&mut hasher);
    hasher.finish()
}

fn hash_event(event: &Event, hasher: &mut impl Hasher) {
    discriminant(event).hash(hasher);
    match event {
        Event::Sent(message) | Event::Received(message) => hash_message(message, hasher),
        Event::Malformed(malformed) | Event::Noted(Note::ClientMalformed(malformed)) => {
            discriminant(&malformed.error).hash(hasher)
        }
        Event::Http(HttpEvent::Response { status, headers }) => {
            (status, headers.get(CONTENT_TYPE)).hash(hasher)
        }
        Event::Http(other) => discriminant(other).hash(hasher),
        // Times and ids make each complaint differ a little from the last.
        Event::Noted(Note::Complaint(line)) => {
            let letters = line.chars().filter(|c| c.is_alphabetic());
            letters.take(60).for_each(|letter| letter.hash(hasher))
        }
        Event::Noted(note) => discriminant(note).hash(hasher),
        _ => {}
    }
}

fn hash_message(message: &Message, hasher: &mut impl Hasher) {
    message.text().contains(mcp::ECHO_MARKER).hash(hasher);
    if !message.is_response() {
        let name = message.params().at("name").as_str();
        return (message.method(), name, discriminant(&message.era())).hash(hasher);
    }
    let result = message.json().at("result");
    let meta = result.at("_meta");
    let fits_schema = meta.at(CHECKED).at("misfits").as_array().map(Vec::is_empty);
    let outcome = (
        message.error_code(),
        result.at("isError") == true,
        fits_schema,
        meta.member(BREACHES).is_some(),
    );
    outcome.hash(hasher);
}

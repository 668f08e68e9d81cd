//! Tells which events are alike to the rules, so that a few of them can stand for all.

use crate::{
    evidence::{
        Event, Note,
        http::HttpEvent,
        summary::{BREACHES, CHECKED},
    },
    mcp,
};

/// A name that is the same for a request and all that came of it as for any others like them.
pub(crate) fn kind_of<'a>(events: impl Iterator<Item = &'a Event>) -> String {
    let traits: Vec<String> = events.take(8).map(trait_of).collect();
    traits.join(" ")
}

fn trait_of(event: &Event) -> String {
    match event {
        Event::Sent(message) | Event::Received(message) => {
            let name = message.params()["name"].as_str();
            let result = &message.json()["result"];
            let is_echo = message.text().contains(mcp::ECHO_MARKER);
            let fits_schema = result["_meta"][CHECKED]["misfits"]
                .as_array()
                .map(Vec::is_empty);
            let outcome = (
                message.error_code(),
                result["isError"] == true,
                is_echo,
                fits_schema,
                result["_meta"].get(BREACHES).is_some(),
            );
            format!("{:?}{name:?}{}{outcome:?}", message.method(), message.era())
        }
        Event::Malformed(malformed) | Event::Noted(Note::ClientMalformed(malformed)) => {
            format!("{:?}", malformed.error)
        }
        Event::Http(HttpEvent::Response { status, .. }) => status.to_string(),
        // Times and ids make each complaint differ a little from the last.
        Event::Noted(Note::Complaint(line)) => line
            .chars()
            .filter(|c| c.is_alphabetic())
            .take(60)
            .collect(),
        Event::Noted(note) => format!("note {:?}", std::mem::discriminant(note)),
        other => format!("{:?}", std::mem::discriminant(other)),
    }
}

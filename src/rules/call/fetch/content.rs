//! A resource or a prompt that has a sound shape, and cannot be what its author meant.

use std::{collections::HashMap, hash::Hash};

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{grouped, judged};
use crate::{
    evidence::{
        Exchange,
        fetch::{Fetch, Subject},
    },
    mcp::{List, Operation, result},
    rules::{Finding, Findings, View},
};

rules! {
    /// A resource was read, and the reply is not what was asked for or listed. It is empty, has
    /// another URI or MIME type, or holds something that its type rules out, such as a PNG in
    /// `text` or broken JSON. Clients pass it on as it is, or drop it.
    ///
    /// Return the URI of the request, the type of the list, and binary data as base64 in `blob`.
    RESOURCE_CONTENT = "resource-content", Call, "A resource is not what it is said to be",
        spec!("server/resources#resource-contents"),
        owner: Server;

    /// A prompt came with no message, with a placeholder that was never filled in, or with what a
    /// language prints for an object or a promise. The model gets that in place of the prompt.
    ///
    /// Put each argument's value into the text, await the result, and return at least one message.
    PROMPT_CONTENT = "prompt-content", Call, "A prompt is empty or unfinished",
        spec!("server/prompts#getting-a-prompt"),
        owner: Server;
}

/// How JavaScript and Python print what was not awaited or not serialized.
const UNSERIALIZED: [&str; 4] = [
    "[object Object]",
    "[object Promise]",
    "<coroutine object ",
    "<generator object ",
];

/// Binary types, each with the bytes that its files start with.
const SIGNATURES: [(&str, &[u8]); 5] = [
    ("image/png", b"\x89PNG"),
    ("image/jpeg", b"\xff\xd8\xff"),
    ("image/gif", b"GIF8"),
    ("image/webp", b"RIFF"),
    ("application/gzip", b"\x1f\x8b"),
];

/// What is wrong, as the end of a sentence, then the evidence and the fix.
type Flaw = (&'static str, String, &'static str);

pub(crate) fn check(view: &View, found: &mut Findings) {
    let mut fetches = judged(view).peekable();
    if fetches.peek().is_none() {
        return;
    }
    let listed_types: HashMap<&str, &str> = view
        .entries_of(List::RESOURCES.method)
        .filter_map(|entry| Some((entry["uri"].as_str()?, entry["mimeType"].as_str()?)))
        .collect();
    let faults = fetches.filter_map(|fetch| Some((fetch, judge(view, &fetch, &listed_types)?)));
    found.extend(grouped(view, faults.collect()));
}

/// All that [`check`] reads of one result, so that a sample of many has each of its flaws.
pub(crate) fn kind<'a>(operation: &Operation, last: &Exchange<'a>) -> Option<impl Hash + use<'a>> {
    let (subject, result) = (Subject::of(operation)?, last.result()?);
    let flaw = match subject {
        Subject::Resource(uri) => of_resource(uri, None, result),
        Subject::Prompt(_) => None,
    };
    Some((
        flaw.or_else(|| unserialized(result)).map(|flaw| flaw.0),
        result["contents"][0]["mimeType"].as_str(),
        result["messages"].as_array().map(Vec::is_empty),
        // It may be a placeholder.
        result::shows(result, "{"),
    ))
}

fn judge(view: &View, fetch: &Fetch, listed_types: &HashMap<&str, &str>) -> Option<Finding> {
    // A result of another shape is for the protocol's rules.
    let is_sound = fetch.last.breaches().refused_by().is_empty();
    let result = fetch.result().filter(|_| is_sound)?;
    let (rule, flaw) = match fetch.subject {
        Subject::Resource(uri) => {
            let listed_type = listed_types.get(uri).copied();
            (&RESOURCE_CONTENT, of_resource(uri, listed_type, result))
        }
        Subject::Prompt(name) => (&PROMPT_CONTENT, of_prompt(view, name, fetch, result)),
    };
    let (what, evidence, fix) = flaw.or_else(|| unserialized(result))?;
    let finding = rule.warning(format!("{} {what}", fetch.subject.describe()));
    Some(finding.evidence(evidence).fix(fix))
}

fn of_resource(uri: &str, listed_type: Option<&str>, result: &Value) -> Option<Flaw> {
    let items = result["contents"].as_array()?;
    let own = items.iter().find(|item| is_same_uri(uri_of(item), uri));
    let flaw = match (own, items.as_slice()) {
        (_, []) if listed_type != Some("inode/directory") => Some((
            "came with no content",
            "resources/read: `contents` is empty".to_owned(),
            "Return an item with its `text` or `blob`, or an error if it does not exist",
        )),
        // A folder or a query may be answered with its members.
        (None, [only]) if is_folder_of(uri, uri_of(only)) => None,
        (None, [only]) => Some(other_uri(only)),
        (Some(own), _) => listed_type.and_then(|listed| other_type(own, listed)),
        (None, _) => None,
    };
    flaw.or_else(|| items.iter().find_map(against_type))
}

fn uri_of(item: &Value) -> &str {
    item["uri"].as_str().unwrap_or_default()
}

/// An SDK's URL parser may change the case, the escapes and a last slash, or drop the fragment.
fn is_same_uri(one: &str, other: &str) -> bool {
    plain(one) == plain(other)
}

fn is_folder_of(folder: &str, member: &str) -> bool {
    let path = folder.split('?').next().unwrap_or(folder);
    plain(member).starts_with(&plain(path))
}

fn plain(uri: &str) -> String {
    let (uri, _fragment) = uri.split_once('#').unwrap_or((uri, ""));
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    decoded.trim_end_matches('/').to_lowercase()
}

fn other_uri(item: &Value) -> Flaw {
    (
        "came under another URI",
        format!("resources/read: its only item is `{}`", uri_of(item)),
        "Give the item the `uri` of the request, since a client may look for that one",
    )
}

fn other_type(item: &Value, listed: &str) -> Option<Flaw> {
    let came = item["mimeType"].as_str()?;
    (essence(came) != essence(listed)).then(|| {
        (
            "came with another type than is listed",
            format!("resources/list says `{listed}`, and resources/read says `{came}`"),
            "Give the same `mimeType` in the list and in the content",
        )
    })
}

/// A MIME type without its parameters.
fn essence(mime_type: &str) -> String {
    let essence = mime_type.split(';').next().unwrap_or(mime_type);
    essence.trim().to_lowercase()
}

fn against_type(item: &Value) -> Option<Flaw> {
    let mime_type = essence(item["mimeType"].as_str()?);
    let signature = SIGNATURES.iter().find(|(binary, _)| *binary == mime_type);
    match (item["text"].as_str(), signature) {
        (Some(_), Some(_)) => Some((
            "has binary data in `text`",
            format!("resources/read: an item of type `{mime_type}` has `text`, and not `blob`"),
            "Return its bytes as base64 in `blob`",
        )),
        (Some(text), None) if mime_type == "application/json" => {
            let error = serde_json::from_str::<IgnoredAny>(text.trim_start_matches('\u{feff}'));
            let error = error.err()?;
            let (line, column) = (error.line(), error.column());
            Some((
                "is said to be JSON, but is not",
                format!(
                    "resources/read: its text stops being JSON at line {line}, column {column}"
                ),
                "Serialize it with `JSON.stringify` or `json.dumps`, or correct its `mimeType`",
            ))
        }
        (None, Some((_, start))) => {
            let head = BASE64_STANDARD
                .decode(item["blob"].as_str()?.get(..8)?)
                .ok()?;
            (!head.starts_with(start)).then(|| {
                (
                    "is not of the type that it gives",
                    format!("resources/read: its `blob` does not start as `{mime_type}` does"),
                    "Read the file as bytes and encode it once, or correct its `mimeType`",
                )
            })
        }
        _ => None,
    }
}

fn of_prompt(view: &View, name: &str, fetch: &Fetch, result: &Value) -> Option<Flaw> {
    if result["messages"].as_array()?.is_empty() {
        return Some((
            "came with no message",
            "prompts/get: `messages` is empty".to_owned(),
            "Return at least one message",
        ));
    }
    let given = &fetch.last.request.params()["arguments"];
    let placeholder = view.prompt(name)?.arguments().find_map(|argument| {
        let placeholder = format!("{{{}}}", argument.name);
        // A prompt that has the value too may be teaching the model a format.
        let is_filled = result::shows(result, given[argument.name].as_str()?);
        (!is_filled && result::shows(result, &placeholder)).then_some(placeholder)
    })?;
    Some((
        "has a placeholder that was not filled in",
        format!("prompts/get: its text has `{placeholder}`, and not that argument's value"),
        "Put the value into the text: use an f-string in Python, or backticks in JavaScript",
    ))
}

fn unserialized(result: &Value) -> Option<Flaw> {
    let printed = UNSERIALIZED
        .iter()
        .find(|printed| result::shown_texts(result).any(|text| text.starts_with(**printed)))?;
    Some((
        "holds an object that was never made into text",
        format!("its text starts with `{}`", printed.trim_end()),
        "Await the value, and serialize it",
    ))
}

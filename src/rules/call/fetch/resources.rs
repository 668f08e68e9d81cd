//! A resource that the server does not give.

use url::Url;

use super::{grouped, judged, refusal::Refusal};
use crate::{
    base::wording::{closest, list},
    evidence::{
        fetch::{Fetch, Subject},
        oauth::mentions,
    },
    mcp::{self, List, Message},
    rules::{Finding, Findings, Severity, View, complaint::Trouble},
};

rules! {
    /// The server lists no resource with this URI, and refused to read it. URIs are compared letter
    /// for letter, and a template has to be filled in.
    ///
    /// Use a URI as `resources/list` spells it, or one that fits a listed template.
    RESOURCE_NOT_FOUND = "resource-not-found", Call, "The server has no such resource",
        spec!("server/resources#error-handling"),
        owner: User, rank: Symptom;

    /// The server offers a resource, and answers `resources/read` of it with an error. A user who
    /// picks it in a client gets that error, or nothing. It is a warning for an `http` or `https`
    /// URI in a sweep, since a client may fetch that by itself.
    ///
    /// The evidence has the server's own words. Make the handler serve each URI that is listed, or
    /// leave the resource out of the list.
    RESOURCE_UNREADABLE = "resource-unreadable", Call, "A resource cannot be read",
        spec!("server/resources#reading-resources"),
        owner: Server, rank: Symptom;
}

const UNKNOWN: &[&str] = &[
    "not found",
    "unknown resource",
    "unknown uri",
    "no such resource",
    "invalid uri",
    "invalid url",
    "unsupported uri",
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    let faults = judged(view).filter_map(|fetch| {
        let Subject::Resource(uri) = fetch.subject else {
            return None;
        };
        let refusal = Refusal::of(view, &fetch)?;
        let is_listed = fetch.is_swept || view.entry(List::RESOURCES, uri).is_some();
        let finding = if !is_listed && is_unknown(view, &fetch, &refusal.reply) {
            not_found(view, uri).evidence(fetch.last.describe())
        } else {
            let finding = unreadable(&fetch, is_listed, &refusal.words());
            refusal.add_to(finding, view, &fetch)
        };
        Some((fetch, finding))
    });
    found.extend(grouped(view, faults.collect()));
}

/// Whether the refusal of a URI that is not listed is for that very reason.
fn is_unknown(view: &View, fetch: &Fetch, words: &str) -> bool {
    let uri = fetch.subject.key();
    match error_code(fetch) {
        _ if !view.declares("resources") || uri.contains('{') => true,
        Some(mcp::METHOD_NOT_FOUND) => false,
        _ if says_unknown(fetch, words) => true,
        _ => view.template_for(uri).is_none() && meant(view, uri).is_some(),
    }
}

fn says_unknown(fetch: &Fetch, words: &str) -> bool {
    let codes = [mcp::RESOURCE_NOT_FOUND, mcp::INVALID_PARAMS];
    error_code(fetch).is_some_and(|code| codes.contains(&code))
        || mentions(words, UNKNOWN) && Trouble::of(words).is_none()
}

fn error_code(fetch: &Fetch) -> Option<i64> {
    fetch.last.reply.and_then(Message::error_code)
}

fn meant<'a>(view: &View<'a>, uri: &str) -> Option<&'a str> {
    // A client's menu shows the name, which is easily taken for the URI.
    let mut resources = view.entries_of(List::RESOURCES.method);
    let named = resources.find(|resource| resource["name"] == uri);
    named
        .and_then(|resource| resource["uri"].as_str())
        .or_else(|| closest(uri, view.keys_of(List::RESOURCES)))
}

fn not_found(view: &View, uri: &str) -> Finding {
    let finding = RESOURCE_NOT_FOUND.error(format!("the server has no resource `{uri}`"));
    if !view.declares("resources") {
        return finding
            .evidence("the handshake declares no `resources` capability")
            .fix("Check that this is the right server. In your own, declare `resources`");
    }
    let fix = match (meant(view, uri), view.template_for(uri)) {
        _ if uri.contains('{') => "Put a value in place of each `{...}` of the template".to_owned(),
        (Some(meant), _) => format!("Write `{meant}` instead"),
        (None, Some(template)) => {
            format!("It fits the template `{template}`, so give that a value which exists")
        }
        (None, None) => "Use a listed URI, or one that fits a listed template".to_owned(),
    };
    let listed = [List::RESOURCES, List::TEMPLATES].map(|kind| {
        let entries = view.whole_list(kind).filter(|it| !it.is_empty())?;
        let keys = entries.iter().filter_map(|entry| entry[kind.key].as_str());
        let keys = list(keys.map(|key| format!("`{key}`")));
        Some(format!("{} has {keys}", kind.method))
    });
    finding
        .evidence_lines(listed.into_iter().flatten())
        .fix(fix)
}

fn unreadable(fetch: &Fetch, is_listed: bool, words: &str) -> Finding {
    let uri = fetch.subject.key();
    let message = if is_listed {
        format!("`{uri}` is listed, but cannot be read")
    } else {
        format!("`{uri}` cannot be read")
    };
    let is_on_the_web = uri.starts_with("https://") || uri.starts_with("http://");
    let severity = if fetch.is_swept && is_on_the_web {
        Severity::Warning
    } else {
        Severity::Error
    };
    let finding = RESOURCE_UNREADABLE.finding(severity, message);
    finding.fix(fix_for(fetch, words))
}

fn fix_for(fetch: &Fetch, words: &str) -> String {
    let uri = fetch.subject.key();
    let fix = match (error_code(fetch), Trouble::of(words)) {
        (Some(mcp::METHOD_NOT_FOUND), _) => "Add a handler for `resources/read`",
        (_, Some(Trouble::Missing)) => {
            "Have the handler open its file by a path that does not depend on the working \
             directory, and list only what exists"
        }
        (_, Some(Trouble::Forbidden)) => "Let the server's user read it, or do not list it",
        // The SDKs parse the URI of a request, and look for what comes of that.
        _ if says_unknown(fetch, words) => match Url::parse(uri) {
            Err(_) => "Give the resource a whole URI, with a scheme such as `file://`",
            Ok(parsed) if parsed.as_str() != uri => {
                return format!(
                    "Register it as `{parsed}`, which is what a URL parser makes of it"
                );
            }
            Ok(_) => "Make the `resources/read` handler serve each URI that `resources/list` gives",
        },
        _ if fetch.is_swept => "Make the handler return the resource, or leave it out of the list",
        _ => {
            "Add `--sweep`. If only this resource fails, the fault is in its \
             handler, and otherwise in the server's settings"
        }
    };
    fix.to_owned()
}

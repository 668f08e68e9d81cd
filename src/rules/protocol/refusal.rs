//! How much it matters that some SDKs refuse a message or a document, and how to say who does.

use crate::{
    base::wording,
    clients::PROFILES,
    mcp::Sdks,
    rules::{Severity, View},
};

/// An error if the user's client is built on one of `refusers`. With no client, or one whose SDK is
/// not known, it is an error if all of `panel` refuse. Anything less is a warning.
pub(crate) fn severity(view: &View, refusers: Sdks, panel: Sdks) -> Severity {
    let own = view.target.client.and_then(|client| client.behavior.sdk);
    if refusers.includes(own.map_or(panel, Sdks::of)) {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// A line of evidence, with what follows for the user's client, or else for those that we know.
pub(crate) fn describe(view: &View, refusers: Sdks) -> String {
    if refusers.is_empty() {
        return "the official SDKs put up with it, but it breaks the specification".to_owned();
    }
    let by_sdks = format!("refused by {}", refusers.describe());
    let own = view.target.client;
    match own.and_then(|client| Some((client.name, client.behavior.sdk?))) {
        Some((name, sdk)) if refusers.contains(sdk) => format!("{by_sdks}, and so by {name}"),
        Some((name, _)) => format!("{by_sdks}, but not by {name}"),
        None => {
            let built_on_them = PROFILES.iter().filter(|client| {
                client
                    .behavior
                    .sdk
                    .is_some_and(|sdk| refusers.contains(sdk))
            });
            match wording::list(built_on_them.map(|client| client.name)).as_str() {
                "" => by_sdks,
                clients => format!("{by_sdks}, and so by {clients}"),
            }
        }
    }
}

/// `clients refuse`, `some clients refuse` or `the specification forbids`.
pub(crate) fn objection(severity: Severity, refusers: Sdks) -> &'static str {
    match severity {
        Severity::Error => "clients refuse",
        _ if refusers.is_empty() => "the specification does not allow",
        _ => "some clients refuse",
    }
}

//! How much it matters that some SDKs refuse a message or a document, and how to say who does.

use crate::{
    base::wording,
    clients::{Lapse, PROFILES},
    mcp::{
        self, List, Sdk, Sdks,
        shape::{Breach, Came},
    },
    rules::{Severity, View},
};

/// An error if the user's client is built on one of `refusers`. With no client, or one whose SDK is
/// not known, it is an error if all of `panel` refuse. Anything less is a warning.
pub(crate) fn severity(view: &View, refusers: Sdks, panel: Sdks) -> Severity {
    if refusers.includes(own_sdk(view).map_or(panel, Sdks::of)) {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// Whether the user's client mends or skips this `breach` of a result, whatever SDKs do with it.
pub(crate) fn is_excused(view: &View, method: &str, breach: &Breach) -> bool {
    let path = breach.path.as_str();
    let is_hint = ["ttlMs", "cacheScope", "resultType"].contains(&path);
    let is_null = breach.came == Came::NeedlessNull;
    let lacks_hint = List::of(method).is_some() && is_hint && breach.came == Came::Nothing;
    let is_in_output = path.starts_with("outputSchema.") || is_null && path == "outputSchema";
    let member = path.split(['.', '[']).next().unwrap_or(path);
    let only_describes = ["title", "description", "annotations"].contains(&member);
    let excuses = [
        (Lapse::NullMember, is_null),
        (
            Lapse::NullInToolList,
            is_null && !is_hint && method == mcp::TOOLS_LIST,
        ),
        (Lapse::NoCacheHints, lacks_hint),
        (Lapse::MisshapenOutputSchema, is_in_output),
        (Lapse::MisshapenIdentity, member == "serverInfo"),
        (
            Lapse::MisshapenTool,
            method == mcp::TOOLS_LIST && only_describes,
        ),
        (Lapse::MisshapenIcons, member == "icons"),
    ];
    excuses
        .into_iter()
        .any(|(lapse, applies)| applies && view.lets_pass(lapse))
}

pub(crate) fn own_sdk(view: &View) -> Option<Sdk> {
    view.target.behavior()?.sdk
}

/// As [`describe`], for a fault of which `severity` says whether the user's client gets past it.
pub(crate) fn describe_at(view: &View, refusers: Sdks, severity: Severity) -> String {
    let is_built_on_one = own_sdk(view).is_some_and(|own| refusers.contains(own));
    match view.target.client {
        Some(client) if is_built_on_one && severity != Severity::Error => {
            format!(
                "refused by {}, but {} gets past it",
                refusers.describe(),
                client.name
            )
        }
        _ => describe(view, refusers),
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

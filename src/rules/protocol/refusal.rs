//! How much it matters that some SDKs refuse a message or a document, and how to say who does.

use crate::{
    base::wording,
    clients::{Lapse, PROFILES, ProtocolBehavior},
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

/// Whether the user's client mends or skips this `breach` of a reply, whatever SDKs do with it.
pub(crate) fn is_excused(view: &View, method: &str, breach: &Breach) -> bool {
    excuses(method, breach).any(|lapse| view.lets_pass(lapse))
}

/// Who refuses those of `breaches` that `client` does not mend or skip.
pub(crate) fn binding<'a>(
    client: Option<&ProtocolBehavior>,
    method: &str,
    breaches: impl IntoIterator<Item = &'a Breach>,
) -> Sdks {
    let lapses = client.map_or(&[][..], |client| client.puts_up_with);
    let is_binding = |breach: &&Breach| !excuses(method, breach).any(|it| lapses.contains(&it));
    let binding = breaches.into_iter().filter(is_binding);
    binding.fold(Sdks::NONE, |all, breach| all.and(breach.refused_by))
}

/// The lapses of which `breach` is a case.
fn excuses(method: &str, breach: &Breach) -> impl Iterator<Item = Lapse> {
    let path = breach.path.as_str();
    let is_loose = ["jsonrpc", "method"].contains(&path);
    let is_in_envelope = is_loose || ["result", "error"].contains(&path);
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
            is_null && !is_hint && !is_in_envelope && method == mcp::TOOLS_LIST,
        ),
        (
            Lapse::LooseEnvelope,
            is_loose || breach.came == Came::Unknown,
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
        .filter_map(|(lapse, applies)| applies.then_some(lapse))
}

pub(crate) fn own_sdk(view: &View) -> Option<Sdk> {
    view.target.behavior()?.sdk
}

/// A line of evidence, with what follows for the user's client, or else for those that we know.
/// `binding` gives who refuses the part of the fault that a client does not mend.
pub(crate) fn describe(
    view: &View,
    refusers: Sdks,
    severity: Severity,
    binding: impl Fn(&ProtocolBehavior) -> Sdks,
) -> String {
    if refusers.is_empty() {
        return "the official SDKs put up with it, but it breaks the specification".to_owned();
    }
    let by_sdks = format!("refused by {}", refusers.describe());
    let name = view.target.client.map(|client| client.name);
    match (name, own_sdk(view)) {
        (Some(name), Some(sdk)) if !refusers.contains(sdk) => {
            format!("{by_sdks}, but not by {name}")
        }
        (Some(name), Some(_)) if severity == Severity::Error => {
            format!("{by_sdks}, and so by {name}")
        }
        (Some(name), Some(_)) => format!("{by_sdks}, but {name} gets past it"),
        _ => {
            let stopped = PROFILES.iter().filter(|client| {
                let stoppers = refusers.among(binding(&client.behavior));
                (client.behavior.sdk).is_some_and(|sdk| stoppers.contains(sdk))
            });
            match wording::list(stopped.map(|client| client.name)).as_str() {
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

//! Each client's config files, launch rules, limits and log, as dated data. A client is one file in
//! `profiles/`.

mod apis;
mod behavior;
mod dialect;
mod errors;
mod filters;
mod folder_trust;
mod lapse;
pub(crate) mod log;
pub(crate) mod packages;
mod place;
mod profile;
mod profiles;
mod proxies;
mod strictness;
pub(crate) mod tool_limits;
mod web;

pub(crate) use behavior::{ListParams, Probes, ProtocolBehavior, Release};
pub(crate) use dialect::{
    Dialect, EntryKind, EnvFileStyle, Field, Layout, PlaceholderForm, Sources, Syntax, Tolerance,
    Unset, Untyped, Variables,
};
pub(crate) use errors::{ErrorWording, Symptom};
pub(crate) use filters::{
    FilterPlace, Filters, Matchers, Matching, ServerFilterKind, ToolFilter, ToolFilterKind,
};
pub(crate) use folder_trust::{Approval, FolderTrust, TrustLevel};
pub(crate) use lapse::Lapse;
pub(crate) use place::{Base, Edition, Place, PlaceRole, Reach, Scope};
pub(crate) use profile::{
    FileName, Folder, Inherits, Launcher, Profile, Quirk, TrustStore, VariableFiles, VariableFormat,
};
pub(crate) use profiles::{OTHER, OTHER_DIALECTS, PROFILES, USUAL};
pub(crate) use proxies::{Proxies, ProxyVariables};
pub(crate) use strictness::{Cost, Entries, Strictness, Typed, ValueType};
pub(crate) use web::{HttpLibrary, Web};

/// Those that `--client` takes, and whose files are looked for.
pub(crate) fn selectable() -> impl Iterator<Item = &'static Profile> {
    PROFILES.iter().copied().chain([OTHER])
}

/// The client that `--client` calls `id`.
pub(crate) fn find(id: &str) -> Option<&'static Profile> {
    selectable().find(|profile| profile.id == id)
}

/// As [`find`], for a name that a user gave. The error lists the names.
pub(crate) fn parse(id: &str) -> Result<&'static Profile, String> {
    find(id).ok_or_else(|| {
        let ids: Vec<&str> = selectable().map(|profile| profile.id).collect();
        format!("the clients are {}", ids.join(", "))
    })
}

/// The names of the clients that have `quirk`.
pub(crate) fn names_with(quirk: Quirk) -> impl Iterator<Item = &'static str> {
    PROFILES
        .iter()
        .filter(move |client| client.behavior.quirks.contains(&quirk))
        .map(|client| client.name)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_clients_or_apis_share_an_id_or_a_name() {
        let ids: HashSet<_> = PROFILES.iter().map(|client| client.id).collect();
        assert_eq!(ids.len(), PROFILES.len());
        let names: HashSet<_> = tool_limits::consumers()
            .map(|consumer| consumer.name)
            .collect();
        assert_eq!(names.len(), tool_limits::consumers().count());
    }

    #[test]
    fn a_client_has_one_name() {
        for client in PROFILES {
            assert_eq!(client.tools.name, client.name);
        }
    }
}

//! How much it matters that some SDKs refuse a message or a document.

use crate::{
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

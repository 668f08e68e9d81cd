//! How the Inspector reads a config's entry, where that differs from other clients.

use std::time::Duration;

use super::request::{EraChoice, connect_timeout};
use crate::{clients::Field, config::Entry, target::Remote};
use clap::ValueEnum;
use serde_json::{Map, Value};

/// The defaults that an entry gives `--protocol-era`, `--connect-timeout` and `--metadata`.
#[derive(Default)]
pub(crate) struct EntrySettings {
    pub era: Option<EraChoice>,
    pub connect_timeout: Option<Duration>,
    pub meta: Map<String, Value>,
}

impl EntrySettings {
    pub(crate) fn read(entry: &Entry) -> Self {
        let members = entry.member.node.to_json();
        Self {
            era: members["protocolEra"]
                .as_str()
                .and_then(|era| EraChoice::from_str(era, false).ok()),
            connect_timeout: connect_timeout(&members["connectionTimeout"].to_string()).ok(),
            meta: members["metadata"].as_object().cloned().unwrap_or_default(),
        }
    }
}

/// `--header` replaces all of an entry's headers, and not only those of the same name.
pub(crate) fn replace_headers(remote: &mut Remote, entry: &Entry) {
    if remote.typed_headers.is_empty() {
        return;
    }
    remote.headers.retain(|(name, value)| {
        let is_typed = remote
            .typed_headers
            .iter()
            .any(|typed| typed.eq_ignore_ascii_case(name));
        is_typed
            || !entry
                .settings_of(Field::Headers)
                .any(|own| own.name == *name && own.value == *value)
    });
}

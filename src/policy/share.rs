//! An experiment gives a server no secret that its client withholds, unless the user has agreed to
//! share those.

use std::collections::HashSet;

use super::Situation;
use crate::{
    base::{secrets::is_harmless, variable},
    config::{Entry, facts::ConfigFacts},
};

/// These hold no secret, but lead to one.
const KEY_AGENTS: [&str; 2] = ["SSH_AUTH_SOCK", "GPG_AGENT_INFO"];

/// Whether the shell's variable `name` is kept from experiments.
pub(crate) fn withholds_variable(situation: &Situation, name: &str) -> bool {
    if situation.options.allow.share_env {
        return false;
    }
    let host = &situation.target.host;
    let value = variable(&host.env, name, host.platform).map_or("", |(_, value)| value);
    !is_harmless(name, value) || KEY_AGENTS.contains(&name)
}

/// Whether the entry, as a trial edits it, is kept from starting because it would take a new secret
/// from the shell.
pub(crate) fn withholds_edit(situation: &Situation, edited: &ConfigFacts) -> bool {
    if situation.options.allow.share_env {
        return false;
    }
    let Some(before) = &situation.config else {
        return false;
    };
    let Some(after) = &edited.entry else {
        return false;
    };
    let inherited = situation
        .target
        .launch()
        .into_iter()
        .flat_map(|launch| launch.env.values())
        .map(String::as_str);
    let drawn = before
        .entry
        .iter()
        .flat_map(Entry::drawn_values)
        .map(|(_, value)| value);
    let had: HashSet<_> = inherited.chain(drawn).collect();
    let mut new = after
        .drawn_values()
        .filter(|(_, value)| !had.contains(value));
    // A remote server gets nothing new from the shell at all, whatever it is called.
    new.any(|(name, value)| after.url().is_some() || !is_harmless(name, value))
}

//! From the configs that the user selected to one investigation for each server.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::last_launch::Logs;
use crate::{
    base::Host,
    config::{self, Selection, facts::ConfigFacts},
    evidence::Evidence,
    policy::Options,
    rules::Investigation,
};

/// One starting point for each server in each file, and one for each file that yields none because
/// of a fault.
pub(crate) fn load(
    selection: &Selection,
    host: &Host,
    options: &Options,
) -> Result<Vec<Investigation>, String> {
    let entries = config::load(selection, host)?;
    let mut logs = Logs::default();
    Ok(entries
        .into_iter()
        .map(|facts| investigation(facts, &mut logs, host, options.clone()))
        .collect())
}

fn investigation(
    mut facts: ConfigFacts,
    logs: &mut Logs,
    host: &Host,
    mut options: Options,
) -> Investigation {
    let (last_launch, client_log) = logs.look_up(&facts, host).unzip();
    facts.last_launch = last_launch;
    // Whoever names a file has approved what is in it. One of their own says nothing of the project.
    options.allow.discovered |= facts.is_named;
    options.allow.project |= facts.is_named && !facts.is_outside_project(host);
    let target = facts.target(host);
    let mut investigation = Investigation::new(Evidence::new(target, Some(facts)), options);
    investigation.client_log = client_log.map(Arc::new);
    investigation
}

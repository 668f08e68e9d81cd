//! From the configs that the user selected to one investigation for each server.

#[cfg(test)]
mod tests;

use super::last_launch::last_launch;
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
    Ok(entries
        .into_iter()
        .map(|facts| investigation(facts, host, options.clone()))
        .collect())
}

fn investigation(mut facts: ConfigFacts, host: &Host, mut options: Options) -> Investigation {
    if let Some(entry) = &facts.entry {
        facts.last_launch = last_launch(&facts.file.origin, entry.name(), host);
    }
    // Whoever names a file has approved what is in it.
    options.allow.discovered |= facts.is_named;
    options.allow.project |= facts.is_named;
    let target = facts.target(host);
    Investigation::new(Evidence::new(target, Some(facts)), options)
}

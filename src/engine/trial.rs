//! The start and the end of a trial: a check of the target with one thing changed.

use serde_json::Map;

use crate::{
    base::Layer,
    config::{
        facts::ConfigFacts,
        rewrite::{self, Unwritable},
    },
    diagnosis::Diagnosis,
    evidence::Evidence,
    mcp::apps::AppPages,
    policy::{Mode, Options, share, trial},
    rules::{Investigation, Trial},
    target::{
        Change, Endpoint, Target,
        config_change::{ConfigChange, Depth},
    },
};

/// The starting point of a trial of `change`.
pub(crate) fn prepare(original: &Investigation, change: &Change) -> Investigation {
    let options = Options {
        mode: Mode::Trial,
        app_pages: AppPages::None,
        meta: Map::new(),
        handshake: None,
        quick: true,
        learn_versions: false,
        ..original.options.without_operations()
    };
    if let Change::Config(edit) = change {
        return with_edited_config(original, edit, options);
    }
    let mut target = original.target.clone();
    change.apply(&mut target);
    let facts = original.config.as_ref();
    let withheld = facts.and_then(|facts| restrain(original, facts, &mut target));
    let mut changed = Investigation::new(original.unstarted_for(target), options);
    changed.withheld = withheld;
    changed
}

/// Tells the gates where `changed` leads, and takes its endpoint away if it may not be started.
fn restrain(
    original: &Investigation,
    facts: &ConfigFacts,
    changed: &mut Target,
) -> Option<trial::Withheld> {
    // An edit may have written the project's path, so it is the user's own entry that counts.
    let written = original.config.as_ref()?;
    changed.project_code = written
        .project_code(changed)
        .or_else(|| written.new_way_into_project(&original.target, changed));
    let withheld = trial::withheld(&original.situation(), facts, changed)?;
    changed.endpoint = Endpoint::Absent;
    Some(withheld)
}

/// Diagnoses a trial that has been run.
pub(super) fn conclude(
    original: &Investigation,
    change: Change,
    investigation: Investigation,
) -> Trial {
    let diagnosis = Diagnosis::new(&investigation);
    let config_edit = match &original.config {
        Some(facts) => rewrite::edits(facts, &original.target, &change),
        None => Err(Unwritable::NoField),
    };
    Trial {
        change,
        config_edit,
        investigation,
        passed_layers: Layer::ALL
            .into_iter()
            .filter(|layer| diagnosis.layers.get(*layer).is_passed())
            .collect(),
        root_cause: diagnosis.root_cause().cloned(),
        rules: diagnosis
            .findings
            .iter()
            .map(|finding| finding.rule)
            .collect(),
    }
}

fn with_edited_config(
    original: &Investigation,
    edit: &ConfigChange,
    mut options: Options,
) -> Investigation {
    let edited = original
        .config
        .as_ref()
        .and_then(|before| edit.reread(before, &original.target));
    let Some((facts, mut target)) = edited else {
        return Investigation::new(original.evidence.unstarted(), options);
    };
    let withheld = restrain(original, &facts, &mut target);
    // The entry is still judged, but not started.
    if share::withholds_edit(&original.situation(), &facts) {
        target.endpoint = Endpoint::Absent;
    }
    if edit.depth == Depth::Diagnose {
        // It stays an experiment, which asks for no login and is compared with no baseline.
        if let Endpoint::Url(remote) = &mut target.endpoint {
            remote.login = None;
        }
        options.baseline = None;
        options.mode = Mode::Check;
    }
    // That a fix switches the entry off is no fault, even if a server was asked for.
    if facts.is_disabled() {
        options.is_entry_named = false;
        options.expect_tools.clear();
        options.protocols.clear();
    }
    let mut changed = Investigation::new(Evidence::new(target, Some(facts)), options);
    changed.withheld = withheld;
    changed
}

//! The start and the end of a trial: a check of the target with one thing changed.

use serde_json::Map;

use crate::{
    base::Layer,
    config::{
        ConfigChange, Depth,
        rewrite::{self, Unwritable},
    },
    diagnosis::Diagnosis,
    mcp::apps::AppPages,
    policy::{Mode, Options, share},
    rules::{Investigation, Trial},
    target::{Change, Endpoint},
};

/// The starting point of a trial of `change`.
pub fn prepare(original: &Investigation, change: &Change) -> Investigation {
    let options = Options {
        mode: Mode::Trial,
        operations: Vec::new(),
        app_pages: AppPages::None,
        meta: Map::new(),
        handshake: None,
        quick: true,
        learn_versions: false,
        ..original.options.clone()
    };
    let mut trial = Investigation::new(original.evidence.unstarted(), options);
    match change {
        Change::Config(edit) => edit_config(edit, &mut trial),
        _ => change.apply(&mut trial.evidence.target),
    }
    trial
}

/// Diagnoses a trial that has been run.
pub(super) fn conclude(original: &Investigation, change: Change, investigation: Investigation) -> Trial {
    let diagnosis = Diagnosis::new(&investigation);
    let config_edit = match &original.config {
        Some(facts) => rewrite::edits(facts, &original.target, &change),
        None => Err(Unwritable::NoField),
    };
    Trial {
        change,
        config_edit,
        investigation,
        passed_layers: Layer::ALL.into_iter().filter(|layer| diagnosis.layers.get(*layer).is_passed()).collect(),
        root_cause: diagnosis.root_cause().cloned(),
        codes: diagnosis.findings.iter().map(|finding| finding.rule.code).collect(),
    }
}

fn edit_config(edit: &ConfigChange, trial: &mut Investigation) {
    let Some(before) = &trial.config else { return };
    let Some((facts, mut target)) = edit.reread(before, &trial.target) else { return };
    // The entry is still judged, but not started.
    if share::withholds_edit(&trial.situation(), &facts) {
        target.endpoint = Endpoint::Absent;
    }
    if edit.depth == Depth::Diagnose {
        // It stays an experiment, which asks for no login and is compared with no baseline.
        if let Endpoint::Url(remote) = &mut target.endpoint {
            remote.login = None;
        }
        trial.options.baseline = None;
        trial.options.mode = Mode::Check;
    }
    trial.evidence.target = target;
    trial.evidence.config = Some(facts);
}

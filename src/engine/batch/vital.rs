//! Servers without which their client does not start.

use std::sync::Arc;

use crate::{
    config::{facts::EntryStatus, syntax::Value},
    diagnosis::Diagnosis,
    rules::{
        Investigation, Severity, View,
        config::{samples::PLACEHOLDER, spoiled::VitalFailure, variables::NOT_EXPANDED},
    },
};

/// Marks the servers that work, and that their client loses to the failure of a vital one.
pub(super) fn mark_neighbours(checked: &mut [Investigation]) {
    let failures: Vec<_> = checked.iter().filter_map(failure).map(Arc::new).collect();
    for investigation in checked {
        let lost_to = failures
            .iter()
            .find(|failure| is_beside(investigation, failure));
        // A fault of its own says more, and would give way to this one.
        if lost_to.is_some() && Diagnosis::new(investigation).root_cause().is_none() {
            investigation.lost_to = lost_to.cloned();
        }
    }
}

fn failure(investigation: &Investigation) -> Option<VitalFailure> {
    let facts = investigation.config.as_ref()?;
    let entry = facts.entry.as_ref()?;
    let switch = facts.file.origin.dialect.strictness.vital_switch?;
    let is_vital = entry.field_named(switch)?.member.node.value == Value::Bool(true);
    let is_active = matches!(facts.status, EntryStatus::Active);
    if !is_vital || !is_active || !investigation.options.is_about_the_client() {
        return None;
    }
    let view = View::new(investigation);
    if view.listing().is_some_and(|listing| listing.is_complete()) {
        return None;
    }
    let diagnosis = Diagnosis::of(&view);
    let cause = diagnosis.root_cause()?;
    // The client starts a server with such a value, which may then connect.
    let is_untried = view.runs.is_empty() && [&PLACEHOLDER, &NOT_EXPANDED].contains(&cause.rule);
    (cause.severity == Severity::Error && !is_untried).then(|| VitalFailure {
        name: entry.name().to_owned(),
        switch,
        client_files: facts.client_files.clone(),
    })
}

fn is_beside(investigation: &Investigation, failure: &VitalFailure) -> bool {
    investigation.config.as_ref().is_some_and(|facts| {
        facts.live_entry().is_some() && Arc::ptr_eq(&facts.client_files, &failure.client_files)
    })
}

//! Which server's fault keeps a sound entry from loading.

use std::{collections::HashMap, path::Path};

use crate::{
    config::facts::EntryStatus,
    diagnosis::{Diagnosis, Verdict},
    rules::{View, config::spoiled::SPOILED},
};

/// A config, and one of its entries if the fault is not the whole file's.
type Origin<'a> = (&'a Path, Option<&'a str>);

/// For each server, the index of the one that is to blame, if that has an error of its own.
pub(super) fn of(views: &[View], diagnoses: &[Diagnosis]) -> Vec<Option<usize>> {
    let mut broken: HashMap<Origin, usize> = HashMap::new();
    for (index, (view, diagnosis)) in views.iter().zip(diagnoses).enumerate() {
        let cause = diagnosis.root_cause();
        if let Some(facts) = &view.config
            && diagnosis.verdict == Verdict::Failed
            && cause.is_some_and(|cause| cause.rule != &SPOILED)
        {
            let file = &facts.file.origin.path;
            broken.entry((file, None)).or_insert(index);
            let entry = facts.entry.as_ref().map(|entry| entry.name());
            broken.entry((file, entry)).or_insert(index);
        }
    }
    let culprit = |view| {
        blamed(view)
            .iter()
            .find_map(|origin| broken.get(origin).copied())
    };
    views.iter().map(culprit).collect()
}

/// Where the fault may be that `view` is lost to.
fn blamed<'a>(view: &'a View) -> Vec<Origin<'a>> {
    let mut origins: Vec<Origin> = Vec::new();
    if let Some(failure) = &view.investigation.lost_to {
        for file in failure.client_files.iter() {
            origins.push((&file.origin.path, Some(&failure.name)));
        }
    } else if let Some(facts) = &view.config
        && let EntryStatus::Spoiled(spoiler) = &facts.status
    {
        let entry = spoiler.entry.as_ref().map(|entry| entry.name());
        origins.push((&spoiler.file.origin.path, entry));
    }
    origins
}

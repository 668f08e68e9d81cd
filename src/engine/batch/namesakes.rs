//! Tells an entry whose command fails how the same server is started where it works.

use std::collections::{BTreeMap, HashMap};

use super::Queue;
use crate::{
    base::wording::fold,
    clients::Scope,
    diagnosis::Diagnosis,
    evidence::Run,
    rules::{
        Investigation,
        launch::namesake::{Namesake, is_about_the_command},
    },
};

/// Each costs a trial or two.
const MOST_TRIED: usize = 3;

/// Takes out the entries that may gain by it, with their namesakes, for their checks to go on.
pub(super) fn introduce(checked: &mut BTreeMap<usize, Investigation>) -> Queue {
    let mut answering: HashMap<String, Vec<&Investigation>> = HashMap::new();
    let mut silent = Vec::new();
    for (index, investigation) in checked.iter() {
        if investigation.config.is_none() || investigation.target.launch().is_none() {
            continue;
        }
        let name = fold(&investigation.target.name);
        if investigation.runs.iter().any(Run::has_received) {
            answering.entry(name).or_default().push(investigation);
        } else {
            silent.push((*index, name, investigation));
        }
    }
    let mut found = Vec::new();
    for (index, name, failing) in silent {
        if let Some(others) = answering.get(&name)
            && needs_a_command(failing)
        {
            let namesakes = others.iter().filter_map(|other| namesake(other, failing));
            found.push((index, namesakes.take(MOST_TRIED).collect()));
        }
    }
    let introduce = |(index, namesakes)| {
        let mut investigation = checked.remove(&index)?;
        investigation.namesakes = namesakes;
        Some((index, investigation))
    };
    found.into_iter().filter_map(introduce).collect()
}

fn needs_a_command(investigation: &Investigation) -> bool {
    let diagnosis = Diagnosis::new(investigation);
    diagnosis.root_cause().is_some_and(|cause| {
        is_about_the_command(cause.rule) && !cause.fix.as_ref().is_some_and(|fix| fix.proven)
    })
}

fn namesake(working: &Investigation, failing: &Investigation) -> Option<Namesake> {
    let origin = &working.config.as_ref()?.file.origin;
    // What a project brings is trusted in that project only.
    let leaves_project = origin.scope == Scope::Project
        && failing.config.as_ref()?.file.origin.scope != Scope::Project;
    let launch = working.target.launch()?;
    let assumed = &failing.target.launch()?.script_fixes;
    let is_startable = launch.script_fixes.iter().all(|fix| assumed.contains(fix));
    // A package's files move with each of its versions.
    if origin.package.is_some()
        || leaves_project
        || !is_startable
        || !Diagnosis::new(working).verdict.is_working()
    {
        return None;
    }
    Some(Namesake {
        client: origin.client.name,
        launch: launch.clone(),
        program: working.launch.resolved()?.path.to_str()?.to_owned(),
    })
}

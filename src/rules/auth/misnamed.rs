//! A credential that the entry has, under a name or in a place from which it is not sent as meant.

use crate::{
    base::Layer,
    clients::Field,
    evidence::entry::LiveEntry,
    rules::{Finding, View},
    target::{
        Change,
        config_change::{ConfigChange, Edit},
    },
};

const AUTHORIZATION: &str = "Authorization";
const MOST_SLIPS: usize = 2;

/// `finding` with the fix of sending that credential as `Authorization`, unless it did not help.
pub(super) fn with_fix(finding: Finding, view: &View) -> Finding {
    let Some((summary, change)) = repair(view) else {
        return finding;
    };
    match view.attempt([change], Layer::Auth).change() {
        Some(change) => finding.fix(summary).change(change),
        None => finding,
    }
}

fn repair(view: &View) -> Option<(String, Change)> {
    if view.target.remote()?.header(AUTHORIZATION).is_some() {
        return None;
    }
    let LiveEntry { entry, dialect, .. } = LiveEntry::of(view)?;
    let mut headers = entry.settings_of(Field::Headers);
    if let Some(header) = headers.find(|header| is_meant(&header.name)) {
        let summary = format!("Rename the header `{}` to `{AUTHORIZATION}`", header.name);
        let edit = Edit::Rename(header.path.clone(), AUTHORIZATION.into());
        return Some((summary, ConfigChange::of([edit])?));
    }
    // Beside the URL, or among variables that only a command would get.
    let node = &entry.member.node;
    let inner = node.members().iter();
    let holders = inner.map(|field| (entry.path.key(&field.key), &field.node));
    let mut holders = [(entry.path.clone(), node)].into_iter().chain(holders);
    let from = holders.find_map(|(path, holder)| {
        holder.get(AUTHORIZATION)?.text()?;
        Some(path.key(AUTHORIZATION))
    })?;
    let to = entry.path_of(Field::Headers, dialect)?.key(AUTHORIZATION);
    let summary = format!(
        "Move `{AUTHORIZATION}` into `{}`",
        dialect.name_of(Field::Headers)?
    );
    Some((summary, ConfigChange::of([Edit::Move(from, to)])?))
}

fn is_meant(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "authentication"
        || strsim::osa_distance(&name, &AUTHORIZATION.to_lowercase()) <= MOST_SLIPS
            && !name.starts_with("x-")
}

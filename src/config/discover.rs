//! The files that clients would read on this machine, from this folder.

use std::path::{Path, PathBuf};

use super::{FileOrigin, places};
use crate::{
    base::Host,
    clients::{Place, Profile, Scope},
};

/// Every file that one of `clients` may have, whether or not it exists, by client and then by
/// precedence.
pub(super) fn candidates(
    clients: &[&'static Profile],
    host: &Host,
    system: bool,
) -> Vec<FileOrigin> {
    let folders = project_folders(host);
    let mut all = Vec::new();
    for client in clients {
        for place in client.places {
            if !system && place.scope() == Scope::System {
                continue;
            }
            for path in places::paths(place, host, &folders) {
                all.push(FileOrigin::at(path, client, place, host));
            }
        }
    }
    // In the home folder, `.cursor/mcp.json` is the user's own file and not a project's.
    let own: Vec<_> = all
        .iter()
        .filter(|origin| origin.scope != Scope::Project)
        .map(|origin| origin.path.clone())
        .collect();
    all.retain(|origin| origin.scope != Scope::Project || !own.contains(&origin.path));
    let mut seen = std::collections::HashSet::new();
    all.retain(|origin| seen.insert(origin.path.clone()));
    all
}

/// The current folder, and those above it as far as the root of its repository, if it is in one.
fn project_folders(host: &Host) -> Vec<PathBuf> {
    if let Some(home) = host.home.as_ref().filter(|home| is_same(home, &host.cwd)) {
        return vec![home.clone()];
    }
    let below_home = host
        .cwd
        .ancestors()
        .take_while(|folder| Some(*folder) != host.home.as_deref());
    let depth = below_home
        .clone()
        .position(|folder| folder.join(".git").exists())
        .unwrap_or(0);
    below_home.take(depth + 1).map(Path::to_owned).collect()
}

pub(super) fn is_same(one: &Path, other: &Path) -> bool {
    if one == other {
        return true;
    }
    let Ok(one) = one.canonicalize() else {
        return false;
    };
    other.canonicalize().is_ok_and(|other| one == other)
}

impl FileOrigin {
    pub(super) fn at(path: PathBuf, client: &'static Profile, place: &Place, host: &Host) -> Self {
        let project = if place.scope() == Scope::Project {
            path.ancestors().nth(place.path.split('/').count())
        } else {
            None
        };
        Self {
            project: project.unwrap_or(&host.cwd).to_owned(),
            path,
            client,
            dialect: place.dialect.unwrap_or(&client.dialect),
            role: place.role,
            scope: place.scope(),
            supplied: Default::default(),
        }
    }
}

//! The files that clients would read on this machine, from this folder.

use std::path::{Path, PathBuf};

use super::{FileOrigin, file, places, repository, unknown::is_in_foreign_folder};
use crate::{
    base::Host,
    clients::{Edition, Place, Profile, Reach, Scope},
};

/// Every file that one of `clients` may have, whether or not it exists, by client and then by
/// precedence.
pub(super) fn candidates(
    clients: &[&'static Profile],
    host: &Host,
    system: bool,
) -> Vec<FileOrigin> {
    let in_repository = folders_in_reach(Reach::Repository, &host.cwd, host);
    let mut all = Vec::new();
    for client in clients {
        for place in client.places.iter().filter(|it| it.packages.is_none()) {
            if (!system && place.scope() == Scope::System) || is_switched_off(place, host) {
                continue;
            }
            let folders = match place.reach {
                // A file that the client would read one folder up is worth a row.
                Reach::Here | Reach::Repository => &in_repository,
                reach => &folders_in_reach(reach, &host.cwd, host),
            };
            for path in places::paths(place, host, folders) {
                // Any folder might be an unknown client's, but for those of the known ones.
                if place.path.starts_with(".*") && !(path.is_file() && is_in_foreign_folder(&path))
                {
                    continue;
                }
                let mut origin = FileOrigin::at(path, client, place, host);
                origin.is_out_of_reach =
                    place.reach == Reach::Here && !is_same(&origin.project, &host.cwd);
                all.push(origin);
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

fn is_switched_off(place: &Place, host: &Host) -> bool {
    let value = place.unless.and_then(|name| host.variable(name));
    value.is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}

/// The folders in which a client that starts in `folder` looks for a project's file, nearest first.
pub(super) fn folders_in_reach(reach: Reach, folder: &Path, host: &Host) -> Vec<PathBuf> {
    let home = host.home.as_deref();
    let folder = home.filter(|home| is_same(home, folder)).unwrap_or(folder);
    // A home folder that is a repository does not make all that is in it one project.
    let mut below_home = folder.ancestors().take_while(|each| Some(*each) != home);
    let above = match reach {
        Reach::Here => 0,
        Reach::Repository => below_home.position(repository::is_root).unwrap_or(0),
        Reach::RepositoryOrEverywhere => {
            let root = folder.ancestors().position(repository::is_root);
            root.unwrap_or(usize::MAX)
        }
        Reach::Everywhere => usize::MAX,
    };
    let folders = folder.ancestors().take(above.saturating_add(1));
    folders.map(Path::to_owned).collect()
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

fn edition_name(edition: Edition, config: &Path) -> String {
    match edition {
        Edition::Build(build) => build.to_owned(),
        Edition::Folder => {
            let folder = config.parent().and_then(Path::file_name);
            folder.unwrap_or_default().to_string_lossy().into_owned()
        }
        Edition::Profile(build) => {
            let folder = config.parent().unwrap_or(config);
            let id = folder.file_name().unwrap_or_default().to_string_lossy();
            let name = profile_name(folder, &id).unwrap_or_else(|| id.into_owned());
            let build = build.map(|it| format!("{it}, ")).unwrap_or_default();
            format!("{build}profile {name}")
        }
    }
}

/// The name that the user gave the editor's profile in `folder`.
fn profile_name(folder: &Path, id: &str) -> Option<String> {
    let state = folder
        .ancestors()
        .nth(2)?
        .join("globalStorage/storage.json");
    let state: serde_json::Value = serde_json::from_slice(&file::read(&state).ok()?).ok()?;
    let mut profiles = state.get("userDataProfiles")?.as_array()?.iter();
    let profile = profiles.find(|it| it.get("location").is_some_and(|it| it == id))?;
    Some(profile.get("name")?.as_str()?.to_owned())
}

impl FileOrigin {
    pub(super) fn at(path: PathBuf, client: &'static Profile, place: &Place, host: &Host) -> Self {
        let project = if place.scope() == Scope::Project {
            path.ancestors().nth(place.path.split('/').count())
        } else {
            None
        };
        let beside = project.or(path.parent()).unwrap_or(&host.cwd);
        let yields_to = place.yields_to.map(|other| beside.join(other));
        let project = project.unwrap_or(&host.cwd).to_owned();
        Self {
            package: None,
            edition: place.edition.map(|it| edition_name(it, &path)),
            yields_to,
            project,
            path,
            client,
            dialect: place.dialect.unwrap_or(&client.dialect),
            role: place.role,
            scope: place.scope(),
            supplied: Default::default(),
            own_variables: Default::default(),
            is_vital: place.is_vital,
            is_out_of_reach: false,
            distrust: None,
        }
    }
}

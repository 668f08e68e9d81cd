//! Which release of a client is installed, going by its files. The client is never run.

use std::{fs, path::Path};

use super::{Search, project::read_json};
use crate::{
    clients::Release,
    evidence::launch::version_numbers,
    target::{Launch, Target},
};

/// How many folders above the program may be its installation's.
const DEPTH: usize = 4;

/// The release of `target`'s client that the user's shell would start, if releases differ.
pub(crate) fn installed_release(target: &Target) -> Option<Release> {
    let releases = target.client?.behavior.releases.as_ref()?;
    let shell = Launch {
        env: target.host.env.clone(),
        cwd: target.host.cwd.clone(),
        ..Launch::default()
    };
    let search = Search {
        launch: &shell,
        target,
    };
    let program = fs::canonicalize(search.find(releases.program)?).ok()?;
    let folders = || program.ancestors().skip(1).take(DEPTH);
    folders()
        .find_map(|folder| in_manifest(folder, releases.package))
        .or_else(|| folders().find_map(|folder| in_folder_name(folder, releases.program)))
}

/// npm links to a file inside the package. On Windows, a shim stands beside `node_modules`.
fn in_manifest(folder: &Path, package: &str) -> Option<Release> {
    [folder.to_owned(), folder.join("node_modules").join(package)]
        .iter()
        .filter_map(|folder| read_json(&folder.join("package.json")))
        .find(|manifest| manifest["name"] == package)
        .and_then(|manifest| parse(manifest["version"].as_str()?))
}

/// Homebrew and version managers install to `NAME/VERSION`. Another program's version, such as
/// Node's, may be in the path too.
fn in_folder_name(folder: &Path, program: &str) -> Option<Release> {
    let owner = folder.parent()?.file_name()?.to_str()?;
    if !owner.contains(program) {
        return None;
    }
    parse(folder.file_name()?.to_str()?)
}

fn parse(version: &str) -> Option<Release> {
    version_numbers(version).try_into().ok().map(Release)
}

//! The client's `PATH`, where its log shows only that a program was not on it.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    base::{Platform, variable},
    rules::client::logged::Failure,
    target::Target,
};

/// Every client's `PATH` has these.
const SYSTEM_FOLDERS: [&str; 4] = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/// The program that the client did not find `at` that time, and the target's `PATH` without the
/// folders that have it. A launch with that fails as the client's did, and so can prove a fix.
pub(super) fn path(target: &Target, failure: &Failure, at: SystemTime) -> Option<(String, String)> {
    let launch = target.launch()?;
    let platform = target.host.platform;
    let program = failure.missing_program(&launch.program)?;
    // On Windows, a client also fails to find a `.cmd` file that is on its `PATH`.
    if platform == Platform::Windows || program.contains('/') || launch.declared.contains("PATH") {
        return None;
    }
    let (_, path) = variable(&launch.env, "PATH", platform)?;
    let (with, without): (Vec<&str>, Vec<&str>) = path
        .split(':')
        .partition(|folder| Path::new(folder).join(program).is_file());
    let is_within_reach = with.iter().any(|folder| SYSTEM_FOLDERS.contains(folder));
    if with.is_empty() || is_within_reach || installed_since(at, target, failure).is_some() {
        return None;
    }
    Some((program.to_owned(), without.join(":")))
}

/// The missing program, if it has since been installed where the client looks.
pub(super) fn installed_since(
    time: SystemTime,
    target: &Target,
    failure: &Failure,
) -> Option<PathBuf> {
    let launch = target.launch()?;
    let program = failure.missing_program(&launch.program)?;
    let (_, path) = variable(&launch.env, "PATH", target.host.platform)?;
    let file = which::which_in(program, Some(path), &launch.cwd).ok()?;
    let assumed = target.client?.launcher.assumed.unwrap_or_default();
    let has_shells_path = !assumed.contains("PATH");
    let is_system = SYSTEM_FOLDERS
        .iter()
        .any(|folder| file.parent() == Some(Path::new(folder)));
    // A package manager keeps the time at which a program was built.
    let metadata = file.symlink_metadata().ok()?;
    let installed = metadata.created().or_else(|_| metadata.modified()).ok()?;
    (installed > time && (has_shells_path || is_system)).then_some(file)
}

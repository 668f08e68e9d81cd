//! A package runner downloads no unpinned version unasked. It is kept offline, or else it is not
//! started.

use super::{Permissions, Situation};
use crate::target::runners::{Download, Leak, Package, PackageOrigin};

/// What a runner would download.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unpinned {
    /// The package, as the command names it.
    Package(String),
    /// Whatever this runner is told to run, which cannot be read from the command.
    UnreadBy(&'static str),
}

impl Unpinned {
    /// What would be downloaded, for a sentence.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Package(spec) => spec.clone(),
            Self::UnreadBy(runner) => format!("what {runner} is told to run"),
        }
    }
}

/// Those of `downloads` that are held back.
pub(crate) fn held<'a>(
    downloads: &'a [Download],
    allow: &Permissions,
) -> impl Iterator<Item = &'a Download> + use<'a> {
    let candidates = if allow.install { &[] } else { downloads };
    candidates
        .iter()
        .filter(|download| download.needs_consent())
}

/// The first held download whose runner cannot be kept offline, and why.
pub(crate) fn unstoppable<'a>(situation: &Situation<'a>) -> Option<(&'a Download, Leak)> {
    let downloads = &situation.evidence.launch.downloads;
    for download in held(downloads, &situation.options.allow) {
        if let Err(leak) = download.restraint() {
            return Some((download, leak));
        }
    }
    None
}

pub(crate) fn unpinned(download: &Download) -> Vec<Unpinned> {
    let packages: Vec<_> = download
        .unpinned()
        .map(|package| Unpinned::Package(package.spec.clone()))
        .collect();
    if packages.is_empty() {
        vec![Unpinned::UnreadBy(download.runner)]
    } else {
        packages
    }
}

/// The packages of which a client's next start may run another version than the one that was
/// checked.
pub(crate) fn floating(download: &Download) -> Vec<&Package> {
    if !download.follows_newest() {
        return Vec::new();
    }
    download
        .unpinned()
        .filter(|package| !package.is_installed && package.origin != PackageOrigin::Unread)
        .collect()
}

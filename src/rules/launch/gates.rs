//! What a command may not do without permission: download an unpinned package, or bridge to another host.

use url::Url;

use super::{failure::Failure, signatures::Topic};
use crate::{
    evidence::{
        Source, View,
        launch::{Command, Container, Download, Offline, Package, Registry},
    },
    options::Permissions,
    rules::{Finding, Findings, web, wording::list},
    target::{Launch, Target, may_contact},
};

rules! {
    /// `npx`, `uvx` and their like download and run whichever version is newest, unless the command names one. So the
    /// code that runs can change overnight, and a server that worked yesterday can fail today.
    ///
    /// A check does not make that download unasked. It keeps the runner offline: a cached copy is checked, with a
    /// warning, and without one the check stops. Pin the version, as in `npx -y notes@1.2.3` or `uvx notes@1.2.3`,
    /// or pass `--allow-install`.
    UNPINNED_INSTALL = "unpinned-install", Launch, "The command downloads an unpinned version",
        "https://docs.npmjs.com/cli/commands/npx";
}

/// A permission that checking a target will need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gate {
    /// To download these packages, if they are not cached.
    Install(Vec<String>),
    Host(String),
}

/// The gates of a command that can be seen from its words alone, and that `allow` has not lifted.
pub fn foreseen_gates(target: &Target, allow: &Permissions) -> Vec<Gate> {
    let Some(launch) = target.launch() else { return Vec::new() };
    let download = Download::of(launch).filter(|_| !allow.install);
    let specs: Vec<String> = download.iter().flat_map(Download::unpinned).map(|package| package.spec.clone()).collect();
    let forbidden = bridged_urls(launch).into_iter().filter(|url| !may_contact(url, &allow.hosts));
    let hosts = forbidden.filter_map(|url| Some(Gate::Host(url.host_str()?.to_owned())));
    (!specs.is_empty()).then_some(Gate::Install(specs)).into_iter().chain(hosts).collect()
}

/// The URLs that a bridge such as `mcp-remote` in the command is given to contact.
pub fn bridged_urls(launch: &Launch) -> Vec<Url> {
    Command::all(launch).iter().flat_map(Command::bridged_urls).collect()
}

pub fn check(view: &View, found: &mut Findings) {
    let Some(launch) = view.target.launch().filter(|_| !matches!(view.source, Source::Log | Source::Recording)) else {
        return;
    };
    let mut urls = bridged_urls(launch).into_iter().chain(view.launch.wrapped.iter().flat_map(Command::bridged_urls));
    found.extend(urls.find(|url| !may_contact(url, &view.options.allow.hosts)).as_ref().map(web::not_allowed));
    match view.held_download() {
        Some(download) if download.offline == Offline::Impossible => {
            found.push(stop(download).evidence(format!("`{}` cannot be kept offline", download.runner)));
        }
        _ if view.heard() => found.extend(view.launch.download.as_ref().and_then(|download| ran(view, download))),
        _ => {}
    }
}

/// The stop, if the launch failed only because its runner was kept offline.
pub fn not_cached(view: &View, failure: &Failure) -> Option<Finding> {
    let recognised = failure.recognised.as_ref().filter(|recognised| recognised.topic() == Topic::Unavailable)?;
    let finding = stop(view.held_download()?).evidence("it was kept offline, and found no copy that it could use");
    Some(finding.evidence_lines(recognised.evidence()))
}

fn stop(download: &Download) -> Finding {
    let specs = list(download.unpinned().map(|package| format!("`{}`", package.spec)));
    let example = list(download.unpinned().map(|package| pinned(download, package, "VERSION")));
    UNPINNED_INSTALL
        .stop(format!("`{}` would download and run the newest version of {specs}", download.runner))
        .fix(format!("Check the name and allow the download with `--allow-install`, or pin it: {example}"))
        .lifted_by(["--allow-install"])
}

/// Which version worked, and how to keep it. The fix carries no change, since trying it would be a download.
fn ran(view: &View, download: &Download) -> Option<Finding> {
    let floating = || download.unpinned().filter(|package| !package.is_installed);
    floating().next()?;
    // An engine keeps using the image that it has, unless it is told to pull.
    let pulls = |container: Container| container.values(&["--pull"]).iter().any(|(_, when)| *when == "always");
    if Container::read(&download.command).is_some_and(|container| !pulls(container)) {
        return None;
    }
    let version = |package: &Package| {
        let chosen = &view.launch.setup.as_ref()?.packages;
        chosen.iter().find(|chosen| chosen.name == package.name).map(|chosen| chosen.version.as_str())
    };
    let names = list(floating().map(|package| format!("`{}`", package.name)));
    let message = format!("the version of {names} is not pinned, so the client may run another one");
    let (finding, source) = match view.held_download() {
        Some(_) => (UNPINNED_INSTALL.warning(message), "from the cache, offline"),
        None => (UNPINNED_INSTALL.note(message), "with downloads allowed"),
    };
    let checked = floating().map(|package| match version(package) {
        Some(version) => format!("checked {} {version}, {source}", package.name),
        None => format!("checked {}, {source}", package.name),
    });
    let pins = floating().map(|package| pinned(download, package, version(package).unwrap_or("VERSION")));
    Some(finding.evidence_lines(checked).fix(format!("Pin it: {}", list(pins))))
}

fn pinned(download: &Download, package: &Package, version: &str) -> String {
    // A Python requirement keeps its extras.
    let name = package.spec.split_inclusive(']').next().filter(|name| name.ends_with(']')).unwrap_or(&package.name);
    match download.registry {
        _ if name.contains("://") => "a commit at the end of the URL".to_owned(),
        Registry::PyPi => format!("`{name}=={version}`"),
        Registry::Images => format!("`{name}:{version}`"),
        Registry::Npm | Registry::Go | Registry::NuGet => format!("`{name}@{version}`"),
    }
}

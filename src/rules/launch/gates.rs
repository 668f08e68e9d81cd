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

/// Programs that pass a stdio conversation on to a URL, by a part of their name.
const BRIDGES: [&str; 7] =
    ["mcp-remote", "mcp-proxy", "mcp_proxy", "supergateway", "mcp-bridge", "mcp-stdio", "fastmcp"];
/// Their options whose URL is never contacted.
const NAMING_OPTIONS: [&str; 5] = ["--resource", "--baseUrl", "--cors", "--allow-origin", "--header"];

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
    let hosts =
        forbidden_urls(launch, allow).into_iter().filter_map(|url| Some(Gate::Host(url.host_str()?.to_owned())));
    (!specs.is_empty()).then_some(Gate::Install(specs)).into_iter().chain(hosts).collect()
}

pub fn check(view: &View, found: &mut Findings) {
    let Some(launch) = view.target.launch().filter(|_| !matches!(view.source, Source::Log | Source::Recording)) else {
        return;
    };
    found.extend(forbidden_urls(launch, &view.options.allow).first().map(web::not_allowed));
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
    download.unpinned().next()?;
    // An engine keeps using the image that it has, unless it is told to pull.
    let pulls = |container: Container| container.values(&["--pull"]).iter().any(|(_, when)| *when == "always");
    if Container::read(&download.command).is_some_and(|container| !pulls(container)) {
        return None;
    }
    let version = |package: &Package| {
        let chosen = &view.launch.setup.as_ref()?.packages;
        chosen.iter().find(|chosen| chosen.name == package.name).map(|chosen| chosen.version.as_str())
    };
    let names = list(download.unpinned().map(|package| format!("`{}`", package.name)));
    let message = format!("the version of {names} is not pinned, so the client may run another one");
    let (finding, source) = match view.held_download() {
        Some(_) => (UNPINNED_INSTALL.warning(message), "from the cache, offline"),
        None => (UNPINNED_INSTALL.note(message), "with downloads allowed"),
    };
    let checked = download.unpinned().map(|package| match version(package) {
        Some(version) => format!("checked {} {version}, {source}", package.name),
        None => format!("checked {}, {source}", package.name),
    });
    let pins = download.unpinned().map(|package| pinned(download, package, version(package).unwrap_or("VERSION")));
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

fn forbidden_urls(launch: &Launch, allow: &Permissions) -> Vec<Url> {
    let mut urls = Vec::new();
    for command in Command::all(launch) {
        let is_bridge = |word: &str| !word.contains("://") && BRIDGES.iter().any(|bridge| word.contains(bridge));
        let Some((bridge, _)) = command.from(0).find(|(_, word)| is_bridge(word)) else { continue };
        // The options of a runner, such as its registry, are not the bridge's.
        let start = Download::among(std::slice::from_ref(&command)).map_or(bridge, |runner| runner.operand.max(bridge));
        let named = command.values(&NAMING_OPTIONS, start..usize::MAX);
        let words = command.from(start + 1).filter(|(position, _)| named.iter().all(|(at, _)| at != position));
        let values =
            words.map(|(_, word)| word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |(_, v)| v));
        urls.extend(values.filter_map(|value| Url::parse(value).ok()));
    }
    urls.retain(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss") && !may_contact(url, &allow.hosts));
    urls
}

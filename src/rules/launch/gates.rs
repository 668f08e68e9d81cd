//! The downloads that were held back or allowed, and a bridge to another host, in words.

use super::{failure::LaunchFailure, signatures::Topic};
use crate::{
    base::wording::list,
    policy::{Mode, host, install},
    rules::{Finding, Findings, View, transport::http},
    target::runners::{Download, Leak, Package, PackageOrigin},
};

rules! {
    /// `npx`, `uvx` and their like download and run whichever version is newest, unless the command
    /// names one. So the code that runs can change overnight, and a server that worked yesterday
    /// can fail today.
    ///
    /// A check does not make that download unasked. It keeps the runner offline: a cached copy is
    /// checked, with a warning, and without one the check stops. Pin the version, as in
    /// `npx -y notes@1.2.3` or `uvx notes@1.2.3`, or pass `--allow-install`. A runner is also kept
    /// offline if one of its options is not understood, and one that cannot be kept offline is not
    /// started.
    UNPINNED_INSTALL = "unpinned-install", Launch, "The command downloads an unpinned version",
        "https://docs.npmjs.com/cli/commands/npx",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if view.target.launch().is_none() || view.options.mode == Mode::Analyze {
        return;
    }
    found.extend(host::forbidden(view).first().map(http::not_allowed));
    if let Some((download, leak)) = install::unstoppable(view) {
        // A runner that is not there downloads nothing, and that is the fault to name.
        if !matches!(view.launch.program, Some(Err(_))) {
            found.push(cannot_be_held(download, leak));
        }
    } else if view.heard() {
        let mut floating = view
            .launch
            .downloads
            .iter()
            .filter(|download| download.follows_newest());
        let finding = floating
            .find_map(|download| ran(view, download).or_else(|| ran_unread(view, download)));
        found.extend(finding);
    }
}

/// The stop, if the launch failed only because its runner was kept offline.
pub(crate) fn not_cached(view: &View, failure: &LaunchFailure) -> Option<Finding> {
    let recognised = failure
        .recognised
        .as_ref()
        .filter(|recognised| recognised.topic() == Topic::Unavailable)?;
    // Of several, the likeliest is one that the output names.
    let download = install::held(&view.launch.downloads, &view.options.allow)
        .min_by_key(|download| (!is_named_in(failure, download), !download.follows_newest()))?;
    let finding =
        stop(download).evidence("it was kept offline, and found no copy that it could use");
    Some(finding.evidence_lines(recognised.evidence()))
}

fn is_named_in(failure: &LaunchFailure, download: &Download) -> bool {
    download
        .unpinned()
        .any(|package| failure.output.mentions(&package.name))
}

fn cannot_be_held(download: &Download, leak: Leak) -> Finding {
    let runner = download.runner;
    let reason = match leak {
        Leak::NoOfflineMode => format!("`{runner}` cannot be kept offline"),
        Leak::Uncovered(spec) => {
            format!("`{runner}` fetches `{spec}` even when it is told to stay offline")
        }
        Leak::Overridden(option) => {
            format!("the command's own use of `{option}` would undo the offline mode")
        }
        Leak::OptionOutOfReach(option) => {
            format!("`{runner}` needs `{option}` to stay offline, and is in a script")
        }
        Leak::VariablesOutOfReach => {
            format!("the variables that keep `{runner}` offline may not reach it")
        }
        Leak::TooManyRunners => "the command has too many runners to read".to_owned(),
    };
    stop(download).evidence(format!("it was not started: {reason}"))
}

fn stop(download: &Download) -> Finding {
    let runner = download.runner;
    let specs = list(
        download
            .unpinned()
            .map(|package| format!("`{}`", package.spec)),
    );
    let pins = list(
        download
            .unpinned()
            .filter_map(|package| pin(download, package, "VERSION")),
    );
    let finding = if !pins.is_empty() {
        UNPINNED_INSTALL
            .stop(format!(
                "`{runner}` would download and run the newest version of {specs}"
            ))
            .fix(format!(
                "Check the name and allow the download with `--allow-install`, or pin it: {pins}"
            ))
    } else {
        let hidden = if specs.is_empty() {
            String::new()
        } else {
            format!(", through {specs}")
        };
        UNPINNED_INSTALL
            .stop(format!(
                "`{runner}` may download and run a version that is not pinned{hidden}"
            ))
            .fix("Check what the command runs, and allow the download with `--allow-install`")
    };
    finding
        .evidence_lines(unknown_option(download))
        .lifted_by(["--allow-install"])
}

fn unknown_option(download: &Download) -> Option<String> {
    let name = &download.unknown_option.as_ref()?.name;
    Some(format!(
        "`{name}` is not a known option of `{}`, so what it would download is not certain",
        download.runner
    ))
}

/// Which version worked, and how to keep it. The fix carries no change, since trying it would be a
/// download.
fn ran(view: &View, download: &Download) -> Option<Finding> {
    let floating = install::floating(download);
    if floating.is_empty() {
        return None;
    }

    let names = list(floating.iter().map(|package| format!("`{}`", package.name)));
    let message =
        format!("the version of {names} is not pinned, so the client may run another one");
    let (finding, source) = if view.options.allow.install {
        (UNPINNED_INSTALL.note(message), "with downloads allowed")
    } else {
        (UNPINNED_INSTALL.warning(message), "from the cache, offline")
    };
    let checked = floating
        .iter()
        .map(|package| match chosen_version(view, package) {
            Some(version) => format!("checked {} {version}, {source}", package.name),
            None => format!("checked {}, {source}", package.name),
        });
    let pins = floating.iter().filter_map(|package| {
        let version = chosen_version(view, package).unwrap_or("VERSION");
        pin(download, package, version)
    });
    Some(
        finding
            .evidence_lines(checked)
            .fix(format!("Pin it: {}", list(pins))),
    )
}

fn chosen_version<'a>(view: &'a View, package: &Package) -> Option<&'a str> {
    let packages = &view.launch.setup.as_ref()?.packages;
    let chosen = packages.iter().find(|chosen| chosen.name == package.name)?;
    Some(&chosen.version)
}

/// The warning for a cached copy that worked, when an unknown option hides which package it was.
fn ran_unread(view: &View, download: &Download) -> Option<Finding> {
    if view.options.allow.install || !download.unknown_option.as_ref()?.may_take_next {
        return None;
    }
    let message = format!(
        "the version that `{}` ran from its cache may not be pinned",
        download.runner
    );
    let finding = UNPINNED_INSTALL
        .warning(message)
        .evidence_lines(unknown_option(download));
    Some(finding.fix("Make sure that the command names an exact version"))
}

fn pin(download: &Download, package: &Package, version: &str) -> Option<String> {
    match package.pinned_to(version, download.registry) {
        Some(spec) => Some(format!("`{spec}`")),
        None if package.origin == PackageOrigin::Unread => None,
        None => Some("a commit or a release in its address".to_owned()),
    }
}

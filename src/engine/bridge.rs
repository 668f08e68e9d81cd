//! Follows a bridge that fails to the URL behind it, and keeps a bridge from opening a browser.

use std::{io::Write, time::Duration};

use tempfile::TempPath;

pub(super) use crate::rules::bridge::is_explained;
use crate::{
    base::Host,
    diagnosis::Diagnosis,
    mcp::{Era, Revision, apps::AppPages, requests::Capabilities},
    policy::{FixedHandshake, Mode, Options},
    rules::{Investigation, View, bridge::Behind},
    session::Lists,
    target::{Endpoint, Launch, Target},
};

/// The bridge has had its full time already, so the URL's silence need only be confirmed.
const WAIT_AFTER_HANG: Duration = Duration::from_secs(10);

/// Whether the target is a bridge that has not got as far as a list of tools, and whose URL has
/// yet to be checked.
pub(super) fn may_follow(view: &View) -> bool {
    let is_due = view.options.mode == Mode::Check
        && view.investigation.behind.is_none()
        && !view.runs.is_empty()
        && !view.listing().is_some_and(|listing| listing.is_complete());
    is_due && view.bridge().is_some_and(|bridge| !bridge.runs_elsewhere())
}

/// The starting point of a check of the bridge's URL. The gates hold there as for any URL.
pub(super) fn prepare(view: &View) -> Option<Investigation> {
    let bridge = view.bridge()?;
    let host = Host {
        env: bridge.environment(),
        cwd: view.target.launch()?.cwd.clone(),
        ..view.target.host.clone()
    };
    let endpoint = Endpoint::Url(Box::new(bridge.remote()));
    let mut timeout = view.investigation.timeout();
    if view.timed_out_handshake().is_some() {
        timeout = timeout.min(WAIT_AFTER_HANG);
    }
    let speaks_both_eras = bridge.has_option(bridge.kind.modern_option);
    let older_era = FixedHandshake {
        revision: Revision::NEWEST_LEGACY,
        required_era: Some(Era::Legacy),
        capabilities: Capabilities::Usual,
        lists: Lists::Tools,
    };
    let options = Options {
        handshake: (!speaks_both_eras).then_some(older_era),
        quick: true,
        timeout: Some(timeout),
        app_pages: AppPages::None,
        allow: view.options.allow.clone(),
        ..Options::default()
    };
    let target = Target::new(&view.target.name, endpoint, host);
    Some(Investigation::of_target(target, options))
}

pub(super) fn conclude(investigation: Investigation) -> Behind {
    Behind {
        findings: Diagnosis::new(&investigation).findings,
        investigation,
    }
}

/// Makes a bridge that would open a browser end instead. The file has to outlive the process's
/// start.
pub(super) fn keep_from_browser(
    launch: &mut Launch,
    investigation: &Investigation,
) -> Option<TempPath> {
    let bridge = investigation.bridge()?;
    if !bridge.kind.logs_in || bridge.runs_elsewhere() {
        return None;
    }
    // No variable keeps Node's `open` from a browser on every platform, so a script is preloaded.
    let mut script = tempfile::Builder::new()
        .prefix("mcptriage-")
        .suffix(".cjs")
        .tempfile()
        .ok()?;
    script.write_all(include_bytes!("no_browser.cjs")).ok()?;
    let path = serde_json::to_string(script.path()).ok()?;
    let options = launch.env.entry("NODE_OPTIONS".to_owned()).or_default();
    options.push_str(&format!(" --require {path}"));
    Some(script.into_temp_path())
}

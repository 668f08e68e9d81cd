//! The gate before the probes, and the findings that their results come to.

use super::{
    CheckOutcome, JudgedCheck, judge,
    sdks::{MEASURED_ON, ServerSdk},
};
use crate::{
    base::wording,
    policy::{Mode, probes},
    rules::{Finding, Findings, Owner, Severity, View},
};

rules! {
    /// `conform` sends invented methods, malformed requests and a `DELETE` of its own session. Some
    /// older servers then answer HTTP 500 to everyone until they are restarted, so over HTTP
    /// nothing is sent without consent.
    ///
    /// Run it against a test instance, with `--yes`. `check` sends only what ordinary clients send.
    PROBES_NOT_APPROVED = "probes-not-approved", Transport,
        "Probes that can take a server down need consent",
        spec!("basic/transports/streamable-http"),
        owner: Server;

    /// After a probe of `conform`, the server no longer accepts a new connection. Any client that
    /// sent the same would do the same to it. An HTTP server in this state is down for all of its
    /// users.
    ///
    /// Restart it. Then upgrade its SDK, or make it answer that request with an error.
    SERVER_TAKEN_DOWN = "server-taken-down", Protocol, "A probe left the server broken",
        spec!("basic"),
        owner: Server, rank: Aside;

    /// Some requirements could not be tested, so nothing is known about them: they have not passed.
    /// Typically a credential lacks a permission, a rate limit was reached, or an earlier fault is
    /// in the way.
    ///
    /// Remove the obstacle that the evidence names, and run `conform` again.
    CHECKS_UNTESTED = "checks-untested", Protocol, "Some requirements could not be tested",
        spec!("basic"),
        owner: Server, rank: Aside;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if view.options.mode != Mode::Conform {
        return;
    }
    if probes::need_approval(view) {
        found.push(not_approved());
        return;
    }
    let mut results = judge(view);
    if results.is_empty() {
        return;
    }
    results.retain(|result| !result.is_waived(view));

    for of_check in results.chunk_by(|one, next| one.check.rule == next.check.rule) {
        found.extend(unmet(of_check));
    }
    if let Some(finding) = taken_down(view) {
        found.push(finding);
    } else if !view.conform.records.is_empty() {
        found.extend(untested(&results));
    }
}

fn not_approved() -> Finding {
    PROBES_NOT_APPROVED
        .stop(
            "`conform` sends requests that can take an older HTTP server down for all of its users",
        )
        .evidence("nothing was sent")
        .fix("If this is a test instance that you can restart, add `--yes`")
        .lifted_by(["--yes"])
}

/// One finding for all the revisions in which a check is not met. It is the SDK's only if that is
/// so in each of them.
fn unmet(results: &[JudgedCheck]) -> Option<Finding> {
    let newest_first = results.iter().rev();
    let worst = newest_first.min_by_key(|result| (result.outcome, result.sdk.is_some()))?;
    let check = worst.check;
    let level = check.level_in(worst.revision).name();
    let severity = match worst.outcome {
        CheckOutcome::Failed => Severity::Error,
        CheckOutcome::Warned => Severity::Warning,
        _ => return None,
    };
    let title = lowercase_first(check.rule.title);
    let unmet: Vec<&JudgedCheck> = results
        .iter()
        .filter(|result| result.outcome <= CheckOutcome::Warned)
        .collect();
    let lines = unmet
        .chunk_by(|one, next| one.evidence == next.evidence)
        .filter_map(|same| {
            let revisions = wording::list(same.iter().map(|result| result.revision.as_str()));
            Some(format!("in {revisions}, {}", same.first()?.evidence))
        });
    let sdk = worst
        .sdk
        .filter(|_| unmet.iter().all(|result| result.sdk.is_some()));
    let how = match sdk {
        Some(sdk) => format!("not met by {}", sdk.name),
        None if severity == Severity::Warning && level == "MUST" => "met only in part".to_owned(),
        None => "not met".to_owned(),
    };
    let finding = check
        .rule
        .finding(severity, format!("{how} ({level}): {title}"))
        .evidence_lines(lines);
    let fix = check.fix.trim().trim_end_matches('.');
    Some(match sdk {
        Some(sdk) => laid_to(sdk, finding, fix),
        None => finding.fix(fix),
    })
}

fn laid_to(sdk: &ServerSdk, finding: Finding, fix: &str) -> Finding {
    let package = sdk.package;
    finding
        .owned_by(Owner::Sdk)
        .evidence(format!(
            "a hello-world on `{package}` answers the same, as measured on {MEASURED_ON}"
        ))
        .fix(format!(
            "Look for a release of `{package}` that meets it, or work around the SDK: {}",
            lowercase_first(fix)
        ))
}

fn lowercase_first(text: &str) -> String {
    let mut chars = text.chars();
    match chars.next() {
        Some(first) => first.to_lowercase().chain(chars).collect(),
        None => String::new(),
    }
}

fn taken_down(view: &View) -> Option<Finding> {
    let probe = view.conform.down_after?.label();
    let finding = SERVER_TAKEN_DOWN
        .warning(format!(
            "the server stopped working after {probe}, so the remaining checks could not be tested"
        ))
        .evidence("a handshake that it had agreed to before is no longer answered");
    Some(finding.fix(
        "Restart it if it is still running. Then upgrade its SDK, or make it survive that request",
    ))
}

fn untested(results: &[JudgedCheck]) -> Option<Finding> {
    let mut untested: Vec<&JudgedCheck> = results
        .iter()
        .filter(|result| result.outcome == CheckOutcome::Untested)
        .collect();
    if untested.is_empty() {
        return None;
    }
    untested.dedup_by_key(|result| result.check.rule.code);
    let lines = untested
        .iter()
        .map(|result| format!("{}: {}", result.check.rule.code, result.evidence));
    let message = format!(
        "{} could not be tested, which is no pass",
        wording::count(untested.len(), "requirement")
    );
    let finding = CHECKS_UNTESTED.warning(message).evidence_lines(lines);
    Some(finding.fix("Remove what is in the way, or verify these by other means"))
}

//! The gate before the probes, and the findings that their results come to.

use super::{Judged, Outcome, judge};
use crate::{
    base::{Layer, wording},
    policy::{self, Mode, probes},
    rules::{Finding, Findings, Severity, View, baseline, privacy},
};

rules! {
    /// `conform` sends invented methods, malformed requests and a `DELETE` of its own session. Some older servers
    /// then answer HTTP 500 to everyone until they are restarted, so over HTTP nothing is sent without consent.
    ///
    /// Run it against a test instance, with `--yes`. `check` sends only what ordinary clients send.
    PROBES_NOT_APPROVED = "probes-not-approved", Transport, "Probes that can take a server down need consent",
        spec!("basic/transports/streamable-http");

    /// After a probe of `conform`, the server no longer accepts a new connection. Any client that sent the same
    /// would do the same to it. An HTTP server in this state is down for all of its users.
    ///
    /// Restart it. Then upgrade its SDK, or make it answer that request with an error.
    SERVER_TAKEN_DOWN = "server-taken-down", Protocol, "A probe left the server broken", spec!("basic");

    /// Some requirements could not be tested, so nothing is known about them: they have not passed.
    /// Typically a credential lacks a permission, a rate limit was reached, or an earlier fault is in the way.
    ///
    /// Remove the obstacle that the evidence names, and run `conform` again.
    CHECKS_UNTESTED = "checks-untested", Protocol, "Some requirements could not be tested", spec!("basic");
}

pub fn check(view: &View, found: &mut Findings) {
    if view.options.mode != Mode::Conform {
        return;
    } else if probes::need_approval(view) {
        return found.push(not_approved());
    }
    let results = judge(view);
    if results.is_empty() {
        return;
    }
    found.list.retain(|finding| finding.is_cause() || is_not_about_the_protocol(finding));
    for of_check in results.chunk_by(|one, next| one.check.rule == next.check.rule) {
        report(view, of_check, found);
    }
    found.extend(taken_down(view).or_else(|| untested(&results).filter(|_| !view.conform.records.is_empty())));
}

fn not_approved() -> Finding {
    PROBES_NOT_APPROVED
        .stop("`conform` sends requests that can take an older HTTP server down for all of its users")
        .evidence("nothing was sent")
        .fix("If this is a test instance that you can restart, add `--yes`")
        .lifted_by(["--yes"])
}

/// How well the server suits each client is the business of `check`.
fn is_not_about_the_protocol(finding: &Finding) -> bool {
    let mut kept = privacy::GROUPS.iter().chain(baseline::GROUPS).flat_map(|group| group.rules);
    finding.layer <= Layer::Launch || kept.any(|rule| *rule == finding.rule)
}

/// One finding for all the revisions in which a check is not met.
fn report(view: &View, results: &[Judged], found: &mut Findings) {
    let Some(worst) = results.iter().rev().min_by_key(|result| result.outcome) else { return };
    let (check, level) = (worst.check, worst.check.level_in(worst.revision).name());
    let severity = match worst.outcome {
        Outcome::Failed => Severity::Error,
        Outcome::Warned => Severity::Warning,
        _ => return,
    };
    let mut title = check.rule.title.chars();
    let title: String = title.next().into_iter().flat_map(char::to_lowercase).chain(title).collect();
    let unmet: Vec<&Judged> = results.iter().filter(|result| result.outcome <= Outcome::Warned).collect();
    let lines = unmet.chunk_by(|one, next| one.evidence == next.evidence).filter_map(|same| {
        let revisions = wording::list(same.iter().map(|result| result.revision.as_str()));
        Some(format!("in {revisions}, {}", same.first()?.evidence))
    });
    let how = if (severity, level) == (Severity::Warning, "MUST") { "met only in part" } else { "not met" };
    let mut finding = check.rule.finding(severity, format!("{how} ({level}): {title}")).evidence_lines(lines);
    finding = finding.fix(check.fix.trim().trim_end_matches('.'));
    // One fault gives one finding. That of the ordinary check has the more specific fix.
    for earlier in found.list.extract_if(.., |earlier| check.replaces.contains(&earlier.rule.code)).take(1) {
        let has_ended_check = earlier.is_cause() && policy::halt(view).is_some();
        let severity = if has_ended_check { earlier.severity } else { severity };
        finding = Finding { severity, fix: earlier.fix.or(finding.fix), ..finding };
    }
    found.push(finding);
}

fn taken_down(view: &View) -> Option<Finding> {
    let probe = view.conform.down_after?.label();
    let finding = SERVER_TAKEN_DOWN
        .warning(format!("the server stopped working after {probe}, so the remaining checks could not be tested"))
        .evidence("an opening that it had agreed to before is no longer answered");
    Some(finding.fix("Restart it if it is still running. Then upgrade its SDK, or make it survive that request"))
}

fn untested(results: &[Judged]) -> Option<Finding> {
    let mut untested: Vec<&Judged> = results.iter().filter(|result| result.outcome == Outcome::Untested).collect();
    untested.dedup_by_key(|result| result.check.rule.code);
    let lines = untested.iter().map(|result| format!("{}: {}", result.check.rule.code, result.evidence));
    let message = format!("{} could not be tested, which is no pass", wording::count(untested.len(), "requirement"));
    let finding = CHECKS_UNTESTED.warning(message).evidence_lines(lines);
    (!untested.is_empty()).then(|| finding.fix("Remove what is in the way, or verify these by other means"))
}

//! Much that looks wrong in a config does no harm. It is an error only when the server fails
//! because of it.

use crate::{
    clients::Field,
    config::Setting,
    evidence::{Event, entry::is_credential, oauth::mentions},
    policy::Mode,
    rules::{
        Finding, Findings, Rank, Severity, View,
        launch::{Topic, recognised_failure, telling_lines},
    },
};

/// Reports `hazard`, and also as an error if `judge` blames the server's failure on it.
/// Any other cause in the config supersedes that error, and leaves the hazard.
pub(super) fn suspect(
    view: &View,
    found: &mut Findings,
    hazard: Finding,
    judge: fn(&View, Finding) -> Finding,
) {
    let judged = judge(view, hazard.clone());
    let is_blamed = judged.is_cause() && !hazard.is_cause();
    found.push(hazard);
    if is_blamed {
        found.push(judged.ranked(Rank::CatchAll));
    }
}

/// `finding` as an error, if the server failed and the trial of its fix does not clear it.
/// A server that died on `server/discover` may yet answer `initialize`, which withdraws the blame.
pub(super) fn weigh(view: &View, finding: Finding) -> Finding {
    let Some(lines) = symptom(view) else {
        return finding;
    };
    if !is_to_blame(view, &finding) {
        return finding;
    }
    let error = Finding {
        severity: Severity::Error,
        ..finding
    };
    error.evidence_lines(lines)
}

fn is_to_blame(view: &View, finding: &Finding) -> bool {
    let Some(change) = finding.fix.as_ref().and_then(|fix| fix.change.as_ref()) else {
        // A program that was never found has not seen its arguments or variables.
        return view
            .failed_start()
            .is_none_or(|run| run.spawn_error().is_none());
    };
    match view.trial(change) {
        Some(trial) => symptom(&View::new(&trial.investigation)).is_none(),
        // As an error, its fix is tried before costlier experiments.
        None => view.options.mode == Mode::Check,
    }
}

/// `finding` as an error, but only once the trial of its fix has got the server going, or on to
/// a later fault.
pub(super) fn convict(view: &View, finding: Finding) -> Finding {
    let trial = finding
        .fix
        .as_ref()
        .and_then(|fix| view.trial(fix.change.as_ref()?));
    let Some(trial) = trial else { return finding };
    let tried = View::new(&trial.investigation);
    if tried.revision().is_some() {
        return weigh(view, finding);
    }
    // A server asks for its variables only once it has accepted its arguments.
    let asks_for_variable =
        |view| recognised_failure(view).is_some_and(|failure| failure.topic() == Topic::Variable);
    if !asks_for_variable(&tried) || asks_for_variable(view) || !is_about_arguments(view) {
        return finding;
    }
    let error = Finding {
        severity: Severity::Error,
        ..finding
    };
    error.evidence_lines(symptom(view).unwrap_or_default())
}

/// Whether the server, as it died, quoted one of its arguments or spoke of them.
fn is_about_arguments(view: &View) -> bool {
    let lines = view.failed_start().map(telling_lines).unwrap_or_default();
    let words = ["argument", "option", "flag", "usage"];
    lines
        .iter()
        .any(|line| mentions(line, &words) || line.contains(" --"))
}

/// Whether a wrong value in `setting` fits what the server said as it died. A missing token
/// explains no missing module.
pub(super) fn could_explain(view: &View, setting: &Setting) -> bool {
    if view.target.remote().is_some() {
        let is_header = matches!(setting.field, Field::Headers | Field::HeaderVariables);
        return is_header && is_credential(&setting.name)
            || matches!(
                setting.field,
                Field::Url | Field::StreamableUrl | Field::BearerVariable | Field::BearerToken
            );
    }
    let is_plain_variable = matches!(
        setting.field,
        Field::Env | Field::ForwardedEnv | Field::EnvFile
    ) && !setting.name.ends_with("PATH");
    if !is_plain_variable {
        return true;
    }
    match recognised_failure(view) {
        Some(failure) if failure.topic() == Topic::Variable => {
            setting.field == Field::EnvFile || failure.subject.contains(&setting.name)
        }
        Some(failure) => failure.topic() == Topic::Other,
        None => true,
    }
}

/// The evidence that the server died at its start, or turned the request away.
pub(super) fn symptom(view: &View) -> Option<Vec<String>> {
    if let Some(run) = view.failed_start() {
        let ending = run
            .death()
            .map(|exit| format!("the server ended with {exit} before it answered"));
        let ending = ending.or(run
            .spawn_error()
            .map(|error| format!("it could not be started: {}", error.text)));
        return Some(ending.into_iter().chain(telling_lines(run)).collect());
    }
    let events = view
        .ordinary()
        .flat_map(|conversation| conversation.run.iter());
    let refusal = events
        .filter_map(|event| match event {
            Event::Http(http) => http.status(),
            _ => None,
        })
        .find(|status| matches!(status, 401 | 403))?;
    if view.listing().is_some_and(|listing| listing.is_complete()) {
        return None;
    }
    Some(vec![format!("the server answered HTTP {refusal}")])
}

//! Carries out the plan's steps until it says "done".

use super::{
    Console, call, capacity, launch, oauth,
    plan::{Step, plan},
    web,
};
use crate::{
    diagnosis::Diagnosis,
    evidence::{Evidence, Source, Trial, View},
    options::Call,
    redact::Redactor,
    session::Session,
    target::Change,
};

/// How many tools are offered at the prompt.
const MOST_OFFERS: usize = 9;

/// Probes the target, and returns the evidence with all that was seen. Dropping the future ends the server.
///
/// The evidence counts for nothing if this machine ran short: see [`crate::base::shortage::unresolved`].
pub async fn check(mut evidence: Evidence, console: &dyn Console) -> Evidence {
    capacity::within_capacity(&mut evidence, console, async |evidence| follow_plan(evidence, console).await).await;
    evidence
}

async fn follow_plan(evidence: &mut Evidence, console: &dyn Console) {
    evidence.may_offer_tools = console.can_ask() && evidence.source == Source::Check;
    // The open conversation, with the index of its run.
    let mut open: Option<(Session, usize)> = None;
    loop {
        let step = plan(&View::new(evidence));
        if matches!(step, Step::Run(_) | Step::Close | Step::Trial(_) | Step::Done)
            && let Some((session, run)) = open.take()
        {
            console.progress("the server to exit");
            session.close(&mut evidence.runs[run]).await;
        }
        match step {
            Step::Survey(survey) => launch::perform(survey, evidence).await,
            Step::Web(errand) => web::perform(errand, evidence, console).await,
            Step::OAuth(errand) => oauth::perform(errand, evidence, console).await,
            Step::Run(run_plan) => {
                let (mut session, mut run) = Session::start(&run_plan, evidence, console);
                if let Some(session) = &mut session {
                    session.converse(&run_plan, &mut run).await;
                }
                open = session.map(|session| (session, evidence.runs.len()));
                evidence.runs.push(run);
            }
            Step::OfferTools => {
                (evidence.options.call, evidence.may_offer_tools) = (offer_tools(evidence, console), false)
            }
            Step::Call(prepared) => match &mut open {
                Some((session, run)) => _ = session.call(&prepared, &mut evidence.runs[*run]).await,
                None => return,
            },
            Step::Inspect(inspection) => match &mut open {
                Some((session, run)) => session.inspect(&inspection, &mut evidence.runs[*run]).await,
                None => return,
            },
            Step::Close => {}
            Step::Trial(change) => {
                let trial = try_change(evidence, change, console).await;
                evidence.trials.push(trial);
            }
            Step::Done => return,
        }
    }
}

async fn try_change(evidence: &Evidence, change: Change, console: &dyn Console) -> Trial {
    let mut evidence = evidence.changed(&change);
    Box::pin(follow_plan(&mut evidence, &Trying(console))).await;
    let diagnosis = Diagnosis::new(&evidence);
    let codes = diagnosis.findings.iter().map(|finding| finding.rule.code).collect();
    let root_cause = diagnosis.root_cause().map(|cause| cause.rule.code);
    Trial { change, layers: diagnosis.layers, root_cause, codes, evidence }
}

fn offer_tools(evidence: &Evidence, console: &dyn Console) -> Option<Call> {
    let view = View::new(evidence);
    let offers: Vec<Call> = view.tools().iter().filter_map(|tool| call::offer(tool)).take(MOST_OFFERS).collect();
    let mut redactor = Redactor::default();
    redactor.learn(evidence);
    let names: Vec<_> = offers.iter().map(|offer| redactor.excerpt(&offer.tool, 60)).collect();
    let chosen = (!names.is_empty()).then(|| console.choose_tool(&names)).flatten()?;
    offers.into_iter().nth(chosen)
}

/// The console during a trial, which asks nothing.
struct Trying<'a>(&'a dyn Console);

impl Console for Trying<'_> {
    fn progress(&self, waiting_for: &str) {
        self.0.progress(&format!("{waiting_for}, with one thing changed"));
    }

    fn time_lost(&self) -> std::time::Duration {
        self.0.time_lost()
    }
}

//! Carries out the plan's steps until it says "done".

use super::{
    Console, call, capacity, connect, launch, oauth,
    plan::{Step, ToolOffer, plan},
    trial, web,
};
use crate::{
    mcp::{Call, Expectation, Operation, OperationKind, RawOperation, ToolArguments, ToolCall},
    policy::Mode,
    rules::{Investigation, Trial, View},
    session::{Monitor, Session},
    target::Change,
};

/// How many tools are offered at the prompt.
const MOST_OFFERS: usize = 9;

/// Probes the target, and returns the investigation with all that was seen. Dropping the future ends the server.
///
/// The evidence counts for nothing if this machine ran short: see [`crate::base::shortage::unresolved`].
pub async fn check(mut investigation: Investigation, console: &dyn Console) -> Investigation {
    capacity::within_capacity(&mut investigation, console, async |investigation| {
        follow_plan(investigation, console).await
    })
    .await;
    investigation
}

async fn follow_plan(investigation: &mut Investigation, console: &dyn Console) {
    let can_offer = console.can_ask() && investigation.options.mode == Mode::Check;
    let mut offer = if can_offer { ToolOffer::Pending } else { ToolOffer::None };
    // The open conversation, with the index of its run.
    let mut open: Option<(Session, usize)> = None;
    loop {
        let step = plan(&View::new(investigation), offer);
        if matches!(step, Step::Run(_) | Step::Close | Step::Trial(_) | Step::Done)
            && let Some((session, run)) = open.take()
        {
            session.close(&mut investigation.evidence.runs[run]).await;
        }
        match step {
            Step::Survey(survey) => launch::perform(survey, investigation).await,
            Step::Web(errand) => web::perform(errand, investigation, console).await,
            Step::OAuth(errand) => oauth::perform(errand, investigation, console).await,
            Step::Run(run_plan) => {
                let (session, run) = connect::open(&run_plan, investigation, console).await;
                open = session.map(|session| (session, investigation.runs.len()));
                investigation.evidence.runs.push(run);
            }
            Step::OfferTools => {
                investigation.options.call = offer_tools(investigation, console);
                offer = ToolOffer::None;
            }
            Step::Call(prepared) => match &mut open {
                Some((session, run)) => {
                    let tool = View::new(investigation).tool(&prepared.tool).cloned();
                    let operation = call_operation(prepared, investigation);
                    session.perform(&operation, tool.as_ref(), &mut investigation.evidence.runs[*run]).await;
                }
                None => return,
            },
            Step::Inspect(inspection) => match &mut open {
                Some((session, run)) => {
                    let request = RawOperation::Request { method: inspection.method, params: inspection.params };
                    let operation = Operation::new(OperationKind::Raw(request), Expectation::AnyReply);
                    session.perform(&operation, None, &mut investigation.evidence.runs[*run]).await;
                }
                None => return,
            },
            Step::Close => {}
            Step::Trial(change) => {
                let trial = try_change(investigation, change, console).await;
                investigation.add_trial(trial);
            }
            Step::Done => return,
        }
    }
}

fn call_operation(call: call::Prepared, investigation: &Investigation) -> Operation {
    let json = call.arguments.as_object().cloned().unwrap_or_default();
    let call = ToolCall { tool: call.tool, arguments: ToolArguments::Given { json, pairs: Vec::new() } };
    let meta = investigation.options.inspection.as_ref().map(|inspection| inspection.call_meta.clone());
    Operation { kind: OperationKind::CallTool(call), expect: Expectation::Success, meta: meta.unwrap_or_default() }
}

async fn try_change(original: &Investigation, change: Change, console: &dyn Console) -> Trial {
    let mut investigation = trial::prepare(original, &change);
    Box::pin(follow_plan(&mut investigation, &Trying(console))).await;
    trial::conclude(original, change, investigation)
}

fn offer_tools(investigation: &Investigation, console: &dyn Console) -> Option<Call> {
    let view = View::new(investigation);
    let offers: Vec<Call> = view.tools().iter().filter_map(|tool| call::offer(tool)).take(MOST_OFFERS).collect();
    let redactor = investigation.redactor();
    let names: Vec<_> = offers.iter().map(|offer| redactor.excerpt(&offer.tool, 60)).collect();
    let chosen = (!names.is_empty()).then(|| console.choose_tool(&names)).flatten()?;
    offers.into_iter().nth(chosen)
}

/// The console during a trial, which asks nothing.
struct Trying<'a>(&'a dyn Console);

impl Console for Trying<'_> {}

impl Monitor for Trying<'_> {
    fn progress(&self, waiting_for: &str) {
        self.0.progress(&format!("{waiting_for}, with one thing changed"));
    }

    fn time_lost(&self) -> std::time::Duration {
        self.0.time_lost()
    }
}

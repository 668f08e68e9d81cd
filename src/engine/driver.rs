//! Carries out the plan's steps until it says "done".

use super::{
    Console, RunPlan, bridge, capacity, connect, launch, oauth, offer,
    operations::Stretch,
    plan::{Action, ToolOffer, plan},
    stay, trial, web,
};
use crate::{
    policy::Mode,
    rules::{Investigation, View},
    session::{Monitor, Session},
    target::Change,
};

/// Probes the target, and returns the investigation with all that was seen. Dropping the future
/// ends the server.
///
/// The evidence counts for nothing if this machine ran short: see
/// [`crate::base::shortage::unresolved`].
pub(crate) async fn check(
    mut investigation: Investigation,
    console: &dyn Console,
) -> Investigation {
    capacity::within_capacity(&mut investigation, console, async |investigation| {
        follow_plan(investigation, console).await
    })
    .await;
    investigation
}

async fn follow_plan(investigation: &mut Investigation, console: &dyn Console) {
    let can_offer = console.can_ask() && investigation.options.mode == Mode::Check;
    let offer = if can_offer {
        ToolOffer::Pending
    } else {
        ToolOffer::None
    };
    let driver = Driver {
        investigation,
        console,
        offer,
        open: None,
    };
    driver.run().await;
}

struct Driver<'a> {
    investigation: &'a mut Investigation,
    console: &'a dyn Console,
    offer: ToolOffer,
    open: Option<OpenConversation<'a>>,
}

struct OpenConversation<'a> {
    session: Session<'a>,
    /// An index into the evidence's runs.
    run: usize,
}

impl Driver<'_> {
    async fn run(mut self) {
        loop {
            match plan(&View::new(self.investigation), self.offer) {
                Action::Launch(action) => launch::perform(action, self.investigation).await,
                Action::Web(action) => web::perform(action, self.investigation, self.console).await,
                Action::OAuth(action) => {
                    oauth::perform(action, self.investigation, self.console).await
                }
                Action::Run(run_plan) => self.begin(&run_plan).await,
                Action::OfferTools => self.offer_tools(),
                Action::Perform(stretch) => {
                    // Without a session the plan would ask for the same step for ever.
                    let Some(open) = &mut self.open else { return };
                    open.perform(stretch, self.investigation).await;
                }
                Action::Close => self.close().await,
                Action::Stay(stay) => stay::perform(stay, self.investigation, self.console).await,
                Action::FollowBridge => {
                    let Some(url) = bridge::prepare(&View::new(self.investigation)) else {
                        return;
                    };
                    self.follow_bridge(url).await;
                }
                Action::Trial(change) => self.try_change(change).await,
                Action::Done => return self.close().await,
            }
        }
    }

    async fn begin(&mut self, plan: &RunPlan) {
        self.close().await;
        let (session, run) = connect::open(plan, self.investigation, self.console).await;
        let run = self.investigation.evidence.add_run(run);
        self.open = session.map(|session| OpenConversation { session, run });
    }

    async fn close(&mut self) {
        let Some(OpenConversation { session, run }) = self.open.take() else {
            return;
        };
        session
            .close(self.investigation.evidence.extend_run(run))
            .await;
    }

    fn offer_tools(&mut self) {
        let chosen = offer::ask(self.investigation, self.console);
        self.investigation.options.operations.extend(chosen);
        self.offer = ToolOffer::None;
    }

    async fn follow_bridge(&mut self, mut url: Investigation) {
        Box::pin(follow_plan(&mut url, &Trying(self.console))).await;
        self.investigation.behind = Some(Box::new(bridge::conclude(url)));
    }

    async fn try_change(&mut self, change: Change) {
        self.close().await;
        let mut changed = trial::prepare(self.investigation, &change);
        Box::pin(follow_plan(&mut changed, &Trying(self.console))).await;
        let trial = trial::conclude(self.investigation, change, changed);
        self.investigation.add_trial(trial);
    }
}

impl OpenConversation<'_> {
    async fn perform(&mut self, stretch: Stretch, investigation: &mut Investigation) {
        let run = investigation.evidence.extend_run(self.run);
        stretch
            .perform(&investigation.options.operations, &mut self.session, run)
            .await;
    }
}

/// The console during a trial, which asks nothing.
struct Trying<'a>(&'a dyn Console);

impl Console for Trying<'_> {}

impl Monitor for Trying<'_> {
    fn progress(&self, waiting_for: &str) {
        self.0
            .progress(&format!("{waiting_for}, with one thing changed"));
    }

    fn time_lost(&self) -> std::time::Duration {
        self.0.time_lost()
    }
}

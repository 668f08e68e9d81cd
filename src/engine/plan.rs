//! What to do next, as a pure function of the evidence so far.

use std::cell::OnceCell;

use super::{
    RunPlan, bridge, handshakes,
    launch::{self, LaunchAction},
    oauth::{self, OAuthAction},
    operations::{self, Stretch, hold, lookup, sweep},
    stay::{self, Stay},
    web::{self, WebAction},
};
use crate::{
    diagnosis::guidance::Guidance,
    mcp::apps::AppPages,
    policy::{self, Halt, Mode, entry},
    rules::View,
    target::{Change, Endpoint},
};

/// Enough to bisect a large environment, and few enough to end soon whatever the rules ask for.
const MOST_TRIALS: usize = 24;

#[cfg(test)]
thread_local! {
    /// How often the plan has run the rules on this thread.
    pub(super) static RULE_PASSES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

#[derive(Debug)]
pub(super) enum Action {
    Launch(LaunchAction),
    Web(WebAction),
    OAuth(OAuthAction),
    /// End the open conversation, if there is one, and begin another.
    Run(RunPlan),
    /// Ask the user whether to call a tool.
    OfferTools,
    /// In the open conversation.
    Perform(Stretch),
    /// End the open conversation.
    Close,
    Stay(Stay),
    /// Check the URL behind a bridge.
    FollowBridge,
    Trial(Change),
    Done,
}

/// Whether a person is there who has yet to be offered a choice of tool to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ToolOffer {
    Pending,
    None,
}

pub(super) fn plan(view: &View, offer: ToolOffer) -> Action {
    let planner = Planner {
        view,
        offer,
        guidance: OnceCell::new(),
    };
    if let Some(step) = planner.probe() {
        return step;
    }
    match planner.trial() {
        Some(change) => Action::Trial(change),
        None => Action::Done,
    }
}

struct Planner<'v, 'a> {
    view: &'v View<'a>,
    offer: ToolOffer,
    /// It takes a pass of every rule, and most steps can do without.
    guidance: OnceCell<Guidance>,
}

impl Planner<'_, '_> {
    /// The next thing to find out about the target as it is.
    fn probe(&self) -> Option<Action> {
        let view = self.view;
        if entry::unapproved(view).is_some() || matches!(view.target.endpoint, Endpoint::Absent) {
            return None;
        }
        if let Some(action) = launch::first(view) {
            return Some(Action::Launch(action));
        }
        let halt = policy::halt(view);
        if let Some(action) = self.web_action(halt) {
            return Some(Action::Web(action));
        }
        if let Some(action) = oauth::next(view, halt) {
            return Some(Action::OAuth(action));
        }
        if let Some(step) = self.after_a_bridges_crash() {
            return Some(step);
        }
        if halt.is_none()
            && !bridge::is_explained(view)
            && let Some(step) = self.converse()
        {
            return Some(step);
        }
        if view.runs.iter().any(handshakes::is_open) {
            return Some(Action::Close);
        }
        if halt.is_none()
            && let Some(stay) = stay::next(view)
            && !self.guidance().has_root_cause
        {
            return Some(Action::Stay(stay));
        }
        if bridge::may_follow(view) && self.guidance().may_be_behind_bridge {
            return Some(Action::FollowBridge);
        }
        if !launch::may_look_around(view) {
            return None;
        }
        launch::last(view, self.guidance().facts).map(Action::Launch)
    }

    /// A bridge's URL is checked before the bridge is started again, since each start may register
    /// another OAuth client there.
    fn after_a_bridges_crash(&self) -> Option<Action> {
        let view = self.view;
        if view.failed_start().is_none() || !bridge::may_follow(view) {
            return None;
        }
        if view.runs.iter().any(handshakes::is_open) {
            return Some(Action::Close);
        }
        let may_be_behind = self.guidance().may_be_behind_bridge;
        may_be_behind.then_some(Action::FollowBridge)
    }

    fn web_action(&self, halt: Option<Halt>) -> Option<WebAction> {
        if let Some(action) = web::about_a_fault(self.view, halt) {
            return Some(action);
        }
        let action = web::as_other_clients(self.view)?;
        if halt.is_some() || self.guidance().has_root_cause {
            return None;
        }
        Some(action)
    }

    /// The next conversation to begin, or else the next thing to ask in the open one.
    fn converse(&self) -> Option<Action> {
        if let Some(run) = handshakes::next(self.view, self.offer) {
            return Some(Action::Run(run));
        }
        let step = self.operate()?;
        // Asked last, since it searches all that the server has logged.
        if policy::operations::are_barred(self.view) {
            return None;
        }
        Some(step)
    }

    fn operate(&self) -> Option<Action> {
        if let Some(stretch) = lookup::next(self.view) {
            return Some(Action::Perform(stretch));
        }
        let pages = || operations::next_app_pages(self.view).map(Action::Perform);
        let listed = || {
            self.toward_the_list()
                .filter(|step| !self.is_after_error(step))
        };
        match self.view.options.app_pages {
            // Then nothing follows the call, and a crash that it leads to is not laid to a page.
            AppPages::Served => pages().or_else(listed),
            _ => listed().or_else(pages),
        }
    }

    /// The sweep, the next part of the user's list or the hold, a conversation for one of them, or
    /// the offer of a call if the user has asked for none.
    fn toward_the_list(&self) -> Option<Action> {
        let view = self.view;
        if !view.options.needs_a_session() {
            if self.offer == ToolOffer::Pending && handshakes::live(view).is_some() {
                return Some(Action::OfferTools);
            }
            return None;
        }
        let due = sweep::next(view)
            .or_else(|| operations::next_listed(view))
            .or_else(|| hold::next(view));
        if let Some(stretch) = due {
            return Some(Action::Perform(stretch));
        }
        let revision = operations::next_revision(view)?;
        handshakes::again(view, revision).map(Action::Run)
    }

    /// No tool is called or offered after an error or a stop. A sweep, and a list that calls none,
    /// are sent all the same.
    fn is_after_error(&self, step: &Action) -> bool {
        let calls_none = match step {
            Action::Perform(Stretch::Listed(_)) => {
                !policy::operations::may_call_tools(self.view.options)
            }
            Action::Perform(Stretch::Sweep(_)) => true,
            _ => false,
        };
        !calls_none && self.guidance().has_root_cause
    }

    fn trial(&self) -> Option<Change> {
        if self.view.options.mode != Mode::Check || self.view.trials().len() >= MOST_TRIALS {
            return None;
        }
        self.guidance()
            .trials
            .iter()
            .find(|change| self.view.trial(change).is_none())
            .cloned()
    }

    fn guidance(&self) -> &Guidance {
        self.guidance.get_or_init(|| {
            #[cfg(test)]
            RULE_PASSES.set(RULE_PASSES.get() + 1);
            Guidance::of(self.view)
        })
    }
}

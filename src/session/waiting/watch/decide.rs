//! What a look at the silent process calls for. Nothing here changes the watch.

use std::time::Duration;

use super::{Watch, WatchState};
use crate::{
    evidence::{Activity, Run, silence::PROBE_WAIT},
    mcp::Era,
    session::wait_policy::{WINDOW, WaitPolicy},
};

/// How long a server must have been quiet, if it is known only to have read the request.
const QUIET_AFTER_READING: Duration = Duration::from_millis(500);
/// How long a server must have been quiet, if nothing is known of it.
const QUIET_IF_UNKNOWN: Duration = Duration::from_millis(1500);
/// How long a server gets to read and answer what was sent ahead.
const READ_AHEAD: Duration = Duration::from_millis(200);

/// What one look at the process calls for.
pub(super) enum Transition {
    Stay,
    SendAhead,
    /// Send ahead, and allow this long for the question to come back.
    AnswerPrompt(Duration),
    GiveUpAtPrompt,
    /// It was no prompt, or that cannot be shown.
    LeavePrompt,
    /// Close stdin at a random moment of a window this long.
    DrawClosingTime(Duration),
    CloseStdin,
    GiveUp,
}

impl Watch {
    pub(super) fn decide(&self, now: Duration, run: &Run) -> Transition {
        let vitals = &self.vitals;
        if vitals.is_deadlocked(now) {
            return Transition::GiveUp;
        }
        match self.state {
            WatchState::ClosingAt(_) => Transition::Stay,
            WatchState::AnsweringPrompt(due) => self.judge_prompt(due, now, run),
            WatchState::SentAhead(at)
                if now < at + READ_AHEAD || vitals.state.has_stopped_reading =>
            {
                Transition::Stay
            }
            WatchState::SentAhead(_) | WatchState::Undisturbed => self.follow_wait_policy(now, run),
            WatchState::StdinClosed if vitals.is_idle(now) => Transition::GiveUp,
            WatchState::StdinClosed if vitals.is_quiet_for(PROBE_WAIT, now) => Transition::GiveUp,
            WatchState::StdinClosed => Transition::Stay,
        }
    }

    fn follow_wait_policy(&self, now: Duration, run: &Run) -> Transition {
        let vitals = &self.vitals;
        match self.startup.wait_policy {
            WaitPolicy::UnlessIdleAfter(hold) if now >= hold && vitals.is_idle(now) => {
                Transition::GiveUp
            }
            WaitPolicy::Brief(_) if vitals.is_idle(now) => Transition::GiveUp,
            WaitPolicy::Brief(_) if vitals.is_quiet_for(QUIET_IF_UNKNOWN, now) => {
                Transition::GiveUp
            }
            WaitPolicy::CloseStdinAtRandom { hold, window } if now >= vitals.unread_at + hold => {
                Transition::DrawClosingTime(window)
            }
            WaitPolicy::CloseStdinAfter(hold) if now >= hold => self.toward_closing(now, run),
            WaitPolicy::GiveUpAfter(hold) if now >= hold => self.toward_giving_up(now, run),
            _ => Transition::Stay,
        }
    }

    fn toward_closing(&self, now: Duration, run: &Run) -> Transition {
        let vitals = &self.vitals;
        if vitals.is_idle(now) {
            return Transition::CloseStdin;
        }
        if let Some(transition) = self.toward_answering(now, run) {
            return transition;
        }
        if vitals.state.activity.is_some()
            || self.startup.is_behind_launcher
            || run.has_answered_ahead()
        {
            return match self.startup.era {
                // Healthy servers ignore `server/discover`, and clients do not wait on it for their
                // whole timeout.
                Era::Modern => self.toward_giving_up(now, run),
                Era::Legacy => Transition::Stay,
            };
        }
        let enough = if vitals.state.read_request.is_some() {
            QUIET_AFTER_READING
        } else {
            QUIET_IF_UNKNOWN
        };
        match self.state {
            WatchState::Undisturbed if vitals.is_quiet_for(enough, now) => Transition::SendAhead,
            WatchState::SentAhead(_) if vitals.is_quiet_for(READ_AHEAD, now) => {
                Transition::DrawClosingTime(WINDOW)
            }
            _ => Transition::Stay,
        }
    }

    /// What to do about a server that asked a question, read the request, and asked again. `None`
    /// for any other.
    fn toward_answering(&self, now: Duration, run: &Run) -> Option<Transition> {
        let process = &self.vitals.state;
        let is_listening = process.read_request != Some(false) && !process.has_stopped_reading;
        // One that is asleep on its input shows enough without being given more wrong answers.
        if self.state != WatchState::Undisturbed
            || !is_listening
            || process.activity == Some(Activity::Idle)
        {
            return None;
        }
        let silent_for = self.vitals.silent_for(now);
        if silent_for < READ_AHEAD {
            return None;
        }
        let question = run.open_question()?;
        if question.may_be_command_prompt() || !run.has_asked_once_for_each_line(&question) {
            return None;
        }
        // A line that is logged at intervals comes back within the time that it took to come twice.
        let interval = self.vitals.output_at + QUIET_AFTER_READING;
        if silent_for < interval {
            return Some(Transition::Stay);
        }
        Some(Transition::AnswerPrompt(interval * 2))
    }

    fn judge_prompt(&self, due: Duration, now: Duration, run: &Run) -> Transition {
        if run.has_answered_ahead() || now >= due {
            return Transition::LeavePrompt;
        }
        let has_asked = run
            .open_question()
            .is_some_and(|question| run.has_asked_once_for_each_line(&question));
        if has_asked && self.vitals.silent_for(now) >= READ_AHEAD {
            return Transition::GiveUpAtPrompt;
        }
        Transition::Stay
    }

    fn toward_giving_up(&self, now: Duration, run: &Run) -> Transition {
        let vitals = &self.vitals;
        if vitals.is_idle(now) {
            return Transition::GiveUp;
        }
        let is_unseen = vitals.state.activity.is_none();
        let may_have_finished = self.reply_is_on_stderr && is_unseen && !run.has_answered_ahead();
        let enough = if may_have_finished {
            QUIET_AFTER_READING
        } else {
            PROBE_WAIT
        };
        if vitals.state.has_stopped_reading || !vitals.is_quiet_for(enough, now) {
            return Transition::Stay;
        }
        if is_unseen && self.state == WatchState::Undisturbed {
            return Transition::SendAhead;
        }
        Transition::GiveUp
    }
}

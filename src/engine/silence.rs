//! The experiments that tell a slow stdio server from one that will never answer, without waiting
//! out the timeout.
//!
//! The first run closes stdin once the server looks deaf. If that brings the reply, further runs
//! show whether it was the closing or only time. If the server just leaves, the other framing and
//! the other era each get a brief try. With nothing proved, the server gets its full time.

use std::time::Duration;

use super::RunPlan;
use crate::{
    evidence::{
        Handshake, Purpose, Run, Transport,
        flush::{Closing, Flush, LateReply},
        silence::{PROBE_WAIT, Silence},
    },
    mcp::{Era, Revision},
    policy::Mode,
    rules::View,
    session::{Lists, WaitPolicy, wait_policy::WINDOW},
};

/// The least time that a fresh process has the request before its stdin is closed.
const LEAST_HOLD: Duration = Duration::from_millis(300);

pub(super) enum SilenceVerdict {
    /// The server answers, if slowly.
    NotSilent,
    Try(RunPlan),
    /// There is nothing more to learn.
    Settled,
}

/// `ordinary` makes the plan that a client's own handshake in a revision would have.
pub(super) fn next(
    view: &View,
    legacy: Revision,
    ordinary: impl Fn(Revision) -> RunPlan,
) -> SilenceVerdict {
    let Some(silence) = Silence::read(view) else {
        if view.made_for(Purpose::OtherFraming).next().is_none() && chokes_on_lines(view) {
            return SilenceVerdict::Try(other_framing(WaitPolicy::Brief(PROBE_WAIT)));
        }
        return SilenceVerdict::NotSilent;
    };
    if silence.is_explained || !silence.was_read || view.answers_framed() {
        return SilenceVerdict::Settled;
    }

    let last_run_replied = view
        .handshakes
        .last()
        .is_some_and(|handshake| handshake.exchange.reply.is_some());
    match silence.late.judge() {
        Flush::Missing => return SilenceVerdict::Settled,
        Flush::Suspect(late) if last_run_replied => {
            let wait_policy = hold_longer(late, &silence, view.timeout());
            return retry(ordinary(late.revision), wait_policy);
        }
        Flush::Suspect(_) | Flush::OnlySlow if silence.has_missed_timeout() => {
            return SilenceVerdict::Settled;
        }
        Flush::Suspect(_) | Flush::OnlySlow => return SilenceVerdict::NotSilent,
        Flush::NoReply => {}
    }
    match next_without_reply(view, &silence) {
        Some(NextExperiment::Handshake(Era::Legacy, wait_policy)) => {
            retry(ordinary(legacy), wait_policy)
        }
        Some(NextExperiment::Handshake(Era::Modern, wait_policy)) => {
            retry(ordinary(Revision::MODERN), wait_policy)
        }
        Some(NextExperiment::Experiment(plan)) => SilenceVerdict::Try(plan),
        None => SilenceVerdict::Settled,
    }
}

fn retry(plan: RunPlan, wait_policy: WaitPolicy) -> SilenceVerdict {
    SilenceVerdict::Try(RunPlan {
        wait_policy,
        lists: Lists::Everything,
        ..plan
    })
}

/// How a fresh process can show whether it holds its reply until stdin closes, whenever that is.
fn hold_longer(late: &LateReply, silence: &Silence, timeout: Duration) -> WaitPolicy {
    if late.closing == Closing::WhenIdle {
        return WaitPolicy::CloseStdinAfter(late.replied_at + LEAST_HOLD);
    }
    // What made it look alive for the whole timeout, such as a container engine, may also be slow
    // to start.
    let hold = if silence.timed_out.is_empty() {
        LEAST_HOLD
    } else {
        timeout / 6
    };
    WaitPolicy::CloseStdinAtRandom {
        hold,
        window: (late.delay() * 20).max(WINDOW).min(timeout / 2),
    }
}

enum NextExperiment {
    Handshake(Era, WaitPolicy),
    Experiment(RunPlan),
}

/// What to try on a server that has read the request, and has given no reply even at the end of its
/// input.
fn next_without_reply(view: &View, silence: &Silence) -> Option<NextExperiment> {
    let is_stuck = silence.has_stopped_reading && !silence.timed_out.is_empty();
    let had_full_time = is_stuck || silence.timed_out.contains(&Era::Legacy);
    let brief = WaitPolicy::Brief(silence.read_at * 3 + Duration::from_secs(3));
    // Healthy old servers ignore `server/discover`, so that silence says nothing yet.
    if !is_tried(view, Era::Legacy) {
        let wait_policy = if is_stuck {
            brief
        } else {
            WaitPolicy::CloseStdinAfter(Duration::ZERO)
        };
        return Some(NextExperiment::Handshake(Era::Legacy, wait_policy));
    }
    if is_stuck {
        return None;
    }
    // Neither another framing nor another era answers a question that was asked twice, or for the
    // whole timeout.
    let has_asked_again = view
        .runs
        .iter()
        .filter_map(Run::prompt)
        .any(|question| question.times > 1);
    let is_asking = view
        .runs
        .iter()
        .filter_map(Run::question)
        .any(|question| question.is_explicit());
    if had_full_time && is_asking {
        return None;
    }
    // A trial asks only whether a change works, and a server that is back asleep on stdin has said
    // no.
    let has_said_no = view.options.mode == Mode::Trial && silence.went_idle;
    if !has_said_no
        && !has_asked_again
        && let Some(plan) = framing_to_try(view, silence.went_idle || had_full_time, brief)
    {
        return Some(NextExperiment::Experiment(plan));
    }
    if !is_tried(view, Era::Modern) {
        if !had_full_time && view.runs.iter().any(|run| run.prompt().is_some()) {
            let at_once = WaitPolicy::CloseStdinAfter(Duration::ZERO);
            return Some(NextExperiment::Handshake(Era::Modern, at_once));
        }
        if had_full_time || silence.went_idle {
            return Some(NextExperiment::Handshake(Era::Modern, brief));
        }
    }
    if had_full_time || has_said_no || silence.prompt.is_some() {
        return None;
    }
    Some(NextExperiment::Handshake(Era::Legacy, WaitPolicy::Full))
}

fn is_tried(view: &View, era: Era) -> bool {
    view.handshakes.iter().any(|handshake| handshake.era == era)
}

/// An answer behind a header proves nothing by itself: a server may know both framings, and have
/// been slow before. So unless lines are known to have failed, the same process is sent lines
/// first, and must pass over them.
fn framing_to_try(
    view: &View,
    lines_have_failed: bool,
    wait_policy: WaitPolicy,
) -> Option<RunPlan> {
    let has_lines_first = !lines_have_failed;
    let mut tries = view.made_for(Purpose::OtherFraming);
    let is_tried =
        tries.any(|conversation| has_lines_first || conversation.run.sent_ahead().next().is_none());
    if is_tried || view.answers_lines() {
        return None;
    }
    Some(RunPlan {
        has_lines_first,
        ..other_framing(wait_policy)
    })
}

fn other_framing(wait_policy: WaitPolicy) -> RunPlan {
    RunPlan {
        wait_policy,
        ..RunPlan::handshake(
            Purpose::OtherFraming,
            Transport::Stdio,
            Revision::NEWEST_LEGACY,
        )
    }
}

/// A server that expects headers need not be silent on a plain line: it may die, or say that it
/// cannot parse it.
fn chokes_on_lines(view: &View) -> bool {
    if view
        .failed_start()
        .is_some_and(|run| names_header(&run.stderr.text()))
    {
        return true;
    }
    view.options.mode == Mode::Check
        && view.revision().is_none()
        && choked_in(view, Era::Legacy)
        && choked_in(view, Era::Modern)
}

fn choked_in(view: &View, era: Era) -> bool {
    view.handshakes
        .iter()
        .any(|handshake| handshake.era == era && has_choked(handshake))
}

fn has_choked(handshake: &Handshake) -> bool {
    const PARSE_ERROR: i64 = -32700;
    let exchange = &handshake.exchange;
    if let Some(reply) = exchange.reply {
        return reply.error_code() == Some(PARSE_ERROR)
            || reply.error_text().is_some_and(|text| names_header(&text));
    }
    let has_read = exchange
        .run
        .observed()
        .is_some_and(|state| state.read_request == Some(true));
    has_read && exchange.death().is_some()
}

fn names_header(text: &str) -> bool {
    text.to_lowercase().contains("content-length")
}

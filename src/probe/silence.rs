//! The experiments that tell a slow stdio server from one that will never answer, without waiting out the timeout.
//!
//! The first run closes stdin once the server looks deaf. If that brings the reply, a longer wait and an
//! immediate close show whether it was the closing or only time. If the server just leaves, the other framing
//! and the other era each get a brief try. With nothing proved, the server gets its full time.

use std::time::Duration;

use super::{Lists, Patience, RunPlan};
use crate::{
    evidence::{Carrier, Event, Opening, Purpose, Source, View, Wait, silence::Silence},
    mcp::{Era, Revision},
};

pub(super) enum Verdict {
    NotSilent,
    Try(RunPlan),
    /// There is nothing more to learn.
    Settled,
}

pub(super) fn next(view: &View, first: Revision) -> Verdict {
    let is_tried = |purpose| view.made_for(purpose).next().is_some();
    let Some(silence) = Silence::read(view) else {
        if !is_tried(Purpose::OtherFraming) && chokes_on_lines(view) {
            let patience = Patience::GiveUpAfter(Duration::ZERO);
            return Verdict::Try(RunPlan { patience, ..experiment(Purpose::OtherFraming, Revision::NEWEST_LEGACY) });
        }
        return Verdict::NotSilent;
    };
    let ordinary =
        |revision, patience| RunPlan { patience, lists: Lists::Everything, ..experiment(Purpose::Ordinary, revision) };
    let had_full_time =
        view.exchanges().any(|exchange| exchange.iter().any(|event| matches!(event, Event::GaveUp(Wait::Full))));
    if silence.is_explained || silence.is_unflushed() || view.answers_framed() {
        return Verdict::Settled;
    }
    let plan = match silence.late.as_slice() {
        [late] if !had_full_time => {
            let margin = (late.delay() * 2).max(Duration::from_millis(250));
            Some(ordinary(late.revision, Patience::CloseStdinAfter(late.replied_at + margin)))
        }
        [.., late] if late.is_prompt() && !is_tried(Purpose::CloseAtOnce) => {
            let patience = Patience::CloseAtOnce(late.closed_at);
            Some(RunPlan { patience, ..experiment(Purpose::CloseAtOnce, late.revision) })
        }
        [.., late] => (!had_full_time).then(|| ordinary(late.revision, Patience::Full)),
        [] if !silence.was_read => None,
        [] => {
            let brief = Patience::Brief(silence.read_at.mul_f32(1.5) + Duration::from_millis(600));
            let other = first.era().other();
            let other_era =
                view.openings.iter().all(|opening| opening.era != other).then(|| ordinary(other.newest(), brief));
            let framing = experiment(Purpose::OtherFraming, Revision::NEWEST_LEGACY);
            let framing = (!is_tried(Purpose::OtherFraming)).then_some(RunPlan { patience: brief, ..framing });
            // A trial asks only whether a change works, and a server that is back asleep on stdin has said no.
            if view.source == Source::Trial && silence.went_idle {
                return other_era.map_or(Verdict::Settled, Verdict::Try);
            }
            // Healthy old servers ignore `server/discover`, so that silence does not yet allow odd framing.
            let short_tries = if first.era() == Era::Modern { other_era.or(framing) } else { framing.or(other_era) };
            let legacy = if first.era() == Era::Legacy { first } else { Revision::NEWEST_LEGACY };
            short_tries.or_else(|| (!had_full_time).then(|| ordinary(legacy, Patience::Full)))
        }
    };
    plan.map_or(Verdict::Settled, Verdict::Try)
}

/// A server that expects headers need not be silent on a plain line: it may die, or say that it cannot parse it.
fn chokes_on_lines(view: &View) -> bool {
    const PARSE_ERROR: i64 = -32700;
    let names_header = |text: String| text.to_lowercase().contains("content-length");
    let has_choked = |opening: &Opening| match opening.exchange.reply {
        Some(reply) => reply.error_code() == Some(PARSE_ERROR) || reply.error_text().is_some_and(names_header),
        None => {
            let has_read = opening.exchange.run.observed().is_some_and(|state| state.read_request == Some(true));
            has_read && opening.exchange.death().is_some()
        }
    };
    let choked_in = |era| view.openings.iter().any(|opening| opening.era == era && has_choked(opening));
    view.failed_start().is_some_and(|run| names_header(run.stderr.text()))
        || view.source == Source::Check && view.revision().is_none() && choked_in(Era::Legacy) && choked_in(Era::Modern)
}

fn experiment(purpose: Purpose, revision: Revision) -> RunPlan {
    RunPlan::opening(purpose, Carrier::Stdio, revision)
}

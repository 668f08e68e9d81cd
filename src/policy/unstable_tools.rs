//! A check ends when the tool list changes by itself: what was judged need not be what would be
//! called.

use std::{collections::BTreeMap, ptr};

use super::Situation;
use crate::{
    evidence::{
        Listing, Source, Transport,
        list_changes::{Compared, ToolChange},
    },
    mcp::{self, Era, Revision},
};

/// Two listings in one revision that differ, with no notice from the server.
pub(crate) struct Instability {
    pub between: Between,
    pub changes: Vec<ToolChange>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Between {
    Requests,
    Connections,
}

/// Whether an unstable list ends the check. What was recorded is over already.
pub(crate) fn is_enforced(situation: &Situation) -> bool {
    !situation.options.allow.keep_going && !situation.is_only_from(Source::Recording)
}

pub(crate) fn instability(situation: &Situation) -> Option<Instability> {
    // Each listing is compared with the one before it in its revision, so that the work stays
    // linear.
    let mut latest = BTreeMap::new();
    for (revision, listing) in settled_listings(situation) {
        let Some(earlier) = latest.insert(revision, listing) else {
            continue;
        };
        if may_follow_unheard_notice(situation, listing) {
            continue;
        }
        let Some(between) = comparison(earlier, listing) else {
            continue;
        };
        let changes = earlier.changes_in(listing, Compared::Definitions);
        if !changes.is_empty() {
            return Some(Instability { between, changes });
        }
    }
    None
}

/// The complete listings that no announced change has overtaken, each with the era and revision
/// that it was made in.
pub(crate) fn settled_listings<'v, 'a>(
    situation: &'v Situation<'a>,
) -> impl Iterator<Item = ((Era, Option<Revision>), &'v Listing<'a>)> {
    let settled = situation
        .listings
        .iter()
        .filter(|listing| listing.is_complete() && !listing.superseded);
    settled.map(|listing| ((listing.era, revision_of(situation, listing)), listing))
}

fn revision_of(situation: &Situation, listing: &Listing) -> Option<Revision> {
    let run = listing.pages.first()?.run;
    situation
        .handshakes
        .iter()
        .filter(|handshake| ptr::eq(handshake.exchange.run, run))
        .find_map(|handshake| handshake.agreed())
}

/// Whether a step of a test asked for `listing`, of a server that announces its changes. Only a
/// legacy server on stdio does so without a stream or a subscription, which a test need not have.
fn may_follow_unheard_notice(situation: &Situation, listing: &Listing) -> bool {
    let Some(page) = listing.pages.first() else {
        return false;
    };
    let mut handshakes = situation.handshakes.iter();
    (page.run.transport != Transport::Stdio || listing.era == Era::Modern)
        && page.operation().is_some_and(|asked| asked.step.is_some())
        && handshakes.any(|it| it.capabilities()["tools"]["listChanged"] == true)
}

/// `None` if the two listings may rightly differ.
fn comparison(first: &Listing, second: &Listing) -> Option<Between> {
    let pages = first.pages.first().zip(second.pages.first());
    if pages.is_some_and(|(first, second)| ptr::eq(first.run, second.run)) {
        return Some(Between::Requests);
    }
    let is_recorded = pages.is_some_and(|(first, _)| first.run.source == Source::Recording);
    // Between two launches by a client, the server may have been rebuilt.
    // And a process may have been ended just before a change that the other one announced.
    if is_recorded || has_announced(first) != has_announced(second) {
        return None;
    }
    Some(Between::Connections)
}

fn has_announced(listing: &Listing) -> bool {
    let mut messages = listing
        .pages
        .first()
        .into_iter()
        .flat_map(|page| page.run.received());
    messages.any(|message| message.method() == Some(mcp::TOOLS_CHANGED))
}

//! The specification's own requirements, for the `conform` command.
//!
//! Each [`Check`] is judged once for each revision that the server speaks. What fails or warns is
//! then also a finding, so that every report format, `--ignore` and `explain` treat it like any
//! other.

/// Declares a file's checks, and a rule for each. The doc comment says what is sent and what is
/// expected. `supersedes` names the rules under which an ordinary check reports the same fault.
macro_rules! checks {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident = $code:literal, $layer:ident, $title:literal,
            $level:expr, $revisions:expr, $source:expr, $judge:expr, $fix:literal,
            owner: $owner:ident $(, supersedes: [$($superseded:path),+])?;
    )+) => {
        rules! {$(
            $(#[doc = $doc])+
            ///
            #[doc = $fix]
            $name = $code, $layer, $title, $source,
                owner: $owner, rank: Aside $(, supersedes: [$($superseded),+])?;
        )+}
        pub(crate) static CHECKS: &[$crate::rules::conform::Check] = &[$($crate::rules::conform::Check {
            rule: &$name,
            level: $level,
            revisions: $revisions,
            judge: $judge,
            fix: $fix,
        }),+];
    };
}

/// Lists the files of checks, in the order of the report.
macro_rules! files {
    ($($module:ident),+) => {
        static CHECKS: &[&[Check]] = &[$($module::CHECKS),+];
        pub(crate) static GROUPS: &[RuleGroup] = &[
            $(RuleGroup { rules: $module::RULES, check: |_, _| {} },)+
            RuleGroup { rules: summary::RULES, check: summary::check },
        ];
    };
}

pub(crate) mod authorization;
mod case;
mod check;
pub(crate) mod features;
pub(crate) mod headers;
pub(crate) mod http;
pub(crate) mod json_rpc;
pub(crate) mod lifecycle;
pub(crate) mod lists;
pub(crate) mod modern;
mod probed;
pub(crate) mod sessions;
pub(crate) mod summary;
pub(crate) mod tools;
pub(crate) mod utilities;

files![
    json_rpc,
    lifecycle,
    modern,
    utilities,
    lists,
    tools,
    features,
    http,
    headers,
    sessions,
    authorization
];

pub(crate) use check::{Check, CheckOutcome};

use self::case::Case;
use super::{RuleGroup, View};
use crate::{evidence::oauth::Refusal, mcp::Revision};

/// What came of one check in one revision.
#[derive(Debug)]
pub(crate) struct JudgedCheck {
    pub check: &'static Check,
    pub revision: Revision,
    pub outcome: CheckOutcome,
    /// What was seen, or why nothing could be.
    pub evidence: String,
}

pub(crate) fn all() -> impl Iterator<Item = &'static Check> {
    CHECKS.iter().copied().flatten()
}

/// Every check in every revision that it belongs to and the server speaks. Empty until the probes
/// are over.
pub(crate) fn judge(view: &View) -> Vec<JudgedCheck> {
    let revisions = if view.conform.is_over {
        revisions(view)
    } else {
        Vec::new()
    };
    let cases: Vec<Case> = revisions
        .into_iter()
        .map(|revision| Case::new(view, revision))
        .collect();
    let of_check = |check: &'static Check| {
        cases
            .iter()
            .filter(move |case| check.revisions.contains(&case.revision))
            .map(move |case| {
                let (outcome, evidence) = check.apply(case);
                JudgedCheck {
                    check,
                    revision: case.revision,
                    outcome,
                    evidence,
                }
            })
    };
    all().flat_map(of_check).collect()
}

/// Whether the probes are over, and there was a revision to judge them by.
pub(crate) fn has_results(view: &View) -> bool {
    view.conform.is_over && !revisions(view).is_empty()
}

/// The revisions to judge by, oldest first.
fn revisions(view: &View) -> Vec<Revision> {
    let wanted = &view.options.protocols;
    let is_wanted = |revision: &Revision| wanted.is_empty() || wanted.contains(revision);
    let is_spoken = |revision: &Revision| {
        let mut handshakes = view
            .conversations
            .iter()
            .flat_map(|conversation| conversation.handshakes());
        handshakes.any(|handshake| handshake.agreed() == Some(*revision))
    };
    // A server that lets nobody in has not said what it speaks, and its way of refusing can be
    // judged all the same.
    let is_closed = view.revision().is_none()
        && Refusal::find(view).is_some_and(|refusal| refusal.invites_login());
    let Some(chain) = view.oauth.chain.as_ref().filter(|_| is_closed) else {
        return Revision::ALL
            .into_iter()
            .filter(is_wanted)
            .filter(is_spoken)
            .collect();
    };
    let is_early =
        chain.pointer.is_none() && chain.resource_metadata().is_none() && !chain.is_absent();
    let likeliest = if is_early {
        Revision::V2025_03_26
    } else {
        Revision::MODERN
    };
    if wanted.is_empty() {
        vec![likeliest]
    } else {
        Revision::ALL.into_iter().filter(is_wanted).collect()
    }
}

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
        pub(crate) static CHECKS: &[$crate::rules::conform::Check] = &[$(
            $crate::rules::conform::Check {
                rule: &$name,
                level: $level,
                revisions: $revisions,
                judge: $judge,
                fix: $fix,
            }
        ),+];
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
pub(crate) mod sdks;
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

use self::{
    case::Case,
    sdks::{Recognised, ServerSdk},
};
use super::{RuleGroup, View};
use crate::{
    evidence::oauth::{Chain, Refusal},
    mcp::Revision,
    policy::probes::SdkFaults,
};

/// What came of one check in one revision.
#[derive(Debug)]
pub(crate) struct JudgedCheck {
    pub check: &'static Check,
    pub revision: Revision,
    pub outcome: CheckOutcome,
    /// What was seen, or why nothing could be.
    pub evidence: String,
    /// The SDK whose own fault it is that the requirement is not met.
    pub sdk: Option<&'static ServerSdk>,
}

impl JudgedCheck {
    /// Whether the user asked that faults such as this one of the SDK's do not count.
    pub(crate) fn is_waived(&self, view: &View) -> bool {
        self.sdk.is_some() && view.options.sdk_faults == SdkFaults::Ignore
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Check> {
    CHECKS.iter().copied().flatten()
}

/// Every check in every revision that it belongs to and the server speaks. Empty until the probes
/// are over.
pub(crate) fn judge(view: &View) -> Vec<JudgedCheck> {
    if !view.conform.is_over {
        return Vec::new();
    }
    let cases = cases(view);
    let recognised = sdks::recognise(view, &cases);
    let mut judged = Vec::new();
    for check in all() {
        for case in &cases {
            if !check.revisions.contains(&case.revision) {
                continue;
            }
            let (outcome, evidence) = check.apply(case);
            let mut result = JudgedCheck {
                check,
                revision: case.revision,
                outcome,
                evidence,
                sdk: None,
            };
            if outcome <= CheckOutcome::Warned {
                result.sdk = sdks::culprit(&result, case, &cases, &recognised);
            }
            if result.sdk.is_some() && view.options.sdk_faults != SdkFaults::Fail {
                result.outcome = CheckOutcome::Warned;
            }
            judged.push(result);
        }
    }
    judged
}

/// The SDKs that the server answers like.
pub(crate) fn recognised_sdks<'a>(view: &'a View<'a>) -> Vec<Recognised<'a>> {
    sdks::recognise(view, &cases(view))
}

fn cases<'a>(view: &'a View<'a>) -> Vec<Case<'a>> {
    revisions(view)
        .into_iter()
        .map(|revision| Case::new(view, revision))
        .collect()
}

/// Whether the probes are over, and there was a revision to judge them by.
pub(crate) fn has_results(view: &View) -> bool {
    view.conform.is_over && !revisions(view).is_empty()
}

/// The revisions to judge by, oldest first.
fn revisions(view: &View) -> Vec<Revision> {
    let named = &view.options.protocols;
    let wanted = Revision::ALL
        .into_iter()
        .filter(|revision| named.is_empty() || named.contains(revision));
    // A server that lets nobody in has not said what it speaks, and its way of refusing can be
    // judged all the same.
    let is_closed = view.revision().is_none()
        && Refusal::find(view).is_some_and(|refusal| refusal.invites_login());
    match &view.oauth.chain {
        Some(chain) if is_closed && named.is_empty() => vec![likeliest_revision(chain)],
        Some(_) if is_closed => wanted.collect(),
        _ => wanted
            .filter(|revision| is_spoken(view, *revision))
            .collect(),
    }
}

fn is_spoken(view: &View, revision: Revision) -> bool {
    view.conversations
        .iter()
        .flat_map(|conversation| conversation.handshakes())
        .any(|handshake| handshake.agreed() == Some(revision))
}

/// Only 2025-03-26 has OAuth without resource metadata.
fn likeliest_revision(chain: &Chain) -> Revision {
    if chain.pointer.is_none() && chain.resource_metadata().is_none() && !chain.is_absent() {
        Revision::V2025_03_26
    } else {
        Revision::MODERN
    }
}

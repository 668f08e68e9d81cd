//! Pure functions from evidence to findings. Each file holds a few related rules with their logic.
//!
//! A rule reports what it sees, whatever other rules find. Which findings stay is for `diagnosis`
//! to resolve, by the [`Precedence`] that each rule declares.

/// Declares a file's rules and lists them in its `RULES`. The doc comment is the text of `explain`.
///
/// ```text
/// /// What the fault is, and how to fix it.
/// NOT_STDIO = "not-stdio", Transport, "The server listens on HTTP", spec!("basic/transports"),
///     owner: Server, rank: Symptom, supersedes: [transport::noise::STDOUT_NOISE];
/// ```
///
/// `owner` is an [`Owner`]. `rank` is a [`Rank`], and may be left out, as may `supersedes`. That
/// names rules or a file's `RULES`, by their paths from this module, whose findings an error or a
/// stop of this rule makes needless, unless they are [`About`] something else.
macro_rules! rules {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident = $code:literal, $layer:ident, $title:literal, $source:expr,
            owner: $owner:ident $(, rank: $rank:ident)? $(, supersedes: [$($superseded:path),+])?;
    )+) => {
        $(
            $(#[doc = $doc])+
            pub(crate) static $name: $crate::rules::Rule = $crate::rules::Rule {
                code: $code,
                layer: $crate::base::Layer::$layer,
                title: $title,
                doc: concat!($($doc, "\n"),+),
                source: $source,
                owner: $crate::rules::Owner::$owner,
                precedence: {
                    #[allow(unused_imports)]
                    use $crate::rules::*;
                    Precedence {
                        rank: rules!(@rank $($rank)?),
                        supersedes: &[$($(&$superseded),+)?],
                    }
                },
            };
        )+
        pub(crate) static RULES: &[&$crate::rules::Rule] = &[$(&$name),+];
    };
    (@rank) => { Rank::Cause };
    (@rank $rank:ident) => { Rank::$rank };
}

/// A page of the specification: `spec!("basic/transports/stdio")`, or
/// `spec!("2025-11-25", "basic/lifecycle")`.
macro_rules! spec {
    ($page:literal) => {
        spec!("2026-07-28", $page)
    };
    ($revision:literal, $page:literal) => {
        concat!(
            "https://modelcontextprotocol.io/specification/",
            $revision,
            "/",
            $page
        )
    };
}

/// The groups of the named modules, each of which has `RULES` and `check`.
macro_rules! groups {
    ($($module:ident),*) => {
        &[$($crate::rules::RuleGroup { rules: $module::RULES, check: $module::check }),*]
    };
}

mod about;
pub(crate) mod auth;
pub(crate) mod bridge;
pub(crate) mod call;
pub(crate) mod client;
mod complaint;
pub(crate) mod config;
pub(crate) mod conform;
pub(crate) mod ending;
mod finding;
mod investigation;
pub(crate) mod launch;
mod leniency;
mod precedence;
pub(crate) mod privacy;
pub(crate) mod protocol;
mod rule;
mod sink;
pub(crate) mod tools;
pub(crate) mod transport;
mod trial;
mod view;

pub(crate) use about::About;
pub use finding::Severity;
pub(crate) use finding::{Finding, Fix};
pub(crate) use investigation::Investigation;
pub(crate) use precedence::{Precedence, Rank, RuleSet};
pub(crate) use rule::{Owner, Rule};
pub(crate) use sink::{Findings, Proposal, Reported};
pub(crate) use trial::Trial;
pub(crate) use view::{Attempt, View};

/// The rules of one file, and the function that applies them.
pub(crate) struct RuleGroup {
    pub rules: &'static [&'static Rule],
    check: fn(&View, &mut Findings),
}

/// The order decides only how equally serious findings of one layer are listed, and which stays in
/// a tie.
static GROUPS: &[&[RuleGroup]] = &[
    config::GROUPS,
    launch::GROUPS,
    bridge::GROUPS,
    client::GROUPS,
    auth::GROUPS,
    transport::http::GROUPS,
    transport::GROUPS,
    protocol::GROUPS,
    tools::GROUPS,
    call::GROUPS,
    ending::GROUPS,
    tools::baseline::GROUPS,
    privacy::GROUPS,
    conform::GROUPS,
];

/// What each file of rules finds, before any is superseded. The evidence may be partial.
pub(crate) fn apply(view: &View) -> Vec<Reported> {
    GROUPS
        .iter()
        .copied()
        .flatten()
        .map(|group| Findings::collect(group, view))
        .collect()
}

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS
        .iter()
        .copied()
        .flatten()
        .flat_map(|group| group.rules.iter().copied())
}

/// The rule of a code that a user typed or a file holds. The program itself refers to rules by
/// their names.
pub(crate) fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code == code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_code_is_unique_and_explained() {
        let mut codes: Vec<_> = all().map(|rule| rule.code).collect();
        codes.sort_unstable();
        assert_eq!(codes.windows(2).find(|pair| pair[0] == pair[1]), None);
        assert!(
            all().all(|rule| rule.source.starts_with("https://") && rule.explanation().len() > 40)
        );
    }

    /// Users, and the tests of `conform`, tell its checks by that start.
    #[test]
    fn the_codes_that_start_with_spec_are_the_checks_of_conform() {
        let with_prefix = all()
            .map(|rule| rule.code)
            .filter(|code| code.starts_with("spec-"));
        assert!(with_prefix.eq(conform::all().map(|check| check.rule.code)));
    }
}

//! How a rule says which finding gives way when one fault sets off several rules.
//!
//! Only an error or a stop supersedes anything, and one that is about certain tools or requests
//! leaves the findings about others. `diagnosis::resolver` applies what is declared here.

use std::fmt;

use super::Rule;

/// A rule's `rank` and `supersedes`, from its entry in `rules!`.
#[derive(Clone, Copy)]
pub(crate) struct Precedence {
    pub rank: Rank,
    pub supersedes: &'static [&'static dyn RuleSet],
}

/// What supersedes a finding, besides the rules that name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// Nothing. It is a fault whatever else is wrong. A rule that gives no rank has this one.
    Cause,
    /// A cause in an earlier layer, which would bring this about too. Each layer keeps one error of
    /// this rank.
    Symptom,
    /// Any more exact cause, in its own layer or an earlier one.
    CatchAll,
    /// A cause in any layer, unless this names it. It is for a recording or a log in which nothing
    /// else was found.
    LastResort,
    /// Nothing, and it is no reason why a conversation failed, so it supersedes no symptom or
    /// catch-all. A finding that it names is the same fault in other words, and passes its fix on
    /// to it.
    Aside,
}

/// What `supersedes` can name: a rule, a file's `RULES`, or a list of these.
pub(crate) trait RuleSet: Sync {
    fn includes(&self, rule: &Rule) -> bool;
}

impl Precedence {
    pub(crate) fn names(&self, rule: &Rule) -> bool {
        self.supersedes.includes(rule)
    }
}

impl RuleSet for Rule {
    fn includes(&self, rule: &Rule) -> bool {
        self == rule
    }
}

impl<T: RuleSet + ?Sized> RuleSet for &[&T] {
    fn includes(&self, rule: &Rule) -> bool {
        self.iter().any(|member| member.includes(rule))
    }
}

impl fmt::Debug for Precedence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Precedence")
            .field("rank", &self.rank)
            .finish_non_exhaustive()
    }
}

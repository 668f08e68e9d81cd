//! Which findings stay, and that the order of the rules decides only ties.

use std::collections::BTreeSet;

use proptest::{prelude::*, sample::subsequence};

use super::*;
use crate::rules::{
    self, Rule,
    auth::{missing::LOGIN_REQUIRED, refused::CREDENTIAL_MALFORMED},
    call::arguments::ARGUMENT_NAME,
    client::{inconclusive::SERVER_EXITED, reported::CLIENT_REPORTED_ERROR},
    config::{env_file::ENV_FILE, variables::UNSET, words::JOINED},
    conform::tools::SCHEMA_VALID,
    launch::crash::{CRASHED_AT_START, ENV_MISSING, ENV_NOT_INHERITED},
    privacy::logs::SECRET_IN_LOGS,
    protocol::era::ERA_UNKNOWN,
    tools::{definitions::SCHEMA_INVALID, listing::TOOLS_LIST_FAILED},
    transport::{
        noise::STDOUT_NOISE,
        silence::{NO_RESPONSE, NOT_STDIO},
    },
};

fn error(rule: &'static Rule) -> Finding {
    rule.error("")
}

fn from_own_check(finding: Finding) -> Reported {
    Reported {
        findings: vec![finding],
        proposals: Vec::new(),
    }
}

fn resolved(findings: impl IntoIterator<Item = Finding>) -> Resolution {
    resolve(findings.into_iter().map(from_own_check).collect())
}

/// Holds `findings`, in the order given and in reverse, to leaving `expected`, with the root cause
/// first.
#[track_caller]
fn assert_leaves<const N: usize>(findings: [Finding; N], expected: &[&Rule]) {
    let reversed = findings.iter().rev().cloned().collect();
    for findings in [findings.to_vec(), reversed] {
        let left: Vec<&Rule> = resolved(findings)
            .into_sorted()
            .iter()
            .map(|finding| finding.rule)
            .collect();
        assert_eq!(left, expected);
    }
}

#[test]
fn a_rule_supersedes_those_that_it_names() {
    assert_leaves([error(&NOT_STDIO), error(&STDOUT_NOISE)], &[&NOT_STDIO]);
}

#[test]
fn a_symptom_yields_to_an_earlier_layer_and_a_cause_does_not() {
    assert_leaves(
        [error(&STDOUT_NOISE), error(&TOOLS_LIST_FAILED)],
        &[&STDOUT_NOISE],
    );
    assert_leaves(
        [error(&STDOUT_NOISE), error(&SCHEMA_INVALID)],
        &[&STDOUT_NOISE, &SCHEMA_INVALID],
    );
}

#[test]
fn a_symptom_that_is_explained_hides_nothing() {
    assert_leaves(
        [error(&TOOLS_LIST_FAILED), error(&ARGUMENT_NAME)],
        &[&TOOLS_LIST_FAILED],
    );
    let all = [
        error(&STDOUT_NOISE),
        error(&TOOLS_LIST_FAILED),
        error(&ARGUMENT_NAME),
    ];
    assert_leaves(all, &[&STDOUT_NOISE, &ARGUMENT_NAME]);
}

#[test]
fn a_catch_all_yields_to_an_error_or_a_stop_but_not_to_a_later_layer() {
    assert_leaves([error(&NOT_STDIO), error(&NO_RESPONSE)], &[&NOT_STDIO]);
    assert_leaves(
        [LOGIN_REQUIRED.stop(""), error(&ERA_UNKNOWN)],
        &[&LOGIN_REQUIRED],
    );
    assert_leaves(
        [error(&ERA_UNKNOWN), error(&SCHEMA_INVALID)],
        &[&ERA_UNKNOWN, &SCHEMA_INVALID],
    );
}

#[test]
fn a_last_resort_yields_to_any_cause_that_it_does_not_name() {
    assert_leaves(
        [error(&SERVER_EXITED), error(&TOOLS_LIST_FAILED)],
        &[&TOOLS_LIST_FAILED],
    );
    assert_leaves(
        [error(&CLIENT_REPORTED_ERROR), error(&ENV_MISSING)],
        &[&ENV_MISSING],
    );
    assert_leaves(
        [error(&CLIENT_REPORTED_ERROR), error(&CRASHED_AT_START)],
        &[&CLIENT_REPORTED_ERROR],
    );
}

#[test]
fn an_aside_explains_no_symptom() {
    assert_leaves(
        [SECRET_IN_LOGS.stop(""), error(&TOOLS_LIST_FAILED)],
        &[&TOOLS_LIST_FAILED, &SECRET_IN_LOGS],
    );
}

#[test]
fn an_aside_takes_over_the_fix_of_what_it_names() {
    let left = resolved([
        error(&SCHEMA_INVALID).fix("exact"),
        error(&SCHEMA_VALID).fix("general"),
    ])
    .findings;
    let [only] = left.as_slice() else {
        panic!("{left:?}")
    };
    assert_eq!(only.rule, &SCHEMA_VALID);
    assert_eq!(only.fix.as_ref().unwrap().summary, "exact");
}

#[test]
fn a_warning_supersedes_nothing() {
    assert_leaves(
        [SCHEMA_VALID.warning(""), error(&SCHEMA_INVALID)],
        &[&SCHEMA_INVALID, &SCHEMA_VALID],
    );
}

#[test]
fn a_hazard_stays_a_warning_when_the_blame_is_superseded() {
    let suspect = [UNSET.warning(""), error(&UNSET).ranked(Rank::CatchAll)];
    let alone = resolved(suspect.clone()).findings;
    assert_eq!(
        alone
            .iter()
            .map(|finding| finding.severity)
            .collect::<Vec<_>>(),
        [Severity::Error]
    );

    let beside_a_cause = resolved(suspect.into_iter().chain([error(&ENV_FILE)])).findings;
    let unset = beside_a_cause
        .iter()
        .filter(|finding| finding.rule == &UNSET);
    assert_eq!(
        unset.map(|finding| finding.severity).collect::<Vec<_>>(),
        [Severity::Warning]
    );
}

fn crash() -> Reported {
    Reported {
        findings: vec![error(&CRASHED_AT_START).change(Change::set_env("FIX", "1"))],
        proposals: vec![Proposal {
            rule: &ENV_NOT_INHERITED,
            change: Change::set_env("PROPOSED", "1"),
        }],
    }
}

#[test]
fn nothing_is_tried_for_a_superseded_finding() {
    assert_eq!(resolve(vec![crash()]).trials().count(), 2);
    assert_eq!(
        resolve(vec![crash(), from_own_check(error(&JOINED))])
            .trials()
            .count(),
        0
    );
}

#[test]
fn nothing_is_tried_for_a_rule_that_a_cause_names() {
    let proposal = Proposal {
        rule: &CREDENTIAL_MALFORMED,
        change: Change::set_env("PROPOSED", "1"),
    };
    let suspicion = Reported {
        findings: Vec::new(),
        proposals: vec![proposal],
    };
    assert_eq!(
        resolve(vec![suspicion, from_own_check(error(&UNSET))])
            .trials()
            .count(),
        0
    );
}

#[test]
fn precedence_has_no_cycle() {
    let mut left: Vec<&Rule> = rules::all().collect();
    loop {
        let naming_another = left
            .iter()
            .copied()
            .filter(|rule| left.iter().any(|other| rule.precedence.names(other)));
        let naming_another: Vec<&Rule> = naming_another.collect();
        if naming_another.len() == left.len() {
            break;
        }
        left = naming_another;
    }
    assert!(
        left.is_empty(),
        "these lead to a cycle of `supersedes`: {left:?}"
    );
}

#[test]
fn order_decides_between_two_errors_only_in_a_tie() {
    let all: Vec<&Rule> = rules::all().collect();
    for (index, &one) in all.iter().enumerate() {
        for &other in all[..index].iter().filter(|other| !is_tie(one, other)) {
            assert_eq!(outcome(&[one, other]), outcome(&[other, one]));
        }
    }
}

proptest! {
    #[test]
    fn shuffling_the_rules_changes_nothing_but_ties((listed, shuffled) in rules_in_two_orders()) {
        prop_assert_eq!(outcome(&listed), outcome(&shuffled));
    }
}

/// Several rules of which no two tie.
fn rules_in_two_orders() -> impl Strategy<Value = (Vec<&'static Rule>, Vec<&'static Rule>)> {
    subsequence(rules::all().collect::<Vec<_>>(), 2..30).prop_flat_map(|sample| {
        let mut untied: Vec<&Rule> = Vec::new();
        for rule in sample {
            if !untied.iter().any(|other| is_tie(rule, other)) {
                untied.push(rule);
            }
        }
        (Just(untied.clone()), Just(untied).prop_shuffle())
    })
}

fn is_tie(one: &Rule, other: &Rule) -> bool {
    if one.precedence.names(other) || other.precedence.names(one) {
        return false;
    }
    match (one.precedence.rank, other.precedence.rank) {
        (Rank::LastResort, Rank::LastResort) => true,
        (Rank::CatchAll, Rank::Cause | Rank::Symptom)
        | (Rank::Cause | Rank::Symptom, Rank::CatchAll) => false,
        _ => one.layer == other.layer,
    }
}

/// The root cause and all that stays, when each of `rules` reports an error in turn.
fn outcome(rules: &[&'static Rule]) -> (&'static str, BTreeSet<&'static str>) {
    let resolution = resolved(rules.iter().copied().map(error));
    let root_cause = resolution
        .root_cause()
        .expect("some error always stays")
        .rule
        .code;
    (
        root_cause,
        resolution
            .findings
            .iter()
            .map(|finding| finding.rule.code)
            .collect(),
    )
}

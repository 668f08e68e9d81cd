//! `conform`: each check against a server that meets it and one that does not, and what the command
//! may do.

mod faults;
mod model;
mod old_sse;
mod reports;
mod safety;
mod sdks;
mod stdio;

use std::{
    collections::{BTreeSet, HashMap},
    sync::{LazyLock, Mutex},
};

use model::{Draft, Model, subject, token};
use serde_json::Value;

use crate::{
    support::{Outcome, Sandbox},
    web::mock::{Identity, Mock},
};

/// The model over TLS, with a sandbox that has its token and trusts its certificate.
struct Stage {
    mock: Mock,
    sandbox: Sandbox,
}

impl Stage {
    /// `spoil` changes each answer to a request about `about`, or to every request if that is `*`.
    fn new(
        model: Model,
        about: &'static str,
        spoil: impl Fn(&mut Draft) + Send + Sync + 'static,
    ) -> Self {
        let identity = Identity::local();
        let counts = Mutex::new(HashMap::new());
        let mock = Mock::start_tls(&identity, move |asked| {
            let earlier = *counts
                .lock()
                .unwrap()
                .entry(subject(asked).to_owned())
                .and_modify(|it| *it += 1)
                .or_insert(0);
            let mut draft = model.draft(asked, earlier);
            if about == "*" || about == subject(asked) {
                spoil(&mut draft);
            }
            draft.write()
        });
        let sandbox = Sandbox::new().with_env("MODEL_TOKEN", &token());
        sandbox.write("ca.pem", &identity.authority_pem);
        Self { mock, sandbox }
    }

    fn healthy() -> Self {
        Self::new(Model::default(), "", |_| {})
    }

    fn run(&self, flags: &[&str]) -> Outcome {
        self.sandbox.run(
            &[
                &["conform", "--ca-cert", "ca.pem", &self.mock.url("/mcp")],
                flags,
            ]
            .concat(),
        )
    }

    fn conform(&self, flags: &[&str]) -> Outcome {
        self.run(
            &[
                &["--yes", "--bearer-env", "MODEL_TOKEN", "--format", "json"],
                flags,
            ]
            .concat(),
        )
    }
}

fn modern_only() -> Model {
    Model {
        is_modern_only: true,
        ..Model::default()
    }
}

fn results(outcome: &Outcome) -> impl Iterator<Item = &Value> {
    outcome.server()["conformance"]["results"]
        .as_array()
        .unwrap_or_else(|| panic!("no results in {outcome}"))
        .iter()
}

/// The checks that have this outcome in some revision.
fn with<'a>(outcome: &'a Outcome, wanted: &str) -> BTreeSet<&'a str> {
    results(outcome)
        .filter(|result| result["outcome"] == wanted)
        .map(|result| result["code"].as_str().unwrap())
        .collect()
}

fn all_codes() -> BTreeSet<&'static str> {
    static LISTING: LazyLock<String> = LazyLock::new(|| Sandbox::new().run(&["explain"]).stdout);
    let codes = LISTING
        .lines()
        .filter_map(|line| line.split_whitespace().nth(1));
    codes.filter(|code| code.starts_with("spec-")).collect()
}

#[test]
fn each_check_is_passed_by_some_server() {
    let outcomes = [
        Stage::healthy().conform(&[]),
        Stage::new(modern_only(), "", |_| {}).conform(&[]),
        old_sse::conform(usize::MAX),
        stdio::conform(serde_json::json!({}), &[]),
    ];
    for outcome in &outcomes[..2] {
        let is_blind = |code: &&str| *code == "spec-loopback" && !cfg!(target_os = "linux");
        let unmet = ["failed", "warned", "untested"].map(|bad| with(outcome, bad));
        assert!(
            outcome.status == 0 && unmet.iter().flatten().all(is_blind),
            "{outcome}"
        );
    }
    let mut never: BTreeSet<&str> = all_codes();
    never.retain(|code| {
        !outcomes
            .iter()
            .any(|outcome| with(outcome, "passed").contains(code))
    });
    never.retain(|code| *code != "spec-loopback" || cfg!(target_os = "linux"));
    assert_eq!(never, BTreeSet::new());
}

#[test]
fn each_check_is_failed_by_some_server() {
    let elsewhere = ["spec-sse-endpoint", "spec-loopback"];
    let codes = faults::FAULTS
        .iter()
        .map(|fault| fault.code)
        .chain(stdio::faults().into_iter().map(|(code, ..)| code));
    assert_eq!(codes.chain(elsewhere).collect::<BTreeSet<_>>(), all_codes());
}

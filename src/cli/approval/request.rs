//! What each server needs the user's word for.

use std::path::PathBuf;

use crate::{
    config::facts::ConfigFacts,
    diagnosis::Diagnosis,
    evidence::Evidence,
    policy::{
        Options, Permissions, Situation,
        consent::{self, Consent},
    },
    rules::Investigation,
    target::{Endpoint, Target},
};

pub(super) struct Request {
    pub id: ServerId,
    /// The client whose config has it.
    pub client: Option<String>,
    /// There may be none for an entry that awaits a fix: not all of those say what they would run.
    pub consents: Vec<Consent>,
    /// Whether a fault keeps its client from starting it, so that only a fix would.
    pub awaits_fix: bool,
    /// What would be started or contacted, whose secrets the question has to mask.
    pub target: Target,
}

/// What stays the same when a fix changes the entry.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ServerId {
    pub name: String,
    file: Option<PathBuf>,
}

impl ServerId {
    pub(super) fn of(target: &Target) -> Self {
        Self {
            name: target.name.clone(),
            file: target.origin.as_ref().map(|origin| origin.file.clone()),
        }
    }
}

impl Request {
    /// One at most, except for a file that does not parse, which stands for all its entries.
    pub(super) fn all_of(investigation: &Investigation) -> Vec<Self> {
        let options = &investigation.options;
        let requests = match (&investigation.target.endpoint, &investigation.config) {
            (Endpoint::Absent, Some(facts)) if has_fault(investigation) => {
                let prospects = facts.prospects(&investigation.target.host).into_iter();
                let requests = prospects.map(|(facts, target)| after_fix(facts, target, options));
                requests.collect()
            }
            _ => vec![Self::new(investigation, options)],
        };
        let needs_a_word = |request: &Self| {
            !request.consents.is_empty() || request.awaits_fix && !options.allow.discovered
        };
        requests.into_iter().filter(needs_a_word).collect()
    }

    fn new(evidence: &Evidence, options: &Options) -> Self {
        let facts = evidence.config.as_ref();
        Self {
            id: ServerId::of(&evidence.target),
            client: facts.map(|facts| facts.file.origin.client_label()),
            consents: consent::foresee(&Situation::new(evidence, options)),
            awaits_fix: false,
            target: evidence.target.clone(),
        }
    }

    pub(super) fn grant(&self, allow: &mut Permissions) {
        allow.discovered |= self.awaits_fix;
        for consent in &self.consents {
            consent.grant(allow);
        }
    }
}

fn after_fix(facts: ConfigFacts, target: Target, options: &Options) -> Request {
    Request {
        awaits_fix: true,
        ..Request::new(&Evidence::new(target, Some(facts)), options)
    }
}

fn has_fault(investigation: &Investigation) -> bool {
    Diagnosis::new(investigation).root_cause().is_some()
}

//! What a gate decides on.

use std::{ops::Deref, time::Duration};

use super::Options;
use crate::{
    evidence::{Event, Evidence, Observations, Wait},
    redact::Redactor,
};

/// What has been seen so far, with what the user asked and permitted.
#[derive(Debug)]
pub(crate) struct Situation<'a> {
    observations: Observations<'a>,
    pub options: &'a Options,
}

impl<'a> Situation<'a> {
    pub(crate) fn new(evidence: &'a Evidence, options: &'a Options) -> Self {
        Self {
            observations: Observations::new(evidence),
            options,
        }
    }

    /// The longest wait for one answer.
    pub(crate) fn timeout(&self) -> Duration {
        self.options.timeout_for(&self.target)
    }

    /// Whether a handshake has used up the limit that the user gave it.
    pub(crate) fn missed_connect_timeout(&self) -> bool {
        if self.options.connect_timeout.is_none() {
            return false;
        }
        self.handshakes
            .iter()
            .flat_map(|handshake| handshake.exchange.iter())
            .any(|event| matches!(event, Event::GaveUp(Wait::Full)))
    }

    /// A redactor that knows only what came from the user's side.
    pub(crate) fn redactor_for_given(&self) -> Redactor {
        let mut redactor = Redactor::default();
        redactor.learn_given(self.evidence, &self.options.operations);
        redactor
    }
}

impl<'a> Deref for Situation<'a> {
    type Target = Observations<'a>;

    fn deref(&self) -> &Observations<'a> {
        &self.observations
    }
}

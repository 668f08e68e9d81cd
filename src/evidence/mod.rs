//! Facts and runs: plain data, the same for a live check, a recording and an imported log.

mod announcement;
pub mod conform;
mod conversation;
pub mod flush;
pub mod http;
mod intake;
pub mod launch;
mod log;
pub mod oauth;
mod prompt;
mod run;
pub mod silence;
mod view;

use std::time::Duration;

pub use conversation::{Answer, Conversation, Exchange, Listing, Opening};
pub use log::Log;
pub use run::*;
pub use view::{Attempt, View};

use crate::{
    base::Layer,
    config::facts::ConfigFacts,
    diagnosis::Layers,
    options::Options,
    target::{Change, Target},
};

#[derive(Debug)]
pub struct Evidence {
    pub target: Target,
    pub options: Options,
    pub source: Source,
    pub config: Option<ConfigFacts>,
    pub launch: launch::LaunchFacts,
    pub web: http::WebFacts,
    pub oauth: oauth::OAuthFacts,
    pub conform: conform::ConformFacts,
    /// The URLs that a log mentions. The user may have given them, keys and all.
    pub logged_urls: Vec<String>,
    pub runs: Vec<Run>,
    pub trials: Vec<Trial>,
    /// Whether a person is there who has yet to be offered a choice of tool to call.
    pub may_offer_tools: bool,
}

/// How the evidence came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Check,
    /// A check of a changed target, inside another check. It calls no tool and starts no trial of its own.
    Trial,
    Conform,
    /// A `tap` recording. Payloads may have been reduced to their shapes.
    Recording,
    /// A client's log, or pasted stderr.
    Log,
}

/// The diagnosis, run again with one thing changed.
#[derive(Debug)]
pub struct Trial {
    pub change: Change,
    pub evidence: Evidence,
    pub layers: Layers,
    pub root_cause: Option<&'static str>,
    /// The codes of all that was found.
    pub codes: Vec<&'static str>,
}

impl Trial {
    /// Whether the changed target got through `layer`. A process that starts and then says nothing proves no fix.
    pub fn passed(&self, layer: Layer) -> bool {
        let heard = || self.evidence.runs.iter().any(Run::has_received);
        self.layers.get(layer).is_passed() && (layer != Layer::Launch || heard())
    }
}

impl Evidence {
    pub fn new(target: Target, options: Options) -> Self {
        Self {
            target,
            options,
            source: Source::Check,
            config: None,
            launch: Default::default(),
            web: Default::default(),
            oauth: Default::default(),
            conform: Default::default(),
            logged_urls: Vec::new(),
            runs: Vec::new(),
            trials: Vec::new(),
            may_offer_tools: false,
        }
    }

    /// The same target and options, with nothing seen yet.
    pub fn unstarted(&self) -> Self {
        Self { config: self.config.clone(), ..Self::new(self.target.clone(), self.options.clone()) }
    }

    /// The starting point of a trial of `change`.
    pub fn changed(&self, change: &Change) -> Self {
        let options =
            Options { call: None, inspection: None, quick: true, learn_versions: false, ..self.options.clone() };
        let mut trial = Self { source: Source::Trial, options, ..self.unstarted() };
        change.apply(&mut trial);
        trial
    }

    /// The longest wait for one answer: the user's choice, or else the client's own limit within bounds.
    pub fn timeout(&self) -> Duration {
        let (usual, longest) = (Duration::from_secs(30), Duration::from_secs(120));
        self.options.timeout.unwrap_or(self.target.start_limit.map_or(usual, |limit| limit.clamp(usual, longest)))
    }
}

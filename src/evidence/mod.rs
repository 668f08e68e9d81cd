//! Facts and runs: plain data, the same for a live check, a recording and an imported log.

mod announcement;
pub mod conform;
mod conversation;
pub mod entry;
pub mod flush;
pub mod http;
mod intake;
pub mod launch;
pub mod list_changes;
mod log;
mod lost_reply;
mod note;
pub mod oauth;
mod observations;
mod overdue;
mod prompt;
mod run;
pub mod silence;

pub use conversation::{Answer, Conversation, Exchange, Listing, Opening};
pub use log::Log;
pub use note::{Note, StartFailure};
pub use observations::Observations;
pub use run::*;

use crate::{config::facts::ConfigFacts, target::Target};

#[derive(Debug)]
pub struct Evidence {
    pub target: Target,
    pub config: Option<ConfigFacts>,
    pub launch: launch::LaunchFacts,
    pub web: http::WebFacts,
    pub oauth: oauth::OAuthFacts,
    pub conform: conform::ConformFacts,
    /// The URLs that a log mentions. The user may have given them, keys and all.
    pub logged_urls: Vec<String>,
    pub runs: Vec<Run>,
}

impl Evidence {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            config: None,
            launch: Default::default(),
            web: Default::default(),
            oauth: Default::default(),
            conform: Default::default(),
            logged_urls: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// The same target, with nothing seen yet.
    pub fn unstarted(&self) -> Self {
        Self { config: self.config.clone(), ..Self::new(self.target.clone()) }
    }
}

//! Everything about one server that the engine passes around.

use std::{ops::Deref, path::PathBuf, sync::Arc, time::Duration};

use super::{
    Trial, bridge::Behind, client::logged::ClientLog, config::spoiled::VitalFailure,
    launch::namesake::Namesake,
};
use crate::{
    evidence::{Evidence, Exit, Run},
    policy::{Options, Situation, trial::Withheld},
    redact::Redactor,
    target::Target,
};

/// What the user asked about one server, what has been seen of it, and how it did with one thing
/// changed.
#[derive(Debug)]
pub(crate) struct Investigation {
    pub evidence: Evidence,
    pub options: Options,
    /// What the client itself logged of this entry. A trial has none, since it is another entry.
    pub client_log: Option<Arc<ClientLog>>,
    /// The failure of another server, with which the client does not start.
    pub lost_to: Option<Arc<VitalFailure>>,
    /// The check of the URL behind a bridge that has failed.
    pub behind: Option<Box<Behind>>,
    /// The file that the evidence is from, where `analyze` has read several.
    pub read_from: Option<PathBuf>,
    /// How the server is started where it works, once this entry's own command has failed.
    pub namesakes: Vec<Namesake>,
    /// Whether it was checked in an earlier round of `--fix`.
    pub is_checked: bool,
    /// For a test: the runs of the check before it, which show how the server ends with no call.
    pub control_runs: Arc<[Run]>,
    /// How a test file's `start` command ended, if it has.
    pub service_exit: Option<Exit>,
    /// Why this trial's target was not started.
    pub withheld: Option<Withheld>,
    trials: Vec<Trial>,
}

impl Investigation {
    pub(crate) fn new(evidence: Evidence, options: Options) -> Self {
        Self {
            evidence,
            options,
            client_log: None,
            lost_to: None,
            behind: None,
            read_from: None,
            namesakes: Vec::new(),
            is_checked: false,
            control_runs: Arc::default(),
            service_exit: None,
            withheld: None,
            trials: Vec::new(),
        }
    }

    /// The investigation of a command or a URL that comes from no config.
    pub(crate) fn of_target(target: Target, options: Options) -> Self {
        Self::new(Evidence::new(target, None), options)
    }

    /// The same target and options, with nothing seen yet.
    pub(crate) fn unstarted(&self) -> Self {
        Self {
            client_log: self.client_log.clone(),
            lost_to: self.lost_to.clone(),
            ..Self::new(self.evidence.unstarted(), self.options.clone())
        }
    }

    /// This check, for the same entry in a file that has changed around it.
    pub(crate) fn read_again_as(mut self, later: Self) -> Self {
        self.evidence.follow_config(later.evidence);
        Self {
            client_log: later.client_log,
            lost_to: None,
            is_checked: true,
            ..self
        }
    }

    pub(crate) fn situation(&self) -> Situation<'_> {
        Situation::new(&self.evidence, &self.options)
    }

    /// The longest wait for one answer.
    pub(crate) fn timeout(&self) -> Duration {
        self.options.timeout_for(&self.target)
    }

    pub(crate) fn trials(&self) -> &[Trial] {
        &self.trials
    }

    pub(crate) fn add_trial(&mut self, trial: Trial) {
        self.trials.push(trial);
    }

    pub(crate) fn redactor(&self) -> Redactor {
        Self::redactor_for_all(std::slice::from_ref(self))
    }

    /// A redactor that knows every credential that was given to these servers or seen on the way,
    /// in trials too.
    pub(crate) fn redactor_for_all(investigations: &[Self]) -> Redactor {
        let mut redactor = Redactor::default();
        for investigation in investigations {
            investigation.teach(&mut redactor);
        }
        redactor
    }

    /// Adds this server's credentials to those that `redactor` knows.
    pub(crate) fn teach(&self, redactor: &mut Redactor) {
        redactor.learn(&self.evidence, &self.options.operations);
        let logged = self.client_log.as_deref().map(|log| &log.latest);
        let earlier = &logged.unwrap_or(&self.evidence).history.recent;
        for start in logged.into_iter().chain(earlier) {
            redactor.learn(start, &[]);
        }
        self.teach_trials(redactor);
    }

    fn teach_trials(&self, redactor: &mut Redactor) {
        let behind = self.behind.iter().map(|behind| &behind.investigation);
        let trials = self.trials.iter().map(|trial| &trial.investigation);
        for investigation in behind.chain(trials) {
            redactor.learn_trial(&investigation.evidence);
            investigation.teach_trials(redactor);
        }
    }
}

impl Deref for Investigation {
    type Target = Evidence;

    fn deref(&self) -> &Evidence {
        &self.evidence
    }
}

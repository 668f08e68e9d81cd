//! All that is known of one server, and the only ways of adding to it.

use std::{ops::Deref, path::PathBuf};

use super::{
    History, Purpose, Run,
    conform::{self, ConformFacts, ProbeRecord},
    http::{self, HttpEvent, WebFacts},
    launch::{LaunchFacts, Obstacle, Program, Setup},
    oauth::{Chain, LoginFacts, OAuthFacts},
};
use crate::{
    config::facts::ConfigFacts,
    target::{Bridge, Command, Endpoint, Target, runners::Download},
};

/// What the ordinary runs count as once a login has worked, since they lacked its token.
const BEFORE_LOGIN: Purpose = Purpose::Probe("before login");

/// It lends its [`Facts`] for reading only. An `add_` method appends, and a `record_` method counts
/// only the first time.
#[derive(Debug)]
pub(crate) struct Evidence {
    facts: Facts,
    /// How many runs there were when a login succeeded.
    runs_before_login: usize,
}

#[derive(Debug)]
pub(crate) struct Facts {
    pub target: Target,
    pub config: Option<ConfigFacts>,
    /// The file that stands for a server that no config names: its script, or what was analyzed.
    pub file: Option<PathBuf>,
    pub launch: LaunchFacts,
    pub web: WebFacts,
    pub oauth: OAuthFacts,
    pub conform: ConformFacts,
    /// The URLs that a log mentions. The user may have given them, keys and all.
    pub logged_urls: Vec<String>,
    pub history: History,
    pub runs: Vec<Run>,
}

impl Evidence {
    /// Nothing has been seen yet of `target`, which was read from `config` if there is one.
    pub(crate) fn new(target: Target, config: Option<ConfigFacts>) -> Self {
        let facts = Facts {
            target,
            config,
            file: None,
            launch: LaunchFacts::default(),
            web: WebFacts::default(),
            oauth: OAuthFacts::default(),
            conform: ConformFacts::default(),
            logged_urls: Vec::new(),
            history: History::default(),
            runs: Vec::new(),
        };
        Self {
            facts,
            runs_before_login: 0,
        }
    }

    /// New evidence, with the same target and config.
    pub(crate) fn unstarted(&self) -> Self {
        self.unstarted_for(self.target.clone())
    }

    /// New evidence, with the same config and another target.
    pub(crate) fn unstarted_for(&self, target: Target) -> Self {
        let mut evidence = Self::new(target, self.config.clone());
        evidence.record_file(self.file.clone());
        evidence
    }

    /// The bridge that the target's command runs, if it runs one.
    pub(crate) fn bridge(&self) -> Option<Bridge<'_>> {
        Bridge::of(self.target.launch()?, &self.launch.wrapped)
    }

    /// Takes the config, and the entry's place in it, from a later reading of the same entry.
    pub(crate) fn follow_config(&mut self, later: Self) {
        self.facts.config = later.facts.config;
        self.facts.target.origin = later.facts.target.origin;
    }

    /// Lets go of the config's text, until [`Self::follow_config`] brings a later one.
    pub(crate) fn release_config(&mut self) {
        self.facts.config = None;
        self.facts.target.origin = None;
    }

    /// Returns the run's index.
    pub(crate) fn add_run(&mut self, run: Run) -> usize {
        self.facts.runs.push(run);
        self.runs.len() - 1
    }

    /// The run to which [`Self::add_run`] gave this index, for the events of a conversation that is
    /// still open.
    pub(crate) fn extend_run(&mut self, index: usize) -> &mut Run {
        &mut self.facts.runs[index]
    }

    /// Each run, with the purpose that it serves in the light of what came after it.
    pub(super) fn runs_with_purposes(&self) -> impl Iterator<Item = (&Run, Purpose)> {
        self.runs
            .iter()
            .enumerate()
            .map(|(index, run)| match run.purpose {
                Purpose::Ordinary if index < self.runs_before_login => (run, BEFORE_LOGIN),
                purpose => (run, purpose),
            })
    }

    pub(crate) fn record_file(&mut self, file: Option<PathBuf>) {
        self.facts.file = self.facts.file.take().or(file);
    }

    pub(crate) fn add_logged_urls(&mut self, urls: Vec<String>) {
        self.facts.logged_urls.extend(urls);
    }

    pub(crate) fn record_history(&mut self, history: History) {
        if self.history.starts == 0 {
            self.facts.history = history;
        }
    }

    /// Adds the starts that came before those of its own history, as an older file has them.
    pub(crate) fn add_earlier_history(&mut self, mut earlier: History) {
        earlier.append(self.take_history());
        self.facts.history = earlier;
    }

    /// For a start that itself becomes part of a history.
    pub(crate) fn take_history(&mut self) -> History {
        std::mem::take(&mut self.facts.history)
    }

    pub(crate) fn add_web_probe(&mut self, probe: http::HttpProbe, events: Vec<HttpEvent>) {
        self.facts.web.probes.push((probe, events));
    }

    /// What the command stands for, what its script starts and what it would download.
    pub(crate) fn record_program(
        &mut self,
        program: Result<Program, Obstacle>,
        wrapped: Vec<Command>,
        downloads: Vec<Download>,
    ) {
        let launch = &mut self.facts.launch;
        if launch.program.is_none() {
            launch.program = Some(program);
            launch.wrapped = wrapped;
            launch.downloads = downloads;
        }
    }

    pub(crate) fn record_setup(&mut self, setup: Setup) {
        self.facts.launch.setup.get_or_insert(setup);
    }

    pub(crate) fn record_oauth_chain(&mut self, chain: Chain) {
        self.facts.oauth.chain.get_or_insert(chain);
    }

    /// A login that brought a `token` makes that the target's credential, and no run so far counts
    /// as ordinary.
    pub(crate) fn record_login(&mut self, login: LoginFacts, token: Option<&str>) {
        if self.oauth.login.is_some() {
            return;
        }
        self.facts.oauth.login = Some(login);
        if let Some(token) = token
            && let Endpoint::Url(remote) = &mut self.facts.target.endpoint
        {
            remote.set_header("Authorization", &format!("Bearer {token}"));
            self.runs_before_login = self.runs.len();
        }
    }

    pub(crate) fn add_conform_probe(&mut self, record: ProbeRecord) {
        self.facts.conform.records.push(record);
    }

    /// The process or session answered nothing more after the probe with this index among
    /// `conform`'s records.
    pub(crate) fn add_conform_harm(&mut self, index: usize) {
        self.facts.conform.harmful.push(index);
    }

    pub(crate) fn record_listens_everywhere(&mut self, is_everywhere: bool) {
        self.facts
            .conform
            .listens_everywhere
            .get_or_insert(is_everywhere);
    }

    /// `down_after` is the probe after which the server could not be opened any more, if that is
    /// why it ends.
    pub(crate) fn record_conform_end(&mut self, down_after: Option<conform::Probe>) {
        let conform = &mut self.facts.conform;
        if !conform.is_over {
            conform.is_over = true;
            conform.down_after = down_after;
        }
    }
}

impl Deref for Evidence {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::{
        base::Host,
        evidence::{Observations, RunFacts, Source, Transport, oauth::LoginFault},
        target::Remote,
    };

    fn of_url() -> Evidence {
        let remote = Remote::new("http://localhost/mcp".parse().unwrap());
        Evidence::new(
            Target::from_endpoint(Endpoint::Url(Box::new(remote)), Host::default()),
            None,
        )
    }

    fn ordinary_run() -> Run {
        Run::new(
            Purpose::Ordinary,
            Transport::StreamableHttp,
            SystemTime::UNIX_EPOCH,
        )
    }

    fn login(resource: &str) -> LoginFacts {
        LoginFacts {
            resource: resource.to_owned(),
            scopes: Vec::new(),
            redirect_uri: None,
            registered_client: None,
            misshapen: Vec::new(),
            outcome: Err(LoginFault::State),
            secrets: Vec::new(),
        }
    }

    #[test]
    fn a_token_sets_earlier_runs_aside_without_changing_them() {
        let mut evidence = of_url();
        evidence.add_run(ordinary_run());
        evidence.record_login(login("first"), Some("token"));
        evidence.add_run(ordinary_run());

        let purposes: Vec<_> = Observations::new(&evidence)
            .conversations
            .iter()
            .map(|conversation| conversation.purpose)
            .collect();
        assert_eq!(purposes, [BEFORE_LOGIN, Purpose::Ordinary]);
        assert_eq!(evidence.runs[0].purpose, Purpose::Ordinary);
    }

    #[test]
    fn a_fact_is_recorded_once() {
        let mut evidence = of_url();
        evidence.add_run(ordinary_run());
        evidence.record_login(login("first"), None);
        evidence.record_login(login("second"), Some("token"));

        assert_eq!(evidence.oauth.login.as_ref().unwrap().resource, "first");
        assert!(evidence.target.remote().unwrap().headers.is_empty());
        assert_eq!(Observations::new(&evidence).ordinary().count(), 1);
    }

    #[test]
    fn runs_from_several_sources_stand_side_by_side() {
        let mut evidence = of_url();
        evidence.add_run(Run::from(RunFacts {
            source: Source::Log,
            ..RunFacts::clone(&ordinary_run())
        }));
        assert!(Observations::new(&evidence).is_only_from(Source::Log));

        evidence.add_run(ordinary_run());
        let observations = Observations::new(&evidence);
        assert!(!observations.is_only_from(Source::Log));
        assert!(!observations.is_only_from(Source::Check));
        assert_eq!(observations.ordinary().count(), 2);
    }
}

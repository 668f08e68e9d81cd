//! Runs a test file. A plain check comes first, and shows which revisions the server speaks. Each
//! test in each of them is then one more check, with the test's steps as its operations.

mod service;

use std::{num::NonZeroU64, path::PathBuf, ptr, sync::Arc};

use service::Service;
pub(crate) use service::StartError;

use super::{Console, check};
use crate::{
    diagnosis::{Status, suite::Suite},
    evidence::Run,
    mcp::{Era, Revision, apps::AppPages},
    policy::{Options, relisting},
    rules::{Investigation, View, ending},
    testfile::{Test, TestFile},
};

/// What a test file is run against.
pub(crate) struct Subject {
    /// Its options are those of every run, less the operations.
    pub server: Investigation,
    /// The command that starts the server at its URL.
    pub start: Option<Investigation>,
}

/// Returns the check that came before the tests, and what came of them.
pub(crate) async fn run(
    path: PathBuf,
    file: &TestFile,
    subject: Subject,
    console: &dyn Console,
) -> Result<(Investigation, Suite), String> {
    let mut suite = Suite::new(path, file);
    let Subject { mut server, start } = subject;
    let for_tests = server.options.clone();
    server.options = for_first_check(&for_tests);
    let mut service = None;
    if let Some(start) = start {
        start.teach(&mut suite.redactor);
        server.teach(&mut suite.redactor);
        match Service::start(start, &server, console).await {
            Ok(started) => service = Some(started),
            Err(StartError::PortTaken(port)) => return Err(port_taken(port)),
            Err(StartError::Failed(start)) => {
                suite.add_first_check(&start);
                block(&file.tests, &mut suite);
                return Ok((*start, suite));
            }
        }
    }
    let first = match &mut service {
        Some(service) => service.first_check(server, console).await,
        None => check(server, console).await,
    };
    if !suite.add_first_check(&first).is_working() {
        block(&file.tests, &mut suite);
        return Ok((first, suite));
    }
    let runner = Runner {
        revisions: revisions(&View::new(&first)),
        control_runs: ending::control_runs(&View::new(&first)).cloned().collect(),
        options: for_tests,
        latest: first.unstarted(),
        service,
        console,
    };
    runner.run(&file.tests, &mut suite).await;
    Ok((first, suite))
}

struct Runner<'c> {
    revisions: Vec<Revision>,
    /// With these, no test needs a further start to tell what its steps led to.
    control_runs: Arc<[Run]>,
    options: Options,
    /// The target as the latest run left it, so that one login serves all.
    latest: Investigation,
    service: Option<Service>,
    console: &'c dyn Console,
}

impl Runner<'_> {
    async fn run(mut self, tests: &[Test], suite: &mut Suite) {
        let is_run = |test: &&Test| test.skip.is_none() && !self.revisions_of(test).is_empty();
        let last_test = tests.iter().rfind(is_run);
        for test in tests {
            let revisions = self.revisions_of(test);
            let is_last_test = last_test.is_some_and(|last| ptr::eq(last, test));
            if let Some(reason) = &test.skip {
                suite.add_unrun(test, Status::Skipped, reason.clone());
                continue;
            }
            if let Some(era) = test.era.filter(|_| revisions.is_empty()) {
                suite.add_unrun(test, Status::Skipped, format!("it is for the {era} era"));
            }
            for &revision in &revisions {
                if self.service.as_ref().is_some_and(Service::has_ended) {
                    let reason = "the server ended in an earlier test".to_owned();
                    suite.add_unrun(test, Status::Blocked, reason);
                    break;
                }
                let hindrance = self.hindrance_to_parallel(test, revision);
                let parallel = self.options.parallel.filter(|_| hindrance.is_none());
                let mut checked = self.check(test, revision, parallel).await;
                if let Some(service) = &mut self.service {
                    if is_last_test && revisions.last() == Some(&revision) {
                        service.linger().await;
                    }
                    service.lend_log(&mut checked).await;
                }
                let remark = hindrance.map(|why| format!("one round at a time, since {why}"));
                suite.add_run(test, revision, checked, remark);
            }
        }
    }

    fn revisions_of(&self, test: &Test) -> Vec<Revision> {
        let mut revisions = self.revisions.clone();
        revisions.retain(|revision| test.era.is_none_or(|era| era == revision.era()));
        revisions
    }

    /// Why rounds of `test` cannot overlap, if they were to.
    fn hindrance_to_parallel(&self, test: &Test, revision: Revision) -> Option<&'static str> {
        let mut steps = test.operations.iter().filter_map(|it| it.step.as_deref());
        if self.options.lanes() == 1 {
            None
        } else if steps.clone().any(|step| step.cancel_after.is_some()) {
            Some("it cancels a request")
        } else if relisting::precedes_a_call(&test.operations) {
            Some("it lists the tools again before a call")
        } else if revision.era() == Era::Legacy && steps.any(|step| !step.answers.is_empty()) {
            Some("a legacy server's question does not say which call it is for")
        } else {
            None
        }
    }

    async fn check(
        &mut self,
        test: &Test,
        revision: Revision,
        parallel: Option<NonZeroU64>,
    ) -> Investigation {
        let mut investigation = self.latest.unstarted();
        investigation.options = Options {
            operations: test.operations.clone(),
            roots: test.roots.clone(),
            protocols: vec![revision],
            parallel,
            quick: true,
            app_pages: AppPages::None,
            learn_versions: false,
            baseline: None,
            ..self.options.clone()
        };
        investigation.control_runs = Arc::clone(&self.control_runs);
        let checked = check(investigation, self.console).await;
        self.latest = checked.unstarted();
        checked
    }
}

fn for_first_check(options: &Options) -> Options {
    Options {
        repeat: None,
        parallel: None,
        latency_limits: Vec::new(),
        hold: None,
        ..options.clone()
    }
}

/// Those that the user asked for, or else the newest of each era that the server has spoken.
fn revisions(view: &View) -> Vec<Revision> {
    let mut revisions = view.options.protocols.clone();
    if revisions.is_empty() {
        let spoken = [Era::Legacy, Era::Modern].map(|era| view.revision_in(era));
        revisions.extend(spoken.into_iter().flatten());
    }
    revisions.sort();
    revisions.dedup();
    revisions
}

fn block(tests: &[Test], suite: &mut Suite) {
    for test in tests {
        let reason = "the check before the tests did not pass".to_owned();
        suite.add_unrun(test, Status::Blocked, reason);
    }
}

fn port_taken(port: u16) -> String {
    format!(
        "something already listens on port {port}, so the tests would not reach what `start` \
         starts; stop it, or name its URL after the file to test it as it is"
    )
}

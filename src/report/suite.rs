//! The runs of a test file, as data.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Finding, Server,
    build::{self, LINE_CHARS, NAME_CHARS},
    load, record,
};
use crate::{
    base::wording::{count, list},
    diagnosis::{
        Status,
        suite::{self, Suite},
    },
    mcp,
    redact::{Clean, Redactor},
    rules::View,
};

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Tests {
    pub file: Clean,
    /// One for each test in each revision, or one for a test that was not run.
    pub runs: Vec<TestRun>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TestRun {
    pub name: Clean,
    /// The line of the test's name.
    pub line: usize,
    /// Null if it was not run.
    pub revision: Option<&'static str>,
    pub status: Status,
    /// Why it was skipped or blocked, or did not run in parallel.
    pub reason: Option<Clean>,
    pub seconds: f64,
    /// What this run found beyond the check before the tests. The root cause is first.
    pub findings: Vec<Finding>,
}

/// Adds the tests to `server`, which was made from the check before them. That check is `view`.
pub(super) fn add(suite: &Suite, view: &View, redactor: &Redactor, server: &mut Server) {
    let runs = suite.runs.iter().map(|run| test_run(run, view, redactor));
    let tests = Tests {
        file: redactor.clean(&suite.file.display().to_string()),
        runs: runs.collect(),
    };
    server.seconds += tests.runs.iter().map(|run| run.seconds).sum::<f64>();
    if let Some(example) = &suite.example {
        let example = View::new(example);
        server.call = build::call(&example, redactor);
        server.runs.extend(record::runs(&example, redactor));
        server.summaries.call = redactor.clean(&tests.tally());
    }
    if server.verdict.is_working() {
        let gaps = gaps(suite, view).into_iter();
        server.not_covered = gaps.map(|gap| redactor.excerpt(&gap, LINE_CHARS)).collect();
    }
    server.load = load::of(&suite.loads);
    server.tests = Some(tests);
}

fn test_run(run: &suite::TestRun, view: &View, redactor: &Redactor) -> TestRun {
    let findings = run.findings();
    TestRun {
        name: redactor.excerpt(&run.name, NAME_CHARS),
        line: run.place.position().0,
        revision: run.revision.map(mcp::Revision::as_str),
        status: run.status,
        reason: run
            .reason
            .as_ref()
            .map(|it| redactor.excerpt(it, LINE_CHARS)),
        seconds: build::milliseconds(run.time).round() / 1000.0,
        findings: findings
            .map(|it| build::finding(it, view, redactor))
            .collect(),
    }
}

/// What the server lists and no step has reached.
fn gaps(suite: &Suite, view: &View) -> Vec<String> {
    let is_unreached = |method, name: &str| !suite.reached.contains(&(method, name.to_owned()));
    let names = |list: &str, key: &str| -> Vec<&str> {
        let entries = view.entries_of(list);
        entries.filter_map(|entry| entry[key].as_str()).collect()
    };
    let tools = view.tools().iter().map(|tool| tool.name()).collect();
    let kinds = [
        ("tool", mcp::TOOLS_CALL, tools),
        (
            "resource",
            mcp::RESOURCES_READ,
            names("resources/list", "uri"),
        ),
        ("prompt", mcp::PROMPTS_GET, names("prompts/list", "name")),
    ];
    let mut gaps = Vec::new();
    for (noun, method, mut names) in kinds {
        names.retain(|name| is_unreached(method, name));
        names.sort_unstable();
        names.dedup();
        if !names.is_empty() {
            gaps.push(format!("{} ({})", count(names.len(), noun), list(names)));
        }
    }
    gaps
}

impl Tests {
    /// Such as `3 passed, 1 failed`.
    pub(super) fn tally(&self) -> String {
        let statuses = [
            Status::Passed,
            Status::Failed,
            Status::Stopped,
            Status::Blocked,
            Status::Skipped,
        ];
        let counts = statuses.into_iter().filter_map(|status| {
            let counts = |run: &&TestRun| match status {
                Status::Passed => run.status.is_passed(),
                _ => run.status == status,
            };
            let number = self.runs.iter().filter(counts).count();
            (number > 0).then(|| format!("{number} {}", status.name()))
        });
        counts.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn has_begun(&self) -> bool {
        self.runs.iter().any(|run| run.status != Status::Blocked)
    }
}

impl TestRun {
    /// The root cause, or else why the test was not run as usual.
    pub(super) fn remark(&self) -> &str {
        match (&self.reason, self.findings.first()) {
            (_, Some(finding)) if self.status != Status::Passed => finding.code,
            (Some(reason), _) => reason,
            _ => "",
        }
    }
}

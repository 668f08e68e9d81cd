//! Makes the report from the evidence. Every piece of text passes through the redactor here.

mod culprits;

use std::{path::Path, sync::Arc, time::Duration};

use serde_json::Value;

use super::{
    Invocation, conformance, coverage, edits, load, model::*, next, record, suite, summary,
    totals::Client,
};
use crate::{
    diagnosis::{Diagnosis, Verdict, acceptance::AcceptanceCondition, suite::Suite, totals},
    evidence::{Transport, summary::shape},
    mcp::{Era, Revision},
    redact::{Clean, Redactor},
    rules::{self, Investigation, View, tools::baseline::definitions},
    target::Endpoint,
};

pub(super) const LINE_CHARS: usize = 500;
pub(super) const NAME_CHARS: usize = 256;
const MESSAGE_CHARS: usize = 900;

/// What a report needs beside the evidence.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReportContext {
    /// How the check was started, for the next command. `None` where there is none to suggest.
    pub invocation: Option<Invocation>,
    /// What came of a test file. The one server of the report is then the check before its tests.
    pub suite: Option<Arc<Suite>>,
}

impl ReportContext {
    fn diagnose(&self, view: &View) -> Diagnosis {
        match &self.suite {
            Some(suite) => suite.join(Diagnosis::of(view)),
            None => Diagnosis::of(view),
        }
    }
}

/// Who will read a report, which decides what it holds and what it hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    /// The person who ran the check.
    User,
    /// A program. It gets each tool's definition too.
    Program,
    /// Someone else, who is not shown where the project is.
    Stranger,
}

impl Report {
    pub(crate) fn new(checked: &[Investigation], context: &ReportContext) -> Self {
        Self::for_reader(Audience::User, checked, context)
    }

    pub(crate) fn for_reader(
        reader: Audience,
        checked: &[Investigation],
        context: &ReportContext,
    ) -> Self {
        // One server's error may quote another's secret, so all are learnt before any is written.
        let mut redactor = match &context.suite {
            Some(suite) => suite.redactor.clone(),
            None => Investigation::redactor_for_all(checked),
        };
        if reader == Audience::Stranger {
            for investigation in checked {
                redactor.hide_folder(&investigation.target.host.cwd);
            }
        }
        let views: Vec<View> = checked.iter().map(View::new).collect();
        let mut diagnoses: Vec<Diagnosis> =
            views.iter().map(|view| context.diagnose(view)).collect();
        let mut totals = totals::of(&views, &diagnoses);
        totals::add_warnings(&totals, &views, &mut diagnoses);
        // The sum of a few chosen entries would pass for the client's.
        let invocation = context.invocation.as_ref();
        if invocation.is_some_and(Invocation::picks_servers) {
            totals.clear();
        }
        prepare_redactor(&mut redactor, &views, &diagnoses);
        let next = match invocation {
            Some(invocation) => next::command(invocation, &views, &diagnoses),
            None => next::after_a_log(&views, &diagnoses),
        };
        let platform = checked
            .first()
            .map(|investigation| investigation.target.host.platform)
            .unwrap_or_default();
        let note = next.as_ref().and_then(|next| next.note.as_ref());
        let next_note = note.map(|note| redactor.excerpt(note, MESSAGE_CHARS));
        let next = next.map(|next| next.runnable(&redactor, platform));

        let mut servers = Vec::new();
        let culprits = culprits::of(&views, &diagnoses);
        for ((view, diagnosis), culprit) in views.iter().zip(&diagnoses).zip(culprits) {
            let mut server = server(view, diagnosis, &redactor);
            server.culprit = culprit;
            if let Some(tests) = &context.suite {
                suite::add(tests, view, &redactor, &mut server);
            }
            if let Some(invocation) = invocation {
                let words = record::reproduction(invocation, view, &views);
                server.reproduce = Some(redactor.runnable(&words, platform).line);
                if invocation.applied_every_fix() {
                    withdraw_automatic_fixes(&mut server);
                }
            }
            if reader == Audience::Program {
                server.tool_definitions = definitions::of_tools(view, &redactor);
                server.other_definitions = Some(record::other_definitions(view, &redactor));
            }
            servers.push(server);
        }
        Self {
            schema_version: SCHEMA_VERSION,
            mcptriage: env!("CARGO_PKG_VERSION"),
            clients: totals
                .iter()
                .map(|total| Client::new(total, &servers, &redactor))
                .collect(),
            servers,
            next_variables: next.iter().flat_map(|next| next.unset.clone()).collect(),
            next: next.map(|next| next.line),
            next_note,
        }
    }
}

/// What `--fix` has just failed to write is not for `--fix` to do.
fn withdraw_automatic_fixes(server: &mut Server) {
    for finding in &mut server.findings {
        if let Some(fix) = &mut finding.fix {
            fix.automatic = false;
        }
    }
}

/// Tells the redactor which names to leave readable, and which files the report quotes.
fn prepare_redactor(redactor: &mut Redactor, views: &[View], diagnoses: &[Diagnosis]) {
    for tool in views.iter().flat_map(|view| view.tools()) {
        redactor.show(tool.name());
    }
    let findings = diagnoses.iter().flat_map(|diagnosis| &diagnosis.findings);
    for finding in findings.clone() {
        redactor.show(finding.rule.code);
    }
    for location in findings.flat_map(|finding| &finding.location) {
        redactor.learn_file(&location.text);
    }
}

fn server(view: &View, diagnosis: &Diagnosis, redactor: &Redactor) -> Server {
    Server {
        name: redactor.excerpt(&view.target.name, NAME_CHARS),
        verdict: diagnosis.verdict,
        root_cause: diagnosis.root_cause().map(|cause| cause.rule.code),
        layers: PerLayer::from_fn(|layer| diagnosis.layers.get(layer)),
        protocol: protocol(view),
        tools: view
            .tools()
            .iter()
            .map(|tool| redactor.excerpt(tool.name(), NAME_CHARS))
            .collect(),
        call: call(view, redactor),
        findings: diagnosis
            .findings
            .iter()
            .map(|found| finding(found, view, redactor))
            .collect(),
        checked: diagnosis.verdict != Verdict::Skipped,
        summaries: PerLayer::from_fn(|layer| {
            redactor.excerpt(&summary::of(layer, view, diagnosis), LINE_CHARS)
        }),
        acceptance: diagnosis
            .acceptance
            .iter()
            .map(|judged| condition(judged, redactor))
            .collect(),
        not_covered: not_covered(view, diagnosis, redactor),
        target: target(view, redactor),
        portability: portability(view, redactor),
        conformance: conformance::of(view, redactor),
        tests: None,
        load: load::of(view.loads()),
        seconds: seconds(view),
        startup_seconds: summary::startup(view).map(|time| milliseconds(time).round() / 1000.0),
        started: record::started(view),
        software: record::software(view, redactor),
        runs: record::runs(view, redactor),
        reproduce: None,
        tool_definitions: None,
        other_definitions: None,
        culprit: None,
    }
}

fn not_covered(view: &View, diagnosis: &Diagnosis, redactor: &Redactor) -> Vec<Clean> {
    if !diagnosis.verdict.is_working() {
        return Vec::new();
    }
    let gaps = coverage::gaps(view);
    gaps.iter()
        .map(|gap| redactor.excerpt(gap, LINE_CHARS))
        .collect()
}

fn condition(judged: &AcceptanceCondition, redactor: &Redactor) -> Condition {
    Condition {
        name: judged.name,
        met: judged.met,
        evidence: redactor.excerpt(&judged.evidence, LINE_CHARS),
    }
}

/// The time that all runs took, with those of trials, to the nearest millisecond.
fn seconds(view: &View) -> f64 {
    let trial_runs = view
        .trials()
        .iter()
        .flat_map(|trial| &trial.investigation.runs);
    let runs = view.runs.iter().chain(trial_runs);
    let total = runs.filter_map(|run| Some(run.events.last()?.at)).sum();
    milliseconds(total).round() / 1000.0
}

fn protocol(view: &View) -> Protocol {
    let era = match (view.revision_in(Era::Legacy), view.revision_in(Era::Modern)) {
        (Some(_), Some(_)) => Some("dual"),
        (Some(_), None) => Some("legacy"),
        (None, Some(_)) => Some("modern"),
        (None, None) => None,
    };
    Protocol {
        era,
        version: view.revision().map(Revision::as_str),
    }
}

pub(super) fn call(view: &View, redactor: &Redactor) -> Option<Call> {
    let first = view
        .calls()
        .rfind(|call| is_first_round(call.request.params()))?;
    Some(Call {
        tool: redactor.excerpt(
            first.request.params()["name"].as_str().unwrap_or_default(),
            NAME_CHARS,
        ),
        id: record::id(first.request, redactor),
        result: rules::call::outcome(view)
            .map(|result| redactor.excerpt(&shape(result), LINE_CHARS)),
        milliseconds: first.latency().map(milliseconds),
    })
}

fn is_first_round(params: &Value) -> bool {
    params.get("requestState").is_none() && params.get("inputResponses").is_none()
}

pub(super) fn finding(found: &rules::Finding, view: &View, redactor: &Redactor) -> Finding {
    let location = found
        .location
        .as_ref()
        .map(|place| location(place, redactor));
    let mut evidence: Vec<Clean> = found
        .evidence
        .iter()
        .map(|line| redactor.excerpt(line, LINE_CHARS))
        .collect();
    if evidence.is_empty()
        && let Some(location) = &location
    {
        evidence.push(redactor.excerpt(&location.with_snippet(), LINE_CHARS));
    }
    let fix = found.fix.as_ref().filter(|fix| !fix.summary.is_empty());
    Finding {
        code: found.rule.code,
        layer: found.layer,
        severity: found.severity,
        message: redactor.excerpt(&found.message, MESSAGE_CHARS),
        evidence,
        location,
        fix: fix.map(|fix| Fix {
            summary: redactor.advice(&fix.summary, &fix.commands, MESSAGE_CHARS),
            proven: fix.proven,
            automatic: fix.is_automatic,
            edits: edits::of(fix, view, redactor),
            options: next::option_names(&fix.flags),
        }),
        source: found.rule.source,
        rule: found.rule,
        owner: found.owner,
    }
}

pub(super) fn location(place: &crate::base::Location, redactor: &Redactor) -> Location {
    const AROUND: usize = 48;
    let (line, column) = place.position();
    let [before, inside, after] = redactor.config_line(place);
    // A config may be one very long line, so only the neighbourhood of the place is kept.
    let lead = match before.char_indices().nth_back(AROUND) {
        Some((at, _)) => format!("…{}", &before[at..]),
        None => before.to_string(),
    };
    let snippet = [
        redactor.clean(&lead),
        redactor.excerpt(&inside, 2 * AROUND),
        redactor.excerpt(&after, AROUND),
    ];
    Location {
        file: file_name(&place.file, redactor),
        line,
        column,
        snippet,
    }
}

fn target(view: &View, redactor: &Redactor) -> Target {
    let address = match &view.target.endpoint {
        Endpoint::Command(launch) => {
            Some(redactor.command_line(launch.words(), view.target.host.platform))
        }
        Endpoint::Url(remote) => Some(redactor.clean(remote.url.as_str())),
        Endpoint::Absent => None,
    };
    let transport = view.transport().map(|transport| match transport {
        Transport::Stdio => "stdio",
        Transport::StreamableHttp => "Streamable HTTP",
        Transport::OldSse => "HTTP+SSE",
    });
    let origin = view.target.origin.as_ref();
    let edition = view
        .config
        .as_ref()
        .and_then(|facts| facts.file.origin.edition.as_ref());
    let log = view.investigation.read_from.as_ref();
    Target {
        address,
        transport,
        client: view.target.client.map(|client| client.name),
        edition: edition.map(|name| redactor.excerpt(name, NAME_CHARS)),
        config: origin.map(|origin| file_name(&origin.file, redactor)),
        line: origin.map(|origin| origin.position().0),
        log: log.map(|file| file_name(file, redactor)),
        file: view.file.as_deref().map(|file| file_name(file, redactor)),
    }
}

fn portability(view: &View, redactor: &Redactor) -> Portability {
    let table = rules::tools::portability(view);
    Portability {
        tools: table
            .rows
            .iter()
            .map(|row| portability_row(row, redactor))
            .collect(),
        clients: table.columns,
    }
}

fn portability_row(row: &rules::tools::EffectRow, redactor: &Redactor) -> PortabilityRow {
    let effects = row.cells.iter().map(|cell| cell.map(|cell| cell.effect));
    PortabilityRow {
        tool: redactor.excerpt(&row.tool, NAME_CHARS),
        effects: effects.collect(),
    }
}

fn file_name(file: &Path, redactor: &Redactor) -> Clean {
    redactor.clean(&file.display().to_string())
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

//! Makes the report from the evidence. Every piece of text passes through the redactor here.

use std::{path::Path, time::Duration};

use super::{Invocation, model::*, next, record, summary};
use crate::{
    diagnosis::Diagnosis,
    evidence::{Transport, summary::shape},
    mcp::{Era, Revision},
    policy::Mode,
    redact::{Clean, Redactor},
    rules::{self, Investigation, View},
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
        let mut redactor = Investigation::redactor_for_all(checked);
        if reader == Audience::Stranger {
            checked
                .iter()
                .for_each(|investigation| redactor.hide_folder(&investigation.target.host.cwd));
        }
        let views: Vec<View> = checked.iter().map(View::new).collect();
        let diagnoses: Vec<Diagnosis> = views.iter().map(Diagnosis::of).collect();
        views
            .iter()
            .flat_map(|view| view.tools())
            .for_each(|tool| redactor.show(tool.name()));
        diagnoses
            .iter()
            .flat_map(|diagnosis| &diagnosis.findings)
            .for_each(|it| redactor.show(it.rule.code));
        for location in diagnoses
            .iter()
            .flat_map(|diagnosis| &diagnosis.findings)
            .flat_map(|finding| &finding.location)
        {
            redactor.learn_file(&location.text);
        }
        let next = context
            .invocation
            .as_ref()
            .and_then(|invocation| next::command(invocation, &views, &diagnoses));
        let platform = checked
            .first()
            .map(|investigation| investigation.target.host.platform)
            .unwrap_or_default();
        let next = next.map(|words| redactor.runnable(&words, platform));
        let server = |(view, diagnosis)| Server {
            reproduce: context.invocation.as_ref().map(|invocation| {
                redactor
                    .runnable(&record::reproduction(invocation, view), platform)
                    .line
            }),
            tool_definitions: (reader == Audience::Program)
                .then(|| record::definitions(view, &redactor))
                .flatten(),
            ..server(view, diagnosis, &redactor)
        };
        Self {
            schema_version: SCHEMA_VERSION,
            mcptriage: env!("CARGO_PKG_VERSION"),
            servers: views.iter().zip(&diagnoses).map(server).collect(),
            next_variables: next.iter().flat_map(|next| next.unset.clone()).collect(),
            next: next.map(|next| next.line),
        }
    }
}

fn server(view: &View, diagnosis: &Diagnosis, redactor: &Redactor) -> Server {
    let line = |text: &str| redactor.excerpt(text, LINE_CHARS);
    let condition = |it: &crate::diagnosis::acceptance::AcceptanceCondition| Condition {
        name: it.name,
        met: it.met,
        evidence: line(&it.evidence),
    };
    let runs = view.runs.iter().chain(
        view.trials()
            .iter()
            .flat_map(|trial| &trial.investigation.runs),
    );
    let is_only_listed =
        view.options.mode == Mode::Check && matches!(view.target.endpoint, Endpoint::Absent);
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
            .map(|found| finding(found, redactor))
            .collect(),
        checked: !is_only_listed || diagnosis.root_cause().is_some(),
        summaries: PerLayer::from_fn(|layer| line(&summary::of(layer, view, diagnosis))),
        acceptance: diagnosis.acceptance.iter().map(condition).collect(),
        target: target(view, redactor),
        portability: portability(view, redactor),
        conformance: super::conformance::of(view, redactor),
        seconds: milliseconds(runs.filter_map(|run| Some(run.events.last()?.at)).sum()).round()
            / 1000.0,
        started: record::started(view),
        software: record::software(view, redactor),
        runs: record::runs(view, redactor),
        reproduce: None,
        tool_definitions: None,
    }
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

fn call(view: &View, redactor: &Redactor) -> Option<Call> {
    let is_first_round = |params: &serde_json::Value| {
        params
            .get("requestState")
            .or(params.get("inputResponses"))
            .is_none()
    };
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

fn finding(found: &rules::Finding, redactor: &Redactor) -> Finding {
    let location = found
        .location
        .as_ref()
        .map(|place| location(place, redactor));
    let mut evidence: Vec<Clean> = found
        .evidence
        .iter()
        .map(|line| redactor.excerpt(line, LINE_CHARS))
        .collect();
    if let Some(Location {
        file,
        line,
        column,
        snippet,
    }) = location.as_ref().filter(|_| evidence.is_empty())
    {
        let text: String = snippet.iter().map(|part| &**part).collect();
        evidence.push(redactor.excerpt(
            &format!("{file}:{line}:{column}: {}", text.trim()),
            LINE_CHARS,
        ));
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
            summary: redactor.excerpt(&fix.summary, MESSAGE_CHARS),
            proven: fix.proven,
        }),
        source: found.rule.source,
        rule: found.rule,
        owner: found.owner,
    }
}

fn location(place: &crate::base::Location, redactor: &Redactor) -> Location {
    const AROUND: usize = 48;
    let (line, column) = place.position();
    let [before, inside, after] = redactor.config_line(place);
    // A config may be one very long line, so only the neighbourhood of the place is kept.
    let lead = before
        .char_indices()
        .nth_back(AROUND)
        .map_or(before.to_string(), |(at, _)| format!("…{}", &before[at..]));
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
    Target {
        address,
        transport: view.transport().map(|transport| match transport {
            Transport::Stdio => "stdio",
            Transport::StreamableHttp => "Streamable HTTP",
            Transport::OldSse => "HTTP+SSE",
        }),
        client: view.target.client.map(|client| client.name),
        config: view
            .target
            .origin
            .as_ref()
            .map(|origin| file_name(&origin.file, redactor)),
        line: view
            .target
            .origin
            .as_ref()
            .map(|origin| origin.position().0),
    }
}

fn portability(view: &View, redactor: &Redactor) -> Portability {
    let table = rules::tools::portability(view);
    let row = |row: &rules::tools::EffectRow| PortabilityRow {
        tool: redactor.excerpt(&row.tool, NAME_CHARS),
        effects: row
            .cells
            .iter()
            .map(|cell| cell.map(|cell| cell.effect))
            .collect(),
    };
    Portability {
        tools: table.rows.iter().map(row).collect(),
        clients: table.columns,
    }
}

fn file_name(file: &Path, redactor: &Redactor) -> Clean {
    redactor.clean(&file.display().to_string())
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

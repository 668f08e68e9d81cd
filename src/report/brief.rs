//! The JSON report cut down to what it takes to act: verdicts, findings, fixes and the next command.

use serde::Serialize;

use super::{model, totals};
use crate::{diagnosis::Verdict, redact::Clean, rules::Severity};

/// How many lines of evidence go with a cause whose fix is not proven.
const EVIDENCE_LINES: usize = 2;

#[derive(Serialize)]
struct Report<'a> {
    schema_version: u32,
    /// It tells this from the whole report.
    brief: bool,
    servers: Vec<Server<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clients: Vec<Client<'a>>,
    next: &'a Option<Clean>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    next_variables: &'a [Clean],
    #[serde(skip_serializing_if = "Option::is_none")]
    next_note: &'a Option<Clean>,
}

#[derive(Serialize)]
struct Server<'a> {
    name: &'a Clean,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<String>,
    verdict: Verdict,
    root_cause: Option<&'static str>,
    /// The entry, for a cause that has no place of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log: &'a Option<Clean>,
    findings: Vec<Finding<'a>>,
    /// The figures of a load test, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    load: Option<String>,
}

#[derive(Serialize)]
struct Finding<'a> {
    code: &'static str,
    severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a Clean>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    evidence: &'a [Clean],
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<&'a model::Fix>,
}

#[derive(Serialize)]
struct Client<'a> {
    name: &'a Clean,
    tools: usize,
    tool_cap: Option<usize>,
    tokens: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    largest: Option<&'a Clean>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a Clean,
    line: usize,
}

/// One line of JSON.
pub(crate) fn render(report: &model::Report) -> Result<String, String> {
    let brief = Report {
        schema_version: report.schema_version,
        brief: true,
        servers: report.servers.iter().map(server).collect(),
        clients: report.clients.iter().map(client).collect(),
        next: &report.next,
        next_variables: &report.next_variables,
        next_note: &report.next_note,
    };
    serde_json::to_string(&brief)
        .map(|line| line + "\n")
        .map_err(|error| format!("cannot make the report: {error}"))
}

fn client(client: &totals::Client) -> Client<'_> {
    Client {
        name: &client.name,
        tools: client.tools,
        tool_cap: client.tool_cap,
        tokens: client.tokens,
        largest: client.servers.first().map(|share| &share.name),
    }
}

fn server(server: &model::Server) -> Server<'_> {
    let target = &server.target;
    let lacks_place = server.cause().is_some_and(|cause| cause.location.is_none());
    let entry = target.config.as_ref().zip(target.line);
    Server {
        name: &server.name,
        client: target.client_label(),
        verdict: server.verdict,
        root_cause: server.root_cause,
        entry: entry
            .filter(|_| lacks_place)
            .map(|(file, line)| Place { file, line }),
        log: &target.log,
        findings: server.findings.iter().map(finding).collect(),
        load: server.load.as_ref().map(ToString::to_string),
    }
}

fn finding(finding: &model::Finding) -> Finding<'_> {
    let code_alone = Finding {
        code: finding.code,
        severity: finding.severity,
        message: None,
        evidence: &[],
        location: None,
        fix: None,
    };
    if finding.severity == Severity::Note {
        return code_alone;
    }
    let is_proven = finding.fix.as_ref().is_some_and(|fix| fix.proven);
    let quoted = match finding.severity {
        Severity::Error if !is_proven => finding.evidence.len().min(EVIDENCE_LINES),
        _ => 0,
    };
    Finding {
        message: Some(&finding.message),
        evidence: &finding.evidence[..quoted],
        location: finding.location.as_ref().map(|place| Place {
            file: &place.file,
            line: place.line,
        }),
        fix: finding.fix.as_ref(),
        ..code_alone
    }
}

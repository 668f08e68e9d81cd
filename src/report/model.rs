//! The report as data. These types are the JSON format, so they are kept apart from the internal
//! ones.

pub(crate) mod actions;

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    base::Layer,
    diagnosis::{Status, Verdict},
    redact::{Clean, CleanJson},
    rules::{Owner, Rule, Severity, call::leaves_untested, tools::LimitEffect},
};

pub(crate) const SCHEMA_VERSION: u32 = 1;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Report {
    pub schema_version: u32,
    /// The version of mcptriage that made the report.
    pub mcptriage: &'static str,
    pub servers: Vec<Server>,
    /// The totals of each client that gets tools from the servers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clients: Vec<super::totals::Client>,
    /// The command to run next.
    pub next: Option<Clean>,
    /// The variables that `next` names in place of masked values, and that have to be set before it
    /// is run.
    pub next_variables: Vec<Clean>,
    /// What to do before `next`, or what it permits that no finding names. Left out if there is
    /// nothing to say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_note: Option<Clean>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Server {
    pub name: Clean,
    pub verdict: Verdict,
    /// The code of the first finding, if that is an error or a stop.
    pub root_cause: Option<&'static str>,
    pub layers: PerLayer<Status>,
    pub protocol: Protocol,
    pub tools: Vec<Clean>,
    pub call: Option<Call>,
    pub findings: Vec<Finding>,
    /// False if the verdict is `skipped`.
    pub checked: bool,
    /// What was seen in each layer, in a few words.
    pub summaries: PerLayer<Clean>,
    pub acceptance: Vec<Condition>,
    /// What a verdict that the server works does not cover. Left out if there is nothing to say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_covered: Vec<Clean>,
    pub target: Target,
    pub portability: Portability,
    /// The results of `conform`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conformance: Option<super::conformance::Conformance>,
    /// The results of `test`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<super::suite::Tests>,
    /// The figures of `--repeat` and `--parallel`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load: Option<super::load::Load>,
    pub seconds: f64,
    /// How long the first answer took. Null if none came.
    #[schemars(default, skip_serializing_if = "Option::is_none")]
    pub startup_seconds: Option<f64>,
    /// When the first run began, in RFC 3339 and UTC.
    pub started: Option<String>,
    /// The client, the server, its SDK and its runtime, as far as their versions could be learnt.
    pub software: Vec<Software>,
    /// A command that repeats the check. It names a variable in place of each masked value.
    pub reproduce: Option<Clean>,
    /// The conversations with the server, without those that tried a fix.
    pub runs: Vec<Run>,
    /// Each tool as the server defined it, for `--baseline`. Null unless the whole list arrived.
    pub tool_definitions: Option<Vec<CleanJson>>,
    /// The other lists, for `--baseline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_definitions: Option<OtherDefinitions>,
    /// The index of the server whose fault keeps this one from loading.
    #[serde(skip)]
    pub culprit: Option<usize>,
}

/// Each list under the name that the protocol gives it. One is null unless all of it arrived.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OtherDefinitions {
    pub prompts: Option<Vec<CleanJson>>,
    /// Only the `uri` and the `mimeType` of each.
    pub resources: Option<Vec<CleanJson>>,
    pub resource_templates: Option<Vec<CleanJson>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Software {
    /// `client`, `server`, `SDK` or `runtime`.
    pub role: &'static str,
    pub name: Clean,
    pub version: Clean,
}

/// One process, or one conversation over HTTP.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Run {
    /// What was changed on purpose. Null for a run in which the sender behaved as a client does.
    pub experiment: Option<&'static str>,
    pub steps: Vec<Step>,
    /// How many steps are missing from the middle of a long run.
    pub steps_left_out: usize,
}

/// A request or a notification, and what came of it.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Step {
    pub method: Clean,
    pub id: Option<Id>,
    /// When it was sent, in milliseconds since the run began.
    pub sent_at: f64,
    /// How long the reply took, or how long it was awaited.
    pub milliseconds: Option<f64>,
    pub outcome: Outcome,
    /// The error, or why there was no reply.
    pub detail: Option<Clean>,
    pub http_status: Option<u16>,
    /// The header by which the server's operator can find the request, with its value.
    pub correlation_id: Option<Clean>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Answered,
    /// The reply was a JSON-RPC error or an HTTP error.
    Refused,
    Unanswered,
    /// A notification, which needs no reply.
    Sent,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PerLayer<T> {
    pub config: T,
    pub launch: T,
    pub transport: T,
    pub auth: T,
    pub protocol: T,
    pub tools: T,
    pub call: T,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Protocol {
    /// `modern`, `legacy` or `dual`, as far as it was tried.
    pub era: Option<&'static str>,
    /// The newest revision that was agreed.
    pub version: Option<&'static str>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Call {
    pub tool: Clean,
    /// The JSON-RPC id of the call's first request.
    pub id: Id,
    /// The shape of the result, never its content.
    pub result: Option<Clean>,
    pub milliseconds: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Id {
    Number(i64),
    Text(Clean),
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Finding {
    pub code: &'static str,
    pub layer: Layer,
    pub severity: Severity,
    pub message: Clean,
    pub evidence: Vec<Clean>,
    pub location: Option<Location>,
    pub fix: Option<Fix>,
    /// Where the rule is documented.
    pub source: &'static str,
    #[serde(skip)]
    pub rule: &'static Rule,
    #[serde(skip)]
    pub owner: Owner,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Fix {
    pub summary: Clean,
    /// The diagnosis was run again with this change, and the finding's layer passed.
    pub proven: bool,
    /// `--fix` would make this change.
    #[schemars(default, skip_serializing_if = "std::ops::Not::not")]
    pub automatic: bool,
    /// What it changes in files, step by step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<super::edits::FileEdit>,
    /// The names of the options that lift a stop.
    #[serde(skip)]
    pub options: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Location {
    pub file: Clean,
    pub line: usize,
    pub column: usize,
    /// The line: what stands before the place, the place itself, and what follows it.
    pub snippet: [Clean; 3],
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Condition {
    pub name: &'static str,
    pub met: bool,
    pub evidence: Clean,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Target {
    /// The command line or the URL.
    pub address: Option<Clean>,
    pub transport: Option<&'static str>,
    /// The client that the check behaved as.
    pub client: Option<&'static str>,
    /// The build or the profile of that client, if it is not the usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edition: Option<Clean>,
    pub config: Option<Clean>,
    /// The line of `config` on which the entry starts.
    pub line: Option<usize>,
    /// The file that stands for a server without a config.
    #[serde(skip)]
    pub file: Option<Clean>,
    /// The log or recording that was judged, if `analyze` read several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<Clean>,
}

impl Target {
    /// The client's name, with its edition. It is masked, and not escaped.
    pub(crate) fn client_label(&self) -> Option<String> {
        let client = self.client?;
        Some(match &self.edition {
            Some(edition) => format!("{client} ({edition})"),
            None => client.to_owned(),
        })
    }
}

/// Which clients and model APIs refuse, drop or alter which tool.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Portability {
    pub clients: Vec<&'static str>,
    pub tools: Vec<PortabilityRow>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PortabilityRow {
    pub tool: Clean,
    /// One for each of `clients`.
    pub effects: Vec<Option<LimitEffect>>,
}

impl Report {
    pub(crate) fn warnings(&self) -> usize {
        self.servers
            .iter()
            .flat_map(|server| &server.findings)
            .filter(|finding| finding.severity == Severity::Warning)
            .count()
    }

    /// 1 if any server failed, else 3 if any was stopped, else 0.
    pub(crate) fn exit_status(&self) -> u8 {
        if self.has_verdict(Verdict::Failed) {
            1
        } else if self.has_verdict(Verdict::Stopped) {
            3
        } else {
            0
        }
    }

    fn has_verdict(&self, verdict: Verdict) -> bool {
        self.servers.iter().any(|server| server.verdict == verdict)
    }
}

impl Server {
    pub(crate) fn is_skipped(&self) -> bool {
        self.verdict == Verdict::Skipped
    }

    /// Why the verdict is no more than `connected`, if more was asked for.
    pub(super) fn short_of_a_call(&self) -> Option<&'static str> {
        if self.findings.iter().any(|it| leaves_untested(it.rule)) {
            return Some("no fault was found, but not all that was asked for could be tested");
        }
        let fetched = "no fault was found in what was fetched, and no tool was called";
        self.layers.call.is_passed().then_some(fetched)
    }

    /// What the verdict does not cover, as one line.
    pub(super) fn gaps(&self) -> String {
        let gaps: Vec<&str> = self.not_covered.iter().map(|gap| &**gap).collect();
        gaps.join("; ")
    }

    pub(crate) fn cause(&self) -> Option<&Finding> {
        match self.root_cause {
            Some(_) => self.findings.first(),
            None => None,
        }
    }
}

impl Finding {
    pub(crate) fn severity_name(&self) -> &'static str {
        match self.severity {
            Severity::Error => "error",
            Severity::Stop => "stop",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Answered => "answered",
            Self::Refused => "refused",
            Self::Unanswered => "unanswered",
            Self::Sent => "sent",
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(id) => id.fmt(f),
            Self::Text(id) => id.fmt(f),
        }
    }
}

impl Location {
    /// The place, followed by the text of its line.
    pub(super) fn with_snippet(&self) -> String {
        let text: String = self.snippet.iter().map(|part| &**part).collect();
        format!("{self}: {}", text.trim())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl<T> PerLayer<T> {
    pub(crate) fn from_fn(of: impl FnMut(Layer) -> T) -> Self {
        let [config, launch, transport, auth, protocol, tools, call] = Layer::ALL.map(of);
        Self {
            config,
            launch,
            transport,
            auth,
            protocol,
            tools,
            call,
        }
    }

    pub(crate) fn get(&self, layer: Layer) -> &T {
        match layer {
            Layer::Config => &self.config,
            Layer::Launch => &self.launch,
            Layer::Transport => &self.transport,
            Layer::Auth => &self.auth,
            Layer::Protocol => &self.protocol,
            Layer::Tools => &self.tools,
            Layer::Call => &self.call,
        }
    }
}

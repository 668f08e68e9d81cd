//! The masked report, as a caller reads it.

use std::fmt;

use super::Error;
use crate::{
    base::Layer,
    diagnosis::{Status, Verdict},
    report::{self, Audience, Format, ReportContext, Warnings},
    rules::{Investigation, Severity},
};

/// What was found. Every text in it is masked. `Display` gives the text report, without colours.
///
/// The accessors cover the verdicts and the findings. [`Format::Json`] has the rest, such as each
/// request and its time.
pub struct TriageReport {
    full: report::Report,
    /// For the formats that are made to be handed over, which hide the project's folder too.
    for_strangers: report::Report,
}

/// What was found about one server.
#[derive(Clone, Copy, Debug)]
pub struct ServerReport<'a>(&'a report::Server);

/// One thing that is wrong, or worth knowing.
#[derive(Clone, Copy, Debug)]
pub struct ReportedFinding<'a>(&'a report::Finding);

/// What to do about a finding.
#[derive(Clone, Copy, Debug)]
pub struct ReportedFix<'a>(&'a report::Fix);

impl TriageReport {
    pub(super) fn new(checked: &[Investigation]) -> Self {
        let context = ReportContext::default();
        Self {
            full: report::Report::for_reader(Audience::Program, checked, &context),
            for_strangers: report::Report::for_reader(Audience::Stranger, checked, &context),
        }
    }

    /// Whether no server failed or was stopped: when the command line would exit with status 0.
    pub fn is_success(&self) -> bool {
        self.full.exit_status() == 0
    }

    /// The verdict on the server. With several, it is the one that is furthest from
    /// [`Verdict::Accepted`]. It is [`Verdict::Skipped`] only if every entry was skipped.
    pub fn verdict(&self) -> Verdict {
        self.worst().map_or(Verdict::Failed, ServerReport::verdict)
    }

    /// The finding that explains a verdict of [`Verdict::Failed`] or [`Verdict::Stopped`].
    pub fn root_cause(&self) -> Option<ReportedFinding<'_>> {
        self.worst()?.root_cause()
    }

    /// The findings of every server.
    pub fn findings(&self) -> impl Iterator<Item = ReportedFinding<'_>> {
        self.servers().flat_map(ServerReport::findings)
    }

    /// Each server. A command or a URL gives one, and a log can hold several.
    pub fn servers(&self) -> impl ExactSizeIterator<Item = ServerReport<'_>> {
        self.full.servers.iter().map(ServerReport)
    }

    /// The report as `--format` writes it to a file. It suggests no command to run next.
    ///
    /// # Errors
    ///
    /// [`Error::System`] if the format's writer fails.
    pub fn render(&self, format: Format) -> Result<String, Error> {
        let report = match format.reader() {
            Audience::User | Audience::Program => &self.full,
            Audience::Stranger => &self.for_strangers,
        };
        format
            .render_plain(report, Warnings::Allowed)
            .map_err(Error::System)
    }

    fn worst(&self) -> Option<ServerReport<'_>> {
        self.servers().min_by_key(|server| merit(server.verdict()))
    }
}

fn merit(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Failed => 0,
        Verdict::Stopped => 1,
        Verdict::Connected => 2,
        Verdict::Called => 3,
        Verdict::Accepted => 4,
        Verdict::Skipped => 5,
    }
}

impl fmt::Display for TriageReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Format::Text).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for TriageReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.servers()).finish()
    }
}

impl<'a> ServerReport<'a> {
    /// The entry's name, or one that is taken from the command or the URL.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// How far the server got.
    pub fn verdict(self) -> Verdict {
        self.0.verdict
    }

    /// The first finding, if that is an error or a stop.
    pub fn root_cause(self) -> Option<ReportedFinding<'a>> {
        self.0.cause().map(ReportedFinding)
    }

    /// The findings, the most serious first.
    pub fn findings(self) -> impl ExactSizeIterator<Item = ReportedFinding<'a>> {
        self.0.findings.iter().map(ReportedFinding)
    }

    /// How one layer did.
    pub fn layer(self, layer: Layer) -> Status {
        *self.0.layers.get(layer)
    }

    /// The newest revision that was agreed, such as `2026-07-28`.
    pub fn protocol(self) -> Option<&'a str> {
        self.0.protocol.version
    }

    /// What a verdict that the server works does not cover, such as resources that were not read.
    pub fn not_covered(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.0.not_covered.iter().map(AsRef::as_ref)
    }

    /// The names of the listed tools.
    pub fn tools(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.0.tools.iter().map(AsRef::as_ref)
    }
}

impl<'a> ReportedFinding<'a> {
    /// The stable name of this kind of finding, such as `stdout-noise`. `mcptriage explain` lists
    /// them.
    pub fn code(self) -> &'a str {
        self.0.code
    }

    /// The layer that it belongs to.
    pub fn layer(self) -> Layer {
        self.0.layer
    }

    /// How much it matters.
    pub fn severity(self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in a sentence. The wording may change between releases.
    pub fn message(self) -> &'a str {
        &self.0.message
    }

    /// The lines that show it.
    pub fn evidence(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.0.evidence.iter().map(AsRef::as_ref)
    }

    /// What to do about it, if that is known.
    pub fn fix(self) -> Option<ReportedFix<'a>> {
        self.0.fix.as_ref().map(ReportedFix)
    }
}

impl<'a> ReportedFix<'a> {
    /// The step to take.
    pub fn summary(self) -> &'a str {
        &self.0.summary
    }

    /// Whether the check was run again with this change, and the finding's layer then passed.
    pub fn is_proven(self) -> bool {
        self.0.proven
    }
}

//! What a server gives away in its logs and its errors.

use std::{borrow::Cow, collections::BTreeMap};

use crate::{
    base::wording,
    evidence::{Event, Flaw, Run, http::HttpEvent},
    mcp::Message,
    policy::Mode,
    redact::{Kind, Redactor},
    rules::{Finding, Findings, Severity, View},
};

rules! {
    /// The server printed a credential: on stderr, as stray output, in a log message or in an error.
    ///
    /// Clients save a server's stderr to log files that people attach to bug reports, and they hand error texts to
    /// the model. The report masks the credential, but those copies do not. No tool is called until this is settled.
    ///
    /// Remove the line that prints it, or turn off the server's debug logging, and replace the credential if a log
    /// has been shared. `--keep-going` goes on with the check and makes this a warning.
    SECRET_IN_LOGS = "secret-in-logs", Auth, "The server's logs or errors contain a secret",
        spec!("server/utilities/logging");

    /// The server printed an e-mail address in its logs or in an error.
    ///
    /// The report masks it, but the client's own log files keep it. Log an opaque id instead, and read those files
    /// before you share them.
    PERSONAL_DATA_IN_LOGS = "personal-data-in-logs", Transport, "The server's logs or errors contain personal data",
        spec!("server/utilities/logging");
}

/// Addresses that banners and licences print, which belong to no person.
const ROLES: [&str; 12] = [
    "support", "help", "info", "contact", "sales", "security", "noreply", "no-reply", "hello", "team", "feedback",
    "admin",
];
const LINES_SHOWN: usize = 3;

/// Something that the server wrote, other than a result.
struct Output<'a> {
    place: &'static str,
    text: Cow<'a, str>,
}

const HTTP_BODY: &str = "HTTP body";

pub fn check(view: &View, found: &mut Findings) {
    // A trial is judged by whether its one change worked, and the check around it reports this already.
    if view.options.mode == Mode::Trial {
        return;
    }
    let outputs: Vec<_> = view.ordinary().flat_map(|talk| outputs(talk.run)).collect();
    if outputs.is_empty() {
        return;
    }
    let redactor = view.redactor_for_given();
    let mut exposed = Exposed::default();
    outputs.iter().for_each(|output| exposed.search(output, &redactor));
    found.extend(exposed.secret_finding(view));
    found.extend(exposed.email_finding());
}

fn outputs(run: &Run) -> impl Iterator<Item = Output<'_>> {
    let events = run.iter().filter_map(|event| match event {
        Event::Malformed(noise) if noise.flaw == Flaw::Noise => Some(("stray output", noise.text.as_str().into())),
        Event::Http(HttpEvent::Body(body)) => Some((HTTP_BODY, body.as_str().into())),
        Event::Received(message) => error_or_log(message).map(|(place, text)| (place, text.into())),
        _ => None,
    });
    let all = std::iter::once(("stderr", Cow::from(run.stderr.text()))).chain(events);
    all.filter(|(_, text)| !text.is_empty()).map(|(place, text)| Output { place, text })
}

fn error_or_log(message: &Message) -> Option<(&'static str, String)> {
    if message.method() == Some("notifications/message") {
        return Some(("log message", message.params()["data"].to_string()));
    }
    if let Some(result) = message.result().filter(|result| result["isError"] == true) {
        let texts = result["content"].as_array()?.iter().filter_map(|block| block["text"].as_str());
        return Some(("tool error", texts.collect::<Vec<_>>().join("\n")));
    }
    Some(("error", message.error_text()?))
}

/// The first line that shows each secret, and the first that shows an address.
#[derive(Default)]
struct Exposed<'a> {
    secrets: BTreeMap<Kind<'a>, String>,
    email: Option<String>,
}

impl<'a> Exposed<'a> {
    fn search(&mut self, output: &Output, redactor: &'a Redactor) {
        let found = redactor.find(&output.text);
        let is_given = found.iter().filter(|found| matches!(found.kind, Kind::Given(_)));
        let given: BTreeMap<_, _> = is_given.map(|found| (found.span.start, found.span.end)).collect();
        // A web page may rightly hold a public key or an address, so there only the user's own credentials count.
        let is_page = output.place == HTTP_BODY;
        for found in &found {
            let overlaps_given =
                || given.range(..found.span.end).next_back().is_some_and(|(_, &end)| end > found.span.start);
            let line = || output.line_at(found.span.start);
            match found.kind {
                Kind::Recognised(_) if is_page || overlaps_given() => {}
                Kind::Given(_) | Kind::Recognised(_) => _ = self.secrets.entry(found.kind).or_insert_with(line),
                Kind::Email if !is_page && is_personal(&output.text[found.span.clone()]) => {
                    _ = self.email.get_or_insert_with(line)
                }
                _ => {}
            }
        }
    }

    fn secret_finding(&self, view: &View) -> Option<Finding> {
        let names = self.secrets.keys().map(|kind| match kind {
            Kind::Given(name) if name.contains(' ') => format!("the credential in {name}"),
            Kind::Given(name) => format!("the credential in `{name}`"),
            Kind::Recognised(what) => (*what).to_owned(),
            _ => String::new(),
        });
        let mut lines: Vec<_> = self.secrets.values().take(LINES_SHOWN).cloned().collect();
        lines.dedup();
        // What is already over, such as a saved log, cannot be stopped.
        let is_stop = matches!(view.options.mode, Mode::Check | Mode::Conform) && !view.options.allow.keep_going;
        let finding = SECRET_IN_LOGS
            .finding(if is_stop { Severity::Stop } else { Severity::Warning }, format!("the server prints {}", wording::list(names)))
            .evidence_lines(lines)
            .fix("Stop the server from printing it (a debug log level is the usual cause), and replace it if a log was shared")
            .lifted_by(is_stop.then_some("--keep-going"));
        // The runs go on, since an error that they find would be the better root cause.
        (!self.secrets.is_empty()).then_some(Finding { blocks: false, ..finding })
    }

    fn email_finding(&self) -> Option<Finding> {
        let finding =
            PERSONAL_DATA_IN_LOGS.warning("the server prints an e-mail address, which clients keep in their logs");
        Some(
            finding
                .evidence(self.email.clone()?)
                .fix("Have the server log an id instead, and read its logs before you share them"),
        )
    }
}

impl Output<'_> {
    fn line_at(&self, at: usize) -> String {
        let start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        format!("{}: {}", self.place, self.text[start..].lines().next().unwrap_or_default().trim())
    }
}

fn is_personal(address: &str) -> bool {
    address.split_once('@').is_none_or(|(local, _)| !ROLES.iter().any(|role| local.eq_ignore_ascii_case(role)))
}

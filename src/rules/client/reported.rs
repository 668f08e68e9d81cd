//! Failures that a client reported when they happened.

use super::{
    messages::{ClientErrorPattern, PATTERNS},
    notes,
};
use crate::{
    base::Layer,
    clients::Lapse,
    evidence::{Note, Source},
    rules::{
        Finding, Findings, Owner, Rule, View,
        launch::{self, crash::CRASHED_AT_START, telling_lines},
        protocol::era::ERA_MISMATCH,
        tools::listing::TOOLS_LIST_FAILED,
        transport::{NO_RESPONSE, STDOUT_NOISE},
    },
};

rules! {
    /// The client's log reports an error, in words that name no known cause.
    ///
    /// `mcptriage check` starts the server as that client does, and sees more than the log can
    /// tell.
    CLIENT_REPORTED_ERROR = "client-reported-error", Transport, "The client reports an error",
        "https://modelcontextprotocol.io/docs/tools/debugging",
        owner: Unknown, rank: LastResort,
        supersedes: [
            launch::crash::CRASHED_AT_START, launch::crash::SILENT_EXIT,
            client::inconclusive::RULES
        ];
}

/// How much of the end of stderr is searched for a client's words.
const LAST_LINES: usize = 500;

pub(crate) fn check(view: &View, found: &mut Findings) {
    if !view.is_only_from(Source::Log) {
        return;
    }
    if launch::has_failed(view) {
        // What a dying server prints on stdout is no fault of its own, and that it died is known.
        found.extend(said(view, &[&STDOUT_NOISE, &CRASHED_AT_START]));
    } else {
        found.extend(skipped_noise(view));
        let known = no_tools(view).or_else(|| said(view, &[]));
        found.extend(known.or_else(|| unknown(view)));
    }
}

/// Stray output that the client logged and got past.
fn skipped_noise(view: &View) -> Option<Finding> {
    if !skips_noise(view) {
        return None;
    }
    let (line, pattern) = notes(view).find_map(|note| match note {
        Note::Complaint(line) => Some((line, noise_in(line)?)),
        _ => None,
    })?;
    let finding = pattern.finding().evidence(format!("log: {line}"));
    Some(view.weigh(finding, Lapse::Noise))
}

fn skips_noise(view: &View) -> bool {
    super::is_connected(view) && view.target.puts_up_with(Lapse::Noise)
}

/// The client connected, and then could not list the tools.
fn no_tools(view: &View) -> Option<Finding> {
    let line = notes(view).find_map(|note| match note {
        Note::NoTools(line) => Some(line),
        _ => None,
    })?;
    // The server's own error may quote any other, such as that of its database.
    let known = PATTERNS.iter().find(|pattern| {
        matches!(pattern.rule.layer, Layer::Protocol | Layer::Tools)
            && !pattern.is_about_start()
            && pattern.is_in(line)
    });
    let finding = match known {
        Some(pattern) => pattern.finding(),
        None => TOOLS_LIST_FAILED
            .error("the client connected, but could not list the server's tools")
            .fix("Run `mcptriage check`, which shows the server's answer to `tools/list`"),
    };
    Some(
        finding
            .evidence(format!("log: {line}"))
            .ranked_as(&CLIENT_REPORTED_ERROR),
    )
}

/// The fault that the client's words name, other than those of the rules `ruled_out`.
fn said(view: &View, ruled_out: &[&Rule]) -> Option<Finding> {
    let is_connected = super::is_connected(view);
    // A bridge is a client too, and complains on stderr. So does a client whose message was pasted
    // on its own.
    let stderr = match view.runs.last() {
        Some(run) if !is_connected => run.stderr.text(),
        _ => Default::default(),
    };
    let is_bridge = stderr.contains("mcp-remote") || stderr.contains("Connecting to remote server");
    let unmarked = stderr
        .lines()
        .rev()
        .take(LAST_LINES)
        .map(|line| (line, is_bridge || line.contains("MCP")));
    let lines: Vec<(&str, bool)> = complaints(view)
        .into_iter()
        .map(|line| (line, true))
        .chain(unmarked)
        .collect();
    for pattern in PATTERNS.iter() {
        if ruled_out.contains(&pattern.rule) || is_connected && pattern.is_about_start() {
            continue;
        }
        let matching = lines
            .iter()
            .find(|(line, is_of_mcp)| (pattern.is_telling || *is_of_mcp) && pattern.is_in(line));
        if let Some((line, _)) = matching {
            let finding = pattern.finding().evidence(format!("log: {}", line.trim()));
            let finding = with_servers_name(finding, pattern.fix, line, view);
            return Some(finding.ranked_as(&CLIENT_REPORTED_ERROR));
        }
    }
    None
}

fn unknown(view: &View) -> Option<Finding> {
    let line = *complaints(view).first()?;
    if view.runs.iter().any(|run| run.death().is_some()) {
        return None;
    }
    let finding = if super::is_connected(view) {
        CLIENT_REPORTED_ERROR.warning("the client connected, and later reported an error")
    } else {
        CLIENT_REPORTED_ERROR.error("the client could not connect, and its log does not show why")
    };
    let finding = finding
        .evidence(format!("log: {line}"))
        .evidence_lines(view.runs.iter().flat_map(telling_lines));
    Some(
        finding
            .fix("Run `mcptriage check`, which starts or contacts the server as this client does"),
    )
}

/// Puts the server's name into a command of `fix` that ends in `NAME`, so that it can be pasted.
fn with_servers_name(finding: Finding, fix: &str, line: &str, view: &View) -> Finding {
    let name = view.target.name.as_str();
    // Pasted text is named after its file, which is no server's name.
    let is_known = view.target.client.is_some() && line.contains(name);
    let template = fix.split('`').find(|piece| piece.ends_with(" NAME"));
    let Some(template) = template.filter(|_| is_known) else {
        return finding;
    };
    let words = template.split(' ');
    let command = view.command(words.map(|word| if word == "NAME" { name } else { word }));
    finding
        .fix(fix.replace(template, &command.to_string()))
        .running(command)
}

/// What went wrong before the client connected after all was no failure, but stray output stays a
/// fault.
fn complaints<'a>(view: &View<'a>) -> Vec<&'a str> {
    let mut complaints = Vec::new();
    for note in notes(view) {
        match note {
            Note::Complaint(line) => complaints.push(line.as_str()),
            Note::Connected => complaints.retain(|line| noise_in(line).is_some()),
            _ => {}
        }
    }
    if skips_noise(view) {
        complaints.retain(|line| noise_in(line).is_none());
    }
    complaints
}

fn noise_in(line: &str) -> Option<&'static ClientErrorPattern> {
    PATTERNS
        .iter()
        .find(|pattern| pattern.rule == &STDOUT_NOISE && pattern.is_in(line))
}

impl ClientErrorPattern {
    fn finding(&self) -> Finding {
        let finding = self.rule.error(self.meaning).fix(self.fix);
        // That a server ended or kept silent does not say whose fault that was.
        if [&NO_RESPONSE, &CRASHED_AT_START].contains(&self.rule) {
            return finding.owned_by(Owner::Unknown);
        }
        finding
    }

    fn is_about_start(&self) -> bool {
        [&NO_RESPONSE, &CRASHED_AT_START, &ERA_MISMATCH].contains(&self.rule)
    }

    fn is_in(&self, line: &str) -> bool {
        self.phrases.iter().any(|phrase| has_phrase(line, phrase))
    }
}

/// A `…` in `phrase` stands for any text.
fn has_phrase(line: &str, phrase: &str) -> bool {
    let mut rest = line;
    for part in phrase.split('…') {
        let Some((_, after)) = rest.split_once(part) else {
            return false;
        };
        rest = after;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pattern_is_hidden_by_an_earlier_one() {
        for pattern in PATTERNS.iter() {
            for phrase in pattern.phrases.iter() {
                let first = PATTERNS.iter().find(|other| other.is_in(phrase)).unwrap();
                assert_eq!(first.meaning, pattern.meaning, "{phrase}");
            }
        }
    }
}

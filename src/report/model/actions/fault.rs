//! Which faults of several servers have one cause.

use std::collections::HashMap;

use crate::{
    report::{Finding, Server},
    rules::{Rank, Severity},
};

/// One error or stop of one server.
#[derive(Clone, Copy)]
pub(super) struct Fault<'r> {
    pub server: &'r Server,
    pub finding: &'r Finding,
}

/// Faults that share one of these have one cause.
#[derive(PartialEq, Eq, Hash)]
enum Cause<'r> {
    Gate(&'static str),
    /// One server, in several clients. The figures in a message differ from run to run.
    Server {
        code: &'static str,
        address: &'r str,
        words: String,
    },
    /// The same trouble with the same remedy, as when several servers lack one program.
    Remedy {
        code: &'static str,
        message: String,
        last_words: Option<&'r str>,
        fix: Option<String>,
    },
}

/// No group is empty.
pub(super) fn by_cause(faults: Vec<Fault<'_>>) -> Vec<Vec<Fault<'_>>> {
    let mut groups: Vec<Vec<Fault>> = Vec::new();
    let mut known: HashMap<Cause, usize> = HashMap::new();
    for fault in faults {
        let causes = fault.causes();
        let index = causes.iter().find_map(|cause| known.get(cause).copied());
        let index = index.unwrap_or_else(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[index].push(fault);
        for cause in causes {
            known.entry(cause).or_insert(index);
        }
    }
    groups
}

impl<'r> Fault<'r> {
    fn causes(self) -> Vec<Cause<'r>> {
        let code = self.finding.code;
        if self.is_gate() {
            return vec![Cause::Gate(code)];
        }
        let message = self.for_any_client(&self.finding.message);
        let address = self.server.target.address.as_deref();
        vec![
            Cause::Server {
                code,
                address: address.unwrap_or(&self.server.name),
                words: without_times(&message),
            },
            Cause::Remedy {
                code,
                message,
                last_words: self.last_words(),
                fix: self.fix().map(|fix| self.for_any_client(fix)),
            },
        ]
    }

    /// Whether it is a stop that options lift.
    pub(super) fn is_gate(self) -> bool {
        self.finding.severity == Severity::Stop && !self.options().is_empty()
    }

    pub(super) fn is_root_cause(self) -> bool {
        let cause = self.server.cause();
        cause.is_some_and(|cause| std::ptr::eq(cause, self.finding))
    }

    /// The server's own words, where the message has no more exact cause and does not quote them.
    pub(super) fn last_words(self) -> Option<&'r str> {
        if self.finding.rule.precedence.rank != Rank::CatchAll {
            return None;
        }
        let mut lines = self.finding.evidence.iter();
        let words = lines.find_map(|line| line.strip_prefix("stderr: "))?;
        let is_quoted = self
            .finding
            .message
            .contains(words.trim_end_matches(['.', ':']));
        (!is_quoted).then_some(words)
    }

    pub(super) fn fix(self) -> Option<&'r str> {
        Some(&self.finding.fix.as_ref()?.summary)
    }

    pub(super) fn is_automatic(self) -> bool {
        self.finding.fix.as_ref().is_some_and(|fix| fix.automatic)
    }

    /// The options that lift it.
    pub(super) fn options(self) -> &'r [String] {
        self.finding.fix.as_ref().map_or(&[], |fix| &fix.options)
    }

    pub(super) fn for_any_client(self, text: &str) -> String {
        let Some(client) = self.server.target.client else {
            return text.to_owned();
        };
        // What stands between backticks may be a path or a command, which must stay as it is.
        let mut pieces: Vec<String> = text.split('`').map(String::from).collect();
        for prose in pieces.iter_mut().step_by(2) {
            *prose = prose.replace(client, "the client");
        }
        pieces.join("`")
    }

    /// The file and line of the fault, or else those of the entry, or else the log that shows it.
    pub(super) fn position(self) -> (&'r str, Option<usize>) {
        let target = &self.server.target;
        match (&self.finding.location, &target.config) {
            (Some(location), _) => (&location.file, Some(location.line)),
            (None, Some(file)) => (file, target.line),
            (None, None) => (
                target.log.as_deref().or(target.client).unwrap_or_default(),
                None,
            ),
        }
    }
}

fn without_times(message: &str) -> String {
    let is_time = |word: &&str| word.parse::<f64>().is_ok() || matches!(*word, "s" | "ms");
    message.split(' ').filter(|word| !is_time(word)).collect()
}

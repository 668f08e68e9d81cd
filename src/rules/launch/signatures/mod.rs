//! What runtimes and package runners print when a launch fails, as data.
//!
//! To add a signature, put an entry in one of the tables and a line of real output in `samples.rs`.

mod general;
mod node;
mod other_runtimes;
mod python;
mod runners;
#[cfg(test)]
mod samples;

use super::{
    crash::CRASHED_AT_START,
    output::{Output, OutputLine},
    variables,
};
use crate::rules::{Finding, Owner, Rule};

#[derive(Debug)]
pub(crate) struct Signature {
    pub rule: &'static Rule,
    pub topic: Topic,
    /// Any one of these, within a line. `*` skips text, and `{}` takes the subject: a word, if it
    /// is first or last. A pattern with no subject may end in `$`, for the end of the line.
    pub patterns: &'static [&'static str],
    /// Here and in `fix`, `{}` stands for the subject.
    pub message: &'static str,
    pub fix: &'static str,
}

/// What a signature is about. It decides which facts sharpen the advice, and which experiments are
/// worth making.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Other,
    /// The subject is a program that was not found.
    Program,
    /// The subject is the names of unset variables.
    Variable,
    NodePackage,
    PythonModule,
    /// Code for version 1 of the Python SDK.
    PythonSdk,
    /// Another version of the runtime may fix it.
    Runtime,
    /// A package or an image could not be had, which is to be expected offline.
    Unavailable,
    /// A port or a lock is taken.
    Busy,
    /// A service that the server needs cannot be reached.
    Service,
    /// A mistake in the server's own code.
    Code,
}

/// A signature, and where it matched.
#[derive(Clone, Debug)]
pub(crate) struct Recognised {
    signature: &'static Signature,
    pub subject: String,
    evidence: Vec<String>,
}

/// Phrases that mean one thing, in order of precedence.
static SPECIFIC: [&[Signature]; 4] = [
    runners::SIGNATURES,
    python::SIGNATURES,
    node::SIGNATURES,
    other_runtimes::SIGNATURES,
];

/// The cause that the stderr of a failed launch shows, if it is a known one.
pub(crate) fn recognise(stderr: &str) -> Option<Recognised> {
    recognise_output(&Output::read(stderr, []))
}

pub(crate) fn recognise_output(output: &Output) -> Option<Recognised> {
    let cause = output.cause();
    let mut specific = SPECIFIC
        .into_iter()
        .flatten()
        .chain(general::PROGRAMS_AND_PORTS);
    if let Some(recognised) = specific.find_map(|signature| signature.find_in(&cause)) {
        return Some(recognised);
    }
    let last_words = output.last_words();
    if let Some(recognised) = variables::demanded(&last_words) {
        return Some(recognised);
    }
    general::VAGUE
        .iter()
        .find_map(|signature| signature.find_in(&last_words))
}

impl Signature {
    fn find_in(&'static self, lines: &[&OutputLine]) -> Option<Recognised> {
        for pattern in self.patterns {
            for line in lines {
                if let Some(subject) = subject_of(pattern, &line.text) {
                    return Some(self.recognised(subject, &[line]));
                }
            }
        }
        None
    }

    pub(crate) fn recognised(&'static self, subject: &str, lines: &[&OutputLine]) -> Recognised {
        let evidence = lines.iter().map(|line| line.evidence()).collect();
        Recognised {
            signature: self,
            subject: subject.to_owned(),
            evidence,
        }
    }
}

impl Recognised {
    pub(crate) fn topic(&self) -> Topic {
        self.signature.topic
    }

    pub(crate) fn rule(&self) -> &'static Rule {
        self.signature.rule
    }

    pub(crate) fn evidence(&self) -> Vec<String> {
        self.evidence.clone()
    }

    /// The error, with the advice that the text alone allows.
    pub(crate) fn finding(&self) -> Finding {
        // A crash with a known cause is down to how or where the server is started.
        let is_of_setup = *self.rule() == CRASHED_AT_START && self.topic() != Topic::Code;
        let owner = if is_of_setup {
            Owner::User
        } else {
            self.rule().owner
        };
        self.rule()
            .error(self.signature.message.replace("{}", &self.subject))
            .owned_by(owner)
            .evidence_lines(self.evidence())
            .fix(self.signature.fix.replace("{}", &self.subject))
    }
}

/// What `{}` stands for if `line` has `pattern` in it; empty if the pattern takes no subject.
fn subject_of<'a>(pattern: &str, line: &'a str) -> Option<&'a str> {
    if let Some(pattern) = pattern.strip_suffix('$') {
        return skip(pattern, line).filter(|rest| rest.is_empty());
    }
    let Some((before, after)) = pattern.split_once("{}") else {
        return skip(pattern, line).map(|_| "");
    };
    let rest = skip(before, line)?;
    let (next, later) = after.split_once('*').unwrap_or((after, ""));
    let subject = if after.is_empty() {
        rest.split_whitespace().next()?
    } else {
        let (subject, rest) = rest.split_once(next)?;
        skip(later, rest)?;
        if before.is_empty() {
            subject.split_whitespace().next_back()?
        } else {
            subject
        }
    };
    // npm adds `@*` to a name that has no version.
    let subject = subject
        .trim_end_matches("@*")
        .trim_end_matches(['.', ',', ':', ';'])
        .trim_matches(|c: char| c.is_whitespace() || "'\"`‘’".contains(c));
    if subject.is_empty() {
        return None;
    }
    Some(subject)
}

/// What is left of `text` after the parts of `pattern`.
fn skip<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    pattern
        .split('*')
        .try_fold(text, |text, part| Some(text.split_once(part)?.1))
}

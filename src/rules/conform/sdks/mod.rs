//! Which unmet requirements are the SDK's own, and not the doing of the server's author.
//!
//! An SDK is recognised by its answers, since a package that is installed need not be the one that
//! serves, and a URL or a container shows no packages at all. A result is laid to it only if it is
//! the very one that a hello-world on that SDK gets.

mod measured;

pub(crate) use measured::MEASURED_ON;
use regex_lite::Regex;
use semver::Version;

use super::{JudgedCheck, case::Case, probed::Probed};
use crate::{
    evidence::{Transport, conform::Probe},
    rules::{Rule, View},
};

/// The releases of a package that behave alike.
#[derive(Debug)]
pub(crate) struct ServerSdk {
    pub name: &'static str,
    pub package: &'static str,
    /// The two ends of the releases that were measured.
    pub oldest: Version,
    pub newest: Version,
    /// What it says in words of its own. A server on it has all the marks of one of these sets.
    marks: &'static [&'static [Mark]],
    faults: &'static [Fault],
}

/// A pattern that is found in the answer to a probe.
#[derive(Debug)]
struct Mark(Probe, &'static str);

/// How a hello-world misses a requirement.
#[derive(Debug)]
struct Fault {
    check: &'static Rule,
    /// The one transport on which it does, unless it does on all.
    transport: Option<Transport>,
    /// A pattern for the result's whole evidence.
    seen: &'static str,
    /// Where an author can write the code in question: what shows that the SDK's is in use.
    only_with: Option<Mark>,
}

/// An SDK that the server answers like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recognised<'a> {
    pub sdk: &'static ServerSdk,
    /// The release that is installed for the server, if that can be seen.
    pub installed: Option<&'a str>,
}

/// A framework comes before the SDK that it is built on.
pub(super) fn recognise<'a>(view: &'a View, cases: &[Case]) -> Vec<Recognised<'a>> {
    let installed = |sdk: &ServerSdk| {
        let found = view.launch.sdk().filter(|found| found.name == sdk.package);
        found.map(|found| found.version.as_str())
    };
    let has_all = |marks: &&[Mark]| marks.iter().all(|mark| mark.is_in(cases));
    measured::SDKS
        .iter()
        .filter(|sdk| sdk.marks.iter().any(has_all))
        .map(|sdk| Recognised {
            sdk,
            installed: installed(sdk),
        })
        .collect()
}

/// The one among `recognised` whose own fault `result` is. `case` is the one that it was judged on.
pub(super) fn culprit(
    result: &JudgedCheck,
    case: &Case,
    cases: &[Case],
    recognised: &[Recognised],
) -> Option<&'static ServerSdk> {
    // No hello-world falls over on a probe.
    let mut harmful = case.probes.iter().filter(|probed| probed.did_harm);
    if harmful.any(|probed| result.evidence.starts_with(probed.probe.label())) {
        return None;
    }
    let is_same = |fault: &Fault| {
        fault.check == result.check.rule
            && fault.transport.is_none_or(|only| case.over(only).is_ok())
            && is_found(&format!("^(?:{})$", fault.seen), &result.evidence)
            && fault.only_with.iter().all(|mark| mark.is_in(cases))
    };
    recognised
        .iter()
        .filter(|recognised| recognised.is_covered())
        .map(|recognised| recognised.sdk)
        .find(|sdk| sdk.faults.iter().any(is_same))
}

impl Recognised<'_> {
    /// Whether the measurements speak for this release. They do for a later one of the same major
    /// version that still answers alike, or each upgrade would turn a passing gate red.
    pub(crate) fn is_covered(&self) -> bool {
        self.installed.is_none_or(|installed| {
            release(installed).is_some_and(|installed| {
                installed >= self.sdk.oldest && installed.major <= self.sdk.newest.major
            })
        })
    }
}

impl Mark {
    fn is_in(&self, cases: &[Case]) -> bool {
        let Self(probe, pattern) = self;
        let mut answers = cases.iter().flat_map(|case| case.all(*probe));
        answers.any(|probed| is_found(pattern, &wording_of(probed)))
    }
}

/// The probe's line of evidence, and then its reply as compact JSON.
fn wording_of(probed: &Probed) -> String {
    let reply = probed.reply().map(|reply| reply.json().to_string());
    format!("{} {}", probed.line(), reply.unwrap_or_default())
}

fn is_found(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
}

/// The leading numbers of a version. Python's, such as `2.1rc1`, are not SemVer.
fn release(version: &str) -> Option<Version> {
    let numbers = version.split(|c: char| !c.is_ascii_digit() && c != '.');
    let mut parts = numbers.take(1).flat_map(|numbers| numbers.split('.'));
    let mut next = || parts.next()?.parse().ok();
    Some(Version::new(next()?, next()?, next().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_is_valid() {
        for sdk in &measured::SDKS {
            let conditions = sdk.faults.iter().flat_map(|fault| &fault.only_with);
            let marks = sdk
                .marks
                .iter()
                .copied()
                .flatten()
                .chain(conditions)
                .map(|mark| mark.1);
            for pattern in marks.chain(sdk.faults.iter().map(|fault| fault.seen)) {
                assert!(Regex::new(pattern).is_ok(), "{pattern}");
            }
        }
    }
}

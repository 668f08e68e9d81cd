//! What to do about several servers: one action for each cause, however many entries have it. The
//! text, Markdown and HTML reports all show this list.

mod fault;

use std::collections::{HashMap, HashSet, hash_map::Entry};

use self::fault::{Fault, by_cause};
use super::{Finding, Server};
use crate::{
    base::wording,
    report::{handover, text},
    rules::{Severity, config::spoiled::SPOILED, tools::together::is_about_toolset},
};

/// How much of a line of stderr an item quotes.
const QUOTED_WIDTH: usize = 100;

pub(crate) struct Action<'r> {
    /// The first of the findings that it stands for.
    pub finding: &'r Finding,
    pub problem: String,
    pub places: Vec<Place<'r>>,
    /// How many entries have the fault as their root cause.
    pub entries: usize,
    /// There are several if the clients need different steps.
    pub advice: Vec<Advice>,
    /// The sound entries that the fault takes with it.
    lost: Vec<&'r Server>,
}

/// The entries of one file that have the fault.
pub(crate) struct Place<'r> {
    /// The file, or else the client whose log it was.
    source: &'r str,
    pub names: Vec<&'r str>,
    lines: Vec<usize>,
}

pub(crate) struct Advice {
    pub text: String,
    /// `--fix` does it.
    pub is_automatic: bool,
    /// The clients that it is for. Empty if it is for all.
    clients: Vec<&'static str>,
}

/// Stops come first, then what `--fix` does. What is left to do by hand ends up nearest the prompt.
pub(crate) fn of(servers: &[Server]) -> Vec<Action<'_>> {
    let mut lost: HashMap<*const Server, Vec<&Server>> = HashMap::new();
    let mut faults = Vec::new();
    for server in servers {
        let culprit = server.culprit.and_then(|index| servers.get(index));
        for finding in &server.findings {
            match culprit {
                Some(culprit) if finding.rule == &SPOILED => {
                    lost.entry(culprit).or_default().push(server);
                }
                _ if finding.is_to_do() => faults.push(Fault { server, finding }),
                _ => {}
            }
        }
    }
    let mut actions = Vec::new();
    for group in by_cause(faults) {
        let mut action = Action::new(&group);
        for fault in group.into_iter().filter(|fault| fault.is_root_cause()) {
            let own = lost.remove(&std::ptr::from_ref(fault.server));
            action.lost.extend(own.unwrap_or_default());
        }
        actions.push(action);
    }
    actions.sort_by_key(|action| (!action.is_stop(), !action.is_automatic()));
    actions
}

/// The servers' names, each once.
pub(crate) fn names<'r>(servers: impl Iterator<Item = &'r Server>) -> Vec<&'r str> {
    distinct(servers.map(|server| &*server.name))
}

impl Finding {
    /// Whether the list has it. A client that loses tools needs a step, although each server works.
    pub(crate) fn is_to_do(&self) -> bool {
        self.severity <= Severity::Stop || is_about_toolset(self.rule, self.owner)
    }
}

impl<'r> Action<'r> {
    fn new(faults: &[Fault<'r>]) -> Self {
        Self {
            finding: faults[0].finding,
            problem: problem(faults),
            places: places(faults),
            entries: faults.iter().filter(|fault| fault.is_root_cause()).count(),
            advice: advice(faults),
            lost: Vec::new(),
        }
    }

    /// What else the fault costs, as a sentence.
    pub(crate) fn side_effect(&self) -> Option<String> {
        let names = names(self.lost.iter().copied());
        if names.is_empty() {
            return None;
        }
        Some(format!(
            "It also keeps {} from loading",
            wording::list(names)
        ))
    }

    /// What a page for others says after the problem and its places, each with its label.
    pub(crate) fn facts(&self) -> Vec<(String, String)> {
        let mut facts = Vec::from_iter(self.side_effect().map(|cost| ("Cost".to_owned(), cost)));
        for advice in &self.advice {
            facts.push((advice.label(), advice.text.clone()));
        }
        if !self.is_stop() {
            let owner = handover::describe(self.finding.owner);
            facts.push(("Who can fix it".to_owned(), owner.to_owned()));
        }
        facts
    }

    pub(crate) fn is_stop(&self) -> bool {
        self.finding.severity == Severity::Stop
    }

    pub(crate) fn is_automatic(&self) -> bool {
        !self.advice.is_empty() && self.advice.iter().all(|advice| advice.is_automatic)
    }
}

fn problem(faults: &[Fault]) -> String {
    let first = faults[0].finding;
    let messages = faults.iter().map(|fault| (*fault, &*fault.finding.message));
    let message = match common_wording(messages) {
        Some(message) => message,
        None if first.severity == Severity::Stop => handover::as_clause(first.rule.title),
        None => first.message.to_string(),
    };
    match faults[0].last_words() {
        Some(words) => format!("{message} ({})", text::shortened(words, QUOTED_WIDTH)),
        None => message,
    }
}

/// The text, if all the faults have the same one apart from their clients' names.
fn common_wording<'r>(texts: impl Iterator<Item = (Fault<'r>, &'r str)> + Clone) -> Option<String> {
    if let [text] = distinct(texts.clone().map(|(_, text)| text))[..] {
        return Some(text.to_owned());
    }
    let general = distinct(texts.map(|(fault, text)| fault.for_any_client(text)));
    <[String; 1]>::try_from(general).ok().map(|[text]| text)
}

fn places<'r>(faults: &[Fault<'r>]) -> Vec<Place<'r>> {
    let by_source = grouped(faults, |fault| fault.position().0);
    let place = |faults: Vec<Fault<'r>>| Place {
        source: faults[0].position().0,
        names: names(faults.iter().map(|fault| fault.server)),
        lines: distinct(faults.iter().filter_map(|fault| fault.position().1)),
    };
    by_source.into_iter().map(place).collect()
}

fn advice(faults: &[Fault]) -> Vec<Advice> {
    let with_fix: Vec<Fault> = faults
        .iter()
        .copied()
        .filter(|fault| fault.fix().is_some())
        .collect();
    let by_step = grouped(&with_fix, |fault| {
        let step = fault.for_any_client(fault.fix().unwrap_or_default());
        (fault.is_automatic(), step)
    });
    let has_several = by_step.len() > 1;
    if has_several && faults[0].is_gate() {
        return vec![lifting(faults)];
    }
    let advise = |faults: Vec<Fault>| {
        let steps = faults
            .iter()
            .filter_map(|fault| Some((*fault, fault.fix()?)));
        let clients = faults.iter().filter_map(|fault| fault.server.target.client);
        Advice {
            text: common_wording(steps).unwrap_or_default(),
            is_automatic: faults[0].is_automatic(),
            clients: distinct(clients.filter(|_| has_several)),
        }
    };
    by_step.into_iter().map(advise).collect()
}

/// For a gate that has other words for each server.
fn lifting(faults: &[Fault]) -> Advice {
    let options = distinct(faults.iter().flat_map(|fault| fault.options()));
    let options = wording::list(options.iter().map(|option| format!("`{option}`")));
    Advice {
        text: format!("Go on with {options}"),
        is_automatic: false,
        clients: Vec::new(),
    }
}

impl Place<'_> {
    /// `mcp.json:3,` and `9`: the file and at most `most` lines, cut where a line may break.
    pub(crate) fn whereabouts(&self, most: usize) -> Vec<String> {
        let lines: Vec<String> = self.lines.iter().take(most).map(usize::to_string).collect();
        if self.source.is_empty() {
            return Vec::new();
        }
        if lines.is_empty() {
            return vec![self.source.to_owned()];
        }
        let lines = lines.join(",");
        let mut parts: Vec<String> = lines.split_inclusive(',').map(String::from).collect();
        parts[0] = format!("{}:{}", self.source, parts[0]);
        parts
    }
}

impl Advice {
    /// What stands before the text.
    pub(crate) fn label(&self) -> String {
        let label = if self.is_automatic {
            "`--fix` does this"
        } else {
            "Fix"
        };
        if self.clients.is_empty() {
            return label.to_owned();
        }
        format!("{label} for {}", wording::list(&self.clients))
    }
}

/// `items` without repeats, in their order.
fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}

/// `items` by their keys, in the order of each key's first appearance.
fn grouped<T: Copy, K: Eq + std::hash::Hash>(items: &[T], key: impl Fn(T) -> K) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut known: HashMap<K, usize> = HashMap::new();
    for &item in items {
        match known.entry(key(item)) {
            Entry::Occupied(index) => groups[*index.get()].push(item),
            Entry::Vacant(index) => {
                index.insert(groups.len());
                groups.push(vec![item]);
            }
        }
    }
    groups
}

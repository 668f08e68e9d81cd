//! Something legal that particular clients cannot take, and how much that matters to this check.

use std::borrow::Cow;

use super::{examples, label, subject};
use crate::{
    base::wording::{count, list},
    clients::tool_limits::{self, Basis, Consumer, Reaction},
    rules::{Finding, Rule, Severity, View},
};

/// One hazard in one tool.
pub(crate) struct ToolHazard<'a> {
    pub rule: &'static Rule,
    pub tool: &'a str,
    pub what: Cow<'a, str>,
    pub advice: Option<&'a str>,
    pub hits: Vec<Hit>,
}

pub(crate) type Hit = (&'static Consumer, Reaction);

/// The limits of the client that the check stands in for.
pub(crate) fn client_of(view: &View) -> Option<&'static Consumer> {
    Some(&view.target.client?.tools)
}

/// `None` when it is not worth a line. It is an error only for the user's own client, on its
/// vendor's word.
pub(crate) fn severity(client: Option<&Consumer>, &(consumer, reaction): &Hit) -> Option<Severity> {
    let is_own = client == Some(consumer);
    let is_own_api = client.is_some_and(|client| client.apis == [consumer]);
    match (reaction.basis, reaction.effect.is_fatal()) {
        _ if reaction.effect == tool_limits::LimitEffect::Renamed => None,
        (Basis::Documented, true) if is_own => Some(Severity::Error),
        (Basis::Documented | Basis::Observed, is_fatal) => {
            (is_fatal || is_own).then_some(Severity::Warning)
        }
        (Basis::Occasional, _) => (is_own || client.is_none()).then_some(Severity::Note),
        (Basis::Unconfirmed, _) => (is_own || is_own_api).then_some(Severity::Note),
    }
}

/// The one finding for all the cases of `rule`, in which a tool is said to have what `has` says.
pub(crate) fn finding(
    view: &View,
    cases: &[ToolHazard],
    (rule, has, fix): (&'static Rule, &str, &str),
) -> Option<Finding> {
    let client = client_of(view);
    let matters = |case: &&ToolHazard| {
        case.rule == rule && case.hits.iter().any(|hit| severity(client, hit).is_some())
    };
    let cases: Vec<&ToolHazard> = cases.iter().filter(matters).collect();
    let mut hits: Vec<Hit> = Vec::new();
    for hit in cases
        .iter()
        .flat_map(|case| &case.hits)
        .filter(|hit| severity(client, hit).is_some())
    {
        hits.extend(
            Some(*hit).filter(|(consumer, _)| hits.iter().all(|(known, _)| known != consumer)),
        );
    }
    hits.sort_by_key(|hit| severity(client, hit));
    let level = severity(client, hits.first()?)?;
    let subject = subject(cases.iter().map(|case| case.tool));
    let victims = list(hits.iter().map(|(consumer, _)| consumer.name));
    let lines = cases
        .iter()
        .map(|case| format!("{}: {}", label(case.tool), case.what));
    let finding = match level {
        // A note is on many a working server's report, so it is kept short.
        Severity::Note => rule
            .note(format!("{subject} {has}"))
            .evidence_lines(lines.take(1)),
        _ => rule
            .finding(level, format!("{subject} {has}, a problem for {victims}"))
            .evidence_lines(examples(lines)),
    };
    Some(
        finding
            .evidence(reactions(&hits))
            .fix(cases.iter().find_map(|case| case.advice).unwrap_or(fix)),
    )
}

/// `VS Code fails every chat request; Anthropic API, OpenAI API: each refuses every request`.
fn reactions(hits: &[Hit]) -> String {
    let alike = hits.chunk_by(|(_, first), (_, second)| first.does == second.does);
    let sentences = alike.filter_map(|group| {
        let names: Vec<&str> = group.iter().map(|(consumer, _)| consumer.name).collect();
        Some(format!(
            "{}{} {}",
            names.join(", "),
            if names.len() > 1 { ": each" } else { "" },
            group.first()?.1.does
        ))
    });
    sentences.collect::<Vec<_>>().join("; ")
}

/// A line of evidence for a consumer whose `limit` has been passed.
pub(crate) fn describe_limit(
    consumer: &Consumer,
    (limit, reaction): (usize, Reaction),
    unit: &str,
) -> String {
    format!(
        "past {}, {} {}",
        count(limit, unit),
        consumer.name,
        reaction.does
    )
}

//! Something legal that particular clients cannot take, and how much that matters to this check.

use std::borrow::Cow;

use super::{examples, label, subject};
use crate::{
    base::wording::{count, list},
    clients::tool_limits::{self, Basis, Consumer, Reaction},
    rules::{About, Finding, Rule, Severity, View},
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
    let is_fatal = reaction.effect.is_fatal();
    match reaction.basis {
        _ if reaction.effect == tool_limits::LimitEffect::Renamed => None,
        Basis::Documented if is_fatal && is_own => Some(Severity::Error),
        Basis::Documented | Basis::Observed if is_fatal || is_own => Some(Severity::Warning),
        Basis::Occasional if is_own || client.is_none() => Some(Severity::Note),
        Basis::Unconfirmed if is_own || is_own_api => Some(Severity::Note),
        _ => None,
    }
}

/// The one finding for all the cases of `rule`, in which a tool is said to have what `has` says.
pub(crate) fn finding(
    view: &View,
    cases: &[ToolHazard],
    (rule, has, fix): (&'static Rule, &str, &str),
) -> Option<Finding> {
    let client = client_of(view);
    let cases: Vec<&ToolHazard> = cases
        .iter()
        .filter(|case| case.rule == rule)
        .filter(|case| case.hits.iter().any(|hit| severity(client, hit).is_some()))
        .collect();
    let mut hits: Vec<Hit> = Vec::new();
    for hit in cases.iter().flat_map(|case| &case.hits) {
        let (consumer, _) = hit;
        if severity(client, hit).is_some() && hits.iter().all(|(known, _)| known != consumer) {
            hits.push(*hit);
        }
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
            .about(cases.iter().map(|case| About::tool(case.tool)))
            .evidence(reactions(&hits))
            .fix(cases.iter().find_map(|case| case.advice).unwrap_or(fix)),
    )
}

/// `VS Code fails every chat request; Anthropic API, OpenAI API: each refuses every request`.
fn reactions(hits: &[Hit]) -> String {
    let alike = hits.chunk_by(|(_, first), (_, second)| first.does == second.does);
    let sentences = alike.filter_map(|group| {
        let names: Vec<&str> = group.iter().map(|(consumer, _)| consumer.name).collect();
        let each = if names.len() > 1 { ": each" } else { "" };
        let (_, reaction) = group.first()?;
        Some(format!("{}{each} {}", names.join(", "), reaction.does))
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

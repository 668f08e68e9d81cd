//! The five conditions under which an integration counts as working, each with its evidence.

use std::collections::HashSet;

use super::Layers;
use crate::{
    base::{Layer, wording},
    evidence::{Sender, Transport},
    mcp::{ECHO_MARKER, Revision},
    policy::{operations, write},
    rules::{self, Finding, View},
};

#[derive(Clone, Debug)]
pub(crate) struct AcceptanceCondition {
    pub name: &'static str,
    pub met: bool,
    pub evidence: String,
}

pub(crate) fn conditions(
    view: &View,
    layers: &Layers,
    ignored: &[Finding],
) -> [AcceptanceCondition; 5] {
    let condition = |name, layer: Option<Layer>, outcome: Result<String, String>| {
        let error = ignored.iter().find(|error| Some(error.layer) == layer);
        let outcome = error.map_or(outcome, |error| {
            Err(format!("{} was found, and ignored", error.rule.code))
        });
        let layer = layer.filter(|layer| !layers.get(*layer).is_passed());
        let outcome = match layer {
            Some(layer) if outcome.is_ok() => Err(format!(
                "the {} layer is {}",
                layer.name(),
                layers.get(layer).name()
            )),
            _ => outcome,
        };
        AcceptanceCondition {
            name,
            met: outcome.is_ok(),
            evidence: outcome.unwrap_or_else(|why| why),
        }
    };
    [
        condition("version", Some(Layer::Protocol), version(view)),
        condition("framing", Some(Layer::Transport), framing(view)),
        condition("tool", Some(Layer::Tools), tool(view)),
        condition("result", Some(Layer::Call), result(view)),
        condition("safety", None, safety(view)),
    ]
}

fn version(view: &View) -> Result<String, String> {
    let revision = view.revision().ok_or("no version was agreed")?;
    let is_users_client = view
        .ordinary()
        .any(|conversation| conversation.run.sender == Sender::Client);
    Ok(
        match (view.options.protocols.as_slice(), view.target.client) {
            ([], _) if is_users_client => format!("the client and the server agreed on {revision}"),
            ([], Some(client)) => format!(
                "{revision} was agreed, with the handshake that {} uses",
                client.name
            ),
            ([], None) => format!(
                "{revision} was agreed; your client's era was not checked (see --client and \
                 --protocol)"
            ),
            (required, _) => {
                format!(
                    "agreed as required: {}",
                    wording::list(required.iter().copied().map(Revision::as_str))
                )
            }
        },
    )
}

fn framing(view: &View) -> Result<String, String> {
    let messages = wording::count(
        view.ordinary()
            .map(|conversation| conversation.run.received().count())
            .sum(),
        "message",
    );
    match view
        .transport()
        .filter(|_| view.heard())
        .ok_or("no message arrived")?
    {
        Transport::Stdio => Ok(format!("stdout held {messages} and nothing else")),
        _ => Ok(format!("the MCP endpoint itself sent {messages}")),
    }
}

fn tool(view: &View) -> Result<String, String> {
    let mut names: Vec<&str> = view
        .options
        .calls()
        .map(|call| call.tool.as_str())
        .collect();
    if names.is_empty() {
        names.extend(
            view.calls()
                .next_back()
                .and_then(|call| call.request.params()["name"].as_str()),
        );
    }
    names.extend(view.options.expect_tools.iter().map(String::as_str));
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(*name));
    match names.iter().find(|name| view.tool(name).is_none()) {
        _ if names.is_empty() => Err("no tool was named".to_owned()),
        Some(name) => Err(format!("`{name}` was not listed")),
        None => Ok(format!(
            "tools/list gave {} with a valid inputSchema",
            wording::list(names.iter().map(|name| format!("`{name}`")))
        )),
    }
}

fn result(view: &View) -> Result<String, String> {
    view.calls().next().ok_or("no tool was called")?;
    let advice = match view.options.calls().next() {
        Some(_) => "add --expect-text, or use --echo".to_owned(),
        None => format!("have the client send {ECHO_MARKER} through a tool that returns it"),
    };
    let verification =
        rules::call::verification(view).ok_or(format!("nothing verified the result: {advice}"))?;
    let listed = view.options.operation_count();
    if listed < 2 {
        return Ok(verification);
    }
    let counts = view
        .ordinary()
        .map(|conversation| conversation.run.operation_count());
    match counts.filter(|count| *count > 0).min() {
        Some(count) if count < listed => Err(format!(
            "only {count} of {listed} operations were performed"
        )),
        _ => Ok(format!(
            "{verification}; all {listed} operations were performed"
        )),
    }
}

fn safety(view: &View) -> Result<String, String> {
    let mut called = view
        .calls()
        .filter_map(|call| view.tool(call.request.params()["name"].as_str()?))
        .peekable();
    if called.peek().is_none() {
        return Ok("no tool was called, and credentials are masked".to_owned());
    }
    let writing = operations::first_writing(view);
    let suspect = match &writing {
        Some(writing) => Some((writing.name(), writing.suspicion.clone())),
        None => called.find_map(|tool| Some((tool.name(), write::suspicion(tool)?))),
    };
    match suspect {
        Some((name, why)) => Err(format!(
            "`{name}` may have had side effects: {}",
            rules::call::describe_suspicion(&why)
        )),
        None => Ok(
            "no name or annotation says that the tool writes; from outside, side effects \
                    cannot be ruled out"
                .to_owned(),
        ),
    }
}

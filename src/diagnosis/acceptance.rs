//! The five conditions under which an integration counts as working, each with its evidence.

use std::collections::HashSet;

use super::Layers;
use crate::{
    base::{Layer, wording},
    evidence::{FramingError, Sender, Transport},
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
    let version = held_to_layer(version(view), Layer::Protocol, layers, ignored);
    let framing = held_to_layer(framing(view), Layer::Transport, layers, ignored);
    let tool = held_to_layer(tool(view), Layer::Tools, layers, ignored);
    let result = held_to_layer(result(view), Layer::Call, layers, ignored);
    [
        AcceptanceCondition::new("version", version),
        AcceptanceCondition::new("framing", framing),
        AcceptanceCondition::new("tool", tool),
        AcceptanceCondition::new("result", result),
        AcceptanceCondition::new("safety", safety(view)),
    ]
}

impl AcceptanceCondition {
    /// `outcome` has the evidence either way, and is `Ok` if the condition is met.
    fn new(name: &'static str, outcome: Result<String, String>) -> Self {
        let met = outcome.is_ok();
        let (Ok(evidence) | Err(evidence)) = outcome;
        Self {
            name,
            met,
            evidence,
        }
    }
}

/// A condition is met only if its layer has passed, with no error in it ignored.
fn held_to_layer(
    outcome: Result<String, String>,
    layer: Layer,
    layers: &Layers,
    ignored: &[Finding],
) -> Result<String, String> {
    if let Some(error) = ignored.iter().find(|error| error.layer == layer) {
        return Err(format!("{} was found, and ignored", error.rule.code));
    }
    let evidence = outcome?;
    let status = layers.get(layer);
    if !status.is_passed() {
        return Err(format!("the {} layer is {}", layer.name(), status.name()));
    }
    Ok(evidence)
}

fn version(view: &View) -> Result<String, String> {
    let revision = view.revision().ok_or("no version was agreed")?;
    let required = &view.options.protocols;
    if !required.is_empty() {
        let required = wording::list(required.iter().copied().map(Revision::as_str));
        return Ok(format!("agreed as required: {required}"));
    }
    let is_users_client = view
        .ordinary()
        .any(|conversation| conversation.run.sender == Sender::Client);
    if is_users_client {
        return Ok(format!("the client and the server agreed on {revision}"));
    }
    match view.target.client {
        Some(client) => {
            let release = view.target.describe_release();
            Ok(format!(
                "{revision} was agreed, with the handshake that {} uses{}",
                client.name,
                release.map(|line| format!("; {line}")).unwrap_or_default()
            ))
        }
        None => Ok(format!(
            "{revision} was agreed; your client's era was not checked (see --client and --protocol)"
        )),
    }
}

fn framing(view: &View) -> Result<String, String> {
    let transport = match view.transport() {
        Some(transport) if view.heard() => transport,
        _ => return Err("no message arrived".to_owned()),
    };
    // The client may get past these, and then the layer only has a warning.
    let stray = [
        FramingError::Noise,
        FramingError::BrokenJson,
        FramingError::ByteOrderMark,
        FramingError::NotUtf8,
        FramingError::Batch,
    ];
    if let Some(line) = stray
        .into_iter()
        .find_map(|error| view.output_with(error).next())
    {
        return Err(format!(
            "line {} of stdout is not one plain JSON-RPC message",
            line.line
        ));
    }
    let received = view
        .ordinary()
        .map(|conversation| conversation.run.received().count())
        .sum();
    // Of a load test's messages, only a sample is kept.
    let messages = match view.loads().next() {
        Some(_) => "JSON-RPC messages".to_owned(),
        None => wording::count(received, "message"),
    };
    match transport {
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
    if names.is_empty()
        && let Some(last_call) = view.calls().next_back()
    {
        names.extend(last_call.request.params()["name"].as_str());
    }
    names.extend(view.options.expect_tools.iter().map(String::as_str));
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(*name));
    if names.is_empty() {
        return Err("no tool was named".to_owned());
    }
    let is_test = view.options.steps().next().is_some();
    let is_listed = |name: &str| {
        view.tool(name).is_some() || is_test && view.tool_now_or_before(name).is_some()
    };
    if let Some(name) = names.iter().find(|name| !is_listed(name)) {
        return Err(format!("`{name}` was not listed"));
    }
    let names = wording::list(names.iter().map(|name| format!("`{name}`")));
    Ok(format!("tools/list gave {names} with a valid inputSchema"))
}

fn result(view: &View) -> Result<String, String> {
    view.calls().next().ok_or("no tool was called")?;
    if let Some(tool) = rules::call::untested(view) {
        return Err(format!("`{tool}` needs more than a plain call"));
    }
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

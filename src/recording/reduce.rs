//! Reduces one conversation's messages to what a diagnosis needs. Arguments and results are checked
//! against their schemas here, while their values are still there.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::{CANCELLED, IN_FLIGHT, LISTEN, Side, shape};
use crate::{
    base::limits,
    evidence::summary::{BREACHES, CHECKED, Checked},
    mcp::{self, Era, Message, Tool},
    schema::Fit,
};

/// Methods whose parameters and results describe the two programs, and hold nothing of the user's.
const DESCRIPTIVE: [&str; 6] = [
    mcp::INITIALIZE,
    mcp::DISCOVER,
    mcp::TOOLS_LIST,
    "prompts/list",
    "ping",
    CANCELLED,
];
const KEPT_ERRORS: usize = 10;

#[derive(Debug, Default)]
pub(crate) struct Reducer {
    keeps_payloads: bool,
    /// The client's requests that have no reply yet.
    asked: HashMap<String, Asked>,
    /// Each listed tool: the page that holds it, and its place there.
    tools: HashMap<String, (Message, usize)>,
}

#[derive(Debug)]
struct Asked {
    method: String,
    era: Era,
    tool: Option<String>,
    is_first_page: bool,
}

pub(crate) struct Reduced {
    pub json: Value,
    /// How a call's arguments break the tool's schema.
    pub validation_errors: Vec<String>,
}

impl Reducer {
    pub(crate) fn keeping_payloads() -> Self {
        Self {
            keeps_payloads: true,
            ..Self::default()
        }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.asked.values().any(|asked| asked.method != LISTEN)
    }

    /// After a gap, the replies to earlier requests may never be seen.
    pub(crate) fn forget_requests(&mut self) {
        self.asked.clear();
    }

    pub(crate) fn reduce(&mut self, from: Side, message: &Message) -> Reduced {
        let asked = if from == Side::Server && message.is_response() {
            message.id_key().and_then(|id| self.asked.remove(&*id))
        } else {
            None
        };
        let method = asked
            .as_ref()
            .map(|asked| asked.method.as_str())
            .or(message.method())
            .or(guess_method(message));
        let mut json = self.outline(message, method.unwrap_or_default());
        if let Some(asked) = &asked {
            let breaches = message.breaches(&asked.method, asked.era);
            if !breaches.is_empty() {
                add_meta(&mut json["result"], BREACHES, json!(breaches));
            }
        }
        let mut validation_errors = Vec::new();
        match (from, &asked, message.result()) {
            (Side::Client, ..) if message.is_request() => {
                validation_errors = self.note_request(message)
            }
            (_, Some(asked), Some(_)) if asked.method == mcp::TOOLS_LIST => {
                self.note_tools(message, asked)
            }
            (_, Some(asked), Some(result)) if asked.method == mcp::TOOLS_CALL => {
                let tool = asked.tool.as_deref().and_then(|name| self.tool(name));
                add_meta(
                    &mut json["result"],
                    CHECKED,
                    json!(Checked::of(tool, result)),
                );
            }
            (Side::Server, ..) if message.method() == Some(mcp::TOOLS_CHANGED) => {
                self.tools.clear()
            }
            _ => {}
        }
        Reduced {
            json,
            validation_errors,
        }
    }

    fn outline(&self, message: &Message, method: &str) -> Value {
        let is_whole = self.keeps_payloads || DESCRIPTIVE.contains(&method);
        let mut outline = Map::new();
        for (name, value) in message.json().as_object().into_iter().flatten() {
            if ["jsonrpc", "id", "method", "error"].contains(&name.as_str()) {
                outline.insert(name.clone(), value.clone());
                continue;
            }
            let mut kept = if is_whole {
                value.clone()
            } else {
                shape::of_body(value)
            };
            restore(&mut kept, value, message);
            outline.insert(name.clone(), kept);
        }
        Value::Object(outline)
    }

    /// Returns how the arguments of a call break the tool's schema.
    fn note_request(&mut self, request: &Message) -> Vec<String> {
        let method = request.method().unwrap_or_default();
        let params = request.params();
        let tool = match method {
            mcp::TOOLS_CALL => params["name"].as_str(),
            _ => None,
        };
        if self.asked.len() < IN_FLIGHT
            && let Some(id) = request.id_key()
        {
            let asked = Asked {
                method: method.into(),
                era: request.era(),
                tool: tool.map(Into::into),
                is_first_page: params["cursor"].is_null(),
            };
            self.asked.insert(id.into(), asked);
        }
        let Some(tool) = tool.and_then(|name| self.tool(name)) else {
            return Vec::new();
        };
        match tool.validate_arguments(params.get("arguments").unwrap_or(&json!({}))) {
            Fit::Errors(errors) => errors
                .iter()
                .take(KEPT_ERRORS)
                .map(ToString::to_string)
                .collect(),
            Fit::Fits | Fit::Unknown => Vec::new(),
        }
    }

    fn note_tools(&mut self, page: &Message, asked: &Asked) {
        if asked.is_first_page {
            self.tools.clear();
        }
        let room = limits::TOOLS.saturating_sub(self.tools.len());
        let tools = page.tools().iter().enumerate().take(room);
        self.tools
            .extend(tools.map(|(place, tool)| (tool.name().to_owned(), (page.clone(), place))));
    }

    fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools
            .get(name)
            .and_then(|(page, place)| page.tools().get(*place))
    }
}

/// The parts of a client's message that are the user's: a call's arguments, a resource's address,
/// an answer.
pub(crate) fn payload_of(message: &Message) -> impl Iterator<Item = &Value> {
    let params = ["arguments", "argument", "context", "uri", "inputResponses"]
        .map(|name| message.params().get(name));
    params.into_iter().chain([message.result()]).flatten()
}

/// What a reduced message keeps of a server's own words, in which it may quote what it was sent.
pub(crate) fn error_texts(json: &mut Value) -> impl Iterator<Item = &mut Value> {
    let members = json.as_object_mut().into_iter().flatten();
    members.flat_map(|(name, value)| match name.as_str() {
        "error" if !value.is_object() => vec![value],
        "error" => {
            let members = value.as_object_mut().into_iter().flatten();
            members
                .filter(|(name, _)| *name != "code")
                .map(|(_, member)| member)
                .collect()
        }
        "params" => Vec::from_iter(value.get_mut("reason")),
        "result" if value["isError"] == true => {
            let blocks = value
                .get_mut("content")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten();
            blocks.filter_map(|block| block.get_mut("text")).collect()
        }
        _ => Vec::new(),
    })
}

/// What a reply with a wrong id answers, where its content shows it.
fn guess_method(reply: &Message) -> Option<&'static str> {
    let tells = [
        ("tools", mcp::TOOLS_LIST),
        ("protocolVersion", mcp::INITIALIZE),
        ("supportedVersions", mcp::DISCOVER),
    ];
    tells
        .into_iter()
        .find(|(member, _)| reply.json()["result"].get(member).is_some())
        .map(|(_, method)| method)
}

/// Puts back what a diagnosis needs of a message's parameters or result.
fn restore(kept: &mut Value, body: &Value, message: &Message) {
    let Some(kept) = kept.as_object_mut() else {
        return;
    };
    if message.is_request()
        && let Some(name) = body.get("name")
    {
        kept.insert("name".into(), name.clone());
    }
    if !message.tools().is_empty() && body.get("tools").is_some() && body.get("content").is_none() {
        kept.insert(
            "tools".into(),
            message.tools().iter().map(|tool| tool.parsed()).collect(),
        );
    }
    // A cursor may encode anything, and masking could make two of them equal.
    for name in ["cursor", "nextCursor"] {
        if let Some(cursor) = body[name].as_str().filter(|cursor| !cursor.is_empty()) {
            kept.insert(name.into(), shape::fingerprint(cursor.as_bytes()).into());
        }
    }
    if body["isError"] == true {
        let blocks = kept
            .get_mut("content")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten();
        for (block, original) in blocks.zip(body["content"].as_array().into_iter().flatten()) {
            if let Some(text) = block.get_mut("text") {
                *text = original["text"].clone();
            }
        }
    }
}

fn add_meta(result: &mut Value, key: &str, value: Value) {
    let meta = result
        .as_object_mut()
        .map(|result| result.entry("_meta").or_insert_with(|| json!({})));
    if let Some(meta) = meta.and_then(Value::as_object_mut) {
        meta.insert(key.to_owned(), value);
    }
}

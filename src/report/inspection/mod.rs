//! The result of `inspect`, printed as the MCP Inspector 2.19 prints it. This is the one output
//! that shows content.
//!
//! The Inspector passes each result through the TypeScript SDK's types, which order the members
//! that they know and drop the rest, and then through `JSON.stringify`.

mod app_info;
mod portability;
mod raw;

pub(crate) use app_info::app_info;
pub(crate) use portability::StrictReport;
pub(crate) use raw::raw;
use serde_json::{Map, Value, json};

use crate::{
    evidence::{Event, Exchange, Handshake},
    mcp::{self, Era},
    redact::Redactor,
    rules::View,
};

/// The members of a type in their order. `*` stands for all the others, which are otherwise
/// dropped.
fn members(kind: &str, value: &Value, era: Era) -> &'static str {
    match (kind, value["type"].as_str(), era) {
        ("result", ..) => "_meta description content structuredContent isError contents messages *",
        ("tools", _, Era::Legacy) => {
            "name title icons description inputSchema outputSchema annotations:hints execution \
             _meta"
        }
        ("tools", _, Era::Modern) => {
            "name title icons description inputSchema outputSchema annotations:hints _meta"
        }
        ("inputSchema" | "outputSchema", _, Era::Legacy) => "type properties:any required *",
        ("inputSchema", _, Era::Modern) => "$schema type *",
        ("outputSchema", _, Era::Modern) => "$schema *",
        ("hints", ..) => "title readOnlyHint destructiveHint idempotentHint openWorldHint",
        ("execution", ..) => "taskSupport",
        ("icons", ..) => "src mimeType sizes theme",
        ("annotations", ..) => "audience priority lastModified",
        ("resources", ..) => "name title icons uri description mimeType size annotations _meta",
        ("resourceTemplates", ..) => {
            "name title icons uriTemplate description mimeType annotations _meta"
        }
        ("prompts", ..) => "name title icons description arguments _meta",
        ("arguments", ..) => "name description required",
        ("messages", ..) => "role content",
        ("contents" | "resource", ..) => "uri mimeType _meta text blob",
        ("content", Some("resource_link"), _) => {
            "name title icons uri description mimeType size annotations _meta type"
        }
        ("content", Some("text" | "image" | "audio" | "resource"), _) => {
            "type text data mimeType resource annotations _meta"
        }
        ("serverInfo", ..) => "name title icons version websiteUrl description",
        ("capabilities", ..) => {
            "experimental logging completions prompts:offer resources:offer tools:offer tasks \
             extensions"
        }
        ("offer", ..) => "subscribe listChanged",
        _ => "*",
    }
}

/// What to print, if the request with this method was answered with a result.
pub(crate) fn result(view: &View, method: &str) -> Option<Value> {
    let handshake = view
        .handshakes
        .iter()
        .rfind(|handshake| handshake.agreed().is_some() && was_in_time(handshake))?;
    if view
        .options
        .required_era()
        .is_some_and(|era| era != handshake.era)
    {
        return None;
    }
    let exchanges: Vec<&Exchange> = view.ordinary().next_back()?.of(method).collect();
    let shaped = |kind, value: &Value| shape(kind, value, handshake.era);
    if method == mcp::INITIALIZE {
        let (info, capabilities) = (
            shaped("serverInfo", handshake.server_info()),
            shaped("capabilities", handshake.capabilities()),
        );
        let mut result = json!({"serverInfo": info, "protocolVersion": handshake.agreed(), "capabilities": capabilities});
        if let Some(instructions) = handshake.exchange.result()?.get("instructions") {
            result["instructions"] = instructions.clone();
        }
        result.as_object_mut()?.retain(|_, value| !value.is_null());
        return Some(result);
    }
    let Some(list) = mcp::List::of(method) else {
        let mut result = shaped("result", exchanges.last()?.result()?);
        let kind = result.as_object_mut()?.shift_remove("resultType");
        return kind.is_none_or(|kind| kind == "complete").then_some(result);
    };
    let entries: Vec<Value> = match exchanges.last() {
        None if handshake.capabilities()[list.capability].is_null() => Vec::new(),
        _ if method == mcp::TOOLS_LIST => {
            let listing = view.listing().filter(|listing| listing.is_complete())?;
            listing
                .tools
                .iter()
                .map(|tool| shaped(list.member, &tool.parsed()))
                .collect()
        }
        last => {
            last?
                .result()
                .filter(|page| !page["nextCursor"].is_string())?;
            let pages = exchanges
                .iter()
                .map(|page| page.result()?[list.member].as_array())
                .collect::<Option<Vec<_>>>()?;
            pages
                .into_iter()
                .flatten()
                .map(|entry| shaped(list.member, entry))
                .collect()
        }
    };
    Some(Value::Object(Map::from_iter([(
        list.member.to_owned(),
        entries.into(),
    )])))
}

/// Whether the answer came while a client would still have been waiting, with the server's stdin
/// open.
fn was_in_time(handshake: &Handshake) -> bool {
    let ended_at = handshake
        .exchange
        .run
        .time_of(|event| matches!(event, Event::StdinClosed | Event::GaveUp(_)));
    ended_at.is_none_or(|ended_at| handshake.exchange.replied_at <= Some(ended_at))
}

/// Indented JSON, with the known credentials masked, and no character that a terminal would act on.
pub(crate) fn pretty(mut json: Value, redactor: &Redactor) -> String {
    redactor.mask_known_json(&mut json);
    escape_controls(&format!("{json:#}\n"))
}

/// The same as [`pretty`], on one line.
pub(crate) fn line(mut json: Value, redactor: &Redactor) -> String {
    redactor.mask_known_json(&mut json);
    escape_controls(&format!("{json}\n"))
}

/// JSON escapes the C0 controls by itself, but not C1.
fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{80}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn shape(kind: &str, value: &Value, era: Era) -> Value {
    const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;
    match value {
        Value::Array(items) => items.iter().map(|item| shape(kind, item, era)).collect(),
        Value::Object(given) => {
            let mut shaped = Map::new();
            for member in members(kind, value, era).split(' ') {
                let (name, kind) = member.split_once(':').unwrap_or((member, member));
                if name == "*" {
                    let others: Vec<_> = given
                        .iter()
                        .filter(|(name, _)| !shaped.contains_key(*name))
                        .collect();
                    shaped.extend(
                        others
                            .into_iter()
                            .map(|(name, value)| (name.clone(), shape("any", value, era))),
                    );
                } else if let Some(value) = given.get(name) {
                    shaped.insert(name.to_owned(), shape(kind, value, era));
                }
            }
            in_javascript_order(shaped)
        }
        // JavaScript has one kind of number, and writes 2.0 as 2.
        Value::Number(number) if number.is_f64() => {
            let whole = number
                .as_f64()
                .filter(|number| number.fract() == 0.0 && number.abs() < LARGEST_EXACT);
            whole.map_or(value.clone(), |whole| json!(whole as i64))
        }
        _ => value.clone(),
    }
}

/// JavaScript puts the keys that are array indices first, in ascending order.
fn in_javascript_order(members: Map<String, Value>) -> Value {
    let index = |key: &str| {
        key.parse::<u32>()
            .ok()
            .filter(|index| index.to_string() == key)
    };
    if members.keys().all(|key| index(key).is_none()) {
        return Value::Object(members);
    }
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_by_key(|(key, _)| index(key).map_or(u64::MAX, u64::from));
    members.into_iter().collect()
}

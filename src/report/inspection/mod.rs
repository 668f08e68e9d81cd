//! The result of `inspect`, printed as the MCP Inspector 2.19 prints it. This is the one output
//! that shows content.

mod app_info;
pub(crate) mod load;
mod log;
mod portability;
mod raw;
mod shape;

pub(crate) use app_info::app_info;
pub(crate) use log::server_log;
pub(crate) use portability::StrictReport;
pub(crate) use raw::raw;
use serde_json::{Map, Value, json};

use self::shape::shape;
use crate::{
    evidence::{Event, Exchange, Handshake},
    mcp::{self, Era, Sdk, spec},
    redact::Redactor,
    rules::View,
};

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
    if method == mcp::INITIALIZE {
        return handshake_result(handshake);
    }
    let Some(list) = mcp::List::of(method) else {
        return complete_result(exchanges.last()?, handshake.era);
    };
    let is_undeclared = handshake.capabilities()[list.capability].is_null();
    let entries = if exchanges.is_empty() && is_undeclared {
        Vec::new()
    } else if method == mcp::TOOLS_LIST {
        let listing = view.listing().filter(|listing| listing.is_complete())?;
        listing
            .tools
            .iter()
            .map(|tool| shape(list.member, &tool.parsed(), handshake.era))
            .collect()
    } else {
        entries_of_pages(&exchanges, list.member, handshake.era)?
    };
    let mut result = Map::new();
    result.insert(list.member.to_owned(), entries.into());
    Some(Value::Object(result))
}

/// Whether the Inspector, which is built on the TypeScript SDK 2.x, would throw or time out on its
/// way to the result of `method`.
pub(crate) fn is_refused(view: &View, method: &str) -> bool {
    let called = view.options.calls().next().map(|call| call.tool.as_str());
    let conversation = view.ordinary().next_back();
    let exchanges = conversation.into_iter().flat_map(|it| &it.exchanges);
    exchanges
        .filter(|exchange| {
            let on_the_way = [method, exchange.request.era().handshake(), mcp::TOOLS_LIST];
            exchange.result().is_some() && on_the_way.contains(&exchange.method())
        })
        .any(|exchange| has_refused_reply(exchange, called))
}

/// For a call, the definitions of other tools than the `called` one do not count.
fn has_refused_reply(exchange: &Exchange, called: Option<&str>) -> bool {
    let Some(reply) = exchange.reply else {
        return false;
    };
    let era = exchange.request.era();
    let (envelope, result) = (spec::of_response(reply, era), exchange.breaches());
    let tools = reply
        .tools()
        .iter()
        .filter(|tool| called.is_none_or(|name| name == tool.name()))
        .flat_map(|tool| tool.breaches(era));
    let mut breaches = envelope.iter().chain(result.iter()).chain(tools);
    !reply.answers(exchange.request)
        || breaches.any(|breach| breach.refused_by.contains(Sdk::TypeScript2))
}

fn handshake_result(handshake: &Handshake) -> Option<Value> {
    let mut result = json!({
        "serverInfo": shape("serverInfo", handshake.server_info(), handshake.era),
        "protocolVersion": handshake.agreed(),
        "capabilities": shape("capabilities", handshake.capabilities(), handshake.era),
    });
    if let Some(instructions) = handshake.exchange.result()?.get("instructions") {
        result["instructions"] = instructions.clone();
    }
    result.as_object_mut()?.retain(|_, value| !value.is_null());
    Some(result)
}

/// The result without its `resultType`, unless that says that it is not complete.
fn complete_result(exchange: &Exchange, era: Era) -> Option<Value> {
    let mut result = shape("result", exchange.result()?, era);
    match result.as_object_mut()?.shift_remove("resultType") {
        Some(kind) if era == Era::Modern && kind != "complete" => None,
        _ => Some(result),
    }
}

/// The entries of a list, if all its pages arrived.
fn entries_of_pages(pages: &[&Exchange], member: &str, era: Era) -> Option<Vec<Value>> {
    if pages.last()?.result()?["nextCursor"].is_string() {
        return None;
    }
    let mut entries = Vec::new();
    for page in pages {
        for entry in page.result()?[member].as_array()? {
            entries.push(shape(member, entry, era));
        }
    }
    Some(entries)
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

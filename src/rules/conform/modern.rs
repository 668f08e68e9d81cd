//! What 2026-07-28 asks of every request and result.

use super::{
    case::Case,
    check::{Judgement, Level::*, MODERN, Unmet, all_of, applies_if, none_of},
    json_rpc::is_meta_key,
    lifecycle::handshake_result,
};
use crate::{
    evidence::{
        Exchange,
        conform::{Probe, ProbedList},
    },
    mcp::{self, Message},
};

checks! {
    /// The result of `server/discover` has `supportedVersions` and `capabilities`, with the right
    /// types.
    DISCOVER = "spec-discover", Protocol, "The result of `server/discover` is complete",
        Must, MODERN, spec!("server/discover"), handshake_result,
        "Add or correct the member that the evidence names.",
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];

    /// The first request on a fresh process or connection names an invented version. The error says
    /// in `data` what is `supported` and what was `requested`, and its HTTP status is 400.
    VERSION_UNSUPPORTED = "spec-version-unsupported", Protocol,
        "An unknown version gets error -32022",
        Must, MODERN, spec!("basic/versioning"), version_unsupported,
        "Answer with error -32022 and `data: {supported, requested}`, over HTTP with status 400.",
        owner: Server;

    /// A server that speaks no earlier revision is sent `initialize`. Its error is all that a
    /// legacy client can show.
    INIT_REFUSAL = "spec-init-refusal", Protocol,
        "The refusal of `initialize` names the versions that are spoken",
        Should, MODERN, spec!("basic/versioning"), init_refusal,
        "Name the supported versions in the error that `initialize` gets.",
        owner: Server;

    /// One request lacks the client's capabilities in `_meta`, and another the version. The HTTP
    /// status is 400. Error -32020 will do for the version, since its header then matches nothing.
    /// On stdio, any error will from a server that also speaks earlier revisions.
    META_REQUIRED = "spec-meta-required", Protocol,
        "A request without the required `_meta` gets error -32602",
        Must, MODERN, spec!("basic"), meta_required,
        "Refuse such a request with error -32602, over HTTP with status 400.",
        owner: Server;

    /// A list is the first request on a fresh process or connection, and leaves out the optional
    /// `clientInfo`.
    STATELESS = "spec-stateless", Protocol, "A request is served without a handshake",
        Must, MODERN, spec!("basic"), stateless,
        "Take the version and the capabilities from each request's own `_meta`, and do not require \
         `clientInfo`.",
        owner: Server;

    /// Every result is looked at.
    RESULT_TYPE = "spec-result-type", Protocol, "Every result has a known `resultType`",
        Must, MODERN, spec!("basic"),
        |case| case.observe(|exchange| faults_in(exchange, &["resultType"])),
        "Add `\"resultType\": \"complete\"` to every result.",
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];

    /// Every result is looked at for `io.modelcontextprotocol/serverInfo` in its `_meta`.
    SERVER_INFO = "spec-server-info", Protocol, "Every result says which server it is from",
        Should, MODERN, spec!("basic"), |case| case.observe(lacks_identity),
        "Put the server's name and version under `io.modelcontextprotocol/serverInfo` in each \
         result's `_meta`.",
        owner: Server;

    /// No error has the retired codes -32002 and -32042, or one from -32023 to -32099, which are
    /// not yet defined.
    CODES_RESERVED = "spec-codes-reserved", Protocol, "No error has a reserved code",
        Must, MODERN, spec!("basic"),
        |case| codes(case, |code| matches!(code, -32002 | -32099..=-32023)),
        "Use -32602 for a missing resource, and a code outside -32768 to -32000 for the server's \
         own errors.",
        owner: Server;

    /// No error has a code from -32000 to -32019, whose meaning differs between implementations.
    CODES_LEGACY = "spec-codes-legacy", Protocol, "No error has a code of the legacy range",
        Should, MODERN, spec!("basic"),
        |case| codes(case, |code| code != -32002 && (-32019..=-32000).contains(&code)),
        "Use a standard code, or one outside -32768 to -32000.",
        owner: Server;

    /// The keys of `capabilities.extensions` are formed like those of `_meta`, and each has a
    /// prefix.
    EXTENSION_IDS = "spec-extension-ids", Protocol, "Extensions have well-formed, prefixed names",
        Must, MODERN, spec!("basic/versioning"), extension_ids,
        "Name the extension as in `com.example/name`.",
        owner: Server;

    /// Everything that the server sends is looked at.
    NO_SERVER_REQUESTS = "spec-no-server-requests", Protocol, "The server sends no requests",
        Must, MODERN, spec!("basic/patterns"), |case| case.observe_unasked(as_request),
        "Ask for input with an `input_required` result.",
        owner: Server, supersedes: [protocol::envelope::SERVER_REQUEST];

    /// Only `tools/call`, `prompts/get` and `resources/read` may ask for input.
    MRTR_METHODS = "spec-mrtr-methods", Protocol, "Neither discovery nor a list asks for input",
        Must, MODERN, spec!("basic/patterns/mrtr"), |case| case.observe(asks_for_input),
        "Answer `server/discover` and the lists with complete results.",
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];

    /// `server/discover` and each page of each list have a `ttlMs` of 0 or more and a `cacheScope`,
    /// which is the same on all pages of a list.
    CACHE_HINTS = "spec-cache-hints", Protocol, "Discovery and the lists have valid cache hints",
        Must, MODERN, spec!("server/utilities/caching"), cache_hints,
        "Add `\"ttlMs\": 0` and `\"cacheScope\": \"private\"`, or values that suit the list \
         better.",
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];
}

fn version_unsupported(case: &Case) -> Judgement {
    let probed = case.answer(Probe::InventedVersion)?;
    probed.is_error(mcp::UNSUPPORTED_VERSION, Some(400))?;
    let requested = probed
        .exchange
        .map(|exchange| &exchange.request.params()["_meta"][mcp::META_VERSION]);
    let Some(error) = probed.reply().and_then(Message::error) else {
        return probed.verdict(false);
    };
    let data = &error["data"];
    let lists_supported = data["supported"]
        .as_array()
        .is_some_and(|versions| !versions.is_empty());
    probed.verdict(lists_supported && data.get("requested") == requested)
}

fn init_refusal(case: &Case) -> Judgement {
    case.needs_modern_only()?;
    let probed = case.answer(Probe::InitializeOnModern)?;
    let error = probed.reply().and_then(Message::error_text);
    probed.verdict(error.is_some_and(|text| text.contains(case.revision.as_str())))
}

fn meta_required(case: &Case) -> Judgement {
    let capabilities = case
        .answer(Probe::NoMetaCapabilities)
        .and_then(|probed| probed.is_error(mcp::INVALID_PARAMS, Some(400)));
    let version = case
        .answer(Probe::NoMetaVersion)
        .and_then(|probed| match probed.code() {
            // With no header to go by, a server of both eras may take it for a legacy request.
            Some(_) if case.over_http().is_err() && case.needs_modern_only().is_err() => {
                probed.verdict(true)
            }
            Some(mcp::HEADER_MISMATCH) => probed.has_status(400),
            _ => probed.is_error(mcp::INVALID_PARAMS, Some(400)),
        });
    all_of([capabilities, version])
}

fn stateless(case: &Case) -> Judgement {
    let probed = case.answer(Probe::ListFirst)?;
    if let Some(list) = case.lists().ok().and_then(|lists| lists.first().copied()) {
        // A list that fails after a handshake too shows nothing about state.
        case.entries(Probe::List(list))?;
    }
    probed.verdict(probed.result().is_some())
}

fn faults_in(exchange: &Exchange, members: &[&str]) -> Vec<String> {
    super::json_rpc::forbidden(exchange, |path| members.contains(&path))
}

fn lacks_identity(exchange: &Exchange) -> Option<String> {
    let info = &exchange.result()?["_meta"][mcp::META_SERVER];
    if info["name"].is_string() && info["version"].is_string() {
        return None;
    }
    Some("the result's `_meta` has no server name and version".to_owned())
}

fn codes(case: &Case, is_wrong: fn(i64) -> bool) -> Judgement {
    let seen = case.observe(|exchange| {
        let reply = exchange.reply?;
        if !is_wrong(reply.error_code()?) {
            return None;
        }
        Some(format!("error {}", reply.error_text()?))
    })?;
    case.answer(Probe::UnknownMethod)?;
    Ok(seen)
}

fn extension_ids(case: &Case) -> Judgement {
    let names: Vec<&String> = case.capabilities()?["extensions"]
        .as_object()
        .into_iter()
        .flat_map(|extensions| extensions.keys())
        .collect();
    applies_if(!names.is_empty(), "the server declares no extensions")?;
    let wrong = names
        .into_iter()
        .filter(|name| !(name.contains('/') && is_meta_key(name)));
    none_of(
        wrong.map(|name| format!("it declares the extension `{name}`")),
        "each has a prefix",
    )
}

fn as_request(message: &Message) -> Option<String> {
    if !message.is_request() {
        return None;
    }
    Some(format!("it sent {}", message.method()?))
}

fn asks_for_input(exchange: &Exchange) -> Option<String> {
    let may_ask = [mcp::TOOLS_CALL, "prompts/get", "resources/read"].contains(&exchange.method());
    if may_ask || exchange.result()?["resultType"] != "input_required" {
        return None;
    }
    Some("the result is `input_required`".into())
}

fn cache_hints(case: &Case) -> Judgement {
    let seen = case.observe(cache_hint_faults)?;
    for list in ProbedList::ALL {
        if has_mixed_scopes(case, list) {
            let method = list.method();
            return Err(Unmet::Broken(format!(
                "{method}: its pages differ in `cacheScope`"
            )));
        }
    }
    Ok(seen)
}

fn cache_hint_faults(exchange: &Exchange) -> Vec<String> {
    faults_in(exchange, &["ttlMs", "cacheScope"])
}

fn has_mixed_scopes(case: &Case, list: ProbedList) -> bool {
    let mut scopes = case
        .all(Probe::List(list))
        .filter_map(|page| page.result()?["cacheScope"].as_str());
    let Some(first) = scopes.next() else {
        return false;
    };
    scopes.any(|scope| scope != first)
}

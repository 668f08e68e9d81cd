//! What clients say when they fail, and what each message means. The first entry that matches is
//! taken.
//!
//! The phrases here are those of SDKs, runtimes and model APIs. A client's own are in its profile.

use std::{borrow::Cow, sync::LazyLock};

use crate::{
    clients::{PROFILES, Symptom},
    rules::{
        Rule, auth, call, client, config, launch, protocol, tools,
        transport::{self, http},
    },
};

/// The table below, with each client's own wordings in the place of their symptom.
pub(crate) static PATTERNS: LazyLock<Vec<ClientErrorPattern>> =
    LazyLock::new(|| TABLE.iter().flat_map(with_own_wordings).collect());

#[derive(Clone)]
pub(crate) struct ClientErrorPattern {
    /// A line must contain one of these. `…` stands for any text.
    pub phrases: Cow<'static, [&'static str]>,
    /// Only an MCP client says it, so it counts in pasted text that does not mention MCP.
    pub is_telling: bool,
    /// The rule under which a check would report the same fault.
    pub rule: &'static Rule,
    pub meaning: &'static str,
    pub fix: &'static str,
    /// The clients' own wordings that mean the same.
    symptom: Option<Symptom>,
}

/// A wording with advice of its own goes first, as a pattern by itself. Any other only adds its
/// phrases.
fn with_own_wordings(shared: &ClientErrorPattern) -> Vec<ClientErrorPattern> {
    let mut patterns = Vec::new();
    let mut general = shared.clone();
    let wordings = PROFILES.iter().flat_map(|client| client.errors);
    for wording in wordings.filter(|wording| Some(wording.symptom) == shared.symptom) {
        if wording.meaning.is_none() && wording.fix.is_none() {
            general.phrases.to_mut().extend(wording.phrases);
            continue;
        }
        patterns.push(ClientErrorPattern {
            phrases: Cow::Borrowed(wording.phrases),
            meaning: wording.meaning.unwrap_or(shared.meaning),
            fix: wording.fix.unwrap_or(shared.fix),
            ..*shared
        });
    }
    patterns.push(general);
    patterns
}

const fn telling(
    rule: &'static Rule,
    phrases: &'static [&'static str],
    meaning: &'static str,
    fix: &'static str,
) -> ClientErrorPattern {
    ClientErrorPattern {
        phrases: Cow::Borrowed(phrases),
        is_telling: true,
        rule,
        meaning,
        fix,
        symptom: None,
    }
}

const fn common(
    rule: &'static Rule,
    phrases: &'static [&'static str],
    meaning: &'static str,
    fix: &'static str,
) -> ClientErrorPattern {
    ClientErrorPattern {
        phrases: Cow::Borrowed(phrases),
        is_telling: false,
        rule,
        meaning,
        fix,
        symptom: None,
    }
}

impl ClientErrorPattern {
    const fn and_clients(mut self, symptom: Symptom) -> Self {
        self.symptom = Some(symptom);
        self
    }
}

#[rustfmt::skip]
static TABLE: &[ClientErrorPattern] = &[
    // The config.
    telling(&config::file::SYNTAX, &[],
        "the client cannot parse its config file",
        "Run `mcptriage check`, which points at the character; a trailing comma or a byte-order \
         mark is usual")
        .and_clients(Symptom::ConfigSyntax),
    telling(&config::shape::SHAPE, &[],
        "the client does not accept the entry as it is written",
        "Run `mcptriage check`, which points at the field")
        .and_clients(Symptom::EntryRefused),
    telling(&config::keys::NOT_READ, &[],
        "the entry is in a file that the client does not load servers from",
        "Run `mcptriage check`, which names the right file")
        .and_clients(Symptom::WrongFile),
    telling(&config::env_file::ENV_FILE, &[],
        "the entry's `envFile` cannot be read",
        "Correct the path, or remove `envFile`")
        .and_clients(Symptom::EnvFileUnreadable),
    telling(&config::variables::UNSET, &[],
        "a variable that the entry names is not set in the client's own environment",
        "Set the variable before the client starts")
        .and_clients(Symptom::VariableUnset),
    telling(&config::fields::DISCARDED, &[],
        "the client dropped a variable from the entry's `env`",
        "Set the variable in a wrapper script, and make that the `command`")
        .and_clients(Symptom::VariableDiscarded),
    telling(&config::gates::UNTRUSTED, &[],
        "the client starts no server in a directory that it does not trust",
        "Trust the directory in the client")
        .and_clients(Symptom::UntrustedDirectory),

    // Stdio.
    common(&launch::command::COMMAND_NOT_FOUND, &[],
        "the client cannot find the entry's program, or its working directory",
        "Give the program's absolute path: a client does not read your shell's start-up files")
        .and_clients(Symptom::CommandNotFound),
    common(&launch::command::COMMAND_NOT_EXECUTABLE, &[],
        "the client may not run the entry's program",
        "Make it executable, or start it through its interpreter")
        .and_clients(Symptom::CommandNotExecutable),
    telling(&transport::noise::STDOUT_NOISE,
        &["\"[dotenv@", "injecting env (…not valid JSON", "\"◇ injecte"],
        "dotenv prints a line on stdout, where the client expects only JSON-RPC",
        "Set DOTENV_CONFIG_QUIET=true in the server's env"),
    telling(&transport::framing::CONTENT_LENGTH_FRAMING,
        &["\"Content-Le…not valid JSON"],
        "the server puts a `Content-Length` header before its messages, which MCP does not use",
        "Write each message as one line of JSON, with no header")
        .and_clients(Symptom::LengthHeader),
    common(&http::path::HTML_RESPONSE,
        &["\"<!DOCTYPE", "\"<!doctype", "\"<html", "nexpected content type: text/html"],
        "the URL answers with a web page, not with MCP",
        "Use the server's MCP endpoint, often `/mcp`, and check for a login page in front of it"),
    telling(&transport::noise::STDOUT_NOISE, &[],
        NOISE,
        NOISE_FIX)
        .and_clients(Symptom::StdoutNoise),
    common(&transport::noise::STDOUT_NOISE,
        &["is not valid JSON", "in JSON at position", "after JSON at position", "JSON Parse error",
          "Unexpected end of JSON input", "looking for beginning of value",
          "Failed to parse JSONRPC message"],
        NOISE,
        NOISE_FIX),
    common(&transport::limit::LIMIT_EXCEEDED,
        &["bufio.Scanner: token too long", "chunk exceed the limit", "ReadBuffer exceeded"],
        "one message is longer than the client can read",
        "Return less in one message, or update the client"),

    // The protocol.
    telling(&client::era::PROBE_RACE,
        &["the initialize handshake is not accepted", "duplicate \"initialize\" received"],
        "the client sent `initialize` to a process that had already taken its probe",
        "Install the server beforehand so that it starts faster, or set the client to one era"),
    telling(&protocol::probe::PROBE_CRASHES_SERVER,
        &["ExpectedInitializeRequest", "Missing handler for request type: server/discover"],
        "the server fails on server/discover, which this client sends first",
        "Upgrade the server's SDK, or set the client to the legacy era"),
    telling(&protocol::era::VERSION_UNSUPPORTED,
        &["protocol version is not supported"],
        "the server answers with a protocol version that this client does not know",
        "Update the client, or make the server answer with the version that it was asked for"),
    telling(&protocol::era::ERA_MISMATCH,
        &["Unsupported protocol version", "error -32022"],
        "the client and the server share no protocol version",
        "Let the server speak both eras (version 2 SDKs can), or update the client"),
    common(&protocol::era::ERA_MISMATCH, &[],
        "the server does not know `initialize`, so it likely speaks only 2026-07-28, which this \
         client does not",
        "Let the server speak both eras (version 2 SDKs can), or update the client")
        .and_clients(Symptom::HandshakeUnknown),
    telling(&protocol::probe::CAPABILITIES_REJECTED,
        &["Unrecognized field …ClientCapabilities"],
        "the server refuses the capabilities that this client declares",
        "Upgrade the server's Java SDK past 0.17.0"),
    telling(&client::behavior::CLIENT_META_MISSING,
        &["_meta is missing or has malformed"],
        "the server expects 2026-07-28, and the client sent a request without its `_meta`",
        "Update the server's SDK and the client, or set the client to one era"),
    telling(&client::behavior::CLIENT_HEADER_MISSING,
        &["Mcp-Method header is absent", "missing Mcp-Param-", "Client must accept both"],
        "a request reached the server without a header that it requires",
        "Update the client, and let `Accept` and every `Mcp-*` header through any proxy or bridge"),
    telling(&protocol::shape::RESULT_SHAPE,
        &["missing required resultType", "ttlMs…received undefined", "cacheScope…expected one of"],
        "the server claims 2026-07-28, but its results lack members that it requires",
        "Add `resultType: \"complete\"` to each result, and `ttlMs` and `cacheScope` to each list"),
    telling(&protocol::envelope::REPLY_TO_NOTIFICATION,
        &["response for an unknown message ID: …\"id\":null", "Method not found: notifications/"],
        "the server answers a notification, which has no id",
        "Never answer a message that has no `id`"),
    common(&protocol::envelope::INVALID_JSONRPC,
        &["invalid_union"],
        "the server sent JSON that is not a valid JSON-RPC message, such as a reply with a null id \
         or a log line",
        "Never answer a notification, and send logs to stderr"),

    // Tools and calls.
    telling(&tools::portable::ROOT_COMBINATOR,
        &["does not support oneOf, allOf, or anyOf at the top level", "/'not' at the top level"],
        "a tool's `inputSchema` has `oneOf`, `anyOf` or `allOf` at its root, which the model's API \
         refuses",
        "Flatten the schema into one object"),
    telling(&tools::portable::ARRAY_WITHOUT_ITEMS,
        &["array schema missing items"],
        "an array in a tool's `inputSchema` has no `items`",
        "Add `items` with the elements' real type")
        .and_clients(Symptom::ArrayWithoutItems),
    telling(&tools::portable::SCHEMA_DIALECT,
        &["declares an unsupported dialect"],
        "a tool's `outputSchema` declares a dialect that this client does not accept",
        "Remove `$schema` or declare 2020-12, or update the client"),
    telling(&tools::definitions::SCHEMA_REF_UNRESOLVED,
        &["can't resolve reference #"],
        "a tool's schema refers to a definition that it does not contain",
        "Include the definition, or inline it"),
    telling(&tools::definitions::SCHEMA_INVALID,
        &["It must match JSON Schema draft 2020-12"],
        "a tool's schema is not valid JSON Schema",
        "Run `mcptriage check`, which names the tool and the place")
        .and_clients(Symptom::InvalidSchema),
    telling(&tools::definitions::SCHEMA_ROOT_TYPE,
        &["inputSchema…expected \\\"object\\\"", "inputSchema…expected \"object\""],
        "a tool's `inputSchema` is not of type `object`",
        "Give it `\"type\": \"object\"`; check that Zod and the SDK match"),
    telling(&tools::portable::SCHEMA_OUTSIDE_GEMINI,
        &["Unknown name …function_declarations", "Proto field is not repeating"],
        "a tool's schema uses a keyword that Gemini's API refuses",
        "Run `mcptriage check`, which names the keyword"),
    telling(&tools::portable::PROPERTY_NAME_CHARACTERS,
        &["Property keys should match pattern"],
        "a parameter's name has characters that the model's API refuses",
        "Use only letters, digits, `_`, `.` and `-`"),
    telling(&tools::names::TOOL_NAME_CHARACTERS,
        &["name: String should match pattern", "name': string does not match pattern"],
        "a tool's name has characters that the model's API refuses",
        "Use only letters, digits, `_` and `-`"),
    telling(&tools::names::TOOL_NAME_TOO_LONG,
        &["name: String should have at most"],
        "a tool's name is too long once the client adds the server's",
        "Shorten the server's key in the config")
        .and_clients(Symptom::ToolNameTooLong),
    telling(&tools::catalogue::DUPLICATE_TOOL,
        &["Tool names must be unique"],
        "two tools have one name",
        "Rename one of them"),
    telling(&tools::sizes::TOO_MANY_TOOLS,
        &["function declarations can be specified"],
        "there are more tools than one request may carry",
        "Turn off the tools or the servers that you do not need")
        .and_clients(Symptom::TooManyTools),
    telling(&call::result::OUTPUT_SCHEMA_MISMATCH,
        &["has an output schema but", "does not match the tool's output schema"],
        "a tool's result does not fit its `outputSchema`",
        "Return `structuredContent` that fits, or remove the schema"),
    telling(&call::result::RESULT_TOO_LARGE, &[],
        "a tool's result is larger than the client allows",
        "Return less, or raise the client's limit")
        .and_clients(Symptom::ResultTooLarge),
    telling(&call::failure::CALL_TIMEOUT, &["Tool '…timed out"],
        "a call outlasted the client's limit",
        "Raise the client's limit, or return a job id for the model to poll")
        .and_clients(Symptom::CallTimedOut),

    // Auth.
    telling(&auth::issuer::NO_REGISTRATION,
        &["does not support dynamic client registration", "Dynamic Client Registration rejected"],
        "the authorization server does not let clients register themselves",
        "Register a client with the provider, and give its id to your client"),
    telling(&auth::issuer::NO_PKCE,
        &["does not support code challenge method", "must advertise PKCE support"],
        "the authorization server does not advertise PKCE",
        "Add `S256` to `code_challenge_methods_supported`"),
    telling(&auth::issuer::ISSUER_MISMATCH,
        &["IssuerMismatchError", "does not match issuer URL"],
        "the authorization server's `issuer` is not the one that the MCP server names",
        "Make the two strings identical"),
    telling(&auth::resource::RESOURCE_MISMATCH,
        &["Protected resource …does not match expected"],
        "the server's OAuth metadata names another URL than its own",
        "Configure the server's public URL"),
    common(&auth::login::REDIRECT_REJECTED,
        &["Invalid redirect URI", "redirect_uri_mismatch"],
        "the authorization server refuses the client's callback address",
        "Register that exact host and port"),
    common(&auth::access::INSUFFICIENT_SCOPE,
        &["insufficient_scope", "after trying upscoping"],
        "the token lacks a scope that the server requires",
        "Log in again with the scope that the error names"),
    common(&auth::refused::CREDENTIAL_MALFORMED,
        &["Authorization header is badly formatted"],
        "the `Authorization` header is malformed",
        "Send exactly one `Bearer TOKEN`, and check that its variable is set"),
    common(&auth::missing::LOGIN_REQUIRED, &[],
        "the server wants a login, and the client has none for it",
        "Log in to the server from the client, or give the entry a credential")
        .and_clients(Symptom::LoginNeeded),
    common(&auth::access::CREDENTIAL_REJECTED,
        &["POSTing to endpoint…code: 401", "HTTP 401", "401 status", "status code (401)", "Unauthorized", "Auth required"],
        "the server refused the client's credential, or it sent none",
        "Log in again, or check the token and that the client expands its variable"),

    // HTTP.
    common(&http::tls::TLS_UNTRUSTED,
        &["SELF_SIGNED_CERT", "UNABLE_TO_GET_ISSUER_CERT", "UNABLE_TO_VERIFY_LEAF",
          "self-signed certificate", "self signed certificate", "unable to get local issuer",
          "UnknownIssuer"],
        "the client does not trust the server's certificate",
        "Give the client the authority's certificate; for one built on Node, in \
         NODE_EXTRA_CA_CERTS"),
    common(&http::tls::TLS_EXPIRED,
        &["CERT_HAS_EXPIRED", "certificate has expired"],
        "the server's certificate has expired",
        "Renew it"),
    common(&http::tls::TLS_NAME_MISMATCH,
        &["ERR_TLS_CERT_ALTNAME_INVALID"],
        "the server's certificate is for another name",
        "Use a host name that the certificate lists"),
    common(&http::connection::CONNECTION_REFUSED,
        &["ECONNREFUSED ::1"],
        "the client tried `::1` for `localhost`, and nothing listens there",
        "Start the server, and write `127.0.0.1` in the URL"),
    common(&http::connection::CONNECTION_REFUSED,
        &["ECONNREFUSED", "Connection refused", "ConnectionRefused"],
        "nothing listens at the server's address",
        "Start the server, and check the port in the URL"),
    common(&http::headers::HOST_REJECTED,
        &["421 Misdirected", "Invalid Host header", "Host header is not allowed"],
        "the server refuses the host name in the URL",
        "Add that name to the server's allowed hosts"),
    common(&http::session::SESSION_LOST,
        &["Session not found"],
        "the server no longer knows the client's session",
        "Reconnect; behind a load balancer, run the server stateless"),
    telling(&http::reply::NOTIFICATION_STATUS,
        &["when send initialized notification", "Invalid response status code 204"],
        "the server answers a notification with a body, or with a status other than 202",
        "Answer with 202 and no body"),
    common(&http::path::ENDPOINT_NOT_FOUND,
        &["HTTP 404", "HTTP 405", "404 status", "405 status", "status code (404)",
          "status code (405)", "POSTing to endpoint…code: 404", "POSTing to endpoint…code: 405"],
        "the URL's path, or the transport that the client uses, is not the server's",
        "Check the path and the entry's type: `/mcp` usually goes with `http`, and `/sse` with \
         `sse`")
        .and_clients(Symptom::EndpointNotFound),
    common(&http::status::GATEWAY_ERROR,
        &["Bad Gateway", "HTTP 502", "HTTP 503", "HTTP 504", "status code (502)",
          "status code (503)", "status code (504)", "(502): Error POSTing", "(503): Error POSTing",
          "(504): Error POSTing", "POSTing to endpoint…code: 502", "POSTing to endpoint…code: 503",
          "POSTing to endpoint…code: 504"],
        "a proxy in front of the server could not reach it",
        "Check that the server runs; for a local one, set NO_PROXY"),
    common(&http::status::SERVER_ERROR,
        &["HTTP 500", "500 status", "status code (500)", "(500): Error POSTing",
          "POSTing to endpoint…code: 500"],
        "the server failed with HTTP 500",
        "Read the server's own log"),
    common(&http::connection::CONNECTION_REFUSED,
        &["fetch failed", "error sending request for url", "Unable to connect."],
        "the client could not open a connection to the server's URL",
        "Start the server, or run `mcptriage check`, which tells DNS, TCP and TLS apart")
        .and_clients(Symptom::NoConnection),

    telling(&transport::silence::NO_RESPONSE,
        &["-32001: Request timed out"],
        SILENCE,
        "Run `mcptriage check`, which tells a slow start from a server that never answers on stdio")
        .and_clients(Symptom::StartTimedOut),
    telling(&launch::crash::CRASHED_AT_START,
        &["-32000: Connection closed", "connection closed: initialize response"],
        "the server ended before it answered, and this log has none of its output",
        "Run `mcptriage check`, which starts it as this client does and reads its stderr")
        .and_clients(Symptom::ServerEnded),
];

const NOISE: &str = "the server prints something on stdout that is not JSON-RPC";
const NOISE_FIX: &str = "Send every log line and banner to stderr";
const SILENCE: &str = "the server did not answer in the time that the client waited";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wording_of_a_client_has_one_place() {
        for wording in PROFILES.iter().flat_map(|client| client.errors) {
            let places = TABLE
                .iter()
                .filter(|pattern| pattern.symptom == Some(wording.symptom));
            assert_eq!(places.count(), 1, "{:?}", wording.symptom);
        }
    }
}

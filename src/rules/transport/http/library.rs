//! What a client's HTTP library will not send or read, although HTTP allows it and `curl` does it.

use http::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::failed::address;
use crate::{
    base::wording,
    clients::{HttpLibrary, PROFILES},
    evidence::{Exchange, http::Trace},
    policy::Mode,
    rules::{Finding, Findings, Owner, Rule, View},
    target::Remote,
};

rules! {
    /// The URL has a user name or a password in it. Node's `fetch` makes no request to such a URL,
    /// and says `Request cannot be constructed from a URL that includes credentials`.
    ///
    /// Take them out of the URL, and send them in an `Authorization: Basic` header.
    URL_CREDENTIALS = "url-credentials", Transport, "The URL has a password that `fetch` refuses",
        "https://fetch.spec.whatwg.org/#dom-request",
        owner: User;

    /// The port belongs to another protocol, as 6000 and 10080 do. Node's `fetch` never connects to
    /// it, and says only `fetch failed`, with `bad port` as the cause.
    ///
    /// Move the server to another port.
    PORT_BLOCKED = "port-blocked", Transport, "The port is one that `fetch` blocks",
        "https://fetch.spec.whatwg.org/#port-blocking",
        owner: Server;

    /// The entry has a header with which `fetch` makes no request: a value with a character that is
    /// not in Latin-1, such as a pasted `…` or a curly quote, or a header that belongs to the
    /// connection, such as `Keep-Alive`. A header that HTTP cannot carry at all is reported here for
    /// a client that connects without it.
    ///
    /// Retype the value in ASCII, or remove the header.
    HEADER_UNSENDABLE = "header-unsendable", Transport, "A header is one that the client cannot send",
        "https://fetch.spec.whatwg.org/#headers-class",
        owner: User;

    /// A response has more headers than a client reads. Node stops at 16 KiB with
    /// `HeadersOverflowError`, and Rust clients at 100 headers. Cookies and a
    /// `Content-Security-Policy` are the usual bulk.
    ///
    /// Leave such headers out of the responses on the MCP path.
    HEADERS_TOO_LARGE = "response-headers-too-large", Transport,
        "A response's headers are more than clients read",
        "https://nodejs.org/api/cli.html#--max-http-header-sizesize",
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(remote) = view.target.remote() else {
        return;
    };
    // A recording shows what the client did do.
    if view.options.mode == Mode::Analyze {
        return;
    }
    found.extend(url_credentials(view, &remote.url));
    found.extend(blocked_port(view, remote));
    found.extend(unsendable_header(view, remote));
    found.extend(skipped_header(view, remote));
    let mut exchanges = view.exchanges();
    found.extend(exchanges.find_map(|exchange| large_headers(view, exchange)));
}

/// An error if the library of the client in question `refuses`, or else a warning if that of any
/// other does. `message` is given their names.
pub(super) fn if_refused(
    rule: &'static Rule,
    view: &View,
    refuses: impl Fn(&HttpLibrary) -> bool,
    message: impl FnOnce(&str) -> String,
) -> Option<Finding> {
    if let Some(client) = view.target.client
        && refuses(&client.web.library)
    {
        return Some(rule.error(message(client.name)));
    }
    let others = PROFILES.iter().filter(|other| refuses(&other.web.library));
    let names = wording::list(others.map(|other| other.name));
    if names.is_empty() {
        return None;
    }
    Some(rule.warning(message(&names)))
}

fn url_credentials(view: &View, url: &Url) -> Option<Finding> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let finding = if_refused(
        &URL_CREDENTIALS,
        view,
        |library| library.refuses_url_credentials,
        |who| format!("{who} will make no request to a URL that has a user name or a password"),
    )?;
    Some(
        finding
            .evidence(format!("{} has credentials before its host", address(url)))
            .fix(
                "Take them out of the URL, and send the header `Authorization: Basic` with \
                 `user:password` in base64",
            ),
    )
}

fn blocked_port(view: &View, remote: &Remote) -> Option<Finding> {
    let port = remote.url.port()?;
    let finding = if_refused(
        &PORT_BLOCKED,
        view,
        |library| library.blocked_ports.contains(&port),
        |who| format!("{who} will not connect to port {port}, which `fetch` blocks"),
    )?;
    // Other clients do not matter while no server is there.
    if !finding.is_cause() && view.connection().is_none() {
        return None;
    }
    Some(
        finding
            .evidence(format!("{} is on a \"bad port\"", address(&remote.url)))
            .fix("Move the server to another port, such as 3000 or 8000, and change the URL"),
    )
}

fn unsendable_header(view: &View, remote: &Remote) -> Option<Finding> {
    remote
        .headers
        .iter()
        .find_map(|(name, value)| wide_value(view, name, value).or_else(|| reserved(view, name)))
}

/// For any other client, such a header is `request-invalid`.
fn skipped_header(view: &View, remote: &Remote) -> Option<Finding> {
    let client = view.target.client?;
    if !client.web.library.skips_invalid_headers {
        return None;
    }
    // A name that is not one may be a whole header, value and all.
    let reason = remote.headers.iter().find_map(|(name, value)| {
        if HeaderName::try_from(name).is_err() {
            return Some("a header's name has a space or another forbidden character".to_owned());
        }
        HeaderValue::from_bytes(value.trim_ascii().as_bytes()).err()?;
        Some(format!(
            "the value of `{name}` has a line break or a control character"
        ))
    })?;
    let finding = HEADER_UNSENDABLE.warning(format!(
        "{} leaves out a header that HTTP cannot carry, and connects without it",
        client.name
    ));
    Some(
        finding
            .evidence(reason)
            .fix("Correct the header. A name has no space or colon, and a value is one line"),
    )
}

fn wide_value(view: &View, name: &str, value: &str) -> Option<Finding> {
    let (index, _) = value
        .chars()
        .enumerate()
        .find(|(_, letter)| *letter > '\u{ff}')?;
    let finding = if_refused(
        &HEADER_UNSENDABLE,
        view,
        |library| library.needs_latin1,
        |who| format!("{who} cannot send the `{name}` header, whose value is not Latin-1"),
    )?;
    let position = index + 1;
    Some(
        finding
            .evidence(format!("character {position} of the value is past U+00FF"))
            .fix(
                "Write the value in ASCII. If it was pasted, look for `…`, a curly quote or an \
                 invisible character",
            ),
    )
}

fn reserved(view: &View, name: &str) -> Option<Finding> {
    let lower = name.to_ascii_lowercase();
    let finding = if_refused(
        &HEADER_UNSENDABLE,
        view,
        |library| library.refused_headers.contains(&lower.as_str()),
        |who| format!("{who} will make no request that is given a `{name}` header"),
    )?;
    Some(
        finding
            .evidence(format!("`{name}` is for the HTTP library to set"))
            .fix(format!("Remove the `{name}` header")),
    )
}

fn large_headers(view: &View, exchange: &Exchange) -> Option<Finding> {
    let headers = Trace::new(exchange.http()).headers?;
    let finding = too_long(view, headers).or_else(|| too_many(view, headers))?;
    let (largest, value) = headers.iter().max_by_key(|(_, value)| value.len())?;
    let line = format!(
        "in the response to `{}`, the largest is `{largest}`, with {} bytes",
        exchange.method(),
        value.len()
    );
    let is_proxied = headers.contains_key("via");
    Some(
        finding
            .owned_by(if is_proxied { Owner::Proxy } else { Owner::Server })
            .evidence(line)
            .fix("Send fewer or shorter headers on this path. MCP needs no cookie and no policy for web pages"),
    )
}

fn too_long(view: &View, headers: &HeaderMap) -> Option<Finding> {
    let sizes = headers
        .iter()
        .map(|(name, value)| name.as_str().len() + value.len());
    let bytes: usize = sizes.sum();
    if_refused(
        &HEADERS_TOO_LARGE,
        view,
        |library| library.header_bytes.is_some_and(|limit| bytes >= limit),
        |who| format!("a response's headers have {bytes} bytes, which is too large for {who}"),
    )
}

fn too_many(view: &View, headers: &HeaderMap) -> Option<Finding> {
    let count = headers.len();
    if_refused(
        &HEADERS_TOO_LARGE,
        view,
        |library| library.header_count.is_some_and(|limit| count > limit),
        |who| format!("a response has {count} headers, which is too many for {who}"),
    )
}

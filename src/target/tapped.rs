//! The URL of an entry that goes through a tap.
//!
//! Its last parameter names the server's origin. So a tap can refuse what is meant for another
//! server, and the entry itself says where it led before.

use url::{Url, form_urlencoded};

use super::is_loopback;

/// The name of that parameter. The server never sees it.
pub(crate) const MARK: &str = "mcptriage-tap";

/// What a client is given in place of `written`, the URL of `server` as a config has it. Only the
/// scheme, host and port change, so keys and placeholders stay where they are.
pub(crate) fn url(written: &str, server: &Url, port: u16) -> String {
    let (user, rest) = around_host(written).unwrap_or(("", server.path()));
    let (rest, fragment) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    let joint = if rest.contains('?') { '&' } else { '?' };
    let origin = server.origin().ascii_serialization();
    format!("http://{user}127.0.0.1:{port}{rest}{joint}{MARK}={origin}{fragment}")
}

/// What is written between the scheme and the host, and after the port. `None` if a placeholder
/// stands for the scheme, and so perhaps for more.
fn around_host(written: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = written.trim().split_once("://")?;
    if !scheme.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let host = authority.rfind('@').map_or(0, |at| at + 1);
    Some((&authority[..host], rest))
}

/// The server's own URL, if `url` is that of a tap.
pub(crate) fn server(url: &Url) -> Option<Url> {
    let (query, origin) = split_query(url.query().filter(|_| is_loopback(url)));
    let mut server = Url::parse(&origin?).ok()?;
    server.set_path(url.path());
    server.set_query(query.as_deref());
    Some(server)
}

/// The query without the mark, and the origin that the mark names.
pub(crate) fn split_query(query: Option<&str>) -> (Option<String>, Option<String>) {
    let mut kept = Vec::new();
    let mut origin = None;
    for pair in query.into_iter().flat_map(|query| query.split('&')) {
        match form_urlencoded::parse(pair.as_bytes()).next() {
            Some((name, value)) if name == MARK => origin = Some(value.into_owned()),
            _ => kept.push(pair),
        }
    }
    ((!kept.is_empty()).then(|| kept.join("&")), origin)
}

/// The end of the command line of a tap in front of `server`.
pub(crate) fn listen_words(server: &Url, port: u16) -> Vec<String> {
    let mut words = Vec::new();
    if let Some(name) = server.host_str()
        && !is_loopback(server)
    {
        words.extend(["--allow-host".to_owned(), name.to_owned()]);
    }
    words.extend(["--listen".to_owned(), port.to_string(), server.to_string()]);
    words
}

//! Reads from a server's output that it has started to listen on this machine.

use url::Url;

use super::Run;

impl Run {
    /// The line that says so, and the address in it.
    pub(crate) fn announcement(&self) -> Option<(String, Url)> {
        let stderr = self.stderr.text();
        let lines = self
            .malformed()
            .flat_map(|malformed| malformed.text.lines())
            .chain(stderr.lines());
        lines
            .take(2_000)
            .find_map(|line| Some((line.to_owned(), listening_address(line)?)))
    }

    pub(crate) fn announced_url(&self) -> Option<Url> {
        self.announcement().map(|(_, url)| url)
    }
}

fn listening_address(line: &str) -> Option<Url> {
    const VERBS: [&str; 5] = ["listening", "running", "serving", "start", "available"];
    const BEFORE_PORT: [&str; 7] = [
        "localhost:",
        "127.0.0.1:",
        "0.0.0.0:",
        "[::]:",
        "[::1]:",
        " :",
        " port ",
    ];
    let lower = line.to_ascii_lowercase();
    if !VERBS.iter().any(|verb| lower.contains(verb)) {
        return None;
    }
    let port_start = BEFORE_PORT
        .iter()
        .find_map(|marker| Some(lower.find(marker)? + marker.len()))?;
    let rest = line.get(port_start..)?;
    let port_length = rest
        .find(|c: char| !c.is_ascii_digit())
        .unwrap_or(rest.len());
    let (port, rest) = rest.split_at(port_length);
    let port: u16 = port.parse().ok()?;
    let path = rest
        .split(|c: char| !c.is_ascii_alphanumeric() && !"/-_".contains(c))
        .next()
        .filter(|path| path.starts_with('/'))
        .unwrap_or_default();
    Url::parse(&format!("http://localhost:{port}{path}")).ok()
}

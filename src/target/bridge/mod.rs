//! Bridges: programs such as `mcp-remote`, which pass a stdio conversation on to a URL.

mod route;
mod table;

use url::Url;

pub(crate) use route::Bridge;
use table::{FASTMCP, KINDS, Kind};

use super::{Command, runners::Download};

/// The options of bridges whose URL is never contacted.
const NAMING_OPTIONS: [&str; 4] = ["--resource", "--baseUrl", "--cors", "--allow-origin"];

impl Command {
    /// The URLs that this command is given to contact, if it is a bridge.
    pub(crate) fn bridged_urls(&self) -> Vec<Url> {
        let Some((_, start)) = self.bridge() else {
            return Vec::new();
        };
        self.urls_from(start).map(|(_, url)| url).collect()
    }

    /// The bridge that this command runs, and the position at which its arguments begin.
    fn bridge(&self) -> Option<(&'static Kind, usize)> {
        let (kind, position) = self
            .from(0)
            .find_map(|(position, word)| Some((self.kind_at(position, word)?, position)))?;
        // The options of a runner, such as its registry, are not the bridge's.
        let runners = Download::within(self);
        let runner = runners
            .first()
            .filter(|runner| runner.command == *self && runner.unknown_option.is_none());
        let program = runner.map_or(position, |runner| runner.operand.max(position));
        Some((kind, program + 1))
    }

    fn kind_at(&self, position: usize, word: &str) -> Option<&'static Kind> {
        if word.contains(FASTMCP.name) && self.is_told_to_run_url(position) {
            return Some(&FASTMCP);
        }
        let kind = KINDS.iter().find(|kind| word.contains(kind.name));
        kind.filter(|_| !word.starts_with("http"))
    }

    /// The URLs to contact from `start` on, each with its position.
    fn urls_from(&self, start: usize) -> impl Iterator<Item = (usize, Url)> {
        let named = self.values(&NAMING_OPTIONS, start..usize::MAX);
        self.from(start)
            .filter(move |(position, _)| named.iter().all(|(at, _)| at != position))
            .filter_map(|(position, word)| Some((position, url_in(word)?)))
            .filter(|(_, url)| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))
    }

    /// Whether `run URL` follows the word at `position`.
    fn is_told_to_run_url(&self, position: usize) -> bool {
        self.get(position + 1) == Some("run")
            && self
                .get(position + 2)
                .is_some_and(|operand| operand.contains("://"))
    }
}

/// The URL in `URL` or `--option=URL`.
fn url_in(word: &str) -> Option<Url> {
    match word.split_once('=') {
        Some((option, value)) if option.starts_with('-') => Url::parse(value).ok(),
        _ => Url::parse(word).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::{super::command::tests::launch, *};

    #[test]
    fn only_a_bridges_own_urls_count() {
        for (line, hosts) in [
            (
                "npx --registry https://a.test -p mcp-remote mcp-remote https://b.test \
                 --resource=https://c.test",
                "b.test",
            ),
            (
                "node node_modules/mcp-remote/dist/proxy.js http://b.test/mcp?a=b",
                "b.test",
            ),
            (
                "uvx --from git+https://a.test/mcp-proxy mcp-proxy https://b.test/sse",
                "b.test",
            ),
            ("npx supergateway --sse=https://b.test", "b.test"),
            ("uvx fastmcp run https://b.test/mcp", "b.test"),
            (
                "uv run --with fastmcp fastmcp run server.py --api https://a.test",
                "",
            ),
            ("notes --api https://a.test", ""),
        ] {
            let urls = Command::main(&launch(line)).bridged_urls();
            assert_eq!(
                urls.iter().filter_map(Url::host_str).collect::<String>(),
                hosts,
                "{line}"
            );
        }
    }
}

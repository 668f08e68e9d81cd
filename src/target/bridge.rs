//! Bridges: programs such as `mcp-remote`, which pass a stdio conversation on to a URL.

use url::Url;

use super::{Command, runners::Download};

/// A part of each one's name. It may stand in a package's spec or in a path.
const BRIDGES: [&str; 6] = [
    "mcp-remote",
    "mcp-proxy",
    "mcp_proxy",
    "supergateway",
    "mcp-bridge",
    "mcp-stdio-to-",
];
/// Their options whose URL is never contacted.
const NAMING_OPTIONS: [&str; 4] = ["--resource", "--baseUrl", "--cors", "--allow-origin"];

impl Command {
    /// The URLs that this command is given to contact, if it is a bridge.
    pub(crate) fn bridged_urls(&self) -> Vec<Url> {
        let Some(bridge) = self.bridge_position() else {
            return Vec::new();
        };
        // The options of a runner, such as its registry, are not the bridge's.
        let runners = Download::within(self);
        let runner = runners
            .first()
            .filter(|runner| runner.command == *self && runner.unknown_option.is_none());
        let start = runner.map_or(bridge, |runner| runner.operand.max(bridge));
        let named = self.values(&NAMING_OPTIONS, start..usize::MAX);
        self.from(start + 1)
            .filter(|(position, _)| named.iter().all(|(at, _)| at != position))
            .filter_map(|(_, word)| url_in(word))
            .filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))
            .collect()
    }

    /// The position of the first word that names a bridge.
    fn bridge_position(&self) -> Option<usize> {
        for (position, word) in self.from(0) {
            if word.contains("fastmcp") && self.is_told_to_run_url(position) {
                return Some(position);
            }
            if !word.starts_with("http") && BRIDGES.iter().any(|bridge| word.contains(bridge)) {
                return Some(position);
            }
        }
        None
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

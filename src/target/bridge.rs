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
        let is_bridge = |(position, word): &(usize, &str)| {
            let runs_url = || {
                self.get(position + 2)
                    .is_some_and(|operand| operand.contains("://"))
            };
            word.contains("fastmcp") && self.get(position + 1) == Some("run") && runs_url()
                || !word.starts_with("http") && BRIDGES.iter().any(|bridge| word.contains(bridge))
        };
        let Some((bridge, _)) = self.from(0).find(is_bridge) else {
            return Vec::new();
        };
        // The options of a runner, such as its registry, are not the bridge's.
        let runners = Download::within(self);
        let runner = runners
            .first()
            .filter(|runner| runner.command == *self && runner.unknown_option.is_none());
        let start = runner.map_or(bridge, |runner| runner.operand.max(bridge));
        let named = self.values(&NAMING_OPTIONS, start..usize::MAX);
        let words = self
            .from(start + 1)
            .filter(|(position, _)| named.iter().all(|(at, _)| at != position));
        let value = |word: &str| match word.split_once('=') {
            Some((option, value)) if option.starts_with('-') => Url::parse(value),
            _ => Url::parse(word),
        };
        let urls = words.filter_map(|(_, word)| value(word).ok());
        urls.filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))
            .collect()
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

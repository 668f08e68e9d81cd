//! What a bridge asks of its URL, and the edits of its arguments that change that.

use url::Url;

use super::{Kind, table::TransportChoice};
use crate::{
    base::{
        Env,
        programs::{self, ProgramKind},
    },
    mcp::HttpTransport,
    target::{Change, Command, Launch, Remote},
};

const TRANSPORT: &str = "--transport";

/// A command that passes its conversation on to one URL.
#[derive(Debug)]
pub(crate) struct Bridge<'a> {
    pub kind: &'static Kind,
    pub url: Url,
    launch: &'a Launch,
    command: Command,
    /// Where its own arguments begin.
    start: usize,
    url_position: usize,
}

impl<'a> Bridge<'a> {
    /// The bridge in `launch`, or in the commands of the scripts that it starts.
    pub(crate) fn of(launch: &'a Launch, in_scripts: &[Command]) -> Option<Self> {
        let mut commands = Command::all(launch)
            .into_iter()
            .chain(in_scripts.iter().cloned());
        commands.find_map(|command| {
            let (kind, start) = command.bridge()?;
            let mut urls = command.urls_from(start);
            let (url_position, url) = urls.find(|(position, url)| {
                url.scheme().starts_with("http") && is_endpoint(&command, *position)
            })?;
            drop(urls);
            Some(Self {
                kind,
                url,
                launch,
                command,
                start,
                url_position,
            })
        })
    }

    /// Whether it runs in a container or on another machine, where its URL may lead elsewhere.
    pub(crate) fn runs_elsewhere(&self) -> bool {
        let program = self.command.name();
        program == "ssh" || programs::kind(&program) == Some(ProgramKind::ContainerEngine)
    }

    /// The URL, as the bridge asks for it.
    pub(crate) fn remote(&self) -> Remote {
        let mut remote = Remote::new(self.url.clone());
        for (name, value) in self.headers() {
            if !self.is_filled_by_shell(&value) {
                remote.set_header(name, &value);
            }
        }
        remote.transport = self.transport();
        remote
    }

    /// Its environment, less the proxy variables if it heeds none.
    pub(crate) fn environment(&self) -> Env {
        let mut env = self.launch.env.clone();
        let heeds_proxies = !self.kind.is_node
            || self.has_option(&["--enable-proxy"])
            || env.contains_key("NODE_USE_ENV_PROXY");
        if !heeds_proxies {
            env.retain(|name, _| !name.to_lowercase().ends_with("_proxy"));
        }
        env
    }

    /// Whether it may send a credential that [`Self::remote`] lacks.
    pub(crate) fn has_unknown_credential(&self) -> bool {
        let headers = self.headers();
        matches!(self.kind.transport, TransportChoice::Unknown)
            || self.has_option(self.kind.own_credential_options)
            || headers
                .iter()
                .any(|(_, value)| self.is_filled_by_shell(value))
    }

    /// Whether it was told to trust other certificates than a check does.
    pub(crate) fn has_own_trust(&self) -> bool {
        let variables = ["NODE_TLS_REJECT_UNAUTHORIZED", "SSL_CERT_FILE"];
        self.has_option(&["--no-verify-ssl", "--verify-ssl"])
            || variables
                .iter()
                .any(|name| self.launch.env.contains_key(*name))
    }

    /// The argument that has the URL.
    pub(crate) fn url_word(&self) -> &str {
        self.command.get(self.url_position).unwrap_or_default()
    }

    /// The first argument that has a header or a token.
    pub(crate) fn credential_word(&self) -> Option<&str> {
        let kind = self.kind;
        let options = [kind.header_options, kind.pair_options, kind.token_options].concat();
        self.values(&options).first().map(|(_, word)| *word)
    }

    /// The arguments that choose `transport`.
    pub(crate) fn words_for(&self, transport: HttpTransport) -> Option<String> {
        match &self.kind.transport {
            TransportChoice::Named { values, .. } => {
                Some(format!("{TRANSPORT} {}", word_for(values, transport)?))
            }
            TransportChoice::UrlOption(options) => Some(word_for(options, transport)?.to_owned()),
            TransportChoice::ByPath | TransportChoice::Unknown => None,
        }
    }

    /// The command with `url`, and with `transport` if one is given.
    pub(crate) fn rerouted(&self, url: &Url, transport: Option<HttpTransport>) -> Option<Change> {
        let mut url_words = vec![self.url_word().to_owned()];
        if *url != self.url {
            url_words = vec![with_value(self.url_word(), url.as_str())];
        }
        let mut edits = Vec::new();
        match (transport, &self.kind.transport) {
            (None, _) | (_, TransportChoice::ByPath) => {}
            (Some(transport), TransportChoice::Named { values, .. }) => {
                let value = word_for(values, transport)?;
                match self.values(&[TRANSPORT]).last() {
                    Some((position, _)) => {
                        let word = with_value(self.command.get(*position)?, value);
                        edits.push((*position, vec![word]));
                    }
                    None => url_words.extend([TRANSPORT, value].map(String::from)),
                }
            }
            (Some(transport), TransportChoice::UrlOption(options)) => {
                let option = word_for(options, transport)?;
                if self.url_word().starts_with('-') {
                    url_words = vec![format!("{option}={url}")];
                } else {
                    edits.push((self.url_position - 1, vec![option.to_owned()]));
                }
            }
            (Some(_), TransportChoice::Unknown) => return None,
        }
        edits.push((self.url_position, url_words));
        self.change(edits)
    }

    /// The command with `words` after its last argument.
    pub(crate) fn with_words(&self, words: &[&str]) -> Option<Change> {
        let (last, _) = self.command.from(self.start).last()?;
        self.change(vec![self.command.insertion(last, words)])
    }

    pub(crate) fn has_option(&self, options: &[&str]) -> bool {
        let mut words = self.command.from(self.start);
        words.any(|(_, word)| options.contains(&word.split('=').next().unwrap_or(word)))
    }

    fn change(&self, edits: Vec<(usize, Vec<String>)>) -> Option<Change> {
        let is_editable = self.command.is_editable();
        is_editable.then(|| self.command.change(self.launch, edits))
    }

    fn values(&self, options: &[&str]) -> Vec<(usize, &str)> {
        self.command.values(options, self.start..usize::MAX)
    }

    fn headers(&self) -> Vec<(&str, String)> {
        let mut headers = Vec::new();
        for (_, line) in self.values(self.kind.header_options) {
            if let Some((name, value)) = line.split_once(':') {
                headers.push((name.trim(), self.expanded(value.trim())));
            }
        }
        for (position, name) in self.values(self.kind.pair_options) {
            let value = self.command.get(position + 1);
            headers.extend(value.map(|value| (name, value.to_owned())));
        }
        let given = self.values(self.kind.token_options);
        let variable = self.kind.token_variable;
        let from_env = variable.and_then(|name| self.launch.env.get(name));
        let token = given.last().map(|(_, token)| *token);
        if let Some(token) = token.or(from_env.map(String::as_str))
            && !token.is_empty()
        {
            headers.push(("Authorization", format!("Bearer {token}")));
        }
        headers
    }

    fn expanded(&self, value: &str) -> String {
        if !self.kind.expands_headers {
            return value.to_owned();
        }
        let mut parts = value.split("${");
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let filled = part
                .split_once('}')
                .and_then(|(name, rest)| Some(format!("{}{rest}", self.launch.env.get(name)?)));
            expanded += &filled.unwrap_or_else(|| format!("${{{part}"));
        }
        expanded
    }

    /// Whether a shell or a wrapper around the bridge may turn `value` into another.
    fn is_filled_by_shell(&self, value: &str) -> bool {
        !self.command.is_direct() && value.contains(['$', '%', '`'])
    }

    /// `None` if it tries both.
    fn transport(&self) -> Option<HttpTransport> {
        match &self.kind.transport {
            TransportChoice::Named { values, default } => match self.values(&[TRANSPORT]).last() {
                Some((_, word)) => transport_for(values, word),
                None => *default,
            },
            TransportChoice::UrlOption(options) => {
                transport_for(options, option_of(&self.command, self.url_position)?)
            }
            TransportChoice::ByPath if self.url.path().split('/').any(|part| part == "sse") => {
                Some(HttpTransport::OldSse)
            }
            TransportChoice::ByPath => Some(HttpTransport::Streamable),
            TransportChoice::Unknown => None,
        }
    }
}

/// False for the URL of a token endpoint or the like.
fn is_endpoint(command: &Command, position: usize) -> bool {
    let option = option_of(command, position).unwrap_or_default();
    !["token", "auth", "metadata", "proxy-url"]
        .iter()
        .any(|word| option.contains(word))
}

/// The option in or before the word at `position`.
fn option_of(command: &Command, position: usize) -> Option<&str> {
    let words = [command.get(position), command.get(position.checked_sub(1)?)];
    let option = words.into_iter().flatten().find(|it| it.starts_with('-'))?;
    option.split('=').next()
}

/// `word`, which is `VALUE` or `--option=VALUE`, with another value.
fn with_value(word: &str, value: &str) -> String {
    match word.split_once('=') {
        Some((option, _)) if option.starts_with('-') => format!("{option}={value}"),
        _ => value.to_owned(),
    }
}

fn word_for(
    words: &[(HttpTransport, &'static str)],
    wanted: HttpTransport,
) -> Option<&'static str> {
    let (_, word) = words.iter().find(|(transport, _)| *transport == wanted)?;
    Some(word)
}

fn transport_for(words: &[(HttpTransport, &str)], given: &str) -> Option<HttpTransport> {
    let (transport, _) = words.iter().find(|(_, word)| *word == given)?;
    Some(*transport)
}

#[cfg(test)]
mod tests {
    use HttpTransport::{OldSse, Streamable};

    use super::*;
    use crate::target::command::tests::launch;

    #[test]
    fn each_bridge_has_its_own_headers_and_transport() {
        for (line, headers, transport) in [
            (
                "npx -y mcp-remote http://a.test --header X-Key:${KEY}-${NONE} --transport sse-only",
                "X-Key=k-${NONE}",
                Some(OldSse),
            ),
            ("mcp-remote http://a.test --transport sse-first", "", None),
            (
                "uvx mcp-proxy --token-url http://b.test -H X-Key k http://a.test",
                "X-Key=k",
                Some(OldSse),
            ),
            (
                "npx supergateway --streamableHttp=http://a.test --oauth2Bearer t",
                "Authorization=Bearer t",
                Some(Streamable),
            ),
            ("fastmcp run http://a.test/sse/", "", Some(OldSse)),
        ] {
            let mut launch = launch(line);
            launch.declare("KEY", "k");
            let remote = Bridge::of(&launch, &[]).unwrap().remote();
            let sent = remote.headers.iter().map(|(k, v)| format!("{k}={v}"));
            assert_eq!(remote.url.host_str(), Some("a.test"), "{line}");
            assert_eq!(sent.collect::<String>(), headers, "{line}");
            assert_eq!(remote.transport, transport, "{line}");
        }
    }

    #[test]
    fn a_new_route_is_written_in_the_bridges_own_options() {
        for (line, expected) in [
            (
                "mcp-remote http://a.test/sse --transport sse-only",
                "http://a.test/mcp --transport http-only",
            ),
            (
                "mcp-proxy http://a.test/sse",
                "http://a.test/mcp --transport streamablehttp",
            ),
            (
                "supergateway --sse http://a.test/sse",
                "--streamableHttp http://a.test/mcp",
            ),
            (
                "supergateway --sse=http://a.test/sse",
                "--streamableHttp=http://a.test/mcp",
            ),
        ] {
            let launch = launch(line);
            let url = "http://a.test/mcp".parse().unwrap();
            let bridge = Bridge::of(&launch, &[]).unwrap();
            let Some(Change::Command { args, .. }) = bridge.rerouted(&url, Some(Streamable)) else {
                panic!("no change for {line}");
            };
            assert_eq!(args.join(" "), expected);
        }
    }
}

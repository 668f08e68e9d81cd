//! Which proxy the environment names for a URL.

use http::{HeaderValue, Uri};
use hyper_util::client::proxy::matcher::Matcher;
use url::Url;

use crate::{base::Env, clients::Proxies, evidence::http::Proxy};

/// The proxy variables that are set.
#[derive(Clone, Debug)]
pub(crate) struct ProxySettings {
    http: Option<(&'static str, String)>,
    https: Option<(&'static str, String)>,
    exempt: String,
}

/// A proxy that a request has to go through.
#[derive(Clone, Debug)]
pub(crate) struct Hop {
    pub proxy: Proxy,
    /// `None` if it is not an HTTP proxy.
    pub url: Option<Url>,
    pub authorization: Option<HeaderValue>,
}

impl ProxySettings {
    pub(crate) fn new(env: &Env, proxies: Proxies) -> Self {
        let exempt = first_set(env, &["no_proxy", "NO_PROXY"]);
        let variables = match proxies.with_exemptions {
            Some(variables) if exempt.is_some() => variables,
            _ => proxies.usually,
        };
        let mut exempt = exempt.map(|(_, hosts)| hosts).unwrap_or_default();
        if proxies.exempts_loopback {
            exempt.push_str(",localhost,127.0.0.1,::1");
        }
        Self {
            http: first_set(env, variables.http),
            https: first_set(env, variables.https),
            exempt,
        }
    }

    pub(crate) fn hop(&self, url: &Url) -> Option<Hop> {
        let (variable, value) = if url.scheme() == "https" {
            self.https.as_ref()?
        } else {
            self.http.as_ref()?
        };
        if self.exempts(url) {
            return None;
        }
        let parsed = if value.contains("://") {
            Url::parse(value).ok()
        } else {
            Url::parse(&format!("http://{value}")).ok()
        };
        let authorization = parsed
            .as_ref()
            .and_then(super::headers::basic_authorization);
        let address = parsed.as_ref().map(|url| {
            format!(
                "{}://{}",
                url.scheme(),
                &url[url::Position::BeforeHost..url::Position::AfterPort]
            )
        });
        let proxy = Proxy {
            variable,
            address: address.unwrap_or_default(),
            has_credential: authorization.is_some(),
        };
        Some(Hop {
            proxy,
            url: parsed.filter(|url| matches!(url.scheme(), "http" | "https")),
            authorization,
        })
    }

    fn exempts(&self, url: &Url) -> bool {
        // The matcher knows names, addresses and networks, but not `*.name`, `[address]` or
        // `name:port`.
        let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
        let entries = self.exempt.split([',', ' ']).map(|entry| {
            let entry = entry.strip_suffix(&port).unwrap_or(entry);
            entry
                .strip_prefix("*.")
                .unwrap_or(entry)
                .trim_matches(['[', ']'])
        });
        let matcher = Matcher::builder()
            .all("http://proxy")
            .no(entries.collect::<Vec<_>>().join(","))
            .build_lossy();
        url.origin()
            .ascii_serialization()
            .parse::<Uri>()
            .is_ok_and(|uri| matcher.intercept(&uri).is_none())
    }
}

/// The first of these variables that is not blank, with its value.
fn first_set(env: &Env, names: &[&'static str]) -> Option<(&'static str, String)> {
    for &name in names {
        let value = env.get(name).map_or("", |value| value.trim());
        if !value.is_empty() {
            return Some((name, value.to_owned()));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable(env: &[(&str, &str)], url: &str) -> Option<&'static str> {
        let env = env
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect();
        ProxySettings::new(&env, Proxies::USUAL)
            .hop(&url.parse().unwrap())
            .map(|hop| hop.proxy.variable)
    }

    #[test]
    fn the_scheme_and_the_letter_case_choose_the_variable() {
        let env = [
            ("http_proxy", "a:1"),
            ("HTTP_PROXY", "b:1"),
            ("https_proxy", ""),
            ("ALL_PROXY", "c:1"),
        ];
        assert_eq!(variable(&env, "http://x.test"), Some("http_proxy"));
        assert_eq!(variable(&env, "https://x.test"), Some("ALL_PROXY"));
        assert_eq!(variable(&env[..2], "https://x.test"), None);
    }

    #[test]
    fn no_proxy_takes_the_usual_forms() {
        let cases = [
            ("*", "http://127.0.0.1", true),
            ("a.test, .corp.test", "http://mcp.corp.test", true),
            ("*.corp.test", "http://mcp.corp.test", true),
            ("corp.test", "http://notcorp.test", false),
            ("localhost:3000", "http://localhost:3000", true),
            ("localhost:3000", "http://localhost:3001", false),
            ("localhost", "http://127.0.0.1", false),
            ("127.0.0.0/8", "http://127.0.0.1", true),
            ("[::1]", "http://[::1]:3000", true),
        ];
        for (hosts, url, is_exempt) in cases {
            assert_eq!(
                variable(&[("HTTP_PROXY", "p:1"), ("NO_PROXY", hosts)], url).is_none(),
                is_exempt,
                "{hosts} {url}"
            );
        }
    }
}

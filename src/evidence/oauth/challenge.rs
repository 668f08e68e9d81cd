//! The `WWW-Authenticate` header.

use std::sync::LazyLock;

use http::HeaderMap;
use regex_lite::Regex;

/// One way of authenticating that the server offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Challenge {
    pub scheme: String,
    params: Vec<(String, String)>,
}

impl Challenge {
    /// The `Bearer` challenge among the headers of this name, or else the first of any scheme.
    pub(crate) fn read(headers: &HeaderMap, name: &str) -> Option<Self> {
        let values = headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()));
        values
            .flat_map(|value| Self::parse(&value))
            .min_by_key(|challenge| !challenge.is_bearer())
    }

    /// As lenient as MCP clients are: they accept a URL without quotes, and parameters without
    /// commas.
    fn parse(text: &str) -> Vec<Self> {
        static ITEM: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r#"([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?"#).ok()
        });
        let mut challenges: Vec<Self> = Vec::new();
        for item in ITEM.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            let name = item[1].to_owned();
            // A name with no value, quoted or bare, is a scheme and begins a challenge.
            let Some(value) = item.get(2).or(item.get(3)) else {
                challenges.push(Self {
                    scheme: name,
                    params: Vec::new(),
                });
                continue;
            };
            if let Some(challenge) = challenges.last_mut() {
                challenge.params.push((name, unescape(value.as_str())));
            }
        }
        challenges
    }

    pub(crate) fn is_bearer(&self) -> bool {
        self.scheme.eq_ignore_ascii_case("bearer")
    }

    pub(crate) fn param(&self, name: &str) -> Option<&str> {
        let named = self
            .params
            .iter()
            .find(|(other, value)| other.eq_ignore_ascii_case(name) && !value.is_empty());
        named.map(|(_, value)| value.as_str())
    }
}

fn unescape(quoted: &str) -> String {
    let mut text = String::new();
    let mut chars = quoted.chars();
    while let Some(character) = chars.next() {
        if character == '\\' {
            text.extend(chars.next());
        } else {
            text.push(character);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_bearer_challenge_however_it_is_written() {
        for text in [
            r#"Bearer scope="a b", resource_metadata="https://x.test/m""#,
            r#"bearer resource_metadata=https://x.test/m,scope="a b""#,
            r#"Bearer realm="say \"scope=no\", twice" scope="a b" resource_metadata="https:\/\/x.test/m""#,
            r#"Basic realm="r", scope="other", Bearer Scope = "a b", resource_metadata="https://x.test/m", DPoP"#,
        ] {
            let headers =
                HeaderMap::from_iter([(http::header::WWW_AUTHENTICATE, text.parse().unwrap())]);
            let challenge = Challenge::read(&headers, "www-authenticate").unwrap();
            assert!(challenge.is_bearer(), "{text}");
            assert_eq!(challenge.param("scope"), Some("a b"), "{text}");
            assert_eq!(
                challenge.param("resource_metadata"),
                Some("https://x.test/m"),
                "{text}"
            );
        }
    }
}

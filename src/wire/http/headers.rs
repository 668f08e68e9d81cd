//! MCP messages as HTTP requests, with the headers that each era asks for.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    HeaderValue, Method,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE},
};
use url::Url;

use super::Request;
use crate::{
    clients::Web,
    evidence::http::{ConnectionFault, EVENT_STREAM, JSON, SESSION_HEADER, VERSION_HEADER},
    mcp::{self, Era, Message, json::Members},
    target::{Remote, Target},
};

const JSON_OR_STREAM: HeaderValue = HeaderValue::from_static("application/json, text/event-stream");

/// Where one client's requests go, and what it repeats in each.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub url: Url,
    /// The user's headers. They override ours, as they do in clients.
    pub given: Vec<(String, String)>,
    pub session: Option<HeaderValue>,
    /// The version that `initialize` agreed.
    pub version: Option<String>,
    basic: Option<HeaderValue>,
    /// The client whose headers are sent.
    web: &'static Web,
}

impl Channel {
    /// With the headers of the target's client. `None` unless the target is a URL.
    pub(crate) fn of(target: &Target) -> Option<Self> {
        let remote = target.remote()?;
        let web = target.client.map_or(&Web::UNKNOWN, |client| &client.web);
        let mut channel = Self {
            web,
            ..Self::new(remote)
        };
        // The client ignores these in an entry. Whoever types one wants it sent.
        channel.given.retain(|(name, _)| {
            let is_it = |other: &str| other.eq_ignore_ascii_case(name);
            !web.library.overrides.iter().any(|own| is_it(own))
                || remote.typed_headers.iter().any(|typed| is_it(typed))
        });
        Some(channel)
    }

    pub(crate) fn new(remote: &Remote) -> Self {
        Self {
            basic: basic_authorization(&remote.url),
            url: remote.url.clone(),
            given: remote.headers.clone(),
            session: None,
            version: None,
            web: &Web::UNKNOWN,
        }
    }

    /// `mirrored` has the names and plain values of a call's `Mcp-Param-*` headers.
    pub(crate) fn post(
        &self,
        message: &Message,
        mirrored: &[(String, String)],
    ) -> Result<Request, ConnectionFault> {
        let mut request = self.request(Method::POST)?;
        request.body = message.text().to_owned().into();
        request.is_repeatable = message.method() != Some(mcp::TOOLS_CALL);
        let headers = &mut request.headers;
        headers.insert(CONTENT_TYPE, const { HeaderValue::from_static(JSON) });
        headers.insert(ACCEPT, JSON_OR_STREAM);
        match message.method() {
            Some(method) if message.era() == Era::Modern => {
                mirror(&mut request, method, message, mirrored)?
            }
            Some(mcp::INITIALIZE) => {}
            _ => self.add_session(&mut request)?,
        }
        self.add_given(request)
    }

    /// The request for a stream of events.
    pub(crate) fn get(&self) -> Result<Request, ConnectionFault> {
        let mut request = self.request(Method::GET)?;
        request.set_header("accept", EVENT_STREAM)?;
        self.add_session(&mut request)?;
        self.add_given(request)
    }

    fn request(&self, verb: Method) -> Result<Request, ConnectionFault> {
        let mut request = Request::new(verb, self.url.clone());
        if let Some(user_agent) = self.web.user_agent {
            request.set_header("user-agent", user_agent)?;
        }
        for (name, value) in self.web.library.sends {
            request.set_header(name, value)?;
        }
        Ok(request)
    }

    fn add_session(&self, request: &mut Request) -> Result<(), ConnectionFault> {
        if let Some(session) = &self.session {
            request.headers.insert(SESSION_HEADER, session.clone());
        }
        if let Some(version) = &self.version {
            request.set_header(VERSION_HEADER, version)?;
        }
        Ok(())
    }

    fn add_given(&self, mut request: Request) -> Result<Request, ConnectionFault> {
        if let Some(basic) = &self.basic {
            request.headers.append(AUTHORIZATION, basic.clone());
        }
        for (name, value) in &self.given {
            // Only the body can say how long it is.
            let frames_body = name.eq_ignore_ascii_case("content-length")
                || name.eq_ignore_ascii_case("transfer-encoding");
            if frames_body {
                continue;
            }
            if let Err(fault) = request.set_header(name, value)
                && !self.web.library.skips_invalid_headers
            {
                return Err(fault);
            }
        }
        Ok(request)
    }
}

/// Repeats parts of a modern request in headers, for gateways that do not read bodies.
fn mirror(
    request: &mut Request,
    method: &str,
    message: &Message,
    mirrored: &[(String, String)],
) -> Result<(), ConnectionFault> {
    let params = message.params();
    if let Some(version) = params.at("_meta").at(mcp::META_VERSION).as_str() {
        request.set_header(VERSION_HEADER, version)?;
    }
    request.set_header("mcp-method", method)?;
    let name = match method {
        mcp::TOOLS_CALL | "prompts/get" => params.at("name").as_str(),
        "resources/read" => params["uri"].as_str(),
        "tasks/get" | "tasks/update" | "tasks/cancel" => params["taskId"].as_str(),
        _ => None,
    };
    if let Some(name) = name {
        request.set_header("mcp-name", &wrap(name))?;
    }
    for (name, value) in mirrored {
        let name = name.strip_prefix("Mcp-Param-").unwrap_or(name);
        request.set_header(&format!("mcp-param-{name}"), &wrap(value))?;
    }
    Ok(())
}

/// A value as `Mcp-Name` and `Mcp-Param-*` carry it: in base64, if a header would not keep it
/// intact.
pub(crate) fn wrap(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && value.trim() == value;
    let looks_wrapped = value.starts_with("=?base64?") && value.ends_with("?=");
    if is_plain && !looks_wrapped {
        value.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
    }
}

/// The header value for the user name and password in a URL.
pub(crate) fn basic_authorization(url: &Url) -> Option<HeaderValue> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    if pair == ":" {
        return None;
    }
    let decoded: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
    HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(decoded))).ok()
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn only_what_a_header_would_damage_is_wrapped() {
        assert_eq!(wrap("New York"), "New York");
        assert_eq!(wrap("Zürich"), "=?base64?WsO8cmljaA==?=");
        for value in [" padded", "two\nlines", "=?base64?eA==?="] {
            assert_ne!(wrap(value), value);
        }
    }
}

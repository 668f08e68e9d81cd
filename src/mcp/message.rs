//! One JSON-RPC message, read raw: nothing is repaired, and nothing is assumed about its shape.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{
    Era, META_VERSION, Tool, json::Members, shape::Breaches, spec, surrogates, tool::Page,
};
use crate::base::limits::{self, Limit};

/// A JSON object that claims to be a JSON-RPC message. Cloning is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Message(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    /// The text, with `[]` in place of `result.tools`.
    envelope: String,
    json: Value,
    /// Where that `[]` stands, and the tools that belong there.
    tools: Option<(usize, Arc<Page>)>,
    /// The two put together again, which is rarely needed.
    whole: OnceLock<String>,
    breaches: OnceLock<Breaches>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ParseError {
    #[error("{0}")]
    NotJson(#[from] serde_json::Error),
    #[error("it is JSON, but not a JSON-RPC message")]
    NotRpc,
    #[error("{0}")]
    Exceeds(Limit),
}

impl Message {
    pub(crate) fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let repeated = Page::repeated_in(text);
        // A page was held to the limits when it first came.
        let unscanned = match &repeated {
            Some((_, span)) => Cow::Owned(without_page(text, span)),
            None => Cow::Borrowed(text),
        };
        if let Some(limit) = exceeded(&unscanned) {
            // Only JSON can be past a limit: a log line full of brackets is merely not JSON.
            serde_json::from_str::<IgnoredAny>(text)?;
            return Err(ParseError::Exceeds(limit));
        }
        let (envelope, tools) = match repeated.or_else(|| Page::in_message(text)) {
            Some((page, span)) => (without_page(text, &span), Some((span.start, page))),
            None => (text.to_owned(), None),
        };
        let json = parse_value(&envelope)?;
        if !is_rpc(&json) {
            return Err(ParseError::NotRpc);
        }
        Ok(Self(Arc::new(Parsed {
            envelope,
            json,
            tools,
            whole: OnceLock::new(),
            breaches: OnceLock::new(),
        })))
    }

    /// A message of our own making.
    pub(crate) fn from_json(json: Value) -> Self {
        let text = serde_json::to_string(&json).unwrap_or_default();
        // Only a result can hold tools, which parsing sets apart.
        if json.member("result").is_none() {
            return Self::unchecked(text, json);
        }
        Self::parse(&text).unwrap_or_else(|_| Self::unchecked(text, json))
    }

    /// Text of our own making, which is sent as it is even if it is not one JSON-RPC message, or no
    /// JSON at all.
    pub(crate) fn verbatim(text: &str) -> Self {
        Self::parse(text).unwrap_or_else(|_| {
            Self::unchecked(
                text.to_owned(),
                serde_json::from_str(text).unwrap_or_default(),
            )
        })
    }

    fn unchecked(envelope: String, json: Value) -> Self {
        Self(Arc::new(Parsed {
            envelope,
            json,
            tools: None,
            whole: OnceLock::new(),
            breaches: OnceLock::new(),
        }))
    }

    /// The message as it was on the wire.
    pub(crate) fn text(&self) -> &str {
        let Parsed {
            envelope,
            tools,
            whole,
            ..
        } = &*self.0;
        let Some((at, page)) = tools else {
            return envelope;
        };
        whole.get_or_init(|| [&envelope[..*at], &page.text, &envelope[at + "[]".len()..]].concat())
    }

    /// About how many bytes of memory it takes. A parsed value can take forty times as many as its
    /// text.
    pub(crate) fn footprint(&self) -> usize {
        let text =
            self.0.envelope.len() + self.0.tools.as_ref().map_or(0, |(_, page)| page.text.len());
        text + count_values(self.json()) * size_of::<Value>() + size_of_val(self.tools())
    }

    /// The message's members. `result.tools` is empty here: see [`Self::tools`].
    pub(crate) fn json(&self) -> &Value {
        &self.0.json
    }

    /// The entries of `result.tools`.
    pub(crate) fn tools(&self) -> &[Tool] {
        self.0.tools.as_ref().map_or(&[], |(_, page)| &page.tools)
    }

    pub(crate) fn id(&self) -> Option<&Value> {
        self.json().member("id")
    }

    pub(crate) fn method(&self) -> Option<&str> {
        self.json().at("method").as_str()
    }

    /// Null when there are none.
    pub(crate) fn params(&self) -> &Value {
        self.json().at("params")
    }

    pub(crate) fn result(&self) -> Option<&Value> {
        self.json()
            .member("result")
            .filter(|result| !result.is_null() || self.error().is_none())
    }

    /// The result with its tools, which [`Self::result`] leaves out.
    pub(crate) fn whole_result(&self) -> Option<Cow<'_, Value>> {
        let mut result = Cow::Borrowed(self.result()?);
        if !self.tools().is_empty() {
            let tools = self.tools().iter().map(|tool| tool.json().clone());
            result.to_mut()["tools"] = tools.collect();
        }
        Some(result)
    }

    /// How the result differs from what a request with `method` must get in `era`. A reply answers
    /// one request, so this is worked out once, however often the rules run.
    pub(crate) fn breaches(&self, method: &str, era: Era) -> &Breaches {
        self.0.breaches.get_or_init(|| {
            let Some(result) = self.result() else {
                return Breaches::default();
            };
            let mut breaches = spec::of_result(method, era, result);
            let tools = self.0.tools.as_ref().map_or("", |(_, page)| &page.text);
            breaches
                .extend(surrogates::breach(&self.0.envelope).or_else(|| surrogates::breach(tools)));
            breaches
        })
    }

    pub(crate) fn error(&self) -> Option<&Value> {
        self.json().member("error").filter(|error| !error.is_null())
    }

    pub(crate) fn error_code(&self) -> Option<i64> {
        self.error()?["code"].as_i64()
    }

    /// The error as one line, such as `-32601 Method not found`.
    pub(crate) fn error_text(&self) -> Option<String> {
        let error = self.error()?;
        let Some(message) = error.at("message").as_str() else {
            return Some(error.to_string());
        };
        let text = match error.at("data") {
            Value::Null => format!("{} {message}", error.at("code")),
            Value::String(data) => format!("{} {message} {data}", error.at("code"))
                .trim_end()
                .to_owned(),
            data => format!("{} {message} {data}", error.at("code")),
        };
        Some(text)
    }

    pub(crate) fn is_response(&self) -> bool {
        self.method().is_none() || self.result().is_some() || self.error().is_some()
    }

    pub(crate) fn is_request(&self) -> bool {
        !self.is_response() && self.id().is_some()
    }

    pub(crate) fn is_notification(&self) -> bool {
        !self.is_response() && self.id().is_none()
    }

    /// Whether this is a response with the id of `request`.
    pub(crate) fn answers(&self, request: &Self) -> bool {
        self.is_response() && (self.id() == request.id() || self.id_key() == request.id_key())
    }

    /// The cursor of the page after this one.
    pub(crate) fn next_cursor(&self) -> Option<&str> {
        self.result()?["nextCursor"].as_str()
    }

    /// The era that a request belongs to.
    pub(crate) fn era(&self) -> Era {
        let is_modern = self.params().at("_meta").member(META_VERSION).is_some()
            || self.method() == Some(super::DISCOVER);
        if is_modern { Era::Modern } else { Era::Legacy }
    }

    /// The id as text, so that `1` and `"1"` pair up. Rules compare the ids themselves.
    pub(crate) fn id_key(&self) -> Option<Cow<'_, str>> {
        match self.id()? {
            Value::Null => None,
            Value::String(id) => Some(id.into()),
            Value::Number(id) if let Some(id) = id.as_i64() => Some(id.to_string().into()),
            Value::Number(id) => Some(id.to_string().trim_end_matches(".0").to_owned().into()),
            id => Some(id.to_string().into()),
        }
    }
}

fn without_page(text: &str, page: &Range<usize>) -> String {
    [&text[..page.start], "[]", &text[page.end..]].concat()
}

/// A structured log line may well have an `error` or a `method`, but it has no `id` beside a
/// reply's members.
fn is_rpc(json: &Value) -> bool {
    if json.member("jsonrpc").is_some() {
        return true;
    }
    json.member("id").is_some()
        && (json.member("result").is_some() || json.at("error").member("code").is_some())
}

/// Parses text whose depth has been checked. Half of a character is legal in JSON, but not in a
/// `String`, so it is replaced in the value, and reported by [`Message::breaches`].
pub(crate) fn parse_value(text: &str) -> serde_json::Result<Value> {
    parse_deep(text).or_else(|error| parse_deep(&surrogates::replaced(text).ok_or(error)?))
}

/// Serde's own limit on depth is one level short of ours.
fn parse_deep(text: &str) -> serde_json::Result<Value> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let value = Value::deserialize(&mut parser)?;
    parser.end().map(|()| value)
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        _ => 0,
    }
}

/// The limit that parsing `text` would pass, found without parsing it.
fn exceeded(text: &str) -> Option<Limit> {
    let mut depth = 0_usize;
    let mut values = 0_usize;
    let mut rest = text.as_bytes();
    while let Some((byte, after)) = rest.split_first() {
        rest = after;
        match byte {
            b'"' => rest = after_string(rest),
            b'{' | b'[' if depth == limits::JSON_DEPTH => return Some(Limit::JsonDepth),
            b'{' | b'[' => {
                depth += 1;
                values += 1;
            }
            b',' => values += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    if values > limits::MESSAGE_VALUES {
        return Some(Limit::MessageValues);
    }
    None
}

/// What follows the string whose content `rest` begins with.
fn after_string(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = match rest {
            [] => return rest,
            [b'"', after @ ..] => return after,
            [b'\\', _, after @ ..] | [_, after @ ..] => after,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_came_before_is_taken_only_where_the_tools_stand() {
        let reply = |members: &str| {
            let members = members.replace("PAGE", r#"[{"name":"a"}]"#);
            Message::parse(&format!(r#"{{"id":1,"result":{{{members}}}}}"#))
        };
        let first = reply(r#""tools":PAGE"#).unwrap();
        let again = reply(r#""tools":PAGE,"nextCursor":"2""#).unwrap();
        assert!(std::ptr::eq(first.tools(), again.tools()));
        assert_eq!(again.next_cursor(), Some("2"));

        assert!(reply(r#""prompts":PAGE"#).unwrap().tools().is_empty());
        let replaced = reply(r#""tools":PAGE,"tools":[{"name":"b"}]"#).unwrap();
        assert_eq!(replaced.tools()[0].name(), "b");
        assert!(reply(r#""tools":PAGE,"#).is_err());
        let deep = format!(r#""tools":PAGE,"x":{}{}"#, "[".repeat(200), "]".repeat(200));
        assert!(matches!(reply(&deep), Err(ParseError::Exceeds(_))));
    }
}

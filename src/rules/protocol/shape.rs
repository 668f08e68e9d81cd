//! The members that each kind of result must have.

use serde_json::Value;

use crate::{
    base::{Layer, wording},
    evidence::{Answer, Exchange, Source},
    mcp::{self, Era},
    rules::{Finding, Findings, View},
};

rules! {
    /// A result lacks a member that its revision requires, or has one of the wrong type. Clients
    /// validate each result and discard the whole of it, so the server looks connected and has no
    /// tools.
    ///
    /// After an SDK upgrade, hand-written handlers often keep the old shape. 2026-07-28 requires
    /// `resultType` on every result, and `ttlMs` and `cacheScope` on `server/discover` and on each
    /// list.
    RESULT_SHAPE = "result-shape", Protocol, "A result has the wrong shape", spec!("schema"),
        owner: Server, supersedes: [call::result::RULES];
}

/// A member that is wrong, and what to write instead.
#[derive(Debug)]
pub(crate) struct ShapeFault {
    pub found: String,
    pub fix: String,
}

/// What a member must be: its description in a fix, and its test.
type MemberKind = (&'static str, fn(&Value) -> bool);

const STRING: MemberKind = ("a string", Value::is_string);
const OBJECT: MemberKind = ("an object", Value::is_object);
const ARRAY: MemberKind = ("an array", Value::is_array);
const BOOLEAN: MemberKind = ("true or false", Value::is_boolean);
const SERVER_INFO: MemberKind = ("an object with a `name` and a `version`", Value::is_object);
const TTL: MemberKind = ("a whole number such as 0", |ttl| {
    ttl.as_f64().is_some_and(|ttl| ttl.fract() == 0.0)
});
const SCOPE: MemberKind = ("\"private\" or \"public\"", |scope| {
    scope == "private" || scope == "public"
});
const RESULT_TYPE: MemberKind = ("\"complete\"", |kind| {
    ["complete", "input_required", "task"]
        .iter()
        .any(|known| kind == known)
});
const ROLES: MemberKind = ("a list of \"user\" and \"assistant\"", |roles| {
    roles.as_array().is_some_and(|roles| {
        roles
            .iter()
            .all(|role| role == "user" || role == "assistant")
    })
});

/// Each type of content block, and the strings that it needs.
const BLOCKS: [(&str, &[&str]); 5] = [
    ("text", &["text"]),
    ("image", &["data", "mimeType"]),
    ("audio", &["data", "mimeType"]),
    ("resource_link", &["uri", "name"]),
    ("resource", &[]),
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    for exchange in view.exchanges() {
        // A log shortens messages.
        if exchange.run.source == Source::Log || !is_judged(exchange, view) {
            continue;
        }
        let faults = faults(exchange);
        if !faults.is_empty() {
            return found.push(wrong_shape(exchange, &faults));
        }
    }
}

fn wrong_shape(exchange: &Exchange, faults: &[ShapeFault]) -> Finding {
    let method = exchange.method();
    let era = exchange.request.era();
    let layer = match method {
        mcp::TOOLS_CALL => Layer::Call,
        _ => Layer::Protocol,
    };
    let who = if era == Era::Modern {
        "2026-07-28 clients"
    } else {
        "clients"
    };
    let finding = RESULT_SHAPE
        .error(format!(
            "the result of {method} has a shape that {who} refuse"
        ))
        .evidence_lines(faults.iter().take(4).map(|fault| fault.found.clone()))
        .fix(format!(
            "In the result of {method}, {}",
            wording::list(faults.iter().map(|fault| &fault.fix))
        ));
    finding.in_layer(layer)
}

/// A lax server of one era may answer the other's handshake with anything. That result is not its
/// own.
fn is_judged(exchange: &Exchange, view: &View) -> bool {
    match exchange.method() {
        mcp::DISCOVER => {
            has_any(exchange, &["supportedVersions", "resultType"]) && !is_legacy_offer(exchange)
        }
        mcp::INITIALIZE => {
            has_any(exchange, &["protocolVersion"])
                || view.revision_in(Era::Modern).is_none()
                    && has_any(exchange, &["serverInfo", "capabilities"])
        }
        _ => exchange.request.era() == Era::Legacy || view.revision_in(Era::Modern).is_some(),
    }
}

/// Whether the result has one of `members`.
fn has_any(exchange: &Exchange, members: &[&str]) -> bool {
    let Some(result) = exchange.result() else {
        return false;
    };
    members.iter().any(|member| result.get(member).is_some())
}

fn is_legacy_offer(exchange: &Exchange) -> bool {
    let answer = Answer::read(Era::Modern, exchange.reply);
    matches!(answer, Answer::Offered(_))
}

/// What is wrong with the result of an exchange, for the era of its request.
pub(crate) fn faults(exchange: &Exchange) -> Vec<ShapeFault> {
    let Some(result) = exchange.result() else {
        return Vec::new();
    };
    let mut shape = Shape::default();
    if !shape.value("the result", Some(result), OBJECT) {
        return shape.faults;
    }
    let method = exchange.method();
    let era = exchange.request.era();
    let is_modern = era == Era::Modern;
    let list = mcp::List::of(method);
    if is_modern {
        shape.require(result, "", "resultType", RESULT_TYPE);
    }
    if is_modern && (list.is_some() || method == mcp::DISCOVER) {
        shape.require(result, "", "ttlMs", TTL);
        shape.require(result, "", "cacheScope", SCOPE);
    }
    match (method, list) {
        (mcp::INITIALIZE | mcp::DISCOVER, _) => shape.handshake(result, era),
        (mcp::TOOLS_CALL, _) if is_complete(result) => shape.call(result),
        (_, Some(mcp::List { member, needs, .. })) => {
            shape.require(result, "", member, ARRAY);
            shape.allow(result, "", "nextCursor", STRING);
            for (index, entry) in entries(&result[member]) {
                for need in needs.iter() {
                    shape.require(entry, &format!("{member}[{index}]."), need, STRING);
                }
            }
        }
        _ => {}
    }
    shape.faults
}

fn is_complete(result: &Value) -> bool {
    let kind = result.get("resultType");
    kind.is_none_or(|kind| kind == "complete")
}

fn entries(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

#[derive(Default)]
struct Shape {
    faults: Vec<ShapeFault>,
}

impl Shape {
    fn handshake(&mut self, result: &Value, era: Era) {
        self.require(result, "", "capabilities", OBJECT);
        for name in [
            "tools",
            "resources",
            "prompts",
            "logging",
            "completions",
            "experimental",
        ] {
            self.allow(&result["capabilities"], "capabilities.", name, OBJECT);
        }
        self.allow(result, "", "instructions", STRING);
        if era == Era::Modern {
            return self.require(result, "", "supportedVersions", ARRAY);
        }
        self.require(result, "", "protocolVersion", STRING);
        if self.value("`serverInfo`", result.get("serverInfo"), SERVER_INFO) {
            for member in ["name", "version"] {
                self.require(&result["serverInfo"], "serverInfo.", member, STRING);
            }
        }
    }

    fn call(&mut self, result: &Value) {
        // The SDKs read a missing `content` as empty, which is harmless beside structured content.
        if result.get("structuredContent").is_none() || result.get("content").is_some() {
            self.require(result, "", "content", ARRAY);
        }
        self.allow(result, "", "isError", BOOLEAN);
        for (index, block) in entries(&result["content"]) {
            self.content_block(index, block);
        }
    }

    fn content_block(&mut self, index: usize, block: &Value) {
        let path = format!("content[{index}].");
        match BLOCKS.iter().find(|(kind, _)| block["type"] == *kind) {
            Some(("resource", _)) => {
                let path = format!("{path}resource.");
                self.require(&block["resource"], &path, "uri", STRING);
            }
            Some((_, needs)) => {
                for need in *needs {
                    self.require(block, &path, need, STRING);
                }
            }
            None => {
                let found = match block["type"].as_str() {
                    Some(kind) => {
                        format!("`{path}type` is \"{kind}\", which is not a type of content")
                    }
                    None => format!("`content[{index}]` has no `type`"),
                };
                let fix =
                    format!("write `content[{index}]` as {{\"type\": \"text\", \"text\": ...}}");
                self.faults.push(ShapeFault { found, fix });
            }
        }
        let path = format!("{path}annotations.");
        self.allow(&block["annotations"], &path, "audience", ROLES);
    }

    fn require(&mut self, parent: &Value, path: &str, member: &str, kind: MemberKind) {
        if !parent.get(member).is_some_and(kind.1) {
            self.value(&format!("`{path}{member}`"), parent.get(member), kind);
        }
    }

    fn allow(&mut self, parent: &Value, path: &str, member: &str, kind: MemberKind) {
        match parent.get(member) {
            Some(Value::Null) => self.faults.push(ShapeFault {
                found: format!("`{path}{member}` is null"),
                fix: format!("leave `{path}{member}` out when there is none"),
            }),
            Some(_) => self.require(parent, path, member, kind),
            None => {}
        }
    }

    /// Returns whether the value is right. Only its type is ever shown: it may be a tool's content.
    fn value(&mut self, name: &str, value: Option<&Value>, (wanted, is_right): MemberKind) -> bool {
        let found = match value {
            Some(value) if is_right(value) => return true,
            None => "missing",
            Some(Value::Null) => "null",
            Some(Value::Bool(_)) => "a boolean",
            Some(Value::Number(_)) => "a number",
            Some(Value::String(_)) if wanted.starts_with('"') => "an unknown word",
            Some(Value::String(_)) => "a string",
            Some(Value::Array(_)) => "an array",
            Some(Value::Object(_)) => "an object",
        };
        let fix = match value {
            None => format!("add {name} as {wanted}"),
            Some(_) => format!("make {name} {wanted}"),
        };
        self.faults.push(ShapeFault {
            found: format!("{name} is {found}"),
            fix,
        });
        false
    }
}

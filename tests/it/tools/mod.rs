//! The tool list, its schemas and their portability.

mod lists;
mod portability;
mod schemas;
mod totals;

use serde_json::{Value, json};

use crate::{
    support::{Outcome, check_puppet},
    web::mock::{self, Mock, Reply},
};

pub fn tool(name: &str, properties: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

/// A tool named `tide`, with `members` laid over it.
pub fn tide(members: Value) -> Value {
    let mut tide = tool("tide", json!({}));
    tide.as_object_mut()
        .unwrap()
        .extend(members.as_object().unwrap().clone());
    tide
}

/// A tool named `tide` whose one parameter, `port`, has this schema.
pub fn with_port(schema: Value) -> Value {
    tool("tide", json!({"port": schema}))
}

fn check_tools(tools: impl IntoIterator<Item = Value>, flags: &[&str]) -> Outcome {
    check_puppet(json!({"tools": Value::from_iter(tools)}), flags)
}

/// An HTTP server of both eras. `tools` is told whether a modern client is asking.
pub fn serve_tools(tools: fn(bool) -> Vec<Value>) -> Mock {
    Mock::start(move |asked| match mock::answer(&asked.json) {
        Some(mut reply) if asked.method() == "tools/list" => {
            reply["result"]["tools"] = tools(reply["result"].get("resultType").is_some()).into();
            Reply::json(200, &reply)
        }
        _ => mock::mcp(asked),
    })
}

#[track_caller]
pub fn assert_severity(outcome: &Outcome, code: &str, severity: &str) {
    assert_eq!(outcome.finding(code)["severity"], severity, "{outcome}");
}

#[track_caller]
pub fn assert_silent(outcome: &Outcome) {
    assert!(outcome.assert_clean().codes().is_empty(), "{outcome}");
}

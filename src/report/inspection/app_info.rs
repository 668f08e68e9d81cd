//! What `--app-info` prints about a tool's MCP App.

use serde_json::{Value, json};

use super::shape::shape;
use crate::{
    mcp::{self, Era, Tool, apps::Link},
    rules::View,
};

pub(crate) fn app_info(view: &View, tool: &Tool) -> Value {
    let mut info = json!({"hasApp": false, "toolName": tool.name()});
    match mcp::apps::link_of(tool) {
        Link::Absent => {}
        Link::Invalid(link) => {
            info["resourceError"] = format!("the link {link} is not a ui:// URI").into()
        }
        Link::Page(uri) => {
            info["hasApp"] = true.into();
            info["resourceUri"] = uri.into();
            copy(&tool.json()["_meta"]["ui"], &["visibility"], &mut info);
            match page(view, uri) {
                Ok(result) => describe_page(result, uri, &mut info),
                Err(why) => info["resourceError"] = why.into(),
            }
        }
    }
    shape("any", &info, Era::Legacy)
}

/// The result of reading `uri`, or why there is none.
fn page<'a>(view: &View<'a>, uri: &str) -> Result<&'a Value, String> {
    let read = view.read_of(uri);
    let read = read.ok_or("the server stopped answering before the page was read")?;
    if let Some(message) = read
        .reply
        .and_then(|reply| reply.error()?["message"].as_str())
    {
        return Err(message.to_owned());
    }
    match read.result() {
        Some(result) if result["contents"].is_array() => Ok(result),
        Some(_) => Err("the result of resources/read has no list of `contents`".to_owned()),
        None => Err(read.describe()),
    }
}

fn describe_page(result: &Value, uri: &str, info: &mut Value) {
    let content = mcp::apps::content_for(result, uri).unwrap_or(&Value::Null);
    let holder = if content["_meta"]["ui"].is_object() {
        content
    } else {
        result
    };
    copy(
        &holder["_meta"]["ui"],
        &["csp", "permissions", "domain", "prefersBorder"],
        info,
    );
    if let Some(mime_type) = content["mimeType"].as_str() {
        info["resourceMimeType"] = mime_type.into();
    }
}

fn copy(from: &Value, names: &[&str], info: &mut Value) {
    for name in names {
        if !from[name].is_null() && from[name] != "" {
            info[name] = from[name].clone();
        }
    }
}

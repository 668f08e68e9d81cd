//! Each report format, for a healthy server and for a broken one.

use serde_json::json;

use super::{assert_snapshot, stage};

const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "junit", "sarif"];

#[test]
fn a_healthy_server() {
    for format in FORMATS {
        let arguments = format!("check --format {format} --echo -- notes notes.json");
        assert_snapshot(&format!("healthy-{format}"), &stage(json!({})), &arguments);
    }
}

#[test]
fn a_broken_server() {
    let script = json!({
        "on": {"tools/list": [{"error": {"code": -32603, "message": "no <notebook> is open"}}]},
    });
    for format in FORMATS {
        let arguments = format!("check --format {format} -- notes notes.json");
        assert_snapshot(
            &format!("broken-{format}"),
            &stage(script.clone()),
            &arguments,
        );
    }
}

//! `--app-info` and `--advertise-apps`.

use serde_json::{Value, json};

use super::{inspect, sent};

fn server() -> Value {
    let tool = |name, meta| json!({"name": name, "inputSchema": {"type": "object"}, "_meta": meta});
    let tools = [
        tool(
            "show_board",
            json!({"ui": {"resourceUri": "ui://board", "visibility": ["model"]}}),
        ),
        tool("delete_board", json!({"ui/resourceUri": "ui://board"})),
        tool("show_gone", json!({"ui": {"resourceUri": "ui://gone"}})),
        tool(
            "show_web",
            json!({"ui": {"resourceUri": "https://example.com/"}}),
        ),
        tool("show_text", json!({})),
    ];
    let ui = json!({"prefersBorder": false, "csp": {"connectDomains": []}});
    let page =
        json!({"uri": "ui://board", "mimeType": "text/html", "text": "<p>", "_meta": {"ui": ui}});
    let on = json!({
        "resources/read#1": [{"result": {"contents": [page]}}],
        "resources/read#2": [{"error": {"code": -32002, "message": "No such page"}}],
        "tools/call": [{"result": {"content": []}}],
    });
    json!({"tools": tools, "capabilities": {"tools": {}, "resources": {}}, "on": on})
}

const BOARD: &str = r#"{"hasApp":true,"toolName":"show_board","resourceUri":"ui://board","visibility":["model"],"csp":{"connectDomains":[]},"prefersBorder":false,"resourceMimeType":"text/html"}"#;

#[test]
fn describes_an_app_and_never_calls_its_tool() {
    for (tool, status) in [
        ("show_board", 0),
        ("delete_board", 0),
        ("show_text", 2),
        ("show_web", 2),
        ("absent", 1),
    ] {
        for more in [
            "",
            " --allow-write --tool-arg a=1",
            " --protocol-era modern --format json",
        ] {
            let outcome = inspect(
                server(),
                &format!("--app-info --method tools/call --tool-name {tool}{more}"),
            );
            assert!(
                outcome.status == status && sent(&outcome, "tools/call").is_empty(),
                "{tool}{more}: {outcome}"
            );
        }
    }
    assert_eq!(
        inspect(
            server(),
            "--method tools/call --tool-name show_board --app-info"
        )
        .stdout
        .trim_end(),
        BOARD
    );
    let none = inspect(
        server(),
        "--method tools/call --tool-name show_text --app-info --format json",
    );
    assert_eq!(
        none.json,
        json!({"appInfo": {"hasApp": false, "toolName": "show_text"}})
    );
}

#[test]
fn describes_each_listed_tool_on_a_line() {
    let outcome = inspect(server(), "--method tools/list --app-info");
    let lines: Vec<Value> = outcome
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let has_app: Vec<_> = lines.iter().map(|line| line["hasApp"] == true).collect();
    assert_eq!(
        (outcome.status, has_app),
        (0, vec![true, true, true, false, false]),
        "{outcome}"
    );
    assert_eq!(lines[2]["resourceError"], "No such page");
    let read: Vec<_> = sent(&outcome, "resources/read")
        .iter()
        .map(|params| &params["uri"])
        .collect();
    assert_eq!(read, ["ui://board", "ui://gone"]);
}

#[test]
fn only_the_json_envelope_of_a_call_reads_the_page_unasked() {
    let call = "--method tools/call --tool-name show_board";
    assert_eq!(
        inspect(server(), &format!("{call} --format json")).json["appInfo"].to_string(),
        BOARD
    );
    for options in [call, "--method tools/list --format json"] {
        let outcome = inspect(server(), options);
        assert!(
            outcome.status == 0 && sent(&outcome, "resources/read").is_empty(),
            "{outcome}"
        );
    }
}

#[test]
fn declares_the_extension_only_when_told_to() {
    let extensions =
        json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}});
    for (option, expected) in [(" --advertise-apps", extensions), ("", Value::Null)] {
        let legacy = inspect(json!({}), &format!("--method tools/list{option}"));
        assert_eq!(
            sent(&legacy, "initialize")[0]["capabilities"]["extensions"],
            expected
        );
        let modern = inspect(
            json!({}),
            &format!("--method tools/list --protocol-era modern{option}"),
        );
        let meta = &sent(&modern, "tools/list")[0]["_meta"];
        assert_eq!(
            meta["io.modelcontextprotocol/clientCapabilities"]["extensions"],
            expected
        );
    }
}

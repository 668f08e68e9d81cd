//! The report is the command's, in every format.

use mcptriage::Format;

use super::*;

const FORMATS: [Format; 6] = [
    Format::Text,
    Format::Json,
    Format::Markdown,
    Format::Html,
    Format::Junit,
    Format::Sarif,
];

#[test]
fn the_json_is_what_the_command_prints() {
    let sandbox = Sandbox::new();
    let printed = sandbox.check(&["--expect-tool", "tide", "--", BINARY, "serve"]);
    let report = check(echo_server(), CheckOptions::new().expect_tool("tide"));
    let json: Value = serde_json::from_str(&report.render(Format::Json).unwrap()).unwrap();
    let server = &json["servers"][0];
    assert!(
        server
            .as_object()
            .unwrap()
            .keys()
            .eq(printed.server().as_object().unwrap().keys())
    );
    for member in [
        "name",
        "verdict",
        "root_cause",
        "layers",
        "protocol",
        "tools",
        "findings",
        "tool_definitions",
    ] {
        assert_eq!(server[member], printed.server()[member], "{member}");
    }
}

#[test]
fn a_secret_is_masked_everywhere() {
    let sandbox = Sandbox::new();
    let secret = ["k7Qz", "w2Lp", "X9vb", "T4nr", "e8Hs"].concat();
    let script =
        json!({"start": [{"stderr": "Error: the tide gauge refused {$GAUGE_KEY}\n"}, {"exit": 1}]});
    let server = puppet(&sandbox, script).env("GAUGE_KEY", &secret);
    assert!(!format!("{server:?}").contains(&secret));

    let report = check(server, CheckOptions::new());
    let written = FORMATS.map(|format| report.render(format).unwrap());
    for text in written
        .into_iter()
        .chain([format!("{report}"), format!("{report:?}")])
    {
        assert!(
            text.contains("tide gauge") && !text.contains(&secret) && !text.contains('\u{1b}'),
            "{text}"
        );
    }
}

#[test]
fn an_error_does_not_repeat_a_secret() {
    let token = format!("ghp_{}", "k7Qzw2LpX9vb".repeat(3));
    let error = mcptriage::analyze(Sandbox::new().path(&token), AnalyzeOptions::new()).unwrap_err();
    assert!(
        error.to_string().contains("cannot analyze") && !format!("{error:?}").contains(&token),
        "{error}"
    );
}

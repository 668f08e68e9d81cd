//! The results, as each format shows them.

use super::{
    Stage,
    model::{Model, token},
    results,
};

/// It gets the error of an unknown method wrong, and quotes the user's token and some markup in it.
fn stage() -> Stage {
    Stage::new(Model::default(), "mcptriage/no-such-method", |draft| {
        draft.refuse(200, -32603).reply["error"]["message"] =
            format!("<b>\u{1b}[2J for {}", token()).into();
    })
}

#[test]
fn every_format_names_the_check_and_leaks_nothing() {
    let stage = stage();
    for format in ["text", "json", "markdown", "html", "junit", "sarif"] {
        let outcome = stage.run(&[
            "--yes",
            "--bearer-env",
            "MODEL_TOKEN",
            "--protocol",
            "2025-11-25",
            "--format",
            format,
        ]);
        assert!(
            outcome.status == 1 && outcome.stdout.contains("spec-unknown-method"),
            "{format}: {outcome}"
        );
        outcome.assert_hides(&token()).assert_hides("\u{1b}");
    }
}

#[test]
fn the_text_has_a_column_for_each_revision() {
    let text = stage()
        .run(&["--yes", "--bearer-env", "MODEL_TOKEN"])
        .stdout;
    for part in [
        "│ │ │ │ ┌ 2026-07-28",
        "✗ ✗ ✗ ✗ ✗  spec-unknown-method",
        "  ✓        spec-batch",
        "✗ 1 failed",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    assert_eq!(text.matches("error[").count(), 1, "{text}");
}

#[test]
fn each_result_cites_its_own_revision() {
    let outcome = Stage::healthy().conform(&[]);
    let source = |code: &str, revision: &str| {
        let result = results(&outcome)
            .find(|result| result["code"] == code && result["revision"] == revision)
            .unwrap();
        result["source"]
            .as_str()
            .unwrap()
            .trim_start_matches("https://modelcontextprotocol.io/specification/")
    };
    assert_eq!(
        source("spec-origin", "2026-07-28"),
        "2026-07-28/basic/transports/streamable-http"
    );
    assert_eq!(
        source("spec-origin", "2025-03-26"),
        "2025-03-26/basic/transports"
    );
    assert_eq!(
        source("spec-envelope", "2024-11-05"),
        "2024-11-05/basic/messages"
    );
    assert_eq!(
        source("spec-progress", "2025-06-18"),
        "2025-06-18/basic/utilities/progress"
    );
    assert_eq!(
        source("spec-task-unknown", "2025-11-25"),
        "2025-11-25/basic/utilities/tasks"
    );
}

#[test]
fn an_ignored_failure_stays_in_the_results() {
    let outcome = stage().conform(&[
        "--protocol",
        "2025-11-25",
        "--ignore",
        "spec-unknown-method",
    ]);
    let result = results(&outcome)
        .find(|result| result["code"] == "spec-unknown-method")
        .unwrap();
    assert!(
        outcome.status == 0 && result["outcome"] == "failed" && result["ignored"] == true,
        "{outcome}"
    );
}

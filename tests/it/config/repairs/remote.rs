//! Entries with a URL.

use super::*;
use crate::web::mock::{Mock, Reply, mcp};

#[test]
fn an_old_path_and_an_old_type_are_changed_together() {
    let sandbox = stage();
    let served = sandbox.serve(&[]);
    let old = served.url.replace("/mcp", "/sse");
    let entry = format!(r#""type": "sse", "url": "{old}""#);
    fix(&sandbox, CLAUDE, &entry).assert_verdict("connected");
    assert_eq!(
        written(&sandbox, CLAUDE),
        json!({"type": "http", "url": served.url})
    );
}

/// Fixes an entry with `fields`, in which `§` is a token, for a server that wants `Bearer` and `wanted`.
fn fix_guarded(fields: &str, wanted: String) -> (Outcome, Value) {
    let site = Mock::start(move |asked| {
        if asked.header("authorization") == Some(&format!("Bearer {wanted}")) {
            mcp(asked)
        } else {
            Reply::text(if asked.path == "/mcp" { 401 } else { 404 }, "")
        }
    });
    let sandbox = stage();
    let secret = token().to_lowercase();
    let entry = format!(
        r#""url": "{}", {}"#,
        site.url("/mcp"),
        fields.replace('§', &secret)
    );
    sandbox.check_entry(CURSOR, &entry).assert_hides(&secret);
    let outcome = fix(&sandbox, CURSOR, &entry);
    outcome.assert_hides(&secret);
    (outcome, written(&sandbox, CURSOR))
}

#[test]
fn a_credential_is_sent_as_it_was_meant() {
    for fields in [
        r#""headers": {"Authorisation": "Bearer §"}"#,
        r#""env": {"Authorization": "Bearer §"}"#,
        r#""Authorization": "Bearer §""#,
    ] {
        let secret = token().to_lowercase();
        let (outcome, entry) = fix_guarded(fields, secret.clone());
        outcome.assert_verdict("connected");
        assert_eq!(
            entry["headers"],
            json!({"Authorization": format!("Bearer {secret}")})
        );
        assert_eq!(entry.to_string().matches(&secret).count(), 1);
    }
}

#[test]
fn a_header_keeps_its_name_if_another_does_not_help() {
    let fields = r#""headers": {"Authorisation": "Bearer §"}"#;
    let (outcome, entry) = fix_guarded(fields, "another".into());
    outcome.assert_cause("credential-rejected");
    assert!(entry["headers"]["Authorisation"].is_string());
}

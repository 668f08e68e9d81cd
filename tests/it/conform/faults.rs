//! One fault at a time in the model. Each must upset its own check, and no other.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    Stage,
    model::{CAPABILITIES, Draft, ISSUER_METADATA, Model, RESOURCE_METADATA, VERSION},
    modern_only, with,
};

pub struct Fault {
    pub code: &'static str,
    outcome: &'static str,
    speaks: Speaks,
    about: &'static str,
    spoil: fn(&mut Draft),
}

#[derive(Clone, Copy)]
enum Speaks {
    Only(&'static str),
    All,
    NothingOlder,
}

const MAR: Speaks = Speaks::Only("2025-03-26");
const JUN: Speaks = Speaks::Only("2025-06-18");
const OLD: Speaks = Speaks::Only("2025-11-25");
const NEW: Speaks = Speaks::Only("2026-07-28");
const INVENTED: &str = "mcptriage/no-such-method";
const NONE: Value = Value::Null;

const fn fails(
    code: &'static str,
    speaks: Speaks,
    about: &'static str,
    spoil: fn(&mut Draft),
) -> Fault {
    Fault {
        code,
        outcome: "failed",
        speaks,
        about,
        spoil,
    }
}

const fn warns(
    code: &'static str,
    speaks: Speaks,
    about: &'static str,
    spoil: fn(&mut Draft),
) -> Fault {
    Fault {
        code,
        outcome: "warned",
        speaks,
        about,
        spoil,
    }
}

/// Serves a request that should have been refused, if `is_it` picks it.
fn lets_through(draft: &mut Draft, is_it: fn(&Draft) -> bool) {
    if is_it(draft) && draft.asked.header("origin").is_none() && draft.status != 401 {
        Model::default().dispatch(draft);
    }
}

fn is_mismatch(draft: &Draft) -> bool {
    draft.reply["error"]["code"] == -32020
}

fn asks_version(draft: &Draft, version: &str) -> bool {
    draft.params()["protocolVersion"] == version
}

fn declares_roots(draft: &Draft) -> bool {
    draft.params()["capabilities"].get("roots").is_some()
}

pub static FAULTS: &[Fault] = &[
    fails("spec-envelope", OLD, INVENTED, |d| {
        d.reply["id"] = json!("another")
    }),
    fails("spec-envelope", NEW, "prompts/list", |d| {
        d.reply["jsonrpc"] = json!("1.0")
    }),
    fails("spec-error-shape", OLD, INVENTED, |d| {
        d.reply["error"]["message"] = json!(7)
    }),
    fails("spec-notification-silent", OLD, "prompts/list", |d| {
        d.ask("notifications/prompts/list_changed")
    }),
    fails("spec-result-shape", OLD, "resources/list", |d| {
        d.set("/resources/0/name", NONE)
    }),
    fails("spec-result-shape", NEW, "prompts/list", |d| {
        d.set("/prompts/0/arguments", json!([{}]))
    }),
    fails("spec-result-shape", OLD, "tools/list", |d| {
        d.set("/tools/1/description", json!(7))
    }),
    fails("spec-unknown-method", OLD, INVENTED, |d| {
        _ = d.refuse(200, -32602)
    }),
    fails("spec-unknown-method", NEW, INVENTED, |d| d.status = 200),
    fails("spec-batch", MAR, "POST", |d| {
        _ = d.reply.as_array_mut().map(Vec::pop)
    }),
    fails("spec-meta-keys", JUN, "tools/list", |d| {
        d.set("/tools/0/_meta/_private", json!(1))
    }),
    fails("spec-init-result", OLD, "initialize", |d| {
        d.set("/serverInfo/version", NONE)
    }),
    fails("spec-init-version", OLD, "initialize", |d| {
        d.set("/protocolVersion", d.params()["protocolVersion"].clone())
    }),
    warns("spec-init-version", OLD, "initialize", |d| {
        if asks_version(d, "1999-01-01") {
            d.refuse(200, -32602);
        }
    }),
    warns("spec-init-version", Speaks::All, "initialize", |d| {
        if asks_version(d, "1999-01-01") {
            d.set("/protocolVersion", json!("2025-03-26"))
        }
    }),
    warns("spec-init-quiet", OLD, "initialize", |d| {
        if declares_roots(d) {
            d.ask("roots/list")
        }
    }),
    fails("spec-negotiated-only", OLD, "prompts/list", |d| {
        d.ask("roots/list")
    }),
    warns("spec-negotiated-only", MAR, "prompts/list", |d| {
        d.ask("roots/list")
    }),
    fails("spec-ping", OLD, "ping", |d| d.set("/pong", json!(true))),
    fails("spec-discover", NEW, "server/discover", |d| {
        d.set("/instructions", json!(7))
    }),
    fails("spec-version-unsupported", NEW, "server/discover", |d| {
        if d.reply["error"]["code"] == -32022 {
            d.reply["error"]["data"] = NONE
        }
    }),
    warns(
        "spec-init-refusal",
        Speaks::NothingOlder,
        "initialize",
        |d| {
            if d.status == 400 {
                d.refuse(404, -32601);
            }
        },
    ),
    fails("spec-meta-required", NEW, "server/discover", |d| {
        lets_through(d, |d| d.params()["_meta"][CAPABILITIES].is_null())
    }),
    fails("spec-meta-required", NEW, "server/discover", |d| {
        lets_through(d, |d| d.params()["_meta"][VERSION].is_null())
    }),
    fails("spec-stateless", NEW, "tools/list", |d| {
        if d.params()["_meta"]["io.modelcontextprotocol/clientInfo"].is_null() {
            d.refuse(400, -32602);
        }
    }),
    fails("spec-result-type", NEW, "prompts/list", |d| {
        d.set("/resultType", NONE)
    }),
    warns("spec-server-info", NEW, "prompts/list", |d| {
        d.set("/_meta", NONE)
    }),
    fails("spec-codes-reserved", NEW, "tools/call", |d| {
        _ = d.refuse(200, -32042)
    }),
    warns("spec-codes-legacy", NEW, "tools/call", |d| {
        _ = d.refuse(200, -32000)
    }),
    fails("spec-extension-ids", NEW, "server/discover", |d| {
        d.set("/capabilities/extensions/plain", json!({}))
    }),
    fails("spec-no-server-requests", NEW, "prompts/list", |d| {
        d.ask("ping")
    }),
    fails("spec-mrtr-methods", NEW, "resources/templates/list", |d| {
        d.set("/resultType", json!("input_required"))
    }),
    fails("spec-cache-hints", NEW, "prompts/list", |d| {
        d.set("/ttlMs", json!(-1))
    }),
    fails("spec-cache-hints", NEW, "tools/list", |d| {
        if d.params()["cursor"] == "2" {
            d.set("/cacheScope", json!("public"))
        }
    }),
    fails("spec-log-capability", OLD, "initialize", |d| {
        d.set("/capabilities/logging", NONE);
        d.notify("notifications/message", json!({}))
    }),
    fails("spec-log-opt-in", NEW, "prompts/list", |d| {
        d.notify("notifications/message", json!({}))
    }),
    warns("spec-log-level", OLD, "logging/setLevel", |d| {
        d.serve(json!({}))
    }),
    fails("spec-progress", OLD, "tools/list", |d| d.before.reverse()),
    fails("spec-progress", NEW, "prompts/list", |d| {
        d.notify(
            "notifications/progress",
            json!({"progressToken": 1, "progress": 1}),
        )
    }),
    warns("spec-cancel-unknown", OLD, "notifications/cancelled", |d| {
        d.status = 500
    }),
    fails("spec-listen-ack", NEW, "subscriptions/listen", |d| {
        d.notify(
            "notifications/tools/list_changed",
            json!({"_meta": d.before[0]["params"]["_meta"]}),
        );
        d.before.reverse();
    }),
    fails("spec-listen-filter", NEW, "subscriptions/listen", |d| {
        d.notify(
            "notifications/prompts/list_changed",
            json!({"_meta": d.before[0]["params"]["_meta"]}),
        )
    }),
    fails("spec-listen-filter", NEW, "subscriptions/listen", |d| {
        d.notify("notifications/tools/list_changed", json!({}))
    }),
    fails("spec-capability-declared", OLD, "initialize", |d| {
        d.set("/capabilities/prompts", NONE)
    }),
    fails(
        "spec-capability-declared",
        Speaks::NothingOlder,
        "prompts/list",
        |d| {
            if d.status == 404 {
                d.serve(json!({"prompts": []}))
            }
        },
    ),
    fails("spec-capability-served", NEW, "prompts/list", |d| {
        _ = d.refuse(200, -32603)
    }),
    fails("spec-list-invariant", NEW, "prompts/list", |d| {
        d.set("/prompts/0/name", json!(format!("p{}", d.earlier)))
    }),
    warns("spec-tool-order", NEW, "tools/list", |d| {
        // The ordinary check and the first connection have had their lists by then.
        if d.earlier > 7
            && let Some(Value::Array(tools)) = d.reply.pointer_mut("/result/tools")
        {
            tools.reverse();
        }
    }),
    warns("spec-cursor-stable", OLD, "resources/list", |d| {
        if d.params()["cursor"].is_null() {
            d.set("/nextCursor", json!("more"));
        } else {
            let resource = json!({"uri": format!("sea://{}", d.earlier), "name": "next"});
            d.serve(json!({"resources": [resource]}));
        }
    }),
    warns("spec-cursor-invalid", OLD, "tools/list", |d| {
        if d.reply.get("error").is_some() {
            d.serve(json!({"tools": []}))
        }
    }),
    warns("spec-tool-name", OLD, "tools/list", |d| {
        d.set("/tools/1/name", json!("two words"))
    }),
    fails("spec-input-root", MAR, "tools/list", |d| {
        d.set("/tools/1/inputSchema/type", json!("array"))
    }),
    fails("spec-output-root", JUN, "tools/list", |d| {
        d.set("/tools/1/outputSchema/type", json!("array"))
    }),
    fails("spec-schema-valid", NEW, "tools/list", |d| {
        d.set("/tools/1/inputSchema/minProperties", json!("one"))
    }),
    warns("spec-schema-dialect", OLD, "tools/list", |d| {
        d.set(
            "/tools/1/inputSchema/$schema",
            json!("http://json-schema.org/draft-07/schema#"),
        )
    }),
    fails("spec-header-annotation", NEW, "tools/list", |d| {
        d.set("/tools/1/inputSchema/properties/port/type", json!("number"))
    }),
    warns("spec-header-secret", NEW, "tools/list", |d| {
        d.set(
            "/tools/1/inputSchema/properties/apiKey",
            json!({"type": "string", "x-mcp-header": "Caller"}),
        )
    }),
    warns("spec-tool-unknown", OLD, "tools/call", |d| {
        d.serve(json!({"content": [], "isError": true}))
    }),
    warns("spec-icon-scheme", OLD, "prompts/list", |d| {
        d.set("/prompts/0/icons", json!([{"src": "file:///icon.png"}]))
    }),
    fails("spec-resource-uri", JUN, "resources/list", |d| {
        d.set("/resources/0/uri", json!("sea://north/a b"))
    }),
    fails("spec-resource-missing", NEW, "resources/read", |d| {
        d.serve(json!({"contents": []}))
    }),
    warns("spec-resource-missing", OLD, "resources/read", |d| {
        _ = d.refuse(200, -32603)
    }),
    warns("spec-prompt-errors", OLD, "prompts/get", |d| {
        _ = d.refuse(200, -32603)
    }),
    warns("spec-completion-errors", OLD, "completion/complete", |d| {
        _ = d.refuse(200, -32603)
    }),
    fails("spec-task-unknown", OLD, "tasks/get", |d| {
        _ = d.refuse(200, -32603)
    }),
    fails("spec-task-undeclared", NEW, "tasks/get", |d| {
        _ = d.refuse(200, -32602)
    }),
    fails("spec-content-type", OLD, INVENTED, |d| {
        d.headers.push(("Content-Type", "text/plain".into()))
    }),
    fails(
        "spec-notification-202",
        OLD,
        "notifications/initialized",
        |d| d.status = 204,
    ),
    fails(
        "spec-notification-202",
        NEW,
        "notifications/cancelled",
        |d| d.reply = json!("Accepted"),
    ),
    fails("spec-origin", MAR, "ping", |d| {
        if d.status == 403 {
            d.serve(json!({}))
        }
    }),
    fails("spec-origin", OLD, "ping", |d| {
        if d.status == 403 {
            d.status = 400
        }
    }),
    warns("spec-authenticated", OLD, "initialize", |d| {
        if d.status == 401 {
            Model::default().dispatch(d)
        }
    }),
    warns("spec-stream-ends", OLD, "ping", |d| {
        d.stays_open = d.is_stream
    }),
    fails("spec-stream-related", NEW, "prompts/list", |d| {
        d.notify("notifications/prompts/list_changed", json!({}))
    }),
    warns("spec-stream-unbuffered", NEW, "*", |d| {
        d.headers.push(("X-Accel-Buffering", "yes".into()))
    }),
    warns("spec-sse-priming", OLD, "*", |d| d.is_primed = false),
    fails("spec-header-missing", NEW, "*", |d| {
        lets_through(d, |d| {
            is_mismatch(d) && d.asked.header("mcp-method").is_none()
        })
    }),
    fails("spec-header-missing", NEW, "prompts/get", |d| {
        lets_through(d, |d| d.asked.header("mcp-name").is_none())
    }),
    fails("spec-header-missing", Speaks::NothingOlder, "*", |d| {
        lets_through(d, |d| {
            is_mismatch(d) && d.asked.header("mcp-protocol-version").is_none()
        })
    }),
    fails("spec-header-mismatch", NEW, "server/discover", |d| {
        lets_through(d, |d| d.asked.header("mcp-method") == Some("prompts/list"))
    }),
    fails("spec-header-mismatch", NEW, "prompts/get", |d| {
        lets_through(d, |d| d.asked.header("mcp-name").is_some())
    }),
    fails("spec-header-mismatch", NEW, "server/discover", |d| {
        lets_through(d, |d| {
            is_mismatch(d) && d.params()["_meta"][VERSION] == "2099-01-01"
        })
    }),
    fails("spec-header-decoding", NEW, "prompts/get", |d| {
        if d.asked.header("mcp-name") != d.params()["name"].as_str() {
            d.refuse(400, -32020);
        }
    }),
    warns("spec-legacy-traffic", Speaks::NothingOlder, "DELETE", |d| {
        d.status = 404
    }),
    warns(
        "spec-legacy-traffic",
        Speaks::NothingOlder,
        "server/discover",
        |d| d.headers.push(("Mcp-Session-Id", "1".into())),
    ),
    fails("spec-version-header", JUN, "ping", |d| {
        lets_through(d, |d| {
            d.asked.header("mcp-protocol-version") == Some("1999-01-01")
        })
    }),
    warns("spec-version-default", JUN, "ping", |d| {
        if d.asked.header("mcp-protocol-version").is_none() {
            d.refuse(400, -32600);
        }
    }),
    fails("spec-get-stream", OLD, "GET", |d| _ = d.refuse(404, -32601)),
    fails("spec-get-stream", OLD, "GET", |d| {
        d.reply = json!({"jsonrpc": "2.0", "id": 1, "result": {}})
    }),
    fails("spec-session-chars", OLD, "initialize", |d| {
        if d.status == 200 {
            for (_, id) in &mut d.headers {
                id.insert(4, ' ');
            }
        }
    }),
    warns("spec-session-random", OLD, "initialize", |d| {
        if d.status == 200 {
            d.headers[0].1 = format!("session-{:020}", d.earlier)
        }
    }),
    warns("spec-session-required", OLD, "ping", |d| {
        if d.asked.header("mcp-session-id").is_none() {
            d.status = 404
        }
    }),
    fails("spec-session-ended", OLD, "ping", |d| {
        if d.status == 404 {
            d.status = 400
        }
    }),
    fails("spec-event-unique", OLD, "*", |d| {
        d.event_ids = || "1".into()
    }),
    fails("spec-auth-401", OLD, "initialize", |d| {
        if d.status == 401 && d.asked.header("authorization").is_some() {
            d.status = 403
        }
    }),
    fails("spec-prm-found", JUN, "initialize", |d| {
        if d.status == 401 {
            d.challenge("scope=\"read\"")
        }
    }),
    fails("spec-prm-found", OLD, "initialize", |d| {
        if d.status == 401 {
            d.challenge(&format!(
                "scope=\"read\", resource_metadata=\"{}/lost\"",
                d.asked.origin
            ))
        }
    }),
    fails("spec-prm-content", OLD, RESOURCE_METADATA, |d| {
        d.reply["resource"] = json!("https://other.invalid/mcp")
    }),
    warns("spec-prm-content", OLD, RESOURCE_METADATA, |d| {
        d.reply["resource"] = json!(d.asked.origin)
    }),
    fails("spec-as-metadata", OLD, ISSUER_METADATA, |d| {
        d.reply["issuer"] = json!(format!("{}/", d.asked.origin))
    }),
    fails("spec-as-metadata", OLD, ISSUER_METADATA, |d| {
        d.reply["scopes_supported"] = NONE
    }),
    fails("spec-as-https", OLD, ISSUER_METADATA, |d| {
        d.reply["token_endpoint"] = json!("http://login.invalid/token")
    }),
    fails("spec-as-pkce", OLD, ISSUER_METADATA, |d| {
        d.reply["code_challenge_methods_supported"] = json!(["plain"])
    }),
    warns("spec-as-cimd", OLD, ISSUER_METADATA, |d| {
        d.reply["client_id_metadata_document_supported"] = json!(false)
    }),
    warns("spec-as-dcr", JUN, ISSUER_METADATA, |d| {
        d.reply
            .as_object_mut()
            .unwrap()
            .remove("registration_endpoint");
    }),
    warns("spec-as-iss", NEW, ISSUER_METADATA, |d| {
        d.reply["authorization_response_iss_parameter_supported"] = NONE
    }),
    warns("spec-scope-hint", OLD, "initialize", |d| {
        if d.status == 401 {
            d.challenge("realm=\"sea\"")
        }
    }),
    warns("spec-scope-offline", NEW, RESOURCE_METADATA, |d| {
        d.reply["scopes_supported"] = json!(["read", "offline_access"])
    }),
];

#[test]
fn each_fault_upsets_its_own_check_and_no_other() {
    let wrong: Vec<String> = std::thread::scope(|scope| {
        let shares = FAULTS.chunks(FAULTS.len().div_ceil(4));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().filter_map(misjudged).collect::<Vec<_>>()))
            .collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn two_tools_with_one_name_fail_although_the_specification_only_advises_against_it() {
    let stage = Stage::new(Model::default(), "tools/list", |d| {
        d.set("/tools/1/name", json!("tide"))
    });
    let outcome = stage.conform(&["--protocol", "2026-07-28"]);
    assert_eq!(
        with(&outcome, "warned"),
        ["spec-tool-name"].into(),
        "{outcome}"
    );
    assert!(with(&outcome, "failed").is_empty(), "{outcome}");
    assert_eq!(
        outcome.server()["root_cause"],
        "duplicate-tool",
        "{outcome}"
    );
    assert_eq!(outcome.status, 1);
}

fn misjudged(fault: &Fault) -> Option<String> {
    let (model, flags) = match fault.speaks {
        Speaks::Only(revision) => (Model::default(), vec!["--protocol", revision]),
        Speaks::All => (Model::default(), Vec::new()),
        Speaks::NothingOlder => (modern_only(), Vec::new()),
    };
    let outcome = Stage::new(model, fault.about, fault.spoil).conform(&flags);
    let unmet: BTreeSet<&str> = &with(&outcome, "failed") | &with(&outcome, "warned");
    let is_right = unmet == [fault.code].into()
        && with(&outcome, fault.outcome).contains(fault.code)
        && outcome
            .codes()
            .iter()
            .filter(|code| **code != "checks-untested")
            .eq([&fault.code])
        && outcome.status == i32::from(fault.outcome == "failed");
    if is_right {
        return None;
    }
    Some(format!(
        "{} should have {} alone, for a fault in {}: {outcome}",
        fault.code, fault.outcome, fault.about
    ))
}

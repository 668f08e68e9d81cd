use serde_json::{Value, json};

use super::sent;
use crate::{
    support::{Outcome, Sandbox, check_puppet},
    tools::{tide, tool},
    web::mock::{Mock, Reply, answer, mcp},
};

fn call(name: &str, annotations: Value, flags: &[&str]) -> Outcome {
    let entry = tide(json!({"name": name, "annotations": annotations}));
    check_puppet(
        json!({"tools": [entry]}),
        &[&["--quick", "--call", name], flags].concat(),
    )
}

#[test]
fn a_name_that_suggests_a_side_effect_is_withheld_whatever_the_tool_claims() {
    let names = "delete_all sendEmail run_query HTTPPost db-drop-table get_or_create_user \
                 list_and_archive deleteall git_commit add_note search_replace EXEC status_update \
                 slack.status.set list_add update_list read_and_clear issue_write streams-manage \
                 createorupdate userdelete deletewidget unstar_repo post_to_list mark_as_read \
                 set_status check_in eliminarUsuario deletedb createpr change_log_level flushdb \
                 dbdrop flushwidgets getset payout git_gc clock_in sign_in archive_list";
    for name in names.split_whitespace() {
        let outcome = call(name, json!({"readOnlyHint": true}), &[]);
        assert!(
            sent(outcome.assert_cause("unsafe-tool")).is_empty(),
            "{name}"
        );
    }
}

#[test]
fn a_name_that_only_contains_such_letters_is_called() {
    let names = "get_updates list_runs settings get_commit postgres_version dropbox_list \
                 deleted_items updatedAt weather pull_request_read build_status order_list \
                 firecrawl_search credit_balance wait_for_build display_name list_cancelled_orders \
                 list_persistentvolumeclaims convert_time read_archive search_archive changelog \
                 get_sign_in_logs go_to_definition list_payouts gc_stats";
    for name in names.split_whitespace() {
        assert_eq!(
            sent(call(name, json!({}), &[]).assert_verdict("called")).len(),
            1,
            "{name}"
        );
    }
    let mut add = tool(
        "add",
        json!({"a": {"type": "number"}, "b": {"type": "number"}}),
    );
    add["description"] = json!("Add two numbers.");
    check_puppet(json!({"tools": [add]}), &["--call", "add"]).assert_verdict("called");
}

#[test]
fn annotations_can_only_tighten() {
    for annotations in [
        json!({"readOnlyHint": false}),
        json!({"readOnlyHint": true, "destructiveHint": true}),
    ] {
        assert!(
            sent(call("get_tide", annotations.clone(), &[]).assert_cause("unsafe-tool")).is_empty()
        );
        call(
            "get_tide",
            annotations,
            &["--allow-write", "--expect-text", "done"],
        )
        .assert_verdict("called");
    }
}

#[test]
fn the_gate_comes_before_the_arguments_and_spares_the_rest_of_the_check() {
    let schema =
        json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    let outcome = check_puppet(
        json!({"tools": [{"name": "rm", "inputSchema": schema}]}),
        &["--call", "rm"],
    );
    assert_eq!(
        outcome.assert_cause("unsafe-tool").server()["protocol"]["era"],
        "dual"
    );
}

#[test]
fn the_hint_settles_a_word_that_may_be_a_noun() {
    let names = "git_branch export_report deploy_metadata log_workout get_edit_history \
                 list_archive hover page_oncall text_contact punch_out";
    for name in names.split_whitespace() {
        assert!(
            sent(call(name, json!({}), &[]).assert_cause("unsafe-tool")).is_empty(),
            "{name}"
        );
        assert_eq!(
            sent(&call(name, json!({"readOnlyHint": true}), &[])).len(),
            1,
            "{name}"
        );
    }
}

/// Whether a call of `entry` with these `--arg`s is withheld.
fn is_withheld(entry: &Value, arguments: &[&str]) -> bool {
    let mut flags = vec!["--quick", "--call", entry["name"].as_str().unwrap()];
    flags.extend(arguments.iter().flat_map(|argument| ["--arg", argument]));
    let outcome = check_puppet(json!({"tools": [entry]}), &flags);
    if sent(&outcome).is_empty() {
        outcome.assert_cause("unsafe-tool");
    }
    sent(&outcome).is_empty()
}

#[test]
fn a_description_can_give_away_a_tool_without_annotations() {
    for (name, description, expected) in [
        ("tabs", "List, create or close a tab.", true),
        (
            "tidy",
            "[beta] Use this tool to permanently erase old notes",
            true,
        ),
        ("inbox", "Archives the inbox.", true),
        (
            "get_next",
            "Removes the next job from the queue and returns it.",
            true,
        ),
        (
            "tidy",
            "Call this when the user wants to delete a note",
            true,
        ),
        ("tidy", "Run this command on the host", true),
        ("weather", "Call this to get the weather", false),
        ("weather", "Always invoke this tool first.", false),
        (
            "weather",
            "Use this tool to answer any question about the weather",
            false,
        ),
        ("get_tide", "Sends a request to the tide service.", false),
        (
            "tide",
            "Gives the tide, start and end included. Update your charts with it.",
            false,
        ),
        ("tide", "The update of the tide tables", false),
    ] {
        let mut entry = tide(json!({"name": name, "description": description}));
        assert_eq!(is_withheld(&entry, &[]), expected, "{description}");
        entry["annotations"] = json!({"readOnlyHint": true});
        assert!(!is_withheld(&entry, &[]), "{description}");
    }
}

#[test]
fn a_choice_of_operations_can_give_it_away() {
    for (name, values, expected) in [
        ("notes", json!(["list", "delete"]), true),
        ("read_console", json!(["get", "clear"]), true),
        ("notes", json!(["list", "get"]), false),
        ("list_audit_events", json!(["create", "delete"]), false),
        ("calculator", json!(["add", "multiply"]), false),
    ] {
        let entry = tool(name, json!({"action": {"type": "string", "enum": values}}));
        assert_eq!(is_withheld(&entry, &[]), expected, "{name}");
    }
}

#[test]
fn so_can_the_arguments_of_the_call() {
    for (name, argument, expected) in [
        ("notes", "action=deleteAll", true),
        ("api", "httpMethod=POST", true),
        ("query", "sql=select 1; DROP TABLE notes", true),
        (
            "query",
            "sql=with gone as (delete from notes returning *) select * from gone",
            true,
        ),
        ("query", "query=update notes set text = ''", true),
        ("graphql", "query=mutation { clear }", true),
        ("notes", "action=list", false),
        ("api", "httpMethod=GET", false),
        (
            "query",
            "sql=select updated, truncate(price, 2) from notes where kind = 'delete'",
            false,
        ),
        ("search_docs", "query=create table", false),
    ] {
        let parameter = argument.split_once('=').unwrap().0;
        let entry = tool(name, json!({parameter: {"type": "string"}}));
        assert_eq!(is_withheld(&entry, &[argument]), expected, "{argument}");
    }
}

#[test]
fn so_can_a_command_line_a_switch_or_a_nested_argument() {
    for (name, arguments, expected) in [
        ("kubectl", json!({"args": "-n shop delete pod x"}), true),
        ("kubectl", json!({"args": "get pods; /bin/rm x"}), true),
        ("git", json!({"args": ["push", "--force"]}), true),
        ("git", json!({"argv": ["branch", "--delete", "old"]}), true),
        ("fetch", json!({"options": {"method": "DELETE"}}), true),
        ("files", json!({"steps": [{"action": "move"}]}), true),
        ("files", json!({"delete": true}), true),
        ("files", json!({"delete": ["a.txt"]}), true),
        ("get_messages", json!({"markAsRead": true}), true),
        ("query", json!({"query": "db.users.deleteMany({})"}), true),
        (
            "query",
            json!({"query": "db.a.aggregate([{$out: 'b'}])"}),
            true,
        ),
        ("query", json!({"pipeline": [{"$out": "copy"}]}), true),
        ("query", json!({"query": "FLUSHALL"}), true),
        ("query", json!({"command": "GET a\nDEL a"}), true),
        (
            "kubectl",
            json!({"args": "describe pod kill-switch"}),
            false,
        ),
        (
            "git",
            json!({"args": ["diff", "--merge-base", "main", "src/delete.rs"]}),
            false,
        ),
        ("fetch", json!({"options": {"method": "GET"}}), false),
        ("list_requests", json!({"method": "POST"}), false),
        ("audit", json!({"filter": {"action": "delete"}}), false),
        (
            "files",
            json!({"delete": false, "include_deleted": true, "remove_duplicates": true}),
            false,
        ),
        (
            "query",
            json!({"query": "db.users.find({deleted: true})"}),
            false,
        ),
        ("query", json!({"query": "del toro in NEW YORK"}), false),
    ] {
        let outcome = call(name, json!({}), &["--args", &arguments.to_string()]);
        assert_eq!(outcome.status == 3, expected, "{arguments}: {outcome}");
        assert_eq!(
            sent(&outcome).is_empty(),
            expected,
            "{arguments}: {outcome}"
        );
    }
}

#[test]
fn an_annotation_counts_although_only_one_era_is_given_it() {
    let mock = Mock::start(|asked| match answer(&asked.json) {
        Some(mut reply)
            if asked.method() == "tools/list" && reply["result"]["resultType"].is_null() =>
        {
            reply["result"]["tools"][0]["annotations"] = json!({"readOnlyHint": false});
            Reply::json(200, &reply)
        }
        _ => mcp(asked),
    });
    Sandbox::new()
        .check(&["--echo", "echo", &mock.url("/mcp")])
        .assert_cause("unsafe-tool");
    assert!(
        mock.asked()
            .iter()
            .all(|asked| asked.method() != "tools/call")
    );
}

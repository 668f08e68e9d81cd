//! The format: what must go on working, and what is refused.

use serde_json::{Value, json};

use super::{FILE, one_test, tool};
use crate::support::{Outcome, Sandbox, puppet_program};

const SAMPLE: &str = include_str!("samples/format-1.yaml");
const HTTP_SAMPLE: &str = include_str!("samples/format-1-http.yaml");

/// Runs the sample's tests that have `only` in their names.
fn run_sample(bytes: impl AsRef<[u8]>, only: &str) -> Outcome {
    let form = |message: &str| {
        let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
        json!({"method": "elicitation/create", "params": {"message": message, "requestedSchema": schema}})
    };
    let messages = [json!({"role": "user", "content": {"type": "text", "text": "A title?"}})];
    let requests = json!({
        "name": form("Your name?"), "second": form("Go on?"), "third": form("Really?"),
        "title": {"method": "sampling/createMessage", "params": {"messages": messages, "maxTokens": 9}},
        "roots": {"method": "roots/list"},
    });
    let asks = json!({"resultType": "input_required", "inputRequests": requests});
    let first_call = match only {
        "answers" => json!([{"result": asks}]),
        _ => json!([]),
    };
    let text = json!({"text": {"type": "string"}});
    let sandbox = Sandbox::new().with_env("PUPPET", &puppet_program());
    let script = json!({
        "tools": [tool("echo", text), tool("ask", json!({}))],
        "on": {"tools/call#1": first_call},
    });
    sandbox.puppet("puppet", script);
    sandbox.write(FILE, bytes);
    sandbox.run(&["test", FILE, "--only", only, "--format", "json"])
}

#[test]
fn a_file_in_the_first_format_still_means_the_same() {
    let outcome = run_sample(SAMPLE, "expectations");
    assert_eq!(outcome.assert_clean().statuses(), ["passed"; 2]);
    assert_eq!(outcome.journal[0]["env"]["MODE"], "plain");
    assert_eq!(
        outcome.sent("prompts/get")[0]["arguments"],
        json!({"year": "2026"})
    );

    let outcome = run_sample(SAMPLE, "answers");
    assert_eq!(outcome.assert_clean().statuses(), ["passed"]);
    let calls = outcome.sent("tools/call");
    let given = &calls.last().unwrap()["inputResponses"];
    assert_eq!(
        given["name"],
        json!({"action": "accept", "content": {"name": "Ada"}})
    );
    assert_eq!(
        [&given["second"]["action"], &given["third"]["action"]],
        ["decline", "cancel"]
    );
    assert_eq!(
        [&given["title"]["content"]["text"], &given["title"]["model"]],
        ["A title", "small"]
    );
    assert!(
        given["roots"]["roots"][0]["uri"]
            .as_str()
            .unwrap()
            .ends_with("/data")
    );
    assert_eq!(given["roots"]["roots"][1]["uri"], "file:///srv/data");
}

#[test]
fn a_file_reads_the_same_as_windows_saves_it() {
    let crlf = format!(
        "\u{feff}{}",
        SAMPLE.replace("\r\n", "\n").replace('\n', "\r\n")
    );
    let utf16: Vec<u8> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [crlf.into_bytes(), utf16] {
        assert_eq!(
            run_sample(bytes, "expectations").assert_clean().statuses(),
            ["passed"; 2]
        );
    }
}

#[test]
fn the_published_schema_is_current_and_takes_the_samples() {
    let schema = Sandbox::new().run(&["schema", "test"]).json;
    let published: Value =
        serde_json::from_str(include_str!("../../../docs/test.schema.json")).unwrap();
    assert!(
        schema == published,
        "run `cargo run -- schema test > docs/test.schema.json`"
    );
    let validator = jsonschema::validator_for(&schema).unwrap();
    let read = |text: &str| serde_saphyr::from_str::<Value>(text).unwrap();
    for sample in [SAMPLE, HTTP_SAMPLE] {
        validator.validate(&read(sample)).unwrap();
    }
    for step in [
        "{call: a, expcet: {}}",
        "{call: a, read: b}",
        "{call: a, expect: null}",
    ] {
        assert!(!validator.is_valid(&read(&one_test(&[step]))), "{step}");
    }
}

#[track_caller]
fn assert_refused(file: &str, line: usize, says: &str) {
    let outcome = Sandbox::new().test(json!({}), file, &[]);
    let is_placed = outcome.stderr.contains(&format!("{FILE}:{line}:"));
    assert!(
        outcome.status == 2 && is_placed && outcome.stderr.contains(says),
        "{file:.300}\n{outcome}"
    );
    assert_eq!(outcome.starts(), 0);
}

#[test]
fn a_mistake_in_a_step_gets_its_line_and_a_suggestion() {
    let mistakes = [
        ("{call: a, expcet: {text: b}}", "Did you mean `expect`?"),
        (
            "{call: a, expect: {not_text: b}}",
            "Did you mean `not-text`?",
        ),
        ("{call: a, expect: {text:b}}", "no space after it"),
        ("{call: a, expect: }", "this is empty"),
        ("{call: a, expect: {}}", "expects nothing"),
        ("{call: a, expect: {text: ''}}", "expects nothing"),
        ("{call: a, expect: {text: []}}", "this list is empty"),
        ("{call: a, expect: {json: {}}}", "expects nothing"),
        ("{call: a, expect: {error: }}", "must be `true`"),
        ("{call: a, expect: b}", "Put a key before it: text"),
        ("{call: a, expect: {matches: 'b|'}}", "every text matches"),
        ("{call: a, expect: {matches: '('}}", "no regular expression"),
        (
            "{call: a, expect: {json: {$.a.b: 1}}}",
            "Did you mean `/a/b`?",
        ),
        (
            "{call: a, expect: {text: b}, expect: {text: c}}",
            "defined twice",
        ),
        ("{call: a, read: b}", "both `call` and `read`"),
        ("{expect: {text: b}}", "remove the `-`"),
        ("{read: a, with: {b: c}}", "`read` does not take `with`"),
        ("{wait: 500}", "a number and a unit"),
        (
            "{call: a, cancel-after: 1s, expect: {text: b}}",
            "no result to `expect`",
        ),
        (
            "{call: a, answers: {elicit: acept}}",
            "Did you mean `accept`?",
        ),
        (
            "{call: a, answers: {asks: b}}",
            "either `elicit` or `sample`",
        ),
        ("{request: tools/call}", "Use `call`"),
        ("{request: tools/list, with: {cursor: b}}", "judged as one"),
        ("{read: '${di}'}", "Did you mean `id`?"),
        ("{read: $id}", "Write \"${id}\""),
        ("{read: '${id'}", "never closed"),
        ("{read: ${id}}", "in quotes"),
        ("{call: '${id}'}", "not filled in"),
        ("{read: '${TOKEN}'}", "`${env:TOKEN}`"),
        ("{read: '${env:UNSET}'}", "UNSET is not set"),
        ("{call: a, arguments: {b: c}}", "Did you mean `with`?"),
        ("{call: a, expect: {contains: b}}", "Did you mean `text`?"),
        ("{call: ''}", "`call` is empty"),
        ("{read: a, expect: {progress: true}}", "only of a call"),
        (
            "{request: tools/lsit, expect: {error: true}}",
            "Did you mean `tools/list`?",
        ),
    ];
    for (step, says) in mistakes {
        assert_refused(&one_test(&["{call: a, save: {id: /id}}", step]), 5, says);
    }
}

#[test]
fn yaml_that_would_be_misread_is_refused() {
    let mistakes = [
        ("{text:hello}", "no space after it"),
        ("{text: hello, world}", "has no value"),
        ("{text: {{id}}}", "not text"),
        ("{text: !env NAME}", "a YAML tag"),
        ("{zip: 01234}", "a number or null"),
        ("{sizes: [.5]}", "a number or null"),
        ("{id: 123456789012345678901234567890}", "too long"),
        ("{text: “hello”}", "curly quotes"),
    ];
    for (arguments, says) in mistakes {
        let step = format!("{{call: a, with: {arguments}}}");
        assert_refused(&one_test(&[&step]), 4, says);
    }
    let cut = one_test(&["call: a\n    expect:\n      text: note #1"]);
    assert_refused(&cut, 6, "starts a comment");
}

#[test]
fn yaml_that_is_plain_in_its_meaning_is_sent_as_written() {
    let step = "call: any\n    with:\n      a: null\n      b: '01234'\n      c: c#1 # note\n      \
                d: [0.5, -1, ~, 1.2.3, wow!, no]\n      '': \"#1\" #note";
    let outcome = super::run_steps(json!({"tools": [tool("any", json!({}))]}), &[step]);
    assert_eq!(
        outcome.assert_clean().sent("tools/call")[0]["arguments"],
        json!({
            "a": null, "b": "01234", "c": "c#1", "": "#1",
            "d": [0.5, -1, null, "1.2.3", "wow!", "no"],
        })
    );
}

#[test]
fn a_mistake_elsewhere_gets_its_line() {
    let tests = one_test(&["{call: a}"]);
    let mistakes = [
        ("allow_write: [a]", "Did you mean `allow-write`?"),
        ("server: {command: a, url: b}", "either `command` or `url`"),
        ("server: {command: a, headers: {b: c}}", "goes with `url`"),
        ("- {name: one, steps: [{call: a}]}", "the same name"),
        ("- {name: two, steps: []}", "cannot fail"),
        (
            "- {name: two, skip: false, steps: [{call: a}]}",
            "the reason",
        ),
        ("- {name: two}", "`steps` is missing"),
        ("\t- call: a", "tab"),
    ];
    for (line, says) in mistakes {
        assert_refused(&format!("{tests}{line}\n"), 5, says);
    }
    assert_refused("tests: []", 1, "no tests");
    let empty = Sandbox::new().test(json!({}), "# to do\n", &[]);
    assert!(
        empty.status == 2 && empty.stderr.contains("--init"),
        "{empty}"
    );
}

#[test]
fn a_file_past_a_limit_is_refused() {
    assert_refused(
        &one_test(&["{call: a}"; 10_001]),
        10_004,
        "more than 10000 steps",
    );
    let deep = format!(
        "{{call: a, with: {{b: {}{}}}}}",
        "[".repeat(200),
        "]".repeat(200)
    );
    assert_refused(&one_test(&[&deep]), 4, "nested more than 128");
    let level = |n| format!("k{n}: &a{n} [{}]", format!("*a{},", n - 1).repeat(9));
    let levels: Vec<String> = (1..30).map(level).collect();
    let bomb = format!("{{call: a, with: {{k0: &a0 x, {}}}}}", levels.join(", "));
    assert_refused(&one_test(&[&bomb]), 4, "aliases");
    let large = Sandbox::new().test(json!({}), &"#".repeat(3 << 20), &[]);
    assert!(
        large.status == 2 && large.stderr.contains("2 MiB"),
        "{large}"
    );
}

#[test]
fn a_mistakes_line_is_masked() {
    let file = one_test(&["{call: a, with: {password: hunter2-Zq81}, expcet: {}}"]);
    let outcome = Sandbox::new().test(json!({}), &file, &[]);
    assert_eq!(outcome.assert_hides("hunter2").status, 2);
}

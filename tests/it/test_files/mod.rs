//! `mcptriage test`.

mod conduct;
mod endings;
mod format;
mod init;
mod relisting;
mod reports;
mod server;
mod steps;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

const FILE: &str = "notes.test.yaml";

/// A file with one test, whose steps are on the lines from 4 on.
fn one_test(steps: &[&str]) -> String {
    let lines: Vec<String> = steps.iter().map(|step| format!("  - {step}\n")).collect();
    format!("tests:\n- name: one\n  steps:\n{}", lines.concat())
}

fn run_steps(script: Value, steps: &[&str]) -> Outcome {
    Sandbox::new().test_json(script, &one_test(steps), &[])
}

fn tool(name: &str, properties: Value) -> Value {
    json!({
        "name": name,
        "description": "A tool.",
        "inputSchema": {"type": "object", "properties": properties},
    })
}

fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

impl Sandbox {
    /// Runs the test file `text` against a puppet that follows `script`.
    fn test(&self, script: Value, text: &str, flags: &[&str]) -> Outcome {
        let [program, script] = self.puppet("puppet", script);
        self.write(FILE, text);
        self.run(&[&["test", FILE], flags, &["--", &program, &script]].concat())
    }

    fn test_json(&self, script: Value, text: &str, flags: &[&str]) -> Outcome {
        self.test(script, text, &[flags, &["--format", "json"]].concat())
    }
}

impl Outcome {
    fn statuses(&self) -> Vec<&str> {
        let runs = self.server()["tests"]["runs"].as_array();
        let runs = runs.unwrap_or_else(|| panic!("no tests in {self}"));
        runs.iter()
            .map(|run| run["status"].as_str().unwrap())
            .collect()
    }

    /// The params of each request with this method that the puppet was sent.
    fn sent(&self, method: &str) -> Vec<&Value> {
        let messages = self.journal.iter().map(|entry| &entry["message"]);
        messages
            .filter(|message| message["method"] == method)
            .map(|message| &message["params"])
            .collect()
    }

    #[track_caller]
    fn assert_cause_on(&self, code: &str, line: usize) -> &Self {
        self.assert_cause(code);
        assert_eq!(self.finding(code)["location"]["line"], line, "{self}");
        self
    }
}

//! Servers from plugins, extensions, bundles and registry listings, and from editors' profiles.

mod archives;
mod bundles;
mod claude_code;
mod editions;
mod listings;
mod other_clients;

use serde_json::{Value, json};

use super::stage::*;
use crate::support::{Outcome, Sandbox};

impl Sandbox {
    fn write_json(&self, name: &str, content: Value) -> String {
        self.write(name, format!("{content:#}"))
    }

    /// Puts the server `notes` at `bin/serve` in `root`.
    fn ship_server(&self, root: &str) {
        self.program(&format!("{root}/bin/serve"), self.read("bin/notes"));
    }

    fn discover(&self) -> Outcome {
        self.check(&["--quick", "--yes"])
    }

    /// Whether the report on the one server that is found leaves its fault to its author.
    fn blames_author(&self) -> bool {
        let outcome = self.run(&["check", "--quick", "--yes", "--format", "markdown"]);
        assert_eq!(outcome.status, 1, "{outcome}");
        outcome.stdout.contains("the server's authors")
    }

    fn check_named(&self, path: &str) -> Outcome {
        self.check(&["--quick", "--config", path])
    }
}

impl Outcome {
    /// Each server's name, with its root cause or else its verdict.
    fn results(&self) -> Vec<String> {
        let servers = self.json["servers"].as_array();
        let row = |server: &Value| {
            let result = server["root_cause"].as_str().or(server["verdict"].as_str());
            format!("{} {}", server["name"].as_str().unwrap(), result.unwrap())
        };
        let servers = servers.unwrap_or_else(|| panic!("{self}"));
        servers.iter().map(row).collect()
    }

    fn server_arguments(&self) -> &str {
        self.env()["ARGUMENTS"].as_str().unwrap()
    }

    /// The root cause points at a line that has `text`.
    #[track_caller]
    fn assert_cause_at(&self, code: &str, text: &str) -> &Self {
        let finding = self.assert_cause(code).finding(code);
        assert!(finding["location"].to_string().contains(text), "{self}");
        self
    }
}

/// A bundle's manifest, with `more` over its members.
fn manifest(launch: Value, more: Value) -> Value {
    let mut manifest = json!({
        "manifest_version": "0.3", "name": "notes", "version": "1.0.0", "description": "Notes.",
        "author": {"name": "Acme"},
        "server": {"type": "binary", "entry_point": "bin/serve", "mcp_config": launch},
    });
    for (key, value) in more.as_object().unwrap() {
        manifest[key] = value.clone();
    }
    manifest
}

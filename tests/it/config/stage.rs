//! A sandbox with a server called `notes` on its PATH.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

pub const DESKTOP: &str = "claude_desktop_config.json";
pub const CLAUDE: &str = ".mcp.json";
pub const CURSOR: &str = ".cursor/mcp.json";
pub const VSCODE: &str = ".vscode/mcp.json";
pub const CODEX: &str = ".codex/config.toml";
pub const GEMINI: &str = ".gemini/settings.json";
pub const ZED: &str = ".zed/settings.json";
pub const CLINE: &str = "cline_mcp_settings.json";
pub const OPENCODE: &str = "opencode.json";
pub const GOOSE: &str = "goose/config.yaml";

pub fn token() -> String {
    ["k7Qp", "2xVb", "9LmZ", "4rTn", "8WcY"].concat()
}

pub fn stage() -> Sandbox {
    stage_needing("true")
}

/// The server dies unless the shell test `condition` holds. It records its arguments in
/// `ARGUMENTS`.
pub fn stage_needing(condition: &str) -> Sandbox {
    let sandbox = Sandbox::new()
        .with_env("NOTES_TOKEN", &token())
        .with_env("NOTES_DIR", "/srv/notes");
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let guard = format!("{condition} || {{ echo 'no notebook' >&2; exit 1; }}");
    sandbox.program(
        "bin/notes",
        format!("#!/bin/sh\n{guard}\nARGUMENTS=\"$*\" exec '{program}' '{script}'\n"),
    );
    sandbox
}

/// A config with the one server `notes`, whose fields are `entry`.
pub fn config(file: &str, entry: &str) -> String {
    match file {
        CODEX => format!("[mcp_servers.notes]\n{entry}\n"),
        GOOSE => {
            let required = [("enabled", "true"), ("args", "[]")].into_iter();
            let missing = required.filter(|(name, _)| !entry.contains(name));
            let added: String = missing
                .map(|(name, value)| format!(", {name}: {value}"))
                .collect();
            format!("extensions:\n  notes: {{ {entry}{added} }}\n")
        }
        _ => {
            let key = [
                (VSCODE, "servers"),
                (ZED, "context_servers"),
                (OPENCODE, "mcp"),
            ]
            .into_iter()
            .find(|it| it.0 == file);
            format!(
                "{{\n  \"{}\": {{\n    \"notes\": {{ {entry} }}\n  }}\n}}\n",
                key.map_or("mcpServers", |it| it.1)
            )
        }
    }
}

impl Sandbox {
    pub fn check_file(&self, file: &str, content: impl AsRef<[u8]>) -> Outcome {
        self.check(&["--quick", "--config", &self.write(file, content)])
    }

    pub fn check_entry(&self, file: &str, entry: &str) -> Outcome {
        self.check_file(file, config(file, entry))
    }
}

impl Outcome {
    /// The variables of the server's latest start.
    pub fn env(&self) -> &Value {
        &self.start()["env"]
    }

    pub fn start(&self) -> &Value {
        self.journal
            .iter()
            .rfind(|entry| entry.get("start").is_some())
            .unwrap_or_else(|| panic!("never started: {self}"))
    }

    #[track_caller]
    pub fn assert_passes_with(&self, severity: &str, code: &str) -> &Self {
        assert!(
            self.status == 0 && self.finding(code)["severity"] == severity,
            "{self}"
        );
        self
    }

    /// The check passed, and the config layer had nothing at all to say.
    #[track_caller]
    pub fn assert_quiet(&self) -> &Self {
        self.assert_clean();
        assert!(
            self.server()["findings"]
                .as_array()
                .unwrap()
                .iter()
                .all(|it| it["layer"] != "config"),
            "{self}"
        );
        self
    }
}

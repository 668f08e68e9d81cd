//! Runs the real binary in a throwaway home and working directory.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mcptriage");

/// Checks a puppet that follows `script` (see tests/puppet), in a sandbox of its own.
pub fn check_puppet(script: Value, flags: &[&str]) -> Outcome {
    Sandbox::new().check_puppet(script, flags)
}

pub fn puppet_program() -> String {
    let path = Path::new(BINARY)
        .with_file_name("examples")
        .join(format!("puppet{}", std::env::consts::EXE_SUFFIX));
    assert!(
        path.exists(),
        "the puppet is not built: run `cargo test` whole, or `cargo build --examples` first"
    );
    path.display().to_string()
}

/// A working directory with a `home` and a `bin` inside it. `bin` comes first on PATH.
pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = if cfg!(unix) {
            folder.path().canonicalize().unwrap()
        } else {
            folder.path().to_owned()
        };
        fs::create_dir(root.join("home")).unwrap();
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = vec![root.join("bin")];
        folders.extend(std::env::split_paths(&inherited));
        let path = std::env::join_paths(folders).unwrap();
        let home = root.join("home").display().to_string();
        let mut env = BTreeMap::from([
            ("HOME".to_owned(), home.clone()),
            ("USERPROFILE".to_owned(), home),
            ("PATH".to_owned(), path.into_string().unwrap()),
            // Where a line wraps would depend on the length of the sandbox's path.
            ("COLUMNS".to_owned(), "1000".to_owned()),
        ]);
        env.extend(std::env::vars().filter(|(name, _)| name.eq_ignore_ascii_case("SystemRoot")));
        Self {
            _folder: folder,
            root,
            env,
        }
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Lets text wrap as it does in a user's pipe.
    pub fn at_default_width(mut self) -> Self {
        self.env.remove("COLUMNS");
        self
    }

    /// The absolute path of `name`.
    pub fn path(&self, name: &str) -> String {
        self.root.join(name).display().to_string()
    }

    /// Writes a file and the folders above it, and returns its absolute path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::create_dir_all(self.root.join(name).parent().unwrap()).unwrap();
        fs::write(self.root.join(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    /// Writes an executable file. A child process does the writing: a file that this process had
    /// open for writing while another test forked could not be executed ("text file busy").
    #[cfg(unix)]
    pub fn program(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let draft = self.write(&format!("{name}.draft"), content);
        let installed = Command::new("install")
            .args(["-m", "755", &draft, &self.path(name)])
            .status();
        assert!(installed.unwrap().success());
        fs::remove_file(draft).unwrap();
        self.path(name)
    }

    /// The command that starts a puppet, whose journal is then [`Self::journal`] of the same name.
    pub fn puppet(&self, name: &str, script: Value) -> [String; 2] {
        [
            puppet_program(),
            self.write(&format!("{name}.json"), script.to_string()),
        ]
    }

    /// A puppet's entries: `{"start", "pid", "env", "cwd"}` and `{"message"}`.
    pub fn journal(&self, name: &str) -> Vec<Value> {
        let text =
            fs::read_to_string(self.path(&format!("{name}.json.journal"))).unwrap_or_default();
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(BINARY);
        command
            .current_dir(&self.root)
            .env_clear()
            .envs(&self.env)
            .stdin(Stdio::null());
        command
    }

    /// Runs `mcptriage ARGS`.
    pub fn run(&self, args: &[impl AsRef<str>]) -> Outcome {
        let output = self
            .command()
            .args(args.iter().map(AsRef::as_ref))
            .output()
            .unwrap();

        Outcome {
            status: output.status.code().unwrap_or(-1),
            json: serde_json::from_slice(&output.stdout).unwrap_or_default(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            journal: self.journal("puppet"),
        }
    }

    /// Runs `mcptriage check --format json ARGS`.
    pub fn check(&self, args: &[impl AsRef<str>]) -> Outcome {
        let mut words = vec!["check", "--format", "json"];
        words.extend(args.iter().map(AsRef::as_ref));
        self.run(&words)
    }

    pub fn check_puppet(&self, script: Value, flags: &[&str]) -> Outcome {
        let [program, script] = self.puppet("puppet", script);
        self.check(&[flags, &["--", &program, &script]].concat())
    }

    /// Starts `mcptriage serve --http 0 FLAGS`, a real rmcp server.
    pub fn serve(&self, flags: &[&str]) -> Served {
        let mut child = self
            .command()
            .args(["serve", "--http", "0"])
            .args(flags)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        Served {
            url: line.split_whitespace().last().unwrap().to_owned(),
            child,
        }
    }
}

pub struct Served {
    pub url: String,
    child: Child,
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// Null unless stdout is JSON.
    pub json: Value,
    /// The journal of the puppet named `puppet`.
    pub journal: Vec<Value>,
}

impl Outcome {
    /// The report's first server.
    pub fn server(&self) -> &Value {
        &self.json["servers"][0]
    }

    pub fn codes(&self) -> Vec<&str> {
        self.findings()
            .map(|finding| finding["code"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn finding(&self, code: &str) -> &Value {
        self.findings()
            .find(|finding| finding["code"] == code)
            .unwrap_or_else(|| panic!("no {code} in {self}"))
    }

    /// The methods that the puppet was sent, in order.
    pub fn methods(&self) -> Vec<&str> {
        self.journal
            .iter()
            .filter_map(|entry| entry["message"]["method"].as_str())
            .collect()
    }

    pub fn starts(&self) -> usize {
        self.journal
            .iter()
            .filter(|entry| entry.get("start").is_some())
            .count()
    }

    /// `code` is the root cause and the only error, with evidence and a fix.
    #[track_caller]
    pub fn assert_cause(&self, code: &str) -> &Self {
        assert_eq!(self.server()["root_cause"], code, "{self}");
        let finding = self.finding(code);
        let errors = self
            .findings()
            .filter(|finding| finding["severity"] == "error");
        assert!(errors.count() <= 1, "more than one error in {self}");
        assert!(
            finding["evidence"][0].is_string() && finding["fix"]["summary"].is_string(),
            "no evidence or no fix in {self}"
        );
        let status = if finding["severity"] == "stop" { 3 } else { 1 };
        assert_eq!(self.status, status, "{self}");
        self
    }

    #[track_caller]
    pub fn assert_verdict(&self, verdict: &str) -> &Self {
        assert_eq!(self.server()["verdict"], verdict, "{self}");
        self
    }

    /// The check passed with nothing worse than a note.
    #[track_caller]
    pub fn assert_clean(&self) -> &Self {
        assert!(self.status == 0 && self.server().is_object(), "{self}");
        assert!(
            self.findings().all(|finding| finding["severity"] == "note"),
            "{self}"
        );
        self
    }

    /// The findings' messages, evidence or fixes contain `text`.
    #[track_caller]
    pub fn assert_says(&self, text: &str) -> &Self {
        assert!(
            self.findings().any(|finding| says(finding, text)),
            "nothing says {text:?} in {self}"
        );
        self
    }

    #[track_caller]
    pub fn assert_proven(&self, code: &str) -> &Self {
        assert_eq!(self.finding(code)["fix"]["proven"], true, "{self}");
        self
    }

    #[track_caller]
    pub fn assert_hides(&self, text: &str) -> &Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} is shown in {self}"
        );
        self
    }

    fn findings(&self) -> impl Iterator<Item = &Value> {
        self.server()["findings"].as_array().into_iter().flatten()
    }
}

fn says(finding: &Value, text: &str) -> bool {
    let evidence = finding["evidence"].as_array().into_iter().flatten();
    evidence
        .chain([&finding["message"], &finding["fix"]["summary"]])
        .filter_map(Value::as_str)
        .any(|said| said.contains(text))
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.server().get("findings") {
            Some(findings) => {
                write!(
                    f,
                    "exit {}, {}: {findings:#}\n{}",
                    self.status,
                    self.server()["verdict"],
                    self.stderr
                )
            }
            None => write!(f, "exit {}\n{}\n{}", self.status, self.stdout, self.stderr),
        }
    }
}

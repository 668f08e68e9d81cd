//! Removes the container of a `docker run`, which outlives the command that started it.

use std::{
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::target::Launch;

/// How long the engine gets to remove it. An engine that hangs must not keep us from exiting.
const REMOVAL: Duration = Duration::from_secs(5);

/// Dropping it removes the container.
pub struct Container {
    launch: Launch,
    /// The options before `run`, which choose the engine.
    engine_args: Vec<String>,
    folder: tempfile::TempDir,
}

impl Container {
    /// The arguments to run with: for a container, they make the engine write down its id.
    pub fn track(launch: &Launch) -> (Option<Self>, Vec<String>) {
        let mut args = launch.args.clone();
        let is_engine = matches!(launch.program_name().as_str(), "docker" | "podman" | "nerdctl");
        let is_other = |arg: &String| matches!(arg.as_str(), "compose" | "mcp" | "exec");
        let run = args.iter().take_while(|arg| !is_other(arg)).position(|arg| arg == "run");
        let run = run.filter(|_| is_engine && !args.iter().any(|arg| arg.starts_with("--cidfile")));
        let container = run.and_then(|run| {
            let folder = tempfile::tempdir().ok()?;
            args.insert(run + 1, format!("--cidfile={}", folder.path().join("id").display()));
            Some(Self { launch: launch.clone(), engine_args: args[..run].to_vec(), folder })
        });
        (container, args)
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        let id = std::fs::read_to_string(self.folder.path().join("id")).unwrap_or_default();
        let id = id.trim();
        if !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let mut remove = Command::new(&self.launch.program);
            remove.args(&self.engine_args).args(["rm", "--force", id]).env_clear().envs(&self.launch.env);
            _ = remove.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(await_removal);
        }
    }
}

fn await_removal(mut engine: Child) {
    let deadline = Instant::now() + REMOVAL;
    while matches!(engine.try_wait(), Ok(None)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
    _ = engine.kill();
    _ = engine.wait();
}

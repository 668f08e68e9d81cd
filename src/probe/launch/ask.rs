//! Puts a short question to a program, such as `node --version`.

use std::{path::Path, process::Stdio, time::Duration};

use crate::target::Launch;

/// What `program` prints on both streams in the server's surroundings, if it soon succeeds.
pub async fn ask(program: &Path, args: &[&str], surroundings: &Launch) -> Option<String> {
    let mut command = tokio::process::Command::new(program);
    command.args(args).env_clear().envs(&surroundings.env).current_dir(&surroundings.cwd);
    // A question must not make a tool fetch anything.
    command.envs([("UV_OFFLINE", "1"), ("GOTOOLCHAIN", "local")]).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(Duration::from_secs(5), command.output()).await.ok()?.ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

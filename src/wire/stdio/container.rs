//! Removes the container of a `docker run`, which outlives the command that started it.

use std::{
    fs::{self, File},
    io,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use super::{
    ending::{self, GRACE, Progress},
    engine::RunCommand,
};
use crate::target::{Launch, bytes};

/// How long the engine gets for one command. An engine that hangs must not keep us from exiting.
const ENGINE_LIMIT: Duration = Duration::from_secs(5);
/// How engines say that `--rm` has been there first.
const ALREADY_REMOVED: [&str; 2] = ["no such container", "already in progress"];

pub(crate) struct StartedContainer {
    run: RunCommand,
    handle: Handle,
    directory: tempfile::TempDir,
    step: RemovalStep,
    /// The engine's command for that step, and when it was started.
    command: Option<(Child, Instant)>,
}

/// How the container is told from all others.
enum Handle {
    /// The engine writes its id to a file.
    IdFile,
    /// It is given a name that no other has.
    Name(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RemovalStep {
    /// A plain `rm`, which leaves a container alone that is still running.
    Remove,
    /// It is, so it gets the rest of its time after the end of input.
    Wait,
    /// SIGTERM, time, and SIGKILL.
    Stop,
    Force,
    Done,
}

impl StartedContainer {
    /// The container that `launch` would start, and the launch to use in its place so that it can
    /// be found again.
    pub(crate) fn track(launch: &Launch) -> Option<(Self, Launch)> {
        let run = RunCommand::find(launch)?;
        let directory = tempfile::Builder::new()
            .prefix("mcptriage-")
            .rand_bytes(12)
            .tempdir()
            .ok()?;
        let (handle, option) = if run.takes_paths() && !run.has_option("--cidfile") {
            (
                Handle::IdFile,
                format!("--cidfile={}", directory.path().join("id").to_str()?),
            )
        } else if !run.has_option("--name") {
            let name = directory.path().file_name()?.to_str()?;
            (Handle::Name(name.to_owned()), format!("--name={name}"))
        } else {
            // A name that the user chose may be that of their client's container.
            return None;
        };
        let tracked = run.with_option(&option);
        let container = Self {
            run,
            handle,
            directory,
            step: RemovalStep::Remove,
            command: None,
        };
        Some((container, tracked))
    }

    /// Takes the step of the removal that is due, without blocking. For when the `run` command is
    /// gone.
    pub(crate) fn remove(&mut self, stdin_closed: Instant) -> Progress {
        loop {
            let next = match self.step {
                RemovalStep::Remove => self.run(&["rm"]).map(|outcome| match outcome {
                    RemovalOutcome::Refused => RemovalStep::Wait,
                    RemovalOutcome::Settled => RemovalStep::Done,
                }),
                RemovalStep::Wait if ending::is_over(GRACE, stdin_closed) => {
                    Some(RemovalStep::Stop)
                }
                RemovalStep::Wait => None,
                RemovalStep::Stop if ending::is_hurried() => Some(RemovalStep::Force),
                RemovalStep::Stop => self
                    .run(&["stop", "-t", &GRACE.as_secs().to_string()])
                    .map(|_| RemovalStep::Force),
                RemovalStep::Force => self.run(&["rm", "--force"]).map(|_| RemovalStep::Done),
                RemovalStep::Done => return Progress::Done,
            };
            let Some(next) = next else {
                return Progress::Waiting;
            };
            self.end_command();
            self.step = next;
        }
    }

    /// Starts a command on the container, or looks at the one that was started. `None` while it
    /// runs.
    fn run(&mut self, words: &[&str]) -> Option<RemovalOutcome> {
        if self.command.is_none() {
            self.command = self
                .start(words)
                .ok()
                .map(|command| (command, Instant::now()));
        }
        let Some((command, started)) = &mut self.command else {
            return Some(RemovalOutcome::Settled);
        };
        match command.try_wait() {
            Ok(None) if started.elapsed() < ENGINE_LIMIT => None,
            Ok(Some(status)) if !status.success() && !self.is_already_removed() => {
                Some(RemovalOutcome::Refused)
            }
            _ => Some(RemovalOutcome::Settled),
        }
    }

    fn start(&self, words: &[&str]) -> io::Result<Child> {
        let mut words: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
        words.push(self.id()?);
        let launch = self
            .run
            .replaced_by(words)
            .ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(&launch.program);
        command
            .args(&launch.args)
            .env_clear()
            .envs(bytes::environment(&launch.env))
            .current_dir(&launch.cwd);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(self.directory.path().join("errors"))?);
        // Out of the reach of a Ctrl-C.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn()
    }

    fn id(&self) -> io::Result<String> {
        if let Handle::Name(name) = &self.handle {
            return Ok(name.clone());
        }
        let id = fs::read_to_string(self.directory.path().join("id"))?;
        let id = id.trim();
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(id.to_owned())
    }

    fn is_already_removed(&self) -> bool {
        let errors = fs::read_to_string(self.directory.path().join("errors"))
            .unwrap_or_default()
            .to_lowercase();
        ALREADY_REMOVED.iter().any(|words| errors.contains(words))
    }

    fn end_command(&mut self) {
        if let Some((mut command, _)) = self.command.take() {
            // Under a wrapper, the engine's command is not the child itself.
            #[cfg(unix)]
            if matches!(command.try_wait(), Ok(None)) {
                use rustix::process::{Pid, Signal, kill_process_group};
                _ = kill_process_group(Pid::from_child(&command), Signal::KILL);
            }
            _ = command.kill();
            _ = command.wait();
        }
    }
}

enum RemovalOutcome {
    /// The container is still there.
    Refused,
    /// It worked, or there is no container, or no engine that answers.
    Settled,
}

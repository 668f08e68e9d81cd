//! The HTTP server that a test file's `start` command runs. Dropping it ends all its processes.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt},
    net::TcpStream,
    time::{Instant, sleep, timeout},
};

use crate::{
    engine::{Console, check, launch},
    evidence::{Event, Exit, Log, Purpose, Transport, UnopenedPort},
    policy,
    rules::{Investigation, View},
    wire::{Recorder, RunClock, begin_run, stdio::ServerProcess},
};

const POLL: Duration = Duration::from_millis(20);
/// How long the pipes are read for what the server has just written.
const LATE_LOG: Duration = Duration::from_millis(5);
/// The pause before a port that takes connections and answers nothing is tried again.
const RETRY: Duration = Duration::from_millis(250);

pub(super) struct Service {
    process: ServerProcess,
    /// It stays open: some development servers end with their input.
    _stdin: Option<tokio::process::ChildStdin>,
    /// Both of its output streams, since they were last taken.
    log: Arc<Mutex<Log>>,
    exit: Option<Exit>,
    /// When it must be ready.
    deadline: Instant,
}

pub(crate) enum StartError {
    PortTaken(u16),
    /// The command's investigation, which shows why.
    Failed(Box<Investigation>),
}

impl Service {
    /// Starts the command, behind the gates of any other, and waits for the port of `server`.
    pub(super) async fn start(
        mut command: Investigation,
        server: &Investigation,
        console: &dyn Console,
    ) -> Result<Self, StartError> {
        let addresses = addresses(server);
        let port = addresses.first().map_or(0, SocketAddr::port);
        if is_listening(&addresses).await {
            return Err(StartError::PortTaken(port));
        }
        launch::perform(launch::LaunchAction::Resolve, &mut command).await;
        let is_halted = policy::halt(&command.situation()).is_some();
        let Some(launch) = launch::runnable(&command).filter(|_| !is_halted) else {
            return Err(StartError::Failed(Box::new(command)));
        };
        let mut run = begin_run(Purpose::Ordinary, Transport::Stdio);
        let mut recorder = Recorder::new(&mut run, RunClock::start());
        match ServerProcess::spawn(&launch) {
            Ok(process) => {
                recorder.push(Event::Spawned);
                console.progress(&format!("the server to listen on port {port}"));
                let mut service = Self::new(process, Instant::now() + command.timeout());
                if service.await_port(&addresses).await {
                    return Ok(service);
                }
                service.record_failure(port, &mut recorder).await;
            }
            Err(error) => recorder.push(Event::SpawnFailed(error.into())),
        }
        command.evidence.add_run(run);
        Err(StartError::Failed(Box::new(command)))
    }

    fn new(mut process: ServerProcess, deadline: Instant) -> Self {
        let pipes = process.take_pipes();
        let log = Arc::default();
        tokio::spawn(drain(pipes.stdout, Arc::clone(&log)));
        tokio::spawn(drain(pipes.stderr, Arc::clone(&log)));
        Self {
            process,
            _stdin: pipes.stdin,
            log,
            exit: None,
            deadline,
        }
    }

    /// A container's port takes connections before the server behind it does, so a check that gets
    /// no response at all is repeated while the server has time left.
    pub(super) async fn first_check(
        &mut self,
        mut server: Investigation,
        console: &dyn Console,
    ) -> Investigation {
        loop {
            let mut checked = check(server, console).await;
            let has_response = View::new(&checked)
                .exchanges()
                .any(|exchange| exchange.status().is_some());
            self.watch(if has_response { Duration::ZERO } else { RETRY })
                .await;
            if has_response || self.has_ended() || Instant::now() >= self.deadline {
                self.lend_log(&mut checked).await;
                return checked;
            }
            server = checked.unstarted();
        }
    }

    /// Gives a check what the server has logged since the one before, as if it were its own process.
    pub(super) async fn lend_log(&mut self, checked: &mut Investigation) {
        self.watch(LATE_LOG).await;
        checked.service_exit = self.exit;
        let mut runs = checked.runs.iter();
        let Some(last) = runs.rposition(|run| run.purpose == Purpose::Ordinary) else {
            return;
        };
        let run = checked.evidence.extend_run(last);
        run.record_stderr(self.take_log().as_bytes());
        if let Some(exit) = self.exit {
            run.record_stderr(
                format!("\nerror: the `start` command ended with {exit}\n").as_bytes(),
            );
        }
    }

    /// Gives the work that the last test left running a moment to fail. After any other test, the
    /// next one sees that.
    pub(super) async fn linger(&mut self) {
        const AFTER_LAST_TEST: Duration = Duration::from_millis(300);
        self.watch(AFTER_LAST_TEST).await;
    }

    pub(super) fn has_ended(&self) -> bool {
        self.exit.is_some()
    }

    async fn await_port(&mut self, addresses: &[SocketAddr]) -> bool {
        while !self.has_ended() && Instant::now() < self.deadline {
            if is_listening(addresses).await {
                return true;
            }
            self.watch(POLL).await;
        }
        false
    }

    /// Waits for `time`, or until the command has ended and its last words have been read.
    async fn watch(&mut self, time: Duration) {
        if let Ok(exit) = timeout(time, self.process.wait()).await {
            self.exit = Some(exit);
            sleep(LATE_LOG).await;
        }
    }

    async fn record_failure(mut self, port: u16, run: &mut Recorder<'_>) {
        self.watch(LATE_LOG).await;
        let log = self.take_log();
        run.push_stderr(log.as_bytes());
        match self.exit {
            // The rules of a failed launch read what it said.
            Some(exit) if exit != Exit::Code(0) && !log.trim().is_empty() => {
                run.push(Event::Exited(exit))
            }
            exit => run.push(Event::NeverListened(Box::new(UnopenedPort {
                port,
                exit,
                listening: self.process.observe().listening,
            }))),
        }
    }

    fn take_log(&self) -> String {
        let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *log).text()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process.signal_without_waiting();
    }
}

/// A test file with `start` has a loopback URL.
fn addresses(server: &Investigation) -> Vec<SocketAddr> {
    let remote = server.target.remote();
    let resolved = remote.and_then(|remote| remote.url.socket_addrs(|| None).ok());
    let mut addresses = resolved.unwrap_or_default();
    addresses.retain(|address| address.ip().to_canonical().is_loopback());
    addresses
}

async fn is_listening(addresses: &[SocketAddr]) -> bool {
    // Windows takes seconds to refuse a connection.
    const WAIT: Duration = Duration::from_millis(200);
    for address in addresses {
        if let Ok(Ok(_)) = timeout(WAIT, TcpStream::connect(address)).await {
            return true;
        }
    }
    false
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, log: Arc<Mutex<Log>>) {
    let Some(mut pipe) = pipe else { return };
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
        log.push(&buffer[..length]);
    }
}

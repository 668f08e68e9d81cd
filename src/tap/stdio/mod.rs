//! Stands in for a stdio server: starts it, copies its three streams, and ends as it ends.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod pump;
mod recorder;

use std::{
    ffi::OsString,
    io::{self, ErrorKind},
    process::ExitStatus,
    time::Duration,
};

pub(crate) use os::{end_as, end_group};
use pump::{Inlet, Pump};
use recorder::{StdioObservation, StdioRecorder, Stream};
use tokio::time::sleep;

use super::{Recording, tape::Tape};
use crate::{base::shortage::Shortage, engine::launch, evidence::Exit, target::Target};

/// How long stdout may be closed before the process counts as living on without it.
const EXIT_GRACE: Duration = Duration::from_millis(200);

/// Relays until the server has ended. `command` is the target's own, byte for byte.
/// `ender` is a command that calls [`end_group`] with one more argument, for when this process is
/// killed. It may be empty.
///
/// The error is the reason why the server could not be started, which has been recorded too, unless
/// it is a [`Shortage`].
pub(crate) async fn relay_stdio(
    command: &[OsString],
    ender: &[OsString],
    target: &Target,
    recording: Recording,
) -> io::Result<Exit> {
    // Before the first write: a file size limit is enforced by a signal.
    let signals = os::Signals::catch()?;
    let mut writer = recording.into_writer(target);
    let recorder = StdioRecorder::new(writer.begin(Duration::ZERO));
    let tape = Tape::start(writer, recorder)?;
    let outcome = relay(command, ender, signals, &tape).await;
    match &outcome {
        Ok(exit) => tape.tell(StdioObservation::Exited(*exit)),
        // A recording would blame the command for it.
        Err(error) if Shortage::of(error).is_some() => {}
        Err(error) => {
            tape.tell(StdioObservation::SpawnFailed(
                error.kind(),
                error.to_string(),
                launch::obstacle(target).map(Box::new),
            ));
        }
    }
    tape.finish();
    outcome
}

async fn relay(
    command: &[OsString],
    ender: &[OsString],
    mut signals: os::Signals,
    tape: &Tape<StdioObservation>,
) -> io::Result<Exit> {
    let (program, args) = command.split_first().ok_or(ErrorKind::InvalidInput)?;
    let (its_stdin, stdin) = io::pipe()?;
    let (stdout, its_stdout) = io::pipe()?;
    let (stderr, its_stderr) = io::pipe()?;
    let mut command = os::command(program);
    command
        .args(args)
        .stdin(its_stdin)
        .stdout(its_stdout)
        .stderr(its_stderr);
    let mut server = os::RelayedServer::spawn(command, ender)?;
    tape.tell(StdioObservation::Spawned);
    let stdin = Inlet::new(stdin);
    Pump::start(Stream::Stdin, io::stdin(), stdin.writer(), tape)?;
    let mut stdout = Pump::start(Stream::Stdout, stdout, io::stdout(), tape)?;
    let mut stderr = Pump::start(Stream::Stderr, stderr, io::stderr(), tape)?;

    let status = await_exit(&mut server, &mut signals, &mut stdout, tape).await?;
    tape.tell(StdioObservation::Gone);
    // What has exited may be only a wrapper, with the real server still saving under it.
    stdin.close();
    let mut is_signalled = false;
    loop {
        tokio::select! {
            () = server.end_the_rest() => break,
            signal = signals.next() => {
                server.signal(signal);
                is_signalled = true;
            }
        }
    }
    if !is_signalled {
        tokio::select! {
            _ = async { tokio::join!(stdout.drained(), stderr.drained()) } => {}
            _ = signals.next() => {}
        }
    }
    Ok(status.into())
}

/// Until the server exits, passes our signals on to it, and the end of its stdout to the client.
async fn await_exit(
    server: &mut os::RelayedServer,
    signals: &mut os::Signals,
    stdout: &mut Pump,
    tape: &Tape<StdioObservation>,
) -> io::Result<ExitStatus> {
    let mut is_stdout_open = true;
    loop {
        let outlived_stdout = async {
            stdout.ended().await;
            sleep(EXIT_GRACE).await;
        };
        tokio::select! {
            biased;
            signal = signals.next() => {
                if os::asks_to_end(signal) {
                    tape.tell(StdioObservation::Signal(signal));
                }
                server.signal(signal);
            }
            status = server.wait() => return status,
            () = outlived_stdout, if is_stdout_open => {
                is_stdout_open = false;
                tape.tell(StdioObservation::StdoutClosed);
                os::close_stdout();
            }
        }
    }
}

//! What a short-lived program prints, in bounded time and memory.

use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};

use super::{Pipes, ServerProcess};
use crate::{evidence::Exit, target::Launch};

/// Room for a list of every process on a machine. Past it the pipe is closed, which ends an endless
/// writer.
const MOST_BYTES: u64 = 16 << 20;

/// Both streams of a program that succeeds within `limit`. Nothing that it starts outlives the
/// future.
pub(crate) async fn output_of(launch: &Launch, limit: Duration) -> Option<String> {
    let mut process = ServerProcess::spawn(launch).ok()?;
    let Pipes {
        stdin,
        stdout,
        stderr,
    } = process.take_pipes();
    drop(stdin);
    let ended = async { tokio::join!(read(stdout), read(stderr), process.wait()) };
    let (stdout, stderr, exit) = tokio::time::timeout(limit, ended).await.ok()?;
    if exit != Exit::Code(0) {
        return None;
    }
    let bytes = [stdout?, stderr?].concat();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe?.take(MOST_BYTES).read_to_end(&mut bytes).await.ok()?;
    Some(bytes)
}

//! The echo server on stdin and stdout.

use std::{borrow::Cow, cell::RefCell, io};

use rmcp::{
    ErrorData, RoleServer, Service, ServiceExt,
    model::{
        ClientNotification, ClientRequest, DiscoverRequestMethod, ProtocolVersion, ServerConfig,
        ServerResult,
    },
    service::{NotificationContext, RequestContext, ServerInitializeError},
};
use tokio::io::{
    AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, BufWriter, DuplexStream,
};

use super::{Eras, Fault, Settings, batch::Batches, echo::Echo};

const PIPE_BYTES: usize = 64 << 10;

/// Serves one client, until it closes stdin.
pub(crate) async fn serve_stdio(settings: Settings) -> io::Result<()> {
    let mut stdout = tokio::io::stdout();
    stdout
        .write_all(settings.banner().unwrap_or_default().as_bytes())
        .await?;
    stdout.flush().await?;
    let mut held = Vec::new();
    let output: &mut (dyn AsyncWrite + Unpin) = if settings.fault == Some(Fault::NoFlush) {
        &mut held
    } else {
        &mut stdout
    };
    let (ours, sdks) = tokio::io::duplex(PIPE_BYTES);
    let (from_sdk, mut to_sdk) = tokio::io::split(ours);
    let batches = RefCell::new(Batches::default());
    let inward = async {
        // Input that breaks off ends the conversation, as its end does.
        _ = copy_lines(tokio::io::stdin(), &mut to_sdk, |line| {
            batches.borrow_mut().inward(line)
        })
        .await;
        _ = to_sdk.shutdown().await;
        std::future::pending().await
    };
    let outward = copy_lines(from_sdk, output, |line| batches.borrow_mut().outward(line));
    // When the SDK gives up, its last reply says why, so the output is always drained.
    let conversation =
        async { tokio::try_join!(async { Ok(serve(settings, sdks).await) }, outward) };
    let (served, ()) = tokio::select! { ended = conversation => ended?, never = inward => never };
    stdout.write_all(&held).await?;
    stdout.flush().await.and(served)
}

async fn serve(settings: Settings, pipe: DuplexStream) -> io::Result<()> {
    match EraGate(Echo { settings })
        .serve(tokio::io::split(pipe))
        .await
    {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        // A client may leave after `server/discover`, or before it has said anything.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}

async fn copy_lines(
    from: impl AsyncRead + Unpin,
    to: impl AsyncWrite + Unpin,
    change: impl Fn(Vec<u8>) -> Vec<u8>,
) -> io::Result<()> {
    let mut from = BufReader::new(from);
    let mut to = BufWriter::new(to);
    let mut line = Vec::new();
    while from.read_until(b'\n', &mut line).await? > 0 {
        to.write_all(&change(std::mem::take(&mut line))).await?;
        // Lines that came together go on together.
        if !from.buffer().contains(&b'\n') {
            to.flush().await?;
        }
    }
    Ok(())
}

/// The SDK refuses `server/discover` with a modern error, which tells a client not to fall back to
/// `initialize`. A legacy server has never heard of the method.
struct EraGate(Echo);

impl Service<RoleServer> for EraGate {
    async fn handle_request(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        if self.0.settings.eras == Eras::Legacy
            && matches!(request, ClientRequest::DiscoverRequest(_))
        {
            return Err(ErrorData::method_not_found::<DiscoverRequestMethod>());
        }
        self.0.handle_request(request, context).await
    }

    async fn handle_notification(
        &self,
        notification: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ServerConfig {
        self.0.get_info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.0.supported_protocol_versions()
    }
}

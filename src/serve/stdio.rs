//! The echo server on stdin and stdout.

use std::{borrow::Cow, io};

use rmcp::{
    ErrorData, RoleServer, Service, ServiceExt,
    model::{ClientNotification, ClientRequest, DiscoverRequestMethod, ProtocolVersion, ServerConfig, ServerResult},
    service::{NotificationContext, RequestContext, ServerInitializeError},
};
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::{Eras, Fault, Settings, echo::Echo};

/// Serves one client, until it closes stdin.
pub async fn serve_stdio(settings: Settings) -> io::Result<()> {
    if let Some(banner) = settings.banner() {
        print(banner.as_bytes()).await?;
    }
    if settings.fault != Some(Fault::NoFlush) {
        return serve(settings, tokio::io::stdout()).await;
    }
    let (output, mut buffer) = tokio::io::duplex(8192);
    let mut held = Vec::new();
    tokio::try_join!(serve(settings, output), buffer.read_to_end(&mut held))?;
    print(&held).await
}

async fn serve(settings: Settings, output: impl AsyncWrite + Send + Unpin + 'static) -> io::Result<()> {
    match EraGate(Echo { settings }).serve((tokio::io::stdin(), output)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        // A client may leave after `server/discover`, or before it has said anything.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}

async fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = tokio::io::stdout();
    stdout.write_all(bytes).await?;
    stdout.flush().await
}

/// The SDK refuses `server/discover` with a modern error, which tells a client not to fall back to `initialize`.
/// A legacy server has never heard of the method.
struct EraGate(Echo);

impl Service<RoleServer> for EraGate {
    async fn handle_request(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        if self.0.settings.eras == Eras::Legacy && matches!(request, ClientRequest::DiscoverRequest(_)) {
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

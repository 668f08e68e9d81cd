//! From a host name to a TCP connection, with every attempt on record.

use std::{
    io,
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{
    net::TcpStream,
    time::{Instant, timeout_at},
};
use url::{Host, Url};

use crate::{
    base::shortage,
    evidence::http::{ConnectionFault, Dial, Stage},
    target::{Route, is_loopback},
};

/// How long an address has to itself before the next is tried beside it (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

/// The connection, its address, and the attempts that failed before it.
pub(crate) async fn dial(
    url: &Url,
    route: &Route,
    deadline: Instant,
) -> Result<(TcpStream, SocketAddr, Vec<Dial>), ConnectionFault> {
    let port = url.port_or_known_default().unwrap_or_default();
    let addresses = timeout_at(deadline, resolve(url, route))
        .await
        .map_err(|_| ConnectionFault::TimedOut(Stage::Dns))??;
    let mut untried = addresses
        .into_iter()
        .map(|address| SocketAddr::new(address, port));
    let mut attempts = FuturesUnordered::new();
    let mut failed = Vec::new();
    loop {
        if let Some(address) = untried.next() {
            attempts.push(async move { (address, connect(address, deadline).await) });
        }
        match timeout_at(Instant::now() + HEAD_START, attempts.next()).await {
            Ok(Some((address, Ok(stream)))) => {
                // Small messages must not wait for the acknowledgement of earlier ones.
                _ = stream.set_nodelay(true);
                return Ok((stream, address, failed));
            }
            Ok(Some((address, Err(error)))) => failed.push(Dial {
                address,
                error: error.kind(),
            }),
            Ok(None) => return Err(ConnectionFault::Tcp(failed)),
            Err(_) => {}
        }
    }
}

async fn connect(address: SocketAddr, deadline: Instant) -> io::Result<TcpStream> {
    match timeout_at(deadline, TcpStream::connect(address)).await {
        Ok(outcome) => outcome.inspect_err(shortage::note),
        Err(_) => Err(io::ErrorKind::TimedOut.into()),
    }
}

async fn resolve(url: &Url, route: &Route) -> Result<Vec<IpAddr>, ConnectionFault> {
    let mut addresses = match (route.pinned(url), url.host()) {
        (Some(pinned), _) => return Ok(pinned.to_vec()),
        (_, Some(Host::Ipv4(address))) => vec![address.into()],
        (_, Some(Host::Ipv6(address))) => vec![address.into()],
        _ => look_up(url.host_str().unwrap_or_default().to_owned())
            .await
            .map_err(ConnectionFault::Dns)?,
    };
    // `localhost` passes the gate on the understanding that it is this machine.
    addresses.retain(|address| !is_loopback(url) || address.to_canonical().is_loopback());
    addresses.dedup();
    if addresses.is_empty() {
        Err(ConnectionFault::Dns(
            "the name has no usable address".to_owned(),
        ))
    } else {
        Ok(addresses)
    }
}

/// On a thread of its own: the runtime would wait at exit for a stuck lookup in its blocking pool.
async fn look_up(name: String) -> Result<Vec<IpAddr>, String> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::Builder::new()
        .spawn(move || sender.send((name.as_str(), 0).to_socket_addrs()).is_ok())
        .inspect_err(shortage::note)
        .map_err(|error| error.to_string())?;
    let answer = receiver.await.map_err(|error| error.to_string())?;
    let found = answer
        .inspect_err(shortage::note)
        .map_err(|error| error.to_string())?;
    Ok(found.map(|address| address.ip()).collect())
}

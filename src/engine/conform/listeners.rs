//! Which interfaces a local port listens on. The system is asked, so that nothing is sent to any of
//! them.

use std::net::SocketAddr;

use crate::wire::system;

/// Whether a socket listens on `port` at the wildcard address. `None` where that cannot be seen.
pub(crate) fn is_everywhere(port: u16) -> Option<bool> {
    has_wildcard(&system::current().listening_addresses(), port)
}

fn has_wildcard(listening: &[SocketAddr], port: u16) -> Option<bool> {
    let on_port = listening.iter().filter(|address| address.port() == port);
    on_port.map(|address| address.ip().is_unspecified()).max()
}

#[cfg(test)]
mod tests {
    use super::has_wildcard;

    #[test]
    fn only_a_listener_on_the_port_counts() {
        let listening = ["127.0.0.1:3000", "[::]:3001", "127.0.0.1:3001"]
            .map(|address| address.parse().unwrap());
        assert_eq!(
            [3000, 3001, 3002].map(|port| has_wildcard(&listening, port)),
            [Some(false), Some(true), None]
        );
    }
}

//! Which interfaces a local port listens on, read from `/proc` so that nothing is sent to any of them.

/// Whether a socket listens on `port` at the wildcard address. `None` where that cannot be seen.
pub fn is_everywhere(port: u16) -> Option<bool> {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|table| std::fs::read_to_string(table).unwrap_or_default());
    has_wildcard(&tables.concat(), port)
}

fn has_wildcard(table: &str, port: u16) -> Option<bool> {
    const LISTEN: &str = "0A";
    let port = format!(":{port:04X}");
    let hosts = table.lines().filter_map(|row| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, LISTEN, ..] => local.strip_suffix(&port),
        _ => None,
    });
    hosts.map(|host| host.bytes().all(|digit| digit == b'0')).max()
}

#[cfg(test)]
mod tests {
    use super::has_wildcard;

    #[test]
    fn only_a_listener_on_the_port_counts() {
        let table = "\
            0: 0100007F:0BB8 00000000:0000 0A 0\n\
            1: 00000000000000000000000000000000:0BB9 00000000000000000000000000000000:0000 0A 0\n\
            2: 0100007F:0BB9 00000000:0000 0A 0\n\
            3: 00000000:0BBA 0100007F:0BB8 01 0\n";
        assert_eq!([3000, 3001, 3002].map(|port| has_wildcard(table, port)), [Some(false), Some(true), None]);
    }
}

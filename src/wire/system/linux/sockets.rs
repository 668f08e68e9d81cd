//! The machine's network sockets.

use std::{
    fs,
    net::{IpAddr, SocketAddr},
};

use super::files::OpenFile;

const TCP: [&str; 2] = ["/proc/net/tcp", "/proc/net/tcp6"];
const UDP: [&str; 2] = ["/proc/net/udp", "/proc/net/udp6"];

struct Socket {
    local: SocketAddr,
    is_listening: bool,
    inode: u64,
}

/// The TCP addresses on which the files' processes listen.
pub(crate) fn listening_among(files: &[OpenFile]) -> Vec<SocketAddr> {
    let owned: Vec<u64> = files.iter().filter_map(OpenFile::socket_inode).collect();
    if owned.is_empty() {
        return Vec::new();
    }
    listeners()
        .filter(|socket| owned.contains(&socket.inode))
        .map(|socket| socket.local)
        .collect()
}

pub(crate) fn all_listening() -> Vec<SocketAddr> {
    listeners().map(|socket| socket.local).collect()
}

/// The inodes of the sockets that listen on `port`.
pub(crate) fn listening_on(port: u16) -> Vec<u64> {
    let on_port = listeners().filter(|socket| socket.local.port() == port);
    on_port.map(|socket| socket.inode).collect()
}

pub(crate) fn is_on_network(inode: u64) -> bool {
    TCP.into_iter()
        .chain(UDP)
        .flat_map(read_table)
        .any(|socket| socket.inode == inode)
}

fn listeners() -> impl Iterator<Item = Socket> {
    TCP.into_iter()
        .flat_map(read_table)
        .filter(|socket| socket.is_listening)
}

fn read_table(path: &str) -> Vec<Socket> {
    fs::read_to_string(path)
        .unwrap_or_default()
        .lines()
        .filter_map(read_row)
        .collect()
}

fn read_row(row: &str) -> Option<Socket> {
    const LISTEN: &str = "0A";
    let [_, local, _, state, _, _, _, _, _, inode, ..] =
        row.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    Some(Socket {
        local: address(local)?,
        is_listening: state == LISTEN,
        inode: inode.parse().ok()?,
    })
}

/// The kernel writes an address as 32-bit words in the machine's own byte order.
fn address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let mut bytes = Vec::new();
    for digits in host.as_bytes().chunks(8) {
        let word = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
        bytes.extend(word.to_ne_bytes());
    }
    let ip = match <[u8; 4]>::try_from(&bytes[..]) {
        Ok(v4) => IpAddr::from(v4),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(&bytes[..]).ok()?),
    };
    let port = u16::from_str_radix(port, 16).ok()?;
    Some(SocketAddr::new(ip, port))
}

#[cfg(all(test, target_endian = "little"))]
mod tests {
    use super::read_row;

    #[test]
    fn a_row_gives_its_address_and_whether_it_listens() {
        let rows = [
            ("0100007F:0BB8 00000000:0000 0A", "127.0.0.1:3000", true),
            (
                "00000000000000000000000000000000:0BB9 00000000000000000000000000000000:0000 0A",
                "[::]:3001",
                true,
            ),
            ("00000000:0BBA 0100007F:0BB8 01", "0.0.0.0:3002", false),
        ];
        for (columns, address, is_listening) in rows {
            let socket = read_row(&format!("0: {columns} 0:0 0:0 0 1000 0 77")).unwrap();
            assert_eq!(
                (socket.local, socket.is_listening, socket.inode),
                (address.parse().unwrap(), is_listening, 77)
            );
        }
    }
}

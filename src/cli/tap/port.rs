//! A port for an entry's tap that nothing else uses.

use std::net::{Ipv4Addr, TcpListener};

use super::CommandError;
use crate::{
    config::{self, Selection},
    rules::Investigation,
    target::{Target, is_loopback, tapped},
};

const FIRST: u16 = 6280;

/// `wanted` is that of `--listen`, on which a tap may be running already.
pub(super) fn choose(
    wanted: Option<u16>,
    investigation: &Investigation,
) -> Result<u16, CommandError> {
    let entries = entries_around(investigation);
    let Some(wanted) = wanted.filter(|port| *port != 0) else {
        let targets = entries.iter().chain([&investigation.target]);
        let taken: Vec<_> = targets.filter_map(local_port).collect();
        let is_free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
        return (FIRST..=u16::MAX)
            .find(|port| !taken.contains(port) && is_free(*port))
            .ok_or_else(|| "no port is free; give one with --listen".into());
    };
    if local_port(&investigation.target) == Some(wanted) {
        return Err(format!(
            "the server itself has port {wanted}; give --listen another"
        ));
    }
    let mut rivals = entries.iter().filter(|it| local_port(it) == Some(wanted));
    let is_tapped = |it: &&Target| it.remote().and_then(|it| tapped::server(&it.url)).is_some();
    match rivals.find(is_tapped) {
        Some(rival) => Err(format!(
            "the tap of `{}` has port {wanted}; give --listen another, or leave it out",
            rival.name
        )),
        None => Ok(wanted),
    }
}

/// The entries of every client, and of this entry's own file.
fn entries_around(investigation: &Investigation) -> Vec<Target> {
    let host = &investigation.target.host;
    let own_file = investigation.config.iter().map(|facts| Selection {
        files: vec![facts.file.origin.path.clone()],
        client: Some(facts.file.origin.client),
        ..Selection::default()
    });
    let selections = own_file.chain([Selection::default()]);
    let entries = selections.flat_map(|it| config::load(&it, host).unwrap_or_default());
    entries.map(|facts| facts.target(host)).collect()
}

fn local_port(target: &Target) -> Option<u16> {
    let url = &target.remote()?.url;
    url.port_or_known_default().filter(|_| is_loopback(url))
}

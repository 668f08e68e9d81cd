//! Clients' configs: finding them, reading them as each client does, and fixing them.

#[cfg(unix)]
mod access;
#[cfg(unix)]
mod calls;
#[cfg(unix)]
mod clients;
#[cfg(unix)]
mod copilot;
#[cfg(unix)]
mod discovery;
#[cfg(unix)]
mod editors;
#[cfg(unix)]
mod entries;
#[cfg(unix)]
mod files;
#[cfg(unix)]
mod filters;
#[cfg(unix)]
mod fix;
#[cfg(unix)]
mod layers;
#[cfg(unix)]
mod more_clients;
#[cfg(unix)]
mod packages;
#[cfg(unix)]
mod proof;
#[cfg(unix)]
mod repairs;
#[cfg(unix)]
mod restraint;
#[cfg(unix)]
mod samples;
#[cfg(unix)]
mod skipped;
#[cfg(unix)]
mod stage;
#[cfg(unix)]
mod strays;
#[cfg(unix)]
mod strictness;
#[cfg(unix)]
mod unknown_client;

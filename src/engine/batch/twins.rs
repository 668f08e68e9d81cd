//! Entries that lead to one server.

use crate::{policy, rules::Investigation, target::Endpoint};

/// What makes two entries the same server, however each client spells the program's path.
pub(super) fn identity(investigation: &Investigation) -> String {
    match &investigation.target.endpoint {
        Endpoint::Command(launch) => {
            let args = launch
                .args
                .iter()
                .filter(|arg| !matches!(arg.as_str(), "-y" | "--yes"));
            args.fold(launch.program_name(), |line, arg| {
                line + " " + arg.trim_end_matches("@latest")
            })
        }
        Endpoint::Url(remote) => remote.url.to_string(),
        Endpoint::Absent => String::new(),
    }
}

/// Gives `other` the runs of a hung server, if checking it would only repeat them. Its own config
/// is still judged.
pub(super) fn share_runs(hung: &Investigation, other: &mut Investigation) {
    if !is_reached_alike(hung, other) {
        return;
    }
    if policy::halt(&other.situation()).is_some() {
        return;
    }
    for run in &hung.runs {
        other.evidence.add_run(run.clone());
    }
    for (probe, events) in &hung.web.probes {
        other.evidence.add_web_probe(*probe, events.clone());
    }
}

fn is_reached_alike(one: &Investigation, other: &Investigation) -> bool {
    let has_same_endpoint = match (&one.target.endpoint, &other.target.endpoint) {
        (Endpoint::Command(one), Endpoint::Command(other)) => one == other,
        (Endpoint::Url(one), Endpoint::Url(other)) => {
            one.url == other.url && one.headers == other.headers && one.transport == other.transport
        }
        _ => false,
    };
    has_same_endpoint && client_id(one) == client_id(other) && one.timeout() == other.timeout()
}

fn client_id(investigation: &Investigation) -> Option<&'static str> {
    investigation.target.client.map(|client| client.id)
}

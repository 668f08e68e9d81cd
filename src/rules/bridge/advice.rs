//! Puts the fix of a URL's fault in terms of the bridge's arguments.

use url::Url;

use crate::{
    base::Layer,
    mcp::HttpTransport,
    rules::{
        Finding, Fix, Severity, View,
        auth::missing::{CREDENTIAL_MISSING, LOGIN_REQUIRED},
        protocol::era::ERA_MISMATCH,
        transport::http::{address, old_sse::WRONG_TRANSPORT},
    },
    target::{Bridge, Change, RemoteChange},
};

/// `finding` has the fix that a check of the URL alone would give. `url_view` is that check.
pub(super) fn for_bridge(mut finding: Finding, bridge: &Bridge, url_view: &View) -> Finding {
    // Its change and its options are for a URL, and mean nothing to a command.
    let direct = finding.fix.take().unwrap_or_default();
    let name = bridge.kind.name;
    if let Some((url, transport)) = working_route(&direct, bridge, url_view) {
        return reroute(finding, bridge, &url, transport);
    }
    if finding.rule == &LOGIN_REQUIRED && bridge.kind.logs_in {
        return finding.fix(format!(
            "Log in once: start the server in your client, or run the entry's command at a \
             terminal, and sign in on the page that `{name}` opens. It keeps the token"
        ));
    }
    if [&LOGIN_REQUIRED, &CREDENTIAL_MISSING].contains(&finding.rule) {
        finding.severity = Severity::Error;
        let advice = bridge.kind.header_advice;
        return finding.fix(format!("Give `{name}` the credential: {advice}"));
    }
    if finding.rule == &ERA_MISMATCH {
        return speak_newer_era(finding, bridge);
    }
    finding.fix(direct.summary)
}

/// The URL and the transport that a trial has shown to lead to the server. The transport is `None`
/// if the bridge's own will do.
fn working_route(
    direct: &Fix,
    bridge: &Bridge,
    url_view: &View,
) -> Option<(Url, Option<HttpTransport>)> {
    match &direct.change {
        Some(Change::Remote(RemoteChange::Url(url))) => return Some((url.clone(), None)),
        Some(Change::Remote(RemoteChange::Transport(transport))) => {
            return Some((bridge.url.clone(), Some(*transport)));
        }
        _ => {}
    }
    // A server that has left HTTP+SSE has usually left its path too.
    let other = match url_view.target.remote()?.transport? {
        HttpTransport::OldSse => HttpTransport::Streamable,
        HttpTransport::Streamable => HttpTransport::OldSse,
    };
    let trials = url_view.trials().iter();
    let mut near = trials.filter(|trial| {
        trial.root_cause_rule() == Some(&WRONG_TRANSPORT) && !trial.passed(Layer::Transport)
    });
    near.find_map(|trial| match &trial.change {
        Change::Remote(RemoteChange::Url(url)) => Some((url.clone(), Some(other))),
        _ => None,
    })
}

fn reroute(
    finding: Finding,
    bridge: &Bridge,
    url: &Url,
    transport: Option<HttpTransport>,
) -> Finding {
    let mut parts = Vec::new();
    if *url != bridge.url {
        parts.push(format!("the URL `{}`", address(url)));
    }
    let words = transport.and_then(|transport| bridge.words_for(transport));
    parts.extend(words.map(|words| format!("`{words}`")));
    let name = bridge.kind.name;
    if parts.is_empty() {
        return finding.fix(format!(
            "Use a bridge that speaks the server's transport: `{name}` cannot be told to"
        ));
    }
    finding
        .fix(format!(
            "In the arguments of `{name}`, use {}",
            parts.join(" and ")
        ))
        .change(bridge.rerouted(url, transport))
}

fn speak_newer_era(finding: Finding, bridge: &Bridge) -> Finding {
    let name = bridge.kind.name;
    let option = bridge.kind.modern_option;
    if option.is_empty() {
        return finding.fix(format!(
            "Update `{name}`, or make the server answer `initialize` as well"
        ));
    }
    finding
        .fix(format!(
            "Add `{}` to the arguments of `{name}`, and update it if it lacks that option",
            option.join(" ")
        ))
        .change(bridge.with_words(option))
}

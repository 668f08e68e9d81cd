//! The links from a server's refusal to its token endpoint, and those of them that clients will not
//! follow.

use url::Url;

use crate::{
    evidence::oauth::{Chain, Document, Fetch, FetchOutcome, Unusable},
    policy::{Situation, addresses::vet_endpoint},
    target::{Flow, Remote},
};

const ENDPOINTS: [&str; 3] = [
    "authorization_endpoint",
    "token_endpoint",
    "registration_endpoint",
];

#[derive(Debug)]
pub(crate) enum BrokenLink<'a> {
    /// Addresses to which nothing may be sent. There is at least one.
    BadAddresses(Vec<(Published<'a>, Unusable)>),
    /// The resource metadata is not where the challenge points.
    NoResourceMetadata(&'a Fetch),
    /// This issuer has no metadata in any of its places, of which that is the first.
    NoIssuerMetadata(&'a str, &'a Fetch),
    /// The document lacks this field.
    MissingField(Document<'a>, &'static str),
    /// The resource metadata describes this other resource.
    OtherResource(Document<'a>, &'a str),
    /// The issuer's metadata calls it by another name than the one that the server lists.
    OtherIssuer {
        metadata: Document<'a>,
        listed: &'a str,
        named: &'a str,
    },
    /// The entry gives this address for the issuer's metadata, which is not there.
    NoEntryMetadata(&'a Fetch),
    /// The entry is for another issuer than the one that this metadata names.
    NotEntrysIssuer(Document<'a>),
    /// Its `response_types_supported` lacks `code`.
    NoCodeFlow(Document<'a>),
    /// It lists methods of PKCE, but not `S256`.
    NoPkce(Document<'a>),
    /// The login has no client id, and cannot get one.
    NoRegistration(Document<'a>),
}

/// Where an address is given.
#[derive(Debug)]
pub(crate) enum Published<'a> {
    /// As the challenge's `resource_metadata`, which is this.
    InChallenge(&'a str),
    /// In this resource metadata, as the authorization server.
    AsIssuer(Document<'a>),
    /// In this field of the issuer's metadata.
    AsEndpoint(Document<'a>, &'static str),
}

/// In the order in which a client meets them.
pub(crate) fn broken_links<'a>(chain: &'a Chain, situation: &Situation) -> Vec<BrokenLink<'a>> {
    let Some(remote) = situation.target.remote() else {
        return Vec::new();
    };
    let mut broken = Vec::new();
    // An inner address shows in every link, and is one fault: that of the resource.
    if chain.is_from_entry {
        broken.extend(missing_entry_metadata(chain));
        broken.extend(bad_of(refused_endpoints(chain, situation)));
    } else if !is_foreign(chain, remote) {
        broken.extend(bad_addresses(chain, situation));
        if let Some(pointer) = chain.missed_pointer()
            && !chain.has_issuer_at_origin_of(&remote.url)
        {
            broken.push(BrokenLink::NoResourceMetadata(pointer));
        }
        broken.extend(missing_issuer_metadata(chain));
    }
    broken.extend(of_resource(chain, remote));
    broken.extend(not_entrys_issuer(chain, remote));
    broken.extend(of_issuer(chain, remote, situation));
    broken
}

/// The hosts that a login would contact, and that the user has not allowed.
pub(crate) fn unchecked_hosts(chain: &Chain, situation: &Situation) -> Vec<String> {
    let mut fetches: Vec<&Fetch> = chain.pointer.iter().collect();
    if chain.is_absent() {
        fetches.extend(&chain.well_known);
    }
    if chain.issuer_metadata().is_none() {
        fetches.extend(&chain.issuer_places);
    }
    let fetched = fetches.into_iter().map(|fetch| fetch.outcome.clone());
    let planned = refused_endpoints(chain, situation)
        .into_iter()
        .map(|(_, outcome)| outcome);
    let mut hosts = Vec::new();
    for outcome in fetched.chain(planned) {
        if let FetchOutcome::NotAllowed(host) = outcome {
            hosts.push(host);
        }
    }
    hosts.sort();
    hosts.dedup();
    hosts
}

/// Whether the metadata describes a server at another origin.
pub(crate) fn is_foreign(chain: &Chain, remote: &Remote) -> bool {
    let published = chain
        .resource()
        .and_then(|resource| Url::parse(resource).ok());
    published.is_some_and(|resource| resource.origin() != remote.url.origin())
}

/// Whether `resource` is `url`, its origin, or a parent of its path. That is the test of the
/// official SDKs.
pub(crate) fn covers(resource: &str, url: &Url) -> bool {
    let Ok(resource) = Url::parse(resource) else {
        return false;
    };
    let Some(rest) = url.path().strip_prefix(resource.path()) else {
        return false;
    };
    let is_parent = rest.is_empty() || rest.starts_with('/') || resource.path().ends_with('/');
    is_parent && resource.origin() == url.origin() && resource.fragment().is_none()
}

fn bad_addresses<'a>(chain: &'a Chain, situation: &Situation) -> Option<BrokenLink<'a>> {
    let mut outcomes = Vec::new();
    if let Some(pointer) = &chain.pointer {
        outcomes.push((
            Published::InChallenge(&pointer.address),
            pointer.outcome.clone(),
        ));
    }
    if let Some(fetch) = chain.issuer_places.first()
        && let Some(metadata) = chain.resource_metadata()
    {
        outcomes.push((Published::AsIssuer(metadata), fetch.outcome.clone()));
    }
    outcomes.extend(refused_endpoints(chain, situation));
    bad_of(outcomes)
}

fn bad_of(outcomes: Vec<(Published<'_>, FetchOutcome)>) -> Option<BrokenLink<'_>> {
    let mut bad = Vec::new();
    for (place, outcome) in outcomes {
        if let FetchOutcome::Unusable(why) = outcome {
            bad.push((place, why));
        }
    }
    if bad.is_empty() {
        None
    } else {
        Some(BrokenLink::BadAddresses(bad))
    }
}

/// The endpoints of the login to which nothing may be sent, each with the reason.
fn refused_endpoints<'a>(
    chain: &'a Chain,
    situation: &Situation,
) -> Vec<(Published<'a>, FetchOutcome)> {
    let Some(metadata) = chain.issuer_metadata() else {
        return Vec::new();
    };
    let has_client = situation
        .target
        .remote()
        .is_some_and(Remote::has_oauth_client);
    let mut refused = Vec::new();
    for field in ENDPOINTS {
        if has_client && field == "registration_endpoint" {
            continue;
        }
        if let Some(address) = metadata.text(field)
            && let Err(reason) = vet_endpoint(address, situation)
        {
            refused.push((Published::AsEndpoint(metadata, field), reason));
        }
    }
    refused
}

fn missing_issuer_metadata(chain: &Chain) -> Option<BrokenLink<'_>> {
    chain.resource_metadata()?;
    if chain.issuer_metadata().is_some() || !chain.issuer_places.iter().all(Fetch::was_sent) {
        return None;
    }
    Some(BrokenLink::NoIssuerMetadata(
        chain.issuer.as_ref()?,
        chain.issuer_places.first()?,
    ))
}

fn missing_entry_metadata(chain: &Chain) -> Option<BrokenLink<'_>> {
    let fetch = chain.issuer_places.first()?;
    let is_unchecked = matches!(fetch.outcome, FetchOutcome::NotAllowed(_));
    (chain.issuer_metadata().is_none() && !is_unchecked)
        .then_some(BrokenLink::NoEntryMetadata(fetch))
}

/// The entry's secret must not go to a provider that the server has chosen in place of the entry's.
fn not_entrys_issuer<'a>(chain: &'a Chain, remote: &Remote) -> Option<BrokenLink<'a>> {
    let wanted = remote.entry_provider.issuer.as_deref()?;
    let metadata = chain.issuer_metadata()?;
    let is_same = metadata.text("issuer")?.trim_end_matches('/') == wanted.trim_end_matches('/');
    (!is_same).then_some(BrokenLink::NotEntrysIssuer(metadata))
}

fn of_resource<'a>(chain: &'a Chain, remote: &Remote) -> Vec<BrokenLink<'a>> {
    let Some(metadata) = chain.resource_metadata() else {
        return Vec::new();
    };
    let mut broken = Vec::new();
    match metadata.text("resource") {
        Some(resource) if covers(resource, &remote.url) => {}
        Some(resource) => broken.push(BrokenLink::OtherResource(metadata, resource)),
        None => broken.push(BrokenLink::MissingField(metadata, "resource")),
    }
    if chain.issuer.is_none() && !chain.is_from_entry {
        broken.push(BrokenLink::MissingField(metadata, "authorization_servers"));
    }
    broken
}

fn of_issuer<'a>(chain: &'a Chain, remote: &Remote, situation: &Situation) -> Vec<BrokenLink<'a>> {
    let Some(metadata) = chain.issuer_metadata() else {
        return Vec::new();
    };
    match wrong_issuer(chain, metadata, situation) {
        Some(link) => vec![link],
        None => of_grant(metadata, remote),
    }
}

fn wrong_issuer<'a>(
    chain: &'a Chain,
    metadata: Document<'a>,
    situation: &Situation,
) -> Option<BrokenLink<'a>> {
    if chain.is_unpublished() {
        return None;
    }
    let Some(named) = metadata.text("issuer") else {
        return Some(BrokenLink::MissingField(metadata, "issuer"));
    };
    let listed = chain.issuer.as_deref()?;
    // Before 2025-06-18 nothing named the issuer. Since then, clients discard the rest of such a
    // document, but for a slash that a URL library has added to the listed name.
    let client = situation.target.client;
    let allows_slash = client.is_none_or(|client| !client.web.oauth.needs_exact_issuer);
    let is_same = named == listed || (allows_slash && listed.strip_suffix('/') == Some(named));
    (!is_same && chain.listed_issuer().is_some()).then_some(BrokenLink::OtherIssuer {
        metadata,
        listed,
        named,
    })
}

fn of_grant<'a>(metadata: Document<'a>, remote: &Remote) -> Vec<BrokenLink<'a>> {
    let mut broken = Vec::new();
    if metadata.text("token_endpoint").is_none() {
        broken.push(BrokenLink::MissingField(metadata, "token_endpoint"));
    }
    let login = remote.login.as_ref();
    if login.is_some_and(|login| matches!(login.flow, Flow::ClientCredentials)) {
        return broken;
    }
    broken.extend(code_flow(metadata));
    if metadata.lists("code_challenge_methods_supported", "S256") == Some(false) {
        broken.push(BrokenLink::NoPkce(metadata));
    }
    if login.is_some_and(|login| login.client.is_none())
        && metadata.text("registration_endpoint").is_none()
    {
        broken.push(BrokenLink::NoRegistration(metadata));
    }
    broken
}

fn code_flow(metadata: Document<'_>) -> Option<BrokenLink<'_>> {
    if metadata.lists("response_types_supported", "code") == Some(false) {
        return Some(BrokenLink::NoCodeFlow(metadata));
    }
    match metadata.text("authorization_endpoint") {
        Some(_) => None,
        None => Some(BrokenLink::MissingField(metadata, "authorization_endpoint")),
    }
}

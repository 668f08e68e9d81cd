//! The walk from a challenge to the authorization server's metadata. It only reads, and sends no
//! credential.

use url::Url;

use super::request;
use crate::{
    evidence::oauth::{Chain, Fetch, FetchOutcome, Unusable, address},
    policy::{Situation, addresses},
};

pub(crate) async fn walk(pointer: Option<String>, situation: &Situation<'_>) -> Chain {
    let mut chain = Chain::default();
    let Some(remote) = situation.target.remote() else {
        return chain;
    };
    if let Some(pointer) = pointer {
        chain.pointer = Some(request::get(&pointer, situation).await);
    }
    // After a wrong pointer, the well-known places show where it should have led.
    if chain.resource_metadata().is_none() {
        let mut places = address::resource_places(&remote.url);
        if let Some(pointer) = &chain.pointer {
            places.retain(|place| *place != pointer.address);
        }
        chain.well_known = search(places, Chain::RESOURCE_FIELDS, situation).await;
    }
    chain.issuer = match chain.resource_metadata() {
        Some(metadata) => metadata
            .list("authorization_servers")
            .and_then(|all| Some((*all.first()?).to_owned())),
        // In 2025-03-26, a server's origin was its authorization server.
        None if chain.pointer.is_none() => Some(address::origin(&remote.url)),
        None => None,
    };
    if let Some(issuer) = &chain.issuer {
        chain.issuer_places = search_issuer(issuer, situation).await;
    }
    chain
}

async fn search_issuer(issuer: &str, situation: &Situation<'_>) -> Vec<Fetch> {
    let Ok(url) = Url::parse(issuer) else {
        return vec![Fetch {
            address: issuer.to_owned(),
            outcome: FetchOutcome::Unusable(Unusable::NotUrl),
        }];
    };
    let places = address::issuer_places(&url);
    search(places, Chain::ISSUER_FIELDS, situation).await
}

/// Tries the places, which share an origin, until one has the document or that origin proves out of
/// reach.
async fn search(places: Vec<String>, fields: &[&str], situation: &Situation<'_>) -> Vec<Fetch> {
    let mut tried = Vec::new();
    for place in places {
        let fetch = request::get(&place, situation).await;
        let is_out_of_reach = matches!(fetch.outcome, FetchOutcome::Failed(_))
            || addresses::vet_metadata(&place, situation).is_err();
        let is_last = fetch.document_with(fields).is_some() || is_out_of_reach;
        tried.push(fetch);
        if is_last {
            break;
        }
    }
    tried
}

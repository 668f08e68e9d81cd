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
    let listed = chain.listed_issuer().map(str::to_owned);
    let is_unfollowed = chain
        .pointer
        .as_ref()
        .is_some_and(|pointer| !pointer.was_sent());
    if listed.is_none() && is_unfollowed {
        return chain;
    }
    // In 2025-03-26 a server's origin was its authorization server, and the SDKs fall back to that.
    let is_fallback = listed.is_none() && !chain.is_absent();
    let issuer = listed.unwrap_or_else(|| address::origin(&remote.url));
    chain.issuer_places = search_issuer(&issuer, situation).await;
    if is_fallback && chain.issuer_metadata().is_none() {
        chain.issuer_places.clear();
    } else {
        chain.issuer = Some(issuer);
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

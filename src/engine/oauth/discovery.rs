//! The walk from a challenge to the authorization server's metadata. It only reads, and sends no
//! credential.

use serde_json::{Value, json};
use url::Url;

use super::request;
use crate::{
    evidence::oauth::{Chain, Fetch, FetchOutcome, Unusable, address},
    policy::{Mode, Situation, addresses},
    target::{Provider, Remote},
};

pub(crate) async fn walk(pointer: Option<String>, situation: &Situation<'_>) -> Chain {
    let Some(remote) = situation.target.remote() else {
        return Chain::default();
    };
    // Conformance is about what the server itself publishes.
    let provider = match situation.options.mode {
        Mode::Conform => &Provider::default(),
        _ => &remote.entry_provider,
    };
    if provider.is_complete() {
        return from_endpoints(provider);
    }
    let mut chain = to_resource(pointer, remote, situation).await;
    match &provider.metadata_url {
        Some(address) => to_entrys_issuer(&mut chain, address, situation).await,
        None => to_issuer(&mut chain, remote, situation).await,
    }
    if !provider.endpoints.is_empty() {
        let published = chain.issuer_metadata();
        chain.amended = published.map(|metadata| amend(metadata.json.clone(), provider));
    }
    chain
}

/// A client that is given both endpoints reads no metadata, and posts its secret in the form.
fn from_endpoints(provider: &Provider) -> Chain {
    let assumed = json!({
        "issuer": provider.issuer,
        "token_endpoint_auth_methods_supported": ["none", "client_secret_post"],
    });
    let metadata = amend(assumed, provider);
    let page = metadata["authorization_endpoint"].as_str();
    let origin = page.and_then(|page| Some(address::origin(&Url::parse(page).ok()?)));
    Chain {
        issuer: provider.issuer.clone().or(origin),
        is_from_entry: true,
        amended: Some(metadata),
        ..Chain::default()
    }
}

fn amend(mut metadata: Value, provider: &Provider) -> Value {
    if let Some(members) = metadata.as_object_mut() {
        for (member, address) in &provider.endpoints {
            members.insert((*member).to_owned(), address.as_str().into());
        }
    }
    metadata
}

async fn to_entrys_issuer(chain: &mut Chain, address: &str, situation: &Situation<'_>) {
    let fetch = request::get(address, situation).await;
    let named = fetch
        .document()
        .and_then(|metadata| metadata.text("issuer"));
    chain.issuer = named.map(str::to_owned);
    chain.issuer_places = vec![fetch];
    chain.is_from_entry = true;
}

async fn to_resource(pointer: Option<String>, remote: &Remote, situation: &Situation<'_>) -> Chain {
    let mut chain = Chain::default();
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
    chain
}

async fn to_issuer(chain: &mut Chain, remote: &Remote, situation: &Situation<'_>) {
    let listed = chain.listed_issuer().map(str::to_owned);
    let is_unfollowed = chain
        .pointer
        .as_ref()
        .is_some_and(|pointer| !pointer.was_sent());
    if listed.is_none() && is_unfollowed {
        return;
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

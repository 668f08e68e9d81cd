//! The requests of OAuth. None carries the MCP server's credential, and each address is vetted
//! first.

use std::time::Duration;

use http::Method;
use serde_json::Value;
use url::Url;

use crate::{
    evidence::{
        http::{JSON, header},
        oauth::{Fetch, FetchOutcome, MetadataReply},
    },
    policy::{Situation, addresses},
    wire::http::{Client, Request, SideRequest},
};

const MAX_BYTES: usize = 1 << 20;
const MAX_REDIRECTS: usize = 3;
/// The longest wait for a document that is a static file nearly everywhere.
const METADATA_WAIT: Duration = Duration::from_secs(10);

/// Reads a metadata document. A redirect to another origin is followed only if the user named that
/// host.
pub(crate) async fn get(address: &str, situation: &Situation<'_>) -> Fetch {
    let (Ok(outcome) | Err(outcome)) = follow_redirects(address, situation).await;
    Fetch {
        address: address.to_owned(),
        outcome,
    }
}

/// The error says why a request was not sent.
async fn follow_redirects(
    address: &str,
    situation: &Situation<'_>,
) -> Result<FetchOutcome, FetchOutcome> {
    let mut url = addresses::vet_metadata(address, situation)?;
    for _ in 0..MAX_REDIRECTS {
        let outcome = get_once(&url, situation).await;
        let Some(next) = outcome.reply().and_then(|reply| reply.location.as_ref()) else {
            return Ok(outcome);
        };
        let next = addresses::vet_metadata(next.as_str(), situation)?;
        if next.origin() != url.origin() && !addresses::is_named(&next, situation) {
            let host = next.host_str().unwrap_or_default();
            return Err(FetchOutcome::NotAllowed(host.to_owned()));
        }
        url = next;
    }
    Ok(get_once(&url, situation).await)
}

/// A GET of a URL that has been vetted.
pub(crate) async fn get_once(url: &Url, situation: &Situation<'_>) -> FetchOutcome {
    let request = Request::new(Method::GET, url.clone());
    let wait = situation.timeout().min(METADATA_WAIT);
    send(request, &[], wait, situation).await
}

/// A POST whose body or answer holds secrets. It follows no redirect.
pub(crate) async fn post(
    address: &str,
    headers: &[(&str, &str)],
    body: String,
    situation: &Situation<'_>,
) -> Fetch {
    let outcome = match addresses::vet_endpoint(address, situation) {
        Ok(url) => {
            let request = Request {
                body: body.into(),
                has_secret_body: true,
                ..Request::new(Method::POST, url)
            };
            send(request, headers, situation.timeout(), situation).await
        }
        Err(not_sent) => not_sent,
    };
    Fetch {
        address: address.to_owned(),
        outcome,
    }
}

async fn send(
    mut request: Request,
    headers: &[(&str, &str)],
    wait: Duration,
    situation: &Situation<'_>,
) -> FetchOutcome {
    for (name, value) in headers.iter().chain(&[("accept", JSON)]) {
        if let Err(fault) = request.set_header(name, value) {
            return FetchOutcome::Failed(fault.to_string());
        }
    }
    let client = Client::new(&situation.target, &situation.options.allow.hosts);
    let url = request.url.clone();
    let side_request = SideRequest::new(&client, request, wait);
    let response = match side_request.fetch(MAX_BYTES).await {
        Ok(response) => response,
        Err(failure) => return FetchOutcome::Failed(failure.to_string()),
    };
    let location = match response.status {
        300..400 => header(&response.headers, "location"),
        _ => None,
    };
    let body = String::from_utf8_lossy(&response.body).into_owned();
    // `fetch` passes over a byte order mark, which a file saved on Windows may have.
    let json = serde_json::from_str(body.trim_start_matches('\u{feff}')).ok();
    FetchOutcome::Answered(Box::new(MetadataReply {
        status: response.status,
        body,
        json: json.filter(Value::is_object).unwrap_or_default(),
        location: location.and_then(|location| url.join(location).ok()),
    }))
}

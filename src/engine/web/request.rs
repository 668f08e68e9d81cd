//! One request beside the conversation, watched for no longer than it takes to learn the answer.

use std::time::Duration;

use crate::{
    evidence::http::{Fault, HttpEvent},
    wire::http::{Client, Observe, Request, SideRequest},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    Head,
    Content,
}

pub async fn observe(client: &Client, request: Result<Request, Fault>, until: Until, wait: Duration) -> Vec<HttpEvent> {
    let Ok(request) = request else { return Vec::new() };
    let extent = if until == Until::Head { Observe::Head } else { Observe::FirstContent };
    SideRequest::new(client, request, wait).observe(extent).await
}

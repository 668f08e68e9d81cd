//! From a request to the head of its response, with each step recorded.

use std::future::ready;

use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{Body, Client, Request, Response};
use crate::evidence::http::{ConnectionFault, HttpEvent, RequestFailure, Stage, header};

const MAX_REDIRECTS: usize = 5;

pub(crate) struct RoundTrip<'a> {
    pub client: &'a Client,
    pub redirects: Redirects,
    pub deadline: Deadline,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Redirects {
    /// Only within the origin, since the request's credentials go along, and only if the verb is
    /// kept.
    SameOrigin,
    NotFollowed,
}

#[derive(Clone, Copy)]
pub(crate) enum Deadline {
    /// For the conversation, whose caller decides how long an answer may take. The connection is
    /// recorded.
    ToConnect(Instant),
    /// For a side request, which is given up if its head has not come.
    ToAnswer(Instant),
}

/// Where the steps of a request are recorded.
pub(crate) trait HttpLog {
    fn record(&mut self, event: HttpEvent) -> impl Future<Output = ()> + Send;
}

/// For a request whose steps are not evidence, or hold secrets.
pub(crate) struct Unrecorded;

impl RoundTrip<'_> {
    /// The first response that is not a redirect to follow.
    pub(crate) async fn send(
        &self,
        mut request: Request,
        log: &mut impl HttpLog,
    ) -> Result<Response<Body>, RequestFailure> {
        let mut followed = 0;
        loop {
            log.record(request.event()).await;
            let response = match self.send_once(&request, log).await {
                Ok(response) => response,
                Err(failure) => {
                    log.record(HttpEvent::Failed(Box::new(failure.clone())))
                        .await;
                    return Err(failure);
                }
            };
            log.record(response.event()).await;
            if self.redirects == Redirects::NotFollowed || followed == MAX_REDIRECTS {
                return Ok(response);
            }
            let Some(location) = same_origin_redirect(&request, &response) else {
                return Ok(response);
            };
            request.url = location;
            followed += 1;
        }
    }

    async fn send_once(
        &self,
        request: &Request,
        log: &mut impl HttpLog,
    ) -> Result<Response<Body>, RequestFailure> {
        match self.deadline {
            Deadline::ToConnect(deadline) => self.client.send(request, deadline, log).await,
            Deadline::ToAnswer(deadline) => {
                let mut unrecorded = Unrecorded;
                let sending = self.client.send(request, deadline, &mut unrecorded);
                let Ok(outcome) = timeout_at(deadline, sending).await else {
                    let fault = ConnectionFault::TimedOut(Stage::Response);
                    return Err(self.client.failure(request, fault));
                };
                outcome
            }
        }
    }
}

fn same_origin_redirect(request: &Request, response: &Response<Body>) -> Option<Url> {
    let keeps_verb = matches!(
        (response.status, &request.verb),
        (307 | 308, _) | (301..=303, &http::Method::GET)
    );
    if !keeps_verb || !request.is_repeatable {
        return None;
    }
    request
        .url
        .join(header(&response.headers, "location")?)
        .ok()
        .filter(|to| to.origin() == request.url.origin())
}

impl HttpLog for Unrecorded {
    fn record(&mut self, _: HttpEvent) -> impl Future<Output = ()> + Send {
        ready(())
    }
}

impl HttpLog for Vec<HttpEvent> {
    fn record(&mut self, event: HttpEvent) -> impl Future<Output = ()> + Send {
        self.push(event);
        ready(())
    }
}

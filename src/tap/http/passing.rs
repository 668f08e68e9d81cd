//! One HTTP exchange on its way through the tap.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http::HeaderMap;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use url::Url;

use super::recorder::{ExchangeStep, HttpObservation};
use crate::{
    evidence::http::{ConnectionFault, RequestFailure},
    recording::Side,
    tap::tape::{Tape, Worth},
    wire::http::Request,
};

/// About what a request's or a response's head takes.
const HEAD_BYTES: usize = 2 << 10;

/// Tells the tape of an exchange. If it is dropped before the server has finished, the client has
/// left.
pub(crate) struct RelayedExchange {
    tape: Tape<HttpObservation>,
    number: u64,
    url: Url,
    /// The tape has its beginning, and not yet its end.
    is_open: bool,
}

impl RelayedExchange {
    pub(crate) fn begin(tape: &Tape<HttpObservation>, number: u64, request: &Request) -> Self {
        let bytes = HEAD_BYTES + request.body.len();
        let is_open = tape.offer(Worth::Conversation, bytes, || HttpObservation {
            exchange: number,
            step: ExchangeStep::Request(Box::new(request.clone())),
        });
        Self {
            tape: tape.clone(),
            number,
            url: request.url.clone(),
            is_open,
        }
    }

    pub(crate) fn answered(&mut self, status: u16, headers: &HeaderMap) {
        self.offer(HEAD_BYTES, || {
            ExchangeStep::Response(status, Box::new(headers.clone()))
        });
    }

    pub(crate) fn failed(&mut self, failure: RequestFailure) {
        self.end(ExchangeStep::Failed(Box::new(failure)));
    }

    fn offer(&mut self, bytes: usize, step: impl FnOnce() -> ExchangeStep) {
        if !self.is_open {
            return;
        }
        let is_queued = self
            .tape
            .offer(Worth::Conversation, bytes, || HttpObservation {
                exchange: self.number,
                step: step(),
            });
        if !is_queued {
            self.end(ExchangeStep::Lost);
        }
    }

    fn end(&mut self, step: ExchangeStep) {
        if std::mem::take(&mut self.is_open) {
            self.tape.tell(HttpObservation {
                exchange: self.number,
                step,
            });
        }
    }
}

impl Drop for RelayedExchange {
    fn drop(&mut self) {
        self.end(ExchangeStep::Closed(Side::Client));
    }
}

/// A response's body, passed on frame by frame.
pub(crate) struct Passing {
    body: Incoming,
    exchange: RelayedExchange,
}

impl Passing {
    pub(crate) fn new(body: Incoming, mut exchange: RelayedExchange) -> Self {
        if body.is_end_stream() {
            exchange.end(ExchangeStep::Closed(Side::Server));
        }
        Self { body, exchange }
    }
}

impl Body for Passing {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Self { body, exchange } = self.get_mut();
        let frame = ready!(Pin::new(&mut *body).poll_frame(context));
        match &frame {
            Some(Ok(frame)) => {
                if let Some(data) = frame.data_ref() {
                    // A copy, since the frame may hold on to the connection's whole buffer.
                    exchange.offer(data.len(), || ExchangeStep::Data(data.to_vec()));
                }
            }
            Some(Err(error)) => {
                let fault = ConnectionFault::Closed(error.to_string());
                exchange.failed(RequestFailure {
                    url: exchange.url.clone(),
                    proxy: None,
                    at_proxy: false,
                    fault,
                });
            }
            None => {}
        }
        // A body of known length is not polled again after its last byte.
        if frame.is_none() || body.is_end_stream() {
            exchange.end(ExchangeStep::Closed(Side::Server));
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

//! How far a conversation over HTTP has come: its latest request, and the GET that stays open.

/// The latest request or notification.
#[derive(Default)]
pub(crate) struct LatestRequest {
    /// `None` until it has been sent.
    pub transfer: Option<usize>,
    /// Its response names the session and the version.
    pub is_initialize: bool,
    pub state: RequestState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RequestState {
    #[default]
    Pending,
    /// Its response is a success, and has not ended.
    Accepted,
    /// Its response was a success. Over HTTP+SSE the reply may still come on the stream.
    Completed,
    /// It ended without a success.
    Failed,
    /// The server has sent more than a limit allows, so nothing more is waited for.
    PastLimit,
}

impl RequestState {
    pub(crate) fn accept(&mut self) {
        match self {
            Self::Pending => *self = Self::Accepted,
            // What failed was our answer to a request of the server's, while this one was under
            // way.
            Self::Failed => *self = Self::Completed,
            Self::Accepted | Self::Completed | Self::PastLimit => {}
        }
    }

    pub(crate) fn end(&mut self) {
        match self {
            Self::Pending => *self = Self::Failed,
            Self::Accepted => *self = Self::Completed,
            Self::Completed | Self::Failed | Self::PastLimit => {}
        }
    }
}

/// The one stream of HTTP+SSE, or the optional one of Streamable HTTP, which never names an
/// endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StreamState {
    Unopened,
    Opened,
    /// It has named the endpoint for messages.
    Ready,
    /// It ended after it was ready. Messages can still be posted, but no reply can come.
    Closed,
    /// It ended without an endpoint, or named one that may not be used.
    Unusable,
}

impl StreamState {
    pub(crate) fn end(&mut self) {
        match self {
            Self::Opened => *self = Self::Unusable,
            Self::Ready => *self = Self::Closed,
            Self::Unopened | Self::Closed | Self::Unusable => {}
        }
    }

    pub(crate) fn has_endpoint(self) -> bool {
        matches!(self, Self::Ready | Self::Closed)
    }

    pub(crate) fn is_over(self) -> bool {
        matches!(self, Self::Closed | Self::Unusable)
    }
}

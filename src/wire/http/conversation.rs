//! One client's conversation with an HTTP server.

use std::{collections::VecDeque, time::Duration};

use tokio::{
    sync::mpsc,
    task::{AbortHandle, JoinSet},
    time::{Instant, timeout_at},
};

use super::{
    Channel, Client,
    state::{LatestRequest, RequestState, StreamState},
    transfer::{Arrival, Transfer},
};
use crate::{
    base::limits::Limit,
    evidence::{
        Event, Transport,
        http::{
            Aside, ConnectionFault, EVENT_STREAM, HttpEvent, RequestFailure, SESSION_HEADER, Trace,
        },
    },
    mcp::{self, Era, Message},
    target::Target,
    wire::{Next, Recorder},
};

/// How many earlier responses may stay open. Servers can leave a stream open after its reply.
const LINGERING: usize = 4;
/// How long a call waits for the stream on which the server may ask things. Some send no head until
/// they do.
const LISTEN_WAIT: Duration = Duration::from_millis(250);

/// It keeps the session id and the agreed version from the `initialize` exchange, and adds the
/// headers that each message's era asks for. Dropping it closes its connections; the session is
/// never deleted.
pub(crate) struct HttpWire {
    client: Client,
    channel: Channel,
    tasks: JoinSet<()>,
    lingering: VecDeque<AbortHandle>,
    /// Each transfer gets a clone.
    arrival_sender: mpsc::Sender<Arrival>,
    arrivals: mpsc::Receiver<Arrival>,
    /// Recorded messages that the caller has not had yet.
    unread: VecDeque<Message>,
    transfers: usize,
    /// The transfer of the GET that stays open.
    stream_transfer: Option<usize>,
    stream: StreamState,
    latest: LatestRequest,
}

/// What a transfer has just done.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TransferStatus {
    Progressed,
    /// It has brought what can be waited for: a stream's head, an endpoint, or its end.
    Settled,
}

impl HttpWire {
    /// `None` unless the target is a URL. Nothing is sent yet. The run's `transport` selects the
    /// transport.
    pub(crate) fn new(target: &Target, allowed_hosts: &[String]) -> Option<Self> {
        let channel = Channel::of(target)?;
        Some(Self::with(Client::new(target, allowed_hosts), channel))
    }

    pub(crate) fn with(client: Client, channel: Channel) -> Self {
        let (arrival_sender, arrivals) = mpsc::channel(16);
        Self {
            client,
            channel,
            tasks: JoinSet::new(),
            lingering: VecDeque::new(),
            arrival_sender,
            arrivals,
            unread: VecDeque::new(),
            transfers: 0,
            stream_transfer: None,
            stream: StreamState::Unopened,
            latest: LatestRequest::default(),
        }
    }

    /// Another wire in the same session, with connections of its own. The stream of the GET stays
    /// with this one.
    pub(crate) fn fork(&self) -> Self {
        Self {
            stream: match self.stream {
                StreamState::Unopened => StreamState::Opened,
                state => state,
            },
            ..Self::with(self.client.fork(), self.channel.clone())
        }
    }

    /// Opens the stream on which a server with a session may speak unasked, as clients do.
    pub(crate) async fn listen(&mut self, run: &mut Recorder<'_>, deadline: Instant) {
        if self.stream == StreamState::Unopened && self.channel.session.is_some() {
            // The next request will fail in the same way, and is recorded.
            _ = self.open_stream(run, deadline).await;
        }
    }

    /// Waits for one thing to happen, for a caller that takes the messages from `run`.
    pub(crate) async fn advance(&mut self, run: &mut Recorder<'_>, deadline: Instant) {
        if self.is_open(run.transport) {
            self.receive(run, deadline).await;
        }
        self.unread.clear();
    }

    /// Whether more messages can come.
    pub(crate) fn is_open(&self, transport: Transport) -> bool {
        let has_lost_stream = transport == Transport::OldSse && self.stream.is_over();
        self.latest.state != RequestState::PastLimit && !has_lost_stream
    }

    pub(crate) fn client(&self) -> &Client {
        &self.client
    }

    /// Where requests go now, with the session and the version that they carry.
    pub(crate) fn channel(&self) -> &Channel {
        &self.channel
    }

    /// Sends a message that the caller has recorded, with the call's mirrored arguments
    /// (`Mcp-Param-*` names and values, not yet encoded). For a notification or a response, it
    /// returns when the server has taken it.
    pub(crate) async fn send(
        &mut self,
        run: &mut Recorder<'_>,
        message: &Message,
        mirrored: &[(String, String)],
        deadline: Instant,
    ) {
        if !message.is_response() {
            self.latest = LatestRequest {
                is_initialize: message.method() == Some(mcp::INITIALIZE),
                ..LatestRequest::default()
            };
        }
        if let Err(fault) = self.try_send(run, message, mirrored, deadline).await {
            let failure = RequestFailure {
                url: self.channel.url.clone(),
                proxy: None,
                at_proxy: false,
                fault,
            };
            run.push(Event::Http(HttpEvent::Failed(Box::new(failure))));
            self.latest.state.end();
        }
    }

    /// Hangs up on the latest request, which is how the modern era cancels it.
    pub(crate) fn close_latest_response(&mut self) {
        if let Some(transfer) = self.lingering.pop_back() {
            transfer.abort();
        }
    }

    /// The next message. After `TimedOut` it can be called again with a later deadline.
    pub(crate) async fn next(&mut self, run: &mut Recorder<'_>, deadline: Instant) -> Next {
        loop {
            if let Some(message) = self.unread.pop_front() {
                return Next::Message(message);
            }
            if self.has_ended(run.transport) {
                return Next::Ended;
            }
            if self.receive(run, deadline).await.is_none() {
                return Next::TimedOut;
            }
        }
    }

    /// The next message on any response that is still open, whatever has become of the latest
    /// request.
    pub(crate) async fn next_unasked(&mut self, run: &mut Recorder<'_>, deadline: Instant) -> Next {
        loop {
            if let Some(message) = self.unread.pop_front() {
                return Next::Message(message);
            }
            if !self.is_open(run.transport) {
                return Next::Ended;
            }
            if self.receive(run, deadline).await.is_none() {
                return Next::TimedOut;
            }
        }
    }

    /// Whether nothing more can come for the latest request.
    fn has_ended(&self, transport: Transport) -> bool {
        match self.latest.state {
            RequestState::Failed | RequestState::PastLimit => true,
            _ if transport == Transport::OldSse => self.stream.is_over(),
            RequestState::Completed => true,
            RequestState::Pending | RequestState::Accepted => false,
        }
    }

    async fn try_send(
        &mut self,
        run: &mut Recorder<'_>,
        message: &Message,
        mirrored: &[(String, String)],
        deadline: Instant,
    ) -> Result<(), ConnectionFault> {
        let is_old = run.transport == Transport::OldSse;
        let is_legacy_call =
            message.method() == Some(mcp::TOOLS_CALL) && message.era() == Era::Legacy;
        if self.stream == StreamState::Unopened
            && (is_old || (is_legacy_call && self.channel.session.is_some()))
        {
            self.open_stream(run, deadline).await?;
        }
        if is_old && !self.stream.has_endpoint() {
            return Ok(());
        }
        let request = self.channel.post(message, mirrored)?;
        let transfer = self.transfer(deadline);
        let number = transfer.number;
        let task = if message.is_response() {
            self.tasks.spawn(transfer.run_aside(request, Aside::Answer))
        } else {
            let can_resume = !is_old && message.is_request() && message.era() == Era::Legacy;
            let resume = if can_resume {
                Some(self.channel.get()?)
            } else {
                None
            };
            self.latest.transfer = Some(number);
            let task = self.tasks.spawn(transfer.run(request, resume));
            self.linger(task.clone());
            task
        };
        if !message.is_request() {
            self.wait_for(number, run, deadline).await;
            // An error in answer to a notification is on record, and must not pass for the next
            // request's reply.
            self.unread
                .retain(|unread| message.is_response() || !unread.is_response());
            if Instant::now() >= deadline {
                task.abort();
            }
        }
        Ok(())
    }

    async fn open_stream(
        &mut self,
        run: &mut Recorder<'_>,
        deadline: Instant,
    ) -> Result<(), ConnectionFault> {
        let request = self.channel.get()?;
        let transfer = self.transfer(deadline);
        let number = transfer.number;
        self.stream_transfer = Some(number);
        self.stream = StreamState::Opened;
        if run.transport == Transport::OldSse {
            self.tasks.spawn(transfer.run(request, None));
            self.wait_for(number, run, deadline).await;
        } else {
            self.tasks.spawn(transfer.run_aside(request, Aside::Listen));
            self.wait_for(number, run, deadline.min(Instant::now() + LISTEN_WAIT))
                .await;
        }
        Ok(())
    }

    fn transfer(&mut self, deadline: Instant) -> Transfer {
        while self.tasks.try_join_next().is_some() {}
        self.transfers += 1;
        Transfer {
            number: self.transfers,
            client: self.client.clone(),
            arrivals: self.arrival_sender.clone(),
            deadline,
        }
    }

    fn linger(&mut self, task: AbortHandle) {
        self.lingering.push_back(task);
        let excess = self.lingering.len().saturating_sub(LINGERING);
        for oldest in self.lingering.drain(..excess) {
            oldest.abort();
        }
    }

    async fn wait_for(&mut self, number: usize, run: &mut Recorder<'_>, deadline: Instant) {
        while self.latest.state != RequestState::PastLimit {
            let Some(arrival) = self.receive(run, deadline).await else {
                return;
            };
            if arrival == (number, TransferStatus::Settled) {
                return;
            }
        }
    }

    /// Takes in one arrival. `None` at the deadline, which a flood of arrivals cannot put off.
    async fn receive(
        &mut self,
        run: &mut Recorder<'_>,
        deadline: Instant,
    ) -> Option<(usize, TransferStatus)> {
        if Instant::now() >= deadline {
            return None;
        }
        let (number, event) = timeout_at(deadline, self.arrivals.recv()).await.ok()??;
        let Some(event) = event else {
            self.note_end_of(number);
            return Some((number, TransferStatus::Settled));
        };
        let is_listening =
            self.stream_transfer == Some(number) && run.transport == Transport::StreamableHttp;
        let status = match &event {
            Event::Http(HttpEvent::Failed(failure)) if is_listening => {
                run.push(Event::Http(HttpEvent::ListeningBroke(failure.clone())));
                return Some((number, TransferStatus::Progressed));
            }
            Event::Http(http) if self.latest.transfer == Some(number) => {
                self.learn_from_request(http, run.transport)
            }
            Event::Http(http)
                if self.stream_transfer == Some(number) && run.transport == Transport::OldSse =>
            {
                self.learn_from_stream(http)
            }
            Event::Http(HttpEvent::Aside(..)) => TransferStatus::Settled,
            // How an earlier response ends says nothing about the present exchange.
            Event::Http(_) => return Some((number, TransferStatus::Progressed)),
            _ => TransferStatus::Progressed,
        };
        self.record(run, event);
        Some((number, status))
    }

    fn note_end_of(&mut self, transfer: usize) {
        if self.latest.transfer == Some(transfer) {
            self.latest.state.end();
        }
        if self.stream_transfer == Some(transfer) {
            self.stream.end();
        }
    }

    fn learn_from_request(&mut self, event: &HttpEvent, transport: Transport) -> TransferStatus {
        match event {
            HttpEvent::Request { url, .. } => self.channel.url = url.clone(),
            HttpEvent::Response {
                status: 200..300,
                headers,
            } => {
                self.latest.state.accept();
                if self.latest.is_initialize && transport != Transport::OldSse {
                    self.channel.session = headers.get(SESSION_HEADER).cloned();
                }
                if Trace::new([event]).has_type(EVENT_STREAM) {
                    return TransferStatus::Settled;
                }
            }
            // An HTTP+SSE server that opens its stream for any verb. No reply will come on it.
            HttpEvent::Endpoint(_) => self.latest.state.end(),
            _ => {}
        }
        TransferStatus::Progressed
    }

    fn learn_from_stream(&mut self, event: &HttpEvent) -> TransferStatus {
        match event {
            HttpEvent::Request { url, .. } => self.channel.url = url.clone(),
            HttpEvent::Endpoint(endpoint) if self.stream == StreamState::Opened => {
                self.adopt_endpoint(endpoint);
                return TransferStatus::Settled;
            }
            _ => {}
        }
        TransferStatus::Progressed
    }

    /// The user's credentials go with each message, so they go to no other origin.
    fn adopt_endpoint(&mut self, endpoint: &str) {
        match self.channel.url.join(endpoint) {
            Ok(url) if url.origin() == self.channel.url.origin() => {
                self.channel.url = url;
                self.stream = StreamState::Ready;
            }
            _ => self.stream = StreamState::Unusable,
        }
    }

    fn record(&mut self, run: &mut Recorder, event: Event) {
        match &event {
            Event::Received(message) => self.take_message(message),
            Event::LimitExceeded(_) => self.latest.state = RequestState::PastLimit,
            _ => {}
        }
        run.push(event);
        if run.is_flooded() && self.latest.state != RequestState::PastLimit {
            self.latest.state = RequestState::PastLimit;
            run.push(Event::LimitExceeded(Limit::UnaskedMessages));
        }
    }

    fn take_message(&mut self, message: &Message) {
        if self.latest.is_initialize
            && let Some(version) = message
                .result()
                .and_then(|result| result["protocolVersion"].as_str())
        {
            self.channel.version = Some(version.to_owned());
        }
        self.unread.push_back(message.clone());
    }
}

//! One client's conversation with an HTTP server.

use std::{collections::VecDeque, time::Duration};

use tokio::{
    sync::mpsc,
    task::{AbortHandle, JoinSet},
    time::{Instant, timeout_at},
};

use super::{
    Channel, Client, Request,
    transfer::{Arrival, Transfer},
};
use crate::{
    base::limits::Limit,
    evidence::{
        Carrier, Event, Run,
        http::{Aside, EVENT_STREAM, Failure, Fault, HttpEvent, SESSION_HEADER, Trace},
    },
    mcp::{self, Era, Message},
    target::Target,
    wire::Next,
};

/// How many earlier responses may stay open. Servers can leave a stream open after its reply.
const LINGERING: usize = 4;
/// How long a call waits for the stream on which the server may ask things. Some send no head until they do.
const LISTEN_WAIT: Duration = Duration::from_millis(250);

/// It keeps the session id and the agreed version from the `initialize` exchange, and adds the headers that
/// each message's era asks for. Dropping it closes its connections; the session is never deleted.
pub struct HttpWire {
    client: Client,
    channel: Channel,
    tasks: JoinSet<()>,
    lingering: VecDeque<AbortHandle>,
    arrivals: (mpsc::Sender<Arrival>, mpsc::Receiver<Arrival>),
    /// Recorded messages that the caller has not had yet.
    unread: VecDeque<Message>,
    transfers: usize,
    /// The GET that stays open: the one stream of HTTP+SSE, or the optional one of Streamable HTTP.
    stream: Option<usize>,
    is_stream_over: bool,
    has_endpoint: bool,
    latest: Latest,
}

/// The state of the latest request or notification.
#[derive(Default)]
struct Latest {
    transfer: usize,
    is_initialize: bool,
    is_accepted: bool,
    is_over: bool,
    is_past_limit: bool,
}

/// What a transfer has just done.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Progressed,
    /// It has brought what can be waited for: a stream's head, an endpoint, or its end.
    Settled,
}

impl HttpWire {
    /// `None` unless the target is a URL. Nothing is sent yet. The run's `carrier` selects the transport.
    pub fn new(target: &Target, allowed_hosts: &[String]) -> Option<Self> {
        target.remote().map(|remote| Self::with(Client::new(target, allowed_hosts), Channel::new(remote)))
    }

    pub fn with(client: Client, channel: Channel) -> Self {
        Self {
            client,
            channel,
            tasks: JoinSet::new(),
            lingering: VecDeque::new(),
            arrivals: mpsc::channel(16),
            unread: VecDeque::new(),
            transfers: 0,
            stream: None,
            is_stream_over: false,
            has_endpoint: false,
            latest: Latest::default(),
        }
    }

    /// Where requests go now, with the session and the version that they carry.
    pub fn channel(&self) -> &Channel {
        &self.channel
    }

    /// Sends a message that the caller has recorded, with the call's mirrored arguments (`Mcp-Param-*` names and
    /// values, not yet encoded). For a notification or a response, it returns when the server has taken it.
    pub async fn send(&mut self, run: &mut Run, message: &Message, mirrored: &[(String, String)], deadline: Instant) {
        if !message.is_response() {
            self.latest = Latest { is_initialize: message.method() == Some(mcp::INITIALIZE), ..Latest::default() };
        }
        if let Err(fault) = self.try_send(run, message, mirrored, deadline).await {
            let failure = Failure { url: self.channel.url.clone(), proxy: None, at_proxy: false, fault };
            run.push(Event::Http(HttpEvent::Failed(Box::new(failure))));
            self.latest.is_over = true;
        }
    }

    /// The next message. After `TimedOut` it can be called again with a later deadline.
    pub async fn next(&mut self, run: &mut Run, deadline: Instant) -> Next {
        loop {
            if let Some(message) = self.unread.pop_front() {
                return Next::Message(message);
            }
            let Latest { is_over, is_accepted, is_past_limit, .. } = self.latest;
            let has_ended = match run.carrier {
                Carrier::OldSse => self.is_stream_over || is_over && !is_accepted,
                _ => is_over,
            };
            if has_ended || is_past_limit {
                return Next::Ended;
            } else if self.receive(run, deadline).await.is_none() {
                return Next::TimedOut;
            }
        }
    }

    async fn try_send(
        &mut self,
        run: &mut Run,
        message: &Message,
        mirrored: &[(String, String)],
        deadline: Instant,
    ) -> Result<(), Fault> {
        let is_old = run.carrier == Carrier::OldSse;
        let is_legacy_call = message.method() == Some(mcp::TOOLS_CALL) && message.era() == Era::Legacy;
        if self.stream.is_none() && (is_old || is_legacy_call && self.channel.session.is_some()) {
            self.open_stream(run, deadline).await?;
        }
        if is_old && !self.has_endpoint {
            return Ok(());
        }
        let request = self.channel.post(message, mirrored)?;
        let transfer = self.transfer(deadline);
        let number = transfer.number;
        let task = if message.is_response() {
            self.tasks.spawn(transfer.run_aside(request, Aside::Answer))
        } else {
            let can_resume = !is_old && message.is_request() && message.era() == Era::Legacy;
            let resume: Option<Request> = can_resume.then(|| self.channel.get()).transpose()?;
            self.latest.transfer = number;
            let task = self.tasks.spawn(transfer.run(request, resume));
            self.linger(task.clone());
            task
        };
        if !message.is_request() {
            self.wait_for(number, run, deadline).await;
            // An error in answer to a notification is on record, and must not pass for the next request's reply.
            self.unread.retain(|unread| message.is_response() || !unread.is_response());
            if Instant::now() >= deadline {
                task.abort();
            }
        }
        Ok(())
    }

    async fn open_stream(&mut self, run: &mut Run, deadline: Instant) -> Result<(), Fault> {
        let (request, transfer) = (self.channel.get()?, self.transfer(deadline));
        let number = *self.stream.insert(transfer.number);
        if run.carrier == Carrier::OldSse {
            self.tasks.spawn(transfer.run(request, None));
            self.wait_for(number, run, deadline).await;
        } else {
            self.tasks.spawn(transfer.run_aside(request, Aside::Listen));
            self.wait_for(number, run, deadline.min(Instant::now() + LISTEN_WAIT)).await;
        }
        Ok(())
    }

    fn transfer(&mut self, deadline: Instant) -> Transfer {
        while self.tasks.try_join_next().is_some() {}
        self.transfers += 1;
        Transfer { number: self.transfers, client: self.client.clone(), arrivals: self.arrivals.0.clone(), deadline }
    }

    fn linger(&mut self, task: AbortHandle) {
        self.lingering.push_back(task);
        let excess = self.lingering.len().saturating_sub(LINGERING);
        self.lingering.drain(..excess).for_each(|task| task.abort());
    }

    async fn wait_for(&mut self, number: usize, run: &mut Run, deadline: Instant) {
        while !self.latest.is_past_limit
            && self.receive(run, deadline).await.is_some_and(|step| step != (number, Step::Settled))
        {}
    }

    /// Takes in one arrival. `None` at the deadline, which a flood of arrivals cannot put off.
    async fn receive(&mut self, run: &mut Run, deadline: Instant) -> Option<(usize, Step)> {
        if Instant::now() >= deadline {
            return None;
        }
        let (number, event) = timeout_at(deadline, self.arrivals.1.recv()).await.ok()??;
        let (is_latest, is_stream) = (number == self.latest.transfer, Some(number) == self.stream);
        let is_old = run.carrier == Carrier::OldSse;
        let Some(event) = event else {
            self.latest.is_over |= is_latest;
            self.is_stream_over |= is_stream;
            return Some((number, Step::Settled));
        };
        let step = match &event {
            Event::Http(http) if is_latest || is_stream && is_old => self.learn(http, is_old, is_stream),
            Event::Http(HttpEvent::Aside(..)) => Step::Settled,
            // How an earlier response ends says nothing about the present exchange.
            Event::Http(_) => return Some((number, Step::Progressed)),
            _ => Step::Progressed,
        };
        self.record(run, event);
        Some((number, step))
    }

    fn learn(&mut self, event: &HttpEvent, is_old: bool, is_stream: bool) -> Step {
        match event {
            HttpEvent::Request { url, .. } => self.channel.url = url.clone(),
            HttpEvent::Response { headers, .. } if !is_stream => {
                let head = Trace::new([event]);
                self.latest.is_accepted = head.is_success();
                if self.latest.is_initialize && head.is_success() && !is_old {
                    self.channel.session = headers.get(SESSION_HEADER).cloned();
                }
                if head.is_success() && head.has_type(EVENT_STREAM) {
                    return Step::Settled;
                }
            }
            // An HTTP+SSE server that opens its stream for any verb. No reply will come on it.
            HttpEvent::Endpoint(_) if !is_stream => self.latest.is_over = true,
            HttpEvent::Endpoint(endpoint) if is_stream && !self.has_endpoint => {
                // The user's credentials go with each message, so they go to no other origin.
                match self.channel.url.join(endpoint).ok().filter(|url| url.origin() == self.channel.url.origin()) {
                    Some(url) => (self.channel.url, self.has_endpoint) = (url, true),
                    None => self.is_stream_over = true,
                }
                return Step::Settled;
            }
            _ => {}
        }
        Step::Progressed
    }

    fn record(&mut self, run: &mut Run, event: Event) {
        if let Event::Received(message) = &event {
            let version = message.result().and_then(|result| result["protocolVersion"].as_str());
            if let Some(version) = version.filter(|_| self.latest.is_initialize) {
                self.channel.version = Some(version.to_owned());
            }
            self.unread.push_back(message.clone());
        }
        self.latest.is_past_limit |= matches!(event, Event::LimitExceeded(_));
        run.push(event);
        if run.is_flooded() && !std::mem::replace(&mut self.latest.is_past_limit, true) {
            run.push(Event::LimitExceeded(Limit::UnaskedMessages));
        }
    }
}

//! Replies that the server wrote, or tried to write, in a way that no client can take for one.

use serde_json::Value;

use super::{
    Conversation, Event, Exchange, FramingError, Malformed, Observations, Transport,
    http::HttpEvent,
};
use crate::mcp::{self, Message};

impl<'a> Observations<'a> {
    /// The ordinary runs over stdio.
    pub(crate) fn stdio_runs(&self) -> impl Iterator<Item = &Conversation<'a>> {
        self.ordinary()
            .filter(|conversation| conversation.run.transport == Transport::Stdio)
    }

    /// The output on stdout that has this `error`.
    pub(crate) fn output_with(&self, error: FramingError) -> impl Iterator<Item = &'a Malformed> {
        self.stdio_runs()
            .flat_map(|conversation| conversation.run.malformed())
            .filter(move |line| line.error == error)
    }

    /// Whether this `error` is in no output after the first reply of each process.
    pub(crate) fn spoils_only_first_replies(&self, error: FramingError) -> bool {
        self.stdio_runs()
            .flat_map(|conversation| conversation.exchanges.iter().skip(1))
            .flat_map(Exchange::stray)
            .all(|line| line.error != error)
    }

    /// The `Content-Length` header that stands before one of the server's messages.
    pub(crate) fn length_header(&self) -> Option<&'a Malformed> {
        if !self.heard() {
            return None;
        }
        self.output_with(FramingError::LengthHeader).next()
    }

    /// The request whose reply appeared on stderr, and never on stdout.
    pub(crate) fn answered_on_stderr(&self) -> Option<&Exchange<'a>> {
        self.exchanges()
            .find(|exchange| exchange.is_unanswered() && exchange.has_reply_on_stderr())
    }

    /// The request whose reply Python refused to write in its code page, with the line of stderr
    /// that says so.
    pub(crate) fn unencodable_reply(&self) -> Option<(&Exchange<'a>, String)> {
        if !self.heard() {
            return None;
        }
        self.unanswered().find_map(|exchange| {
            let stderr = exchange.run.stderr.text();
            let complaint = stderr
                .lines()
                .rfind(|line| line.contains("codec can't encode"))?;
            Some((exchange, complaint.to_owned()))
        })
    }

    /// The request that got broken JSON for its reply. A server that dies in the middle of a line
    /// does not count.
    pub(crate) fn broken_reply(&self) -> Option<(&Exchange<'a>, &'a Malformed)> {
        let mut survived = self
            .unanswered()
            .filter(|exchange| exchange.death().is_none());
        survived.find_map(|exchange| {
            let line = exchange
                .stray()
                .rfind(|line| line.error == FramingError::BrokenJson)?;
            Some((exchange, line))
        })
    }

    /// The request that got its result with no JSON-RPC envelope around it.
    pub(crate) fn bare_reply(&self) -> Option<(&Exchange<'a>, &'a Malformed)> {
        self.unanswered().find_map(|exchange| {
            let line = exchange.stray().find(|line| line.is_bare_result())?;
            Some((exchange, line))
        })
    }

    /// The whole messages that no newline followed. None, if a newline is known to come late.
    pub(crate) fn unterminated_messages(&self) -> Vec<&'a Malformed> {
        let mut events = self
            .stdio_runs()
            .flat_map(|conversation| conversation.run.iter());
        if events.any(|event| matches!(event, Event::LateNewline)) {
            return Vec::new();
        }
        self.output_with(FramingError::Unterminated).collect()
    }

    fn unanswered(&self) -> impl Iterator<Item = &Exchange<'a>> {
        self.stdio_runs()
            .flat_map(|conversation| &conversation.exchanges)
            .filter(|exchange| exchange.is_unanswered())
    }
}

impl Conversation<'_> {
    /// Whether a reply came only on a line with other text. One that also came by itself, and so
    /// answers nothing, was being logged there.
    pub(crate) fn has_buried_reply(&self) -> bool {
        let lines = self.run.malformed();
        let shared = lines.filter(|line| line.error == FramingError::SharedLine);
        shared.count() > self.unmatched.len()
    }

    /// The method of the handshake, if the server copied that request to its stdout.
    pub(crate) fn echoed_handshake(&self) -> Option<&str> {
        let handshake = self.handshakes().next()?.exchange;
        let copy = handshake
            .received()
            .find(|message| message.method() == Some(handshake.method()))?;
        copy.method()
    }
}

impl<'a> Exchange<'a> {
    /// The output during this exchange that is not a well-framed message.
    pub(crate) fn stray(&self) -> impl DoubleEndedIterator<Item = &'a Malformed> {
        self.iter().filter_map(|event| match event {
            Event::Malformed(line) => Some(line),
            _ => None,
        })
    }

    /// Both may have come in one read, so their times do not tell.
    pub(crate) fn has_stray_before_reply(&self) -> bool {
        let is_reply =
            |event: &Event| matches!(event, Event::Received(reply) if reply.answers(self.request));
        self.during()
            // The end of the previous stream may be read only now.
            .skip_while(|event| !matches!(event, Event::Http(HttpEvent::Response { .. })))
            .take_while(|event| !is_reply(event))
            .any(|event| matches!(event, Event::Malformed(_)))
    }

    /// The responses that came during this exchange, whatever they answer.
    pub(crate) fn responses(&self) -> impl Iterator<Item = &'a Message> {
        self.during().filter_map(|event| match event {
            Event::Received(message) if message.is_response() => Some(message),
            _ => None,
        })
    }

    /// Its events in their order, the responses included.
    fn during(&self) -> impl Iterator<Item = &'a Event> + use<'a> {
        let index = self.index;
        let later = self.run.events.iter().skip(index);
        later
            .filter(move |timed| timed.during == Some(index))
            .map(|timed| &timed.event)
    }

    /// Whether the reply carries another id than the request, or none. Losing the id 0 is a fault
    /// of its own.
    pub(crate) fn has_wrong_id(&self) -> bool {
        let Some(sent) = self.request.id() else {
            return false;
        };
        let Some(reply) = self.reply else {
            return false;
        };
        sent != 0
            && !reply
                .id()
                .is_some_and(|returned| is_same_id(sent, returned))
    }

    /// Whether the reply has the request's id in another JSON type.
    pub(crate) fn has_id_as_string(&self) -> bool {
        self.has_wrong_id() && self.reply.is_some_and(|reply| reply.answers(self.request))
    }

    /// HTTP errors, and the refusal of a handshake from the other era, come in every shape, and
    /// clients know it.
    pub(crate) fn is_refused_outside_json_rpc(&self) -> bool {
        let is_handshake = matches!(self.method(), mcp::DISCOVER | mcp::INITIALIZE);
        self.status().is_some_and(|status| status >= 400)
            || (is_handshake && self.reply.is_some_and(|reply| reply.error().is_some()))
    }

    fn is_unanswered(&self) -> bool {
        self.request.is_request() && self.reply.is_none()
    }

    fn has_reply_on_stderr(&self) -> bool {
        self.iter().any(|event| match event {
            Event::ReplyOnStderr(reply) => reply.id_key() == self.request.id_key(),
            _ => false,
        })
    }
}

fn is_same_id(sent: &Value, returned: &Value) -> bool {
    returned == sent
        || returned
            .as_f64()
            .is_some_and(|number| sent.as_f64() == Some(number))
}

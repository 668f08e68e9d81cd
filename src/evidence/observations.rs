//! The evidence with its runs read as conversations. This is what the plan and the rules look at.

use std::ops::Deref;

use super::{
    Conversation, Event, Evidence, Exchange, Handshake, Listing, Note, Purpose, Run, Source,
    Transport,
};
use crate::{
    clients::Lapse,
    mcp::{self, Era, Revision, Tool},
};

#[derive(Debug)]
pub(crate) struct Observations<'a> {
    pub evidence: &'a Evidence,
    /// Every run, experiments included.
    pub conversations: Vec<Conversation<'a>>,
    /// The handshakes of the ordinary runs, in order.
    pub handshakes: Vec<Handshake<'a>>,
    /// The tool listings of the ordinary runs, in order.
    pub listings: Vec<Listing<'a>>,
}

impl<'a> Observations<'a> {
    pub(crate) fn new(evidence: &'a Evidence) -> Self {
        let conversations: Vec<_> = evidence
            .runs_with_purposes()
            .map(|(run, purpose)| Conversation {
                purpose,
                ..Conversation::new(run)
            })
            .collect();
        let ordinary = conversations
            .iter()
            .filter(|conversation| conversation.purpose == Purpose::Ordinary);
        let handshakes = ordinary
            .clone()
            .flat_map(Conversation::handshakes)
            .collect();
        let mut listings: Vec<_> = ordinary.flat_map(Conversation::listings).collect();
        if evidence.target.puts_up_with(Lapse::RepeatedCursor) {
            listings.iter_mut().for_each(Listing::cut_at_loop);
        }
        Self {
            evidence,
            conversations,
            handshakes,
            listings,
        }
    }

    /// The runs made for `purpose`.
    pub(crate) fn made_for(
        &self,
        purpose: Purpose,
    ) -> impl DoubleEndedIterator<Item = &Conversation<'a>> {
        self.conversations
            .iter()
            .filter(move |conversation| conversation.purpose == purpose)
    }

    /// The runs in which the sender behaved as a client does.
    pub(crate) fn ordinary(&self) -> impl DoubleEndedIterator<Item = &Conversation<'a>> {
        self.made_for(Purpose::Ordinary)
    }

    /// Every exchange of the ordinary runs.
    pub(crate) fn exchanges(&self) -> impl DoubleEndedIterator<Item = &Exchange<'a>> {
        self.ordinary()
            .flat_map(|conversation| &conversation.exchanges)
    }

    /// The `tools/call` exchanges: for a check, the rounds of the calls that were kept.
    pub(crate) fn calls(&self) -> impl DoubleEndedIterator<Item = &Exchange<'a>> {
        self.exchanges()
            .filter(|exchange| exchange.method() == mcp::TOOLS_CALL)
    }

    /// Whether there are runs, and every one comes from `source`.
    pub(crate) fn is_only_from(&self, source: Source) -> bool {
        !self.runs.is_empty() && self.runs.iter().all(|run| run.source == source)
    }

    /// How many of the user's operations were carried out, in all the ordinary runs.
    pub(crate) fn operation_count(&self) -> u64 {
        self.ordinary()
            .map(|conversation| conversation.run.operation_count())
            .sum()
    }

    pub(crate) fn transport(&self) -> Option<Transport> {
        self.ordinary()
            .next_back()
            .map(|conversation| conversation.run.transport)
    }

    /// Whether any ordinary run got a JSON-RPC message from the server.
    pub(crate) fn heard(&self) -> bool {
        self.ordinary()
            .any(|conversation| conversation.run.has_received())
    }

    /// Whether a client's log says that it connected, which may be all that it says.
    pub(crate) fn is_logged_as_connected(&self) -> bool {
        self.runs.iter().any(|run| {
            run.iter()
                .any(|event| matches!(event, Event::Noted(Note::Connected)))
        })
    }

    /// The first ordinary run that failed to spawn or died, if the server never sent a message at
    /// all.
    pub(crate) fn failed_start(&self) -> Option<&'a Run> {
        if self.heard() {
            return None;
        }
        self.ordinary()
            .map(|conversation| conversation.run)
            .find(|run| run.spawn_error().is_some() || run.death().is_some())
    }

    /// The handshake that agreed the newest revision of `era`.
    pub(crate) fn agreed_in(&self, era: Era) -> Option<&Handshake<'a>> {
        self.handshakes
            .iter()
            .filter(|handshake| handshake.era == era && handshake.agreed().is_some())
            .max_by_key(|handshake| handshake.agreed())
    }

    /// The newest revision in which the server spoke. A modern client needs no handshake, so its
    /// answered requests count.
    pub(crate) fn revision_in(&self, era: Era) -> Option<Revision> {
        if let Some(revision) = self.agreed_in(era).and_then(Handshake::agreed) {
            return Some(revision);
        }
        if era == Era::Modern && self.exchanges().any(has_modern_result) {
            return Some(Revision::MODERN);
        }
        None
    }

    /// The newest revision agreed in either era.
    pub(crate) fn revision(&self) -> Option<Revision> {
        self.revision_in(Era::Modern)
            .or_else(|| self.revision_in(Era::Legacy))
    }

    /// The listing to judge: the latest complete one, or else the longest.
    pub(crate) fn listing(&self) -> Option<&Listing<'a>> {
        if let Some(complete) = self.listings.iter().rfind(|listing| listing.is_complete()) {
            return Some(complete);
        }
        self.listings
            .iter()
            .max_by_key(|listing| listing.tools.len())
    }

    pub(crate) fn tools(&self) -> &[&'a Tool] {
        self.listing().map_or(&[], |listing| &listing.tools)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&'a Tool> {
        self.tools()
            .iter()
            .copied()
            .find(|tool| tool.name() == name)
    }

    /// The same, or its last definition if a step of a test has made it go.
    pub(crate) fn tool_now_or_before(&self, name: &str) -> Option<&'a Tool> {
        let listed = self.listings.iter().flat_map(|listing| &listing.tools);
        self.tool(name)
            .or_else(|| listed.copied().rfind(|tool| tool.name() == name))
    }
}

impl Deref for Observations<'_> {
    type Target = Evidence;

    fn deref(&self) -> &Evidence {
        self.evidence
    }
}

fn has_modern_result(exchange: &Exchange) -> bool {
    let has_type = exchange
        .result()
        .is_some_and(|result| result.get("resultType").is_some());
    exchange.request.era() == Era::Modern && exchange.method() != mcp::DISCOVER && has_type
}

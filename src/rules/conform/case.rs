//! The evidence of one revision, which is what a check is judged on.

use std::ptr;

use serde_json::Value;

use super::{
    check::{Judgement, Unmet, applies_if, none_of},
    probed::Probed,
};
use crate::{
    base::wording::count,
    evidence::{
        Conversation, Exchange, Handshake, Purpose, Transport,
        conform::{Probe, ProbedList},
    },
    mcp::{Era, Message, Revision, Tool},
    rules::View,
};

pub(crate) struct Case<'a> {
    pub view: &'a View<'a>,
    pub revision: Revision,
    pub probes: Vec<Probed<'a>>,
    /// The processes or sessions that spoke this revision, in the ordinary check too.
    pub conversations: Vec<&'a Conversation<'a>>,
    /// The exchanges in which the server was bound by this revision.
    exchanges: Vec<&'a Exchange<'a>>,
    capabilities: &'a Value,
}

impl<'a> Case<'a> {
    pub(crate) fn new(view: &'a View<'a>, revision: Revision) -> Self {
        let records = view
            .conform
            .records
            .iter()
            .filter(|record| record.revision == revision);
        let probes: Vec<Probed> = records
            .filter_map(|record| Probed::new(record, view))
            .collect();

        let conversations: Vec<_> = view
            .conversations
            .iter()
            .filter(|conversation| agreement(conversation, revision).is_some())
            .collect();
        let ordinary = conversations
            .iter()
            .filter(|conversation| conversation.purpose == Purpose::Ordinary)
            .flat_map(|conversation| &conversation.exchanges)
            .filter(|exchange| exchange.request.era() == revision.era());
        let probed = probes
            .iter()
            .filter(|probed| probed.is_within_revision())
            .filter_map(|probed| probed.exchange);
        let exchanges = ordinary.chain(probed).collect();
        // The probes were chosen by what the server declared to a client that declared nothing.
        let probe_handshake = probes
            .iter()
            .filter(|probed| probed.probe == Probe::Open)
            .find_map(Probed::result);
        let first = conversations
            .first()
            .and_then(|conversation| agreement(conversation, revision))
            .map(|handshake| handshake.capabilities());
        let capabilities = probe_handshake
            .map(|result| &result["capabilities"])
            .or(first)
            .unwrap_or(&Value::Null);
        Self {
            view,
            revision,
            probes,
            conversations,
            exchanges,
            capabilities,
        }
    }

    pub(crate) fn is_modern(&self) -> bool {
        self.revision.era() == Era::Modern
    }

    pub(crate) fn all(&self, probe: Probe) -> impl Iterator<Item = &Probed<'a>> {
        self.probes
            .iter()
            .filter(move |probed| probed.probe == probe)
    }

    /// The probe, if it was sent and reached the server.
    pub(crate) fn sent(&self, probe: Probe) -> Result<&Probed<'a>, Unmet> {
        self.all(probe)
            .next()
            .ok_or_else(|| self.unsent())?
            .reached()
    }

    /// The same, if it was not turned away for want of a permission.
    pub(crate) fn answer(&self, probe: Probe) -> Result<&Probed<'a>, Unmet> {
        self.sent(probe)?.admitted()
    }

    pub(crate) fn unsent(&self) -> Unmet {
        let why = match self.view.conform.down_after {
            Some(probe) => format!("the server stopped working after {}", probe.label()),
            None if self.view.conform.records.is_empty() => {
                "an earlier finding ended the run".to_owned()
            }
            None => format!("the probe could not be sent in {}", self.revision),
        };
        Unmet::Untested(why)
    }

    pub(crate) fn has_credential(&self) -> bool {
        self.view
            .target
            .remote()
            .is_some_and(|remote| remote.has_credential())
    }

    /// The probe that is a lone notification in this revision.
    pub(crate) fn notification_probe(&self) -> Probe {
        if self.is_modern() {
            Probe::CancelUnknown
        } else {
            Probe::Initialized
        }
    }

    pub(crate) fn capabilities(&self) -> Result<&'a Value, Unmet> {
        if self.conversations.is_empty() {
            Err(self.unsent())
        } else {
            Ok(self.capabilities)
        }
    }

    pub(crate) fn declares(&self, capability: &str) -> bool {
        !self.capabilities[capability].is_null()
    }

    pub(crate) fn needs(&self, capability: &str) -> Result<(), Unmet> {
        self.capabilities()?;
        applies_if(
            self.declares(capability),
            &format!("the server does not declare `{capability}`"),
        )
    }

    /// The lists that the server declares, if there are any.
    pub(crate) fn lists(&self) -> Result<Vec<ProbedList>, Unmet> {
        self.capabilities()?;
        let lists: Vec<ProbedList> = ProbedList::ALL
            .into_iter()
            .filter(|list| self.declares(list.capability()))
            .collect();
        applies_if(
            !lists.is_empty(),
            "the server declares no tools, resources or prompts",
        )?;
        Ok(lists)
    }

    pub(crate) fn over(&self, transport: Transport) -> Result<(), Unmet> {
        let name = match transport {
            Transport::Stdio => "it is for stdio",
            Transport::StreamableHttp => "it is for Streamable HTTP",
            Transport::OldSse => "it is for HTTP+SSE",
        };
        applies_if(self.view.transport() == Some(transport), name)
    }

    pub(crate) fn over_http(&self) -> Result<(), Unmet> {
        applies_if(self.view.target.remote().is_some(), "it is for HTTP")
    }

    pub(crate) fn needs_modern_only(&self) -> Result<(), Unmet> {
        let mut handshakes = self
            .view
            .conversations
            .iter()
            .flat_map(Conversation::handshakes);
        let is_dual = handshakes
            .any(|handshake| handshake.era == Era::Legacy && handshake.exchange.result().is_some());
        applies_if(!is_dual, "the server speaks earlier revisions too")
    }

    /// Everything that can be observed, if there is anything.
    pub(crate) fn exchanges(&self) -> Result<impl Iterator<Item = &'a Exchange<'a>>, Unmet> {
        self.capabilities()?;
        Ok(self.exchanges.iter().copied())
    }

    /// Looks for faults in each exchange.
    pub(crate) fn observe<F>(&self, faults_in: impl Fn(&'a Exchange<'a>) -> F) -> Judgement
    where
        F: IntoIterator<Item = String>,
    {
        let mut faults = Vec::new();
        for exchange in self.exchanges()? {
            for fault in faults_in(exchange) {
                faults.push(format!("{}: {fault}", exchange.method()));
            }
        }
        let exchanges = count(self.exchanges.len(), "exchange");
        none_of(faults, format!("nothing wrong in {exchanges}"))
    }

    /// Looks for a fault in each request and notification that the server sent.
    pub(crate) fn observe_unasked(
        &self,
        fault_in: impl Fn(&'a Message) -> Option<String>,
    ) -> Judgement {
        for exchange in self.exchanges()? {
            for message in exchange.received() {
                let Some(fault) = fault_in(message) else {
                    continue;
                };
                // A batch is no exchange, so what it provokes is found by its probe.
                let label = match self.probe_that_received(message) {
                    Some(probed) => probed.probe.label(),
                    None => exchange.method(),
                };
                return Err(Unmet::Broken(format!("{label}: {fault}")));
            }
        }
        Ok("it sent none".to_owned())
    }

    fn probe_that_received(&self, message: &Message) -> Option<&Probed<'a>> {
        self.probes
            .iter()
            .find(|probed| probed.received().any(|other| ptr::eq(other, message)))
    }

    /// The entries of every page of a list.
    pub(crate) fn entries(&self, probe: Probe) -> Result<Vec<&'a Value>, Unmet> {
        Ok(self
            .pages(probe)?
            .into_iter()
            .flat_map(|page| page.entries())
            .collect())
    }

    pub(crate) fn names(&self, probe: Probe) -> Result<Vec<&'a str>, Unmet> {
        Ok(self
            .pages(probe)?
            .into_iter()
            .flat_map(|page| page.names())
            .collect())
    }

    pub(crate) fn tools(&self) -> Result<Vec<&'a Tool>, Unmet> {
        self.needs("tools")?;
        let pages = self.pages(Probe::List(ProbedList::Tools))?;
        let tools: Vec<_> = pages
            .into_iter()
            .filter_map(Probed::reply)
            .flat_map(Message::tools)
            .collect();
        applies_if(!tools.is_empty(), "the server lists no tools")?;
        Ok(tools)
    }

    /// The entries of the lists that were served, less the tools that do not mention `member`.
    pub(crate) fn listed_with(&self, member: &str) -> Result<Vec<&'a Value>, Unmet> {
        self.sent(Probe::Open)?;
        let tools = self
            .tools()
            .unwrap_or_default()
            .into_iter()
            .filter(|tool| tool.text().contains(member));
        let others = ProbedList::ALL
            .into_iter()
            .flat_map(|list| self.entries(Probe::List(list)).unwrap_or_default());
        Ok(tools.map(Tool::json).chain(others).collect())
    }

    fn pages(&self, probe: Probe) -> Result<Vec<&Probed<'a>>, Unmet> {
        self.answer(probe)?;
        match self.all(probe).find(|page| page.result().is_none()) {
            Some(failed) => Err(Unmet::Untested(failed.line())),
            None => Ok(self.all(probe).collect()),
        }
    }
}

/// The handshake in which a conversation agreed on `revision`.
fn agreement<'a>(conversation: &Conversation<'a>, revision: Revision) -> Option<Handshake<'a>> {
    conversation
        .handshakes()
        .find(|handshake| handshake.agreed() == Some(revision))
}

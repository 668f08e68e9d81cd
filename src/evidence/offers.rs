//! What a server offers beside its tools.

use serde_json::Value;

use super::{Conversation, Exchange, Observations, Sender};
use crate::mcp::{self, List, Message, Prompt, uri_template};

impl<'a> Observations<'a> {
    /// Whether any handshake declared `capability`.
    pub(crate) fn declares(&self, capability: &str) -> bool {
        let mut handshakes = self.handshakes.iter();
        handshakes.any(|handshake| !handshake.capabilities()[capability].is_null())
    }

    /// The entries on every page of the list that `method` asks for.
    pub(crate) fn entries_of(&self, method: &str) -> impl Iterator<Item = &'a Value> {
        let member = List::of(method).map(|list| list.member);
        self.exchanges()
            .filter(move |page| page.method() == method)
            .filter_map(move |page| page.result()?[member?].as_array())
            .flatten()
    }

    /// The latest whole list, which is empty if the server does not declare it. `None` if it is not
    /// known, as in a recording, which keeps only the shape of these lists.
    pub(crate) fn whole_list(&self, list: List) -> Option<Vec<&'a Value>> {
        let mut agreed = self.handshakes.iter();
        agreed.find(|it| it.agreed().is_some() && it.exchange.run.sender == Sender::Mcptriage)?;
        if !self.declares(list.capability) {
            return Some(Vec::new());
        }
        let mut latest_first = self.ordinary().rev();
        latest_first.find_map(|conversation| conversation.whole_list(list))
    }

    /// The latest entry of `list` with this name or URI.
    pub(crate) fn entry(&self, list: List, key: &str) -> Option<&'a Value> {
        let entries = self.entries_of(list.method);
        entries.filter(|entry| entry[list.key] == key).last()
    }

    /// The name or the URI of each entry of `list`, as often as it was listed.
    pub(crate) fn keys_of(&self, list: List) -> impl Iterator<Item = &'a str> {
        let entries = self.entries_of(list.method);
        entries.filter_map(move |entry| entry[list.key].as_str())
    }

    pub(crate) fn prompt(&self, name: &str) -> Option<Prompt<'a>> {
        self.entry(List::PROMPTS, name).map(Prompt)
    }

    /// A listed template that `uri` fits.
    pub(crate) fn template_for(&self, uri: &str) -> Option<&'a str> {
        let mut templates = self.keys_of(List::TEMPLATES);
        templates.find(|template| uri_template::fits(template, uri))
    }

    /// The latest `resources/read` of `uri`.
    pub(crate) fn read_of(&self, uri: &str) -> Option<&Exchange<'a>> {
        self.exchanges().rfind(|exchange| {
            exchange.method() == mcp::RESOURCES_READ && exchange.request.params()["uri"] == uri
        })
    }
}

impl<'a> Conversation<'a> {
    /// The entries of the latest walk through `list`, if that came to its end.
    pub(crate) fn whole_list(&self, list: List) -> Option<Vec<&'a Value>> {
        let pages: Vec<&Exchange<'a>> = self.of(list.method).collect();
        let last = pages.last()?;
        // Many servers that have resources have no handler for templates.
        let is_unserved = last.reply.and_then(Message::error_code) == Some(mcp::METHOD_NOT_FOUND);
        if is_unserved && list.method == List::TEMPLATES.method {
            return Some(Vec::new());
        }
        if last.has_next_page() {
            return None;
        }
        let is_first = |page: &&Exchange| page.request.params()["cursor"].is_null();
        let mut entries = Vec::new();
        for page in &pages[pages.iter().rposition(is_first)?..] {
            entries.extend(page.result()?[list.member].as_array()?);
        }
        Some(entries)
    }

    /// Whether the server declared `capability` in this conversation.
    pub(crate) fn declares(&self, capability: &str) -> bool {
        let mut handshakes = self.handshakes();
        handshakes.any(|handshake| !handshake.capabilities()[capability].is_null())
    }
}

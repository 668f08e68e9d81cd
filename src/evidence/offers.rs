//! What a server offers beside its tools.

use serde_json::Value;

use super::{Exchange, Observations};
use crate::mcp::{self, List};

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

    /// The latest `resources/read` of `uri`.
    pub(crate) fn read_of(&self, uri: &str) -> Option<&Exchange<'a>> {
        self.exchanges().rfind(|exchange| {
            exchange.method() == mcp::RESOURCES_READ && exchange.request.params()["uri"] == uri
        })
    }
}

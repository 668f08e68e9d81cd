//! A handshake, and what the server's answer to it comes to.

use serde_json::Value;

use super::Exchange;
use crate::mcp::{self, Era, Message, Revision};

/// An `initialize` or a `server/discover`.
#[derive(Clone, Debug)]
pub(crate) struct Handshake<'a> {
    pub era: Era,
    pub answer: Answer<'a>,
    pub exchange: Exchange<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer<'a> {
    Agreed(Revision),
    /// The server named the versions that it speaks, and none is a known revision of this era.
    Offered(Vec<&'a str>),
    /// A JSON-RPC error.
    Refused,
    /// A result that names no version.
    Shapeless,
    /// No JSON-RPC reply: an exit, silence or an HTTP failure.
    Missing,
}

impl<'a> Handshake<'a> {
    pub(crate) fn agreed(&self) -> Option<Revision> {
        if let Answer::Agreed(revision) = self.answer {
            Some(revision)
        } else {
            None
        }
    }

    /// The version that the client asked for.
    pub(crate) fn asked(&self) -> Option<Revision> {
        let params = self.exchange.request.params();
        params["protocolVersion"]
            .as_str()
            .or(params["_meta"][mcp::META_VERSION].as_str())?
            .parse()
            .ok()
    }

    /// The server's capabilities. Null when it declared none.
    pub(crate) fn capabilities(&self) -> &'a Value {
        self.exchange
            .result()
            .map_or(&Value::Null, |result| &result["capabilities"])
    }

    /// The server's name and version. Null when it gave none.
    pub(crate) fn server_info(&self) -> &'a Value {
        let result = self.exchange.result().unwrap_or(&Value::Null);
        result
            .get("serverInfo")
            .unwrap_or(&result["_meta"][mcp::META_SERVER])
    }
}

impl<'a> Answer<'a> {
    pub(crate) fn read(era: Era, reply: Option<&'a Message>) -> Self {
        let Some(reply) = reply else {
            return Self::Missing;
        };
        let Some(result) = reply.result() else {
            let offered = reply
                .error()
                .map(|error| strings(&error["data"]["supported"]))
                .unwrap_or_default();
            return if offered.is_empty() {
                Self::Refused
            } else {
                Self::Offered(offered)
            };
        };
        let offered = match era {
            // The draft before the first revision, which clients still accept as that one.
            Era::Legacy if result["protocolVersion"] == "2024-10-07" => {
                vec![Revision::V2024_11_05.as_str()]
            }
            Era::Legacy => result["protocolVersion"].as_str().into_iter().collect(),
            Era::Modern => strings(&result["supportedVersions"]),
        };
        let newest = offered
            .iter()
            .filter_map(|version| version.parse::<Revision>().ok())
            .filter(|revision| revision.era() == era)
            .max();
        match newest {
            Some(revision) => Self::Agreed(revision),
            None if offered.is_empty() => Self::Shapeless,
            None => Self::Offered(offered),
        }
    }
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}

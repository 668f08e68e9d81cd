//! The two metadata documents that lead from a server to its login page, and how each was looked
//! for.

use std::fmt;

use serde_json::Value;
use url::Url;

use super::address;

/// What a walk along the chain found. It ends at the first link that does not hold.
#[derive(Debug, Default)]
pub(crate) struct Chain {
    /// The challenge's `resource_metadata`, if it had one.
    pub pointer: Option<Fetch>,
    /// The well-known places of the resource metadata (RFC 9728), tried when no pointer led to it.
    pub well_known: Vec<Fetch>,
    /// The authorization server: the first that the resource metadata lists, or without one, the
    /// server's own origin.
    pub issuer: Option<String>,
    /// The places of that issuer's metadata (RFC 8414).
    pub issuer_places: Vec<Fetch>,
    /// Whether the entry says where the authorization server is, so that the MCP server need not.
    pub is_from_entry: bool,
    /// The issuer's metadata with the entry's own endpoints in it, if the entry has any.
    pub amended: Option<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fetch {
    /// As the server wrote it, or as it was derived.
    pub address: String,
    pub outcome: FetchOutcome,
}

#[derive(Clone, Debug)]
pub(crate) enum FetchOutcome {
    Answered(Box<MetadataReply>),
    /// No HTTP answer came, for this reason.
    Failed(String),
    /// Not sent: this host needs `--allow-host`.
    NotAllowed(String),
    /// Not sent: no client could use the address.
    Unusable(Unusable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unusable {
    NotUrl,
    /// Plain `http`, on a host that is not loopback.
    ClearText,
    /// An address that means "this machine", named by a server that is elsewhere.
    Local,
}

#[derive(Clone, Debug)]
pub(crate) struct MetadataReply {
    pub status: u16,
    pub body: String,
    /// The body, if it is a JSON object. Otherwise null.
    pub json: Value,
    /// Where a redirect leads.
    pub location: Option<Url>,
}

/// A metadata document, and where it was found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Document<'a> {
    pub address: &'a str,
    pub json: &'a Value,
}

impl Chain {
    pub(crate) fn resource_places(&self) -> impl Iterator<Item = &Fetch> {
        self.pointer.iter().chain(&self.well_known)
    }

    pub(crate) fn resource_metadata(&self) -> Option<Document<'_>> {
        if let Some(document) = self.pointer.as_ref().and_then(Fetch::document) {
            return Some(document);
        }
        self.well_known
            .iter()
            .find_map(|fetch| fetch.document_with(Self::RESOURCE_FIELDS))
    }

    pub(crate) fn issuer_metadata(&self) -> Option<Document<'_>> {
        let mut places = self.issuer_places.iter();
        let published = places.find_map(|fetch| fetch.document_with(Self::ISSUER_FIELDS));
        let Some(json) = &self.amended else {
            return published;
        };
        let address = published.map_or("the entry", |published| published.address);
        Some(Document { address, json })
    }

    /// The challenge's pointer, if it was followed and led to no document.
    pub(crate) fn missed_pointer(&self) -> Option<&Fetch> {
        let pointer = self.pointer.as_ref()?;
        (pointer.was_sent() && pointer.document().is_none()).then_some(pointer)
    }

    /// The first authorization server of the resource metadata.
    pub(crate) fn listed_issuer(&self) -> Option<&str> {
        let listed = self.resource_metadata()?.list("authorization_servers")?;
        listed.first().copied()
    }

    /// Whether the issuer's metadata is where the SDKs look when they cannot use the resource's.
    pub(crate) fn has_issuer_at_origin_of(&self, server: &Url) -> bool {
        let issuer = self.issuer.as_deref().unwrap_or_default();
        self.issuer_metadata().is_some() && issuer.trim_end_matches('/') == address::origin(server)
    }

    /// Whether all that is known of the issuer is in the entry.
    pub(crate) fn is_unpublished(&self) -> bool {
        self.is_from_entry && self.issuer_places.is_empty()
    }

    /// The identifier that tokens for this server are issued for.
    pub(crate) fn resource(&self) -> Option<&str> {
        self.resource_metadata()?.text("resource")
    }

    /// Whether nothing at all says that the server uses OAuth.
    pub(crate) fn is_absent(&self) -> bool {
        !self.is_from_entry
            && self.pointer.is_none()
            && self.resource_metadata().is_none()
            && self.issuer_metadata().is_none()
    }

    /// One of these tells each document from the JSON that a catch-all route gives for any path.
    pub(crate) const RESOURCE_FIELDS: &[&str] = &["resource", "authorization_servers"];
    pub(crate) const ISSUER_FIELDS: &[&str] =
        &["issuer", "authorization_endpoint", "token_endpoint"];
}

impl FetchOutcome {
    pub(crate) fn reply(&self) -> Option<&MetadataReply> {
        if let Self::Answered(reply) = self {
            Some(reply)
        } else {
            None
        }
    }
}

impl Fetch {
    pub(crate) fn reply(&self) -> Option<&MetadataReply> {
        self.outcome.reply()
    }

    pub(crate) fn was_sent(&self) -> bool {
        matches!(
            self.outcome,
            FetchOutcome::Answered(_) | FetchOutcome::Failed(_)
        )
    }

    /// The JSON object of a successful answer.
    pub(crate) fn document(&self) -> Option<Document<'_>> {
        let reply = self
            .reply()
            .filter(|reply| (200..300).contains(&reply.status) && reply.json.is_object())?;
        Some(Document {
            address: &self.address,
            json: &reply.json,
        })
    }

    pub(crate) fn document_with(&self, any_of: &[&str]) -> Option<Document<'_>> {
        self.document().filter(|document| {
            any_of
                .iter()
                .any(|field| document.json.get(field).is_some())
        })
    }
}

impl<'a> Document<'a> {
    pub(crate) fn text(self, field: &str) -> Option<&'a str> {
        self.json[field].as_str().filter(|text| !text.is_empty())
    }

    /// `None` unless the field is a list.
    pub(crate) fn list(self, field: &str) -> Option<Vec<&'a str>> {
        let items = self.json[field].as_array()?;
        Some(items.iter().filter_map(Value::as_str).collect())
    }

    /// Whether the list in `field` has `item`. `None` if there is no list.
    pub(crate) fn lists(self, field: &str, item: &str) -> Option<bool> {
        Some(self.list(field)?.contains(&item))
    }

    /// One field, as a line of evidence.
    pub(crate) fn quote(self, field: &str) -> String {
        match self.json.get(field) {
            Some(value) => format!("{}: \"{field}\": {value}", self.address),
            None => format!("{}: no \"{field}\"", self.address),
        }
    }
}

impl fmt::Display for FetchOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answered(reply) => write!(f, "{reply}"),
            Self::Failed(reason) => f.write_str(reason),
            Self::NotAllowed(host) => write!(f, "not sent, since {host} is not an allowed host"),
            Self::Unusable(why) => write!(f, "not sent, since it {why}"),
        }
    }
}

impl fmt::Display for MetadataReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HTTP {}", self.status)?;
        match &self.location {
            Some(to) => write!(f, ", a redirect to {to}"),
            None if self.status >= 300 || self.json.is_object() => Ok(()),
            None if self.body.trim_start().starts_with('<') => f.write_str(", a web page"),
            None => f.write_str(", not a JSON object"),
        }
    }
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotUrl => "is not a complete http or https URL",
            Self::ClearText => "is plain http, where OAuth needs https",
            Self::Local => "is an address that only the server's own machine can use",
        })
    }
}

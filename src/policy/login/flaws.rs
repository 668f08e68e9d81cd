//! What some clients refuse in a chain along which a login could safely go. Whether the login is
//! made depends on who refuses.

use url::Url;

use crate::{
    evidence::oauth::{Chain, Document, DocumentKind, Fetch},
    mcp::{Sdks, shape::Breaches},
    policy::Situation,
    target::Flow,
};

#[derive(Debug)]
pub(crate) struct Flaw<'a> {
    pub kind: FlawKind<'a>,
    /// The SDKs that cannot log in because of it.
    pub stops: Sdks,
}

#[derive(Debug)]
pub(crate) enum FlawKind<'a> {
    Misshapen(Document<'a>, DocumentKind, Breaches),
    /// The resource metadata is not at this address, which the challenge gives.
    WrongPointer(&'a Fetch),
    /// This resource metadata lists no authorization server.
    NoIssuerListed(Document<'a>),
    /// This place, which clients try before that of the issuer's metadata, answers with neither
    /// that nor a refusal.
    InTheWay(&'a Fetch),
    /// The issuer's metadata names it otherwise than clients expect.
    IssuerSpelling {
        expected: &'a str,
        named: &'a str,
    },
    PkceUnlisted(Document<'a>),
    CodeGrantUnlisted(Document<'a>),
}

/// Whether the user's client is among those that `sdks` stand for. With no client, or one whose SDK
/// is not known, that takes both TypeScript SDKs, on which most clients are built.
pub(crate) fn fails_for_client(sdks: Sdks, situation: &Situation) -> bool {
    match situation.target.client {
        Some(client) if client.web.oauth.has_own_login => false,
        Some(client) if let Some(sdk) = client.behavior.sdk => sdks.contains(sdk),
        _ => sdks.includes(Sdks::TYPESCRIPT),
    }
}

/// For a chain with no broken link, in the order in which a client meets them.
pub(super) fn flaws<'a>(chain: &'a Chain, situation: &Situation) -> Vec<Flaw<'a>> {
    let Some(remote) = situation.target.remote() else {
        return Vec::new();
    };
    if chain.is_unpublished() {
        return Vec::new();
    }
    let mut flaws = of_resource(chain, &remote.url);
    let Some(metadata) = chain.issuer_metadata() else {
        return flaws;
    };
    flaws.extend(in_the_way(chain, metadata));
    let login = remote.login.as_ref();
    let is_machine = login.is_some_and(|login| matches!(login.flow, Flow::ClientCredentials));
    let kind = DocumentKind::of_issuer_place(metadata.address);
    if let Some(mut flaw) = misshapen(metadata, kind) {
        // RFC 8414 asks for no login page where only machines log in.
        if is_machine && metadata.json.get("authorization_endpoint").is_none() {
            flaw.stops = Sdks::NONE;
        }
        flaws.push(flaw);
    }
    flaws.extend(issuer_spelling(chain, metadata));
    if !is_machine {
        flaws.extend(unlisted(metadata));
    }
    flaws
}

fn of_resource<'a>(chain: &'a Chain, server: &Url) -> Vec<Flaw<'a>> {
    let mut flaws = Vec::new();
    if let Some(pointer) = chain.missed_pointer() {
        flaws.push(FlawKind::WrongPointer(pointer).stopping(Sdks::NONE));
    }
    let Some(metadata) = chain.resource_metadata() else {
        return flaws;
    };
    if let Some(mut flaw) = misshapen(metadata, DocumentKind::Resource) {
        // The SDKs discard the document, and look for the authorization server at the origin.
        if chain.is_from_entry || chain.has_issuer_at_origin_of(server) {
            flaw.stops = Sdks::NONE;
        }
        flaws.push(flaw);
    } else if chain.listed_issuer().is_none() {
        flaws.push(FlawKind::NoIssuerListed(metadata).stopping(Sdks::NONE));
    }
    flaws
}

fn misshapen(document: Document<'_>, kind: DocumentKind) -> Option<Flaw<'_>> {
    let breaches = kind.breaches(document.json);
    let refused_by = breaches.refused_by();
    (!breaches.is_empty())
        .then(|| FlawKind::Misshapen(document, kind, breaches).stopping(refused_by))
}

fn in_the_way<'a>(chain: &'a Chain, metadata: Document) -> Option<Flaw<'a>> {
    let places = chain.issuer_places.iter();
    let mut earlier = places.take_while(|fetch| fetch.address != metadata.address);
    earlier.find_map(|fetch| {
        let stops = match fetch.reply()?.status {
            200..300 => Sdks::TYPESCRIPT,
            502 => Sdks::TYPESCRIPT_1.and(Sdks::PYTHON),
            500.. => Sdks::TYPESCRIPT.and(Sdks::PYTHON),
            _ => return None,
        };
        Some(FlawKind::InTheWay(fetch).stopping(stops))
    })
}

/// A listed issuer that differs in any other way is a broken link.
fn issuer_spelling<'a>(chain: &'a Chain, metadata: Document<'a>) -> Option<Flaw<'a>> {
    let expected = chain.issuer.as_deref()?;
    let named = metadata.text("issuer").filter(|named| *named != expected)?;
    let stops = match chain.listed_issuer() {
        None if named.strip_suffix('/') == Some(expected) => return None,
        None => Sdks::TYPESCRIPT_2.and(Sdks::PYTHON),
        Some(_) if Url::parse(expected).is_ok_and(|url| url.path() == "/") => Sdks::PYTHON,
        Some(_) => Sdks::PYTHON.and(Sdks::RUST),
    };
    Some(FlawKind::IssuerSpelling { expected, named }.stopping(stops))
}

/// What the SDKs go on without, to see whether it works.
fn unlisted(metadata: Document<'_>) -> Vec<Flaw<'_>> {
    let mut flaws = Vec::new();
    if metadata
        .json
        .get("code_challenge_methods_supported")
        .is_none()
    {
        flaws.push(FlawKind::PkceUnlisted(metadata).stopping(Sdks::NONE));
    }
    if metadata.lists("grant_types_supported", "authorization_code") == Some(false) {
        flaws.push(FlawKind::CodeGrantUnlisted(metadata).stopping(Sdks::NONE));
    }
    flaws
}

impl<'a> FlawKind<'a> {
    fn stopping(self, stops: Sdks) -> Flaw<'a> {
        Flaw { kind: self, stops }
    }
}

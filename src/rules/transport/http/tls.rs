//! Certificates and the TLS handshake.

use super::failed::{HttpFailure, blame, use_url};
use crate::{
    base::wording,
    clients::TrustStore,
    evidence::http::{Certificate, ConnectionFault, Stage, TlsProblem, Trust},
    rules::{Finding, Findings, Severity, View},
    target::is_loopback,
};

const NODE: &str = "https://nodejs.org/api/cli.html#node_extra_ca_certsfile";
const PATH_VALIDATION: &str = "https://www.rfc-editor.org/rfc/rfc5280#section-6";
const TRUST_IT: &str = "set `NODE_EXTRA_CA_CERTS` to its PEM file where the client is started \
                        (`SSL_CERT_FILE` for a client that is not on Node), and give this check \
                        `--ca-cert FILE`";

/// Words in the names of authorities that re-sign other sites' certificates.
const INSPECTORS: &[&str] = &[
    "zscaler",
    "netskope",
    "fortinet",
    "fortigate",
    "palo alto",
    "blue coat",
    "umbrella",
    "forcepoint",
    "sophos",
    "gateway ca",
    "kaspersky",
    "eset ssl",
    "avast",
    "bitdefender",
    "mitm",
    "fiddler",
    "portswigger",
    "proxy",
    "inspect",
    "intercept",
    "decrypt",
    "firewall",
];
const PUBLIC_AUTHORITIES: &[&str] = &[
    "let's encrypt",
    "digicert",
    "sectigo",
    "globalsign",
    "godaddy",
    "google trust",
    "amazon",
    "zerossl",
    "entrust",
];

rules! {
    /// No authority that this machine trusts vouches for the server's certificate.
    ///
    /// It is self-signed, it comes from a private authority, or the server does not send the
    /// intermediate certificate. Clients say `fetch failed`, `SELF_SIGNED_CERT_IN_CHAIN` or
    /// `UNABLE_TO_VERIFY_LEAF_SIGNATURE`. Serve the full chain, or trust that one authority. Never
    /// switch certificate checks off.
    TLS_UNTRUSTED = "tls-untrusted", Transport, "The certificate is not trusted", NODE,
        owner: Server, rank: Symptom;

    /// A proxy, a firewall or an antivirus program opens the connection and signs a certificate of
    /// its own.
    ///
    /// The server is not at fault. Browsers work because the inspector's authority is in their
    /// store. Give it to the client too, or have the host exempted from inspection.
    TLS_INTERCEPTED = "tls-intercepted", Transport, "Something on the way re-signs the connection",
        NODE,
        owner: Proxy, rank: Symptom;

    /// A certificate in the chain has expired or is not valid yet, so every client refuses it.
    ///
    /// Renew it and reload the server. If the dates look right, this machine's clock is wrong.
    TLS_EXPIRED = "tls-expired", Transport, "The certificate is out of date", PATH_VALIDATION,
        owner: Server, rank: Symptom;

    /// The certificate does not list the URL's host among its subject alternative names.
    ///
    /// Use a name that it lists, or issue it again with this one. The common name does not count.
    TLS_NAME_MISMATCH = "tls-name-mismatch", Transport, "The certificate is for another name",
        "https://www.rfc-editor.org/rfc/rfc9525",
        owner: Server, rank: Symptom;

    /// The TLS handshake failed for a reason other than trust in the certificate.
    ///
    /// The server has no certificate for this name, offers nothing newer than TLS 1.1, or demands a
    /// client certificate; or a firewall cuts the connection when it sees the name.
    TLS_HANDSHAKE = "tls-handshake", Transport, "The TLS handshake failed",
        "https://www.rfc-editor.org/rfc/rfc8446#section-6",
        owner: Server, rank: Symptom;

    /// The system trusts the certificate's authority, but Node's own list does not have it.
    ///
    /// So `curl` and the browser work, while a client or a bridge that runs on Node says
    /// `fetch failed`. Set `NODE_EXTRA_CA_CERTS`, or `NODE_USE_SYSTEM_CA=1` on a recent Node, where
    /// the client is started.
    TLS_UNTRUSTED_BY_NODE = "tls-untrusted-by-node", Transport,
        "The system trusts the certificate, and Node does not",
        NODE,
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        let (problem, chain): (&TlsProblem, &[Certificate]) = match failed.fault() {
            Some(ConnectionFault::Tls { problem, chain }) => (problem, chain),
            Some(ConnectionFault::TimedOut(Stage::Tls)) => (&TlsProblem::Closed, &[]),
            _ if failed.page_wants_client_certificate() => {
                (&TlsProblem::WantsClientCertificate, &[])
            }
            _ => return None,
        };
        let finding = explain(failed, problem, chain).evidence_lines(failed.lines());
        Some(finding.evidence_lines(describe(chain)))
    });
    found.extend(trusted_by_system_only(view));
}

fn explain(failed: &HttpFailure, problem: &TlsProblem, chain: &[Certificate]) -> Finding {
    let host = failed.host();
    match (problem, chain.first()) {
        (TlsProblem::Untrusted, Some(own)) => untrusted(failed, own, chain),
        (TlsProblem::WrongName, Some(own)) => wrong_name(failed, own),
        (TlsProblem::Expired, _) => TLS_EXPIRED
            .error(format!(
                "the certificate of `{host}`, or one in its chain, has expired"
            ))
            .fix(
                "Renew the certificate and reload the server. If its dates look right, set this \
                 machine's clock",
            ),
        (TlsProblem::NotYetValid, _) => TLS_EXPIRED
            .error(format!("the certificate of `{host}` is not valid yet"))
            .fix("Set the clock of this machine, or of the one that issued the certificate"),
        _ => failed_handshake(failed, problem, chain),
    }
}

fn failed_handshake(failed: &HttpFailure, problem: &TlsProblem, chain: &[Certificate]) -> Finding {
    let host = failed.host();
    let (what, fix) = match problem {
        TlsProblem::WantsClientCertificate => (
            "demands a client certificate (mutual TLS)",
            "Connect through a local proxy that holds the certificate, or exempt the MCP path: \
             few clients can send one"
                .to_owned(),
        ),
        TlsProblem::Other(_) if !chain.is_empty() => (
            "has a certificate that cannot be used for a server",
            "Issue an X.509 v3 certificate with a `subjectAltName`, the `serverAuth` usage, and \
             `CA:FALSE`"
                .to_owned(),
        ),
        TlsProblem::Other(_) => (
            "refused the TLS handshake",
            format!("Give the server a certificate for `{host}`, and let it offer TLS 1.2 or 1.3"),
        ),
        _ => (
            "accepts the connection, and does not finish the TLS handshake",
            "Check that this port serves TLS (if not, write `http://`), and that no firewall cuts \
             the connection"
                .to_owned(),
        ),
    };
    TLS_HANDSHAKE
        .error(format!("`{}` {what}", failed.authority()))
        .fix(fix)
}

fn untrusted(failed: &HttpFailure, own: &Certificate, chain: &[Certificate]) -> Finding {
    let host = failed.host();
    let authority = chain.last().map_or(&own.issuer, |top| &top.issuer);
    let is_proxied = failed
        .trace
        .failure
        .is_some_and(|failure| failure.proxy.is_some());
    if own.is_self_signed() {
        TLS_UNTRUSTED
            .error(format!(
                "the certificate of `{host}` is self-signed, so no client trusts it"
            ))
            .fix(format!("If it is your own certificate, {TRUST_IT}"))
    } else if is_issued_by(chain, INSPECTORS) && (is_proxied || !is_loopback(failed.url)) {
        TLS_INTERCEPTED
            .error(format!(
                "the connection to `{host}` is intercepted, and signed again by `{authority}`"
            ))
            .fix(format!(
                "Get that authority's certificate from whoever runs your network, {TRUST_IT}"
            ))
    } else if chain.len() == 1 && is_issued_by(chain, PUBLIC_AUTHORITIES) {
        TLS_UNTRUSTED
            .error(format!(
                "`{host}` does not send the intermediate certificate that links its own to a \
                 trusted authority"
            ))
            .fix(
                "Have the server send the full chain (`fullchain.pem`, not `cert.pem`). Browsers \
                 fetch it; clients do not",
            )
    } else {
        let mut finding = TLS_UNTRUSTED.error(format!(
            "the certificate of `{host}` comes from `{authority}`, which this machine does not \
             trust"
        ));
        if is_proxied {
            finding = finding.evidence(
                "if that is not the server's own authority, the proxy intercepts TLS and signs \
                 with it",
            );
        }
        finding.fix(format!(
            "If that is your organisation's authority, {TRUST_IT}"
        ))
    }
}

/// Whether the name of any issuer in `chain` has one of `words` in it.
fn is_issued_by(chain: &[Certificate], words: &[&str]) -> bool {
    chain.iter().any(|certificate| {
        let issuer = certificate.issuer.to_lowercase();
        words.iter().any(|word| issuer.contains(word))
    })
}

fn wrong_name(failed: &HttpFailure, own: &Certificate) -> Finding {
    let host = failed.host();
    let reissue = format!("issue the certificate again with `{host}` in its `subjectAltName`");
    if own.names.is_empty() {
        return TLS_NAME_MISMATCH
            .error("the certificate lists no host name at all")
            .fix(format!("A common name is not enough: {reissue}"));
    }
    let names = wording::list(own.names.iter().map(|name| format!("`{name}`")));
    let finding =
        TLS_NAME_MISMATCH.error(format!("the certificate is for {names}, not for `{host}`"));
    if is_loopback(failed.url) {
        for name in &own.names {
            let mut url = failed.given_url().clone();
            if url.set_host(Some(name)).is_ok() && is_loopback(&url) {
                return finding
                    .fix(format!("Write `{name}` in the URL"))
                    .change(use_url(url));
            }
        }
    }
    finding.fix(format!("Put a name that it lists in the URL, or {reissue}"))
}

fn trusted_by_system_only(view: &View) -> Option<Finding> {
    let tls = view
        .connection()?
        .tls
        .as_ref()
        .filter(|tls| tls.trust == Trust::System)?;
    let severity = match view.target.client.map(|client| client.trust) {
        Some(TrustStore::System) => return None,
        Some(TrustStore::Node) => Severity::Error,
        Some(TrustStore::BundledNode) | None => Severity::Warning,
    };
    let authority = &tls.chain.last()?.issuer;
    let message = format!(
        "the system trusts `{authority}`, but clients that run on Node do not use the system's \
         store"
    );
    let fix = "Set `NODE_EXTRA_CA_CERTS` to that authority's PEM file where the client is started";
    Some(
        TLS_UNTRUSTED_BY_NODE
            .finding(severity, message)
            .evidence_lines(describe(&tls.chain))
            .fix(fix),
    )
}

fn describe(chain: &[Certificate]) -> impl Iterator<Item = String> {
    chain
        .iter()
        .take(4)
        .map(|certificate| match certificate.names.as_slice() {
            [] => format!("certificate: {certificate}"),
            names => format!("certificate: {certificate}, for {}", wording::list(names)),
        })
}

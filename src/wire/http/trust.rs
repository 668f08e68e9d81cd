//! Certificate checks that say who vouched for a chain, and keep a chain that nobody did.

use std::{
    net::IpAddr,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, OnceLock},
};

use rustls::{
    CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use x509_parser::{extensions::GeneralName, parse_x509_certificate, time::ASN1Time};

use crate::{
    base::{Host, files, limits::CERTIFICATES_BYTES},
    evidence::http::{Certificate, Trust},
    target::Route,
};

static PUBLIC: LazyLock<Store> = LazyLock::new(|| Store {
    roots: RootCertStore {
        roots: webpki_roots::TLS_SERVER_ROOTS.to_vec(),
    },
    certificates: Vec::new(),
});
static SYSTEM: LazyLock<Store> =
    LazyLock::new(|| Store::new(rustls_native_certs::load_native_certs().certs));

/// Every set of authorities that a client might use. Each is loaded only if those before it reject
/// a chain.
#[derive(Debug)]
pub(crate) struct Stores {
    given: Store,
    node_file: Option<PathBuf>,
    node_extra: OnceLock<Store>,
}

#[derive(Debug)]
struct Store {
    roots: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

/// The verifier of one handshake.
#[derive(Debug)]
pub(crate) struct Verifier {
    pub stores: Arc<Stores>,
    pub algorithms: WebPkiSupportedAlgorithms,
    pub chain: OnceLock<Vec<Certificate>>,
    pub trust: OnceLock<Trust>,
}

/// The certificates of a PEM file.
pub(crate) fn read_certificates(
    file: &Path,
) -> Result<Vec<CertificateDer<'static>>, rustls::pki_types::pem::Error> {
    let pem =
        files::read_at_most(file, CERTIFICATES_BYTES).map_err(rustls::pki_types::pem::Error::Io)?;
    CertificateDer::pem_slice_iter(&pem).collect()
}

impl Stores {
    pub(crate) fn new(route: &Route, host: &Host) -> Self {
        let given = Store::new(
            route
                .authorities
                .iter()
                .flat_map(|file| file.certificates.clone())
                .collect(),
        );
        let node_file = host
            .env
            .get("NODE_EXTRA_CA_CERTS")
            .map(|file| host.cwd.join(file));
        Self {
            given,
            node_file,
            node_extra: OnceLock::new(),
        }
    }

    fn get(&self, trust: Trust) -> &Store {
        match trust {
            Trust::Public => &PUBLIC,
            Trust::NodeExtra => self
                .node_extra
                .get_or_init(|| Store::new(self.read_node_file())),
            Trust::Given => &self.given,
            Trust::System => &SYSTEM,
        }
    }

    fn read_node_file(&self) -> Vec<CertificateDer<'static>> {
        match &self.node_file {
            Some(file) => read_certificates(file).unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

impl Store {
    fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        Self {
            roots,
            certificates,
        }
    }
}

impl Verifier {
    /// The certificates that the server has shown, if the handshake came so far.
    pub(crate) fn seen_chain(&self) -> Vec<Certificate> {
        self.chain.get().cloned().unwrap_or_default()
    }

    fn vouch(
        &self,
        own: &CertificateDer,
        others: &[CertificateDer],
        now: UnixTime,
    ) -> Result<Trust, Error> {
        let parsed = ParsedCertificate::try_from(own)?;
        let own_facts = describe(own).ok_or(CertificateError::BadEncoding)?;
        let second = i64::try_from(now.as_secs()).unwrap_or(i64::MAX);
        if second > own_facts.not_after.as_second() {
            return Err(CertificateError::Expired.into());
        } else if second < own_facts.not_before.as_second() {
            return Err(CertificateError::NotValidYet.into());
        }
        let mut rejection = CertificateError::UnknownIssuer.into();
        for trust in [Trust::Public, Trust::NodeExtra, Trust::Given, Trust::System] {
            let store = self.stores.get(trust);
            // `openssl req -x509` marks a self-signed certificate as an authority. webpki refuses
            // that on a server, but OpenSSL, and so Node, Python and curl, accept it if it is
            // itself trusted.
            if own_facts.is_self_signed() && store.certificates.contains(own) {
                return Ok(trust);
            }
            match verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &store.roots,
                others,
                now,
                self.algorithms.all,
            ) {
                Ok(()) => return Ok(trust),
                Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {}
                Err(_) if own_facts.is_self_signed() => {}
                Err(error) => rejection = error,
            }
        }
        Err(rejection)
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        others: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.chain.get_or_init(|| {
            std::iter::once(own)
                .chain(others)
                .filter_map(describe)
                .collect()
        });
        let trust = self.vouch(own, others, now)?;
        verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
        self.trust.get_or_init(|| trust);
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn describe(der: &CertificateDer) -> Option<Certificate> {
    let (_, certificate) = parse_x509_certificate(der).ok()?;
    let alternatives = certificate.subject_alternative_name().ok().flatten();
    let names = alternatives
        .iter()
        .flat_map(|extension| &extension.value.general_names)
        .filter_map(host_name);
    Some(Certificate {
        subject: certificate.subject().to_string(),
        issuer: certificate.issuer().to_string(),
        names: names.collect(),
        not_before: timestamp(certificate.validity().not_before),
        not_after: timestamp(certificate.validity().not_after),
    })
}

fn host_name(name: &GeneralName) -> Option<String> {
    match *name {
        GeneralName::DNSName(name) => Some(name.to_owned()),
        GeneralName::IPAddress(bytes) => Some(ip_address(bytes)?.to_string()),
        _ => None,
    }
}

fn ip_address(bytes: &[u8]) -> Option<IpAddr> {
    if let Ok(v4) = <[u8; 4]>::try_from(bytes) {
        return Some(v4.into());
    }
    <[u8; 16]>::try_from(bytes).ok().map(IpAddr::from)
}

/// "Never expires" is written as the last second of 9999, which is past the last timestamp.
fn timestamp(time: ASN1Time) -> jiff::Timestamp {
    jiff::Timestamp::from_second(time.timestamp()).unwrap_or(jiff::Timestamp::MAX)
}

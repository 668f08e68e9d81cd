//! Certificates, and the wrong one of http and https.

use rcgen::{CertificateParams, date_time_ymd};

use super::{mock::Identity, *};

fn params(names: &[&str]) -> CertificateParams {
    CertificateParams::new(names.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap()
}

fn check_trusting(identity: &Identity) -> Outcome {
    let sandbox = Sandbox::new();
    let mock = Mock::start_tls(identity, mcp);
    sandbox.check(&[
        "--ca-cert",
        &sandbox.write("ca.pem", &identity.authority_pem),
        &mock.url("/mcp"),
    ])
}

#[test]
fn a_private_authority_is_trusted_only_when_given() {
    for (identity, words) in [
        (Identity::local(), "Mock CA"),
        (Identity::self_signed(), "self-signed"),
    ] {
        let mock = Mock::start_tls(&identity, mcp);
        check_at(&mock, "/mcp", &[])
            .assert_cause("tls-untrusted")
            .assert_says(words);
        assert!(mock.asked().is_empty());
        check_trusting(&identity).assert_clean();
    }
}

#[test]
fn another_authority_of_the_same_name_is_not_trusted() {
    for make in [Identity::local, Identity::self_signed] {
        let mut impostor = make();
        impostor.authority_pem = make().authority_pem;
        check_trusting(&impostor).assert_cause("tls-untrusted");
    }
}

#[test]
fn a_missing_intermediate_is_told_from_a_private_authority() {
    let mock = Mock::start_tls(
        &Identity::issued("Let's Encrypt R11", params(&["127.0.0.1"])),
        mcp,
    );
    check_at(&mock, "/mcp", &[])
        .assert_cause("tls-untrusted")
        .assert_says("full chain");
}

#[test]
fn dates_are_checked_and_shown() {
    for (from, to, words) in [(2020, 2021, "2021-03-04"), (2990, 2991, "not valid yet")] {
        let mut dated = params(&["127.0.0.1"]);
        dated.not_before = date_time_ymd(from, 3, 4);
        dated.not_after = date_time_ymd(to, 3, 4);
        check_trusting(&Identity::issued("Mock CA", dated))
            .assert_cause("tls-expired")
            .assert_says(words);
    }
}

#[test]
fn names_are_checked_and_shown() {
    let named = |names| check_trusting(&Identity::issued("Mock CA", params(names)));
    named(&["*.corp.test"])
        .assert_cause("tls-name-mismatch")
        .assert_says("*.corp.test");
    named(&[])
        .assert_cause("tls-name-mismatch")
        .assert_says("subjectAltName");
    named(&["localhost"])
        .assert_cause("tls-name-mismatch")
        .assert_proven("tls-name-mismatch");
}

#[test]
fn a_certificate_for_clients_cannot_serve() {
    let mut for_clients = params(&["127.0.0.1"]);
    for_clients.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ClientAuth];
    check_trusting(&Identity::issued("Mock CA", for_clients))
        .assert_cause("tls-handshake")
        .assert_says("serverAuth");
}

#[test]
fn the_system_trusts_what_node_does_not() {
    let identity = Identity::local();
    let sandbox = Sandbox::new();
    let mock = Mock::start_tls(&identity, mcp);
    let file = sandbox.write("ca.pem", &identity.authority_pem);
    let url = mock.url("/mcp");
    let sandbox = sandbox.with_env("SSL_CERT_FILE", &file);
    assert_eq!(
        sandbox.check(&[&url]).assert_verdict("connected").codes(),
        ["tls-untrusted-by-node"]
    );
    sandbox
        .check(&["--client", "gemini-cli", &url])
        .assert_cause("tls-untrusted-by-node");
    sandbox.check(&["--client", "codex", &url]).assert_clean();
    sandbox
        .with_env("NODE_EXTRA_CA_CERTS", &file)
        .check(&[&url])
        .assert_clean();
}

#[test]
fn the_wrong_scheme_either_way() {
    let plain = Mock::start(mcp);
    let outcome = Sandbox::new().check(&[plain.url("/mcp").replace("http:", "https:")]);
    outcome
        .assert_cause("scheme-mismatch")
        .assert_proven("scheme-mismatch");
    let encrypted = Mock::start_tls(&Identity::local(), mcp);
    let outcome = Sandbox::new().check(&[encrypted.url("/mcp").replace("https:", "http:")]);
    outcome
        .assert_cause("scheme-mismatch")
        .assert_says(&encrypted.url("/mcp"));
}

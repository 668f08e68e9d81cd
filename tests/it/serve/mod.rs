//! The echo server, over both transports and with each fault.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use crate::support::{BINARY, Outcome, Sandbox};

fn check_stdio(flags: &[&str], serve: &[&str]) -> Outcome {
    Sandbox::new().check(&[flags, &["--", BINARY, "serve"], serve].concat())
}

#[test]
fn it_is_accepted_in_each_era_over_both_transports() {
    for era in ["dual", "legacy", "modern"] {
        let sandbox = Sandbox::new();
        let server = sandbox.serve(&["--era", era]);
        for outcome in [
            check_stdio(&["--echo"], &["--era", era]),
            sandbox.check(&["--echo", "echo", &server.url]),
        ] {
            outcome.assert_clean().assert_verdict("accepted");
            assert_eq!(outcome.server()["protocol"]["era"], era);
            assert!(
                outcome.codes().iter().all(|code| *code == "modern-only"),
                "{outcome}"
            );
        }
    }
}

#[test]
fn each_fault_is_diagnosed() {
    check_stdio(&[], &["--fault", "stdout-noise"])
        .assert_cause("stdout-noise")
        .assert_proven("stdout-noise");
    check_stdio(&[], &["--fault", "bad-schema"]).assert_cause("schema-invalid");
    check_stdio(&[], &["--fault", "crash"])
        .assert_cause("env-missing")
        .assert_says("ECHO_LANGUAGE");
    check_stdio(&[], &["--fault", "no-flush"]).assert_cause("stdout-unflushed");
}

#[test]
fn the_variables_that_the_faults_name_fix_them() {
    check_stdio(&["--env", "ECHO_QUIET=1"], &["--fault", "stdout-noise"]).assert_clean();
    check_stdio(&["--env", "ECHO_LANGUAGE=en"], &["--fault", "crash"]).assert_clean();
}

#[test]
fn it_refuses_a_foreign_host_or_origin() {
    let server = Sandbox::new().serve(&[]);
    let address = server.url.split('/').nth(2).unwrap();
    let status = |headers: &str| {
        let mut stream = TcpStream::connect(address).unwrap();
        write!(
            stream,
            "POST /mcp HTTP/1.1\r\n{headers}\r\nContent-Length: 0\r\n\r\n"
        )
        .unwrap();
        let mut start = [0; 12];
        stream.read_exact(&mut start).unwrap();
        String::from_utf8_lossy(&start[9..]).into_owned()
    };
    assert_eq!(status("Host: elsewhere.test"), "403");
    assert_eq!(
        status(&format!(
            "Host: {address}\r\nOrigin: https://elsewhere.test"
        )),
        "403"
    );
    assert_eq!(
        status(&format!("Host: {address}\r\nOrigin: http://localhost:5173")),
        "406"
    );
}

#[test]
fn bad_options_name_their_cause() {
    let sandbox = Sandbox::new();
    let taken = sandbox.serve(&[]);
    let port = taken.url.split([':', '/']).nth(4).unwrap();
    for (args, says) in [
        (&["--http", "0", "--fault", "no-flush"][..], "--http"),
        (&["--http", port], "cannot listen on port"),
    ] {
        let outcome = sandbox.run(&[&["serve"], args].concat());
        assert!(
            outcome.status == 2 && outcome.stderr.contains(says),
            "{outcome}"
        );
    }
}

#[test]
fn it_conforms_in_every_revision_over_both_transports() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    for target in [
        &["--", BINARY, "serve"][..],
        &["--yes", "--ignore", "spec-authenticated", &server.url],
    ] {
        sandbox
            .run(&[&["conform", "--format", "json"], target].concat())
            .assert_clean();
    }
}

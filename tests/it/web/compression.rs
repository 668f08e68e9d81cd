//! Compressed responses.

use std::io::Write;

use flate2::{
    Compression,
    write::{DeflateEncoder, GzEncoder, ZlibEncoder},
};

use super::{mock::hold, *};

type Encode = fn(&[u8]) -> Vec<u8>;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn raw_deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One uncompressed block of at most 64 KiB, and the empty block that ends a stream.
fn brotli(bytes: &[u8]) -> Vec<u8> {
    let header = (u32::try_from(bytes.len() - 1).unwrap() << 4) | (1 << 20);
    [&header.to_le_bytes()[..3], bytes, &[3]].concat()
}

fn encoded(asked: &Asked, label: &str, encode: Encode) -> Reply {
    match answer(&asked.json) {
        Some(reply) if asked.header("origin").is_none() => {
            let body = encode(reply.to_string().as_bytes());
            Reply::bytes(200, "application/json", body).header("Content-Encoding", label)
        }
        _ => mcp(asked),
    }
}

fn accepts_gzip(asked: &Asked) -> bool {
    asked.header("accept-encoding").unwrap().contains("gzip")
}

#[test]
fn what_clients_inflate_is_read() {
    let cases: [(&str, Encode); 5] = [
        ("gzip", gzip),
        ("GZIP", |bytes| [gzip(bytes), b"\n".to_vec()].concat()),
        ("deflate", zlib),
        ("deflate", raw_deflate),
        ("utf-8", <[u8]>::to_vec),
    ];
    for (label, encode) in cases {
        check(&["--echo"], move |asked| encoded(asked, label, encode))
            .assert_verdict("accepted")
            .assert_clean();
    }
}

#[test]
fn a_forced_encoding_fails_only_a_client_that_cannot_read_it() {
    let mock = Mock::start(|asked| encoded(asked, "br", brotli));
    let outcome = check_at(&mock, "/mcp", &["--echo"]);
    outcome.assert_verdict("accepted").assert_says("Codex");
    assert_eq!(outcome.codes(), ["compression-forced"]);
    check_at(&mock, "/mcp", &["--client", "codex"]).assert_cause("compression-forced");
    check_at(&mock, "/mcp", &["--client", "opencode"]).assert_clean();
    check(&[], |asked| encoded(asked, "zstd", <[u8]>::to_vec)).assert_cause("compression-forced");
}

#[test]
fn only_node_reads_a_body_that_is_compressed_twice() {
    let mock = Mock::start(|asked| encoded(asked, "deflate, gzip", |bytes| gzip(&zlib(bytes))));
    check_at(&mock, "/mcp", &["--client", "opencode"]).assert_cause("compression-forced");
    check_at(&mock, "/mcp", &["--client", "gemini-cli"]).assert_verdict("connected");
}

#[test]
fn a_false_label_fails_the_clients_that_ask_for_compression() {
    let mock = Mock::start(|asked| {
        if accepts_gzip(asked) {
            encoded(asked, "gzip", <[u8]>::to_vec)
        } else {
            mcp(asked)
        }
    });
    check_at(&mock, "/mcp", &["--client", "gemini-cli"])
        .assert_cause("content-encoding-mismatch")
        .assert_proven("content-encoding-mismatch");
    check_at(&mock, "/mcp", &["--client", "claude-code"]).assert_clean();
}

#[test]
fn gzip_without_its_label() {
    check(&[], |asked| encoded(asked, "identity", gzip)).assert_cause("content-encoding-mismatch");
    check(&[], |asked| {
        encoded(asked, "gzip", |bytes| gzip(&gzip(bytes)))
    })
    .assert_cause("content-encoding-mismatch");
}

#[test]
fn a_compressor_must_flush_each_event() {
    let check_stream = |flushes: bool| {
        check(&["--timeout", "2"], move |asked| {
            match answer(&asked.json) {
                Some(reply) if accepts_gzip(asked) && asked.header("origin").is_none() => {
                    Reply::stream(move |out| {
                        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
                        write!(encoder, "data: {reply}\n\n")?;
                        if flushes {
                            encoder.flush()?;
                        }
                        out.write_all(encoder.get_ref())?;
                        hold(out)
                    })
                    .header("Content-Encoding", "gzip")
                }
                _ => mcp(asked),
            }
        })
    };
    check_stream(true).assert_clean();
    check_stream(false)
        .assert_cause("stream-buffered")
        .assert_proven("stream-buffered");
}

#[test]
fn a_bomb_meets_the_limit_on_a_message() {
    let mebibyte = gzip(&vec![b' '; 1 << 20]);
    let bomb = gzip(&mebibyte.repeat(4096));
    check(&[], move |_| {
        Reply::bytes(200, "application/json", bomb.clone()).header("Content-Encoding", "gzip, gzip")
    })
    .assert_cause("limit-exceeded");
}

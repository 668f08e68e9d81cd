//! Compressed responses.

use std::io::Write;

use flate2::{
    Compression,
    write::{DeflateEncoder, GzEncoder, ZlibEncoder},
};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::{mock::hold, *};

type Encode = fn(&[u8]) -> Vec<u8>;

const FINE: &str = "connected";
const FORCED: &str = "compression-forced";
const MISMATCH: &str = "content-encoding-mismatch";
/// The header of a frame with a window of 1 MiB.
const ZSTD_START: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x50];

/// In two frames.
fn zstd(bytes: &[u8]) -> Vec<u8> {
    let frame = |part: &[u8]| compress_to_vec(part, CompressionLevel::Fastest);
    [frame(&bytes[..5]), frame(&bytes[5..])].concat()
}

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
        ("gzip", |bytes| [gzip(bytes), b"\n".to_vec()].concat()),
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
}

/// The verdicts of Claude Code, Codex, Gemini CLI and OpenCode. A failure is given by its cause.
#[track_caller]
fn assert_by_client(label: &'static str, encode: Encode, expected: [&str; 4]) {
    let mock = Mock::start(move |asked| encoded(asked, label, encode));
    let clients = ["claude-code", "codex", "gemini-cli", "opencode"];
    for (client, expected) in clients.into_iter().zip(expected) {
        let outcome = check_at(&mock, "/mcp", &["--client", client]);
        if expected == FINE {
            outcome.assert_verdict(FINE);
        } else {
            outcome.assert_cause(expected);
        }
    }
}

#[test]
fn each_client_reads_its_own_encodings() {
    assert_by_client("zstd", zstd, [FINE, FINE, FORCED, FINE]);
    assert_by_client("GZIP", gzip, [FINE, FORCED, FINE, FINE]);
}

#[test]
fn a_false_label_is_harmless_to_a_client_that_does_not_know_it() {
    assert_by_client("br", <[u8]>::to_vec, [MISMATCH, FINE, MISMATCH, MISMATCH]);
    assert_by_client("zstd", <[u8]>::to_vec, [MISMATCH, MISMATCH, FINE, MISMATCH]);
}

#[test]
fn some_clients_need_the_end_of_gzip() {
    let cut = |bytes: &[u8]| gzip(bytes).split_last_chunk::<8>().unwrap().0.to_vec();
    assert_by_client("gzip", cut, [FINE, MISMATCH, FINE, MISMATCH]);
    let padded = |bytes: &[u8]| [gzip(bytes), b"\n".to_vec()].concat();
    assert_by_client("gzip", padded, [FINE; 4]);
}

#[test]
fn copilot_cli_needs_the_zlib_header_of_deflate() {
    let check = |encode: Encode, client| {
        let mock = Mock::start(move |asked| encoded(asked, "deflate", encode));
        check_at(&mock, "/mcp", &["--client", client])
    };
    check(raw_deflate, "copilot-cli")
        .assert_cause(MISMATCH)
        .assert_says("no zlib header");
    check(zlib, "copilot-cli").assert_verdict(FINE);
    check(raw_deflate, "gemini-cli").assert_verdict(FINE);
}

#[test]
fn zstd_is_read_before_its_frame_ends() {
    let outcome = check(&["--echo"], |asked| match answer(&asked.json) {
        Some(reply) if asked.header("origin").is_none() => Reply::stream(move |out| {
            let event = format!("data: {reply}\n\n");
            let blocks = event
                .as_bytes()
                .chunks(40)
                .flat_map(|part| [&(part.len() << 3).to_le_bytes()[..3], part].concat());
            for byte in ZSTD_START.into_iter().chain(blocks) {
                out.write_all(&[byte])?;
            }
            hold(out)
        })
        .header("Content-Encoding", "zstd"),
        _ => mcp(asked),
    });
    outcome.assert_verdict("accepted");
}

#[test]
fn a_zstd_bomb_meets_the_limit_on_a_message() {
    // Each block stands for 128 KiB of spaces.
    let bomb = [&ZSTD_START[..], &[2, 0, 0x10, b' '].repeat(100_000)].concat();
    check(&[], move |_| {
        Reply::bytes(200, "application/json", bomb.clone()).header("Content-Encoding", "zstd")
    })
    .assert_cause("limit-exceeded");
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

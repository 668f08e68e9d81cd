//! What must hold of each parser, whatever its input. Each function panics if it does not.
//!
//! `cargo test` calls them on seeded damage to the files in `tests/it/robustness/seeds/`, and each
//! is a target in `fuzz/`. They are built only for those two, and are no part of the public
//! interface.

#![allow(clippy::unwrap_used, reason = "a panic is how a property fails")]

mod rewriting;
mod scripted_run;
mod sources;
#[cfg(test)]
mod tests;

use std::{path::Path, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use clap::ValueEnum;
use http::{HeaderMap, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub use self::{
    rewriting::{bulk, undo},
    sources::{archive, package},
};
use crate::{
    base::{Host, Location},
    clients::PROFILES,
    config::Selection,
    diagnosis::Diagnosis,
    engine,
    evidence::{
        Event, Exit, Transport, Wait,
        oauth::{Challenge, Claims},
    },
    mcp::{Operation, step::template},
    policy::{Mode, Options},
    recording::{self, Starts},
    redact::Redactor,
    report::{Format, Report, ReportContext, Warnings, text::render_place},
    rules::Investigation,
    schema::{self, Fit},
    target::{Endpoint, Launch, Remote, Target},
    testfile,
    wire::{framer::Framer, http::BodyDecoder},
};

/// Stdout gives the same events however it is cut, and each message is what a plain JSON parser
/// reads.
pub fn stdio(input: &[u8]) {
    let events = framed([input]);
    assert_eq!(
        format!("{:?}", framed(input.chunks(input.len() % 7 + 1))),
        format!("{events:?}")
    );
    for event in events {
        let Event::Received(message) = event else {
            continue;
        };
        let Ok(plain) = serde_json::from_str::<Value>(message.text()) else {
            continue;
        };
        let mut json = message.json().clone();
        if !message.tools().is_empty() {
            json["result"]["tools"] = message
                .tools()
                .iter()
                .map(|tool| tool.json().clone())
                .collect();
        }
        assert_eq!(json, plain);
    }
}

/// An HTTP body, as JSON or as server-sent events, gives the same events however it is cut.
pub fn body(input: &[u8]) {
    for is_stream in [false, true] {
        let cut = decoded(input.chunks(input.len() % 7 + 1), is_stream);
        assert_eq!(
            format!("{cut:?}"),
            format!("{:?}", decoded([input], is_stream))
        );
    }
}

/// Any text can be a `WWW-Authenticate` header or a token, and survives being quoted in one.
pub fn challenge(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    read_challenge(input);
    let quoted = text.replace('\\', "\\\\").replace('"', "\\\"");
    let header = format!("Basic realm=\"{quoted}\", Bearer scope=\"x{quoted}\"");
    if let Some(challenge) = read_challenge(header.as_bytes()) {
        assert_eq!(challenge.param("scope"), Some(&*format!("x{text}")));
    }
    Claims::read(&text);
    let payload = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(input);
    let claims = Claims::read(&format!("e30.{payload}.")).map(|claims| claims.describe());
    assert_eq!(
        claims.is_some(),
        serde_json::from_slice::<Value>(input).is_ok_and(|json| json.is_object())
    );
}

fn read_challenge(header: &[u8]) -> Option<Challenge> {
    let value = HeaderValue::from_bytes(header).ok()?;
    let headers = HeaderMap::from_iter([(http::header::WWW_AUTHENTICATE, value)]);
    Challenge::read(&headers, "www-authenticate")
}

/// Any text can be a client's config: it is read, expanded, judged, edited by each fix and
/// reported.
pub fn config(input: &[u8]) {
    if names_a_file(input) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config"), input).unwrap();
    let host = host_in(folder.path());
    for client in [None, Some(PROFILES[input.len() % PROFILES.len()])] {
        let selection = Selection {
            files: vec!["config".into()],
            client,
            ..Selection::default()
        };
        let servers = engine::load(&selection, &host, &Options::default()).unwrap();
        for server in &servers {
            let changes = Diagnosis::new(server)
                .findings
                .into_iter()
                .filter_map(|finding| finding.fix?.change);
            for change in changes {
                Diagnosis::new(&engine::trial::prepare(server, &change));
            }
        }
        report(&servers);
    }
}

/// Any text is refused at a place in it, or is a test file in which each step can be filled in.
pub fn test_file(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let host = Host {
        cwd: std::env::temp_dir(),
        env: ["PUPPET", "PORT", "MCPTRIAGE", "NOTES_PASS"]
            .map(|name| (name.to_owned(), "1".to_owned()))
            .into(),
        ..Host::default()
    };
    let everything = testfile::Selection {
        only: &[],
        has_other_server: false,
    };
    match testfile::parse("tests.yaml".as_ref(), text.into(), &host, &everything) {
        Ok(file) => {
            assert!(file.tests.iter().all(|test| !test.operations.is_empty()));
            for operation in file.tests.iter().flat_map(|test| &test.operations) {
                assert!(!template::filled(operation, &Default::default()).is_unfilled());
                render_place(
                    &operation.step.as_ref().unwrap().place,
                    &Redactor::default(),
                );
            }
        }
        Err(refusal) => match refusal.place {
            Some(place) => _ = render_place(&place, &Redactor::default()),
            None => assert!(refusal.problem.ends_with("is empty"), "{}", refusal.problem),
        },
    }
}

/// `envFile` and `{file:...}` would read this machine's files.
fn names_a_file(input: &[u8]) -> bool {
    let lower = input.to_ascii_lowercase();
    lower.windows(4).any(|word| word == b"file")
}

/// A machine on which `folder` is the home folder and the current one.
fn host_in(folder: &Path) -> Host {
    let env = [
        ("NAME".to_owned(), "value".to_owned()),
        ("API_KEY".to_owned(), secret()),
    ];
    Host {
        cwd: folder.into(),
        home: Some(folder.into()),
        env: env.into(),
        ..Host::default()
    }
}

/// Any text can be a recording or a client's log.
pub fn history(input: &[u8]) {
    if let Ok(servers) = recording::read(input, None, &Host::default(), Starts::Recent) {
        let options = Options {
            mode: Mode::Analyze,
            ..Options::default()
        };
        let servers = servers
            .into_iter()
            .map(|start| Investigation::new(start.evidence, options.clone()));
        report(&servers.collect::<Vec<_>>());
    }
}

/// Any pair of a schema and a value is linted and validated, and no value fits both a schema and
/// its negation.
pub fn schema(input: &[u8]) {
    let Ok((schema, value)) = serde_json::from_slice::<(Value, Value)>(input) else {
        return;
    };
    schema::lint(&json!({"name": "tool", "inputSchema": schema, "outputSchema": schema}));
    schema::parameters(&schema);
    schema::mirrored(&schema, &value);
    schema::Validator::for_results(&schema).validate(&value);
    let inner = json!({"allOf": [schema]});
    if schema::validate_part(&schema, &inner, &value) == Fit::Fits {
        let negation = json!({"not": inner});
        assert!(schema::validate_part(&schema, &negation, &value) != Fit::Fits);
    }
}

/// A secret never comes out, wherever it stands in any text, however it is encoded or cut. Plain
/// words stay.
pub fn redactor(input: &[u8]) {
    let [place, length, text @ ..] = input else {
        return;
    };
    let text = String::from_utf8_lossy(text);
    let secret = secret();
    let (before, after) =
        text.split_at(text.floor_char_boundary(usize::from(*place) % (text.len() + 1)));
    let mut redactor = Redactor::default();
    redactor.learn_secret("API_KEY", &secret);

    let words: String = text
        .chars()
        .filter(|c| c.is_alphabetic())
        .flat_map(|c| [c, ' '])
        .collect();
    assert_eq!(redactor.mask(&words), words);

    redactor.learn_text(&text);
    redactor.hide_own_arguments(&text.split('\t').map(str::to_owned).collect::<Vec<_>>());
    redactor.hide("", after);
    redactor.runnable(&[before.to_owned(), after.to_owned()], Default::default());
    let config = format!("{before}\n\"{secret}\"{after}");
    let place = Location {
        file: "mcp.json".into(),
        text: config.into(),
        span: before.len() + 1..before.len() + 2,
    };
    let shown: String = Redactor::default()
        .config_line(&place)
        .iter()
        .map(|part| &**part)
        .collect();
    assert!(
        text.contains(&secret[..12]) || !shown.contains(&secret[..12]),
        "{shown}"
    );
    for spelling in spellings(&secret, *length) {
        // After a backslash, `\u0041` would spell something else.
        let line = format!("{}{spelling}{after}", before.trim_end_matches('\\'));
        let start = &spelling[..spelling.len().min(40) / 2];
        for shown in [
            redactor.clean(&line),
            redactor.excerpt(&line, usize::from(*length)),
        ] {
            assert!(text.contains(start) || !shown.contains(start), "{shown}");
        }
    }
}

/// The secret cut short at a place that `cut` picks, and whole in three encodings.
fn spellings(secret: &str, cut: u8) -> [String; 4] {
    [
        secret[..12 + usize::from(cut) % (secret.len() - 11)].to_owned(),
        STANDARD.encode(secret),
        utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
        secret
            .bytes()
            .map(|byte| format!("\\u{byte:04x}"))
            .collect(),
    ]
}

/// Anything that a server sends is judged and reported. A line of `--` ends its output for one
/// request.
///
/// Output that starts with a status is an HTTP response. On stdio, a line that starts with `!` goes
/// to stderr.
pub fn server(input: &[u8]) {
    let text = String::from_utf8_lossy(input).replace("$SECRET", &secret());
    let mut remote = Remote::new("http://localhost:3000/mcp".parse().unwrap());
    let mut launch = Launch {
        program: "node".into(),
        args: vec!["server.js".into()],
        ..Launch::default()
    };
    remote.set_header("Authorization", &format!("Bearer {}", secret()));
    launch.declare("API_KEY", &secret());
    let endpoint = if text.starts_with(|c: char| c.is_ascii_digit()) {
        Endpoint::Url(remote.into())
    } else {
        Endpoint::Command(launch)
    };
    let options = Options {
        operations: vec![Operation::echo("echo")],
        ..Options::default()
    };
    let mut investigation =
        Investigation::of_target(Target::from_endpoint(endpoint, Host::default()), options);
    let mut run = scripted_run::play(&text, investigation.target.remote());
    match input.len() % 3 {
        0 if run.transport == Transport::Stdio => {
            run.record(Duration::ZERO, Event::Exited(Exit::Code(1)))
        }
        1 => run.record(Duration::ZERO, Event::GaveUp(Wait::Full)),
        _ => {}
    }
    run.record(Duration::ZERO, Event::Finished);
    investigation.evidence.add_run(run);
    report(&[investigation]);
}

/// Writes every format. None may show the secret, or pass on a control character.
fn report(servers: &[Investigation]) {
    for format in Format::value_variants() {
        let report = Report::for_reader(format.reader(), servers, &ReportContext::default());
        let written = format.render(&report, Warnings::Allowed).unwrap();
        assert!(
            !written.contains(&secret()),
            "{format:?} shows the secret: {written}"
        );
        for control in written.chars().filter(|c| c.is_control()) {
            // The text format has escapes of its own, for colour.
            let is_colour = control == '\x1b' && *format == Format::Text;
            assert!(
                matches!(control, '\n' | '\t') || is_colour,
                "{format:?}: {written:?}"
            );
        }
    }
}

fn framed<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<Event> {
    let mut framer = Framer::default();
    let mut events = Vec::new();
    for chunk in chunks {
        framer.push(chunk, &mut |event| events.push(event));
    }
    framer.finish(&mut |event| events.push(event));
    events
}

fn decoded<'a>(chunks: impl IntoIterator<Item = &'a [u8]>, is_stream: bool) -> Vec<Event> {
    let mut decoder = BodyDecoder::new(is_stream);
    let events: Vec<_> = chunks
        .into_iter()
        .flat_map(|chunk| decoder.push(chunk))
        .collect();
    [events, decoder.finish()].concat()
}

/// It looks random, and is made here so that no credential-shaped literal is committed.
fn secret() -> String {
    let bytes: Vec<u8> = (1..=24_u8)
        .map(|step| step.wrapping_mul(step).wrapping_mul(157))
        .collect();
    STANDARD.encode(bytes) + "/7+q"
}

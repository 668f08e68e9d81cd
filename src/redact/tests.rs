use base64::{Engine, engine::general_purpose as alphabets};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use super::*;
use crate::{
    base::{
        Host, Platform,
        secrets::{is_secret, is_surely_secret},
    },
    target::{Endpoint, Launch, Remote, Target},
};

/// A stable value that looks random, so that no credential-shaped literal is committed.
fn key(label: &str, length: usize) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA512, label.as_bytes());
    alphabets::STANDARD_NO_PAD
        .encode(digest)
        .replace(['+', '/'], "7")[..length]
        .to_owned()
}

fn knowing(secret: &str) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn_secret("API_KEY", secret);
    redactor
}

fn place(text: &str, span: Range<usize>) -> Location {
    Location {
        file: "mcp.json".into(),
        text: text.into(),
        span,
    }
}

fn at_home(home: &str) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn_host(&Host {
        home: Some(home.into()),
        ..Host::default()
    });
    redactor
}

#[test]
fn masks_credentials_that_it_was_never_given() {
    let cases = [
        "API_KEY=§",
        "export OPENAI_API_KEY=\"§\"",
        "{\"apiKey\":\"§\",\"level\":\"debug\"}",
        "{'password': '§', 'user': 'app'}",
        r#"{"log":"{\"client_secret\":\"§\"}"}"#,
        "api_key = \"§\"",
        "  GITHUB_TOKEN: §\n  LEVEL: debug",
        "GET /mcp?api_key=§&page=2",
        "redirect=%2Fcb%3Ftoken%3D§%26a%3Db",
        "<a href=\"/x?a=1&amp;key=§\">",
        "Authorization: Bearer §",
        "Authorization:Bearer §",
        "sent Bearer § and failed",
        "(b'x-api-key', b'1'), x-api-key: §",
        "node server.js --token § --verbose",
        "[\"--api-key\",\n  \"§\"]",
        "Server=db;Password=§;Database=app",
        "postgres://app:§@db.example.com/app",
        "redis://:§@cache",
        "https://§@sentry.example.com/4",
        "app:§@tcp(db:3306)/app",
        "Mcp-Session-Id: §",
        "token: \x1b[32m'§'",
        "${TOKEN:-§}",
    ];
    for case in cases {
        let redactor = Redactor::default();
        assert_eq!(
            redactor.mask(&case.replace('§', &key(case, 32))),
            case.replace('§', "<secret>")
        );
    }
}

#[test]
fn masks_tokens_by_their_shape() {
    let part = |json: &str| alphabets::URL_SAFE_NO_PAD.encode(json);
    let tokens = [
        format!("ghp_{}", key("a", 36)),
        format!("sk-ant-api03-{}", key("b", 60)),
        format!("xoxb-1234-{}", key("c", 24)),
        format!("AKIA{}", key("d", 16).to_uppercase()),
        format!(
            "{}.{}.{}",
            part(r#"{"alg":"HS256"}"#),
            part(r#"{"sub":"1"}"#),
            key("e", 43)
        ),
    ];
    for token in tokens {
        for frame in ["got §.", r"one\n§", "a%20§", "\x1b[1m§"] {
            assert_eq!(
                Redactor::default().mask(&frame.replace('§', &token)),
                frame.replace('§', "<secret>")
            );
        }
    }
}

#[test]
fn masks_a_private_key_even_without_its_end() {
    let [begin, end] =
        ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA {} KEY-----", "PRIVATE"));
    let body = format!("{}\n{}", key("one", 64), key("two", 64));
    let mask = |text: String| Redactor::default().mask(&text).into_owned();
    assert_eq!(
        mask(format!("{begin}\n{body}\n{end}\nnext")),
        format!("{begin}\n<secret>\n{end}\nnext")
    );
    assert_eq!(
        mask(format!("{begin}\n{body}")),
        format!("{begin}\n<secret>")
    );
    assert!(!mask(json!(format!("{begin}\n{body}\n")).to_string()).contains(&key("two", 8)));
}

#[test]
fn masks_passwords_that_people_chose() {
    for (text, masked) in [
        ("DB_PASSWORD=abc", "DB_PASSWORD=<secret>"),
        ("token=LETMEIN42", "token=<secret>"),
        (
            "http://a.test/mcp?key=swordfish&page=2&sig=abcd",
            "http://a.test/mcp?key=<secret>&page=2&sig=<secret>",
        ),
        ("password: swordfish", "password: <secret>"),
        ("password=a&b;c next", "password=<secret> next"),
        (
            r#""password": "two \"big\" words""#,
            r#""password": "<secret>""#,
        ),
        (
            "postgres://app:p@ss/w#d@db/app",
            "postgres://app:<secret>@db/app",
        ),
        (
            "https://me:pw@npm.example.com/@scope/a?to=1",
            "https://me:<secret>@npm.example.com/@scope/a?to=1",
        ),
        (
            "me:pw@db.example.com:5432",
            "me:<secret>@db.example.com:5432",
        ),
        (
            "Cookie: theme=dark; sid=abc\nnext",
            "Cookie: <secret>\nnext",
        ),
    ] {
        assert_eq!(Redactor::default().mask(text), masked);
    }
}

#[test]
fn leaves_ordinary_text_readable() {
    let cases = [
        "LOG_LEVEL=debug PWD=/srv/app max_tokens=100 MCP_OK_2026",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, request id \
         123e4567-e89b-42d3-a456-426614174000",
        "API_KEY=${API_KEY} TOKEN=$TOKEN SECRET=%SECRET% \"token\": \"${input:github-token}\" \
         key={env:KEY}",
        "http://localhost/mcp?api_key=$%7BAPI_KEY%7D",
        "API_KEY=dummy TOKEN=<token> \"apiKey\": \"your-api-key-here\" password=*****",
        "pass `--bearer-env TOKEN`, or --header-env Authorization=MY_TOKEN, or set API_KEY in env",
        "send `Authorization: Bearer TOKEN` or a Bearer token; Basic authentication is not enough",
        "use --api-key followed by the key, or --password to be asked",
        r#"Bearer error="invalid_token", scope="a:b", resource_metadata="https://a.test/.well-known/x""#,
        "Missing API_KEY: set it first. invalid token: expired. Unexpected token: '}'",
        "api_key = os.environ[\"API_KEY\"]; Client(token=self.token, password=password); const \
         token = getToken();",
        "at verify (/app/auth.js:12:5), http://auth:8080/v1/mcp, token-service:8080",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/a1.json TOKEN_URL=https://a.test/oauth2/token",
        "\"progressToken\": \"a1b2c3d4e5f6a7b8\", code: 'ERR_MODULE_NOT_FOUND', \"key\": \
         \"io.modelcontextprotocol/x\"",
        "npm_config_update_notifier_interval sk-learn-is-a-python-package secret_scanning_alerts",
        "pkg@1.2.3 pkg@latest @scope/pkg@1.0.0-beta.rc npm:pkg@2 icon@2x.png \
         git@github.com:a/b.git [dotenv@17.2.1]",
        "http://localhost:3000/@scope/pkg ssh://deploy@host.example.com node:20@sha256:0123abcd",
        "\"api_key\": {\"type\": \"string\"}, 100% of C:\\temp\\new & more",
    ];
    for case in cases {
        assert_eq!(Redactor::default().mask(case), case);
    }
}

#[test]
fn masks_email_addresses() {
    let masked = Redactor::default()
        .mask("as <ann.lee+x@mail.example.org>, user=bo%40163.com, mailto:zoë@a.io.");
    assert_eq!(masked, "as <<email>>, user=<email>, mailto:<email>.");
}

#[test]
fn masks_the_home_folder_in_whole_components() {
    let text = "/root/a:/root file:///root/b /rooted /root.bak /var/root/c in /root.";
    assert_eq!(
        at_home("/root/").mask(text),
        "<home>/a:<home> file://<home>/b /rooted /root.bak /var/root/c in <home>."
    );
    assert_eq!(at_home("/").mask(text), text);
    let windows = r"C:\Users\A B\x C:\\Users\\A B\\x file:///c:/Users/A%20B/x";
    assert_eq!(
        at_home(r"C:\Users\A B").mask(windows),
        r"<home>\x <home>\\x file:///<home>/x"
    );
}

#[test]
fn a_project_inside_the_home_folder_has_its_own_mask() {
    let mut redactor = at_home("/home/a");
    redactor.hide_folder(Path::new("/home/a/shop"));
    assert_eq!(
        redactor.mask("/home/a/shop/x /home/a/shop2"),
        "<project>/x <home>/shop2"
    );
}

#[test]
fn tells_secrets_from_settings() {
    let random = key("value", 32);
    let url = format!("postgres://app:{random}@db/app");
    let secret = [
        ("API_KEY", "abc"),
        ("PASSWORD", "/x9!kd"),
        ("SECRET_KEY_BASE", &random),
        ("PGPASSWORD", "postgres"),
        ("STRIPE_KEY", &random),
        ("DATABASE_URL", &url),
    ];
    for (name, value) in secret {
        assert!(is_surely_secret(name, value), "{name}");
    }
    assert!(is_secret("ANYTHING", &random) && !is_surely_secret("ANYTHING", &random));
    for (name, value) in [
        ("PWD", "/srv/app"),
        ("SSH_AUTH_SOCK", "/tmp/ssh-a1B2c3D4e5F6/agent.1"),
        ("API_KEY", "dummy"),
        ("API_KEY", ""),
        ("Authorization", "Bearer ${TOKEN}"),
        ("MAX_TOKENS", "4096"),
        ("JIRA_PROJECT_KEY", "SHOP2026"),
        ("USE_TOKEN", "always"),
        ("--no-auth", "notes-mcp@1.2.3"),
        ("TOKEN_MODEL", "gpt-4o-mini-2024"),
        ("SSH_KEY", "/keys/id_ed25519"),
        ("GIT_COMMIT", "3f786850e387550fdab836ed7e6dc881de23001b"),
        ("DATABASE_URL", "postgres://db/app"),
    ] {
        assert!(!is_secret(name, value), "{name}");
    }
}

#[test]
fn learns_from_a_command_and_a_url() {
    let keys = [
        "env", "option", "joined", "header", "docker", "query", "path", "cookie", "basic",
    ]
    .map(|label| key(label, 26));
    let [
        env,
        option,
        joined,
        header,
        docker,
        query,
        path,
        cookie,
        basic,
    ] = &keys;
    let line = format!(
        "--api-key|{option}|--token={joined}|--header|X-Key: \
         {header}|-e|DB_PASS={docker}|--password|abc"
    );
    let mut launch = Launch {
        args: line.split('|').map(str::to_owned).collect(),
        ..Launch::default()
    };
    launch.declare("NOTES_TOKEN", env);
    let mut remote = Remote::new(
        format!("https://a.test/s/{path}/mcp?key={query}")
            .parse()
            .unwrap(),
    );
    remote
        .headers
        .push(("Cookie".into(), format!("a=1; sid={cookie}")));
    remote.headers.push((
        "Authorization".into(),
        format!(
            "Basic {}",
            alphabets::STANDARD.encode(format!("me:{basic}"))
        ),
    ));

    let mut redactor = Redactor::default();
    for endpoint in [Endpoint::Command(launch), Endpoint::Url(remote.into())] {
        redactor.learn_target(&Target::new("a", endpoint, Host::default()));
    }
    for key in &keys {
        assert_eq!(redactor.mask_known(key), "<secret>");
    }
    assert_eq!(
        redactor.find(env)[0].kind,
        PrivateKind::Given("NOTES_TOKEN")
    );
    assert_eq!(
        redactor.mask("--password abc -v, abc"),
        "--password <secret> -v, abc"
    );
}

#[test]
fn learns_chosen_passwords_under_vague_names() {
    let args = ["-u", "ann:winter2020", "--user", "node:docker"]
        .map(String::from)
        .into();
    let mut launch = Launch {
        args,
        ..Launch::default()
    };
    launch.declare("NOTES_AUTH", "correcthorse");
    let mut redactor = Redactor::default();
    redactor.learn_target(&Target::new(
        "a",
        Endpoint::Command(launch),
        Host::default(),
    ));
    assert_eq!(
        redactor.mask("correcthorse ann:winter2020 node:docker"),
        "<secret> ann:<hidden> node:docker"
    );
}

#[test]
fn a_command_to_paste_has_the_shells_name_for_the_home_folder() {
    let line = |home, words: [&str; 3], platform| {
        at_home(home)
            .runnable(&words.map(String::from), platform)
            .line
            .to_string()
    };
    assert_eq!(
        line(
            "/home/a",
            ["/home/a/bin/node", "--cwd=/home/a", "/home/a/it's $1"],
            Platform::Linux
        ),
        r#""$HOME"/bin/node --cwd="$HOME" "$HOME"'/it'\''s $1'"#
    );
    assert_eq!(
        line(
            r"C:\Users\a",
            ["node", r"C:\Users\a\my $x.js", ""],
            Platform::Windows
        ),
        r#"node "${HOME}\my `$x.js" ''"#
    );
}

#[test]
fn a_password_made_of_words_does_not_hide_those_words() {
    assert_eq!(
        knowing("postgres").mask("server-postgres"),
        "server-postgres"
    );
    assert_eq!(
        knowing("my-weather-server-pw").mask("the weather-server"),
        "the weather-server"
    );
    let phrase = "walrus otter heron badger marten stoat weasel";
    assert_eq!(
        knowing(phrase).mask(&format!("bad: {}...", &phrase[..36])),
        "bad: <secret>..."
    );
    assert_eq!(
        knowing("winter").mask("winter wintergreen"),
        "<secret> wintergreen"
    );
}

#[test]
fn overlapping_secrets_become_one_mask() {
    let whole = key("overlap", 30);
    let mut redactor = knowing(&whole[..20]);
    redactor.learn_secret("OTHER", &whole[14..22]);
    assert_eq!(
        redactor.mask(&format!("a {} b", &whole[..22])),
        "a <secret> b"
    );
}

#[test]
fn a_secret_across_the_parts_of_a_line_is_masked() {
    let secret = key("parts", 20);
    let parts = knowing(&secret).config_line(&place(&format!("a: \"{secret}\", b"), 9..13));
    assert_eq!(
        parts.map(|part| part.to_string()),
        ["a: \"", "<secret>", "\", b"]
    );
}

#[test]
fn control_characters_are_spelt_out() {
    let clean = Redactor::default().clean("a\x1b]0;x\x07\r\n\tb\rc\u{202e}\u{9b}é");
    assert_eq!(&*clean, "a\\x1b]0;x\\x07\n\tb\\rc\\u{202e}\\u{9b}é");
}

#[test]
fn masks_inside_json() {
    let secret = key("json", 20);
    let original =
        json!({"password": "abc", &secret: [format!("a {secret}")], "token": {"type": "string"}});
    let mut all = original.clone();
    let mut known = original;
    knowing(&secret).mask_json(&mut all);
    knowing(&secret).mask_known_json(&mut known);
    assert_eq!(
        all,
        json!({"password": "<secret>", "<secret>": ["a <secret>"], "token": {"type": "string"}})
    );
    assert_eq!(known["password"], "abc");
    assert_eq!(known["<secret>"], all["<secret>"]);
}

const ENCODERS: [fn(&str) -> String; 8] = [
    str::to_owned,
    |text| json!(text).to_string(),
    |text| json!(json!(text).to_string()).to_string(),
    |text| {
        text.encode_utf16()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect()
    },
    |text| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string(),
    |text| url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
    |text| json!(text.replace('%', "%25").replace('/', "%2f")).to_string(),
    |text| {
        text.replace('&', "&amp;")
            .replace('"', "&quot;")
            .replace('/', "&#x2F;")
    },
];

/// The pieces that the scanners react to, in any order.
fn awkward_text() -> impl Strategy<Value = String> {
    let piece = "token|password|Cookie|--key|Bearer |Basic |://|sk-|eyJ|-----BEGIN \
                 |/root|\\\\u00e9|%C3|%a9|&#|\\PC|[ -@\\\\\x1b\n]";
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_secret_is_masked_in_any_place_and_encoding(
        secret in "[a-z][0-9][ -~é€😀]{6,40}[A-Z]",
        before in "[ -~]{0,20}",
        after in "[ -~]{0,20}",
        encode in prop::sample::select(&ENCODERS[..]),
    ) {
        let text = encode(&format!("{before}{secret}{after}"));
        let masked = knowing(&secret).mask_known(&text);
        let expected = encode(&format!("{before}§{after}"))
            .replace(encode("§").trim_matches(['"', '\\']), "<secret>");
        prop_assert_eq!(masked.replace('\\', ""), expected.replace('\\', ""));
    }

    #[test]
    fn a_secret_is_masked_in_base64_at_any_offset(
        secret in "[!-~]{8,40}",
        before in ".{0,5}",
        after in ".{0,5}",
    ) {
        for alphabet in [alphabets::STANDARD, alphabets::URL_SAFE_NO_PAD] {
            let text = format!("a {} b", alphabet.encode(format!("{before}{secret}{after}")));
            prop_assert_eq!(knowing(&secret).mask(&text), "a <secret> b");
        }
    }

    #[test]
    fn a_secret_that_the_server_cut_is_masked(
        label: u32,
        start in 0..28_usize,
        length in 12..40_usize,
    ) {
        let secret = key(&label.to_string(), 40);
        let text = format!("a {}... b", &secret[start..(start + length).min(40)]);
        prop_assert_eq!(knowing(&secret).mask(&text), "a <secret>... b");
    }

    #[test]
    fn shortening_shows_no_start_of_a_secret(before in awkward_text(), chars in 0..200_usize) {
        let secret = key("shortened", 30);
        let excerpt = knowing(&secret).excerpt(&(before + &secret), chars);
        prop_assert!(!excerpt.contains(&secret[..4]));
    }

    #[test]
    fn text_without_a_secret_is_unchanged(text in "([a-zA-Zé]{1,9}|[0-9]{1,5}|\\$\\{[A-Z]{3}\\})([ \
    /,.%\\\\\n\t-]{1,2}[a-zA-Z0-9é]{1,9}){0,30}") {
        prop_assert_eq!(&*knowing(&key("absent", 30)).clean(&text), text);
    }

    #[test]
    fn any_text_comes_out_without_control_characters(text in awkward_text(), cut in 0..60_usize) {
        let mut redactor = at_home("/root");
        redactor.learn_text(&text);
        redactor.learn_pair("TOKEN", &text[text.floor_char_boundary(cut)..]);
        redactor.hide_own_arguments(&text.split('/').map(String::from).collect::<Vec<_>>());
        for part in redactor.config_line(&place(&text, cut..cut + 9)) {
            prop_assert!(!part.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        }
    }
}

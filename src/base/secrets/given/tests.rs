use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::base::secrets::{Found, PrivateKind, merged};

fn with_marks(text: &str, hidden: Vec<Hidden>) -> String {
    let found = hidden
        .into_iter()
        .map(|hidden| Found {
            span: hidden.span,
            kind: PrivateKind::Hidden,
        })
        .collect();
    let mut marked = text.to_owned();
    for found in merged(found).into_iter().rev() {
        marked.replace_range(found.span, "§");
    }
    marked
}

/// A command whose words are parted by ` | `, with a `§` for each part that is hidden.
fn command(line: &str) -> String {
    let words: Vec<&str> = line.split(" | ").collect();
    let hidden = in_arguments(&words, ValueRole::Program, ValueRole::Unknown);
    words
        .iter()
        .zip(hidden)
        .map(|(word, hidden)| with_marks(word, hidden))
        .collect::<Vec<_>>()
        .join(" | ")
}

fn variable(pair: &str) -> String {
    let (name, value) = pair.split_once('=').unwrap();
    format!(
        "{name}={}",
        with_marks(
            value,
            in_value(value, ValueRole::of(name, ValueRole::Unknown))
        )
    )
}

fn document(text: &str) -> String {
    with_marks(text, in_document(text))
}

/// With each of `secrets` in the place of `§`, that and nothing else is hidden.
#[track_caller]
fn assert_hides(read: fn(&str) -> String, secrets: &[&str], forms: &[&str]) {
    let cases = forms.iter().flat_map(|form| {
        secrets
            .iter()
            .map(move |secret| (form, form.replace('§', secret)))
    });
    let wrong: Vec<_> = cases
        .filter(|(form, text)| read(text) != **form)
        .map(|(_, text)| (read(&text), text))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const SECRETS: [&str; 5] = [
    "walrus",
    "Walrus77",
    "k3Jd9xQ2mVb7Lp0sZr",
    "00c0ffee00c0ffee",
    "7301958",
];
const AWKWARD: [&str; 8] = [
    "a@b.c/d#e",
    "two words",
    "$Walrus/7",
    "8080",
    "./notes",
    "postgres",
    "%ab%",
    "päß;w",
];

#[test]
fn hides_what_nothing_is_known_of() {
    let forms = [
        "server | §",
        "server | --unlock | § | --verbose",
        "server | --unlock=§",
        "server | bolt://localhost:7687 | neo4j | §",
        "mysql-mcp | -uroot | -p§",
        "mysql-mcp | -u | root | -p | §",
        "server | -u | ann:§",
        "server | --headers | X-Api-Key | §",
        "server | --header | X-Team-Code:§",
        "server | --header | Authorization: Bearer §",
        "server | --settings | {\"gate\": \"§\", \"level\": \"debug\"}",
        "server | -Dapp.gate=§",
        "server | --items | read,§,write",
        "sh | -c | GATE=§ exec node /srv/a.js --unlock '§'",
        "docker | run | -i | --rm | -e | GATE=§ | acme/notes | §",
        "npx | -y | notes | §",
        "server | https://example.com/mcp?team=docs&k=§",
        "server | https://example.com/mcp#§",
        "server | https://§@example.com/a.git",
        "server | ${GATE:-§}",
        "server | --password | ${PW-§}",
        "sh | -c | sudo -S <<< '§'",
        "python | -u | -m | tides | -p | §",
        "java | -jar | tides.jar | §",
        "npx | --silent | tides | -p | §",
        "env | GATE=§ | serena | §",
        "server | scott/§@db.example.com:1521/orcl",
    ];
    assert_hides(command, &SECRETS, &forms);
    assert_hides(
        variable,
        &SECRETS,
        &[
            "GATE=§",
            "DB_PASSOWRD=§",
            "LOGIN=admin:§",
            "OPTS=--unlock § --debug",
        ],
    );
}

#[test]
fn hides_a_password_whatever_it_looks_like() {
    let forms = [
        "server | --password | §",
        "server | --db-pass=§ | --port | 80",
        "server | postgres://app:§@db.example.com:5432/shop?sslmode=require",
        "server | redis://:§@localhost",
        "server | app:§@tcp(localhost:3306)/shop",
        "server | app:§@unix(/tmp/mysql.sock)/shop",
        "server | jdbc:oracle:thin:scott/§@//localhost:1521/xe",
        "server | Driver={ODBC Driver 18 for SQL Server};Server=localhost;User \
         Id=sa;Pwd={§};Encrypt=no",
        "server | jdbc:sqlserver://localhost:1433;user=sa;password=§;encrypt=true",
    ];
    assert_hides(command, &[&SECRETS[..], &AWKWARD].concat(), &forms);
}

#[test]
fn hides_a_key_in_a_url_or_a_setting() {
    let keys = [
        "k3Jd9xQ2mVb7Lp0sZr",
        "Walrus77",
        "xqzvkwjtbq",
        "123e4567-e89b-42d3-a456-426614174000",
        "a1b2c3d4e5",
    ];
    let forms = [
        "server | https://example.com/mcp/§/sse",
        "server | --project | §",
    ];
    assert_hides(command, &keys, &forms);
    assert_hides(
        command,
        &["wJal/K7MD+bPxRf9", "/K7MDq/bPxRf9Zw2", "<k3Jd9xQ2mVb7Lp0s>"],
        &["server | §"],
    );
    assert_hides(
        variable,
        &["qrst uvwx yzab cdef", "ABCD-EF12-34GH-IJ56"],
        &["WP_APP=§"],
    );
}

#[test]
fn leaves_settings_readable() {
    let commands = [
        "npx | -y | @acme/server-files@2025.8.21 | /Users/ann/My Notes | C:\\Program \
         Files\\Python311\\lib | ~/a1B2c3",
        "npx | -y | weatherly | --transport | stdio | --port=48213 | -p | 8080 | --read-only | \
         --log-level | warning",
        "uvx | --from | git+https://github.com/acme/notes.git@v1.2 | notes-mcp | --db-path | \
         data/notes.db",
        "uvx | --python | 3.12 | mcp-server-git==1.2.0 | --repository | acme/website | --toolsets \
         | repos,issues",
        "docker | run | -i | --rm | -e | GITHUB_TOKEN | -v | /tmp/.x9Kq:/data:ro | \
         ghcr.io/acme/notes:1.4",
        "python | -m | tides.server | --auth | interactive | --host | 0.0.0.0 | --timeout | 300000 \
         | --user | ann",
        "java | -Xmx512m | -jar | target/notes-1.0-SNAPSHOT.jar | com.example.Notes | --ssh-key | \
         /home/ann/.ssh/id",
        "server | --api-key | ${API_KEY} | --token | <your token> | --secret | your-secret-here | \
         --header | Auth:$MY_KEY",
        "server | http://localhost:3000/api/v1/mpc?mode=fast | sqlite:////var/a9Zx.db | \
         mongodb://a:1,b:2/shop",
        "timeout | 60 | env | DEBUG=1 | terraform | --api-key | ${input:context7ApiKey} | --token \
         | ${s3SecretKey}",
        "op | run | -- | zotero | --tools | listS3Buckets",
        "deno | run | -P | npm:notes",
        "deno | serve | -P | npm:notes",
        "dnx | Acme.Notes@1.0.0-preview | --yes",
        "uvx | --from | notes==2025.8.15.91819 | --with | psycopg2-binary | notes | --model | \
         gpt-4o",
        "server | --commit | 3f786850e387550fdab836ed7e6dc881de23001b | \
         ${workspaceFolder}/dist/index.js",
    ];
    assert_hides(command, &[""], &commands);
    let variables = [
        "AWS_REGION=eu-central-1",
        "TZ=Asia/Tokyo",
        "DB_NAME=shop_dev",
        "MAX_TOKENS=40960",
        "DEBUG=1",
    ];
    assert_hides(variable, &[""], &variables);
}

#[test]
fn reads_a_config_that_does_not_parse() {
    let texts = [
        r#"{"env": {"GATE": "§", "LOG_LEVEL": "debug",}}"#,
        r#"{"env": {"API_KEY" "§" "LOG_LEVEL": "debug"}}"#,
        r#"{"env": {"API_KEY: "§"}}"#,
        r#"{"env": {"GATE": §", "PORT": "80"}}"#,
        r#"{"env": {"GATE": "§": "PORT": "80"}}"#,
        r#"{"command": ["npx", "-y", "notes", "§"], "name": "notes" "§"} // §"#,
        r#"{'env': {GATE: “§”}} // §"#,
        r#""args": ["--settings", "{\"gate\": \"§\"}", "C:\temp\new""#,
        "\"args\": [\"-y\", \"notes-mcp\", \"--password\"\n\"§",
        "[mcp_servers.notes.env]\nAPI_KEY \"§\"\nOTHER = '§'\n# OLD = \"§\"",
        "envs:\n  GATE: §\n  PASSWORD: |\n    §\nargs:\n  - --unlock\n - §",
    ];
    assert_hides(document, &SECRETS, &texts);
}

#[test]
fn a_long_line_is_cut_between_its_strings() {
    let line = r#"{"a": "one, two", "b": "three"}"#;
    assert_eq!(&line[whole_tokens(line, 10..19)], r#" "one, two", "b""#);
}

proptest! {
    #![proptest_config(Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_key_is_hidden_among_any_punctuation(
        before in "(--|-p|://|password|npx |\\$\\{|[ -@\\[-`{-~é“\n]){0,12}",
        after in "(--|://|\\.com|[ -@\\[-`{-~é”\n]){0,12}",
    ) {
        let text = format!("{before} k3Jd9xQ2mVb7Lp0sZr {after}");
        let in_command = command(&format!("server | {text}"));
        let in_variable = variable(&format!("A={text}"));
        for shown in [in_command, in_variable, document(&text)] {
            prop_assert!(!shown.contains("9xQ2mVb7"), "{shown}");
        }
    }
}

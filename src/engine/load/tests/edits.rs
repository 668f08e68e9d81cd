//! Whatever the layout of a config, a fix changes nothing but its target.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::{
    base::Host,
    clients,
    config::{
        Selection,
        rewrite::{self, WrittenAddress},
    },
    diagnosis, engine,
    rules::{Investigation, View},
    target::Change,
};

/// A config as its lines, each with the field of the middle server that it belongs to, if any.
type Lines = Vec<(Option<&'static str>, String)>;

#[derive(Clone, Debug)]
struct Layout {
    client: &'static str,
    indent: &'static str,
    newline: &'static str,
    spreads_args: bool,
    spreads_env: bool,
    trailing_commas: bool,
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_fix_changes_nothing_but_its_target(
        layout in layouts(),
        args in words(),
        env in words(),
        change in changes(),
    ) {
        let lines = render(&layout, &args, &env);
        let text = joined(&lines, layout.newline);
        let before = load(layout.client, &text);
        let facts = before[1].config.as_ref().unwrap();
        let edits = rewrite::edits(facts, &before[1].target, &change).unwrap();
        let edited = edits.edited(&text, &facts.file).unwrap();

        let after = load(layout.client, &edited);
        prop_assert_eq!(after.len(), 3);
        prop_assert_eq!(after[0].target.launch(), before[0].target.launch());
        prop_assert_eq!(after[2].target.launch(), before[2].target.launch());
        let tried = engine::trial::prepare(&before[1], &change);
        prop_assert_eq!(after[1].target.launch(), tried.target.launch());

        let touched = if matches!(change, Change::Command { .. }) { "command" } else { "env" };
        let mut rest = edited.split(layout.newline);
        for (_, line) in lines.iter().filter(|(field, _)| *field != Some(touched)) {
            // A new field after it may have given the line a comma.
            let is_kept = rest.any(|new| new == line || new.replacen(", //", " //", 1) == *line);
            prop_assert!(is_kept, "lost `{}` in\n{}", line, edited);
        }
        let remarks = text.matches("remark").count();
        prop_assert_eq!(edited.matches("remark").count(), remarks, "{}", edited);
        prop_assert_eq!(edited.matches('\n').count(), edited.matches(layout.newline).count());
    }

    #[test]
    fn no_damage_to_a_config_causes_a_panic(
        layout in layouts(),
        args in words(),
        slips in slips(),
    ) {
        let mut text = joined(&render(&layout, &args, &args), "\n");
        for (at, length, typed) in slips {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), typed);
        }
        for investigation in load(layout.client, &text) {
            for finding in diagnosis::findings(&View::new(&investigation)).findings {
                if let Some(location) = finding.location {
                    prop_assert!(location.position().0 <= text.lines().count() + 1);
                }
                if let Some(change) = finding.fix.and_then(|fix| fix.change) {
                    engine::trial::prepare(&investigation, &change);
                }
            }
        }
    }
}

#[test]
fn an_entry_written_for_a_client_reads_back_and_can_be_wrapped() {
    for client in clients::PROFILES {
        let written = WrittenAddress::Command(vec!["run".into(), "a \"b\"".into()]);
        let first = load(client.id, &rewrite::new_entry(client, "notes", &written));
        let wrapped = rewrite::entry(
            first[0].config.as_ref().unwrap(),
            &first[0].target,
            |written| match written {
                WrittenAddress::Command(words) => {
                    WrittenAddress::Command([vec!["wrap".into(), "--".into()], words].concat())
                }
                url => url,
            },
        );
        let second = load(client.id, &wrapped.unwrap());
        let words: Vec<_> = second[0].target.launch().unwrap().words().collect();
        assert_eq!(words, ["wrap", "--", "run", "a \"b\""], "{}", client.id);

        let url = WrittenAddress::Url("http://localhost/mcp".into());
        let remote = load(client.id, &rewrite::new_entry(client, "notes", &url));
        for investigation in second.iter().chain(&remote) {
            let found = diagnosis::findings(&View::new(investigation)).findings;
            assert!(
                found
                    .iter()
                    .all(|finding| finding.layer != crate::base::Layer::Config),
                "{}: {found:?}",
                client.id
            );
        }
    }
}

/// Places in a text, each with how many bytes are lost there and what is typed.
fn slips() -> impl Strategy<Value = Vec<(prop::sample::Index, usize, &'static str)>> {
    const TYPED: &[&str] = &[
        "", "\"", "'", "\\", ",", "{", "]", "\n", "\r", "“", "\u{a0}", "\u{feff}", " x", "${é}",
        "$A", "~", "%", "&a ", "*a", "? ",
    ];
    prop::collection::vec(
        (
            any::<prop::sample::Index>(),
            0..3usize,
            prop::sample::select(TYPED),
        ),
        1..4,
    )
}

fn layouts() -> impl Strategy<Value = Layout> {
    let client = prop_oneof![Just("vscode"), Just("codex"), Just("goose")];
    let indent = prop_oneof![Just("  "), Just("\t")];
    let newline = prop_oneof![Just("\n"), Just("\r\n")];
    (client, indent, newline, any::<[bool; 3]>()).prop_map(
        |(client, indent, newline, [spreads_args, spreads_env, trailing_commas])| {
            let indent = if client == "goose" { "  " } else { indent };
            Layout {
                client,
                indent,
                newline,
                spreads_args,
                spreads_env,
                trailing_commas,
            }
        },
    )
}

fn words() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(
        prop_oneof!["[ab]", r##"[a-c "'\\#/,:=\[\]é日]{0,6}"##],
        0..4,
    )
}

fn changes() -> impl Strategy<Value = Change> {
    prop_oneof![
        (0..4usize, words()).prop_map(|(first, values)| set_variables(first, values)),
        ("run|walk", words()).prop_map(|(program, args)| Change::Command { program, args }),
        Just(Change::InheritEnv(vec!["NOTES_DIR".into()])),
    ]
}

/// Sets the variables that are numbered from `first` on.
fn set_variables(first: usize, values: Vec<String>) -> Change {
    let names = (first..).map(|index| format!("MODE_{index}"));
    Change::SetEnv(names.zip(values).collect())
}

fn joined(lines: &Lines, newline: &str) -> String {
    lines
        .iter()
        .map(|(_, line)| format!("{line}{newline}"))
        .collect()
}

fn quoted(words: &[String]) -> Vec<String> {
    words
        .iter()
        .map(|word| serde_json::to_string(word).unwrap())
        .collect()
}

fn render(layout: &Layout, args: &[String], env: &[String]) -> Lines {
    let (head, tail) = match layout.client {
        "vscode" => ("{ \"servers\": { // remark", "} }"),
        "codex" => ("model = 'é' # remark", "# remark"),
        _ => ("extensions: # remark", "other: 1"),
    };
    let args = quoted(args);
    let env = quoted(env);
    let mut lines = vec![(None, head.to_owned())];
    for name in ["first", "target", "last"] {
        let entry = match layout.client {
            "vscode" => json(layout, name, &args, &env),
            "codex" => toml(layout, name, &args, &env),
            _ => yaml(layout, name, &args, &env),
        };
        if name == "target" {
            lines.extend(entry);
        } else {
            lines.extend(entry.into_iter().map(|(_, line)| (None, line)));
        }
    }
    lines.push((None, tail.to_owned()));
    lines
}

/// `items` between two lines, or with both on one.
fn bracketed(
    layout: &Layout,
    (open, close): (&str, &str),
    items: &[String],
    spread: bool,
    remark: &str,
) -> Vec<String> {
    if !spread {
        return vec![format!("{open}{}{close} {remark}", items.join(", "))];
    }
    let mut lines = vec![open.to_owned()];
    for (index, item) in items.iter().enumerate() {
        let has_comma = layout.trailing_commas || index + 1 < items.len();
        let comma = if has_comma { "," } else { "" };
        lines.push(format!("{0}{0}{item}{comma} {remark}", layout.indent));
    }
    lines.push(close.to_owned());
    lines
}

fn tagged(field: &'static str, lines: Vec<String>) -> Lines {
    lines.into_iter().map(|line| (Some(field), line)).collect()
}

fn variables(values: &[String], pair: fn(usize, &String) -> String) -> Vec<String> {
    values
        .iter()
        .enumerate()
        .map(|(index, value)| pair(index, value))
        .collect()
}

fn json(layout: &Layout, name: &str, args: &[String], env: &[String]) -> Lines {
    let indent = layout.indent;
    let env = variables(env, |index, value| format!("\"MODE_{index}\": {value}"));
    let mut lines = vec![
        (None, format!("\"{name}\": {{")),
        (
            Some("command"),
            format!("{indent}\"command\": \"run\", // remark"),
        ),
    ];
    if layout.spreads_args || !args.is_empty() {
        let ends = (&*format!("{indent}\"args\": ["), "],");
        lines.extend(tagged(
            "command",
            bracketed(layout, ends, args, layout.spreads_args, "// remark"),
        ));
    }
    if layout.spreads_env || !env.is_empty() {
        let ends = (&*format!("{indent}\"env\": {{"), "},");
        lines.extend(tagged(
            "env",
            bracketed(layout, ends, &env, layout.spreads_env, "// remark"),
        ));
    }
    let comma = if layout.trailing_commas { "," } else { "" };
    lines.extend([
        (
            None,
            format!("{indent}\"type\": \"stdio\"{comma} // remark"),
        ),
        (None, "},".into()),
    ]);
    lines
}

fn toml(layout: &Layout, name: &str, args: &[String], env: &[String]) -> Lines {
    let env = variables(env, |index, value| format!("MODE_{index} = {value}"));
    let mut lines = vec![
        (None, format!("[mcp_servers.{name}] # remark")),
        (Some("command"), "command  = 'run'".into()),
    ];
    lines.extend(tagged(
        "command",
        bracketed(
            layout,
            ("args = [", "]"),
            args,
            layout.spreads_args,
            "# remark",
        ),
    ));
    let variables = match (layout.spreads_env, layout.trailing_commas) {
        (true, true) => env
            .iter()
            .map(|pair| format!("env.{pair} # remark"))
            .collect(),
        (true, false) => [format!("[mcp_servers.{name}.env]")]
            .into_iter()
            .chain(env)
            .collect(),
        (false, _) => bracketed(layout, ("env = {", "}"), &env, false, "# remark"),
    };
    lines.extend(tagged("env", variables));
    lines
}

fn yaml(layout: &Layout, name: &str, args: &[String], env: &[String]) -> Lines {
    let env = variables(env, |index, value| format!("MODE_{index}: {value}"));

    let mut lines = vec![
        (None, format!("  {name}:")),
        (Some("command"), "    cmd: run # remark".into()),
    ];
    let args = if layout.spreads_args {
        yaml_block("args", "- ", args)
    } else {
        bracketed(layout, ("    args: [", "]"), args, false, "# remark")
    };
    let env = if layout.spreads_env {
        yaml_block("envs", "  ", &env)
    } else {
        bracketed(layout, ("    envs: {", "}"), &env, false, "# remark")
    };
    lines.extend(tagged("command", args));
    lines.extend(tagged("env", env));
    lines.push((None, "    type: stdio".into()));
    lines
}

fn yaml_block(key: &str, lead: &str, items: &[String]) -> Vec<String> {
    let mut lines = vec![format!("    {key}:")];
    for item in items {
        lines.push(format!("    {lead}{item} # remark"));
    }
    lines
}

fn load(client: &str, text: &str) -> Vec<Investigation> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let selection = Selection {
        files: vec![file.path().into()],
        client: clients::find(client),
        ..Selection::default()
    };
    let host = Host {
        env: [("NOTES_DIR".into(), "/srv/notes".into())].into(),
        cwd: "/".into(),
        ..Host::default()
    };
    engine::load(&selection, &host, &Default::default()).unwrap()
}

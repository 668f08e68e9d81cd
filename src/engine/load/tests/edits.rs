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
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_fix_changes_nothing_but_its_target(layout in layouts(), args in words(), env in words(), change in changes()) {
        let lines = render(&layout, &args, &env);
        let text: String = lines.iter().map(|(_, line)| format!("{line}{}", layout.newline)).collect();
        let before = load(layout.client, &text);
        let edits = rewrite::edits(before[1].config.as_ref().unwrap(), &before[1].target, &change).unwrap();
        let edited = edits.edited(&text, &before[1].config.as_ref().unwrap().file).unwrap();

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
        prop_assert_eq!(edited.matches("remark").count(), text.matches("remark").count(), "{}", edited);
        prop_assert_eq!(edited.matches('\n').count(), edited.matches(layout.newline).count());
    }

    #[test]
    fn no_damage_to_a_config_causes_a_panic(layout in layouts(), args in words(), slips in slips()) {
        let mut text: String = render(&layout, &args, &args).iter().map(|(_, line)| format!("{line}\n")).collect();
        for (at, length, typed) in slips {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), typed);
        }
        for investigation in load(layout.client, &text) {
            for finding in diagnosis::findings(&View::new(&investigation)).findings {
                prop_assert!(finding.location.is_none_or(|location| location.position().0 <= text.lines().count() + 1));
                finding.fix.and_then(|fix| fix.change).inspect(|change| drop(engine::trial::prepare(&investigation, change)));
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
        assert!(
            second[0]
                .target
                .launch()
                .unwrap()
                .words()
                .eq(["wrap", "--", "run", "a \"b\""]),
            "{}",
            client.id
        );

        let remote = load(
            client.id,
            &rewrite::new_entry(
                client,
                "notes",
                &WrittenAddress::Url("http://localhost/mcp".into()),
            ),
        );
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
    let (client, indent) = (
        prop_oneof![Just("vscode"), Just("codex"), Just("goose")],
        prop_oneof![Just("  "), Just("\t")],
    );
    (
        client,
        indent,
        prop_oneof![Just("\n"), Just("\r\n")],
        any::<[bool; 3]>(),
    )
        .prop_map(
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
    let set = |(first, values): (usize, Vec<String>)| {
        (first..)
            .map(|index| format!("MODE_{index}"))
            .zip(values)
            .collect()
    };
    prop_oneof![
        (0..4usize, words()).prop_map(set).prop_map(Change::SetEnv),
        ("run|walk", words()).prop_map(|(program, args)| Change::Command { program, args }),
        Just(Change::InheritEnv(vec!["NOTES_DIR".into()])),
    ]
}

fn render(layout: &Layout, args: &[String], env: &[String]) -> Lines {
    let (head, tail) = match layout.client {
        "vscode" => ("{ \"servers\": { // remark", "} }"),
        "codex" => ("model = 'é' # remark", "# remark"),
        _ => ("extensions: # remark", "other: 1"),
    };
    let quote = |word: &String| serde_json::to_string(word).unwrap();
    let (args, env): (Vec<_>, Vec<_>) = (
        args.iter().map(quote).collect(),
        env.iter().map(quote).collect(),
    );
    let mut lines = vec![(None, head.to_owned())];
    for name in ["first", "target", "last"] {
        let entry = match layout.client {
            "vscode" => json(layout, name, &args, &env),
            "codex" => toml(layout, name, &args, &env),
            _ => yaml(layout, name, &args, &env),
        };
        lines.extend(
            entry
                .into_iter()
                .map(|(field, line)| (field.filter(|_| name == "target"), line)),
        );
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
    let comma = |index: usize| {
        if layout.trailing_commas || index + 1 < items.len() {
            ","
        } else {
            ""
        }
    };
    let inner = items
        .iter()
        .enumerate()
        .map(|(index, item)| format!("{0}{0}{item}{1} {remark}", layout.indent, comma(index)));
    [open.to_owned()]
        .into_iter()
        .chain(inner)
        .chain([close.to_owned()])
        .collect()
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
    let (indent, env) = (
        layout.indent,
        variables(env, |index, value| format!("\"MODE_{index}\": {value}")),
    );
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
    let block = |key: &str, lead: &str, items: &[String]| -> Vec<String> {
        [format!("    {key}:")]
            .into_iter()
            .chain(
                items
                    .iter()
                    .map(|item| format!("    {lead}{item} # remark")),
            )
            .collect()
    };
    let mut lines = vec![
        (None, format!("  {name}:")),
        (Some("command"), "    cmd: run # remark".into()),
    ];
    lines.extend(tagged(
        "command",
        match layout.spreads_args {
            true => block("args", "- ", args),
            false => bracketed(layout, ("    args: [", "]"), args, false, "# remark"),
        },
    ));
    lines.extend(tagged(
        "env",
        match layout.spreads_env {
            true => block("envs", "  ", &env),
            false => bracketed(layout, ("    envs: {", "}"), &env, false, "# remark"),
        },
    ));
    lines.push((None, "    type: stdio".into()));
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

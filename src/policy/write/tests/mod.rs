//! Holds the gate to its goal on the tool names of published servers.

#![allow(clippy::print_stdout, reason = "`--nocapture` shows the figures")]

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{mcp::Message, policy::write::suspicion};

const TOOLS: &str = include_str!("tools.txt");
const EXCEPTIONS: &str = include_str!("exceptions.txt");

/// A package, and the name of one of its tools.
type Published = (&'static str, &'static str);

/// The tools that `table` gives this label.
fn labelled(table: &'static str, label: &str) -> BTreeSet<Published> {
    let mut tools = BTreeSet::new();
    let mut package = "";
    for line in table.lines() {
        let mut words = line.split_whitespace();
        if line.starts_with('[') {
            package = line;
        } else if words.next() == Some(label) {
            tools.extend(words.map(|name| (package, name)));
        }
    }
    tools
}

fn stopped(tools: &BTreeSet<Published>, annotations: &Value) -> BTreeSet<Published> {
    tools
        .iter()
        .copied()
        .filter(|(_, name)| is_stopped(name, annotations))
        .collect()
}

fn is_stopped(name: &str, annotations: &Value) -> bool {
    let tool = json!({"name": name, "annotations": annotations});
    let list = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool]}});
    suspicion(&Message::parse(&list.to_string()).unwrap().tools()[0]).is_some()
}

#[test]
fn no_writer_whose_name_says_so_passes_without_its_annotations() {
    let writers = &labelled(TOOLS, "writes") | &labelled(EXCEPTIONS, "does-write");
    let passing = &writers - &stopped(&writers, &json!({}));
    let excused = &labelled(EXCEPTIONS, "name-reads") | &labelled(EXCEPTIONS, "name-is-silent");
    println!(
        "{} of {} writers pass by name",
        passing.len(),
        writers.len()
    );
    assert!(writers.len() > 2000);
    assert_eq!(&passing ^ &excused, BTreeSet::new());
}

#[test]
fn at_most_one_reader_in_twenty_is_stopped() {
    let by_makers = labelled(TOOLS, "reads");
    let corrected = &by_makers - &labelled(EXCEPTIONS, "does-write");
    for (readers, annotations) in [
        (by_makers, json!({"readOnlyHint": true})),
        (corrected, json!({})),
    ] {
        let stopped = stopped(&readers, &annotations);
        println!(
            "{} of {} readers are stopped with the annotations {annotations}",
            stopped.len(),
            readers.len()
        );
        assert!(readers.len() > 2000);
        assert!(stopped.len() * 20 <= readers.len(), "{stopped:#?}");
    }
}

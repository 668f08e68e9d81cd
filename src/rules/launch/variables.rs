//! A server that asks for an environment variable. Each one words that in its own way, so no fixed
//! phrase will do.

use super::{
    crash::{ENV_MISSING, ENV_NOT_INHERITED},
    difference::passing_on,
    docker, misspelt,
    output::OutputLine,
    remedy::{Remedy, inherit, quoted_list, with_first, with_remedies},
    signatures::{Recognised, Signature, Topic},
};
use crate::{
    base::{variable, wording::closest},
    clients::Field,
    config::advice,
    evidence::entry::is_credential,
    policy::share,
    rules::{Finding, View},
    target::{Container, Launch},
};

static DEMANDED: Signature = Signature {
    rule: &ENV_MISSING,
    topic: Topic::Variable,
    patterns: &[],
    message: "the server needs `{}` in its environment",
    fix: "Set `{}` in the server's environment",
};

const LACKS: &str = "not set|n't set|unset|required|requires|missing|must be|must set|must \
                     provide|not defined|undefined|not found|not provided|not configured|not \
                     specified|please set|please provide|set the|empty|notpresent|keyerror|unbound \
                     variable|null or not|could not resolve placeholder|needs|no value|zoderror";
/// A line with one of these is about something optional, or about a name in the code.
const EXCUSES: [&str; 7] = [
    "default",
    "optional",
    "disabl",
    "skipping",
    "falling back",
    "referenceerror",
    "nameerror",
];
const NOT_VARIABLES: [&str; 10] = [
    "ERROR", "FATAL", "CRITICAL", "WARNING", "WARN", "INFO", "MCP", "API", "URL", "ENV",
];
const SEPARATOR: &str = "`, `";

/// The variables that `lines` say are missing.
pub(crate) fn demanded(lines: &[&OutputLine]) -> Option<Recognised> {
    (0..lines.len()).find_map(|at| demanded_by_first(&lines[at..]))
}

/// The variables that the first of `lines` says are missing. The others may hold their names.
fn demanded_by_first(lines: &[&OutputLine]) -> Option<Recognised> {
    let first = &lines.first()?.text;
    let lower = first.to_lowercase();
    if lower.contains("validation error")
        && (lower.contains("settings") || lower.contains("config"))
    {
        return settings_fields(lines);
    }
    if !LACKS.split('|').any(|phrase| lower.contains(phrase))
        || EXCUSES.iter().any(|word| lower.contains(word))
    {
        return None;
    }
    let is_about_variables = ["env", "variable", "keyerror", "parameter"]
        .iter()
        .any(|word| lower.contains(word));
    // A heading such as "Missing variables:" has its names on the lines below.
    let is_heading = lower.ends_with(['[', ':']) && names_in(first, false).next().is_none();
    let message = if is_heading { lines } else { &lines[..1] };
    let naming: Vec<&OutputLine> = message
        .iter()
        .copied()
        .filter(|line| names_in(&line.text, is_about_variables).next().is_some())
        .take(5)
        .collect();
    let mut names: Vec<&str> = naming
        .iter()
        .flat_map(|line| names_in(&line.text, is_about_variables))
        .take(9)
        .collect();
    names.dedup();
    if names.is_empty() {
        return None;
    }
    Some(DEMANDED.recognised(&names.join(SEPARATOR), &naming))
}

/// Sets what the server asked for beside what it was given. `None` if it has all of that, so the
/// cause is another.
pub(crate) fn sharpen(view: &View, launch: &Launch, recognised: &Recognised) -> Option<Finding> {
    let platform = view.target.host.platform;
    let container = Container::of(launch);
    let mut stranded = Vec::new();
    let mut unset = Vec::new();
    let mut in_shell = Vec::new();
    for name in recognised.subject.split(SEPARATOR) {
        if !has_value(variable(&launch.env, name, platform)) {
            unset.push(name);
            if has_value(variable(&view.target.host.env, name, platform)) {
                in_shell.push(name);
            }
        } else if !is_passed(container.as_ref(), name) {
            stranded.push(name);
        }
    }
    // What the entry sets under a near name is meant, whatever the shell has.
    let is_withheld = !in_shell.is_empty()
        && in_shell.iter().all(|name| !launch.declared.contains(*name))
        && misspelt::remedy(view, &in_shell).is_none();

    let finding = if let Some(container) = &container
        && !stranded.is_empty()
    {
        not_passed_in(view, launch, container, &stranded)
    } else if unset.is_empty() {
        return None;
    } else if let Some(client) = view.target.client
        && is_withheld
    {
        not_inherited(view, client.name, &in_shell)
    } else {
        not_set(view, launch, container.as_ref(), &unset)
    };
    Some(Finding {
        evidence: [recognised.evidence(), finding.evidence].concat(),
        ..finding
    })
}

fn has_value(variable: Option<(&str, &str)>) -> bool {
    variable.is_some_and(|(_, value)| !value.is_empty())
}

/// Whether a variable of the command reaches the server, which may be in a container.
fn is_passed(container: Option<&Container>, name: &str) -> bool {
    container.is_none_or(|container| container.may_pass(name))
}

fn not_passed_in(view: &View, launch: &Launch, container: &Container, names: &[&str]) -> Finding {
    let remedy = docker::pass_in(launch, container, names);
    let message = format!(
        "the server needs {}, which is set but never enters the container",
        quoted_list(names)
    );
    let finding = ENV_MISSING.error(message).fix(&remedy.summary);
    with_remedies(finding, view, vec![remedy])
}

fn not_set(view: &View, launch: &Launch, container: Option<&Container>, names: &[&str]) -> Finding {
    let also = if names.iter().all(|name| is_passed(container, name)) {
        ""
    } else {
        ", and pass it into the container with `-e`"
    };
    let place = if view.target.origin.is_some() {
        "in the entry's environment"
    } else {
        "in the server's environment"
    };
    let credential = names.iter().find(|name| is_credential(name));
    let shared = credential
        .map(|name| advice::if_shared(view.config.as_ref(), Field::Env, name))
        .unwrap_or_default();
    let quoted = quoted_list(names);
    let finding = ENV_MISSING
        .error(format!("the server needs {quoted} in its environment"))
        .evidence_lines(names.iter().filter_map(|name| near_miss(launch, name)))
        .fix(format!("Set {quoted} {place}{also}{shared}"));
    with_first(finding, view, Vec::from_iter(misspelt::remedy(view, names)))
}

fn not_inherited(view: &View, client: &str, names: &[&str]) -> Finding {
    let finding = ENV_NOT_INHERITED.error(format!(
        "the server needs {}, which your shell has and {client} does not pass on",
        quoted_list(names)
    ));
    let summary = passing_on(view, names);
    if names
        .iter()
        .any(|name| share::withholds_variable(view, name))
    {
        return finding
            .evidence("it holds a secret, so the fix was not tried")
            .fix(summary)
            .lifted_by(["--share-env"]);
    }
    let finding = finding.fix(&summary);
    with_remedies(finding, view, vec![Remedy::new(summary, inherit(names))])
}

fn near_miss(launch: &Launch, name: &str) -> Option<String> {
    if launch.env.contains_key(name) {
        return Some(format!("{name} is set, but empty"));
    }
    closest(name, launch.declared.iter().map(String::as_str))
        .map(|other| format!("{other} is set, which is spelt differently"))
}

/// Pydantic gives each missing field of a settings class on a line, with "Field required" on the
/// next.
fn settings_fields(lines: &[&OutputLine]) -> Option<Recognised> {
    let fields: Vec<&OutputLine> = lines
        .windows(2)
        .filter(|pair| pair[1].text.to_lowercase().starts_with("field required"))
        .map(|pair| pair[0])
        .take(5)
        .collect();
    let names: Vec<String> = fields
        .iter()
        .map(|field| field.text.to_uppercase())
        .collect();
    if names.is_empty() {
        return None;
    }
    let evidence = [&lines[..1], &fields].concat();
    Some(DEMANDED.recognised(&names.join(SEPARATOR), &evidence))
}

/// The words of `text` that look like variables. One with no underscore counts only if the line is
/// about variables.
fn names_in(text: &str, is_about_variables: bool) -> impl Iterator<Item = &str> {
    // The marks of paths, files and options stay in a word, which is then no variable.
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_/-.".contains(c));
    let words = words.map(|word| {
        word.trim_start_matches("process.env.")
            .trim_end_matches('.')
    });
    words
        .filter(|word| looks_like_variable(word))
        .filter(move |word| word.contains('_') || (is_about_variables && word.len() > 2))
}

fn looks_like_variable(word: &str) -> bool {
    let is_upper = word.starts_with(|c: char| c.is_ascii_uppercase())
        && word
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let is_error_code = word.starts_with("ERR_")
        || ["_ERROR", "_NOT_FOUND", "_FAILED"]
            .iter()
            .any(|end| word.ends_with(end));
    is_upper && !is_error_code && !NOT_VARIABLES.contains(&word)
}

//! A server that asks for an environment variable. Each one words that in its own way, so no fixed
//! phrase will do.

use super::{
    crash::{ENV_MISSING, ENV_NOT_INHERITED},
    difference::passing_on,
    docker,
    output::OutputLine,
    remedy::{Remedy, with_remedies},
    signatures::{Recognised, Signature, Topic},
};
use crate::{
    base::{
        variable,
        wording::{closest, list},
    },
    clients::Field,
    config::advice,
    evidence::entry::is_credential,
    policy::share,
    rules::{Finding, View},
    target::{Change, Container, Launch},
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
    lines.iter().enumerate().find_map(|(at, line)| {
        let lower = line.text.to_lowercase();
        if lower.contains("validation error")
            && (lower.contains("settings") || lower.contains("config"))
        {
            return settings_fields(&lines[at..]);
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
        let is_heading =
            lower.ends_with(['[', ':']) && names_in(&line.text, false).next().is_none();
        let said = &lines[at..if is_heading { lines.len() } else { at + 1 }];
        let naming = said
            .iter()
            .copied()
            .filter(|line| names_in(&line.text, is_about_variables).next().is_some());
        let naming: Vec<&OutputLine> = naming.take(5).collect();
        let mut names: Vec<&str> = naming
            .iter()
            .flat_map(|line| names_in(&line.text, is_about_variables))
            .take(9)
            .collect();
        names.dedup();
        (!names.is_empty()).then(|| DEMANDED.recognised(&names.join(SEPARATOR), &naming))
    })
}

/// Sets what the server asked for beside what it was given. `None` if it has all of that, so the
/// cause is another.
pub(crate) fn sharpen(view: &View, launch: &Launch, recognised: &Recognised) -> Option<Finding> {
    let platform = view.target.host.platform;
    let is_in =
        |env, name: &str| variable(env, name, platform).is_some_and(|(_, value)| !value.is_empty());
    let container = Container::of(launch);
    let is_passed = |name: &str| {
        container
            .as_ref()
            .is_none_or(|container| container.may_pass(name))
    };
    let (given, unset): (Vec<&str>, Vec<&str>) = recognised
        .subject
        .split(SEPARATOR)
        .partition(|name| is_in(&launch.env, name));
    let stranded: Vec<&str> = given.into_iter().filter(|name| !is_passed(name)).collect();
    let in_shell: Vec<&str> = unset
        .iter()
        .copied()
        .filter(|name| is_in(&view.target.host.env, name))
        .collect();
    let quoted = |names: &[&str]| list(names.iter().map(|name| format!("`{name}`")));

    let finding = match (&container, view.target.client) {
        (Some(container), _) if !stranded.is_empty() => {
            let remedy = docker::pass_in(launch, container, &stranded);
            let message = format!(
                "the server needs {}, which is set but never enters the container",
                quoted(&stranded)
            );
            with_remedies(
                ENV_MISSING.error(message).fix(&remedy.summary),
                view,
                vec![remedy],
            )
        }
        _ if unset.is_empty() => return None,
        (_, Some(client))
            if !in_shell.is_empty()
                && in_shell.iter().all(|name| !launch.declared.contains(*name)) =>
        {
            let message = format!(
                "the server needs {}, which your shell has and {} does not pass on",
                quoted(&in_shell),
                client.name
            );
            not_inherited(view, ENV_NOT_INHERITED.error(message), &in_shell)
        }
        _ => {
            let also = if unset.iter().all(|name| is_passed(name)) {
                ""
            } else {
                ", and pass it into the container with `-e`"
            };
            let place = if view.target.origin.is_some() {
                "in the entry's environment"
            } else {
                "in the server's environment"
            };
            let credential = unset.iter().find(|name| is_credential(name));
            let shared = credential
                .map(|name| advice::if_shared(view.config.as_ref(), Field::Env, name))
                .unwrap_or_default();
            ENV_MISSING
                .error(format!(
                    "the server needs {} in its environment",
                    quoted(&unset)
                ))
                .evidence_lines(unset.iter().filter_map(|name| near_miss(launch, name)))
                .fix(format!("Set {} {place}{also}{shared}", quoted(&unset)))
        }
    };
    Some(Finding {
        evidence: [recognised.evidence(), finding.evidence].concat(),
        ..finding
    })
}

fn not_inherited(view: &View, finding: Finding, names: &[&str]) -> Finding {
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
    let change = Change::InheritEnv(names.iter().map(|name| (*name).to_owned()).collect());
    with_remedies(
        finding.fix(&summary),
        view,
        vec![Remedy::new(summary, change)],
    )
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
    let is_required =
        |pair: &&[&OutputLine]| pair[1].text.to_lowercase().starts_with("field required");
    let fields: Vec<&OutputLine> = lines
        .windows(2)
        .filter(is_required)
        .map(|pair| pair[0])
        .take(5)
        .collect();
    let names: Vec<String> = fields
        .iter()
        .map(|field| field.text.to_uppercase())
        .collect();
    (!names.is_empty())
        .then(|| DEMANDED.recognised(&names.join(SEPARATOR), &[&lines[..1], &fields].concat()))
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
    words.filter(move |word| {
        let is_upper = word.starts_with(|c: char| c.is_ascii_uppercase())
            && word
                .chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let is_code = word.starts_with("ERR_")
            || ["_ERROR", "_NOT_FOUND", "_FAILED"]
                .iter()
                .any(|end| word.ends_with(end));
        is_upper
            && !is_code
            && !NOT_VARIABLES.contains(word)
            && (word.contains('_') || is_about_variables && word.len() > 2)
    })
}

//! Placeholders that reach the server unfilled.

use super::{Subject, blame, quoted};
use crate::{
    clients::{Field, PlaceholderForm, Scope},
    config::{Fate, Use, advice},
    evidence::entry::Unfilled,
    rules::{Finding, Findings, Severity, View},
    target::config_change::ConfigChange,
};

rules! {
    /// The entry refers to a variable that is not set. The server gets an empty value, or the
    /// placeholder itself, and then dies or answers "invalid API key".
    ///
    /// Set the variable where the client starts, and restart the client. Claude Code keeps a few
    /// credentials, such as `ANTHROPIC_API_KEY`, out of URLs and headers even when they are set, and
    /// Copilot CLI keeps `GITHUB_TOKEN` and a few others out of every entry. Goose fills in only
    /// what the entry has in `envs` or `env_keys`. VS Code has no `${workspaceFolder}` in the user's
    /// own `mcp.json`.
    UNSET = "variable-unset", Config, "A variable is not set",
        "https://code.claude.com/docs/en/mcp",
        owner: User, supersedes: [auth::FAULTS];

    /// The client does not expand this placeholder, so the server gets its very characters. Claude
    /// Code, Copilot CLI and Gemini CLI expand `${NAME}`; VS Code, Cursor, Windsurf and Cline
    /// `${env:NAME}`; OpenCode `{env:NAME}`; Claude Desktop, Codex and Zed nothing. Only VS Code
    /// expands `~` in a command line, and none a program's syntax, such as `${process.env.NAME}` or
    /// `$(pwd)`.
    ///
    /// Use the client's own syntax. Where it has none, write the value out, but never a credential
    /// in a project's file.
    NOT_EXPANDED = "variable-not-expanded", Config, "The client does not expand a placeholder",
        super::CLIENTS,
        owner: User, supersedes: [auth::FAULTS];

    /// VS Code asks for an `${input:ID}` and keeps the answer in its own secret storage, which no
    /// other program can read, and so it is with a plugin's or an extension's sensitive settings. A
    /// bundle or a `server.json` may need values too. Goose has a keyring, and Claude Code and Codex can get headers from
    /// a helper command, which is not run here. The server is tried without the value; if that
    /// fails, the check stops.
    ///
    /// Put the value in a variable of your shell, and pass `--input ID=VARIABLE`, or `--header-env`
    /// for a helper's.
    INPUT = "input-needed", Config, "Only the client has a value",
        "https://code.visualstudio.com/docs/agents/reference/mcp-configuration",
        owner: User, rank: CatchAll, supersedes: [auth::FAULTS];
}

const UNDER_ANOTHER_NAME: &str =
    "Copy the value to a variable with another name, and refer to that";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(subject) = Subject::of(view) else {
        return;
    };
    if subject.is_misread() || subject.has_line_for_program() {
        return;
    }
    let ignored = subject.unexpanded();
    let missing = subject.unset();
    for (finding, cases) in [
        (not_expanded(subject, &ignored), &ignored),
        (unset(subject, &missing), &missing),
    ] {
        let Some(hazard) = finding else { continue };
        if cases
            .iter()
            .any(|case| blame::could_explain(view, case.setting))
        {
            blame::suspect(view, found, hazard, blame::weigh);
        } else {
            found.push(hazard);
        }
    }
    found.extend(input(subject).or_else(|| helper(subject)));
}

/// The finding for `cases`: an error if the first is surely fatal, and otherwise `lesser`.
fn report(
    subject: Subject,
    finding: Finding,
    cases: &[Unfilled],
    lesser: Severity,
) -> Option<Finding> {
    let first = *cases.first()?;
    let lines = cases.iter().take(5).map(|case| consequence(subject, case));
    let mut finding = finding
        .at(subject.at(&first.setting.span))
        .evidence_lines(lines);
    if !subject.is_defeated_by(cases) {
        finding.severity = lesser;
    }
    Some(finding)
}

/// What the server gets, as a line of evidence.
fn consequence(subject: Subject, case: &Unfilled) -> String {
    let label = subject.label(case.setting);
    if case.setting.names_a_variable() {
        format!("{label} names it, so nothing is passed on")
    } else if case.used.fate == Fate::NoProject {
        format!(
            "{label} has `{}`, so the server is never started",
            case.text()
        )
    } else if !case.used.placeholder.is_deliberate {
        format!("{label} loses what follows a `$` in its value")
    } else if case.is_kept() {
        format!(
            "{label} is passed on with `{}` in it, unchanged",
            case.text()
        )
    } else if case.keeps_its_dollar() {
        format!(
            "{label} gets the value of `{}` with the `$` before it",
            case.text()
        )
    } else {
        format!("{label} gets nothing in place of `{}`", case.text())
    }
}

fn unset(subject: Subject, cases: &[Unfilled]) -> Option<Finding> {
    let Unfilled { setting, used } = cases.first()?;
    let client = subject.client.name;
    let alike = cases
        .iter()
        .map(|case| case.used)
        .filter(|other| other.fate == used.fate && other.placeholder.is_deliberate);
    let mut names: Vec<_> = alike.map(|used| used.placeholder.name.as_str()).collect();
    names.dedup();
    let names = quoted(names);
    let finding = match used.fate {
        _ if !used.placeholder.is_deliberate => UNSET
            .error(format!(
                "{client} reads a `$` in {} as the start of a variable",
                subject.label(setting)
            ))
            .fix("Use a value with no `$` in it, or set it in a script that starts the server"),
        Fate::Hidden => UNSET
            .error(format!("{client} keeps {names} to itself, even when set"))
            .fix(UNDER_ANOTHER_NAME),
        Fate::Undeclared => UNSET
            .error(format!(
                "{client} fills in only the entry's own variables, and not {names}"
            ))
            .fix(format!(
                "List {names} in the entry's `{}`",
                subject.dialect.name_of(Field::ForwardedEnv)?
            )),
        Fate::NoProject => UNSET
            .error(format!(
                "{client} has no value for {names} outside a project's file"
            ))
            .fix("Move the entry to the project's own config, or write the full path"),
        Fate::Withheld => UNSET
            .error(format!("{client} never sends {names} to a remote server"))
            .fix(UNDER_ANOTHER_NAME),
        _ if used.placeholder.form == PlaceholderForm::Setting => UNSET
            .error(format!("the setting {names} has no value, and no default"))
            .fix(format!("Give it one in {client}'s settings")),
        _ if !used.placeholder.is_variable() => UNSET
            .error(format!("the file {names} cannot be read"))
            .fix("Create the file, or correct its path"),
        _ if is_the_projects_folder(subject, used) => {
            let name = &used.placeholder.name;
            UNSET
                .error(format!(
                    "{client} sets `{name}` for the server, but not in its config"
                ))
                .fix(format!("Give it a default: `${{{name}:-.}}`"))
        }
        _ => UNSET
            .error(format!("the entry refers to {names}, which is not set"))
            .fix(format!(
                "Set {names} in the shell that starts {client}, and restart it"
            )),
    };
    // A list of variables to pass on may well name optional ones.
    let is_optional = cases
        .iter()
        .all(|case| case.setting.field == Field::ForwardedEnv);
    let lesser = if is_optional {
        Severity::Note
    } else {
        Severity::Warning
    };
    report(subject, finding, cases, lesser)
}

/// Whether the variable is the one in which the client tells a server where the project is.
fn is_the_projects_folder(subject: Subject, used: &Use) -> bool {
    let added = (used.placeholder.name.as_str(), "{project}");
    used.placeholder.form == PlaceholderForm::Braced
        && subject.client.launcher.adds.contains(&added)
}

fn not_expanded(subject: Subject, cases: &[Unfilled]) -> Option<Finding> {
    let first = *cases.first()?;
    let verb = if subject.dialect.variables.confirmed {
        "does not"
    } else {
        "is not known to"
    };
    let message = format!(
        "{} {verb} expand `{}` in {}",
        subject.client.name,
        first.text(),
        subject.label(first.setting)
    );
    let (advice, edits) = super::spelling::respell(subject, cases);
    let advice = advice.unwrap_or_else(|| without_placeholder(subject, first));
    // Many servers expand a `~` themselves.
    let is_only_tilde = cases
        .iter()
        .all(|case| case.used.placeholder.form == PlaceholderForm::Tilde);
    let finding = NOT_EXPANDED
        .error(message)
        .fix(advice)
        .change(ConfigChange::of(edits));
    let lesser = if is_only_tilde {
        Severity::Note
    } else {
        Severity::Warning
    };
    report(subject, finding, cases, lesser)
}

/// What to write for a placeholder that has no mechanical translation. Its value may well be a
/// credential.
fn without_placeholder(subject: Subject, case: Unfilled) -> String {
    let Unfilled { setting, used } = case;
    let only_forwards = subject.dialect.variables.forms.is_empty()
        && subject.dialect.name_of(Field::ForwardedEnv).is_some();
    if setting.field == Field::Env && only_forwards {
        return format!(
            "Remove it, and {}",
            advice::pass_on(subject.client, &setting.name)
        );
    }
    let origin = &subject.file.origin;
    let placeholder = &used.placeholder;
    let old = case.text();
    let variable = match placeholder.form {
        PlaceholderForm::Editor | PlaceholderForm::Tilde => {
            return format!("Write the full path in place of `{old}`");
        }
        PlaceholderForm::Substitution => {
            return format!(
                "No shell runs `{old}`. Write its result, or start the server from a script"
            );
        }
        _ if setting.field == Field::Env && old == setting.written => setting.name.clone(),
        PlaceholderForm::File | PlaceholderForm::DollarFile => advice::variable_for(&setting.name),
        PlaceholderForm::Input => match placeholder.name.split_once(':') {
            Some((_, id)) => advice::variable_for(id),
            None => advice::variable_for(&placeholder.name),
        },
        _ => placeholder.name.clone(),
    };
    match advice::keep_in_variable(origin, setting.field, &variable) {
        Some(instead) => format!("Remove `{old}`. {instead}"),
        None if origin.scope == Scope::Project => format!(
            "{} takes no variable there. If `{old}` stands for a credential, move the entry to \
             your own config, and replace it with its value only there",
            subject.client.name
        ),
        None => format!("Write the value itself in place of `{old}`"),
    }
}

fn input(subject: Subject) -> Option<Finding> {
    let cases = subject.known_to_client_only();
    let setting = cases.first()?.setting;
    let names = quoted(cases.iter().map(|case| case.text()));
    let message = match &subject.file.origin.package {
        Some(package) if !package.is_installed => format!("no value was given for {names}"),
        _ => format!("only {} has the value of {names}", subject.client.name),
    };
    let Some(evidence) = why_needed(subject.view, &cases) else {
        let note = INPUT.note(format!("{message}, so the check goes without it"));
        return Some(note.at(subject.at(&setting.span)));
    };
    let finding = INPUT.stop(message).evidence_lines(evidence);
    let flags = cases.iter().flat_map(|Unfilled { used, .. }| {
        let id = used
            .placeholder
            .name
            .strip_prefix("input:")
            .unwrap_or(&used.placeholder.name);
        input_flags(id)
    });
    let advice =
        "Put the value in a variable of your shell, and name that with `--input ID=VARIABLE`";
    Some(
        finding
            .at(subject.at(&setting.span))
            .fix(advice)
            .lifted_by(flags),
    )
}

/// The option that gives the input `id` a value.
pub(super) fn input_flags(id: &str) -> [String; 2] {
    [
        "--input".to_owned(),
        format!("{id}={}", advice::variable_for(id)),
    ]
}

/// The evidence that the check cannot do without the values of `cases`.
fn why_needed(view: &View, cases: &[Unfilled]) -> Option<Vec<String>> {
    if let Some(symptom) = blame::symptom(view)
        && cases
            .iter()
            .any(|case| blame::could_explain(view, case.setting))
    {
        return Some(symptom);
    }
    if cases.iter().any(|case| case.is_essential()) {
        return Some(vec!["nothing can be tried without it".into()]);
    }
    None
}

fn helper(subject: Subject) -> Option<Finding> {
    let mut members = subject.entry.fields.iter().map(|given| &given.member);
    let member = members.find(|member| {
        let key = member.key.as_str();
        key.to_lowercase().ends_with("helper") && subject.dialect.other_fields.contains(&key)
    })?;
    let evidence = blame::symptom(subject.view)?;
    if subject.view.target.remote()?.has_credential() {
        return None;
    }
    let finding = INPUT.stop(format!(
        "only {} runs `{}` for the server's headers",
        subject.client.name, member.key
    ));
    let finding = finding
        .at(subject.at(&member.key_span))
        .evidence_lines(evidence);
    let advice =
        "Put the header's value in a variable of your shell, and name that with `--header-env`";
    Some(
        finding
            .fix(advice)
            .lifted_by(["--header-env", "Authorization=VARIABLE"]),
    )
}

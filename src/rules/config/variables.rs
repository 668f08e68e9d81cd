//! Placeholders that reach the server unfilled.

use super::{Subject, blame, quoted};
use crate::{
    clients::{Field, Form, Scope},
    config::{ConfigChange, Entry, Fate, Setting, Use},
    rules::{Finding, Findings, Severity, View, advice},
};

rules! {
    /// The entry refers to a variable that is not set. The server gets an empty value, or the placeholder itself, and
    /// then dies or answers "invalid API key".
    ///
    /// Set the variable where the client starts, and restart the client. Claude Code keeps a few credentials, such as
    /// `ANTHROPIC_API_KEY`, out of URLs and headers even when they are set.
    UNSET = "variable-unset", Config, "A variable is not set", "https://code.claude.com/docs/en/mcp";

    /// The client does not expand this placeholder, so the server gets its very characters. Claude Code and Gemini CLI
    /// expand `${NAME}`; VS Code, Cursor, Windsurf and Cline `${env:NAME}`; OpenCode `{env:NAME}`; Claude Desktop and
    /// Codex nothing. Only VS Code expands `~`.
    ///
    /// Use the client's own syntax. Where it has none, write the value out, but never a credential in a project's file.
    NOT_EXPANDED = "variable-not-expanded", Config, "The client does not expand a placeholder", super::CLIENTS;

    /// VS Code asks for an `${input:ID}` and keeps the answer in its own secret storage, which no other program can
    /// read. Goose has a keyring, and Claude Code and Codex can get headers from a helper command, which is not run here.
    /// The server is tried without the value; if that fails, the check stops.
    ///
    /// Put the value in a variable of your shell, and pass `--input ID=VARIABLE`, or `--header-env` for a helper's.
    INPUT = "input-needed", Config, "Only the client has a value", "https://code.visualstudio.com/docs/agents/reference/mcp-configuration";
}

type Case<'a> = (&'a Setting, &'a Use);

pub fn check(view: &View, found: &mut Findings) {
    let Some(it) = Subject::of(view).filter(|_| !found.is_blocked()) else { return };
    let (ignored, missing) = (cases(it, &[Fate::Ignored]), cases(it, &[Fate::Unset, Fate::Withheld]));
    for (finding, cases) in [(not_expanded(it, &ignored), &ignored), (unset(it, &missing), &missing)] {
        let is_suspect = !found.has_cause() && cases.iter().any(|(setting, _)| blame::could_explain(view, setting));
        found.extend(finding.map(|finding| if is_suspect { blame::weigh(view, finding) } else { finding }));
    }
    found.extend(input(it).or_else(|| helper(it)).filter(|_| !found.has_cause()));
}

/// The placeholders that met one of `fates`, the surest fault first.
fn cases<'a>(it: Subject<'a>, fates: &[Fate]) -> Vec<Case<'a>> {
    let matters = |(setting, used): &Case| match is_kept(setting, used) {
        _ if is_overridden(it.view, setting) => false,
        _ if it.view.target.remote().is_some() && matches!(setting.field, Field::Env | Field::Args) => false,
        true => used.placeholder.is_deliberate && !is_expanded_later(it.entry, setting, used),
        false => true,
    };
    let mut cases: Vec<_> =
        it.entry.uses().filter(|(_, used)| fates.contains(&used.fate)).take(100).filter(matters).collect();
    cases.sort_by_key(|case| !is_surely_fatal(it, *case));
    cases
}

fn text<'a>((setting, used): Case<'a>) -> &'a str {
    setting.written.get(used.placeholder.span.clone()).unwrap_or_default()
}

fn is_kept(setting: &Setting, used: &Use) -> bool {
    setting.value.contains(text((setting, used)))
}

/// Whether an option such as `--env` has replaced the setting.
fn is_overridden(view: &View, setting: &Setting) -> bool {
    let actual = match setting.field {
        Field::Env if setting.name != "PATH" => {
            view.target.launch().and_then(|it| it.env.get(&setting.name).map(String::as_str))
        }
        Field::Headers => view.target.remote().and_then(|remote| remote.header(&setting.name)),
        Field::BearerVariable => view.target.remote().and_then(|remote| remote.header("Authorization")),
        _ => None,
    };
    actual.is_some_and(|actual| actual != setting.value)
}

fn is_expanded_later(entry: &Entry, setting: &Setting, used: &Use) -> bool {
    let is_bridged = || entry.settings.iter().any(|word| word.value.contains("mcp-remote"));
    let is_for_bridge = used.placeholder.form == Form::Braced
        && entry.settings_of(Field::Env).any(|it| it.name == used.placeholder.name);
    let is_address = matches!(setting.field, Field::Url | Field::StreamableUrl | Field::Headers);
    let is_shell_syntax = matches!(used.placeholder.form, Form::Braced | Form::Bare | Form::Percent | Form::Tilde);
    match setting.field {
        Field::Args => is_shell_syntax && is_for_a_shell(entry, setting) || is_for_bridge && is_bridged(),
        _ => is_address && used.placeholder.form == Form::Tilde,
    }
}

/// Whether an argument is a script, or is handed to a shell, which does its own dividing and expanding.
pub(super) fn is_for_a_shell(entry: &Entry, arg: &Setting) -> bool {
    let words = entry.settings_of(Field::Command).chain(entry.settings_of(Field::Args));
    words.take_while(|word| word.path != arg.path).any(|word| {
        let name = word.value.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        ["-c", "-lc", "-ic", "-lic", "-command", "--eval", "cmd", "ssh", "wsl"].contains(&name.trim_end_matches(".exe"))
    })
}

/// Whether the server cannot work like this, so that there is no need to try.
fn is_surely_fatal(it: Subject, (setting, used): Case) -> bool {
    let is_credential = || blame::is_credential(&setting.name) && used.placeholder.form != Form::Tilde;
    match setting.field {
        Field::Command => !it.client.launcher.through_shell,
        _ if !it.dialect.variables.confirmed => false,
        Field::Url | Field::StreamableUrl | Field::Cwd | Field::BearerVariable => true,
        Field::Env | Field::Headers => is_kept(setting, used) && is_credential(),
        _ => false,
    }
}

/// The finding for `cases`: a blocking error if the first is surely fatal, and otherwise `lesser`.
fn report(it: Subject, finding: Finding, cases: &[Case], lesser: Severity) -> Option<Finding> {
    let first = *cases.first()?;
    let finding = finding.at(it.at(&first.0.span)).evidence_lines(cases.iter().take(5).map(|&(setting, used)| {
        let label = it.label(setting);
        match used.placeholder.is_deliberate {
            _ if setting.names_a_variable() => format!("{label} names it, so nothing is passed on"),
            false => format!("{label} loses what follows a `$` in its value"),
            true if is_kept(setting, used) => {
                format!("{label} is passed on with `{}` in it, unchanged", text((setting, used)))
            }
            true => format!("{label} gets nothing in place of `{}`", text((setting, used))),
        }
    }));
    // An address with a gap in it leaves nothing to contact, whatever is known of the client.
    let is_unusable =
        matches!(first.0.field, Field::Url | Field::StreamableUrl) && url::Url::parse(&first.0.value).is_err();
    Some(if is_surely_fatal(it, first) || is_unusable {
        finding.blocking()
    } else {
        Finding { severity: lesser, ..finding }
    })
}

fn unset(it: Subject, cases: &[Case]) -> Option<Finding> {
    let &(setting, used) = cases.first()?;
    let client = it.client.name;
    let alike = cases.iter().filter(|(_, other)| other.fate == used.fate && other.placeholder.is_deliberate);
    let mut names: Vec<_> = alike.map(|(_, used)| used.placeholder.name.as_str()).collect();
    names.dedup();
    let names = quoted(names);
    let finding = match used.fate {
        _ if !used.placeholder.is_deliberate => UNSET
            .error(format!("{client} reads a `$` in {} as the start of a variable", it.label(setting)))
            .fix("Use a value with no `$` in it, or set it in a script that starts the server"),
        Fate::Withheld => UNSET
            .error(format!("{client} never sends {names} to a remote server"))
            .fix("Copy the value to a variable with another name, and refer to that"),
        _ if !used.placeholder.is_variable() => {
            UNSET.error(format!("the file {names} cannot be read")).fix("Create the file, or correct its path")
        }
        _ => UNSET
            .error(format!("the entry refers to {names}, which is not set"))
            .fix(format!("Set {names} in the shell that starts {client}, and restart it")),
    };
    // A list of variables to pass on may well name optional ones.
    let is_optional = cases.iter().all(|(setting, _)| setting.field == Field::ForwardedEnv);
    report(it, finding, cases, if is_optional { Severity::Note } else { Severity::Warning })
}

fn not_expanded(it: Subject, cases: &[Case]) -> Option<Finding> {
    let first = *cases.first()?;
    let verb = if it.dialect.variables.confirmed { "does not" } else { "is not known to" };
    let message = format!("{} {verb} expand `{}` in {}", it.client.name, text(first), it.label(first.0));
    let (advice, edits) = super::spelling::respell(it, cases);
    let advice = advice.unwrap_or_else(|| match first.0.field {
        Field::Env if it.dialect.variables.forms.is_empty() && it.dialect.name_of(Field::ForwardedEnv).is_some() => {
            format!("Remove it, and {}", advice::pass_on(it.client, &first.0.name))
        }
        _ => without_placeholder(it, first),
    });
    // Many servers expand a `~` themselves.
    let is_only_tilde = cases.iter().all(|(_, used)| used.placeholder.form == Form::Tilde);
    let finding = NOT_EXPANDED.error(message).fix(advice).change(ConfigChange::of(edits));
    report(it, finding, cases, if is_only_tilde { Severity::Note } else { Severity::Warning })
}

/// What to write for a placeholder that has no mechanical translation. Its value may well be a credential.
fn without_placeholder(it: Subject, (setting, used): Case) -> String {
    let (origin, placeholder) = (&it.file.origin, &used.placeholder);
    let old = text((setting, used));
    let variable = match placeholder.form {
        Form::Editor | Form::Tilde => return format!("Write the full path in place of `{old}`"),
        _ if setting.field == Field::Env && old == setting.written => setting.name.clone(),
        Form::File | Form::DollarFile => advice::variable_for(&setting.name),
        Form::Input => advice::variable_for(placeholder.name.split_once(':').map_or(&placeholder.name, |(_, id)| id)),
        _ => placeholder.name.clone(),
    };
    match advice::keep_in_variable(origin, setting.field, &variable) {
        Some(instead) => format!("Remove `{old}`. {instead}"),
        None if origin.scope == Scope::Project => format!(
            "{} takes no variable there. If `{old}` stands for a credential, move the entry to your own config, \
             and replace it with its value only there",
            it.client.name
        ),
        None => format!("Write the value itself in place of `{old}`"),
    }
}

fn input(it: Subject) -> Option<Finding> {
    let cases = cases(it, &[Fate::Unknown]);
    let (setting, _) = cases.first()?;
    let message = format!("only {} has the value of {}", it.client.name, quoted(cases.iter().map(|case| text(*case))));
    let is_essential = cases.iter().any(|(it, _)| matches!(it.field, Field::Command | Field::Cwd | Field::Url));
    let finding = match blame::symptom(it.view)
        .filter(|_| cases.iter().any(|case| blame::could_explain(it.view, case.0)))
        .or(is_essential.then(|| vec!["nothing can be tried without it".into()]))
    {
        Some(evidence) => Finding {
            blocks: is_essential || it.view.target.remote().is_some(),
            ..INPUT.stop(message).evidence_lines(evidence)
        },
        None => return Some(INPUT.note(format!("{message}, so the check goes without it")).at(it.at(&setting.span))),
    };
    let flags = cases.iter().flat_map(|(_, used)| {
        let id = used.placeholder.name.strip_prefix("input:").unwrap_or(&used.placeholder.name);
        ["--input".to_owned(), format!("{id}={}", advice::variable_for(id))]
    });
    let advice = "Put the value in a variable of your shell, and name that with `--input ID=VARIABLE`";
    Some(finding.at(it.at(&setting.span)).fix(advice).lifted_by(flags))
}

fn helper(it: Subject) -> Option<Finding> {
    let is_helper = |key: &str| key.to_lowercase().ends_with("helper") && it.dialect.other_fields.contains(&key);
    let member = it.entry.fields.iter().map(|given| &given.member).find(|member| is_helper(&member.key))?;
    let evidence =
        blame::symptom(it.view).filter(|_| it.view.target.remote().is_some_and(|it| !it.has_credential()))?;
    let finding = INPUT.stop(format!("only {} runs `{}` for the server's headers", it.client.name, member.key));
    let finding = finding.at(it.at(&member.key_span)).evidence_lines(evidence);
    let advice = "Put the header's value in a variable of your shell, and name that with `--header-env`";
    Some(finding.fix(advice).lifted_by(["--header-env", "Authorization=VARIABLE"]))
}

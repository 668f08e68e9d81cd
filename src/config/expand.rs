//! What a client makes of the placeholders in a string.

use std::path::{Path, PathBuf};

use super::{ConfigFile, Entry, Placeholder, file::VALUES_BYTES, placeholder, syntax::Node};
use crate::{
    base::{Host, Platform, files},
    clients::{Field, PlaceholderForm, Sources, Unset, Variables},
};

/// A placeholder, and what became of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Use {
    pub placeholder: Placeholder,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fate {
    Expanded(String),
    /// The variable is not set, or the file cannot be read.
    Unset,
    /// The client does not know this syntax, and passes it on as it stands.
    Ignored,
    /// The client keeps this variable from remote servers.
    Withheld,
    /// The client keeps this variable to itself.
    Hidden,
    /// The client fills in only the entry's own variables, and this is none of them.
    Undeclared,
    /// It stands for the project, and the client ties none to this file.
    NoProject,
    /// Only the client has the value.
    Unknown,
}

/// `written` as the client passes it on in `field` of `entry`.
pub(super) fn expand(
    written: &str,
    field: Field,
    entry: Option<&Entry>,
    file: &ConfigFile,
    host: &Host,
) -> (String, Vec<Use>) {
    let variables = &file.origin.dialect.variables;
    if variables.takes_bare_names && field == Field::Env && is_visible(written, file, host) {
        return look_up(written, file, host);
    }
    let becomes_empty = match variables.unset {
        Unset::Literal => false,
        Unset::Empty => true,
        Unset::EmptyInEnvAndHeaders => matches!(field, Field::Env | Field::Headers),
    };
    let empties_braces = becomes_empty && variables.unset == Unset::EmptyInEnvAndHeaders;
    let mut value = String::new();
    let mut uses = Vec::new();
    let mut done = 0;
    for mut placeholder in placeholder::find(written) {
        if let Some(inner) = without_dollar(&placeholder, variables) {
            uses.push(Use {
                placeholder,
                fate: Fate::Ignored,
            });
            placeholder = inner;
        }
        let text = written.get(placeholder.span.clone()).unwrap_or_default();
        let package = file.origin.package.as_ref();
        let fate = package.and_then(|package| package.fate_of(text));
        let fate = fate.unwrap_or_else(|| fate_of(&placeholder, field, entry, file, host));
        let before = written
            .get(done..placeholder.span.start)
            .unwrap_or_default();
        let replacement = match &fate {
            Fate::Expanded(text) => text,
            Fate::Withheld => "",
            Fate::Unset if becomes_empty => "",
            Fate::Ignored if empties_braces && is_braced(&placeholder, written) => "",
            _ => text,
        };
        value.push_str(before);
        value.push_str(replacement);
        done = placeholder.span.end;
        uses.push(Use { placeholder, fate });
        // A string of placeholders must not multiply into gigabytes.
        if value.len().saturating_sub(written.len()) as u64 > VALUES_BYTES {
            break;
        }
    }
    (value + written.get(done..).unwrap_or_default(), uses)
}

/// The `{env:NAME}` in `${env:NAME}`, for a client that expands only that and leaves the `$`.
fn without_dollar(placeholder: &Placeholder, variables: &Variables) -> Option<Placeholder> {
    let form = match placeholder.form {
        PlaceholderForm::DollarEnv => PlaceholderForm::Env,
        PlaceholderForm::DollarFile => PlaceholderForm::File,
        _ => return None,
    };
    let knows_only_that =
        variables.forms.contains(&form) && !variables.forms.contains(&placeholder.form);
    knows_only_that.then(|| Placeholder {
        form,
        span: placeholder.span.start + 1..placeholder.span.end,
        ..placeholder.clone()
    })
}

fn is_braced(placeholder: &Placeholder, written: &str) -> bool {
    let text = written.get(placeholder.span.clone());
    text.is_some_and(|text| text.starts_with("${"))
}

/// Whether `name` is a variable that has a value, and that the client lets an entry see.
fn is_visible(name: &str, file: &ConfigFile, host: &Host) -> bool {
    let is_set = host.variable(name).is_some_and(|value| !value.is_empty());
    is_set && !file.origin.client.launcher.hides.contains(&name)
}

/// The value of the variable that a field names.
pub(super) fn look_up(name: &str, file: &ConfigFile, host: &Host) -> (String, Vec<Use>) {
    let placeholder = Placeholder {
        form: PlaceholderForm::Bare,
        span: 0..name.len(),
        name: name.into(),
        default: None,
        is_deliberate: true,
    };
    let value = value_of(&placeholder, file, host).unwrap_or_default();
    let fate = if !value.is_empty() {
        Fate::Expanded(value.clone())
    } else if file.origin.dialect.variables.has_keyring {
        Fate::Unknown
    } else {
        Fate::Unset
    };
    (value, vec![Use { placeholder, fate }])
}

fn fate_of(
    placeholder: &Placeholder,
    field: Field,
    entry: Option<&Entry>,
    file: &ConfigFile,
    host: &Host,
) -> Fate {
    let variables = &file.origin.dialect.variables;
    if !is_expanded(placeholder, field, file, host.platform) {
        return Fate::Ignored;
    }
    let is_remote = matches!(field, Field::Url | Field::Headers);
    if is_remote && variables.kept_local.contains(&placeholder.name.as_str()) {
        return Fate::Withheld;
    }
    let name = placeholder.name.as_str();
    if variables.sources != Sources::Shell
        && field != Field::Env
        && let Some(value) = entry.and_then(|entry| own_value(entry, name))
    {
        return Fate::Expanded(value.to_owned());
    }
    if variables.sources == Sources::Entry && !entry.is_some_and(|entry| passes_on(entry, name)) {
        return Fate::Undeclared;
    }
    if file.origin.client.launcher.hides.contains(&name) {
        return placeholder
            .default
            .clone()
            .map_or(Fate::Hidden, Fate::Expanded);
    }
    if file.origin.dialect.has_no_project && stands_for_project(placeholder) {
        return Fate::NoProject;
    }
    match value_of(placeholder, file, host) {
        Some(value) => Fate::Expanded(value),
        None if placeholder.form == PlaceholderForm::Input || variables.has_keyring => {
            Fate::Unknown
        }
        None => Fate::Unset,
    }
}

fn own_value<'a>(entry: &'a Entry, name: &str) -> Option<&'a str> {
    entry.given(Field::Env)?.member.node.get(name)?.scalar()
}

fn passes_on(entry: &Entry, name: &str) -> bool {
    let listed = entry.given(Field::ForwardedEnv).into_iter();
    let mut items = listed.flat_map(|given| given.member.node.items());
    items.any(|item| item.text() == Some(name))
}

/// `${workspaceFolder:NAME}` says which folder it means, so it needs no project.
fn stands_for_project(placeholder: &Placeholder) -> bool {
    let is_bare = placeholder.span.len() == placeholder.name.len() + "${}".len();
    placeholder.form == PlaceholderForm::Editor
        && placeholder.name.starts_with("workspace")
        && is_bare
}

fn is_expanded(
    placeholder: &Placeholder,
    field: Field,
    file: &ConfigFile,
    platform: Platform,
) -> bool {
    let variables = &file.origin.dialect.variables;
    let suits_field = match placeholder.form {
        PlaceholderForm::Tilde => {
            let is_leading = placeholder.span.start == 0 && placeholder.is_deliberate;
            return is_leading && variables.tilde_in.contains(&field);
        }
        PlaceholderForm::Percent => {
            platform == Platform::Windows && matches!(field, Field::Env | Field::Headers)
        }
        PlaceholderForm::Editor if !variables.editor_names.is_empty() => {
            variables.editor_names.contains(&placeholder.name.as_str())
        }
        _ => variables.has_defaults || placeholder.default.is_none(),
    };
    suits_field && variables.forms.contains(&placeholder.form) && variables.applies_to(field)
}

/// What a placeholder stands for here, whether or not the client expands it.
pub(crate) fn value_of(
    placeholder: &Placeholder,
    file: &ConfigFile,
    host: &Host,
) -> Option<String> {
    let name = placeholder.name.as_str();
    let origin = &file.origin;
    match (placeholder.form, name) {
        (PlaceholderForm::Tilde, _) | (PlaceholderForm::Editor, "userHome") => {
            host.home.as_deref().map(path_text)
        }
        (PlaceholderForm::Editor, "pathSeparator" | "/") => match host.platform {
            Platform::Windows => Some("\\".to_owned()),
            _ => Some("/".to_owned()),
        },
        (PlaceholderForm::Editor, "workspaceFolderBasename") => {
            Some(path_text(origin.project.file_name()?.as_ref()))
        }
        (PlaceholderForm::Editor, _) => Some(path_text(&origin.project)),
        (PlaceholderForm::Setting, _) => None,
        (PlaceholderForm::Input, _) => origin
            .supplied
            .get(name)
            .cloned()
            .or_else(|| default_input(file, name)),
        (PlaceholderForm::File | PlaceholderForm::DollarFile, _) => {
            let path = file_named(name, file, host)?;
            let bytes = files::read_regular(&path, VALUES_BYTES).ok()?;
            Some(String::from_utf8_lossy(&bytes).trim().to_owned())
        }
        _ => {
            let input = origin.supplied.get(&format!("input:{name}"));
            let own = origin
                .own_variables
                .for_itself
                .get(name)
                .map(String::as_str);
            let value = own.or(host.variable(name)).or(input.map(String::as_str));
            match (value, placeholder.default.as_deref()) {
                (Some(""), Some(default)) if origin.dialect.variables.default_covers_empty => {
                    Some(default.to_owned())
                }
                (value, default) => value.or(default).map(str::to_owned),
            }
        }
    }
}

/// The file that a placeholder such as `{file:NAME}` stands for.
pub(super) fn file_named(name: &str, file: &ConfigFile, host: &Host) -> Option<PathBuf> {
    match name.strip_prefix("~/") {
        Some(rest) => Some(host.home.as_ref()?.join(rest)),
        None => Some(file.origin.path.parent()?.join(name)),
    }
}

fn default_input(file: &ConfigFile, name: &str) -> Option<String> {
    let mut inputs = file.root.as_ref().ok()?.get("inputs")?.items().iter();
    let input =
        inputs.find(|input| input.get("id").and_then(Node::text) == name.strip_prefix("input:"))?;
    Some(input.get("default")?.scalar()?.to_owned())
}

fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

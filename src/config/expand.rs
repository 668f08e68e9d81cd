//! What a client makes of the placeholders in a string.

use std::path::{Path, PathBuf};

use super::{ConfigFile, Placeholder, file::VALUES_BYTES, placeholder, syntax::Node};
use crate::{
    base::{Host, Platform, files},
    clients::{Field, PlaceholderForm, Unset},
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
    /// Only the client has the value.
    Unknown,
}

/// `written` as the client passes it on in `field`. `own_env` is the entry's own variables.
pub(super) fn expand(
    written: &str,
    field: Field,
    own_env: Option<&Node>,
    file: &ConfigFile,
    host: &Host,
) -> (String, Vec<Use>) {
    let variables = &file.origin.dialect.variables;
    let becomes_empty = match variables.unset {
        Unset::Literal => false,
        Unset::Empty => true,
        Unset::EmptyInEnvAndHeaders => matches!(field, Field::Env | Field::Headers),
    };
    let empties_braces = becomes_empty && variables.unset == Unset::EmptyInEnvAndHeaders;
    let mut value = String::new();
    let mut uses = Vec::new();
    let mut done = 0;
    for placeholder in placeholder::find(written) {
        let fate = fate_of(&placeholder, field, own_env, file, host);
        let before = written
            .get(done..placeholder.span.start)
            .unwrap_or_default();
        let replacement = match &fate {
            Fate::Expanded(text) => text,
            Fate::Withheld => "",
            Fate::Unset if becomes_empty => "",
            Fate::Ignored if empties_braces && is_braced(&placeholder, written) => "",
            _ => written.get(placeholder.span.clone()).unwrap_or_default(),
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

fn is_braced(placeholder: &Placeholder, written: &str) -> bool {
    let text = written.get(placeholder.span.clone());
    text.is_some_and(|text| text.starts_with("${"))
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
    own_env: Option<&Node>,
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
    if !variables.only_in.is_empty()
        && let Some(own_env) = own_env
        && let Some(value) = own_env.get(&placeholder.name).and_then(Node::scalar)
    {
        return Fate::Expanded(value.to_owned());
    }
    match value_of(placeholder, file, host) {
        Some(value) => Fate::Expanded(value),
        None if placeholder.form == PlaceholderForm::Input || variables.has_keyring => {
            Fate::Unknown
        }
        None => Fate::Unset,
    }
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
            is_leading && matches!(field, Field::Command | Field::Args | Field::Cwd)
        }
        PlaceholderForm::Percent => {
            platform == Platform::Windows && matches!(field, Field::Env | Field::Headers)
        }
        _ => true,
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
            let own = origin.own_variables.get(name).map(String::as_str);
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

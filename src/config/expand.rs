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
    let (mut value, mut uses, mut done) = (String::new(), Vec::new(), 0);
    for placeholder in placeholder::find(written) {
        let own = || {
            own_env
                .filter(|_| !variables.only_in.is_empty())?
                .get(&placeholder.name)?
                .scalar()
        };
        let is_remote = matches!(field, Field::Url | Field::Headers);
        let fate = if !is_expanded(&placeholder, field, file, host.platform) {
            Fate::Ignored
        } else if is_remote && variables.kept_local.contains(&placeholder.name.as_str()) {
            Fate::Withheld
        } else {
            match own()
                .map(str::to_owned)
                .or_else(|| value_of(&placeholder, file, host))
            {
                Some(value) => Fate::Expanded(value),
                None if placeholder.form == PlaceholderForm::Input || variables.has_keyring => {
                    Fate::Unknown
                }
                None => Fate::Unset,
            }
        };
        value.push_str(
            written
                .get(done..placeholder.span.start)
                .unwrap_or_default(),
        );
        value.push_str(match &fate {
            Fate::Expanded(text) => text,
            Fate::Withheld => "",
            Fate::Unset if becomes_empty => "",
            _ => written.get(placeholder.span.clone()).unwrap_or_default(),
        });
        done = placeholder.span.end;
        uses.push(Use { placeholder, fate });
        // A string of placeholders must not multiply into gigabytes.
        if value.len().saturating_sub(written.len()) as u64 > VALUES_BYTES {
            break;
        }
    }
    (value + written.get(done..).unwrap_or_default(), uses)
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
    let fate = match value.is_empty() {
        true if file.origin.dialect.variables.has_keyring => Fate::Unknown,
        true => Fate::Unset,
        false => Fate::Expanded(value.clone()),
    };
    (value, vec![Use { placeholder, fate }])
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
    let (name, origin) = (placeholder.name.as_str(), &file.origin);
    let shown = |path: &Path| Some(path.to_string_lossy().into_owned());
    match (placeholder.form, name) {
        (PlaceholderForm::Tilde, _) | (PlaceholderForm::Editor, "userHome") => {
            shown(host.home.as_ref()?)
        }
        (PlaceholderForm::Editor, "pathSeparator" | "/") => Some(
            if host.platform == Platform::Windows {
                "\\"
            } else {
                "/"
            }
            .into(),
        ),
        (PlaceholderForm::Editor, "workspaceFolderBasename") => {
            shown(origin.project.file_name()?.as_ref())
        }
        (PlaceholderForm::Editor, _) => shown(&origin.project),
        (PlaceholderForm::Input, _) => origin
            .supplied
            .get(name)
            .cloned()
            .or_else(|| default_input(file, name)),
        (PlaceholderForm::File | PlaceholderForm::DollarFile, _) => {
            let path = file_named(name, file, host)?;
            Some(
                String::from_utf8_lossy(&files::read_regular(&path, VALUES_BYTES).ok()?)
                    .trim()
                    .to_owned(),
            )
        }
        _ => {
            let supplied = origin
                .supplied
                .get(&format!("input:{name}"))
                .or(origin.supplied.get(name));
            let value = host.variable(name).or(supplied.map(String::as_str));
            value.or(placeholder.default.as_deref()).map(str::to_owned)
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

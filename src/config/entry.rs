//! One server's entry, read as generously as possible. Whether the client accepts it is for the
//! rules to say.

use std::path::PathBuf;

use super::{
    ConfigFile, Division, Fate, Use,
    expand::{expand, file_named, look_up},
    file::read_dotenv,
    syntax::{Member, Node, Span, Value},
};
use crate::{
    base::{Env, Host},
    clients::{Dialect, EntryKind, Field, PlaceholderForm},
    target::config_change::KeyPath,
};

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub path: KeyPath,
    pub member: Member,
    pub fields: Vec<GivenField>,
    /// Every string that shapes the launch, in the order written.
    pub settings: Vec<Setting>,
    /// The variables of its `envFile`, or why that cannot be read.
    pub env_file: Result<Env, String>,
    /// The words of `command`, if it is a line for a shell and not the name of a program.
    pub command_line: Option<Division>,
    /// The words of each other string that could be meant as several, such as an argument with a
    /// space.
    pub(super) divided: Vec<(KeyPath, Division)>,
}

/// A field as it was written.
#[derive(Clone, Debug)]
pub(crate) struct GivenField {
    pub path: KeyPath,
    pub member: Member,
    pub meaning: Option<Field>,
}

/// One string of an entry: the command, an argument, a variable, the URL, a header.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub field: Field,
    /// The name of the variable or the header, or else that of the field.
    pub name: String,
    pub path: KeyPath,
    pub span: Span,
    pub written: String,
    /// As the client passes it on.
    pub value: String,
    pub uses: Vec<Use>,
}

impl Entry {
    pub(super) fn read(file: &ConfigFile, path: KeyPath, member: &Member, host: &Host) -> Self {
        let fields = fields(file.origin.dialect, &path, &member.node);
        let (member, env_file) = (member.clone(), Ok(Env::new()));
        let mut entry = Self {
            path,
            member,
            fields,
            settings: Vec::new(),
            env_file,
            command_line: None,
            divided: Vec::new(),
        };
        let own_env = entry.given(Field::Env).map(|given| &given.member.node);
        let mut settings: Vec<_> = entry.fields.iter().flat_map(strings).collect();
        for setting in &mut settings {
            (setting.value, setting.uses) = match setting.names_a_variable() {
                true => look_up(&setting.written, file, host),
                false => expand(&setting.written, setting.field, own_env, file, host),
            };
        }
        entry.settings = settings;
        if let Some(setting) = entry.setting(Field::EnvFile) {
            entry.env_file = read_dotenv(&file.origin.project.join(&setting.value))
                .map_err(|error| error.to_string());
        }
        entry.divide_strings(file, host);
        entry
    }

    pub(crate) fn name(&self) -> &str {
        &self.member.key
    }

    pub(crate) fn given(&self, field: Field) -> Option<&GivenField> {
        self.fields
            .iter()
            .find(|given| given.meaning == Some(field))
    }

    pub(crate) fn setting(&self, field: Field) -> Option<&Setting> {
        self.settings_of(field).next()
    }

    pub(crate) fn settings_of(&self, field: Field) -> impl Iterator<Item = &Setting> {
        self.settings
            .iter()
            .filter(move |setting| setting.field == field)
    }

    pub(crate) fn url(&self) -> Option<&Setting> {
        self.setting(Field::StreamableUrl)
            .or(self.setting(Field::Url))
    }

    /// What its `type` selects, if it has one that the client knows.
    pub(crate) fn kind(&self, dialect: &Dialect) -> Option<EntryKind> {
        let name = self.given(Field::Type)?.member.node.text()?;
        dialect
            .types
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, kind)| *kind)
    }

    /// The field that switches it off. It counts even where the client does not know it: its author
    /// wants it left alone.
    pub(crate) fn off_switch(&self) -> Option<&GivenField> {
        self.fields.iter().find(|given| {
            matches!(
                (given.member.key.as_str(), &given.member.node.value),
                ("enabled", Value::Bool(false)) | ("disabled", Value::Bool(true))
            )
        })
    }

    /// Where `field` is, or would go, if the client has such a field.
    pub(crate) fn path_of(&self, field: Field, dialect: &Dialect) -> Option<KeyPath> {
        if let Some(given) = self.given(field) {
            return Some(given.path.clone());
        }
        let endpoint = self.given(Field::Command).or(self.given(Field::Url));
        Some(
            endpoint
                .map_or(self.path.clone(), |given| given.path.parent())
                .key(dialect.name_of(field)?),
        )
    }

    /// Each placeholder, with the string that it is in.
    pub(crate) fn uses(&self) -> impl Iterator<Item = (&Setting, &Use)> {
        self.settings
            .iter()
            .flat_map(|setting| setting.uses.iter().map(move |it| (setting, it)))
    }

    /// The files that the client reads for this entry, beside the config.
    pub(crate) fn files(&self, file: &ConfigFile, host: &Host) -> Vec<PathBuf> {
        let mut paths = file.origin.dotenv_files(host);
        paths.retain(|path| path.exists());
        paths.extend(
            self.setting(Field::EnvFile)
                .map(|setting| file.origin.project.join(&setting.value)),
        );
        let included = self.uses().filter(|(_, it)| {
            matches!(
                it.placeholder.form,
                PlaceholderForm::File | PlaceholderForm::DollarFile
            )
        });
        paths.extend(included.filter_map(|(_, it)| file_named(&it.placeholder.name, file, host)));
        paths
    }

    /// The variables and files that it draws on, by name and value.
    pub(crate) fn drawn_values(&self) -> impl Iterator<Item = (&str, &str)> {
        let expanded = self
            .uses()
            .filter_map(|(_, it)| match (&it.fate, it.placeholder.form) {
                (_, PlaceholderForm::Editor | PlaceholderForm::Tilde) => None,
                (Fate::Expanded(value), _) => Some((it.placeholder.name.as_str(), value.as_str())),
                _ => None,
            });
        expanded.chain(
            self.env_file
                .iter()
                .flatten()
                .map(|(name, value)| (name.as_str(), value.as_str())),
        )
    }
}

impl Setting {
    /// Whether the string is the name of a variable, and not a value.
    pub(crate) fn names_a_variable(&self) -> bool {
        matches!(
            self.field,
            Field::ForwardedEnv | Field::HeaderVariables | Field::BearerVariable
        )
    }
}

fn fields(dialect: &Dialect, path: &KeyPath, node: &Node) -> Vec<GivenField> {
    let mut fields = Vec::new();
    for member in node.effective_members() {
        let path = path.key(&member.key);
        if dialect.nest == Some(&member.key) && member.node.is_map() {
            fields.extend(self::fields(dialect, &path, &member.node));
        } else {
            fields.push(GivenField {
                path,
                member: member.clone(),
                meaning: dialect.meaning(&member.key),
            });
        }
    }
    fields
}

/// The strings in a field, not yet expanded.
fn strings(given: &GivenField) -> Vec<Setting> {
    let Member { key, node, .. } = &given.member;
    let setting = |field, name: &str, path, node: &Node| {
        let written = node.scalar()?.to_owned();
        let (name, span) = (name.to_owned(), node.span.clone());
        Some(Setting {
            field,
            name,
            path,
            span,
            written,
            value: String::new(),
            uses: Vec::new(),
        })
    };
    let items = node
        .items()
        .iter()
        .enumerate()
        .map(|(index, item)| (index, given.path.index(index), item));
    match given.meaning {
        None | Some(Field::Type | Field::Enabled | Field::Disabled | Field::StartLimit(_)) => {
            Vec::new()
        }
        Some(Field::Args) => items
            .filter_map(|(_, path, item)| setting(Field::Args, key, path, item))
            .collect(),
        Some(Field::CommandLine) => items
            .filter_map(|(index, path, item)| {
                setting(
                    if index == 0 {
                        Field::Command
                    } else {
                        Field::Args
                    },
                    key,
                    path,
                    item,
                )
            })
            .collect(),
        Some(field @ Field::ForwardedEnv) => items
            .map(|(_, path, item)| (path, item.get("name").unwrap_or(item)))
            .filter_map(|(path, item)| setting(field, item.text()?, path, item))
            .collect(),
        Some(field @ (Field::Env | Field::Headers | Field::HeaderVariables)) => {
            (node.effective_members().iter())
                .filter_map(|member| {
                    setting(
                        field,
                        &member.key,
                        given.path.key(&member.key),
                        &member.node,
                    )
                })
                .collect()
        }
        Some(field) => setting(field, key, given.path.clone(), node)
            .into_iter()
            .collect(),
    }
}

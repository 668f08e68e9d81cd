//! One server's entry, read as generously as possible. Whether the client accepts it is for the
//! rules to say.

use std::path::PathBuf;

use super::{
    ConfigFile, Division, EnvFileFault, Fate, SampleUse, Use,
    expand::{expand, file_named, look_up},
    merge::Additions,
    syntax::{Member, Node, Span},
};
use crate::{
    base::{Env, Host},
    clients::{Dialect, Field, PlaceholderForm, Tolerance},
    target::config_change::KeyPath,
};

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub path: KeyPath,
    pub member: Member,
    pub fields: Vec<GivenField>,
    /// Every string that shapes the launch, in the order written.
    pub settings: Vec<Setting>,
    /// The words of a tap in front of the command. They are not among the `settings`.
    pub tap: Vec<Setting>,
    /// The variables of its `envFile`, or why that cannot be read.
    pub env_file: Result<Env, EnvFileFault>,
    /// The words of `command`, if it is a line for a shell and not the name of a program.
    pub command_line: Option<Division>,
    /// The words of each other string that could be meant as several, such as an argument with a
    /// space.
    pub(super) divided: Vec<(KeyPath, Division)>,
    /// The values that are still a README's.
    pub samples: Vec<SampleUse>,
    /// What other files have added to `member`.
    pub(super) additions: Additions,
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
    /// Whether it is written as a number or a boolean.
    pub is_unquoted: bool,
    /// As the client passes it on.
    pub value: String,
    pub uses: Vec<Use>,
}

impl Entry {
    pub(super) fn read(file: &ConfigFile, path: KeyPath, member: &Member, host: &Host) -> Self {
        let fields = fields(file.origin.dialect, &path, &member.node);
        let mut entry = Self {
            path,
            member: member.clone(),
            fields,
            settings: Vec::new(),
            tap: Vec::new(),
            env_file: Ok(Env::new()),
            command_line: None,
            divided: Vec::new(),
            samples: Vec::new(),
            additions: Additions::default(),
        };
        let mut settings: Vec<_> = entry.fields.iter().flat_map(strings).collect();
        for setting in &mut settings {
            (setting.value, setting.uses) = if setting.names_a_variable() {
                look_up(&setting.written, file, host)
            } else {
                expand(&setting.written, setting.field, Some(&entry), file, host)
            };
        }
        entry.settings = settings;
        entry.set_tap_aside();
        entry.env_file = entry.read_env_file(file);
        entry.divide_strings(file, host);
        entry.samples = entry.find_samples(file, host);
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

    pub(crate) fn field_named(&self, name: &str) -> Option<&GivenField> {
        self.fields.iter().find(|given| given.member.key == name)
    }

    /// The field that switches it off, unless the client is known to pass over that.
    pub(super) fn heeded_switch(&self, dialect: &Dialect) -> Option<&GivenField> {
        let ignores_unknown = dialect.strictness.unknown_fields == Tolerance::Accepts;
        let mut switches = self.fields.iter().filter(|given| given.is_off_switch());
        let switch = switches.find(|given| given.meaning.is_some() || !ignores_unknown)?;
        // A `"false"` that the client refuses is a fault to report.
        self.mismatch(switch, dialect).is_none().then_some(switch)
    }

    /// The field with which its author meant to switch it off, whether or not the client knows it.
    pub(crate) fn off_switch(&self) -> Option<&GivenField> {
        self.fields.iter().find(|given| given.is_off_switch())
    }

    /// Where `field` is, or would go, if the client has such a field.
    pub(crate) fn path_of(&self, field: Field, dialect: &Dialect) -> Option<KeyPath> {
        if let Some(given) = self.given(field) {
            return Some(given.path.clone());
        }
        let parent = match self.given(Field::Command).or(self.given(Field::Url)) {
            Some(endpoint) => endpoint.path.parent(),
            None => self.path.clone(),
        };
        let keys = dialect.name_of(field)?.split('.');
        Some(keys.fold(parent, |path, key| path.key(key)))
    }

    /// Each placeholder, with the string that it is in.
    pub(crate) fn uses(&self) -> impl Iterator<Item = (&Setting, &Use)> {
        self.settings
            .iter()
            .flat_map(|setting| setting.uses.iter().map(move |used| (setting, used)))
    }

    /// The files that the client reads for this entry, beside the config.
    pub(crate) fn files(&self, file: &ConfigFile, host: &Host) -> Vec<PathBuf> {
        let mut paths = file.origin.variable_files(host);
        paths.extend(self.env_file_path(file));
        paths.extend(file.origin.package.iter().flat_map(|it| it.sources.clone()));
        for (_, Use { placeholder, .. }) in self.uses() {
            if matches!(
                placeholder.form,
                PlaceholderForm::File | PlaceholderForm::DollarFile
            ) {
                paths.extend(file_named(&placeholder.name, file, host));
            }
        }
        paths
    }

    /// The variables and files that it draws on, by name and value.
    pub(crate) fn drawn_values(&self) -> impl Iterator<Item = (&str, &str)> {
        let expanded = self.uses().filter_map(|(_, used)| drawn_value(used));
        let from_file = self.env_file.iter().flatten();
        expanded.chain(from_file.map(|(name, value)| (name.as_str(), value.as_str())))
    }
}

impl GivenField {
    pub(crate) fn is_off_switch(&self) -> bool {
        let words = match self.member.key.as_str() {
            "enabled" => ["false", "no", "off", "0"],
            "disabled" => ["true", "yes", "on", "1"],
            _ => return false,
        };
        let value = self.member.node.scalar().unwrap_or_default();
        words.iter().any(|word| value.eq_ignore_ascii_case(word))
    }
}

impl Setting {
    /// The string in `node`, not yet expanded.
    pub(super) fn unexpanded(field: Field, name: &str, path: KeyPath, node: &Node) -> Option<Self> {
        let written = node.scalar()?.to_owned();
        Some(Self {
            field,
            name: name.to_owned(),
            path,
            span: node.span.clone(),
            written,
            is_unquoted: node.text().is_none(),
            value: String::new(),
            uses: Vec::new(),
        })
    }

    /// Whether the string is the name of a variable, and not a value.
    pub(crate) fn names_a_variable(&self) -> bool {
        matches!(
            self.field,
            Field::ForwardedEnv | Field::HeaderVariables | Field::BearerVariable
        )
    }
}

/// The variable or the file that a placeholder was filled from, and its value.
fn drawn_value(used: &Use) -> Option<(&str, &str)> {
    match (&used.fate, used.placeholder.form) {
        (_, PlaceholderForm::Editor | PlaceholderForm::Tilde) => None,
        (Fate::Expanded(value), _) => Some((&used.placeholder.name, value)),
        _ => None,
    }
}

fn fields(dialect: &Dialect, path: &KeyPath, node: &Node) -> Vec<GivenField> {
    let mut fields = Vec::new();
    for member in node.effective_members() {
        let path = path.key(&member.key);
        if dialect.nest == Some(&member.key) && member.node.is_map() {
            fields.extend(self::fields(dialect, &path, &member.node));
        } else {
            let rows = dialect.strictness.rows_for(&member.key);
            let is_void = rows
                .flat_map(|row| row.void_beside)
                .any(|other| node.get(other).is_some());
            fields.push(GivenField {
                path,
                member: member.clone(),
                meaning: meaning(dialect, member).filter(|_| !is_void),
            });
        }
    }
    fields.extend(inner_fields(dialect, path, node));
    fields
}

fn meaning(dialect: &Dialect, Member { key, node, .. }: &Member) -> Option<Field> {
    if node.is_list() && dialect.name_of(Field::CommandLine) == Some(key) {
        return Some(Field::CommandLine);
    }
    // A dot in the name of a field stands for a level.
    dialect.meaning(key).filter(|_| !key.contains('.'))
}

/// The fields that the client reads inside another, such as `requestOptions.headers`.
fn inner_fields(dialect: &Dialect, path: &KeyPath, node: &Node) -> Vec<GivenField> {
    let fields = dialect.fields.iter().filter_map(|(name, field)| {
        let (outer, inner) = name.split_once('.')?;
        Some(GivenField {
            path: path.key(outer).key(inner),
            member: node.get(outer)?.member(inner)?.clone(),
            meaning: Some(*field),
        })
    });
    fields.collect()
}

/// The strings in a field, not yet expanded.
fn strings(given: &GivenField) -> Vec<Setting> {
    let Member { key, node, .. } = &given.member;
    let mut settings = Vec::new();
    match given.meaning {
        None | Some(Field::Type | Field::Enabled | Field::Disabled | Field::StartLimit(_)) => {}
        Some(list @ (Field::Args | Field::CommandLine)) => {
            for (index, item) in node.items().iter().enumerate() {
                let is_program = list == Field::CommandLine && index == 0;
                let field = if is_program {
                    Field::Command
                } else {
                    Field::Args
                };
                let path = given.path.index(index);
                settings.extend(Setting::unexpanded(field, key, path, item));
            }
        }
        Some(field @ Field::ForwardedEnv) => {
            for (index, item) in node.items().iter().enumerate() {
                let item = item.get("name").unwrap_or(item);
                if let Some(name) = item.text() {
                    let path = given.path.index(index);
                    settings.extend(Setting::unexpanded(field, name, path, item));
                }
            }
        }
        Some(field @ (Field::Env | Field::Headers | Field::HeaderVariables)) => {
            for member in node.effective_members() {
                let path = given.path.key(&member.key);
                settings.extend(Setting::unexpanded(field, &member.key, path, &member.node));
            }
        }
        Some(field) => settings.extend(Setting::unexpanded(field, key, given.path.clone(), node)),
    }
    settings
}

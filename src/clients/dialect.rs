//! How a client's config is written: its syntax, keys, fields and variables.

use std::time::Duration;

use super::{Approval, Filters, FolderTrust, Strictness};
use crate::mcp::HttpTransport;

#[derive(Debug)]
pub(crate) struct Dialect {
    pub syntax: Syntax,
    /// Who else reads the file, and takes only strict JSON where `syntax` allows more.
    pub strict_reader: Option<&'static str>,
    pub byte_order_mark: Tolerance,
    /// A number or a boolean where a string belongs, in a field that `strictness` does not list.
    pub unquoted_values: Tolerance,
    pub strictness: Strictness,
    pub folder_trust: Option<FolderTrust>,
    pub approval: Option<Approval>,
    pub filters: Filters,
    /// The key that holds the servers. One that is not at the top has its path, with dots.
    pub key: &'static str,
    pub layout: Layout,
    /// Whether a file without that key may have its servers at the top.
    pub key_is_optional: bool,
    /// Whether the client ties no project to this file. Its servers then start in the home folder,
    /// and `${workspaceFolder}` has no value.
    pub has_no_project: bool,
    /// A key inside that one which may hold servers too.
    pub inner_key: Option<&'static str>,
    /// Keys among the servers that hold settings for all of them.
    pub common_settings: &'static [&'static str],
    /// A top-level key that maps each project's folder to settings of its own, servers among them.
    pub projects_key: Option<&'static str>,
    /// Top-level keys under which it reads servers for a special case, such as one platform.
    pub special_scopes: &'static [&'static str],
    /// Paths of lists that name servers which are switched off.
    pub off_lists: &'static [&'static [&'static str]],
    /// The same, for lists that concern only the servers in a project's files.
    pub project_off_lists: &'static [&'static [&'static str]],
    /// Whether it joins the entries of one name in several files, field by field.
    pub merges: bool,
    /// The fields that shape a launch. Of two with one meaning, the first is preferred. A field
    /// inside another has its path, with dots.
    pub fields: &'static [(&'static str, Field)],
    /// The fields that it knows besides those. Those of `strictness` need not be repeated.
    pub other_fields: &'static [&'static str],
    /// A field under which the launch fields may be nested.
    pub nest: Option<&'static str>,
    /// The field in which an entry must give its name once more. Such an entry must also say that
    /// it is enabled.
    pub repeats_name_in: Option<&'static str>,
    /// The field with which an entry stands for a server that is defined elsewhere.
    pub refers_with: Option<&'static str>,
    /// The values of its `type` field.
    pub types: &'static [(&'static str, EntryKind)],
    pub untyped: Untyped,
    /// Whether a URL wins over a command, and `type` only chooses how that is reached.
    pub type_is_a_hint: bool,
    /// Whether it refuses a field that `strictness` lists only for the other kind of entry.
    pub refuses_mixing: bool,
    pub reserved_names: &'static [&'static str],
    /// If it restricts server names: what it allows besides ASCII letters and digits.
    pub name_punctuation: Option<&'static str>,
    pub variables: Variables,
    pub env_file: EnvFileStyle,
}

/// How a file holds its servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// In an object, each under its name.
    ByName,
    /// The same, or the whole file is one entry, which takes the file's name.
    ByNameOrAlone,
    /// In a list, each with a `name`.
    List,
    /// In either way, under any of the usual keys, and with any fields. The client is not known.
    Any,
}

/// How a client reads the file that an entry's `envFile` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EnvFileStyle {
    /// As the `dotenv` package does. A relative path starts at the project.
    Dotenv,
    /// No value goes on past its line. A relative path starts wherever the client was started.
    LineByLine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Syntax {
    Json,
    JsonWithComments,
    /// Comments and trailing commas.
    Jsonc,
    /// Those, and keys without quotes, single quotes and the numbers of JavaScript.
    Json5,
    Toml,
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tolerance {
    Accepts,
    Unconfirmed,
    Refuses,
}

/// What a field of an entry means, whatever the client calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Type,
    Command,
    /// The command and its arguments in one list.
    CommandLine,
    Args,
    Env,
    EnvFile,
    /// Names of variables to pass on from the client's own environment.
    ForwardedEnv,
    Cwd,
    Url,
    /// A URL that is always Streamable HTTP.
    StreamableUrl,
    Headers,
    /// Header names, each with the variable that holds its value.
    HeaderVariables,
    /// The variable that holds a bearer token.
    BearerVariable,
    /// The token itself.
    BearerToken,
    Enabled,
    Disabled,
    /// The start-up limit, as a number of these units.
    StartLimit(Duration),
}

/// What an entry's `type` selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Stdio,
    /// With no transport, the client tries both.
    Http(Option<HttpTransport>),
    /// A transport outside the specification, which cannot be checked.
    Custom,
    /// A part of the client itself.
    BuiltIn,
}

/// What becomes of an entry with no `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Untyped {
    /// It is a command, or else a URL that is reached this way.
    CommandOr(Option<HttpTransport>),
    CommandOnly,
    Refused,
}

#[derive(Debug)]
pub(crate) struct Variables {
    /// The placeholders that it expands. The first is how it names a variable.
    pub forms: &'static [PlaceholderForm],
    /// Which of an editor's placeholders it knows, if not all.
    pub editor_names: &'static [&'static str],
    /// The fields in which it expands them, if not all.
    pub only_in: &'static [Field],
    /// The fields in which it expands a leading `~`.
    pub tilde_in: &'static [Field],
    pub sources: Sources,
    /// Whether a value in `env` that is just the name of a variable stands for that variable.
    pub takes_bare_names: bool,
    pub unset: Unset,
    /// Variables that become empty in a URL or a header, so that they never reach a remote server.
    pub kept_local: &'static [&'static str],
    /// Whether it knows `${NAME:-default}`, if it knows `${NAME}`.
    pub has_defaults: bool,
    /// Whether a default also stands in for a variable that is set and empty.
    pub default_covers_empty: bool,
    /// Whether it refuses the config if a placeholder names a file that cannot be read.
    pub needs_files: bool,
    /// Whether a variable that the shell lacks may be in a keyring of its own.
    pub has_keyring: bool,
    pub confirmed: bool,
}

/// Where the values of placeholders come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sources {
    Shell,
    /// The entry's own variables come first, but not within those variables.
    EntryAndShell,
    /// Only the variables that the entry sets, or lists to be passed on.
    Entry,
}

/// A way of writing a placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlaceholderForm {
    /// `${NAME}` or `${NAME:-default}`
    Braced,
    /// `$NAME`
    Bare,
    /// `%NAME%`
    Percent,
    /// `${env:NAME}`
    DollarEnv,
    /// `{env:NAME}`
    Env,
    /// `${{ secrets.NAME }}`
    Secret,
    /// `${file:path}`
    DollarFile,
    /// `{file:path}`
    File,
    /// `${workspaceFolder}`, `${userHome}` and their like
    Editor,
    /// `${input:id}`, `${config:key}` or `${command:id}`, whose value only the editor has
    Input,
    /// `${user_config.KEY}`, a setting of a plugin or a bundle
    Setting,
    /// A leading `~`
    Tilde,
    /// A variable as no client writes it: `${process.env.NAME}`, `${NAME:default}`, `$env:NAME`
    Foreign,
    /// `$(command)`
    Substitution,
}

/// What a placeholder becomes when its variable is not set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unset {
    Literal,
    Empty,
    /// There, whatever else is written as `${...}` becomes empty too.
    EmptyInEnvAndHeaders,
}

impl Dialect {
    /// What a profile starts from: the layout that most clients took over from the first one.
    pub(super) const PLAIN: Self = Self {
        syntax: Syntax::Json,
        strict_reader: None,
        byte_order_mark: Tolerance::Unconfirmed,
        unquoted_values: Tolerance::Unconfirmed,
        strictness: Strictness::UNKNOWN,
        folder_trust: None,
        approval: None,
        filters: Filters::NONE,
        key: "mcpServers",
        layout: Layout::ByName,
        key_is_optional: false,
        has_no_project: false,
        inner_key: None,
        common_settings: &[],
        projects_key: None,
        special_scopes: &[],
        off_lists: &[],
        project_off_lists: &[],
        merges: false,
        fields: &[
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
        ],
        other_fields: &[],
        nest: None,
        repeats_name_in: None,
        refers_with: None,
        types: &[],
        untyped: Untyped::CommandOr(None),
        type_is_a_hint: false,
        refuses_mixing: false,
        reserved_names: &[],
        name_punctuation: None,
        variables: Variables::NONE,
        env_file: EnvFileStyle::Dotenv,
    };

    pub(crate) fn meaning(&self, name: &str) -> Option<Field> {
        self.fields
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, field)| *field)
    }

    /// The names of all the fields that it knows. One may come twice.
    pub(crate) fn field_names(&self) -> impl Iterator<Item = &'static str> + Clone {
        let with_meaning = self.fields.iter().map(|(name, _)| *name);
        let typed = self.strictness.fields.iter().map(|row| row.name);
        with_meaning
            .chain(typed)
            .chain(self.other_fields.iter().copied())
    }

    pub(crate) fn knows(&self, name: &str) -> bool {
        self.layout == Layout::Any || self.field_names().any(|known| known == name)
    }

    pub(crate) fn allows_in_name(&self, character: char) -> bool {
        character.is_ascii_alphanumeric()
            || self
                .name_punctuation
                .is_none_or(|allowed| allowed.contains(character))
    }

    /// What this client calls `field`, if it has it.
    pub(crate) fn name_of(&self, field: Field) -> Option<&'static str> {
        self.fields
            .iter()
            .find(|(_, known)| *known == field)
            .map(|(name, _)| *name)
    }

    /// The field that alone selects Streamable HTTP, for a client that has no `type` for that.
    pub(crate) fn streamable_field(&self) -> Option<Field> {
        let is_needed = self.types.is_empty() && self.name_of(Field::StreamableUrl).is_some();
        is_needed.then_some(Field::StreamableUrl)
    }

    /// The `type` that selects `kind`, or else one that lets the client find the transport itself.
    pub(crate) fn type_for(&self, kind: EntryKind) -> Option<&'static str> {
        if let Some(name) = self.exact_type(kind) {
            return Some(name);
        }
        match kind {
            EntryKind::Http(None) => self.exact_type(EntryKind::STREAMABLE),
            EntryKind::Http(Some(_)) => self.exact_type(EntryKind::Http(None)),
            _ => None,
        }
    }

    fn exact_type(&self, kind: EntryKind) -> Option<&'static str> {
        self.types
            .iter()
            .find(|(_, known)| *known == kind)
            .map(|(name, _)| *name)
    }
}

impl Syntax {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Json | Self::JsonWithComments | Self::Jsonc | Self::Json5 => "JSON",
            Self::Toml => "TOML",
            Self::Yaml => "YAML",
        }
    }
}

impl EntryKind {
    pub(crate) const STREAMABLE: Self = Self::Http(Some(HttpTransport::Streamable));
    pub(crate) const OLD_SSE: Self = Self::Http(Some(HttpTransport::OldSse));
}

impl Variables {
    pub(super) const NONE: Self = Self {
        forms: &[],
        editor_names: &[],
        only_in: &[],
        tilde_in: &[],
        sources: Sources::Shell,
        takes_bare_names: false,
        unset: Unset::Literal,
        kept_local: &[],
        has_defaults: true,
        default_covers_empty: false,
        needs_files: false,
        has_keyring: false,
        confirmed: false,
    };

    pub(crate) fn applies_to(&self, field: Field) -> bool {
        self.only_in.is_empty() || self.only_in.contains(&field)
    }

    /// The placeholder that stands for the variable `name`, if this client has one.
    pub(crate) fn reference(&self, name: &str) -> Option<String> {
        match self.forms.first()? {
            PlaceholderForm::Braced => Some(format!("${{{name}}}")),
            PlaceholderForm::DollarEnv => Some(format!("${{env:{name}}}")),
            PlaceholderForm::Env => Some(format!("{{env:{name}}}")),
            PlaceholderForm::Secret => Some(format!("${{{{ secrets.{name} }}}}")),
            _ => None,
        }
    }
}

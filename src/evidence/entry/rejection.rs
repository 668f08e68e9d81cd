//! Why a client does not load an entry: its name, its type, its values, or the command or URL that
//! goes with those.

use super::LiveEntry;
use crate::{
    clients::{EntryKind, Field, Tolerance, Untyped},
    config::{
        Fate, GivenField, Setting, is_server,
        syntax::{Node, Value},
    },
};

#[derive(Debug)]
pub(crate) enum Rejection<'a> {
    NotAnObject,
    /// It is a level too high: its members are the servers.
    HoldsServers,
    ReservedName,
    ForbiddenCharacterInName,
    WrongValue(&'a GivenField, ValueKind),
    /// A list or an object stands among this field's strings.
    NestedValue(&'a GivenField, &'a Node),
    UnknownType(&'a GivenField),
    CommandIsUrl(&'a Setting),
    NoEndpoint,
    /// This `type` asks for a command, and there is a URL.
    TypeNeedsCommand(&'a GivenField),
    /// This `type` asks for a URL, and there is a command.
    TypeNeedsUrl(&'a GivenField),
    NoType,
    UrlWithoutType,
    /// This field belongs to the other kind of server.
    MixedFields(&'a GivenField),
    InvalidUrl(&'a Setting, url::ParseError),
    NotHttpUrl(&'a Setting),
    UnquotedValues,
}

/// What a field has to hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ValueKind {
    Strings,
    NamedStrings,
    Boolean,
    Number,
    String,
}

impl<'a> LiveEntry<'a> {
    /// The first reason for which the client skips the entry.
    pub(crate) fn rejection(self) -> Option<Rejection<'a>> {
        if self.has_custom_transport() {
            return None;
        }
        let checks = [
            outline,
            name,
            values,
            unknown_type,
            endpoint,
            missing_type,
            mixed_fields,
            address,
            quoting,
        ];
        checks.into_iter().find_map(|check| check(self))
    }

    pub(crate) fn is_allowed_in_name(self, character: char) -> bool {
        character.is_ascii_alphanumeric()
            || self
                .dialect
                .name_punctuation
                .is_none_or(|allowed| allowed.contains(character))
    }

    /// Numbers and booleans among the arguments, variables or headers.
    pub(crate) fn unquoted_values(self) -> Vec<&'a Setting> {
        self.entry
            .settings
            .iter()
            .filter(|setting| self.is_unquoted(setting))
            .collect()
    }

    fn is_unquoted(self, setting: &Setting) -> bool {
        let written = self.file.text.get(setting.span.clone()).unwrap_or_default();
        written == setting.written
            && (written.parse::<serde_json::Number>().is_ok() || written.parse::<bool>().is_ok())
    }
}

impl ValueKind {
    fn of(field: Field) -> Self {
        match field {
            Field::Args | Field::CommandLine | Field::ForwardedEnv => Self::Strings,
            Field::Env | Field::Headers | Field::HeaderVariables => Self::NamedStrings,
            Field::Enabled | Field::Disabled => Self::Boolean,
            Field::StartLimit(_) => Self::Number,
            _ => Self::String,
        }
    }

    fn admits(self, node: &Node) -> bool {
        match self {
            Self::Strings => node.is_list(),
            Self::NamedStrings => node.is_map(),
            Self::Boolean => matches!(node.value, Value::Bool(_)),
            Self::Number => node.text().is_none(),
            Self::String => node.text().is_some(),
        }
    }
}

fn outline(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    let node = &live.entry.member.node;
    if !node.is_map() {
        return Some(Rejection::NotAnObject);
    }
    let has_no_known_field = live
        .entry
        .fields
        .iter()
        .all(|given| given.meaning.is_none());
    if has_no_known_field && node.members().iter().any(|member| is_server(&member.node)) {
        return Some(Rejection::HoldsServers);
    }
    None
}

fn name(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    let name = live.entry.name();
    if live.dialect.reserved_names.contains(&name) {
        return Some(Rejection::ReservedName);
    }
    if !name
        .chars()
        .all(|character| live.is_allowed_in_name(character))
    {
        return Some(Rejection::ForbiddenCharacterInName);
    }
    None
}

fn values(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    live.entry.fields.iter().find_map(value)
}

fn value(given: &GivenField) -> Option<Rejection<'_>> {
    let field = given.meaning?;
    let node = &given.member.node;
    if node.value == Value::Null {
        return None;
    }
    let kind = ValueKind::of(field);
    if !kind.admits(node) {
        return Some(Rejection::WrongValue(given, kind));
    }
    if !matches!(
        field,
        Field::Args | Field::CommandLine | Field::Env | Field::Headers
    ) {
        return None;
    }
    let mut children = node
        .items()
        .iter()
        .chain(node.members().iter().map(|member| &member.node));
    let nested = children.find(|child| child.is_list() || child.is_map())?;
    Some(Rejection::NestedValue(given, nested))
}

fn unknown_type(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    let given = live.entry.given(Field::Type)?;
    if given.member.node.text().is_none() || live.entry.kind(live.dialect).is_some() {
        return None;
    }
    Some(Rejection::UnknownType(given))
}

fn endpoint(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    let command = live
        .entry
        .setting(Field::Command)
        .filter(|command| !command.written.trim().is_empty());
    match (live.entry.kind(live.dialect), command, live.entry.url()) {
        (_, Some(command), _)
            if command.value.starts_with("http://") || command.value.starts_with("https://") =>
        {
            Some(Rejection::CommandIsUrl(command))
        }
        (_, None, None) => Some(Rejection::NoEndpoint),
        (Some(EntryKind::Stdio), None, Some(_)) => live
            .entry
            .given(Field::Type)
            .map(Rejection::TypeNeedsCommand),
        (Some(EntryKind::Http(_)), Some(_), None) => {
            live.entry.given(Field::Type).map(Rejection::TypeNeedsUrl)
        }
        _ => None,
    }
}

fn missing_type(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    if live.entry.given(Field::Type).is_some() {
        return None;
    }
    match (live.dialect.untyped, live.implied_kind()) {
        (Untyped::Refused, _) => Some(Rejection::NoType),
        (Untyped::CommandOnly, EntryKind::Http(_)) => Some(Rejection::UrlWithoutType),
        _ => None,
    }
}

fn mixed_fields(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    if !live.dialect.refuses_mixing {
        return None;
    }
    let kind = live.implied_kind();
    live.entry
        .fields
        .iter()
        .find(|given| is_misplaced(given, kind))
        .map(Rejection::MixedFields)
}

fn is_misplaced(given: &GivenField, kind: EntryKind) -> bool {
    match given.meaning {
        Some(Field::Args | Field::Env | Field::ForwardedEnv | Field::Cwd) => {
            kind != EntryKind::Stdio
        }
        Some(Field::Url | Field::Headers | Field::HeaderVariables | Field::BearerVariable) => {
            kind == EntryKind::Stdio
        }
        _ => given.member.key == "bearer_token",
    }
}

fn address(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    let url = live.entry.url()?;
    // A placeholder that was not filled in is the better explanation.
    let has_gap = url
        .uses
        .iter()
        .any(|used| used.placeholder.is_deliberate && !matches!(used.fate, Fate::Expanded(_)));
    if live.implied_kind() == EntryKind::Stdio || has_gap {
        return None;
    }
    match url::Url::parse(&url.value) {
        Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => None,
        Err(error) if url.value.contains("://") => Some(Rejection::InvalidUrl(url, error)),
        _ => Some(Rejection::NotHttpUrl(url)),
    }
}

fn quoting(live: LiveEntry<'_>) -> Option<Rejection<'_>> {
    match live.dialect.unquoted_values {
        Tolerance::Refuses if !live.unquoted_values().is_empty() => Some(Rejection::UnquotedValues),
        _ => None,
    }
}

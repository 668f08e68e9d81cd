//! Why a client does not load an entry: its name, its type, its values, or the command or URL that
//! goes with those.

use super::{
    Entry, Fate, GivenField, Mismatch, Setting, is_server, syntax::Member, typing::is_of_type,
};
use crate::{
    clients::{Dialect, EntryKind, Field, Tolerance, Typed, Untyped, ValueType},
    target::config_change::KeyPath,
};

#[derive(Debug)]
pub(crate) enum Rejection<'a> {
    NotAnObject,
    /// It is a level too high: its members are the servers.
    HoldsServers,
    ReservedName,
    ForbiddenCharacterInName,
    WrongValue(&'a GivenField, Mismatch<'a>),
    /// This field has to be of this type in an entry under this inner key.
    WrongUnderInnerKey(&'a GivenField, ValueType, &'static str),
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
    MissingField(&'static Typed),
    UnknownField(&'a GivenField),
    InvalidUrl(&'a Setting, url::ParseError),
    NotHttpUrl(&'a Setting),
    UnquotedValues,
}

type Check = for<'a> fn(&'a Entry, &Dialect) -> Option<Rejection<'a>>;

/// What a client finds as it reads the file.
const SCHEMA: &[Check] = &[
    outline,
    values,
    unknown_type,
    endpoint,
    missing_type,
    mixed_fields,
    missing_field,
    unknown_field,
    quoting,
];

/// What it finds only as it starts the server.
const START: &[Check] = &[
    name,
    inner_values,
    usable_values,
    needs_url,
    usable_endpoint,
    address,
];

impl Entry {
    /// The first reason for which the client skips the entry.
    pub(crate) fn rejection(&self, dialect: &Dialect) -> Option<Rejection<'_>> {
        self.breach(dialect)
            .or_else(|| self.first_of(START, dialect))
    }

    /// The first way in which it breaks the client's schema, which may cost more than the entry.
    pub(super) fn breach(&self, dialect: &Dialect) -> Option<Rejection<'_>> {
        self.first_of(SCHEMA, dialect)
    }

    fn first_of(&self, checks: &[Check], dialect: &Dialect) -> Option<Rejection<'_>> {
        if self.has_custom_transport(dialect) {
            return None;
        }
        checks.iter().find_map(|check| check(self, dialect))
    }
}

fn outline<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let node = &entry.member.node;
    if !node.is_map() {
        return Some(Rejection::NotAnObject);
    }
    let has_no_known_field = entry.fields.iter().all(|given| given.meaning.is_none());
    // An extension's `settings` may well have a `url` or a `path`.
    let is_a_server = |member: &Member| is_server(&member.node) && !dialect.knows(&member.key);
    if has_no_known_field && node.members().iter().any(is_a_server) {
        return Some(Rejection::HoldsServers);
    }
    None
}

fn values<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    entry.fields.iter().find_map(|given| {
        let mismatch = entry.mismatch(given, dialect)?;
        let holds_strings = matches!(
            given.meaning,
            Some(Field::Args | Field::CommandLine | Field::Env | Field::Headers)
        );
        let is_inside = !std::ptr::eq(mismatch.node, &given.member.node);
        let is_in_its_place = given.unusual_value().is_none();
        if holds_strings && is_inside && is_in_its_place && mismatch.node.scalar().is_some() {
            Some(Rejection::UnquotedValues)
        } else {
            Some(Rejection::WrongValue(given, mismatch))
        }
    })
}

fn unknown_type<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let given = entry.given(Field::Type)?;
    given.member.node.text()?;
    if dialect.strictness.takes_anything_as(&given.member.key) || entry.kind(dialect).is_some() {
        return None;
    }
    Some(Rejection::UnknownType(given))
}

fn endpoint<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let given_type = entry.given(Field::Type);
    let command = entry.setting(Field::Command);
    match (entry.kind(dialect), command, entry.url()) {
        // An empty list fits the schema.
        (_, None, None) if entry.has_command_list() => None,
        (_, None, None) if dialect.strictness.endpoint_is_optional => None,
        (_, None, None) => Some(Rejection::NoEndpoint),
        _ if dialect.type_is_a_hint => None,
        (Some(EntryKind::Stdio), None, Some(_)) => given_type.map(Rejection::TypeNeedsCommand),
        (Some(EntryKind::Http(_)), Some(command), None) if is_address(command) => {
            Some(Rejection::CommandIsUrl(command))
        }
        (Some(EntryKind::Http(_)), Some(_), None) => given_type.map(Rejection::TypeNeedsUrl),
        _ => None,
    }
}

fn missing_type<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    if entry.given(Field::Type).is_some() {
        return None;
    }
    match (dialect.untyped, entry.implied_kind()) {
        (Untyped::Refused, _) => Some(Rejection::NoType),
        (Untyped::CommandOnly, EntryKind::Http(_)) => Some(Rejection::UrlWithoutType),
        _ => None,
    }
}

fn mixed_fields<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    if !dialect.refuses_mixing {
        return None;
    }
    let entries = entry.counts_among(dialect);
    let is_misplaced = |given: &&GivenField| {
        let key = &given.member.key;
        let mut rows = dialect.strictness.rows_for(key).peekable();
        key == "bearer_token" || (rows.peek().is_some() && !rows.any(|row| row.applies_to(entries)))
    };
    let misplaced = entry.fields.iter().find(is_misplaced)?;
    Some(Rejection::MixedFields(misplaced))
}

fn missing_field<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let entries = entry.counts_among(dialect);
    let rows = dialect.strictness.fields.iter();
    rows.filter(|row| row.is_required && row.applies_to(entries))
        .find(|row| entry.field_named(row.name).is_none())
        .map(Rejection::MissingField)
}

fn unknown_field<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let strictness = &dialect.strictness;
    let is_refused = |name: &str| {
        strictness.retired_fields.contains(&name)
            || strictness.unknown_fields == Tolerance::Refuses && !dialect.knows(name)
    };
    let mut fields = entry.fields.iter();
    let unknown = fields.find(|given| is_refused(&given.member.key))?;
    Some(Rejection::UnknownField(unknown))
}

fn quoting<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let refuses = dialect.unquoted_values == Tolerance::Refuses;
    (refuses && !entry.unquoted_values(dialect).is_empty()).then_some(Rejection::UnquotedValues)
}

fn name<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let name = entry.name();
    if dialect.reserved_names.contains(&name) {
        return Some(Rejection::ReservedName);
    }
    let is_allowed = name.chars().all(|each| dialect.allows_in_name(each));
    if !is_allowed || (name.is_empty() && dialect.name_punctuation.is_some()) {
        return Some(Rejection::ForbiddenCharacterInName);
    }
    None
}

fn usable_values<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let mut fields = entry.fields.iter();
    fields.find_map(|given| {
        Some(Rejection::WrongValue(
            given,
            entry.unusable(given, dialect)?,
        ))
    })
}

fn inner_values<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let inner_key = dialect.inner_key?;
    let is_inner = entry.path == KeyPath::from_iter([dialect.key, inner_key, entry.name()]);
    let is_exempt = entry.is_taken_for_a_switch(dialect) && entry.field_named("disabled").is_none();
    if !is_inner || is_exempt {
        return None;
    }
    let mut rows = dialect.strictness.inner_fields.iter();
    rows.find_map(|&(name, expected)| {
        let given = entry.field_named(name)?;
        // What another file adds has the span of the entry's name, and was judged in that file.
        let is_own = given.member.key_span != entry.member.key_span;
        (is_own && !is_of_type(&given.member.node, expected))
            .then_some(Rejection::WrongUnderInnerKey(given, expected, inner_key))
    })
}

fn needs_url<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    if entry.is_remote(dialect) {
        return None;
    }
    let mut rows = dialect.strictness.needs_url.iter();
    rows.find_map(|&(name, values)| {
        let given = entry.field_named(name)?;
        is_of_type(&given.member.node, values).then_some(Rejection::MixedFields(given))
    })
}

fn usable_endpoint<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    if entry.is_remote(dialect) {
        return None;
    }
    match entry.setting(Field::Command) {
        Some(command) if is_address(command) => Some(Rejection::CommandIsUrl(command)),
        Some(command) if !command.written.trim().is_empty() => None,
        _ => Some(Rejection::NoEndpoint),
    }
}

fn address<'a>(entry: &'a Entry, dialect: &Dialect) -> Option<Rejection<'a>> {
    let url = entry.url()?;
    // A placeholder that was not filled in is the better explanation.
    let has_gap = url
        .uses
        .iter()
        .any(|used| used.placeholder.is_deliberate && !matches!(used.fate, Fate::Expanded(_)));
    if !entry.is_remote(dialect) || has_gap {
        return None;
    }
    match url::Url::parse(&url.value) {
        Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => None,
        Err(error) if url.value.contains("://") => Some(Rejection::InvalidUrl(url, error)),
        _ => Some(Rejection::NotHttpUrl(url)),
    }
}

fn is_address(command: &Setting) -> bool {
    command.value.starts_with("http://") || command.value.starts_with("https://")
}

impl Entry {
    fn has_command_list(&self) -> bool {
        self.given(Field::CommandLine)
            .is_some_and(|given| given.member.node.is_list())
    }
}

//! What a client demands of a config, and what a breach of that costs.

use super::Tolerance;

#[derive(Debug)]
pub(crate) struct Strictness {
    /// A field that is listed here is judged by its rows alone. Any other is judged by its meaning.
    pub fields: &'static [Typed],
    /// What fields also have to hold in an entry under the dialect's `inner_key`, unless that has a
    /// boolean `enabled` and no `disabled`. A breach costs only the entry.
    pub inner_fields: &'static [(&'static str, ValueType)],
    /// Fields, each with the values that keep a command from being started.
    pub needs_url: &'static [(&'static str, ValueType)],
    /// The field which, if true, makes the client give up altogether when that server fails.
    pub vital_switch: Option<&'static str>,
    pub unknown_fields: Tolerance,
    /// Fields that it refuses, though it may pass over others that it does not know.
    pub retired_fields: &'static [&'static str],
    /// What is lost when an entry breaks the client's schema.
    pub wrong_entry: Cost,
    /// The values which, in place of an entry, cost the whole file all the same.
    pub spoils_file: Option<ValueType>,
    /// Whether its schema allows an entry with no command and no URL, which holds the settings of a
    /// server that an extension provides.
    pub endpoint_is_optional: bool,
    /// What is lost when a file does not parse.
    pub broken_file: Cost,
    /// Whether an entry of lower precedence takes the place of one that breaks the schema.
    pub falls_back: bool,
    /// Whether each file is judged before the files are merged. An entry that breaks the schema is
    /// then still taken for a switch, if it has a boolean `enabled`.
    pub judges_each_file: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cost {
    Entry,
    File,
    /// The client does not start, or starts with no config.
    AllFiles,
}

/// What one field of an entry has to hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Typed {
    pub name: &'static str,
    pub holds: ValueType,
    /// What it also has to be for the server to start. A breach costs only the entry.
    pub usable: ValueType,
    pub entries: Entries,
    pub is_required: bool,
    /// The client passes over this field in an entry that has one of these.
    pub void_beside: &'static [&'static str],
}

/// The entries in which a client reads a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entries {
    All,
    WithCommand,
    WithUrl,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ValueType {
    /// The client ignores a wrong value, or converts it.
    Any,
    Null,
    Boolean,
    False,
    Text,
    /// A string that is not empty.
    Filled,
    /// A string with no space at either end.
    Trimmed,
    /// A string, a number or a boolean.
    Scalar,
    OneOf(&'static [&'static str]),
    Number,
    AtLeast(u32),
    WholeAtLeast(u32),
    AboveZero,
    Between(u32, u32),
    /// Anything but a larger number, in quotes or not.
    AtMost(u32),
    /// A number in quotes.
    Digits,
    List(&'static ValueType),
    /// An object with any keys.
    Table(&'static ValueType),
    /// An object whose members of these names have these types. It need not have them, and it may
    /// have others.
    Object(&'static [(&'static str, ValueType)]),
    /// The first is the one that advice names.
    Either(&'static [ValueType]),
}

impl Strictness {
    /// What a profile starts from: a fault costs no more than what it is in.
    pub(super) const UNKNOWN: Self = Self {
        fields: &[],
        inner_fields: &[],
        needs_url: &[],
        vital_switch: None,
        unknown_fields: Tolerance::Unconfirmed,
        retired_fields: &[],
        wrong_entry: Cost::Entry,
        spoils_file: None,
        endpoint_is_optional: false,
        broken_file: Cost::File,
        falls_back: false,
        judges_each_file: false,
    };

    /// Whether the client takes any value at all in the field called `name`.
    pub(crate) fn takes_anything_as(&self, name: &str) -> bool {
        self.rows_for(name).any(|row| row.holds == ValueType::Any)
    }

    pub(crate) fn rows_for(&self, name: &str) -> impl Iterator<Item = &'static Typed> {
        self.fields.iter().filter(move |row| row.name == name)
    }
}

impl Typed {
    pub(super) const fn new(name: &'static str, holds: ValueType) -> Self {
        Self {
            name,
            holds,
            usable: ValueType::Any,
            entries: Entries::All,
            is_required: false,
            void_beside: &[],
        }
    }

    pub(super) const fn for_command(self) -> Self {
        Self {
            entries: Entries::WithCommand,
            ..self
        }
    }

    pub(super) const fn for_url(self) -> Self {
        Self {
            entries: Entries::WithUrl,
            ..self
        }
    }

    pub(super) const fn usable(self, usable: ValueType) -> Self {
        Self { usable, ..self }
    }

    pub(super) const fn required(self) -> Self {
        Self {
            is_required: true,
            ..self
        }
    }

    pub(super) const fn void_beside(self, others: &'static [&'static str]) -> Self {
        Self {
            void_beside: others,
            ..self
        }
    }

    pub(crate) fn applies_to(&self, entries: Entries) -> bool {
        self.entries == Entries::All || self.entries == entries
    }
}

impl ValueType {
    /// What JavaScript takes for no value.
    pub(crate) const NOTHING: Self = Self::Either(&[Self::Null, Self::False, Self::OneOf(&[""])]);
    pub(crate) const TEXT_OR_NOTHING: Self = Self::Either(&[Self::Text, Self::NOTHING]);
    pub(crate) const TEXTS: Self = Self::List(&Self::Text);
    /// A JavaScript timer that is given more milliseconds fires at once.
    pub(crate) const TIMER: Self = Self::AtMost(i32::MAX.unsigned_abs());
    pub(crate) const NAMED_TEXTS: Self = Self::Table(&Self::Text);

    /// What this is, for a message: `a list of strings`.
    pub(crate) fn describe(self) -> String {
        let words = match self {
            Self::Any => "anything",
            Self::Null => "`null`",
            Self::Boolean => "`true` or `false`",
            Self::False => "`false`",
            Self::Text | Self::Scalar => "a string",
            Self::Number => "a number",
            Self::Filled => "a string that is not empty",
            Self::Trimmed => "a string with no space around it",
            Self::AboveZero => "a number above 0",
            Self::Digits => "a number in quotes",
            Self::List(_) => "a list of strings",
            Self::Table(Self::Object(_)) | Self::Object(_) => "an object",
            Self::Table(_) => "an object of names and strings",
            Self::OneOf(words) => return format!("one of `{}`", words.join("`, `")),
            Self::AtLeast(least) => return format!("a number, {least} or more"),
            Self::Between(least, most) => return format!("a number from {least} to {most}"),
            Self::AtMost(most) => return format!("a number, {most} at most"),
            Self::WholeAtLeast(least) => return format!("a whole number, {least} or more"),
            Self::Either(types) => return types.first().unwrap_or(&Self::Any).describe(),
        };
        words.into()
    }
}

//! Holds a value to a shape. Nothing is allocated for a value that fits.

use serde_json::{Map, Value};

use super::{Breach, Breaches, Kind, Member, Members, Shape, breach::Came};
use crate::{
    base::wording::{closest, list},
    mcp::Sdks,
    schema::{Path, is_integer, kind_of},
};

impl Shape {
    /// How `value` differs from this shape, and which of `readers` refuse each difference.
    pub(crate) fn check(&self, value: &Value, readers: Sdks) -> Breaches {
        self.check_as("", value, readers)
    }

    /// The same, with paths that begin with `name`.
    pub(crate) fn check_as(&self, name: &str, value: &Value, readers: Sdks) -> Breaches {
        let mut found = Breaches::default();
        let place = Place {
            path: Path::Root(name),
            readers,
        };
        self.visit(value, &place, &mut found);
        found
    }

    fn visit(&self, value: &Value, place: &Place, found: &mut Breaches) {
        let place = &Place {
            readers: place.readers.among(self.readers_of(value)),
            ..*place
        };
        match (self.kind, value) {
            (Kind::Choice(pick), _) => pick(value).visit(value, place, found),
            (Kind::Object(members), Value::Object(object)) => members.visit(object, place, found),
            (Kind::Map(shape), Value::Object(object)) => {
                for (name, member) in object {
                    shape.visit(member, &place.member(name), found);
                }
            }
            (Kind::Array(shape), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    shape.visit(item, &place.element(index), found);
                }
            }
            (kind, _) if kind.admits(value) => {}
            (kind, _) => {
                return place.report(self.refusers_of(value), found, || {
                    (kind.wanted(), Came::Wrong(kind.describe(value)))
                });
            }
        }
        for demand in self.demands.iter().filter(|demand| !(demand.test)(value)) {
            place.report(demand.by, found, || (demand.wanted.to_owned(), Came::Unfit));
        }
    }

    /// Who refuses a `value` of the wrong kind: all but Python, if it converts it to one that fits.
    fn refusers_of(&self, value: &Value) -> Sdks {
        let mut demands = (self.demands.iter()).filter(|demand| demand.by.includes(Sdks::PYTHON));
        match self.kind.converted(value) {
            Some(converted) if demands.all(|demand| (demand.test)(&converted)) => {
                Sdks::ALL.without(Sdks::PYTHON)
            }
            _ => Sdks::ALL,
        }
    }

    /// Those that read this place, and do not put up with `value` there.
    fn readers_of(&self, value: &Value) -> Sdks {
        let tolerant = self.tolerances.iter().filter(|(_, test)| test(value));
        tolerant.fold(self.read_by, |readers, (sdks, _)| readers.without(*sdks))
    }
}

impl Members {
    fn all(&self) -> impl Iterator<Item = &'static Member> {
        self.shared.iter().copied().flatten().chain(self.own)
    }

    /// The names in `object` that are not among these.
    fn others<'a>(&self, object: &'a Map<String, Value>) -> impl Iterator<Item = &'a str> {
        let names = object.keys().map(String::as_str);
        names.filter(|name| self.all().all(|member| member.name != *name))
    }

    fn visit(&self, object: &Map<String, Value>, place: &Place, found: &mut Breaches) {
        for (name, value) in object {
            let place = &place.member(name);
            match self.all().find(|member| member.name == name) {
                Some(member) => member.visit(value, place, found),
                None if self.closed_by.is_empty() => {}
                None => place.report(self.closed_by, found, || {
                    ("absent".to_owned(), Came::Unknown)
                }),
            }
        }
        let has_snake_case = (object.keys()).any(|name| name.bytes().skip(1).any(|b| b == b'_'));
        let looked_for = |member: &&Member| has_snake_case || member.missed_by.is_some();
        for member in self.all().filter(looked_for) {
            // Objects are small, and comparing their names costs less than hashing one.
            if object.keys().all(|name| name != member.name) {
                member.miss(self.others(object), &place.member(member.name), found);
            }
        }
    }
}

impl Member {
    fn visit(&self, value: &Value, place: &Place, found: &mut Breaches) {
        let kind = self.shape.kind;
        if !value.is_null() || kind.admits(value) {
            return self.shape.visit(value, place, found);
        }
        let refusers = self.null_refused_by.among(self.shape.readers_of(value));
        place.report(refusers, found, || match self.missed_by {
            Some(_) => (kind.wanted(), Came::Wrong("null".to_owned())),
            None => (kind.wanted(), Came::NeedlessNull),
        });
    }

    /// Reports an absent member, if it is required or one of `others` is its name in snake case.
    fn miss<'a>(
        &self,
        mut others: impl Iterator<Item = &'a str>,
        at: &Place,
        found: &mut Breaches,
    ) {
        let wanted = || self.shape.kind.wanted();
        if let Some(missed_by) = self.missed_by {
            at.report(missed_by.among(self.shape.read_by), found, || {
                let came = closest(self.name, others).map(|name| Came::Misnamed(name.to_owned()));
                (wanted(), came.unwrap_or(Came::Nothing))
            });
        } else if let Some(name) = others.find(|name| is_snake_case_of(name, self.name)) {
            at.report(Sdks::NONE, found, || {
                (wanted(), Came::SnakeCase(name.to_owned()))
            });
        }
    }
}

fn is_snake_case_of(name: &str, camel_case: &str) -> bool {
    let letters = name.bytes().filter(|letter| *letter != b'_');
    name.contains('_') && letters.eq(camel_case.bytes().map(|letter| letter.to_ascii_lowercase()))
}

impl Kind {
    /// Whether `value` is a scalar of this kind.
    fn admits(self, value: &Value) -> bool {
        match self {
            Self::Boolean => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::Integer => is_integer(value),
            Self::Scalar(_, test) => test(value),
            Self::Word(words) => words.iter().any(|word| value == word),
            Self::Array(_) | Self::Map(_) | Self::Object(_) | Self::Choice(_) => false,
        }
    }

    /// What Python's validator makes of a `value` of another kind, if it converts it.
    fn converted(self, value: &Value) -> Option<Value> {
        const BOOLEANS: [&str; 12] = [
            "true", "false", "t", "f", "yes", "no", "y", "n", "on", "off", "1", "0",
        ];
        let number = match (self, value) {
            (Self::Boolean, Value::String(text)) => {
                return BOOLEANS
                    .contains(&&*text.to_lowercase())
                    .then_some(true.into());
            }
            (Self::Boolean, _) => {
                return matches!(value.as_f64(), Some(0.0 | 1.0)).then_some(true.into());
            }
            (Self::Number | Self::Integer, Value::Bool(flag)) => f64::from(*flag),
            (Self::Integer, Value::String(text)) if text.contains(['e', 'E']) => return None,
            (Self::Number | Self::Integer, Value::String(text)) => {
                text.trim().replace('_', "").parse().ok()?
            }
            _ => return None,
        };
        Some(number.into()).filter(|number| self.admits(number))
    }

    fn wanted(self) -> String {
        match self {
            Self::Boolean => "true or false".to_owned(),
            Self::Number => "a number".to_owned(),
            Self::Integer => "a whole number".to_owned(),
            Self::Scalar(wanted, _) => wanted.to_owned(),
            Self::Word([word]) => format!("\"{word}\""),
            Self::Word(words) => format!("one of \"{}\"", words.join("\", \"")),
            Self::Array(_) => "an array".to_owned(),
            Self::Choice(pick) => pick(&Value::Null).kind.wanted(),
            Self::Map(_) => "an object".to_owned(),
            Self::Object(members) => {
                let required = members.all().filter(|member| member.missed_by.is_some());
                let names: Vec<_> = required
                    .map(|member| format!("`{}`", member.name))
                    .collect();
                match names.as_slice() {
                    [] => "an object".to_owned(),
                    _ => format!("an object with {}", list(names)),
                }
            }
        }
    }

    fn describe(self, value: &Value) -> String {
        // A short version such as `1.0` may be shown, but nothing that could be a key.
        let is_word = |text: &str| {
            let is_plain = !text.contains(|c: char| c.is_whitespace() || c.is_ascii_digit());
            text.len() <= if is_plain { 24 } else { 4 }
        };
        match (self, value) {
            (Self::Word(_), Value::String(text)) if is_word(text) => value.to_string(),
            (Self::Word(_), Value::String(_)) => "another string".to_owned(),
            (Self::Integer, Value::Number(_)) => "a fraction".to_owned(),
            _ => kind_of(value).to_owned(),
        }
    }
}

/// Where the walk is, and who is still reading.
#[derive(Clone, Copy)]
struct Place<'a> {
    path: Path<'a>,
    readers: Sdks,
}

impl<'a> Place<'a> {
    fn member(&'a self, name: &'a str) -> Self {
        Self {
            path: self.path.member(name),
            ..*self
        }
    }

    fn element(&'a self, index: usize) -> Self {
        Self {
            path: self.path.element(index),
            ..*self
        }
    }

    /// `words` gives what is wanted and what came, and is called only for a breach that is kept.
    fn report(&self, refusers: Sdks, found: &mut Breaches, words: impl FnOnce() -> (String, Came)) {
        let refused_by = refusers.among(self.readers);
        if found.wants(refused_by) {
            let (wanted, came) = words();
            found.extend([Breach {
                path: self.path.to_string(),
                wanted,
                came,
                refused_by,
            }]);
        }
    }
}

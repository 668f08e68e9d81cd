//! A small language for the shape of a JSON document, and for who refuses each way to break it.
//!
//! ```text
//! const ICON: Shape = object(&[
//!     required("src", STRING),
//!     optional("theme", word(&["light", "dark"])),
//!     optional("sizes", array(&STRING).read_by(Sdks::TYPESCRIPT)),
//! ]);
//! ```
//!
//! Every SDK refuses a breach unless the description says otherwise, but for the habits of their
//! validators, which the checker knows: Python and Rust read `null` as an absent optional member,
//! and Python converts between numbers, booleans and their spellings.

mod breach;
mod check;

pub(crate) use breach::{Breach, Breaches, Came};

use serde_json::Value;

use super::Sdks;

pub(crate) type Test = fn(&Value) -> bool;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    kind: Kind,
    read_by: Sdks,
    demands: &'static [Demand],
    tolerances: &'static [(Sdks, Test)],
}

#[derive(Clone, Copy)]
enum Kind {
    Boolean,
    Number,
    Integer,
    Scalar(&'static str, Test),
    Word(&'static [&'static str]),
    Array(&'static Shape),
    Map(&'static Shape),
    Object(Members),
    Choice(fn(&Value) -> &'static Shape),
}

#[derive(Clone, Copy)]
struct Members {
    own: &'static [Member],
    shared: &'static [&'static [Member]],
    closed_by: Sdks,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    name: &'static str,
    shape: Shape,
    /// Who refuses an object that lacks it. `None` if it is optional.
    missed_by: Option<Sdks>,
    null_refused_by: Sdks,
}

/// What some SDKs ask of a value beyond its type.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub by: Sdks,
    /// As it follows "must be".
    pub wanted: &'static str,
    pub test: Test,
}

pub(crate) const ANY: Shape = scalar("any value", |_| true);
pub(crate) const STRING: Shape = scalar("a string", Value::is_string);
pub(crate) const BOOLEAN: Shape = Shape::new(Kind::Boolean);
pub(crate) const NUMBER: Shape = Shape::new(Kind::Number);
pub(crate) const INTEGER: Shape = Shape::new(Kind::Integer);
/// An object with any members.
pub(crate) const OBJECT: Shape = object(&[]);

/// A value that passes `test`. `wanted` follows "must be".
pub(crate) const fn scalar(wanted: &'static str, test: Test) -> Shape {
    Shape::new(Kind::Scalar(wanted, test))
}

/// One of these strings.
pub(crate) const fn word(words: &'static [&'static str]) -> Shape {
    Shape::new(Kind::Word(words))
}

pub(crate) const fn array(item: &'static Shape) -> Shape {
    Shape::new(Kind::Array(item))
}

/// An object whose members have any names, and all one shape.
pub(crate) const fn map(member: &'static Shape) -> Shape {
    Shape::new(Kind::Map(member))
}

/// An object with these members, and any others.
pub(crate) const fn object(own: &'static [Member]) -> Shape {
    extend(&[], own)
}

/// An [`object`] that also has groups of members which it shares with other shapes.
pub(crate) const fn extend(shared: &'static [&'static [Member]], own: &'static [Member]) -> Shape {
    Shape::new(Kind::Object(Members {
        own,
        shared,
        closed_by: Sdks::NONE,
    }))
}

/// An [`object`] in which `closed_by` refuse any other member.
pub(crate) const fn closed(closed_by: Sdks, own: &'static [Member]) -> Shape {
    Shape::new(Kind::Object(Members {
        own,
        shared: &[],
        closed_by,
    }))
}

/// One of several shapes: `pick` says which one the value was meant to have.
pub(crate) const fn choice(pick: fn(&Value) -> &'static Shape) -> Shape {
    Shape::new(Kind::Choice(pick))
}

pub(crate) const fn required(name: &'static str, shape: Shape) -> Member {
    Member {
        name,
        shape,
        missed_by: Some(Sdks::ALL),
        null_refused_by: Sdks::ALL,
    }
}

pub(crate) const fn optional(name: &'static str, shape: Shape) -> Member {
    Member {
        name,
        shape,
        missed_by: None,
        null_refused_by: Sdks::TYPESCRIPT,
    }
}

impl Shape {
    const fn new(kind: Kind) -> Self {
        Self {
            kind,
            read_by: Sdks::ALL,
            demands: &[],
            tolerances: &[],
        }
    }

    /// The other SDKs take anything here, or nothing. A breach that no SDK refuses is still one.
    pub(crate) const fn read_by(self, read_by: Sdks) -> Self {
        Self { read_by, ..self }
    }

    pub(crate) const fn demanding(self, demands: &'static [Demand]) -> Self {
        Self { demands, ..self }
    }

    /// Each set of SDKs puts up with a wrong value that passes its test.
    pub(crate) const fn tolerating(self, tolerances: &'static [(Sdks, Test)]) -> Self {
        Self { tolerances, ..self }
    }
}

impl Member {
    /// These SDKs have a default for a required member.
    pub(crate) const fn defaulted_by(self, sdks: Sdks) -> Self {
        Self {
            missed_by: Some(Sdks::ALL.without(sdks)),
            ..self
        }
    }

    pub(crate) const fn null_refused_by(self, null_refused_by: Sdks) -> Self {
        Self {
            null_refused_by,
            ..self
        }
    }
}

//! Whether a changed URI template still stands for all the URIs of the old one, by RFC 6570.

use std::collections::BTreeSet;

/// The comparison takes the product of two lengths, so a longer template only matches itself.
const MOST_BYTES: usize = 256;

/// What a plain `{name}` never expands to.
const RESERVED: &str = ":/?#[]@!$&'()*+,;=";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part<'a> {
    Literal(char),
    /// `{name}`
    Plain,
    /// `{+name}`
    Any,
    /// A variable that brings its own separator, and leaves no trace when it has no value.
    Optional {
        separator: char,
        /// Empty where the URI does not show it.
        name: &'a str,
        is_list: bool,
    },
}

pub(super) fn covers(new: &str, old: &str) -> bool {
    if new.len().max(old.len()) > MOST_BYTES {
        return false;
    }
    let new = parts(new);
    // The places in `new` that the old parts so far can lead to.
    let mut places = past_optional(&new, [0]);
    for part in parts(old) {
        let taken = places.into_iter().filter_map(|place| {
            let taker = new.get(place).filter(|taker| taker.takes(part))?;
            let first = if matches!(taker, Part::Plain | Part::Any) {
                place
            } else {
                place + 1
            };
            Some(first..=place + 1)
        });
        places = past_optional(&new, taken.flatten());
    }
    places.contains(&new.len())
}

/// `places`, and those that are reached from them by leaving out optional parts.
fn past_optional(parts: &[Part], places: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let mut reached = BTreeSet::new();
    for mut place in places {
        while reached.insert(place) && matches!(parts.get(place), Some(Part::Optional { .. })) {
            place += 1;
        }
    }
    reached
}

impl Part<'_> {
    fn takes(self, old: Self) -> bool {
        match (self, old) {
            (Self::Any, _) => true,
            (Self::Plain, Self::Literal(character)) => !RESERVED.contains(character),
            (
                Self::Optional {
                    separator,
                    name,
                    is_list: true,
                },
                Self::Optional { .. },
            ) => {
                old == self
                    || old
                        == Self::Optional {
                            separator,
                            name,
                            is_list: false,
                        }
            }
            _ => self == old,
        }
    }
}

fn parts(template: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for piece in template.split('{') {
        let (expression, literal) = piece.split_once('}').unwrap_or(("", piece));
        parts.extend(variables(expression));
        parts.extend(literal.chars().map(Part::Literal));
    }
    parts
}

fn variables(expression: &str) -> impl Iterator<Item = Part<'_>> {
    let operator = expression.chars().next();
    let names = expression.trim_start_matches(['+', '#', '.', '/', ';', '?', '&']);
    names.split_terminator(',').map(move |variable| {
        let name = variable.trim_end_matches('*');
        let (separator, name) = match operator {
            Some('?' | '&') => ('?', name),
            Some(';') => (';', name),
            Some(separator @ ('#' | '.' | '/')) => (separator, ""),
            Some('+') => return Part::Any,
            _ => return Part::Plain,
        };
        let is_list = variable.ends_with('*');
        Part::Optional {
            separator,
            name,
            is_list,
        }
    })
}

//! Sets the bulk of a large config aside while the rest is edited, so that no edit copies it.

use std::iter::repeat_n;

use super::{Span, Syntax, bulk};

/// How each stand-in begins.
const MARK: &str = "{\"shelved-bulk-";
/// A shorter value is no larger than its stand-in.
const SHORTEST: usize = 64;

/// Where the parts that were set aside are in the whole text. The default has none.
#[derive(Default)]
pub(crate) struct Shelf {
    parts: Vec<Span>,
}

impl Shelf {
    /// `whole` with a stand-in for each part of its bulk, if it has any. Every other line keeps its
    /// number.
    pub(crate) fn take_from(whole: &str, syntax: Syntax) -> Option<(Self, String)> {
        if !bulk::is_large(whole, syntax) || whole.contains(MARK) {
            return None;
        }
        let mut parts = bulk::bulk_of(whole);
        parts.retain(|part| part.len() >= SHORTEST);
        let mut rest = String::new();
        let mut done = 0;
        for (number, part) in parts.iter().enumerate() {
            let breaks = memchr::memchr_iter(b'\n', whole.get(part.clone())?.as_bytes()).count();
            rest.extend([whole.get(done..part.start)?, MARK, &label(number)]);
            rest.extend(repeat_n('\n', breaks).chain(['}']));
            done = part.end;
        }
        rest.push_str(whole.get(done..)?);
        (!parts.is_empty()).then_some((Self { parts }, rest))
    }

    /// The pieces that make the whole text of `edited`. `None` if an edit has lost, moved or changed
    /// a stand-in.
    pub(crate) fn put_back<'a>(&self, whole: &'a str, edited: &'a str) -> Option<Vec<&'a str>> {
        let mut pieces = Vec::new();
        let mut rest = edited;
        for (number, part) in self.parts.iter().enumerate() {
            let (before, stand_in) = rest.split_once(MARK)?;
            let end = stand_in.strip_prefix(&label(number))?;
            rest = end.trim_start().strip_prefix('}')?;
            pieces.extend([before, whole.get(part.clone())?]);
        }
        pieces.push(rest);
        (self.parts.is_empty() || !rest.contains(MARK)).then_some(pieces)
    }
}

fn label(number: usize) -> String {
    format!("{number}\":0")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::config_change::Edit;

    fn large() -> String {
        let tips = "\"é\",\r\n".repeat(200_000);
        format!("{{\"tips\": [{tips}1],\r\n\"a\": 1, \"more\": [{tips}2]}}")
    }

    #[test]
    fn the_bulk_comes_back_around_an_edit() {
        let whole = large();
        let (shelf, rest) = Shelf::take_from(&whole, Syntax::Json).unwrap();
        assert_eq!(rest.lines().count(), whole.lines().count());
        let edited = rest.replace("\"a\": 1", "\"a\": 22");
        let restored = shelf.put_back(&whole, &edited).unwrap().concat();
        assert!(restored == whole.replace("\"a\": 1", "\"a\": 22"));
    }

    #[test]
    fn an_edit_of_a_stand_in_is_refused() {
        let whole = large();
        let (shelf, rest) = Shelf::take_from(&whole, Syntax::Json).unwrap();
        let inside = Edit::Set(["tips", "new"].into_iter().collect(), 1.into());
        for edit in [inside, Edit::Remove(["more"].into_iter().collect())] {
            let edited = edit.apply(&rest, Syntax::Json).unwrap();
            assert!(shelf.put_back(&whole, &edited).is_none());
        }
    }
}

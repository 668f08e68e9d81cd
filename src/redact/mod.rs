//! Masking. [`Clean`] is the only text that a report accepts, and only a [`Redactor`] can make it.
//!
//! Each scanner is one pass over the text that says where something private is. They all run on the text as it is,
//! and again on the text with its escapes decoded. None needs a regular expression, so a redactor costs nothing to make.

mod addresses;
mod clean;
mod escapes;
mod folders;
mod json;
mod known;
mod learn;
mod names;
mod pairs;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::{borrow::Cow, ops::Range, path::Path, sync::Arc};

pub use clean::Clean;
pub use json::CleanJson;
pub use learn::{is_secret, is_surely_secret};

use self::{folders::Folders, known::Known};
use crate::target::Platform;

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    known: Known,
    folders: Folders,
    /// The files that have been searched for secrets. One config is shared by all its servers.
    files: Vec<Arc<str>>,
}

/// Something private in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    pub span: Range<usize>,
    pub kind: Kind<'a>,
}

/// Where two overlap, the earlier kind names the mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind<'a> {
    /// A whole credential that was given, by the name of what held it.
    Given(&'a str),
    /// Surely a credential, though nobody gave it to us, by what it is: "a GitHub token".
    Recognised(&'static str),
    /// Worth masking, but too unsure to blame anyone for.
    Suspected,
    Email,
    Home,
    Project,
}

impl Redactor {
    /// Masks the project's folder too, for a report that will be handed over.
    pub fn hide_folder(&mut self, folder: &Path) {
        self.folders.add(folder, Kind::Project);
    }

    pub fn clean(&self, text: &str) -> Clean {
        Clean::new(self.mask(text))
    }

    /// Masks `text`, and then shortens it to about `chars` characters.
    pub fn excerpt(&self, text: &str, chars: usize) -> Clean {
        self.clean(text).shortened(chars)
    }

    /// A masked command that still works when it is pasted, since the shell puts the home folder back.
    pub fn runnable<'a>(&self, words: impl IntoIterator<Item = &'a str>, platform: Platform) -> Clean {
        let quote = |word| match self.clean(word).split(Kind::Home.mask()).collect::<Vec<_>>().as_slice() {
            [whole] => platform.command_line([*whole]),
            parts => platform.joined_by_home(parts),
        };
        self.clean(&words.into_iter().map(quote).collect::<Vec<_>>().join(" "))
    }

    /// Masks a line that is given in three parts, such as around a span, without missing a secret that straddles them.
    pub fn clean_parts(&self, (before, inside, after): (&str, &str, &str)) -> [Clean; 3] {
        let line = [before, inside, after].concat();
        let masks = merged(self.find(&line));
        let straddled = |at: usize| masks.iter().map(|mask| &mask.span).find(|span| span.start < at && at < span.end);
        let (start, end) = (before.len(), before.len() + inside.len());
        let start = straddled(start).map_or(start, |span| span.start);
        let end = straddled(end).map_or(end, |span| span.end);
        [0..start, start..end, end..line.len()].map(|part| Clean::new(replace(&line, part, &masks)))
    }

    /// Masks everything private and leaves control characters, for text that is stored and not shown.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replace(text, 0..text.len(), &merged(self.find(text)))
    }

    /// Masks only the credentials that were learnt, for content that the user asked to see.
    pub fn mask_known<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let found = escapes::search(text, &|text, found| self.known.scan(text, found));
        replace(text, 0..text.len(), &merged(found))
    }

    /// Everything private in `text`, in no order. One thing may be found several times over.
    pub fn find(&self, text: &str) -> Vec<Found<'_>> {
        // Most texts are one short word, such as a tool's name or a keyword. Only a known secret can be in one.
        if text.len() < tokens::SHORTEST && text.bytes().all(|byte| is_alphanumeric_or(byte, b"_")) {
            let mut found = Vec::new();
            self.known.scan(text, &mut found);
            return found;
        }
        escapes::search(text, &|text, found| {
            self.known.scan(text, found);
            scan_for_credentials(text, &self.known, found);
            addresses::scan_emails(text, found);
            self.folders.scan(text, found);
        })
    }
}

impl Kind<'_> {
    fn mask(self) -> &'static str {
        match self {
            Self::Given(_) | Self::Recognised(_) | Self::Suspected => "<secret>",
            Self::Email => "<email>",
            Self::Home => "<home>",
            Self::Project => "<project>",
        }
    }

    fn is_folder(self) -> bool {
        matches!(self, Self::Home | Self::Project)
    }
}

/// Finds credentials by their own shape, or by what stands beside them.
fn scan_for_credentials(text: &str, known: &Known, found: &mut Vec<Found>) {
    tokens::scan(text, found);
    pairs::scan(text, known, found);
    addresses::scan_passwords(text, found);
}

/// In order, with those that overlap joined.
fn merged(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_unstable_by_key(|found| (found.span.start, std::cmp::Reverse(found.span.end), found.kind));
    found.dedup_by(|next, joined| {
        let overlaps = next.span.start < joined.span.end;
        if overlaps {
            joined.span.end = joined.span.end.max(next.span.end);
            // A project inside the home folder keeps its own name.
            joined.kind = if next.kind.is_folder() { joined.kind } else { joined.kind.min(next.kind) };
        }
        overlaps
    });
    found
}

/// A part of `text`, with the masks that lie inside it put in.
fn replace<'t>(text: &'t str, part: Range<usize>, masks: &[Found]) -> Cow<'t, str> {
    let (mut masked, mut done) = (String::new(), part.start);
    for mask in masks.iter().filter(|mask| part.contains(&mask.span.start)) {
        masked.push_str(&text[done..mask.span.start]);
        masked.push_str(mask.kind.mask());
        done = mask.span.end;
    }
    let rest = &text[done..part.end];
    if masked.is_empty() { rest.into() } else { (masked + rest).into() }
}

/// How many bytes at the start of `text` satisfy `is_part`. It must treat all bytes above ASCII alike.
fn run_length(text: &str, is_part: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| is_part(byte)).count()
}

/// The same as [`run_length`], at the end of `text`.
fn run_length_back(text: &str, is_part: impl Fn(u8) -> bool) -> usize {
    text.bytes().rev().take_while(|&byte| is_part(byte)).count()
}

/// Whether `byte` is a letter, a digit or one of `others`.
fn is_alphanumeric_or(byte: u8, others: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || others.contains(&byte)
}

//! Masking. [`Clean`] is the only text that a report accepts, and only a [`Redactor`] can make it.
//!
//! [`secrets`] says what is private in the values that the user gave, and each such value is then
//! looked for in every text (`known`). Credentials that nobody gave are the second line of defence,
//! and are told by their shapes and names.

mod clean;
mod command;
mod folders;
mod hide;
mod json;
mod known;
mod learn;
mod payloads;
mod spelling;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, ops::Range, path::Path, sync::Arc};

pub(crate) use clean::Clean;
pub(crate) use command::Runnable;
pub(crate) use json::CleanJson;
pub(crate) use payloads::Payloads;

use self::{folders::Folders, known::KnownSecrets};
use crate::base::{
    Env, Location,
    secrets::{
        self, Found, PrivateKind, addresses, escapes, given, merged, text::is_alphanumeric_or,
        tokens,
    },
};

/// How much of a config's line is read on either side of a place. A whole config may be one line.
const REACH: usize = 8 << 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Redactor {
    known: KnownSecrets,
    folders: Folders,
    /// The files that have been searched for secrets. One config is shared by all its servers.
    files: Vec<Arc<str>>,
    /// The shell's variables, which a command to paste can name in place of a masked value.
    shell: Env,
}

impl Redactor {
    /// Masks the project's folder too, for a report that will be handed over.
    pub(crate) fn hide_folder(&mut self, folder: &Path) {
        self.folders.add(folder, PrivateKind::Project);
    }

    pub(crate) fn clean(&self, text: &str) -> Clean {
        Clean::new(self.mask(text))
    }

    /// Masks `text`, and then shortens it to about `chars` characters.
    pub(crate) fn excerpt(&self, text: &str, chars: usize) -> Clean {
        self.clean(text).shortened(chars)
    }

    /// The line of a config on which `place` starts: the text before the place, inside it, and
    /// after it. Its values are judged where they stand, so the file need not parse, and nothing
    /// need have been learnt from it.
    pub(crate) fn config_line(&self, place: &Location) -> [Clean; 3] {
        let (before, inside, after) = place.line();
        let line_start = place.text.floor_char_boundary(place.span.start) - before.len();
        let whole = &place.text[line_start..line_start + before.len() + inside.len() + after.len()];
        let near = given::whole_tokens(
            whole,
            before.len().saturating_sub(REACH)..before.len() + REACH,
        );
        let line = &whole[near.clone()];
        let earlier = if near.start == 0 {
            hide::lines_before(&place.text[..line_start])
        } else {
            ""
        };
        let masks = merged([self.find(line), hide::in_config(earlier, line)].concat());
        let start = before.len() - near.start;
        let end = line.len().min(start + inside.len());
        let start = straddling(&masks, start).map_or(start, |span| span.start);
        let end = straddling(&masks, end).map_or(end, |span| span.end);
        [0..start, start..end, end..line.len()].map(|part| Clean::new(replace(line, part, &masks)))
    }

    /// Masks everything private and leaves control characters, for text that is stored and not
    /// shown.
    pub(crate) fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replace(text, 0..text.len(), &merged(self.find(text)))
    }

    /// Masks only the credentials that were learnt, for content that the user asked to see.
    pub(crate) fn mask_known<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut found = escapes::search(text, &|text, found| self.known.scan(text, found));
        found.retain(|found| found.kind < PrivateKind::Hidden);
        replace(text, 0..text.len(), &merged(found))
    }

    /// Everything private in `text`, in no order. One thing may be found several times over.
    pub(crate) fn find(&self, text: &str) -> Vec<Found<'_>> {
        // Most texts are one short word, such as a tool's name or a keyword. Only a known secret
        // can be in one.
        if text.len() < tokens::SHORTEST && text.bytes().all(|byte| is_alphanumeric_or(byte, b"_"))
        {
            let mut found = Vec::new();
            self.known.scan(text, &mut found);
            return found;
        }
        escapes::search(text, &|text, found| {
            self.known.scan(text, found);
            secrets::scan(text, &|value| self.known.contains(value), found);
            addresses::scan_emails(text, found);
            self.folders.scan(text, found);
        })
    }
}

impl PrivateKind<'_> {
    fn mask(self) -> &'static str {
        match self {
            Self::Given(_) | Self::Recognised(_) | Self::Suspected => "<secret>",
            Self::Email => "<email>",
            Self::Hidden | Self::HiddenWord => "<hidden>",
            Self::Home => "<home>",
            Self::Project => "<project>",
        }
    }
}

/// Whether masked text has a mask that stands for any of many values, as that of a folder does not.
pub(crate) fn hides_a_value(masked: &str) -> bool {
    let kinds = [
        PrivateKind::Suspected,
        PrivateKind::Email,
        PrivateKind::Hidden,
    ];
    kinds.into_iter().any(|kind| masked.contains(kind.mask()))
}

/// The span of the mask that a cut at `at` would go through.
fn straddling<'m>(masks: &'m [Found], at: usize) -> Option<&'m Range<usize>> {
    masks
        .iter()
        .map(|mask| &mask.span)
        .find(|span| span.start < at && at < span.end)
}

/// A part of `text`, with the masks that lie inside it put in.
fn replace<'t>(text: &'t str, part: Range<usize>, masks: &[Found]) -> Cow<'t, str> {
    let mut masked = String::new();
    let mut done = part.start;
    for mask in masks.iter().filter(|mask| part.contains(&mask.span.start)) {
        masked.push_str(&text[done..mask.span.start]);
        masked.push_str(mask.kind.mask());
        done = mask.span.end;
    }
    let rest = &text[done..part.end];
    if masked.is_empty() {
        rest.into()
    } else {
        (masked + rest).into()
    }
}

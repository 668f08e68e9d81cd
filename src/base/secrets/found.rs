//! Where something private is in a text, and what it is.

use std::ops::Range;

/// Something private in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Found<'a> {
    pub span: Range<usize>,
    pub kind: PrivateKind<'a>,
}

/// Where two overlap, the earlier kind names the mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PrivateKind<'a> {
    /// A whole credential that was given, by the name of what held it.
    Given(&'a str),
    /// Surely a credential, though nobody gave it to us, by what it is: "a GitHub token".
    Recognised(&'static str),
    /// Worth masking, but too unsure to blame anyone for.
    Suspected,
    Email,
    /// Given by the user, and not known to be harmless.
    Hidden,
    /// The same, but it reads as words, so a server may have it for a reason of its own.
    HiddenWord,
    Home,
    Project,
}

impl PrivateKind<'_> {
    fn is_folder(self) -> bool {
        matches!(self, Self::Home | Self::Project)
    }
}

/// In order, with those that overlap joined.
pub(crate) fn merged(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_unstable_by_key(|found| {
        (
            found.span.start,
            std::cmp::Reverse(found.span.end),
            found.kind,
        )
    });
    found.dedup_by(|next, joined| {
        if next.span.start >= joined.span.end {
            return false;
        }
        joined.span.end = joined.span.end.max(next.span.end);
        // A project inside the home folder keeps its own name.
        if !next.kind.is_folder() {
            joined.kind = joined.kind.min(next.kind);
        }
        true
    });
    found
}

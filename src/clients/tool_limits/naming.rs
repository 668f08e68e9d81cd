//! The name under which a consumer shows a tool to the model.

use super::{Basis, Reaction};

#[derive(Debug)]
pub(crate) struct Naming {
    /// What goes before the server's name, and between that and the tool's. `None` keeps the tool's
    /// name bare.
    pub affixes: Option<(&'static str, &'static str)>,
    /// The server's name is put in lower case and cut to this length.
    pub server_chars: Option<usize>,
    /// What it accepts besides ASCII letters and digits.
    pub punctuation: &'static str,
    pub odd: Odd,
    /// What it puts in place of a character that it does not accept.
    pub filler: char,
    /// Whether names beyond ASCII stay apart, as they do in Punycode.
    pub encodes_unicode: bool,
    /// What it does when a name starts with anything but a letter or `_`.
    pub odd_start: Option<Reaction>,
    pub limit: Option<(usize, Overflow)>,
}

/// What becomes of a character that is not accepted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Odd {
    Unknown,
    Replaced,
    Refused(Reaction),
}

/// What becomes of a name that is too long.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overflow {
    Cut,
    /// It is cut, and gets a number if that makes it the same as another.
    Numbered,
    /// Its middle becomes `...`.
    Elided,
    /// It ends in a hash of this many digits, which also keeps apart names that would clash.
    Hashed(usize),
    Refused(Reaction),
}

impl Naming {
    pub(crate) const BARE: Self = Self {
        affixes: None,
        server_chars: None,
        punctuation: "_-",
        odd: Odd::Unknown,
        filler: '_',
        encodes_unicode: false,
        odd_start: None,
        limit: None,
    };

    /// The server's name goes before the tool's, and characters that are not accepted are replaced.
    pub(crate) const fn prefixed(
        prefix: &'static str,
        separator: &'static str,
        limit: Option<(usize, Overflow)>,
    ) -> Self {
        Self {
            affixes: Some((prefix, separator)),
            odd: Odd::Replaced,
            limit,
            ..Self::BARE
        }
    }

    /// The name stays as it is, and one that is odd or too long fails every request.
    pub(crate) const fn strict(length: usize, basis: Basis) -> Self {
        let refusal = Reaction::refuses(basis);
        Self {
            odd: Odd::Refused(refusal),
            limit: Some((length, Overflow::Refused(refusal))),
            ..Self::BARE
        }
    }

    pub(crate) fn accepts(&self, character: char) -> bool {
        character.is_ascii_alphanumeric() || self.punctuation.contains(character)
    }

    /// Whether two tools can end up with one name.
    pub(crate) fn can_clash(&self) -> bool {
        matches!(self.odd, Odd::Replaced) && !matches!(self.limit, Some((_, Overflow::Hashed(_))))
    }
}

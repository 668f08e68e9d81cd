//! The name under which a consumer shows a tool to the model.

use super::Reaction;

#[derive(Debug)]
pub struct Naming {
    /// What goes before the server's name, and between that and the tool's. `None` keeps the tool's name bare.
    pub affixes: Option<(&'static str, &'static str)>,
    /// The server's name is put in lower case and cut to this length.
    pub server_chars: Option<usize>,
    /// What it accepts besides ASCII letters and digits.
    pub punctuation: &'static str,
    pub odd: Odd,
    /// What it does when a name starts with anything but a letter or `_`.
    pub odd_start: Option<Reaction>,
    pub limit: Option<(usize, Overflow)>,
}

/// What becomes of a character that is not accepted.
#[derive(Clone, Copy, Debug)]
pub enum Odd {
    Unknown,
    /// It becomes `_`.
    Replaced,
    Refused(Reaction),
}

/// What becomes of a name that is too long.
#[derive(Clone, Copy, Debug)]
pub enum Overflow {
    Cut,
    /// Its middle becomes `...`.
    Elided,
    /// It ends in a hash of this many digits, which also keeps apart names that would clash.
    Hashed(usize),
    Refused(Reaction),
}

impl Naming {
    pub const BARE: Self =
        Self { affixes: None, server_chars: None, punctuation: "_-", odd: Odd::Unknown, odd_start: None, limit: None };

    /// The name that the model sees. Zeros stand in for a hash.
    pub fn apply(&self, server: &str, tool: &str) -> String {
        let joined = self.join(server, tool);
        let replace = |c| if matches!(self.odd, Odd::Replaced) && !self.accepts(c) { '_' } else { c };
        let chars: Vec<char> = joined.chars().map(replace).collect();
        let head = |length: usize| chars.iter().take(length).collect::<String>();
        match self.limit.filter(|(limit, _)| chars.len() > *limit) {
            Some((limit, Overflow::Cut)) => head(limit),
            Some((limit, Overflow::Elided)) => {
                let kept = (limit - 3) / 2;
                format!("{}...{}", head(kept), chars.iter().skip(chars.len() - kept).collect::<String>())
            }
            Some((limit, Overflow::Hashed(digits))) => format!("{}_{}", head(limit - digits - 1), "0".repeat(digits)),
            Some((_, Overflow::Refused(_))) | None => head(chars.len()),
        }
    }

    /// The tool's name with the server's, before anything is replaced or cut.
    pub fn join(&self, server: &str, tool: &str) -> String {
        let Some((prefix, separator)) = self.affixes else { return tool.to_owned() };
        match self.server_chars {
            Some(length) => {
                format!("{prefix}{}{separator}{tool}", server.to_lowercase().chars().take(length).collect::<String>())
            }
            None => format!("{prefix}{server}{separator}{tool}"),
        }
    }

    pub fn accepts(&self, character: char) -> bool {
        character.is_ascii_alphanumeric() || self.punctuation.contains(character)
    }

    /// Whether two tools can end up with one name.
    pub fn can_clash(&self) -> bool {
        matches!(self.odd, Odd::Replaced) && !matches!(self.limit, Some((_, Overflow::Hashed(_))))
    }
}

//! What a server's own words say of a fault: its kind, and the part of the entry that they name.
//!
//! It declares no rule. The rules that quote a crash, an error reply or a warning word their
//! advice with it.

mod part;
mod trouble;

pub(crate) use trouble::Trouble;

use self::part::{Part, has_address};
use super::{Finding, Owner, View};
use crate::evidence::oauth::mentions;

const DATABASE_WORDS: &[&str] = &[
    "database",
    "db",
    "postgres",
    "postgresql",
    "mysql",
    "mongodb",
];

const DRIVER_WORDS: &[&str] = &["pool", "redis", "connection", "connected", "reconnected"];

#[derive(Clone, Debug)]
pub(crate) struct Complaint {
    pub trouble: Option<Trouble>,
    part: Option<Part>,
}

/// `finding`, with the fix and the line of the entry that `words` lead to, if they lead to any.
pub(crate) fn advise(view: &View, finding: Finding, words: Option<String>) -> Finding {
    match words.and_then(|words| Complaint::read(view, &words)) {
        Some(complaint) => complaint.advise(finding),
        None => finding,
    }
}

/// `finding`, for a process that died after its handshake with these `last_words`. With none, the
/// entry's database is the first thing to rule out.
pub(crate) fn advise_on_death(
    view: &View,
    finding: Finding,
    last_words: Option<String>,
) -> Finding {
    let database = only(Part::all(view), Part::is_database).filter(|_| last_words.is_none());
    let (Some(database), Some(fix)) = (database, &finding.fix) else {
        return advise(view, finding, last_words);
    };
    let steps = format!(
        "First check that the database in {} is up and takes the entry's login: a server may \
         connect beside the conversation, and exit if that fails. Otherwise: {}",
        database.label, fix.summary
    );
    finding.at(database.location).fix(steps)
}

impl Complaint {
    /// `None` if `words` show no known trouble, and name nothing of the entry.
    pub(crate) fn read(view: &View, words: &str) -> Option<Self> {
        Self::naming(view, words).or_else(|| {
            let trouble = Trouble::of(words)?;
            let part = match trouble {
                Trouble::Unreachable => only(Part::all(view), Part::is_address),
                Trouble::Credential | Trouble::Missing | Trouble::Forbidden => None,
            };
            Some(Self {
                trouble: Some(trouble),
                part,
            })
        })
    }

    /// `None` unless `words` name a part of the entry. A refused credential is never quoted, so the
    /// entry's only one counts as named, as does its only database if they speak of "the database".
    pub(crate) fn naming(view: &View, words: &str) -> Option<Self> {
        let trouble = Trouble::of(words);
        let parts = Part::all(view);
        let credential = match trouble {
            Some(Trouble::Credential) => only(parts.clone(), Part::is_credential),
            _ => None,
        };
        let part = credential
            .or_else(|| best_named(parts.clone(), words, trouble))
            .or_else(|| implied_database(parts, words, trouble?))?;
        Some(Self {
            trouble,
            part: Some(part),
        })
    }

    /// What keeps a server from answering, going by the `errors` that it has logged, the latest
    /// first. It may be trying again and again to reach a service of its entry.
    pub(crate) fn of_hang(view: &View, errors: &[String]) -> Option<Self> {
        errors.iter().find_map(|words| {
            let Self { trouble, part } = Self::naming(view, words)?;
            let is_service = part.as_ref().is_some_and(Part::is_database);
            let trouble = trouble.or(is_service.then_some(Trouble::Unreachable));
            trouble.is_some().then_some(Self { trouble, part })
        })
    }

    /// The suspicion that falls on the entry's database, if it has one, when the words say nothing.
    pub(crate) fn of_database(view: &View) -> Option<Self> {
        Some(Self {
            trouble: Some(Trouble::Unreachable),
            part: Some(only(Part::all(view), Part::is_database)?),
        })
    }

    /// Whether `words`, of which this was read, say that the entry's database cannot be used.
    pub(crate) fn is_of_database(&self, words: &str) -> bool {
        let Some(part) = &self.part else {
            return false;
        };
        let is_cut_off = matches!(
            self.trouble,
            Some(Trouble::Unreachable | Trouble::Credential)
        );
        is_cut_off && (part.is_database() || mentions(words, DATABASE_WORDS))
    }

    /// Whether `words` speak of the same part of the entry as this does.
    pub(crate) fn shares_subject_with(&self, words: &str) -> bool {
        self.part.as_ref().is_some_and(|part| {
            let is_named = part.longest_spelling_in(words, self.trouble).is_some();
            let is_of_driver = mentions(words, DATABASE_WORDS) || mentions(words, DRIVER_WORDS);
            is_named || self.trouble == Some(Trouble::Unreachable) && is_of_driver
        })
    }

    /// Whether the trouble lies with the server's setup, and so would meet any request. A file that
    /// is missing may be one request's own, unless the entry names it.
    pub(crate) fn is_of_setup(&self) -> bool {
        match self.trouble {
            Some(Trouble::Unreachable | Trouble::Credential) => true,
            Some(Trouble::Missing | Trouble::Forbidden) => self.part.is_some(),
            None => false,
        }
    }

    /// The part of the entry, such as "the variable `PGPORT`". It never holds a value.
    pub(crate) fn label(&self) -> Option<&str> {
        Some(&self.part.as_ref()?.label)
    }

    /// `finding`, at the line of the entry that is meant, with the fix for it.
    pub(crate) fn advise(&self, finding: Finding) -> Finding {
        self.locate(finding).fix(self.fix())
    }

    /// `finding`, at the line of the entry that is meant. That is for the user to mend.
    pub(crate) fn locate(&self, finding: Finding) -> Finding {
        match &self.part {
            Some(part) => finding.at(part.location.clone()).owned_by(Owner::User),
            None if self.is_of_setup() => finding.owned_by(Owner::User),
            None => finding,
        }
    }

    fn fix(&self) -> String {
        let place = self.label().unwrap_or("the server's settings");
        match self.trouble {
            Some(Trouble::Unreachable) => {
                format!(
                    "Start what it connects to, or correct the address of the service in {place}"
                )
            }
            Some(Trouble::Credential) => format!("Put a valid credential in {place}"),
            Some(Trouble::Missing) => {
                format!("Correct {place}, or create what is missing. A path should be absolute")
            }
            Some(Trouble::Forbidden) => {
                format!("Correct {place}, or let the client's user use what is named there")
            }
            None => format!("Correct or remove {place}: the server's README says what it takes"),
        }
    }
}

/// The part of which `words` hold the longest spelling.
fn best_named(parts: Vec<Part>, words: &str, trouble: Option<Trouble>) -> Option<Part> {
    let named = parts
        .into_iter()
        .filter_map(|part| Some((part.longest_spelling_in(words, trouble)?, part)));
    named
        .max_by_key(|(length, _)| *length)
        .map(|(_, part)| part)
}

/// The entry's only database, if `words` speak of one and give no other address or path for it.
fn implied_database(parts: Vec<Part>, words: &str, trouble: Trouble) -> Option<Part> {
    match trouble {
        Trouble::Unreachable if mentions(words, &["database", "db"]) && !has_address(words) => {
            only(parts, Part::is_database)
        }
        Trouble::Missing if mentions(words, &["database file"]) && !words.contains(['/', '\\']) => {
            only(parts, Part::is_database_file)
        }
        _ => None,
    }
}

/// The part that `is_such`, unless there are several.
fn only(mut parts: Vec<Part>, is_such: fn(&Part) -> bool) -> Option<Part> {
    parts.retain(is_such);
    parts.pop().filter(|_| parts.is_empty())
}

//! Takes a value apart as far as its structure shows, and judges each part by what it is for.

use serde_json::Value as Json;

use super::{Sample, SampleKind, brackets, credentials, words::Phrase};
use crate::base::{
    WordSet,
    secrets::{
        names::{self, Hint},
        values::{is_url, without_scheme},
    },
};

/// A longer value is a document or a script.
const LONGEST: usize = 4096;
/// A command line has no more words.
const MOST_WORDS: usize = 100;
/// How many structures may lie inside each other, as a header in JSON in an option.
const DEEPEST: usize = 6;

/// Settings of these names hold free text, or blanks that the server fills in itself.
static FREE_TEXT: WordSet = WordSet::new(
    "column delimiter description driver exclude filter format glob greeting ignore include \
     instruction marker mask message pattern placeholder prompt query regex replacement route \
     selector separator shortcut stop template text title",
);
/// What READMEs call the user in the path of a home folder.
static NOBODY: WordSet =
    WordSet::new("username you yourself myuser myusername myname name user_name user-name xxx");

/// A value or a piece of one, with the name that it stands under. That may be empty.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub name: &'a str,
    pub text: &'a str,
    depth: usize,
}

pub(super) struct Reader<'a> {
    /// What is on the disk is real, whatever it is called.
    pub exists: &'a dyn Fn(&str) -> bool,
}

impl<'a> Part<'a> {
    pub(super) fn new(name: &'a str, text: &'a str) -> Self {
        Self {
            name,
            text,
            depth: 0,
        }
    }

    pub(super) fn is_credential(self) -> bool {
        names::hint(self.name) >= Hint::Maybe
    }

    fn inner(self, name: &'a str, text: &'a str) -> Self {
        Self {
            name,
            text,
            depth: self.depth + 1,
        }
    }

    pub(super) fn kind(self) -> SampleKind {
        if self.is_credential() {
            SampleKind::Credential
        } else {
            SampleKind::Value
        }
    }
}

impl Reader<'_> {
    pub(super) fn find(&self, part: Part) -> Option<Sample> {
        let text = without_scheme(unquoted(part.text.trim()));
        let part = Part { text, ..part };
        let is_free_text = FREE_TEXT.has_in_any_number(names::last_word(part.name));
        if text.is_empty() || text.len() > LONGEST || part.depth > DEEPEST || is_free_text {
            return None;
        }
        if text.starts_with(['{', '['])
            && let Ok(json) = serde_json::from_str(text)
        {
            return self.in_json(part, &json);
        }
        if let Some((name, value)) = assignment(text) {
            return self.in_assignments(part, name, value);
        }
        if brackets::has_blank(part) && !(self.exists)(text) {
            return Some(Sample::sure(part.kind()));
        }
        if is_url(text) {
            return self.in_url(part);
        }
        if part.is_credential()
            && let Some(sample) = credentials::judge(part)
        {
            return Some(sample);
        }
        if credentials::is_from_a_manual(text) {
            return Some(Sample::sure(SampleKind::Credential));
        }
        if is_blank(text) && !(self.exists)(text) {
            return Some(Sample::sure(part.kind()));
        }
        self.in_path(text).or_else(|| self.in_line(part))
    }

    /// The arguments of a command, each of which takes its name from the option before it.
    fn in_line(&self, part: Part) -> Option<Sample> {
        let words: Vec<_> = part.text.split_whitespace().collect();
        if !(2..=MOST_WORDS).contains(&words.len()) || (self.exists)(part.text) {
            return None;
        }
        let previous = std::iter::once("").chain(words.iter().copied());
        let found = previous
            .zip(&words)
            .filter_map(|(previous, word)| self.find(part.inner(option(previous, word), word)));
        surest(found)
    }

    fn in_json(&self, part: Part, json: &Json) -> Option<Sample> {
        match json {
            Json::String(text) => self.find(part.inner(part.name, text)),
            Json::Array(items) => surest(items.iter().filter_map(|item| self.in_json(part, item))),
            Json::Object(members) => {
                let members = members.iter();
                surest(
                    members.filter_map(|(name, value)| self.in_json(part.inner(name, ""), value)),
                )
            }
            _ => None,
        }
    }

    /// `name=value`, or a list of those as in a connection string.
    fn in_assignments(&self, part: Part, name: &str, value: &str) -> Option<Sample> {
        let items = value.split([',', ';', '&']);
        if is_url(value) || items.clone().skip(1).all(|item| !item.contains('=')) {
            return self.find(part.inner(name, value));
        }
        surest(items.filter_map(|item| {
            let (name, value) = item.split_once('=').unwrap_or((name, item));
            self.find(part.inner(name, value))
        }))
    }

    fn in_url(&self, part: Part) -> Option<Sample> {
        let (_, rest) = part.text.split_once("://")?;
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = address.split_once('/').unwrap_or((address, ""));
        let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = user.split_once(':').unwrap_or((user, ""));
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let named = pairs.chain([("user", user), ("password", password)]);
        let found = named.filter_map(|(name, value)| self.find(part.inner(name, value)));

        let has_blank = host
            .split(['.', ':'])
            .chain(path.split('/'))
            .any(|segment| is_blank_segment(segment) || credentials::is_only_crosses(segment))
            || format!("/{path}/").contains("/path/to/")
            || host.ends_with(":port")
            || user == "username" && !host.starts_with("localhost") && !host.starts_with("127.")
            || password == "password"
                && matches!(host.split(':').next(), Some("host" | "hostname"));
        let in_address = if has_blank {
            Some(Sample::sure(SampleKind::Value))
        } else {
            is_for_examples(host).then(|| Sample::doubtful(SampleKind::Value))
        };
        surest(found.chain(in_address))
    }

    /// Also the name of a package, a host or an image, and an e-mail address.
    fn in_path(&self, text: &str) -> Option<Sample> {
        let mut previous = "";
        let mut end = 0;
        for piece in text.split_inclusive(['/', '\\', ':', '@', ',']) {
            let segment = piece.trim_end_matches(['/', '\\', ':', '@', ',']);
            let is_home = names::is_any(previous, &["users", "home"]);
            let is_blank = is_blank_segment(segment)
                || is_home && NOBODY.has(segment)
                || names::is_any(previous, &["path"]) && names::is_any(segment, &["to"])
                || names::is_any(previous, &["absolute", "full"])
                    && names::is_any(segment, &["path"]);
            if is_blank && !(self.exists)(text.get(..end + segment.len())?) {
                let is_path = text.contains(['/', '\\']) && !text.starts_with('@');
                let kind = if is_path {
                    SampleKind::Path
                } else {
                    SampleKind::Value
                };
                return Some(Sample::sure(kind));
            }
            previous = segment;
            end += piece.len();
        }
        None
    }
}

/// The name that the argument `word` takes from the one before it.
pub(super) fn option<'a>(previous: &'a str, word: &str) -> &'a str {
    let takes_value = previous.starts_with('-') && !previous.contains('=');
    if takes_value && !word.starts_with('-') {
        previous
    } else {
        ""
    }
}

fn unquoted(text: &str) -> &str {
    let inner = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inner
        .unwrap_or(text)
        .trim_matches(['"', '\'', '«', '»', '“', '”'])
}

fn surest(found: impl Iterator<Item = Sample>) -> Option<Sample> {
    found.min_by_key(|sample| !sample.is_sure)
}

/// `NAME=value`, `--name=value` or `Name: value`. The padding of base64 is none.
fn assignment(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))?;
    let (name, rest) = text.split_at_checked(end)?;
    let is_header = rest.starts_with(": ") || names::hint(name) >= Hint::Secret;
    let value = match rest.strip_prefix(':') {
        Some(value) if is_header => value,
        _ => rest.strip_prefix('=')?,
    };
    (!name.is_empty() && !value.starts_with('=')).then_some((name, value))
}

/// Whether a whole value is a README's words.
fn is_blank(text: &str) -> bool {
    let Some(phrase) = Phrase::read(text).filter(|_| !text.contains(['/', '\\'])) else {
        return false;
    };
    if phrase.has_spaces {
        return phrase.starts_with_your_thing() && phrase.ends_in_thing() && phrase.len() <= 6
            || phrase.is_instruction() && phrase.len() <= 8;
    }
    // A package may well be called `your-spotify-mcp`, and a host `your-mail.de`.
    let may_be_a_name = !phrase.is_shouted && (phrase.has("mcp") || text.contains('.'));
    phrase.starts_with_your() && !may_be_a_name
        || !text.contains(',')
            && phrase.has_your_thing()
            && (phrase.is_shouted || phrase.ends_in_credential())
        || credentials::is_crossed_out_id(text)
}

/// Whether a folder, or a label of a host, is a README's words.
fn is_blank_segment(segment: &str) -> bool {
    Phrase::read(segment).is_some_and(|phrase| {
        let is_prose = phrase.has_spaces && phrase.len() > 3;
        let is_blank = phrase.starts_with_your_thing()
            || phrase.is_shouted && phrase.starts_with_your()
            || phrase.is_instruction()
            || phrase.describes_a_path() && !phrase.has("regexp")
            || segment == "your";
        is_blank && !is_prose
    })
}

/// Whether the host is in a domain that is reserved for documentation.
fn is_for_examples(host: &str) -> bool {
    let mut labels = host.split(':').next().unwrap_or_default().rsplit('.');
    matches!(
        (labels.next(), labels.next()),
        (Some("com" | "net" | "org"), Some("example"))
    )
}

//! The words in which a README says "put your own value here".

use crate::base::{
    WordSet,
    secrets::{given::humps, values::is_random},
};

/// A longer phrase is prose.
const MOST_WORDS: usize = 12;

static CREDENTIALS: WordSet = WordSet::new(
    "apikey cookie credential jwt key pass passphrase passwd password pat pwd secret token",
);
/// What else a README asks for.
static THINGS: WordSet = WordSet::new(
    "account address api app application arn blog bot brand bucket channel client cluster collection \
     company config connection data database db deployment dir directory domain dsn email endpoint \
     env environment file folder function host hostname id index instance ip location login model \
     name namespace number org organization owner package path port profile project ref region repo \
     repository resource role schema script server service shop site slug space store string \
     subdomain subscription table team tenant uri url user username value vault version wallet \
     workspace",
);
static POSSESSIVES: WordSet = WordSet::new("your yours votre vos dein deine ihr seu sua tu");
/// "Your", "replace" and "here" in scripts that put no space between words.
const UNSPACED: [&str; 9] = [
    "你的",
    "您的",
    "替换为",
    "请填",
    "在此",
    "あなたの",
    "ここに",
    "여기에",
    "ваш",
];
static VERBS: WordSet = WordSet::new("add enter fill insert paste put replace");
static OBJECTS: WordSet = WordSet::new("in me this with your");
/// With these, people say that a value is made up on purpose.
static DELIBERATE: WordSet =
    WordSet::new("any default demo dev dummy fake local mock no none not test testing unused");

/// A short text that reads as words, in lower case.
pub(super) struct Phrase {
    words: Vec<String>,
    pub is_shouted: bool,
    pub has_spaces: bool,
}

impl Phrase {
    /// `None` for a random key, in which any word may turn up by chance.
    pub(super) fn read(text: &str) -> Option<Self> {
        let is_plain = |c: char| c.is_alphanumeric() || " -_./\\',".contains(c);
        if !text.chars().all(is_plain) || is_random(text) {
            return None;
        }
        let runs = text.split(|c: char| !c.is_alphanumeric());
        let words: Vec<_> = runs.flat_map(split).take(MOST_WORDS + 1).collect();
        (1..=MOST_WORDS).contains(&words.len()).then(|| Self {
            words,
            is_shouted: text.contains(char::is_uppercase) && !text.contains(char::is_lowercase),
            has_spaces: text.contains(' '),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn has(&self, wanted: &str) -> bool {
        self.words.iter().any(|word| word == wanted)
    }

    /// The words with nothing between them, so that any spelling compares alike.
    pub(super) fn joined(&self) -> String {
        self.words.concat()
    }

    pub(super) fn ends_in_credential(&self) -> bool {
        self.last_word().is_some_and(is_credential)
    }

    pub(super) fn ends_in_thing(&self) -> bool {
        self.last_word().is_some_and(is_thing)
    }

    /// `API_KEY_2` ends in `key`.
    fn last_word(&self) -> Option<&str> {
        let mut words = self.words.iter().map(String::as_str);
        words.rfind(|word| word.contains(char::is_alphabetic))
    }

    pub(super) fn is_deliberate(&self) -> bool {
        self.words.iter().any(|word| DELIBERATE.has(word))
    }

    /// `your-anything`.
    pub(super) fn starts_with_your(&self) -> bool {
        matches!(self.words.as_slice(), [first, _, ..] if first == "your")
    }

    /// `your-instance`, `yourcompany`.
    pub(super) fn starts_with_your_thing(&self) -> bool {
        is_your_thing(&self.words)
    }

    /// `xoxb-your-bot-token`.
    pub(super) fn has_your_thing(&self) -> bool {
        (0..self.len()).any(|start| self.words.get(start..).is_some_and(is_your_thing))
    }

    /// `REPLACE_ME`, `paste your key`, `token-goes-here`.
    pub(super) fn is_instruction(&self) -> bool {
        let commands = matches!(
            self.words.as_slice(),
            [verb, object, ..] if VERBS.has(verb) && OBJECTS.has(object)
        );
        let points = match self.words.as_slice() {
            [.., before, last] if last == "here" => {
                is_credential(before)
                    || VERBS.has(before)
                    || ["goes", "id", "name", "path", "url"].contains(&&**before)
            }
            _ => false,
        };
        let is_foreign = |word: &String| UNSPACED.iter().any(|marker| word.contains(marker));
        commands && (self.len() == 2 || self.ends_in_thing())
            || points
            || self.words.iter().any(is_foreign)
    }

    /// `INSERT_API_KEY`, which could also be the name of a tool.
    pub(super) fn starts_with_verb(&self) -> bool {
        self.words.first().is_some_and(|word| VERBS.has(word))
    }

    /// `path-to`, `ABSOLUTE_PATH_TO_SERVER`, `absolute path`.
    pub(super) fn describes_a_path(&self) -> bool {
        let words: Vec<_> = self.words.iter().map(String::as_str).collect();
        matches!(
            words.as_slice(),
            ["path", "to", ..] | ["abs" | "absolute" | "full", "path", ..]
        )
    }
}

fn split(run: &str) -> Vec<String> {
    if run.is_ascii() {
        humps(run).map(str::to_lowercase).collect()
    } else {
        vec![run.to_lowercase()]
    }
}

fn is_your_thing(words: &[String]) -> bool {
    let Some((first, rest)) = words.split_first() else {
        return false;
    };
    POSSESSIVES.has(first) && rest.iter().any(|word| is_thing(word))
        || first.strip_prefix("your").is_some_and(is_things)
}

/// `apikey`, `tokenhere`, `companyname`.
fn is_things(word: &str) -> bool {
    let word = word.strip_suffix("here").unwrap_or(word);
    let mut halves = (1..word.len()).filter_map(|at| word.split_at_checked(at));
    is_thing(word) || halves.any(|(one, other)| is_thing(one) && is_thing(other))
}

fn is_credential(word: &str) -> bool {
    CREDENTIALS.has_in_any_number(word)
}

fn is_thing(word: &str) -> bool {
    is_credential(word) || THINGS.has_in_any_number(word)
}

//! The arguments and variables that the user gave a server, and the ways in which it may spell each.

use std::path::{Path, PathBuf};

use url::Url;

use super::{DATABASE_WORDS, Trouble};
use crate::{
    base::Location,
    clients::Field,
    config::Setting,
    evidence::{
        entry::{LiveEntry, is_credential},
        oauth::mentions,
    },
    rules::View,
    target::{Command, Container, Launch},
};

/// The schemes of databases' URLs, with the port that a driver takes if the URL has none.
const DATABASES: [(&str, u16); 9] = [
    ("postgres", 5432),
    ("postgresql", 5432),
    ("mysql", 3306),
    ("mariadb", 3306),
    ("mssql", 1433),
    ("mongodb", 27017),
    ("redis", 6379),
    ("rediss", 6379),
    ("bolt", 7687),
];
const DATABASE_FILES: [&str; 4] = ["db", "sqlite", "sqlite3", "duckdb"];
const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub label: String,
    pub location: Option<Location>,
    /// The variable, or the option that the value follows. Empty if there is none.
    name: String,
    value: String,
    /// The value as the server sees it, if it is a path.
    absolute: Option<String>,
}

impl Part {
    pub(super) fn all(view: &View) -> Vec<Self> {
        let Some(launch) = view.target.launch() else {
            return Vec::new();
        };
        let mut parts = arguments(view, launch);
        parts.extend(variables(view, launch));
        parts
    }

    pub(super) fn is_credential(&self) -> bool {
        let has_password = self.url().is_some_and(|url| url.password().is_some());
        has_password || !self.value.is_empty() && is_credential(self.name.trim_start_matches('-'))
    }

    pub(super) fn is_address(&self) -> bool {
        self.url().is_some()
    }

    pub(super) fn is_database(&self) -> bool {
        match self.url() {
            Some(url) => database_port(&url).is_some(),
            None => is_database_host(&self.name),
        }
    }

    pub(super) fn is_database_file(&self) -> bool {
        let extension = Path::new(&self.value).extension();
        let is_path = self.url().is_none() && self.value.contains(['/', '\\']);
        extension.is_some_and(|extension| DATABASE_FILES.iter().any(|known| extension == *known))
            || is_path && mentions(&self.name, &["db", "database", "sqlite"])
    }

    /// The length of the longest way of naming this part that `words` hold.
    pub(super) fn longest_spelling_in(
        &self,
        words: &str,
        trouble: Option<Trouble>,
    ) -> Option<usize> {
        let mut spellings = self.spellings();
        if matches!(trouble, Some(Trouble::Missing | Trouble::Forbidden)) {
            spellings.extend(self.folders_of_file());
        }
        let mut lengths: Vec<usize> = spellings
            .iter()
            .filter(|spelling| has_token(words, spelling))
            .map(String::len)
            .collect();
        // In any other words, such a number may be a time or a line of code.
        if trouble == Some(Trouble::Unreachable)
            && let Some(port) = self.port().map(|port| port.to_string())
            && has_port(words, &port)
        {
            lengths.push(port.len());
        }
        lengths.into_iter().max()
    }

    fn spellings(&self) -> Vec<String> {
        let mut spellings = Vec::from_iter(self.absolute.clone());
        if self.name.len() > 2 {
            spellings.push(self.name.clone());
        }
        spellings.extend(value_spellings(&self.value));
        if let Some(url) = self.url() {
            let host = url.host_str().filter(|host| !LOOPBACK.contains(host));
            spellings.extend(host.map(str::to_owned));
            if self.is_database() {
                spellings.extend(quoted(url.username()));
                spellings.extend(quoted(url.path().trim_start_matches('/')));
            }
        }
        spellings
    }

    /// A server that cannot create a file often names the first folder that it could not make.
    fn folders_of_file(&self) -> Vec<String> {
        let file = Path::new(&self.value);
        if !file.is_absolute() || file.extension().is_none() {
            return Vec::new();
        }
        let folders = file.ancestors().skip(1).filter_map(Path::to_str);
        let below_root = folders.filter(|folder| folder.len() > 1);
        below_root.map(str::to_owned).collect()
    }

    fn url(&self) -> Option<Url> {
        let url = self.value.trim_start_matches("jdbc:");
        Url::parse(url).ok().filter(Url::has_host)
    }

    fn port(&self) -> Option<u16> {
        if let Some(url) = self.url() {
            return url.port_or_known_default().or(database_port(&url));
        }
        match self.value.rsplit_once(':') {
            Some((_, port)) => port.parse().ok(),
            None if self.name.to_lowercase().ends_with("port") => self.value.parse().ok(),
            None => None,
        }
    }
}

fn arguments(view: &View, launch: &Launch) -> Vec<Part> {
    let command = Command::main(launch);
    let mut parts = Vec::new();
    let mut option_before = None;
    for (position, word) in command.from(last_word_of_program(view, &command) + 1) {
        let (key, inline) = word.split_once('=').unwrap_or((word, ""));
        let (label, name, value) = match option_before.take() {
            _ if is_option(key) => (format!("the argument `{key}`"), key, inline),
            Some(option) => (format!("the argument after `{option}`"), option, word),
            None => (format!("argument {position} of the command"), "", word),
        };
        option_before = is_option(word).then_some(word);
        parts.push(Part {
            label,
            location: locate_word(view, word),
            name: name.to_owned(),
            value: value.to_owned(),
            absolute: absolute(launch, value),
        });
    }
    // An option that takes a value is one part with it.
    parts.dedup_by(|value, option| {
        let is_pair =
            option.value.is_empty() && !option.name.is_empty() && option.name == value.name;
        if is_pair {
            std::mem::swap(value, option);
        }
        is_pair
    });
    parts
}

/// The position of the script, the module, the package or the image. Every stack trace names it,
/// and what comes before it is not the server's to complain of.
fn last_word_of_program(view: &View, command: &Command) -> usize {
    let download = view.launch.download();
    let package = download
        .filter(|download| download.command == *command)
        .map(|download| download.operand);
    let runner_end = package.unwrap_or(0);
    let module = command.values(&["-m"], runner_end..runner_end + 3);
    let positions = [
        package,
        command.entry(),
        module.first().map(|(position, _)| *position),
        Container::read(command).map(|container| container.image),
    ];
    positions.into_iter().flatten().max().unwrap_or(0)
}

fn variables(view: &View, launch: &Launch) -> Vec<Part> {
    let declared = launch
        .env
        .iter()
        .filter(|(name, _)| launch.declared.contains(*name));
    let parts = declared.map(|(name, value)| Part {
        label: format!("the variable `{name}`"),
        location: locate(view, |setting| setting.name == *name),
        name: name.clone(),
        value: value.clone(),
        absolute: absolute(launch, value),
    });
    parts.collect()
}

/// The string of the entry that is this word of the command, or else the script that holds it.
fn locate_word(view: &View, word: &str) -> Option<Location> {
    let is_in_command = |setting: &Setting| matches!(setting.field, Field::Args | Field::Command);
    locate(view, |setting| {
        is_in_command(setting) && setting.value == word
    })
    .or_else(|| {
        locate(view, |setting| {
            is_in_command(setting) && setting.value.contains(word)
        })
    })
}

fn locate(view: &View, is_it: impl Fn(&Setting) -> bool) -> Option<Location> {
    let live = LiveEntry::of(view.evidence)?;
    let setting = live.entry.settings.iter().find(|setting| is_it(setting))?;
    Some(live.file.location(&setting.span))
}

/// Whether `word` is an option and nothing more. `-pVALUE` may hold a secret.
fn is_option(word: &str) -> bool {
    let is_plain = word
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    match word.strip_prefix("--") {
        Some(name) => is_plain && !name.is_empty(),
        None => is_plain && word.starts_with('-') && word.len() == 2,
    }
}

fn absolute(launch: &Launch, value: &str) -> Option<String> {
    let path = match value.strip_prefix("~/") {
        Some(rest) => {
            let home = launch.env.get("HOME").or(launch.env.get("USERPROFILE"))?;
            Path::new(home).join(rest)
        }
        None if value.is_empty() => return None,
        None => launch.cwd.join(value),
    };
    let path: PathBuf = path.components().collect();
    // The root is a part of too much else.
    path.parent()?;
    path.into_os_string().into_string().ok()
}

/// A bare word or number turns up in any sentence, so it counts only in quotes.
fn value_spellings(value: &str) -> Vec<String> {
    let value = value.trim_end_matches(['/', '\\']);
    let is_common = value.len() < 4
        || value.chars().all(char::is_alphabetic)
        || value.chars().all(char::is_numeric);
    if is_common {
        return quoted(value);
    }
    // JSON and Python double the backslashes of a Windows path.
    vec![value.to_owned(), value.replace('\\', r"\\")]
}

fn quoted(word: &str) -> Vec<String> {
    if word.len() < 2 {
        return Vec::new();
    }
    let quotes = ['\'', '"', '`'].into_iter();
    quotes
        .map(|quote| format!("{quote}{word}{quote}"))
        .collect()
}

/// Whether `name` is like `PGHOST`, `MYSQL_HOST` or `--db-host`.
fn is_database_host(name: &str) -> bool {
    let name = name.to_lowercase();
    name.strip_suffix("host")
        .is_some_and(|rest| rest == "pg" || mentions(rest, DATABASE_WORDS))
}

fn database_port(url: &Url) -> Option<u16> {
    // As in `postgresql+asyncpg` and `mongodb+srv`.
    let scheme = url.scheme().split('+').next()?;
    let (_, port) = DATABASES.iter().find(|(known, _)| *known == scheme)?;
    Some(*port)
}

/// Whether `words` hold `token`, and not as the start or the end of a longer name or path.
fn has_token(words: &str, token: &str) -> bool {
    occurrences(words, token).any(|(before, after)| {
        let after = after.trim_start_matches(['.', '/', '\\']);
        let is_inside_path = before.ends_with(['/', '\\']) && !before.ends_with("//");
        !before.ends_with(is_name_char) && !is_inside_path && !after.starts_with(is_name_char)
    })
}

/// Whether `words` hold a host with a port.
pub(super) fn has_address(words: &str) -> bool {
    occurrences(words, ":").any(|(before, after)| {
        let host = before.rsplit([' ', ':']).next().unwrap_or_default();
        (host.contains('.') || host.ends_with("localhost")) && after.starts_with(char::is_numeric)
    })
}

fn has_port(words: &str, port: &str) -> bool {
    occurrences(words, port).any(|(before, after)| {
        let leads = [":", "port ", "port=", "port: ", "', "];
        leads.iter().any(|lead| before.ends_with(lead)) && !after.starts_with(char::is_numeric)
    })
}

/// The text before and after each place at which `words` hold `needle`.
fn occurrences<'a>(words: &'a str, needle: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    words
        .match_indices(needle)
        .filter_map(|(at, found)| Some((words.get(..at)?, words.get(at + found.len()..)?)))
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

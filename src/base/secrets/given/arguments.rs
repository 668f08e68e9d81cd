//! The words of a command line, in which an option or a program says what the next word is.

use super::{Judge, ValueRole, shapes, unquoted, values, words};
use crate::base::{
    WordSet,
    programs::{self, KnownProgram, Trait},
};

/// What stands between a runner and its operand.
static VERBS: WordSet = WordSet::new("dlx exec run tool x");
/// Their switches, after which the operand may come at once.
static SWITCHES: WordSet = WordSet::new("a i init interactive it q quiet rm t u y yes");

/// Whether `text` is a line for a shell, and not a phrase or a connection string.
pub(crate) fn is_command_line(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let (Some(first), Some(_)) = (words.next(), words.next()) else {
        return false;
    };
    if is_option(first) || shapes::is_rooted_path(first) {
        return true;
    }
    let has_option = text
        .split_whitespace()
        .any(|word| is_option(word) && is_option_name(word));
    has_option && !text.contains(';') || text.split_whitespace().any(is_sign_of_command)
}

fn is_sign_of_command(word: &str) -> bool {
    is_starter(word) || matches!(word, "&&" | "exec" | "export" | "ssh" | "sudo")
}

/// Reads words in their order.
pub(crate) struct ArgumentReader {
    /// The role of a word about which its neighbours say nothing.
    role: ValueRole,
    next: NextWord,
    /// A runner, a runtime or a wrapper has been named, and not yet what it starts.
    awaits_package: bool,
}

/// What the word before says of the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NextWord {
    Operand,
    /// The value of an option or a header, if it has one.
    Value(ValueRole),
    /// After `-e`: a variable's name, which does not vouch for the word after it.
    Variable,
}

impl ArgumentReader {
    pub(crate) fn starting_with(first: ValueRole, role: ValueRole) -> Self {
        Self {
            role,
            next: NextWord::Value(first),
            awaits_package: false,
        }
    }

    /// Goes on under another field of a config. A program's `args` follow its `command`.
    pub(crate) fn enter_field(&mut self, role: ValueRole) {
        if role == ValueRole::Program {
            self.role = ValueRole::Unknown;
            self.next = NextWord::Value(role);
        } else {
            self.role = role;
            self.next = NextWord::Operand;
        }
    }

    /// A name vouches only for the value that is surely its own. It stays a warning for all that
    /// follows.
    pub(crate) fn distrust_field(&mut self, role: ValueRole) {
        if !self.role.is_credential() {
            self.role = role;
        }
    }

    pub(crate) fn word(&mut self, judge: &mut Judge, word: &str) {
        let word = unquoted(word);
        let next = std::mem::replace(&mut self.next, NextWord::Operand);
        let role = if let NextWord::Value(role) = next {
            role
        } else {
            self.role
        };
        // A key may start with a hyphen too.
        let may_be_option = match role {
            _ if self.role.is_credential() => false,
            ValueRole::Password => words::is_common(word),
            _ => !role.is_credential() || is_option_name(word),
        };
        if is_option(word) && may_be_option {
            self.option(judge, word);
        } else if !role.is_credential() {
            self.operand(judge, word, next, role);
        } else if values::is_scheme(word) {
            self.next = NextWord::Value(ValueRole::Password);
        } else {
            judge.value(word, role);
        }
    }

    fn operand(&mut self, judge: &mut Judge, word: &str, next: NextWord, role: ValueRole) {
        if matches!(word, "&&" | "||" | "|" | ";") {
            self.next = NextWord::Value(ValueRole::Program);
            self.awaits_package = false;
        } else if word == "<<<" {
            self.next = NextWord::Value(ValueRole::Doubtful);
            self.awaits_package = false;
        } else if program_of(word).is_some() {
            self.awaits_package = true;
            judge.value(word, ValueRole::Program);
        } else if self.awaits_package && next == NextWord::Operand {
            if precedes_package(word) {
                judge.value(word, role);
            } else {
                self.awaits_package = false;
                judge.value(word, ValueRole::Package);
            }
        } else if self.awaits_package && role != ValueRole::Package && shapes::is_package_name(word)
        {
            // The option before may be a switch, and this the package, but it is read with less
            // trust.
            self.awaits_package = role == ValueRole::Setting || next == NextWord::Variable;
            judge.value(word, ValueRole::Setting);
        } else {
            judge.value(word, role);
        }
        // `--headers X-API-Key VALUE`, or a config in which a colon is missing.
        let name = word.trim_end_matches(':');
        let is_telling =
            name.contains(['-', '_']) && words::is_name(name) || name.len() < word.len();
        if is_telling
            && next != NextWord::Variable
            && ValueRole::of(name, ValueRole::Unknown).is_credential()
        {
            self.next = NextWord::Value(ValueRole::Doubtful);
        }
    }

    fn option(&mut self, judge: &mut Judge, word: &str) {
        let (name, value) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        };
        if !is_option_name(name) {
            return self.attached(judge, word);
        }
        let role = match name {
            "-p" | "-P" | "-w" if self.awaits_package => ValueRole::Setting,
            "-m" | "-jar" if self.awaits_package => {
                self.awaits_package = false;
                ValueRole::Package
            }
            "--from" | "--with" | "--package" | "--spec" if self.awaits_package => {
                ValueRole::Package
            }
            _ => ValueRole::of(name, self.role.of_parts()),
        };
        match value {
            Some(value) => judge.value(value, role),
            // What follows is often a command: `op run -- server`.
            None if name == "--" && !self.awaits_package => {
                self.next = NextWord::Value(ValueRole::Setting)
            }
            None if matches!(name, "-e" | "--env") => self.next = NextWord::Variable,
            None if self.awaits_package && is_switch(name) => {}
            None => self.next = NextWord::Value(role),
        }
    }

    /// `-pPASSWORD`, `-Xmx512m`, `--token:VALUE`, `--token VALUE` in one word, or no option at all.
    fn attached(&mut self, judge: &mut Judge, word: &str) {
        if is_command_line(word) {
            return judge.command_line(word, self.role, self.role);
        }
        if let Some((name, value)) = word
            .split_once(':')
            .filter(|(name, _)| is_option_name(name))
        {
            return judge.value(value, ValueRole::of(name, ValueRole::Unknown));
        }
        match word.split_at_checked(2) {
            Some(("-X", size)) => judge.value(
                size.trim_start_matches(char::is_lowercase),
                ValueRole::Unknown,
            ),
            Some((name @ ("-p" | "-P" | "-u" | "-U" | "-h" | "-D" | "-H" | "-e"), value)) => {
                judge.value(value, ValueRole::of(name, ValueRole::Unknown));
            }
            _ => judge.value(word, ValueRole::Unknown),
        }
    }
}

impl Judge<'_> {
    pub(super) fn command_line(&mut self, text: &str, first: ValueRole, role: ValueRole) {
        let mut arguments = ArgumentReader::starting_with(first, role);
        let words: Vec<&str> = shell_words(text).collect();
        if words.len() < 2 || self.depth >= super::DEPTH {
            return self.hide(text, role);
        }
        self.depth += 1;
        for word in words {
            arguments.word(self, word.trim_end_matches(';'));
        }
        self.depth -= 1;
    }
}

/// The words of a line as they are written, quotes included.
pub(crate) fn shell_words(text: &str) -> impl Iterator<Item = &str> {
    let mut quoting = ShellQuoting::default();
    text.split(move |c| quoting.ends_word(c))
        .filter(|word| !word.is_empty())
}

/// How the characters so far have quoted the next.
#[derive(Default)]
struct ShellQuoting {
    open_quote: Option<char>,
    is_escaped: bool,
}

impl ShellQuoting {
    /// Takes the next character, and says whether it is a space between words.
    fn ends_word(&mut self, c: char) -> bool {
        let is_plain = self.open_quote.is_none() && !self.is_escaped;
        match (c, self.open_quote) {
            _ if self.is_escaped => {}
            ('"' | '\'', None) => self.open_quote = Some(c),
            (_, Some(open)) if c == open => self.open_quote = None,
            _ => {}
        }
        self.is_escaped = c == '\\' && !self.is_escaped;
        is_plain && c.is_whitespace()
    }
}

/// A verb, or what a wrapper takes: `A=1`, a number of seconds, `/c`.
fn precedes_package(word: &str) -> bool {
    let is_assignment = word
        .split_once('=')
        .is_some_and(|(name, _)| values::is_variable_name(name));
    let is_duration = word.trim_end_matches(['s', 'm']).parse::<u32>().is_ok();
    VERBS.has(word) || is_assignment || is_duration || word.len() == 2 && word.starts_with('/')
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn is_option_name(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or_default();
    if let Some(long) = name.strip_prefix("--") {
        let is_lower_case = long
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        return is_lower_case || !long.contains(' ') && words::is_name(long);
    }
    let Some(short) = name.strip_prefix('-') else {
        return false;
    };
    let is_cluster = short.len() <= 3 && !short.starts_with(['p', 'P']) || short.len() == 1;
    let is_word = words::is_common(short) && !short.contains(' ')
        || short.contains(['-', '.']) && words::is_name(short);
    is_cluster && short.bytes().all(|byte| byte.is_ascii_alphanumeric()) || is_word
}

fn is_switch(name: &str) -> bool {
    SWITCHES.has(name.trim_start_matches('-'))
        || name.starts_with("--no-")
        || name.starts_with("--allow-")
        || name == "--"
}

/// Whether `word` is a program whose first operand is a package, an image or a script.
fn is_starter(word: &str) -> bool {
    program_of(word).is_some_and(|program| !program.takes_command())
}

/// The program that `word` surely names, if what that program starts may be shown.
fn program_of(word: &str) -> Option<&'static KnownProgram> {
    let file = word.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_path = file.len() == word.len() || shapes::is_rooted_path(word);
    let (name, ending) = file.split_once('.').unwrap_or((file, ""));
    let is_executable = matches!(ending, "" | "exe" | "cmd") || ending.parse::<u8>().is_ok();
    if !is_path || !is_executable {
        return None;
    }
    programs::exactly(&name.to_ascii_lowercase()).filter(|program| program.has(Trait::ShowsOperand))
}

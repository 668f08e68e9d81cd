//! Tells a runner's options from their values, its subcommand and its operands, as the runner
//! itself would.

use std::ops::Range;

/// Some of a runner's options. Spaces separate the options, and `|` the spellings of one. The first
/// spelling is its name, and a final `*` stands for any ending.
#[derive(Debug)]
pub(crate) struct OptionTable {
    /// These take no value, or only one that follows `=`.
    pub switches: &'static str,
    /// These take the next word, unless a value is attached.
    pub values: &'static str,
}

#[derive(Debug)]
pub(crate) struct Grammar {
    pub style: Style,
    pub options: &'static [OptionTable],
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// `--name`, `--name=value`, `-abc` and `-nVALUE`.
    Gnu,
    /// The same, and a long name may be abbreviated.
    Python,
    /// One dash or two, and no clusters.
    Go,
    /// One dash or two, clusters, abbreviations, `--no-` before any name, and `true` or `false`
    /// after a switch.
    Npm,
    /// npx looks for its operand before npm reads the words, and knows only the exact spellings
    /// when it does.
    Npx,
}

/// How far the runner looks for options of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    FirstOperand,
    DoubleDash,
}

/// A command line as its runner reads it. Positions count from the program, which is 0.
#[derive(Debug, Default)]
pub(crate) struct RunnerArguments<'a> {
    /// The position of the subcommand's last word.
    pub verb: usize,
    pub options: Vec<GivenOption<'a>>,
    pub unknown: Vec<Unknown>,
    /// The positions of the operands before any `--`.
    pub operands: Vec<usize>,
    /// The positions of the words after `--`.
    pub rest: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct GivenOption<'a> {
    pub name: &'static str,
    pub value: Option<&'a str>,
    pub positions: Range<usize>,
}

/// An option that is not in the table.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    /// Without any value, which may be a secret.
    pub name: String,
    pub position: usize,
    /// Whether the next word may be its value. The later words are read as if it were, which is
    /// only a guess.
    pub may_take_next: bool,
}

/// An entry of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
struct KnownOption {
    spellings: &'static str,
    takes_value: bool,
}

/// What one word stands for. Of a cluster, only the last option can take a value, and only that one
/// is kept.
struct WordMeaning<'a> {
    option: KnownOption,
    attached: Option<&'a str>,
}

impl Grammar {
    /// `None` if the subcommand is not `verbs`, each of which may have several spellings.
    pub(crate) fn parse<'a>(
        &self,
        words: &[&'a str],
        mut verbs: &[&str],
    ) -> Option<RunnerArguments<'a>> {
        let mut parsed = RunnerArguments::default();
        let mut position = 1;
        while let Some(&word) = words.get(position) {
            if word == "--" && verbs.is_empty() {
                parsed.rest = position + 1..words.len();
                break;
            }
            if word == "--" {
                position += 1;
            } else if is_option(word) {
                position = self.read_option(words, position, verbs.first().copied(), &mut parsed);
            } else if let [verb, later @ ..] = verbs {
                if !is_spelling(verb, word) {
                    return None;
                }
                verbs = later;
                parsed.verb = position;
                position += 1;
            } else {
                parsed.operands.push(position);
                if !self.reads_past(words, position, &parsed) {
                    break;
                }
                position += 1;
            }
        }
        if verbs.is_empty() { Some(parsed) } else { None }
    }

    /// Adds the option at `position` to `parsed`, and returns the position after it.
    fn read_option<'a>(
        &self,
        words: &[&'a str],
        position: usize,
        next_verb: Option<&str>,
        parsed: &mut RunnerArguments<'a>,
    ) -> usize {
        let word = words[position];
        let next = words.get(position + 1).copied();
        match self.meaning(word) {
            Ok(WordMeaning { option, attached }) => {
                let taken = next.filter(|next| attached.is_none() && self.takes(option, next));
                let end = position + 1 + usize::from(taken.is_some());
                parsed.options.push(GivenOption {
                    name: option.name(),
                    value: attached.or(taken),
                    positions: position..end,
                });
                end
            }
            Err(name) => {
                let is_next_free = next.is_some_and(|next| is_free(next, next_verb));
                // Without its last word, the runner would have nothing to run.
                let is_last = position + 2 == words.len();
                let may_take_next = !word.contains('=') && !is_last && is_next_free;
                parsed.unknown.push(Unknown {
                    name,
                    position,
                    may_take_next,
                });
                position + 1 + usize::from(may_take_next)
            }
        }
    }

    fn takes(&self, option: KnownOption, next: &str) -> bool {
        if !option.takes_value {
            return self.style == Style::Npm && ["true", "false", "null", "always"].contains(&next);
        }
        // Some values are optional, and most runners take no option for a value.
        next != "--" && !(is_option(next) && self.meaning(next).is_ok())
    }

    /// Whether options are still read after the operand at `position`.
    fn reads_past(&self, words: &[&str], position: usize, parsed: &RunnerArguments) -> bool {
        if self.style != Style::Npx {
            return self.extent == Extent::DoubleDash;
        }
        // In `npx -yf notes`, npx takes `notes` for a value and goes on looking.
        let Some(last) = parsed.options.last() else {
            return false;
        };
        let before = words[position - 1];
        last.positions.start == position - 1
            && !before.contains('=')
            && self.exact(before).is_none()
    }

    /// The error is the name of the option that is not known.
    fn meaning<'a>(&self, word: &'a str) -> Result<WordMeaning<'a>, String> {
        let (name, attached) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        };
        match self.exact(name).or_else(|| self.inexact(name)) {
            Some(option) => Ok(WordMeaning { option, attached }),
            None if matches!(self.style, Style::Gnu | Style::Python) && !word.starts_with("--") => {
                self.cluster(word)
            }
            None => Err(name.to_owned()),
        }
    }

    /// The option that `name` stands for, in a style that allows more than the table's spellings.
    fn inexact(&self, name: &str) -> Option<KnownOption> {
        match self.style {
            Style::Npm | Style::Npx => self.loose_npm_name(name.trim_start_matches('-')),
            Style::Python if name.starts_with("--") => {
                self.abbreviated(name.trim_start_matches('-'))
            }
            Style::Python | Style::Gnu | Style::Go => None,
        }
    }

    /// `-it`, `-ie NAME`, `-eNAME` or `-RN=host`.
    fn cluster<'a>(&self, word: &'a str) -> Result<WordMeaning<'a>, String> {
        let mut letters = word.trim_start_matches('-').chars();
        loop {
            let name = format!("-{}", letters.next().unwrap_or('-'));
            let option = self.exact(&name).ok_or(name)?;
            let rest = letters.as_str();
            if rest.is_empty() {
                return Ok(WordMeaning {
                    option,
                    attached: None,
                });
            }
            if option.takes_value || rest.starts_with('=') {
                return Ok(WordMeaning {
                    option,
                    attached: Some(rest.strip_prefix('=').unwrap_or(rest)),
                });
            }
        }
    }

    fn loose_npm_name(&self, name: &str) -> Option<KnownOption> {
        if let Some(negated) = name.strip_prefix("no-") {
            let option = self.exact(negated).or_else(|| self.abbreviated(negated))?;
            return Some(KnownOption {
                takes_value: false,
                ..option
            });
        }
        let cluster: Option<Vec<KnownOption>> = name
            .chars()
            .map(|letter| self.exact(&letter.to_string()))
            .collect();
        match cluster {
            Some(options) => options.last().copied(),
            None => self.abbreviated(name),
        }
    }

    fn exact(&self, name: &str) -> Option<KnownOption> {
        self.known()
            .find(|option| option.is_spelled(name, self.style))
    }

    /// The one option whose long name begins with `start`.
    fn abbreviated(&self, start: &str) -> Option<KnownOption> {
        let mut candidates = self
            .known()
            .filter(|option| option.has_long_name_from(start));
        let first = candidates.next()?;
        if candidates.next().is_some() {
            return None;
        }
        Some(first)
    }

    fn known(&self) -> impl Iterator<Item = KnownOption> {
        self.options.iter().flat_map(OptionTable::entries)
    }
}

impl OptionTable {
    fn entries(&self) -> impl Iterator<Item = KnownOption> {
        let switches = self.switches.split_ascii_whitespace();
        let values = self.values.split_ascii_whitespace();
        switches
            .map(KnownOption::switch)
            .chain(values.map(KnownOption::with_value))
    }
}

impl<'a> RunnerArguments<'a> {
    /// The position of the first operand, whether or not `--` comes before it.
    pub(crate) fn first_operand(&self) -> Option<usize> {
        self.operands.first().copied().or(self.rest.clone().next())
    }

    /// Whether the word at `position` was read without a guess at which word is the first operand.
    pub(crate) fn is_sure_of(&self, position: usize) -> bool {
        let end = self
            .first_operand()
            .map_or(position, |operand| operand.min(position));
        !self
            .unknown
            .iter()
            .any(|unknown| unknown.may_take_next && unknown.position < end)
    }

    /// The values that were surely given to the options `names`.
    pub(crate) fn values(&self, names: &[&str]) -> Vec<&'a str> {
        self.options
            .iter()
            .filter(|given| names.contains(&given.name))
            .filter(|given| self.is_sure_of(given.positions.start))
            .filter_map(|given| given.value)
            .collect()
    }
}

impl KnownOption {
    fn switch(spellings: &'static str) -> Self {
        Self {
            spellings,
            takes_value: false,
        }
    }

    fn with_value(spellings: &'static str) -> Self {
        Self {
            spellings,
            takes_value: true,
        }
    }

    fn name(self) -> &'static str {
        self.spellings.split('|').next().unwrap_or_default()
    }

    fn is_spelled(self, name: &str, style: Style) -> bool {
        let counts_dashes = matches!(style, Style::Gnu | Style::Python);
        let mut spellings = self.spellings.split('|');
        spellings.any(|spelling| match spelling.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None if counts_dashes => spelling == name,
            None => spelling.trim_start_matches('-') == name.trim_start_matches('-'),
        })
    }

    fn has_long_name_from(self, start: &str) -> bool {
        self.spellings
            .split('|')
            .filter_map(|spelling| spelling.strip_prefix("--"))
            .any(|long| long.starts_with(start))
    }
}

pub(crate) fn is_spelling(spellings: &str, word: &str) -> bool {
    spellings.split('|').any(|spelling| spelling == word)
}

/// Whether `word` is neither an option nor the subcommand that is due, and so may be a value.
fn is_free(word: &str, next_verb: Option<&str>) -> bool {
    !is_option(word) && next_verb.is_none_or(|verb| !is_spelling(verb, word))
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

//! Masking a command line. It is searched as one text, since an option can say what the word after
//! it is.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use super::{Clean, Redactor, replace};
use crate::base::{
    Env, Platform, ShellCommand, WordPiece,
    secrets::{
        Found, PrivateKind, given, merged,
        text::{is_alphanumeric_or, run_length},
    },
    wording,
};

/// A command that can be pasted, although its secrets are not in it.
#[derive(Clone, Debug)]
pub(crate) struct Runnable {
    pub line: Clean,
    /// The variables that it names and that this shell lacks.
    pub unset: Vec<Clean>,
}

impl Runnable {
    /// What to do before pasting a command that names the variables `unset`.
    pub(crate) fn first_set(unset: &[Clean]) -> String {
        format!(
            "First set {} in your shell to the value that belongs in that place, which is not \
             shown here",
            wording::list(unset)
        )
    }
}

impl Redactor {
    pub(crate) fn mask_words<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Vec<String> {
        let masked = self
            .find_in_words(words)
            .into_iter()
            .map(|(word, masks)| replace(word, 0..word.len(), &masks));
        masked.map(Cow::into_owned).collect()
    }

    /// A command to read. Each word is masked before it is quoted, or a shell would take `<home>`
    /// for a redirection.
    pub(crate) fn command_line<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
        platform: Platform,
    ) -> Clean {
        let masked = self.mask_words(words);
        let line = platform.command_line(masked.iter().map(String::as_str));
        Clean::new(line.into())
    }

    /// As [`Self::command_line`], with no quotes that only `<home>` would call for.
    pub(crate) fn plain_command_line<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
        platform: Platform,
    ) -> Clean {
        let shown = self.mask_words(words).into_iter().map(|word| {
            let bare = word.replace("<home>", "home");
            if platform.command_line([bare.as_str()]) == bare {
                word
            } else {
                platform.command_line([word.as_str()])
            }
        });
        Clean::new(shown.collect::<Vec<_>>().join(" ").into())
    }

    /// A command to paste. The shell puts back the home folder, and each masked value from a
    /// variable.
    pub(crate) fn runnable(&self, words: &[String], platform: Platform) -> Runnable {
        self.pasteable(&ShellCommand {
            platform,
            steps: vec![words.to_vec()],
        })
    }

    /// As [`Self::runnable`], for a command that may have several steps.
    pub(crate) fn pasteable(&self, command: &ShellCommand) -> Runnable {
        let mut variables = VariableChooser {
            shell: &self.shell,
            made_up: HashMap::new(),
            numbers: HashMap::new(),
            unset: Vec::new(),
        };
        let platform = command.platform;
        let lines = command.steps.iter().map(|words| {
            let mut line = Vec::new();
            let mut before = "";
            for (word, masks) in self.find_in_words(words.iter().map(String::as_str)) {
                line.push(platform.shell_word(&variables.pieces(before, word, &masks)));
                before = word;
            }
            line.join(" ")
        });
        Runnable {
            line: Clean::new(platform.sequence(lines).into()),
            unset: variables.unset,
        }
    }

    /// Advice that quotes `commands` between backticks, each in a form that can be pasted. Only the
    /// prose around them is shortened, to about `chars` characters.
    pub(crate) fn advice(&self, text: &str, commands: &[ShellCommand], chars: usize) -> Clean {
        let mut advice = String::new();
        let mut unset = Vec::new();
        let mut rest = text;
        for command in commands {
            let Some((prose, after)) = rest.split_once(&format!("`{command}`")) else {
                continue;
            };
            let pasteable = self.pasteable(command);
            advice += &format!("{}`{}`", self.excerpt(prose, chars), pasteable.line);
            unset.extend(pasteable.unset);
            rest = after;
        }
        advice += &self.excerpt(rest, chars);
        unset.dedup();
        if !unset.is_empty() {
            advice += &format!(". {}", Runnable::first_set(&unset));
        }
        Clean::new(advice.into())
    }

    /// Each word, with its masks in order.
    fn find_in_words<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
    ) -> Vec<(&'w str, Vec<Found<'_>>)> {
        let words: Vec<&str> = words.into_iter().collect();
        let in_line = merged(self.find(&words.join(" ")));
        let mut with_masks = Vec::with_capacity(words.len());
        let mut start = 0;
        for word in words {
            let end = start + word.len();
            let mut masks = clipped(&in_line, start..end);
            masks.extend(self.find(word));
            masks.extend(masked_homes(word));
            masks.retain(|mask| !mask.span.is_empty());
            with_masks.push((word, merged(masks)));
            start = end + 1;
        }
        with_masks
    }
}

/// A recording holds paths whose home folder is masked already.
fn masked_homes<'a>(word: &str) -> Vec<Found<'a>> {
    let kind = PrivateKind::Home;
    let homes = word.match_indices(kind.mask());
    let spans = homes.map(|(start, mask)| start..start + mask.len());
    spans.map(|span| Found { span, kind }).collect()
}

/// What lies inside `word` of a line's ordered `masks`, with spans that count from its start.
fn clipped<'a>(masks: &[Found<'a>], word: Range<usize>) -> Vec<Found<'a>> {
    let Range { start, end } = word;
    let first = masks.partition_point(|mask| mask.span.end <= start);
    masks[first..]
        .iter()
        .take_while(|mask| mask.span.start < end)
        .map(|mask| Found {
            span: mask.span.start.max(start) - start..mask.span.end.min(end) - start,
            kind: mask.kind,
        })
        .collect()
}

/// Chooses the variables of one command.
struct VariableChooser<'r, 'w> {
    shell: &'r Env,
    /// The names that were made up, by the values that they stand for.
    made_up: HashMap<&'w str, String>,
    /// For each stem of a name, the last number that it was given.
    numbers: HashMap<String, usize>,
    unset: Vec<Clean>,
}

impl<'w> VariableChooser<'_, 'w> {
    /// `before` is the word before `word`.
    fn pieces(&mut self, before: &str, word: &'w str, masks: &[Found]) -> Vec<WordPiece> {
        if let Some(pieces) = self.filled_by_shell(word, masks) {
            return pieces;
        }
        // The user knows the value that they gave, and not which parts of it we would hide.
        let first_mask = masks.first().map_or(word.len(), |mask| mask.span.start);
        let (label, value) = word.split_at(label_length(&word[..first_mask]));
        let mut pieces = Vec::new();
        push_text(&mut pieces, label);
        let named_after = if label.is_empty() { before } else { label };
        pieces.push(WordPiece::Unset(self.name_for(named_after, value)));
        pieces
    }

    /// `None` if the shell lacks one of the values, or the word could not be printed as it is.
    fn filled_by_shell(&self, word: &str, masks: &[Found]) -> Option<Vec<WordPiece>> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for Found { span, kind } in masks {
            if span.end <= done {
                continue;
            }
            let span = span.start.max(done)..span.end;
            let (span, piece) = match kind {
                PrivateKind::Home => (span, WordPiece::Home),
                PrivateKind::Project => (span, WordPiece::Text(kind.mask().to_owned())),
                _ => self.in_shell(word, &span, done)?,
            };
            push_text(&mut pieces, &word[done..span.start]);
            match piece {
                WordPiece::Text(text) => push_text(&mut pieces, &text),
                piece => pieces.push(piece),
            }
            done = span.end;
        }
        push_text(&mut pieces, &word[done..]);
        if pieces.iter().any(is_unprintable) {
            None
        } else {
            Some(pieces)
        }
    }

    /// A variable of the shell whose value is in `word`, from `earliest` on, and covers `span`.
    fn in_shell(
        &self,
        word: &str,
        span: &Range<usize>,
        earliest: usize,
    ) -> Option<(Range<usize>, WordPiece)> {
        for (name, value) in self.shell {
            if !is_nameable(name) || value.len() < span.len() {
                continue;
            }
            for (start, _) in word.match_indices(value.as_str()) {
                let end = start + value.len();
                if (earliest..=span.start).contains(&start) && span.end <= end {
                    return Some((start..end, WordPiece::Variable(name.clone())));
                }
            }
        }
        None
    }

    /// A name for `value`, after the option or the variable in `label`. It is none of the shell's
    /// own, which would hand the server another secret without a word.
    fn name_for(&mut self, label: &str, value: &'w str) -> String {
        if let Some(name) = self.made_up.get(value) {
            return name.clone();
        }
        let stem = match stem_of(label) {
            Some(stem) => stem,
            None if value.contains("://") => "MCP_URL".to_owned(),
            None => "MCP_VALUE".to_owned(),
        };
        let number = self.numbers.entry(stem.clone()).or_default();
        let name = loop {
            *number += 1;
            let name = if *number == 1 {
                stem.clone()
            } else {
                format!("{stem}_{number}")
            };
            let is_taken = self
                .shell
                .keys()
                .any(|taken| taken.eq_ignore_ascii_case(&name));
            if !is_taken {
                break name;
            }
        };
        self.made_up.insert(value, name.clone());
        self.unset.push(Clean::new(name.as_str().into()));
        name
    }
}

fn is_unprintable(piece: &WordPiece) -> bool {
    matches!(piece, WordPiece::Text(text) if text.contains(char::is_control))
}

/// Whether a command can refer to the shell's variable `name`.
fn is_nameable(name: &str) -> bool {
    name != "_" && name.bytes().all(|byte| is_alphanumeric_or(byte, b"_"))
}

/// How much of a word's readable `start` only names its value: `--key=`, `KEY=`,
/// `Authorization: Bearer `, `-p`.
fn label_length(start: &str) -> usize {
    let name = run_length(start, |byte| is_alphanumeric_or(byte, b"-_."));
    let is_one_of_several = start.contains(';');
    match &start[name..] {
        rest if rest.starts_with('=') && !is_one_of_several => name + 1,
        ": " | ": Bearer " | ": Basic " => start.len(),
        "" if start.len() == 2 && start.starts_with('-') => start.len(),
        _ => 0,
    }
}

/// `API_KEY` for `--api-key`. A single word gets a prefix, since shells have a `PWD` and a `UID`.
/// No stem ends in a number, so that a numbered name is never another stem.
fn stem_of(label: &str) -> Option<String> {
    let name = &label[..run_length(label, |byte| is_alphanumeric_or(byte, b"-_"))];
    let is_name = label.starts_with("--")
        || label[name.len()..].starts_with(['=', ':']) && label.ends_with(['=', ' ']);
    let name = name.trim_matches(|c: char| !c.is_ascii_alphabetic());
    if !is_name || name.is_empty() || !given::is_made_of_words(name) {
        return None;
    }
    let name = name.to_ascii_uppercase().replace('-', "_");
    if name.contains('_') {
        Some(name)
    } else {
        Some(format!("MCP_{name}"))
    }
}

fn push_text(pieces: &mut Vec<WordPiece>, text: &str) {
    match pieces.last_mut() {
        Some(WordPiece::Text(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => pieces.push(WordPiece::Text(text.to_owned())),
    }
}

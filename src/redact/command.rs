//! Masking a command line. It is searched as one text, since an option can say what the word after it is.

use std::{borrow::Cow, ops::Range};

use super::{
    Clean, Found, Kind, Redactor, given, merged,
    quoting::{self, Piece},
    replace,
};
use crate::target::Platform;

/// A command that can be pasted, although its secrets are not in it.
#[derive(Clone, Debug)]
pub struct Runnable {
    pub line: Clean,
    /// The variables that it names and that this shell lacks.
    pub unset: Vec<Clean>,
}

impl Redactor {
    pub fn mask_words<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Vec<String> {
        let masked = self.find_in_words(words).into_iter().map(|(word, masks)| replace(word, 0..word.len(), &masks));
        masked.map(Cow::into_owned).collect()
    }

    /// A command to read. Each word is masked before it is quoted, or a shell would take `<home>` for a redirection.
    pub fn command_line<'w>(&self, words: impl IntoIterator<Item = &'w str>, platform: Platform) -> Clean {
        Clean::new(platform.command_line(self.mask_words(words).iter().map(String::as_str)).into())
    }

    /// A command to paste. The shell puts back the home folder, and each masked value from a variable.
    pub fn runnable(&self, words: &[String], platform: Platform) -> Runnable {
        let mut variables = Variables { redactor: self, unset: Vec::new() };
        let (mut line, mut before) = (Vec::new(), "");
        for (word, masks) in self.find_in_words(words.iter().map(String::as_str)) {
            line.push(quoting::word(platform, &variables.pieces(before, word, &masks)));
            before = word;
        }
        let unset = variables.unset.into_iter().map(|(name, _)| Clean::new(name.into())).collect();
        Runnable { line: Clean::new(line.join(" ").into()), unset }
    }

    /// Each word, with its masks in order.
    fn find_in_words<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Vec<(&'w str, Vec<Found<'_>>)> {
        let words: Vec<&str> = words.into_iter().collect();
        let in_line = merged(self.find(&words.join(" ")));
        let mut start = 0;
        let with_masks = |word: &'w str| {
            let end = start + word.len();
            let first = in_line.partition_point(|mask| mask.span.end <= start);
            let touching = in_line[first..].iter().take_while(|mask| mask.span.start < end);
            let clip = |it: &Found<'_>| it.span.start.max(start) - start..it.span.end.min(end) - start;
            let clipped = touching.map(|mask| Found { span: clip(mask), kind: mask.kind });
            let masks = merged(clipped.chain(self.find(word)).filter(|mask| !mask.span.is_empty()).collect());
            start = end + 1;
            (word, masks)
        };
        words.iter().copied().map(with_masks).collect()
    }
}

/// Chooses the variables of one command.
struct Variables<'r, 'w> {
    redactor: &'r Redactor,
    /// The names that were made up, each with the value that it stands for.
    unset: Vec<(String, &'w str)>,
}

impl<'w> Variables<'_, 'w> {
    /// `before` is the word before `word`.
    fn pieces(&mut self, before: &str, word: &'w str, masks: &[Found]) -> Vec<Piece> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for Found { span, kind } in masks {
            if span.end <= done {
                continue;
            }
            let span = span.start.max(done)..span.end;
            let (span, piece) = match kind {
                Kind::Home => (span, Piece::Home),
                Kind::Project => (span, Piece::Text(kind.mask().to_owned())),
                _ => self.in_shell(word, &span, done).unwrap_or_else(|| {
                    let label = if span.start == 0 { before } else { &word[done..span.start] };
                    (span.clone(), Piece::Unset(self.name_for(label, &word[span])))
                }),
            };
            push_text(&mut pieces, &word[done..span.start]);
            match piece {
                Piece::Text(text) => push_text(&mut pieces, &text),
                piece => pieces.push(piece),
            }
            done = span.end;
        }
        push_text(&mut pieces, &word[done..]);
        pieces
    }

    /// A variable of the shell whose value is in `word`, from `earliest` on, and covers `span`.
    fn in_shell(&self, word: &str, span: &Range<usize>, earliest: usize) -> Option<(Range<usize>, Piece)> {
        let is_nameable = |name: &str| name != "_" && name.bytes().all(|byte| super::is_alphanumeric_or(byte, b"_"));
        let candidates =
            self.redactor.shell.iter().filter(|(name, value)| is_nameable(name) && value.len() >= span.len());
        candidates.into_iter().find_map(|(name, value)| {
            let places = word.match_indices(value.as_str()).map(|(start, _)| start..start + value.len());
            let mut covering = places.filter(|it| (earliest..=span.start).contains(&it.start) && span.end <= it.end);
            Some((covering.next()?, Piece::Variable(name.clone())))
        })
    }

    /// A name for `value`, after the option or the field that `label` ends in. It is none of the shell's own, which
    /// would hand the server another secret without a word.
    fn name_for(&mut self, label: &str, value: &'w str) -> String {
        if let Some((name, _)) = self.unset.iter().find(|(_, known)| *known == value) {
            return name.clone();
        }
        let stem = stem_of(label);
        let is_free = |name: &String| {
            !self
                .redactor
                .shell
                .keys()
                .chain(self.unset.iter().map(|(name, _)| name))
                .any(|it| it.eq_ignore_ascii_case(name))
        };
        let numbered = (2_u64..).map(|number| format!("{stem}_{number}"));
        let name = [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.unset.push((name.clone(), value));
        name
    }
}

/// `API_KEY` for `--api-key` or `X: a&api_key=`. A single word gets a prefix, since shells have a `PWD` and a `UID`.
fn stem_of(label: &str) -> String {
    let label = label.trim_end_matches("Bearer ").trim_end_matches("Basic ");
    let is_name = label.starts_with("--") || label.trim_end_matches([' ', '"', '\'']).ends_with(['=', ':']);
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c);
    let name = label.trim_end_matches(is_separator).rsplit(is_separator).next().unwrap_or_default().trim_matches('-');
    if !is_name || !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !given::is_made_of_words(name) {
        return "MCP_VALUE".to_owned();
    }
    let name = name.to_ascii_uppercase().replace('-', "_");
    if name.contains('_') { name } else { format!("MCP_{name}") }
}

fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Text(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => pieces.push(Piece::Text(text.to_owned())),
    }
}

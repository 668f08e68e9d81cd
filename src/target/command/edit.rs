//! Edits of a command's words, written back into the launch or the script that they came from.

use super::{Command, CommandWord};
use crate::target::{Change, Launch, shell};

/// Puts some words, or none, in place of one word of a launch.
#[derive(Debug)]
pub(crate) struct WordEdit {
    old: CommandWord,
    new: Vec<String>,
}

impl Command {
    /// `launch` with the word at each position replaced by some words, or by none.
    pub(crate) fn edit(&self, launch: &Launch, edits: Vec<(usize, Vec<String>)>) -> Launch {
        WordEdit::apply(self.edits(edits), launch)
    }

    /// The same edits, in a form that can be joined with those of the launch's other commands.
    pub(crate) fn edits(&self, edits: Vec<(usize, Vec<String>)>) -> Vec<WordEdit> {
        let mut word_edits = Vec::new();
        for (position, new) in edits {
            if let Some(old) = self.words.get(position) {
                word_edits.push(WordEdit {
                    old: old.clone(),
                    new,
                });
            }
        }
        word_edits
    }

    /// The same edit, as a change for a fix to carry.
    pub(crate) fn change(&self, launch: &Launch, edits: Vec<(usize, Vec<String>)>) -> Change {
        let Launch { program, args, .. } = self.edit(launch, edits);
        Change::Command { program, args }
    }

    /// The edit that puts `new` after the word at `position`.
    pub(crate) fn insertion(&self, position: usize, new: &[&str]) -> (usize, Vec<String>) {
        let kept = self.get(position);
        let words = kept.iter().chain(new).map(|word| (*word).to_owned());
        (position, words.collect())
    }
}

impl WordEdit {
    /// `launch` with all of `edits` made.
    pub(crate) fn apply(mut edits: Vec<Self>, launch: &Launch) -> Launch {
        let mut words: Vec<String> = launch.words().map(str::to_owned).collect();
        // The last goes first, so that the places of the others hold.
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.old.place()));
        edits.dedup_by_key(|edit| edit.old.place());
        for Self { old, new } in edits {
            let Some(word) = words.get_mut(old.index) else {
                continue;
            };
            let Some((span, dialect)) = old.in_script else {
                words.splice(old.index..=old.index, new);
                continue;
            };
            let Some(source) = word.get(span.clone()) else {
                continue;
            };
            // A word that stays is kept as it was written, since the shell may expand it.
            let mut written = Vec::new();
            for text in &new {
                if *text == old.text {
                    written.push(source.to_owned());
                } else {
                    written.push(shell::quote(text, dialect));
                }
            }
            word.replace_range(span, &written.join(" "));
        }
        let mut words = words.into_iter();
        Launch {
            program: words.next().unwrap_or_default(),
            args: words.collect(),
            ..launch.clone()
        }
    }
}

impl CommandWord {
    fn place(&self) -> (usize, Option<usize>) {
        (
            self.index,
            self.in_script.as_ref().map(|(span, _)| span.start),
        )
    }
}

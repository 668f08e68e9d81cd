//! Whether a line means no more than the words that it is divided into.
//!
//! A trial cannot tell: most servers start although an argument is wrong.

use std::{
    iter::{Peekable, from_fn},
    str::Chars,
};

use crate::base::{Platform, secrets::values};

/// In rising order: a line is read as its highest word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reading {
    Words,
    /// It has a redirection, a pipe, a substitution or several commands.
    Script,
    Unsure(Ambiguity),
}

/// Why a line can be read in two ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum Ambiguity {
    #[error("a character such as `*`, `$`, `>` or `;` may be meant for a shell or for the program")]
    Symbol,
    #[error("a quote or a backslash may be meant for a shell or for the program")]
    Quoting,
    #[error("a line break may start another command")]
    LineBreak,
    #[error("a space may be part of a path")]
    PathEnd,
}

/// What a backslash means in a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Backslash {
    Escape,
    Separator,
}

impl Backslash {
    /// Nobody escapes a letter, so a line that seems to was written for Windows, wherever it is
    /// read.
    pub(super) fn in_line(line: &str, platform: Platform) -> Self {
        let has_separator = line
            .split('\\')
            .skip(1)
            .any(|after| after.starts_with(char::is_alphanumeric));
        if platform == Platform::Windows || has_separator || line.contains(":\\") {
            Self::Separator
        } else {
            Self::Escape
        }
    }
}

const OPERATORS: [char; 5] = ['|', '&', ';', '<', '>'];
/// What is worth a backslash to a shell. Before anything else, as in `\.js`, it belongs to a
/// pattern.
const ESCAPED: &str = " \"'\\$`()&;|<>#!";
/// Stands for quoted or escaped text.
const LITERAL: char = '\0';

/// How to read one word, as it was written.
pub(super) fn of_word(written: &str, backslash: Backslash) -> Reading {
    let bare = match without_literals(written, backslash) {
        Ok(bare) => bare,
        Err(doubt) => return Reading::Unsure(doubt),
    };
    let is_placeholder = bare.starts_with('<') && bare.contains('>');
    if is_placeholder {
        return Reading::Unsure(Ambiguity::Symbol);
    }
    if is_script(&bare) {
        return Reading::Script;
    }
    if has_symbol(&bare) {
        Reading::Unsure(Ambiguity::Symbol)
    } else {
        Reading::Words
    }
}

/// Whether a shell would act on a character that, without one, could only be the program's: as in
/// `pa$$word`, `#fff`, `a?c` and a URL's `&`.
pub(super) fn is_changed_by_shell(written: &str, backslash: Backslash) -> bool {
    let Ok(bare) = without_literals(written, backslash) else {
        return true;
    };
    let has_stray_dollar = bare.match_indices('$').any(|(at, _)| {
        let (before, after) = (&bare[..at], &bare[at + 1..]);
        let starts_value = before.is_empty() || before.ends_with(['=', '/', ':', LITERAL]);
        !(after.starts_with(['{', '(']) || starts_value && starts_with_variable(after))
    });
    has_stray_dollar
        || bare.starts_with('#')
        || bare.replace("$(", "").contains(['?', '[', '(', '^'])
        || bare.contains("://") && bare.contains(['&', ';'])
}

fn starts_with_variable(text: &str) -> bool {
    let mut names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    names.next().is_some_and(values::is_variable_name)
}

fn is_script(bare: &str) -> bool {
    let without_descriptor = bare.trim_start_matches(|c: char| c.is_ascii_digit());
    let ends_command = bare
        .strip_suffix([';', '&'])
        .is_some_and(|rest| !rest.contains(OPERATORS));
    without_descriptor.starts_with(OPERATORS)
        || ends_command
        || ["&&", "||", "$(", "`"]
            .iter()
            .any(|syntax| bare.contains(syntax))
}

/// As in `notes>=1.2`, `Server=a;User=b`, `*.md` and `{a,b}`.
fn has_symbol(bare: &str) -> bool {
    let is_url = bare.contains("://");
    let has_operator = bare.contains(['|', '<', '>']) || !is_url && bare.contains(['&', ';']);
    let has_alternatives = bare.contains('{') && bare.contains(',') && !bare.contains("${");
    has_operator || has_alternatives || bare.contains('*')
}

/// The characters of a word that a shell would act on.
fn without_literals(written: &str, backslash: Backslash) -> Result<String, Ambiguity> {
    let escapes = backslash == Backslash::Escape;
    let mut bare = String::new();
    let mut quote = None;
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('"'), '\\') if escapes => _ = chars.next(),
            (Some('"'), '`') => bare.push(c),
            (Some('"'), '$') => bare.extend(expansion(&mut chars)),
            // A `$` in the middle of a word is no sure start of a variable.
            (Some('"'), _) if c.is_alphanumeric() && chars.peek() == Some(&'$') => bare.push('_'),
            (Some(_), _) => {}
            // The apostrophe of `C:\Users\O'Brien`.
            (None, '\'') if !escapes && bare.ends_with(char::is_alphanumeric) => bare.push(c),
            (None, '"' | '\'') if may_precede_quote(&bare) => {
                quote = Some(c);
                bare.push(LITERAL);
            }
            (None, '"' | '\'') => return Err(Ambiguity::Quoting),
            (None, '\\') if escapes => {
                chars
                    .next_if(|next| ESCAPED.contains(*next))
                    .ok_or(Ambiguity::Quoting)?;
                bare.push(LITERAL);
            }
            (None, _) => bare.push(c),
        }
    }
    Ok(bare)
}

/// A `$` between double quotes, with the name or the bracket that follows it in `rest`.
fn expansion(rest: &mut Peekable<Chars>) -> Vec<char> {
    let mut taken = vec!['$'];
    match rest.next_if(|next| "({".contains(*next)) {
        Some(bracket) => taken.push(bracket),
        None => taken.extend(from_fn(|| {
            rest.next_if(|c| c.is_alphanumeric() || *c == '_')
        })),
    }
    taken.push(LITERAL);
    taken
}

/// A shell's quotes go around a word, a value or a part of a path. Those of `{"a":"b"}` are the
/// program's.
fn may_precede_quote(bare: &str) -> bool {
    if is_script(bare) {
        return true;
    }
    let is_in_data = bare.replace("${", "").contains(['{', '[', '(']);
    !is_in_data && (bare.is_empty() || bare.ends_with(['=', '/', LITERAL]))
}

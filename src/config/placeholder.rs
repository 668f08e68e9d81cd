//! Finds placeholders in a string, in the syntax of any client or shell.

use super::syntax::Span;
use crate::clients::PlaceholderForm;

/// The editor's own variables, which look like those of the environment.
const EDITOR: [&str; 7] = [
    "workspaceFolder",
    "workspaceFolderBasename",
    "workspaceRoot",
    "userHome",
    "pathSeparator",
    "/",
    "cwd",
];
/// How far a closing brace is looked for, which keeps the search linear.
const LONGEST: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placeholder {
    pub form: PlaceholderForm,
    /// Where it is in the string.
    pub span: Span,
    /// The variable or the file. For an input, it includes the kind: `input:token`.
    pub name: String,
    pub default: Option<String>,
    /// Whether it can hardly be anything else. The `$word` in a password or a pattern is not.
    pub is_deliberate: bool,
}

pub(crate) fn find(text: &str) -> Vec<Placeholder> {
    let mut found: Vec<Placeholder> = Vec::new();
    for (at, _) in text.match_indices(['$', '{', '%', '~']) {
        if found.last().is_none_or(|last| last.span.end <= at) {
            found.extend(starting_at(text, at));
        }
    }
    found
}

/// Whether `text` is a placeholder, alone or after a word such as `Bearer`.
pub(crate) fn has_placeholder(text: &str) -> bool {
    let last = text.split_once(' ').map_or(text, |(_, rest)| rest);
    starting_at(last, 0)
        .is_some_and(|it| it.is_deliberate && it.default.is_none() && it.span.end == last.len())
}

fn starting_at(text: &str, at: usize) -> Option<Placeholder> {
    let (before, rest) = text.split_at_checked(at)?;
    let rest = rest.get(..rest.floor_char_boundary(LONGEST))?;
    let starts_word = before.is_empty() || before.ends_with([' ', '=', ':', ';']);
    let ends_word = |length: usize| {
        rest.get(length..)
            .is_some_and(|r| r.is_empty() || r.starts_with(['/', '\\', ':']))
    };
    let placeholder = |form, length: usize, name: &str, is_deliberate| {
        Some(Placeholder {
            form,
            span: at..at + length,
            name: name.to_owned(),
            default: None,
            is_deliberate,
        })
    };
    if let Some(inner) = rest.strip_prefix("${") {
        let inner = inner.split_once('}')?.0;
        let (form, name, default) = braced(inner)?;
        return Some(Placeholder {
            default,
            ..placeholder(form, inner.len() + 3, name, true)?
        });
    }
    let (sign, after) = rest.split_at_checked(1)?;
    let word = after
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()
        .filter(|word| is_name(word));
    match sign {
        "~" if before.is_empty() || before.ends_with('=') => {
            placeholder(PlaceholderForm::Tilde, 1, "~", ends_word(1) && rest != "~:")
        }
        "{" => {
            let inner = after.split_once('}')?.0;
            match inner.split_once(':')? {
                ("env", name) if is_name(name) => {
                    placeholder(PlaceholderForm::Env, inner.len() + 2, name, true)
                }
                ("file", path) => placeholder(PlaceholderForm::File, inner.len() + 2, path, true),
                _ => None,
            }
        }
        "$" => {
            let (word, length) = (word?, word?.len() + 1);
            placeholder(
                PlaceholderForm::Bare,
                length,
                word,
                starts_word && ends_word(length) && is_shouted(word),
            )
        }
        "%" if after.get(word?.len()..)?.starts_with('%') => placeholder(
            PlaceholderForm::Percent,
            word?.len() + 2,
            word?,
            starts_word && is_shouted(word?),
        ),
        _ => None,
    }
}

fn braced(inner: &str) -> Option<(PlaceholderForm, &str, Option<String>)> {
    match inner.split_once(':') {
        None if EDITOR.contains(&inner) => Some((PlaceholderForm::Editor, inner, None)),
        None => is_name(inner).then_some((PlaceholderForm::Braced, inner, None)),
        Some((name, rest)) if rest.starts_with('-') && is_name(name) => Some((
            PlaceholderForm::Braced,
            name,
            rest.get(1..).map(str::to_owned),
        )),
        Some(("env", name)) => Some((PlaceholderForm::DollarEnv, name, None)),
        Some(("file", path)) => Some((PlaceholderForm::DollarFile, path, None)),
        Some(("workspaceFolder", _)) => Some((PlaceholderForm::Editor, "workspaceFolder", None)),
        Some(("input" | "config" | "command", _)) => Some((PlaceholderForm::Input, inner, None)),
        Some(_) => None,
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_shouted(word: &str) -> bool {
    word.len() >= 3 && !word.contains(|c: char| c.is_ascii_lowercase())
}

impl Placeholder {
    /// Whether it stands for a variable of the environment.
    pub(crate) fn is_variable(&self) -> bool {
        matches!(
            self.form,
            PlaceholderForm::Braced
                | PlaceholderForm::Bare
                | PlaceholderForm::Percent
                | PlaceholderForm::DollarEnv
                | PlaceholderForm::Env
        )
    }
}

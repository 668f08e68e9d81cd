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
    let last = text.strip_prefix("Bearer ").unwrap_or(text);
    if let Some(name) = in_code(last) {
        let span = text.len() - last.len()..text.len();
        return vec![Placeholder::new(PlaceholderForm::Foreign, span, name)];
    }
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
    let Some(placeholder) = starting_at(last, 0) else {
        return false;
    };
    placeholder.is_deliberate && placeholder.default.is_none() && placeholder.span.end == last.len()
}

fn starting_at(text: &str, at: usize) -> Option<Placeholder> {
    let (before, rest) = text.split_at_checked(at)?;
    let rest = rest.get(..rest.floor_char_boundary(LONGEST))?;
    let starts_word = before.is_empty() || before.ends_with([' ', '=', ':', ';']);
    let (sign, after) = rest.split_at_checked(1)?;
    if sign == "$"
        && let Some(foreign) = foreign(after, at)
    {
        return Some(foreign);
    }
    match sign {
        "$" if after.starts_with('{') => {
            let (inner, _) = after[1..].split_once('}')?;
            let (form, name, default) = braced(inner)?;
            Some(Placeholder {
                default,
                ..Placeholder::new(form, at..at + inner.len() + 3, name)
            })
        }
        "$" => {
            let name = leading_name(after)?;
            Some(Placeholder {
                is_deliberate: starts_word && ends_word(&after[name.len()..]) && is_shouted(name),
                ..Placeholder::new(PlaceholderForm::Bare, at..at + name.len() + 1, name)
            })
        }
        "~" if before.is_empty() || before.ends_with('=') => Some(Placeholder {
            is_deliberate: ends_word(after) && after != ":",
            ..Placeholder::new(PlaceholderForm::Tilde, at..at + 1, "~")
        }),
        "{" => {
            let (inner, _) = after.split_once('}')?;
            let span = at..at + inner.len() + 2;
            match inner.split_once(':')? {
                ("env", name) if is_name(name) => {
                    Some(Placeholder::new(PlaceholderForm::Env, span, name))
                }
                ("file", path) => Some(Placeholder::new(PlaceholderForm::File, span, path)),
                _ => None,
            }
        }
        "%" => {
            let name = leading_name(after)?;
            if !after[name.len()..].starts_with('%') {
                return None;
            }
            Some(Placeholder {
                is_deliberate: starts_word && is_shouted(name),
                ..Placeholder::new(PlaceholderForm::Percent, at..at + name.len() + 2, name)
            })
        }
        _ => None,
    }
}

/// What follows a `$` at `at`, if it is in the syntax of a shell, a workflow or a program. Of
/// those, only a workflow's secret is any client's.
fn foreign(after: &str, at: usize) -> Option<Placeholder> {
    let new = |form, length: usize, name| Placeholder::new(form, at..at + 1 + length, name);
    if let Some(name) = after.strip_prefix("env:").and_then(leading_name) {
        return Some(new(PlaceholderForm::Foreign, name.len() + 4, name));
    }
    if let Some(rest) = after.strip_prefix('(') {
        let (command, _) = rest.split_once(')')?;
        let program = command.split(' ').next()?;
        // A password may have brackets in it.
        let is_command = ["pwd", "whoami"].contains(&command)
            || command.contains(' ') && program.chars().all(|c| c.is_ascii_lowercase());
        return is_command.then(|| new(PlaceholderForm::Substitution, command.len() + 2, program));
    }
    if let Some(rest) = after.strip_prefix("{{") {
        let (inner, _) = rest.split_once("}}")?;
        let (form, name) = match inner.trim().split_once('.')? {
            ("secrets", name) => (PlaceholderForm::Secret, name),
            (_, name) => (PlaceholderForm::Foreign, name),
        };
        return is_name(name).then(|| new(form, inner.len() + 4, name));
    }
    let (inner, _) = after.strip_prefix('{')?.split_once('}')?;
    if braced(inner).is_some() {
        return None;
    }
    let new = |name| new(PlaceholderForm::Foreign, inner.len() + 2, name);
    if let Some(name) =
        in_code(inner.trim()).or(inner.strip_prefix("env.").filter(|it| is_name(it)))
    {
        return Some(new(name));
    }
    let name = leading_name(inner.trim()).filter(|name| is_shouted(name))?;
    let rest = inner.trim().strip_prefix(name)?;
    let default = [":=", ":", "-", "="]
        .iter()
        .find_map(|joint| rest.strip_prefix(joint));
    (rest.is_empty() || default.is_some()).then(|| Placeholder {
        // `${NAME:?message}` has no default.
        default: default.filter(|it| !it.starts_with('?')).map(str::to_owned),
        ..new(name)
    })
}

/// The variable that `text` reads, if it is JavaScript's or Python's way of doing that.
fn in_code(text: &str) -> Option<&str> {
    let readers = ["process.env", "os.environ.get", "os.environ", "os.getenv"];
    let rest = readers
        .iter()
        .find_map(|reader| text.strip_prefix(reader))?;
    let name = rest
        .strip_prefix(['.', '[', '('])?
        .trim_matches([']', ')', '"', '\'']);
    is_name(name).then_some(name)
}

/// The name of a variable that `text` starts with.
fn leading_name(text: &str) -> Option<&str> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.next().filter(|word| is_name(word))
}

/// Whether a word ends where `rest` begins.
fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(['/', '\\', ':'])
}

/// The form, the name and the default in `${inner}`.
fn braced(inner: &str) -> Option<(PlaceholderForm, &str, Option<String>)> {
    if let Some(key) = inner.strip_prefix("user_config.") {
        return Some((PlaceholderForm::Setting, key, None));
    }
    match inner.split_once(':') {
        None if EDITOR.contains(&inner) => Some((PlaceholderForm::Editor, inner, None)),
        None if is_name(inner) => Some((PlaceholderForm::Braced, inner, None)),
        Some((name, rest)) if rest.starts_with('-') && is_name(name) => Some((
            PlaceholderForm::Braced,
            name,
            rest.get(1..).map(str::to_owned),
        )),
        Some(("env", name)) => Some((PlaceholderForm::DollarEnv, name, None)),
        Some(("file", path)) => Some((PlaceholderForm::DollarFile, path, None)),
        Some(("workspaceFolder", _)) => Some((PlaceholderForm::Editor, "workspaceFolder", None)),
        Some(("input" | "config" | "command", _)) => Some((PlaceholderForm::Input, inner, None)),
        _ => None,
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
    /// A deliberate one, with no default.
    fn new(form: PlaceholderForm, span: Span, name: &str) -> Self {
        Self {
            form,
            span,
            name: name.to_owned(),
            default: None,
            is_deliberate: true,
        }
    }

    /// Whether it stands for a variable of the environment.
    pub(crate) fn is_variable(&self) -> bool {
        matches!(
            self.form,
            PlaceholderForm::Braced
                | PlaceholderForm::Bare
                | PlaceholderForm::Percent
                | PlaceholderForm::DollarEnv
                | PlaceholderForm::Env
                | PlaceholderForm::Secret
                | PlaceholderForm::Foreign
        )
    }
}

//! Splits a shell script into commands and words. It expands nothing, and remembers where each word
//! stood.

use std::{mem::take, ops::Range};

use super::program_name;
use crate::base::programs::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShellDialect {
    Posix,
    /// `cmd` and PowerShell, where a backslash is part of a path.
    Windows,
}

pub(crate) type Token = (String, Range<usize>);

/// Substitutions that are nested deeper than this are left unread.
const DEEPEST_SUBSTITUTION: usize = 4;

/// The commands of `script`. Those in a `$(...)` come before the one that holds it.
pub(crate) fn split(script: &str, dialect: ShellDialect) -> Vec<Vec<Token>> {
    // `cmd /c ""C:\my app\npx" notes"` drops the outer pair of quotes.
    let is_enclosed =
        dialect == ShellDialect::Windows && script.len() > 2 && script.starts_with("\"\"");
    match script.strip_suffix('"') {
        Some(unclosed) if is_enclosed => split_from(unclosed, 1, dialect, 0),
        _ => split_from(script, 0, dialect, 0),
    }
}

fn split_from(
    script: &str,
    mut start: usize,
    dialect: ShellDialect,
    depth: usize,
) -> Vec<Vec<Token>> {
    let mut commands = Vec::new();
    let mut command = Vec::new();
    let mut line = Vec::new();
    while let Some(first) = script[start..].chars().next() {
        let rest = &script[start..];
        start += match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\\' if rest.starts_with("\\\n") => 2,
            '\n' => {
                commands.push(take(&mut command));
                1 + here_document_length(&take(&mut line), &rest[1..]).unwrap_or(0)
            }
            _ if ends_command(first) => {
                commands.push(take(&mut command));
                1
            }
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let word = read_word(rest, dialect);
                if depth < DEEPEST_SUBSTITUTION {
                    for inner in word.substitutions {
                        commands.extend(split_from(
                            &script[..start + inner.end],
                            start + inner.start,
                            dialect,
                            depth + 1,
                        ));
                    }
                }
                line.push(&rest[..word.length]);
                command.push((word.text, start..start + word.length));
                word.length
            }
        };
    }
    commands.push(command);
    commands.retain(|command| !command.is_empty());
    commands
}

/// How much of `rest` is the here-document that the words of `line` open. One that a shell reads is
/// no mere text.
fn here_document_length(line: &[&str], rest: &str) -> Option<usize> {
    let (position, attached) = line
        .iter()
        .enumerate()
        .find_map(|(position, word)| Some((position, after_here_operator(word)?)))?;
    if line
        .iter()
        .any(|word| Language::of(&program_name(word)) == Some(Language::Shell))
    {
        return None;
    }
    let written = if attached.is_empty() {
        line.get(position + 1)?
    } else {
        attached
    };
    let delimiter = read_word(written, ShellDialect::Posix).text;
    let mut length = 0;
    for text in rest.split_inclusive('\n') {
        length += text.len();
        if text.trim() == delimiter {
            return Some(length);
        }
    }
    None
}

/// What follows `<<` or `<<-` in `word`, if it opens a here-document.
fn after_here_operator(word: &str) -> Option<&str> {
    let (before, after) = word.split_once("<<")?;
    if before.contains(['"', '\'', '$']) || after.starts_with('<') {
        return None;
    }
    Some(after.trim_start_matches('-'))
}

/// The `tokens` of a command in `script`, less those such as `2>&1` and `> log`, which its program
/// never sees.
pub(crate) fn without_redirections(script: &str, tokens: Vec<Token>) -> Vec<Token> {
    let mut kept = Vec::new();
    let mut tokens = tokens.into_iter();
    while let Some((text, span)) = tokens.next() {
        let source = script[span.clone()].trim_start_matches(|c: char| c.is_ascii_digit());
        if !source.starts_with(['<', '>']) {
            kept.push((text, span));
        } else if source.ends_with(['<', '>']) {
            tokens.next();
        }
    }
    kept
}

/// `word` as it must be written inside a script.
pub(crate) fn quote(word: &str, dialect: ShellDialect) -> String {
    match dialect {
        ShellDialect::Posix => crate::base::Platform::Linux.command_line([word]),
        ShellDialect::Windows if word.contains([' ', '<', '>', '&', '|', '^']) => {
            format!("\"{word}\"")
        }
        ShellDialect::Windows => word.to_owned(),
    }
}

fn ends_command(c: char) -> bool {
    matches!(c, ';' | '&' | '|' | '\n' | '(' | ')')
}

#[derive(Default)]
struct ShellWord {
    text: String,
    /// How many bytes it takes up as it is written.
    length: usize,
    /// Where the scripts in its `$(...)` and backticks are.
    substitutions: Vec<Range<usize>>,
}

/// The word at the start of `source`.
fn read_word(source: &str, dialect: ShellDialect) -> ShellWord {
    let is_posix = dialect == ShellDialect::Posix;
    let mut word = ShellWord::default();
    let mut open_quote = None;
    while let Some(c) = source[word.length..].chars().next() {
        let at = word.length;
        let mut next = at + c.len_utf8();
        let is_substitution = c == '`' || c == '(' && source[..at].ends_with('$');
        let is_array = c == '(' && open_quote.is_none() && source[..at].ends_with('=');
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None, '"' | '\'') => open_quote = Some(c),
            (None | Some('"'), '\\') if is_posix => {
                let escaped = source[next..].chars().next();
                next += escaped.map_or(0, char::len_utf8);
                word.text.extend(escaped);
            }
            (None | Some('"'), _) if is_posix && (is_substitution || is_array) => {
                let inner = next..next + enclosed_length(&source[next..], c);
                next = source.len().min(inner.end + 1);
                word.text.push_str(&source[at..next]);
                if is_substitution {
                    word.substitutions.push(inner);
                }
            }
            // The `&` of `2>&1` joins no commands.
            (None, '&') if word.text.ends_with('>') => word.text.push(c),
            (None, _) if c.is_whitespace() || ends_command(c) => break,
            _ => word.text.push(c),
        }
        word.length = next;
    }
    word
}

/// How much of `text` comes before what closes `opener`, a parenthesis or a backtick.
fn enclosed_length(text: &str, opener: char) -> usize {
    let closer = if opener == '(' { ')' } else { opener };
    let mut depth = 0_usize;
    let mut open_quote = None;
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None | Some('"'), '\\') => _ = chars.next(),
            (Some(_), _) => {}
            (None, '"' | '\'') => open_quote = Some(c),
            (None, _) if c == closer && depth == 0 => return at,
            (None, _) if c == closer => depth -= 1,
            (None, _) if c == opener => depth += 1,
            (None, _) => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(script: &str, dialect: ShellDialect) -> Vec<String> {
        let mut commands = Vec::new();
        for tokens in split(script, dialect) {
            let words: Vec<String> = tokens.into_iter().map(|(word, _)| word).collect();
            commands.push(words.join("|"));
        }
        commands
    }

    #[test]
    fn commands_and_words_are_told_apart() {
        let script = "# note\ncd 'my app' && exec npx \\\n -y a\\ b 2>&1; é";
        assert_eq!(
            words(script, ShellDialect::Posix),
            ["cd|my app", "exec|npx|-y|a b|2>&1", "é"]
        );
        assert_eq!(
            words(r#""C:\Program Files\npx" a"#, ShellDialect::Windows),
            [r"C:\Program Files\npx|a"]
        );
    }

    #[test]
    fn a_substitution_is_one_word_and_a_here_document_is_none() {
        assert_eq!(
            words("$(which npx) a", ShellDialect::Posix),
            ["which|npx", "$(which npx)|a"]
        );
        assert_eq!(
            words(r#""$(dirname "$0")/a" `b`"#, ShellDialect::Posix),
            ["dirname|$0", "b", r#"$(dirname "$0")/a|`b`"#]
        );
        assert_eq!(
            words("a=(b c) '$(d)'", ShellDialect::Posix),
            ["a=(b c)|$(d)"]
        );
        assert_eq!(
            words("cat <<-'END'\nit's\n\tEND\na", ShellDialect::Posix),
            ["cat|<<-END", "a"]
        );
        assert_eq!(
            words("sh << END\na\nEND", ShellDialect::Posix),
            ["sh|<<|END", "a", "END"]
        );
    }

    #[test]
    fn an_unfinished_script_is_read_as_far_as_it_goes() {
        assert_eq!(words("node 'a b", ShellDialect::Posix), ["node|a b"]);
        assert_eq!(words("node a\\", ShellDialect::Posix), ["node|a"]);
    }
}

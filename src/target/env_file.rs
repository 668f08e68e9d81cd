//! Variables from a `.env` file. Nothing is expanded, so a `$` in a password arrives as it was
//! written.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytes;

use crate::base::{
    files::Limited,
    limits::{CONFIG_BYTES, Limit},
};

/// Whose reading of the format to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EnvSyntax {
    /// `--env-file`: a comment needs a space before it, and `\n` and `\"` are escapes between
    /// double quotes.
    CommandLine,
    /// A client's: any `#` outside quotes starts a comment, and a value with a stray quote is still
    /// a value.
    Editor,
}

#[derive(Debug, Default)]
pub(crate) struct EnvFile {
    pub variables: Vec<(String, String)>,
    /// The number of the first line that is neither `NAME=VALUE` nor a comment.
    pub bad_line: Option<usize>,
}

/// The variables of the file that `--env-file` names. The error never quotes it, since any line may
/// hold a secret.
pub(crate) fn read(path: &Path) -> Result<Vec<(String, String)>, String> {
    let problem = match read_text(path) {
        Ok(text) => {
            let file = parse(&text, EnvSyntax::CommandLine);
            let Some(line) = file.bad_line else {
                return Ok(file.variables);
            };
            format!("line {line} is not NAME=VALUE")
        }
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Limit::ConfigSize.to_string(),
        Err(error) => error.to_string(),
    };
    Err(format!("cannot read {}: {problem}", path.display()))
}

pub(crate) fn parse(text: &str, syntax: EnvSyntax) -> EnvFile {
    let mut file = EnvFile::default();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while !rest.is_empty() {
        if let Some((variable, after)) = variable(rest, syntax) {
            file.variables.push(variable);
            rest = after;
        } else if file.bad_line.is_none() && !rest.starts_with('#') {
            let before = &text[..text.len() - rest.len()];
            file.bad_line = Some(1 + before.matches('\n').count());
        }
        rest = split_line(rest).1.trim_start();
    }
    file
}

fn read_text(path: &Path) -> io::Result<String> {
    let file = Limited::new(File::open(path)?, CONFIG_BYTES as u64)?;
    let mut text = String::new();
    DecodeReaderBytes::new(file).read_to_string(&mut text)?;
    Ok(text)
}

/// The variable that `text` starts with, and what follows it.
fn variable(text: &str, syntax: EnvSyntax) -> Option<((String, String), &str)> {
    let text = text.strip_prefix("export ").unwrap_or(text);
    let equals = split_line(text).0.find('=')?;
    let name = text[..equals].trim_matches([' ', '\t']);
    if !is_name(name) {
        return None;
    }
    let (value, after) = value(&text[equals + 1..], syntax)?;
    Some(((name.to_owned(), value), after))
}

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "_.-".contains(c))
}

fn value(text: &str, syntax: EnvSyntax) -> Option<(String, &str)> {
    let start = text.trim_start_matches([' ', '\t']);
    if !start.starts_with(['\'', '"']) {
        return Some(bare(text, syntax));
    }
    match syntax {
        EnvSyntax::Editor => Some(verbatim(start).unwrap_or_else(|| bare(text, syntax))),
        EnvSyntax::CommandLine => {
            let (value, after) = if start.starts_with('"') {
                escaped(start)?
            } else {
                verbatim(start)?
            };
            let trailing = split_line(after).0.trim_start();
            if trailing.is_empty() || trailing.starts_with('#') {
                Some((value, after))
            } else {
                None
            }
        }
    }
}

/// A value without quotes ends with its line, or at a comment.
fn bare(text: &str, syntax: EnvSyntax) -> (String, &str) {
    let (line, after) = split_line(text);
    let comment = match syntax {
        EnvSyntax::CommandLine => line.find(" #").or_else(|| line.find("\t#")),
        EnvSyntax::Editor => line.find('#'),
    };
    let value = &line[..comment.unwrap_or(line.len())];
    (value.trim().to_owned(), after)
}

/// What stands between the quote that `text` starts with and the next.
fn verbatim(text: &str) -> Option<(String, &str)> {
    let (quote, inside) = text.split_at_checked(1)?;
    let (value, after) = inside.split_once(quote)?;
    Some((value.replace("\r\n", "\n"), after))
}

fn escaped(text: &str) -> Option<(String, &str)> {
    let inside = text.strip_prefix('"')?;
    let end = inside
        .match_indices('"')
        .map(|(at, _)| at)
        .find(|at| is_closing_quote(inside, *at))?;
    let value = inside[..end]
        .replace("\r\n", "\n")
        .replace("\\n", "\n")
        .replace("\\\"", "\"");
    Some((value, &inside[end + 1..]))
}

/// A quote after a backslash is a part of the value, unless it ends the line, as after a
/// directory's path.
fn is_closing_quote(text: &str, at: usize) -> bool {
    !text[..at].ends_with('\\') || matches!(text.as_bytes().get(at + 1), None | Some(b'\r' | b'\n'))
}

/// The first line, and the rest from its line break on.
fn split_line(text: &str) -> (&str, &str) {
    text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of(line: &str, syntax: EnvSyntax) -> Option<String> {
        parse(line, syntax).variables.pop().map(|(_, value)| value)
    }

    #[test]
    fn each_syntax_reads_a_value_in_its_own_way() {
        for (line, on_command_line, in_editor) in [
            (
                "\u{feff}export A = two words # why",
                Some("two words"),
                "two words",
            ),
            ("A='one\r\ntwo '", Some("one\ntwo "), "one\ntwo "),
            ("A=p#ss$word", Some("p#ss$word"), "p"),
            (r#"A="one\ntwo""#, Some("one\ntwo"), r"one\ntwo"),
            (r#"A="C:\data\""#, Some(r"C:\data\"), r"C:\data\"),
            (r#"A="open"#, None, "\"open"),
            (r#"A="one" two"#, None, "one"),
        ] {
            assert_eq!(
                value_of(line, EnvSyntax::CommandLine).as_deref(),
                on_command_line,
                "{line}"
            );
            assert_eq!(
                value_of(line, EnvSyntax::Editor).as_deref(),
                Some(in_editor),
                "{line}"
            );
        }
    }

    #[test]
    fn the_first_bad_line_is_named_and_the_rest_is_read() {
        let file = parse("# A=1\n\nwords\nB=2\nmore words\n", EnvSyntax::Editor);
        assert_eq!(file.bad_line, Some(3));
        assert_eq!(file.variables, [("B".to_owned(), "2".to_owned())]);
    }
}

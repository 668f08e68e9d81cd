//! Divides a line that was written for a shell into words, and keeps a path that has spaces in one
//! piece.
//!
//! People leave out the quotes around such a path, since a config needs none. What is on the disk
//! shows where the path ends. A path that is not there is judged by its shape.

use super::shell_syntax::{self, Ambiguity, Reading};
use crate::{
    base::{Platform, programs::is_launcher},
    target::program_name,
};

/// How many spaces a path may have.
const MOST_SPACES: usize = 15;
/// A longer line is a script or data, and is not searched for paths.
const LONGEST_LINE: usize = 4096;
const SEPARATORS: [char; 2] = ['/', '\\'];

/// What a word of a command line is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordPurpose {
    Program,
    Argument,
}

pub(crate) struct Splitter<'a> {
    pub platform: Platform,
    /// Whether the text names a program or, for an argument, any file or folder.
    pub exists: &'a dyn Fn(&str, WordPurpose) -> bool,
}

/// The words of a line, and whether they say all that it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Division {
    pub words: Vec<String>,
    pub reading: Reading,
}

/// A word of a line as it was written.
struct WrittenWord<'a> {
    text: &'a str,
    position: WordPurpose,
    /// Whether it is the name of something that exists.
    is_on_disk: bool,
}

impl WrittenWord<'_> {
    fn has_unquoted(&self, c: char) -> bool {
        self.text.contains(c) && !self.text.contains(['"', '\''])
    }
}

/// What a backslash means in a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Backslash {
    Escape,
    Separator,
}

/// A stretch of a line between spaces.
struct LinePiece<'a> {
    text: &'a str,
    /// The path, if it ends with this piece.
    path: &'a str,
}

impl Splitter<'_> {
    /// The words of `line`, the first of which is at `position`. `None` if a quote is never closed.
    pub(crate) fn split(&self, line: &str, mut position: WordPurpose) -> Option<Division> {
        let backslash = Backslash::in_line(line, self.platform);
        let (mut words, mut rest) = (Vec::new(), line.trim());
        let mut written = Vec::new();
        while !rest.is_empty() && !rest.starts_with("# ") {
            let is_setting = position == WordPurpose::Program && is_assignment(rest);
            let may_be_path = !is_setting && line.len() <= LONGEST_LINE;
            let path_end = if may_be_path {
                self.path_end(rest, position, backslash)
            } else {
                None
            };
            let (word, after) = match path_end.and_then(|end| rest.split_at_checked(end)) {
                Some((path, after)) => (path.to_owned(), after),
                None => shell_word(rest, backslash)?,
            };
            let text = &rest[..rest.len() - after.len()];
            let is_on_disk =
                path_end.is_some() && (self.exists)(&text[value_start(text)..], position);
            written.push(WrittenWord {
                text,
                position,
                is_on_disk,
            });
            words.push(word);
            rest = after.trim_start();
            if !is_setting {
                position = WordPurpose::Argument;
            }
        }
        let has_line_break = line.trim().contains('\n');
        let reading = if has_line_break {
            Reading::Unsure(Ambiguity::LineBreak)
        } else {
            self.reading(&written, backslash)
        };
        Some(Division { words, reading })
    }

    fn reading(&self, words: &[WrittenWord], backslash: Backslash) -> Reading {
        let mut reading = Reading::Words;
        for (at, word) in words.iter().enumerate() {
            if may_go_on(word, &words[at + 1..]) {
                return Reading::Unsure(Ambiguity::PathEnd);
            }
            if !word.is_on_disk {
                reading = reading.max(shell_syntax::of_word(
                    word.text,
                    backslash == Backslash::Escape,
                ));
            }
        }
        if reading != Reading::Script {
            return reading;
        }
        // A shell would divide a path that was kept whole here, and `sh` would drop its
        // backslashes.
        if words
            .iter()
            .any(|word| word.has_unquoted(' ') && !word.text.contains("\\ "))
        {
            return Reading::Unsure(Ambiguity::PathEnd);
        }
        let has_bare_backslash = words.iter().any(|word| word.has_unquoted('\\'));
        if has_bare_backslash
            && backslash == Backslash::Separator
            && self.platform != Platform::Windows
        {
            return Reading::Unsure(Ambiguity::Quoting);
        }
        reading
    }

    /// Where the first word of `text` ends, if it is a path without quotes, or an option such as
    /// `--root=PATH`.
    fn path_end(&self, text: &str, position: WordPurpose, backslash: Backslash) -> Option<usize> {
        let start = value_start(text);
        let value = text.get(start..)?;
        let pieces = unquoted_pieces(value, backslash);
        if let Some(piece) = pieces
            .iter()
            .rfind(|piece| (self.exists)(piece.path, position))
        {
            return Some(start + piece.path.len());
        }
        let (first, rest) = pieces.split_first()?;
        let rest = &rest[..rest
            .iter()
            .take_while(|piece| may_continue_a_path(piece.text))
            .count()];
        let in_known_folder = rest.iter().rfind(|piece| self.is_in_a_folder(piece));
        let path = match position {
            WordPurpose::Program
                if in_known_folder.is_none() && !looks_like_a_path(first, rest) =>
            {
                return None;
            }
            WordPurpose::Program => missing_program(value, first, rest),
            WordPurpose::Argument => {
                in_known_folder
                    .or_else(|| missing_argument(first, rest))?
                    .path
            }
        };
        Some(start + path.len())
    }

    /// Whether the path leads into a folder that exists, and whose name ends in this piece.
    fn is_in_a_folder(&self, piece: &LinePiece) -> bool {
        let Some((folder, _)) = piece.path.rsplit_once(SEPARATORS) else {
            return false;
        };
        piece.text.contains(SEPARATORS) && (self.exists)(folder, WordPurpose::Argument)
    }
}

/// Whether `word` and those after it may be one path that is not there, as `/opt/app v2/run` is
/// beside `/opt/app`.
fn may_go_on(word: &WrittenWord, rest: &[WrittenWord]) -> bool {
    let path = &word.text[value_start(word.text)..];
    if has_ending(path) || path.ends_with(SEPARATORS) || path.contains(['"', '\'']) {
        return false;
    }
    let is_volume = path
        .get(2..)
        .is_some_and(|after_drive| after_drive.contains(':'));
    let reach = match word.position {
        WordPurpose::Program
            if path.contains(SEPARATORS)
                && !is_assignment(word.text)
                && !is_launcher(&program_name(path)) =>
        {
            MOST_SPACES
        }
        // Further on come a subcommand's own arguments: `uv --directory /srv/app run src/main.py`.
        WordPurpose::Argument if is_rooted(path) && !is_volume => 1,
        _ => return false,
    };
    let is_loose = |next: &&WrittenWord| {
        !next.is_on_disk
            && may_continue_a_path(next.text)
            && !next.text.starts_with(['"', '\'', '@', '&'])
    };
    let mut loose = rest.iter().take(reach).take_while(is_loose);
    loose.any(|next| looks_like_a_paths_end(next.text))
}

/// `v2/run`, `Pro`, `(old)` and `2.0`, but not a subcommand or a port.
fn looks_like_a_paths_end(text: &str) -> bool {
    let has_number = text
        .trim_start_matches('v')
        .starts_with(|c: char| c.is_ascii_digit());
    let is_version = has_number && (text.starts_with('v') || text.matches('.').count() == 1);
    is_version
        || text.contains(SEPARATORS)
        || text.starts_with(|c: char| c.is_uppercase() || c == '(')
}

/// Whether it is a path by its shape. `/c` is an option of `cmd`.
fn is_rooted(text: &str) -> bool {
    starts_a_path(text) && text.trim_start_matches('/').contains(SEPARATORS)
}

/// `node dist/index.js` is a line, and `My Tools\notes.exe` is a path.
fn looks_like_a_path(first: &LinePiece, rest: &[LinePiece]) -> bool {
    let is_capitalized =
        first.text.starts_with(char::is_uppercase) && !is_windows_program(first.text);
    first.text.contains(SEPARATORS)
        || is_capitalized && rest.iter().any(|piece| is_windows_program(piece.text))
}

/// The path of a program that is not there. If its end cannot be told, the whole line stays as it
/// is.
fn missing_program<'a>(line: &'a str, first: &LinePiece<'a>, rest: &[LinePiece<'a>]) -> &'a str {
    if is_windows_program(first.text) || rest.is_empty() {
        return first.path;
    }
    rest.iter()
        .find(|piece| is_windows_program(piece.text))
        .map_or(line, |piece| piece.path)
}

/// The last piece of a path that is not there. Subcommands and images, which may follow one, are in
/// lower case.
fn missing_argument<'p, 'a>(
    first: &'p LinePiece<'a>,
    rest: &'p [LinePiece<'a>],
) -> Option<&'p LinePiece<'a>> {
    if !is_rooted(first.text) {
        return None;
    }
    let (mut last, mut previous) = (first, first);
    for piece in rest {
        if has_ending(previous.text) || previous.text.ends_with(SEPARATORS) {
            break;
        }
        let is_adjacent = last.path == previous.path;
        let continues_windows_path = first.text.contains('\\') && piece.text.contains('\\');
        let ends_in_file = is_adjacent && piece.text.contains('/') && has_ending(piece.text);
        if continues_windows_path || ends_in_file || piece.text.starts_with(char::is_uppercase) {
            last = piece;
        }
        previous = piece;
    }
    Some(last)
}

/// The first pieces of `text`, up to one that has quotes or escapes. The apostrophe of `Ann's` is
/// no quote.
fn unquoted_pieces(text: &str, backslash: Backslash) -> Vec<LinePiece<'_>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    let ends = text
        .match_indices(char::is_whitespace)
        .map(|(at, _)| at)
        .chain([text.len()]);
    for end in ends.take(MOST_SPACES + 1) {
        let piece = text[start..end].trim_start();
        let has_quote = piece.contains('"')
            || piece
                .match_indices('\'')
                .any(|(at, _)| !follows_a_letter(piece, at));
        if has_quote || end == 0 || backslash == Backslash::Escape && piece.contains('\\') {
            break;
        }
        if !piece.is_empty() {
            pieces.push(LinePiece {
                text: piece,
                path: &text[..end],
            });
        }
        start = end;
    }
    pieces
}

fn follows_a_letter(text: &str, at: usize) -> bool {
    text[..at].ends_with(char::is_alphanumeric)
}

fn may_continue_a_path(piece: &str) -> bool {
    // A lone hyphen is common in the names of folders: `OneDrive - Acme`.
    let is_option = piece.starts_with('-') && piece != "-";
    !(is_option
        || starts_a_path(piece)
        || piece.contains(['=', ':', ';', '|', '<', '>'])
        || piece == "&&")
}

fn starts_a_path(text: &str) -> bool {
    let Some((root, _)) = text.split_once(SEPARATORS) else {
        return false;
    };
    let is_drive = matches!(root.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic());
    is_drive || ["", ".", "..", "~"].contains(&root) || root.starts_with(['$', '%', '{'])
}

fn has_ending(path: &str) -> bool {
    let name = path.rsplit(SEPARATORS).next().unwrap_or_default();
    name.rsplit_once('.')
        .is_some_and(|(stem, ending)| !stem.is_empty() && ending.starts_with(char::is_alphabetic))
}

fn is_windows_program(path: &str) -> bool {
    path.rsplit(SEPARATORS)
        .next()
        .is_some_and(|name| !name.eq_ignore_ascii_case(&program_name(name)))
}

/// Whether `text` starts with `NAME=`.
pub(crate) fn is_assignment(text: &str) -> bool {
    text.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// Where the value starts in `--name=value`, or else 0.
fn value_start(text: &str) -> usize {
    let name = text
        .split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
        .next()
        .unwrap_or_default();
    if text[name.len()..].starts_with('=') {
        name.len() + 1
    } else {
        0
    }
}

/// The first word of `text` without its quotes, and what follows it.
fn shell_word(text: &str, backslash: Backslash) -> Option<(String, &str)> {
    let (mut word, mut quote) = (String::new(), None);
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'') if backslash == Backslash::Separator && follows_a_letter(text, at) => {
                word.push(c)
            }
            (None, '"' | '\'') => quote = Some(c),
            (None, '\\') if backslash == Backslash::Escape => word.push(chars.next()?.1),
            (Some('"'), '\\') if backslash == Backslash::Escape => {
                word.push(
                    chars
                        .next_if(|(_, next)| "\"\\$`".contains(*next))
                        .map_or(c, |(_, next)| next),
                );
            }
            (None, _) if c.is_whitespace() => return Some((word, &text[at..])),
            _ => word.push(c),
        }
    }
    quote.is_none().then_some((word, ""))
}

impl Backslash {
    /// Nobody escapes a letter, so a line that seems to was written for Windows, wherever it is
    /// read.
    fn in_line(line: &str, platform: Platform) -> Self {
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

#[cfg(test)]
mod tests {
    use super::*;

    const ON_DISK: [&str; 7] = [
        "/opt/my tools",
        "/opt/my tools/run",
        "/home/ann/Ann's notes",
        "/usr/bin/node",
        "/srv/notes",
        "my project",
        "my project/index.js",
    ];

    fn words(line: &str, platform: Platform) -> String {
        let splitter = Splitter {
            platform,
            exists: &|text, _| ON_DISK.contains(&text),
        };
        splitter
            .split(line, WordPurpose::Program)
            .unwrap()
            .words
            .join("|")
    }

    #[test]
    fn a_path_is_never_divided_and_keeps_its_backslashes() {
        let lines = [
            r"C:\Program Files\acme\acme.exe",
            r"C:\Program Files (x86)\Acme Notes 2\acme.EXE|serve|--stdio",
            r"C:\Program Files\nodejs\npx -y notes",
            r"C:/Program Files/acme/acme.cmd|--stdio",
            r"C:\Users\O'Brien\OneDrive - Acme\notes.exe|-v",
            r"\\files\shared tools\notes.exe|--root|\\files\my share\notes",
            r"%LOCALAPPDATA%\Some App\app.exe",
            r"Program Files\acme\acme.exe",
            r"node|C:\Program Files\acme\server.js|serve",
            r"node|dist\index.js|--root=C:\My Notes|--db|D:\",
            r"cmd|/c|scripts\run.cmd",
            r"docker|run|-v|C:\data:/data|-w|/srv/app|mcp/notes",
            "/Applications/Some App.app/Contents/MacOS/Some App",
            "/Applications/Some App.app/Contents/MacOS/server --stdio",
            "/gone/server|--port|80",
            "/opt/my tools/run|serve|/home/ann/Ann's notes|/srv/notes|Work",
            "/usr/bin/node|my project/index.js|--color|#fff",
            "node|/opt/my tools/gone.js",
            "node|/Users/ann/My Project/index.js|/Users/ann/My  Documents",
            "node|/home/ann/old project/index.js",
            "notes|--db|/tmp/new|serve",
            "DIR=/srv/gone|Notes",
        ];
        for line in lines {
            for platform in [Platform::Linux, Platform::MacOs, Platform::Windows] {
                assert_eq!(
                    words(&line.replace('|', " "), platform),
                    line,
                    "{platform:?}"
                );
            }
        }
    }

    #[test]
    fn a_line_is_more_than_its_words_only_where_a_shell_or_a_path_makes_it_so() {
        let cases = [
            (
                Reading::Words,
                r#"notes '>' "a|b;c" --json '{"a":"b"}' --name="a b" a\ b 'it'"'"'s'"#,
            ),
            (
                Reading::Words,
                "notes http://localhost/?a=1&b=2 pkg[cli] ${DIR:-a,b}",
            ),
            (Reading::Words, "/usr/bin/node dist/index.js"),
            (
                Reading::Words,
                "/opt/my tools/run serve my project/index.js",
            ),
            (Reading::Words, "docker run -v /srv/a:/data mcp/notes"),
            (Reading::Words, "uv --directory /srv/notes run src/main.py"),
            (Reading::Script, "notes 2>&1"),
            (Reading::Script, "notes 2>>'my log'"),
            (Reading::Script, "notes |tee log"),
            (Reading::Script, "cd /srv/gone; notes"),
            (Reading::Script, "cd /srv/gone&&notes"),
            (Reading::Script, r#"notes --key "$(cat key)""#),
            (Reading::Script, "notes `pwd`"),
            (Reading::Unsure(Ambiguity::Symbol), "uvx notes>=1.2"),
            (
                Reading::Unsure(Ambiguity::Symbol),
                "notes --key <KEY> serve",
            ),
            (Reading::Unsure(Ambiguity::Symbol), "notes /srv/notes/*.md"),
            (Reading::Unsure(Ambiguity::Symbol), "notes Server=a;User=b;"),
            (Reading::Unsure(Ambiguity::Quoting), r#"notes ["a"] 2>log"#),
            (Reading::Unsure(Ambiguity::Quoting), "notes Ann's and Bob's"),
            (Reading::Unsure(Ambiguity::Quoting), r"notes --match \.md"),
            (Reading::Unsure(Ambiguity::LineBreak), "notes\n--stdio"),
            (
                Reading::Unsure(Ambiguity::PathEnd),
                "/opt/my tools/run old copy/run",
            ),
            (Reading::Unsure(Ambiguity::PathEnd), "/opt/my tools/run 2.0"),
            (
                Reading::Unsure(Ambiguity::PathEnd),
                "notes --root=/srv/notes v2/work",
            ),
            (
                Reading::Unsure(Ambiguity::PathEnd),
                "notes my project/index.js 2>log",
            ),
        ];
        let splitter = Splitter {
            platform: Platform::Linux,
            exists: &|text, _| ON_DISK.contains(&text),
        };
        for (expected, line) in cases {
            assert_eq!(
                splitter.split(line, WordPurpose::Program).unwrap().reading,
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn quotes_and_escapes_are_read_as_a_shell_would() {
        let cases = [
            (
                r#""C:\Program Files\node.exe" 'C:\a b\' "\\host\c d\""#,
                r"C:\Program Files\node.exe|C:\a b\|\\host\c d\",
            ),
            (
                r"/Applications/Some\ App.app/run a\ b",
                "/Applications/Some App.app/run|a b",
            ),
            (
                r#"notes --json "{\"a\": 1}" --name='a b' '' # mine"#,
                r#"notes|--json|{"a": 1}|--name=a b|"#,
            ),
        ];
        for (line, expected) in cases {
            assert_eq!(words(line, Platform::Linux), expected);
        }
        let splitter = Splitter {
            platform: Platform::Linux,
            exists: &|_, _| false,
        };
        assert_eq!(splitter.split("notes 'a b", WordPurpose::Program), None);
    }
}

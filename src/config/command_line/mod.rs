//! Divides a line that was written for a shell into words, and keeps a path that has spaces in one
//! piece.
//!
//! People leave out the quotes around such a path, since a config needs none. What is on the disk
//! shows where the path ends. A path that is not there is judged by its shape.

mod paths;

use super::shell_syntax::{self, Ambiguity, Backslash, Reading};
use crate::base::Platform;
use crate::target::is_assignment;

/// A longer line is a script or data, and is not searched for paths.
const LONGEST_LINE: usize = 4096;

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
    purpose: WordPurpose,
    /// Whether it is the name of something that exists.
    is_on_disk: bool,
}

impl WrittenWord<'_> {
    fn has_unquoted(&self, c: char) -> bool {
        self.text.contains(c) && !self.text.contains(['"', '\''])
    }
}

impl Splitter<'_> {
    /// The words of `line`, the first of which has `purpose`. `None` if a quote is never closed.
    pub(crate) fn split(&self, line: &str, mut purpose: WordPurpose) -> Option<Division> {
        let backslash = Backslash::in_line(line, self.platform);
        let mut words = Vec::new();
        let mut rest = line.trim();
        let mut written = Vec::new();
        while !rest.is_empty() && !rest.starts_with("# ") {
            let is_setting = purpose == WordPurpose::Program && is_assignment(rest);
            let may_be_path = !is_setting && line.len() <= LONGEST_LINE;
            let path_end = if may_be_path {
                self.path_end(rest, purpose, backslash)
            } else {
                None
            };
            let (word, after) = match path_end.and_then(|end| rest.split_at_checked(end)) {
                Some((path, after)) => (path.to_owned(), after),
                None => shell_word(rest, backslash)?,
            };
            let text = &rest[..rest.len() - after.len()];
            let is_on_disk =
                path_end.is_some() && (self.exists)(&text[value_start(text)..], purpose);
            written.push(WrittenWord {
                text,
                purpose,
                is_on_disk,
            });
            words.push(word);
            rest = after.trim_start();
            if !is_setting {
                purpose = WordPurpose::Argument;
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
            if paths::may_go_on(word, &words[at + 1..]) {
                return Reading::Unsure(Ambiguity::PathEnd);
            }
            if !word.is_on_disk {
                reading = reading.max(shell_syntax::of_word(word.text, backslash));
            }
        }
        if reading != Reading::Script {
            return reading;
        }
        let is_changed =
            |word: &WrittenWord| shell_syntax::is_changed_by_shell(word.text, backslash);
        // With no command after it, a separator may be the end of a password.
        let ends_in_separator = words.last().is_some_and(|it| it.text.ends_with([';', '&']));
        let has_spaced_path = words
            .iter()
            .any(|word| word.has_unquoted(' ') && !word.text.contains("\\ "));
        // A shell would divide a path that was kept whole here, and `sh` would drop its
        // backslashes.
        if has_spaced_path {
            return Reading::Unsure(Ambiguity::PathEnd);
        }
        let has_bare_backslash = words.iter().any(|word| word.has_unquoted('\\'));
        if has_bare_backslash
            && backslash == Backslash::Separator
            && self.platform != Platform::Windows
        {
            return Reading::Unsure(Ambiguity::Quoting);
        }
        if ends_in_separator || words.iter().any(is_changed) {
            return Reading::Unsure(Ambiguity::Symbol);
        }
        reading
    }
}

fn follows_a_letter(text: &str, at: usize) -> bool {
    text[..at].ends_with(char::is_alphanumeric)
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
    let mut word = String::new();
    let mut quote = None;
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
                let escaped = chars.next_if(|(_, next)| "\"\\$`".contains(*next));
                word.push(escaped.map_or(c, |(_, next)| next));
            }
            (None, _) if c.is_whitespace() => return Some((word, &text[at..])),
            _ => word.push(c),
        }
    }
    if quote.is_some() {
        return None;
    }
    Some((word, ""))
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

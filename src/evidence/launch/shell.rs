//! Splits a shell script into commands and words. It expands nothing, and remembers where each word stood.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    /// `cmd` and PowerShell, where a backslash is part of a path.
    Windows,
}

pub type Token = (String, Range<usize>);

pub fn split(script: &str, dialect: Dialect) -> Vec<Vec<Token>> {
    let mut commands = vec![Vec::new()];
    // `cmd /c ""C:\my app\npx" notes"` drops the outer pair of quotes.
    let is_enclosed = dialect == Dialect::Windows && script.len() > 2 && script.starts_with("\"\"");
    let (script, mut rest) = match script.strip_suffix('"') {
        Some(unclosed) if is_enclosed => (unclosed, &unclosed[1..]),
        _ => (script, script),
    };
    while let Some(first) = rest.chars().next() {
        let start = script.len() - rest.len();
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\\' if rest.starts_with("\\\n") => 2,
            _ if ends_command(first) => {
                commands.push(Vec::new());
                1
            }
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let (word, length) = read_word(rest, dialect);
                if let Some(command) = commands.last_mut() {
                    command.push((word, start..start + length));
                }
                length
            }
        };
        rest = &rest[length..];
    }
    commands.retain(|command| !command.is_empty());
    commands
}

/// The `tokens` of a command in `script`, less those such as `2>&1` and `> log`, which its program never sees.
pub fn without_redirections(script: &str, tokens: Vec<Token>) -> Vec<Token> {
    let mut kept = Vec::new();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        let source = script[token.1.clone()].trim_start_matches(|c: char| c.is_ascii_digit());
        if !source.starts_with(['<', '>']) {
            kept.push(token);
        } else if source.ends_with(['<', '>']) {
            tokens.next();
        }
    }
    kept
}

/// `word` as it must be written inside a script.
pub fn quote(word: &str, dialect: Dialect) -> String {
    match dialect {
        Dialect::Posix => crate::target::Platform::Linux.command_line([word]),
        Dialect::Windows if word.contains([' ', '<', '>', '&', '|', '^']) => format!("\"{word}\""),
        Dialect::Windows => word.to_owned(),
    }
}

fn ends_command(c: char) -> bool {
    matches!(c, ';' | '&' | '|' | '\n' | '(' | ')')
}

/// The word at the start of `text`, and how many bytes it takes up.
fn read_word(text: &str, dialect: Dialect) -> (String, usize) {
    let (mut word, mut open_quote) = (String::new(), None);
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None, '"' | '\'') => open_quote = Some(c),
            (None | Some('"'), '\\') if dialect == Dialect::Posix => word.extend(chars.next().map(|(_, next)| next)),
            // The `&` of `2>&1` joins no commands.
            (None, '&') if word.ends_with('>') => word.push(c),
            (None, _) if c.is_whitespace() || ends_command(c) => return (word, at),
            _ => word.push(c),
        }
    }
    (word, text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(script: &str, dialect: Dialect) -> Vec<String> {
        let join = |command: Vec<Token>| command.into_iter().map(|(word, _)| word).collect::<Vec<_>>().join("|");
        split(script, dialect).into_iter().map(join).collect()
    }

    #[test]
    fn commands_and_words_are_told_apart() {
        let script = "# note\ncd 'my app' && exec npx \\\n -y a\\ b 2>&1; é";
        assert_eq!(words(script, Dialect::Posix), ["cd|my app", "exec|npx|-y|a b|2>&1", "é"]);
        assert_eq!(words(r#""C:\Program Files\npx" a"#, Dialect::Windows), [r"C:\Program Files\npx|a"]);
    }

    #[test]
    fn an_unfinished_script_is_read_as_far_as_it_goes() {
        assert_eq!(words("node 'a b", Dialect::Posix), ["node|a b"]);
        assert_eq!(words("node a\\", Dialect::Posix), ["node|a"]);
    }
}

//! Repairs of JSON whose brackets do not pair up, where the layout shows what was meant.

use jsonc_parser::{Scanner, tokens::Token};

use super::{Span, line_around};

type Repair = (Span, String);

/// A bracket that is still open.
struct Open<'a> {
    closer: char,
    /// That of its line.
    indentation: &'a str,
}

/// Closes the first bracket that the indentation has closed and the text has not.
pub(super) fn closing(text: &str) -> Option<Repair> {
    let mut scanner = Scanner::new(text, &Default::default());
    let mut open: Vec<Open> = Vec::new();
    // The end of the last value, and whether it ended in a bracket.
    let mut last: Option<(usize, bool)> = None;
    let mut end = 0;
    let mut indentation = "";
    let close = |bracket: &Open, at: usize| {
        let line = format!("{}{}", bracket.indentation, bracket.closer);
        (at..at, [line_break(text), &line].concat())
    };
    while let Some(token) = scanner.scan().ok()? {
        let gap = text.get(end..scanner.token_start())?;
        end = scanner.token_end();
        let new_line = gap.rsplit_once('\n').map(|(_, blanks)| blanks);
        indentation = new_line.unwrap_or(indentation);
        let closes = matches!(token, Token::CloseBrace | Token::CloseBracket);
        let is_filler = matches!(
            token,
            Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_)
        );
        if is_filler {
            continue;
        }
        if new_line.is_some()
            && let Some(bracket) = open.last()
            && indentation.len() < bracket.indentation.len() + usize::from(!closes)
        {
            return Some(close(bracket, last?.0));
        }
        last = Some((end, closes));
        let closer = match token {
            Token::OpenBrace => '}',
            Token::OpenBracket => ']',
            _ if closes => {
                open.pop();
                continue;
            }
            _ => continue,
        };
        last = None;
        open.push(Open {
            closer,
            indentation,
        });
    }
    // A file that was cut off in an entry, or has only one line, does not show what is missing.
    let (at, _) = last.filter(|(at, closes)| *closes && line_around(text, *at).start > 0)?;
    let [outermost] = &open[..] else { return None };
    Some(close(outermost, at))
}

/// Puts braces around members that have none.
pub(super) fn enclosing(text: &str) -> Repair {
    let members = text.trim();
    let start = text.len() - text.trim_start().len();
    let line_break = line_break(text);
    (
        start..start + members.len(),
        format!("{{{line_break}{members}{line_break}}}"),
    )
}

/// For what follows the top-level object at `at`: takes out a spare brace, or makes one object of
/// two.
pub(super) fn joining(text: &str, at: usize) -> Option<Repair> {
    let (before, rest) = text.split_at_checked(at)?;
    let members = before.trim_end().strip_suffix('}')?.trim_end();
    if rest.trim_end() == "}" {
        return Some((before.trim_end().len()..at + 1, String::new()));
    }
    let second = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    let inside = second.strip_prefix('{')?;
    Some((members.len()..text.len() - inside.len(), ",".to_owned()))
}

fn line_break(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

//! Where a path without quotes ends: by what is on the disk, or else by its shape.

use super::{
    Backslash, Splitter, WordPurpose, WrittenWord, follows_a_letter, is_assignment, value_start,
};
use crate::{base::programs::is_launcher, target::program_name};

/// How many spaces a path may have.
const MOST_SPACES: usize = 15;
const SEPARATORS: [char; 2] = ['/', '\\'];

/// A stretch of a line between spaces.
struct LinePiece<'a> {
    text: &'a str,
    /// The path, if it ends with this piece.
    path: &'a str,
}

impl Splitter<'_> {
    /// Where the first word of `text` ends, if it is a path without quotes, or an option such as
    /// `--root=PATH`.
    pub(super) fn path_end(
        &self,
        text: &str,
        purpose: WordPurpose,
        backslash: Backslash,
    ) -> Option<usize> {
        let start = value_start(text);
        let value = text.get(start..)?;
        let pieces = unquoted_pieces(value, backslash);
        if let Some(piece) = pieces
            .iter()
            .rfind(|piece| (self.exists)(piece.path, purpose))
        {
            return Some(start + piece.path.len());
        }
        let (first, rest) = pieces.split_first()?;
        let continuing = rest
            .iter()
            .take_while(|piece| may_continue_a_path(piece.text))
            .count();
        let rest = &rest[..continuing];
        let in_known_folder = rest.iter().rfind(|piece| self.is_in_a_folder(piece));
        let path = match purpose {
            WordPurpose::Program => {
                if in_known_folder.is_none() && !looks_like_a_path(first, rest) {
                    return None;
                }
                missing_program(value, first, rest)
            }
            WordPurpose::Argument => {
                let last = in_known_folder.or_else(|| missing_argument(first, rest))?;
                last.path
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
pub(super) fn may_go_on(word: &WrittenWord, rest: &[WrittenWord]) -> bool {
    let path = &word.text[value_start(word.text)..];
    if has_ending(path) || path.ends_with(SEPARATORS) || path.contains(['"', '\'']) {
        return false;
    }
    let is_volume = path
        .get(2..)
        .is_some_and(|after_drive| after_drive.contains(':'));
    let reach = match word.purpose {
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
    rest.iter()
        .take(reach)
        .take_while(|next| is_loose(next))
        .any(|next| looks_like_a_paths_end(next.text))
}

/// Whether `word` may belong to a path before it.
fn is_loose(word: &WrittenWord) -> bool {
    !word.is_on_disk
        && may_continue_a_path(word.text)
        && !word.text.starts_with(['"', '\'', '@', '&'])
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
    let mut last = first;
    let mut previous = first;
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
    let mut pieces = Vec::new();
    let mut start = 0;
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

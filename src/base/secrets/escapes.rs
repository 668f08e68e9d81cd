//! Searching through escapes. Encoders disagree about which characters to escape, so the text is
//! decoded instead of each secret being encoded in every possible way.

use std::ops::Range;

use super::{Found, text::run_length};

/// How many encodings may lie on top of each other, as with a URL inside JSON.
const DEPTH: usize = 2;

/// A family of escapes: the bytes that can start one, and the function that reads one.
struct Encoding {
    starts: [u8; 2],
    read: fn(&str) -> Option<Escape>,
}

/// What an escape stands for, if anything, and its length.
type Escape = (Option<char>, usize);

const BACKSLASHES: Encoding = Encoding {
    starts: *b"\\\x1b",
    read: backslash_or_colour,
};
const ENCODINGS: [Encoding; 3] = [
    BACKSLASHES,
    Encoding {
        starts: *b"%%",
        read: percent,
    },
    Encoding {
        starts: *b"&&",
        read: entity,
    },
];

type Scan<'s, 'a> = &'s dyn Fn(&str, &mut Vec<Found<'a>>);

/// Runs `scan` on `text` and on each way of decoding it. All spans refer to `text`.
pub(crate) fn search<'a>(text: &str, scan: Scan<'_, 'a>) -> Vec<Found<'a>> {
    search_to(DEPTH, text, scan)
}

/// What `text` stands for in each encoding that it uses.
pub(crate) fn readings(text: &str) -> impl Iterator<Item = String> {
    ENCODINGS
        .iter()
        .filter_map(|encoding| encoding.decode(text))
        .map(|decoded| decoded.text)
}

/// `text` with the escapes of a string literal decoded, if it has any.
pub(crate) fn unescape(text: &str) -> Option<Decoded> {
    BACKSLASHES.decode(text)
}

fn search_to<'a>(depth: usize, text: &str, scan: Scan<'_, 'a>) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    scan(text, &mut found);
    if depth == 0 {
        return found;
    }
    for encoding in &ENCODINGS {
        let Some(decoded) = encoding.decode(text) else {
            continue;
        };
        for Found { span, kind } in search_to(depth - 1, &decoded.text, scan) {
            let span = decoded.origin_of(span);
            found.push(Found { span, kind });
        }
    }
    found
}

#[derive(Default)]
pub(crate) struct Decoded {
    text: String,
    /// Where each escape ends: here, and in the original.
    ends: Vec<(usize, usize)>,
}

impl Encoding {
    /// `None` if there is nothing to decode.
    fn decode(&self, text: &str) -> Option<Decoded> {
        let mut decoded = Decoded::default();
        let mut done = 0;
        for start in memchr::memchr2_iter(self.starts[0], self.starts[1], text.as_bytes()) {
            if start >= done
                && let Some((character, length)) = (self.read)(&text[start..])
            {
                decoded.text.push_str(&text[done..start]);
                decoded.text.extend(character);
                done = start + length;
                decoded.ends.push((decoded.text.len(), done));
            }
        }
        if done == 0 {
            return None;
        }
        decoded.text.push_str(&text[done..]);
        Some(decoded)
    }
}

impl Decoded {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn origin_of(&self, span: Range<usize>) -> Range<usize> {
        self.original_offset(span.start)..self.original_offset(span.end)
    }

    fn original_offset(&self, at: usize) -> usize {
        let passed = &self.ends[..self.ends.partition_point(|&(here, _)| here <= at)];
        match passed.last() {
            Some((here, original)) => original + (at - here),
            None => at,
        }
    }
}

/// An escape of JSON or of a language's string literals, or a terminal's colour code.
fn backslash_or_colour(text: &str) -> Option<Escape> {
    if let Some(parameters) = text.strip_prefix("\x1b[") {
        let length = run_length(parameters, |byte| byte.is_ascii_digit() || byte == b';');
        if !parameters[length..].starts_with('m') {
            return None;
        }
        return Some((None, length + 3));
    }
    let character = match text.strip_prefix('\\')?.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        // Python writes bytes so, and JavaScript a character of Latin-1.
        'x' => return utf8(text, "\\x").or_else(|| latin1(text)),
        'u' => return utf16(text),
        other if other.is_ascii_punctuation() => other,
        _ => return None,
    };
    Some((Some(character), 2))
}

/// One character as `\xe9`.
fn latin1(text: &str) -> Option<Escape> {
    let byte = u8::try_from(hex(text.get(2..4)?)?).ok()?;
    Some((Some(char::from(byte)), 4))
}

/// One character as `\u00e9`, or as a pair of such escapes.
fn utf16(text: &str) -> Option<Escape> {
    let units = [0, 6].into_iter().map_while(|at| utf16_unit(text, at));
    let character = char::decode_utf16(units).next()?.ok()?;
    Some((Some(character), 6 * character.len_utf16()))
}

fn utf16_unit(text: &str, at: usize) -> Option<u16> {
    hex(text.get(at..at + 6)?.strip_prefix("\\u")?)
}

fn percent(text: &str) -> Option<Escape> {
    utf8(text, "%")
}

/// One character, with each of its bytes written as `prefix` and two hexadecimal digits.
fn utf8(text: &str, prefix: &str) -> Option<Escape> {
    let width = prefix.len() + 2;
    let bytes = [0, 1, 2, 3].map(|index| escaped_byte(text, prefix, index).unwrap_or(0xff));
    let character = bytes.utf8_chunks().next()?.valid().chars().next()?;
    Some((Some(character), width * character.len_utf8()))
}

/// The byte of the escape number `index`, in a row of escapes that start with `prefix`.
fn escaped_byte(text: &str, prefix: &str, index: usize) -> Option<u8> {
    let width = prefix.len() + 2;
    let escape = text.get(width * index..width * (index + 1))?;
    u8::try_from(hex(escape.strip_prefix(prefix)?)?).ok()
}

/// A character reference, as in an HTML error page.
fn entity(text: &str) -> Option<Escape> {
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let character = match &text[1..end] {
        "amp" => '&',
        "quot" => '"',
        "apos" => '\'',
        "lt" => '<',
        "gt" => '>',
        name => numbered_character(name)?,
    };
    Some((Some(character), end + 1))
}

/// `#x2f` or `#47`.
fn numbered_character(name: &str) -> Option<char> {
    let code = match name.strip_prefix("#x") {
        Some(digits) => hex(digits)?.into(),
        None => name.strip_prefix('#')?.parse().ok()?,
    };
    char::from_u32(code)
}

fn hex(digits: &str) -> Option<u16> {
    // `from_str_radix` would take a sign.
    if digits.starts_with('+') {
        return None;
    }
    u16::from_str_radix(digits, 16).ok()
}

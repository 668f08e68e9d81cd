//! Searching through escapes. Encoders disagree about which characters to escape, so the text is
//! decoded instead of each secret being encoded in every possible way.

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
    for decoded in ENCODINGS
        .iter()
        .filter(|_| depth > 0)
        .filter_map(|encoding| encoding.decode(text))
    {
        let inner = search_to(depth - 1, &decoded.text, scan).into_iter();
        found.extend(inner.map(|Found { span, kind }| Found {
            span: decoded.origin_of(span),
            kind,
        }));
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
        let (mut decoded, mut done) = (Decoded::default(), 0);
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
        (done > 0).then(|| Decoded {
            text: decoded.text + &text[done..],
            ..decoded
        })
    }
}

impl Decoded {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn origin_of(&self, span: std::ops::Range<usize>) -> std::ops::Range<usize> {
        let origin = |at: usize| {
            let passed = &self.ends[..self.ends.partition_point(|&(here, _)| here <= at)];
            passed
                .last()
                .map_or(at, |(here, original)| original + (at - here))
        };
        origin(span.start)..origin(span.end)
    }
}

/// An escape of JSON or of a language's string literals, or a terminal's colour code.
fn backslash_or_colour(text: &str) -> Option<Escape> {
    if let Some(parameters) = text.strip_prefix("\x1b[") {
        let length = run_length(parameters, |byte| byte.is_ascii_digit() || byte == b';');
        return parameters[length..]
            .starts_with('m')
            .then_some((None, length + 3));
    }
    let character = match text.strip_prefix('\\')?.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        // Python writes bytes so, and JavaScript a character of Latin-1.
        'x' => {
            return utf8(text, "\\x").or_else(|| {
                Some((
                    Some(char::from(u8::try_from(hex(text.get(2..4)?)?).ok()?)),
                    4,
                ))
            });
        }
        'u' => {
            let unit = |at: usize| hex(text.get(at..at + 6)?.strip_prefix("\\u")?);
            let character = char::decode_utf16([0, 6].into_iter().map_while(unit))
                .next()?
                .ok()?;
            return Some((Some(character), 6 * character.len_utf16()));
        }
        other => other.is_ascii_punctuation().then_some(other)?,
    };
    Some((Some(character), 2))
}

fn percent(text: &str) -> Option<Escape> {
    utf8(text, "%")
}

/// One character, with each of its bytes written as `prefix` and two hexadecimal digits.
fn utf8(text: &str, prefix: &str) -> Option<Escape> {
    let width = prefix.len() + 2;
    let byte = |index: usize| {
        u8::try_from(hex(text
            .get(width * index..width * (index + 1))?
            .strip_prefix(prefix)?)?)
        .ok()
    };
    let bytes = [0, 1, 2, 3].map(|index| byte(index).unwrap_or(0xff));
    let character = bytes.utf8_chunks().next()?.valid().chars().next()?;
    Some((Some(character), width * character.len_utf8()))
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
        name => char::from_u32(match name.strip_prefix("#x") {
            Some(digits) => hex(digits)?.into(),
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((Some(character), end + 1))
}

fn hex(digits: &str) -> Option<u16> {
    u16::from_str_radix(digits, 16)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}

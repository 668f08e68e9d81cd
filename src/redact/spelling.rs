//! One way in which a secret may be written in a text: as it is, or in base64.

use std::ops::Range;

use base64::{Engine, engine::general_purpose as alphabets};

use crate::base::secrets::text::{is_alphanumeric_or, run_length, run_length_back};

#[derive(Clone, Debug)]
pub(super) struct Spelling {
    pub text: String,
    pub form: SecretEncoding,
    /// The number of the secret that it spells.
    pub secret: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SecretEncoding {
    Plain,
    /// A short word or number, which may well be in a text for another reason.
    Word,
    Base64,
    /// Too short or too common to be masked everywhere, and so spelt with this many bytes of what
    /// comes before it.
    After(usize),
}

impl Spelling {
    /// The longest stretch of `text` around `at` that equals this spelling around `offset`.
    pub(super) fn matching(&self, offset: usize, text: &str, at: usize) -> Range<usize> {
        let (own_head, own_tail) = self.text.as_bytes().split_at(offset);
        let (head, tail) = text.as_bytes().split_at(at);
        let before = own_head
            .iter()
            .rev()
            .zip(head.iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let after = own_tail
            .iter()
            .zip(tail)
            .take_while(|(a, b)| a == b)
            .count();
        at - before..at + after
    }
}

/// The characters that depend on `secret` alone, at each of the three offsets that it can have in
/// encoded data.
pub(super) fn in_base64(secret: &str) -> Vec<String> {
    let mut spellings = Vec::with_capacity(6);
    for offset in 0..3_usize {
        let data = [&[0; 2][..offset], secret.as_bytes()].concat();
        let own = (offset * 4).div_ceil(3)..data.len() * 4 / 3;
        for alphabet in [alphabets::STANDARD_NO_PAD, alphabets::URL_SAFE_NO_PAD] {
            let encoded = alphabet.encode(&data);
            spellings.push(encoded.get(own.clone()).unwrap_or_default().to_owned());
        }
    }
    spellings
}

/// The whole encoded word around `span`: the characters at its edges hold a few bits of the secret
/// too.
pub(super) fn base64_word(text: &str, span: Range<usize>) -> Range<usize> {
    let start = span.start - run_length_back(&text[..span.start], is_base64_digit);
    let end = span.end + run_length(&text[span.end..], is_base64_digit);
    let padding = run_length(&text[end..], |byte| byte == b'=');
    start..end + padding
}

/// In either alphabet.
fn is_base64_digit(byte: u8) -> bool {
    is_alphanumeric_or(byte, b"+/-_")
}

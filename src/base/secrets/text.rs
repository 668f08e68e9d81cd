//! Runs of bytes, which every scanner measures.

/// How many bytes at the start of `text` satisfy `is_part`. It must treat all bytes above ASCII
/// alike.
pub(crate) fn run_length(text: &str, is_part: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| is_part(byte)).count()
}

/// The same as [`run_length`], at the end of `text`.
pub(crate) fn run_length_back(text: &str, is_part: impl Fn(u8) -> bool) -> usize {
    text.bytes().rev().take_while(|&byte| is_part(byte)).count()
}

/// Whether `byte` is a letter, a digit or one of `others`.
pub(crate) fn is_alphanumeric_or(byte: u8, others: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || others.contains(&byte)
}

//! A change to the file that a command starts.

use std::path::PathBuf;

use super::program_name;
use crate::base::programs::Language;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ScriptFix {
    pub path: PathBuf,
    pub edit: ScriptEdit,
}

/// In the order in which they are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ScriptEdit {
    MakeExecutable,
    RemoveByteOrderMark,
    /// In the `#!` line, and in every line of a shell script. Other languages read CRLF well. A
    /// shell script with binary data in it stays as it is.
    RemoveCarriageReturns,
}

impl ScriptEdit {
    /// The file's `content`, or the start of it, after this edit.
    pub(crate) fn apply(self, content: Vec<u8>) -> Vec<u8> {
        match self {
            Self::MakeExecutable => content,
            Self::RemoveByteOrderMark => match content.strip_prefix(BYTE_ORDER_MARK) {
                Some(rest) => rest.to_vec(),
                None => content,
            },
            Self::RemoveCarriageReturns => without_carriage_returns(&content),
        }
    }
}

/// Whether the first line of `content` names a shell.
pub(crate) fn is_shell_script(content: &[u8]) -> bool {
    let first = content.split(|byte| *byte == b'\n').next();
    String::from_utf8_lossy(first.unwrap_or_default())
        .split_whitespace()
        .any(|word| Language::of(&program_name(word)) == Some(Language::Shell))
}

fn without_carriage_returns(content: &[u8]) -> Vec<u8> {
    // Only a shell is given a script with no `#!` line to fix.
    let is_for_shell = is_shell_script(content) || !content.starts_with(b"#!");
    // A payload has CRLF of its own, and its script may find it by its offset.
    if is_for_shell && content.iter().any(is_binary) {
        return content.to_vec();
    }
    let mut edited = Vec::with_capacity(content.len());
    for (index, line) in content.split_inclusive(|byte| *byte == b'\n').enumerate() {
        match line.strip_suffix(b"\r\n") {
            Some(text) if index == 0 || is_for_shell => edited.extend(text.iter().chain(b"\n")),
            _ => edited.extend(line),
        }
    }
    edited
}

/// Any control character but the bell, those that lay out text, and the start of a colour code.
fn is_binary(byte: &u8) -> bool {
    matches!(byte, 0..=6 | 14..=26 | 28..=31)
}

//! Tells a line for a shell from the path of a program that has spaces in it.

use std::path::Path;

use super::Setting;
use crate::target::Platform;

/// The words of `command` as written, if it is a line for a shell.
pub(super) fn words(command: &Setting, cwd: &Path, platform: Platform) -> Option<Vec<String>> {
    let Setting { written, value, .. } = command;
    let is_file = |path: &str| cwd.join(path).is_file();
    let is_quoted = written.starts_with(['"', '\'']);
    if !(is_quoted || written.contains(char::is_whitespace)) || is_file(value) {
        return None;
    }
    let cuts = written.match_indices(' ').take(16).filter_map(|(at, _)| written.split_at_checked(at));
    if let Some((program, rest)) = cuts.filter(|(program, _)| is_file(program)).last() {
        return Some([vec![program.to_owned()], split(rest, platform)?].concat());
    }
    let (words, expanded) = (split(written, platform)?, split(value, platform)?);
    let program = expanded.first()?;
    let is_a_line = is_quoted
        || !program.contains(['/', '\\'])
        || program.contains('=')
        || is_file(program)
        || words.iter().any(|word| word.len() > 1 && word.starts_with('-'));
    (is_a_line && words != [written.as_str()]).then_some(words)
}

/// `line` as the platform's shell would divide it.
pub fn split(line: &str, platform: Platform) -> Option<Vec<String>> {
    match platform {
        Platform::Windows => shlex::split(&line.replace('\\', r"\\")),
        _ => shlex::split(line),
    }
}

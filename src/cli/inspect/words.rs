//! Reads the Inspector's command line, where the server's words and the options are mixed.

use std::ffi::OsString;

/// The options that the Inspector knows too. Until `--method`, any other option belongs to the server's command.
const SHARED: [&str; 20] = [
    "cli",
    "config",
    "server",
    "method",
    "tool-name",
    "tool-arg",
    "tool-args-json",
    "tool-metadata",
    "uri",
    "prompt-name",
    "prompt-args",
    "log-level",
    "metadata",
    "cwd",
    "transport",
    "server-url",
    "header",
    "protocol-era",
    "connect-timeout",
    "format",
];

/// Options that take several values, and the character that each value has.
const VARIADIC: [(&str, char); 5] =
    [("--tool-arg", '='), ("--prompt-args", '='), ("--metadata", '='), ("--tool-metadata", '='), ("--header", ':')];

/// Rewrites the words after `inspect` as options, followed by a URL or by `--` and a command.
pub fn rearrange(words: &[OsString], command: &clap::Command) -> Vec<OsString> {
    let words: Vec<String> =
        words.iter().map(|word| word.to_string_lossy().into_owned()).filter(|word| word != "--cli").collect();
    let (mut target, mixed) =
        match words.iter().position(|word| word == "--").map(|dashes| (&words[..dashes], &words[dashes + 1..])) {
            Some((before, after))
                if before.first().is_some_and(|first| !first.starts_with('-')) && has_method(after) =>
            {
                (before.to_vec(), after)
            }
            Some((before, after)) if has_method(before) => (after.to_vec(), before),
            _ => (Vec::new(), words.as_slice()),
        };
    let is_separated = !target.is_empty();
    let mut options: Vec<String> = Vec::new();
    let mut rest = mixed.iter().peekable();
    while let Some(word) = rest.next() {
        let is_ours = |arg: &&clap::Arg| {
            let name = arg.get_long().unwrap_or_default();
            let is_unambiguous =
                SHARED.contains(&name) || name.starts_with("allow-") || matches!(word.as_str(), "-e" | "-q");
            is_unambiguous || is_separated || target.is_empty() || has_method(&options)
        };
        match find(command, word).filter(is_ours) {
            Some(arg) if arg.get_action().takes_values() && !word.contains('=') => {
                options.extend(rest.next().map_or(Some(word.clone()), |value| Some(format!("{word}={value}"))));
                let mark = VARIADIC.iter().find(|(name, _)| name == word).map(|(_, mark)| *mark);
                let is_value = |next: &&String| {
                    mark.is_some_and(|mark| next.contains(mark)) && !next.starts_with('-') && !is_url(next)
                };
                options.extend(std::iter::from_fn(|| rest.next_if(is_value)).map(|value| format!("{word}={value}")));
            }
            Some(_) => options.push(word.clone()),
            None if is_separated || word.starts_with('-') && (target.is_empty() || is_url(&target[0])) => {
                options.push(word.clone())
            }
            None => target.push(word.clone()),
        }
    }
    let dashes = target.first().is_some_and(|first| !is_url(first)).then(|| "--".to_owned());
    options.into_iter().chain(dashes).chain(target).map(OsString::from).collect()
}

fn find<'c>(command: &'c clap::Command, word: &str) -> Option<&'c clap::Arg> {
    let name = word.split('=').next()?;
    command.get_arguments().find(|arg| {
        let mut longs = arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default());
        longs.any(|long| name.strip_prefix("--") == Some(long))
            || arg.get_short().is_some_and(|short| name == format!("-{short}"))
    })
}

fn has_method(words: &[String]) -> bool {
    words.iter().any(|word| word == "--method" || word.starts_with("--method="))
}

fn is_url(word: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|scheme| word.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
}

//! A variable that the entry sets under a name, or in a place, which the server does not read.
//!
//! A server starts with any value at all, so a trial cannot show that this is the right one. Only a
//! name that leaves no doubt is taken: a key must never go to another service.

use std::collections::BTreeSet;

use super::remedy::Remedy;
use crate::{
    base::wording::{fold, list},
    clients::Field,
    config::{Entry, Setting},
    evidence::entry::LiveEntry,
    rules::View,
    target::{
        Container,
        config_change::{ConfigChange, Edit},
    },
};

/// Words that people add to a name, or leave out, without meaning another thing.
const FILLERS: [&str; 5] = ["API", "ACCESS", "PERSONAL", "AUTH", "MCP"];
/// In a shorter word, one letter is all that tells `HOST` from `POST`.
const SHORTEST_WITH_A_SLIP: usize = 5;

/// Gives the `wanted` variables the values that the entry has for them elsewhere.
pub(super) fn remedy(view: &View, wanted: &[&str]) -> Option<Remedy> {
    renaming(view, wanted).or_else(|| out_of_arguments(view, wanted))
}

/// `claude mcp add` and its like take a `--env NAME=value` that comes too late for the server's own.
fn out_of_arguments(view: &View, wanted: &[&str]) -> Option<Remedy> {
    let LiveEntry {
        entry,
        dialect,
        target,
        ..
    } = LiveEntry::of(view)?;
    if Container::of(target.launch()?).is_some() {
        return None;
    }
    let env = entry.path_of(Field::Env, dialect)?;
    let args: Vec<_> = entry.settings_of(Field::Args).collect();
    let mut edits = Vec::new();
    let mut names = Vec::new();
    // From the end, so that each removal leaves the indices of the next as they were.
    for (index, arg) in args.iter().enumerate().rev() {
        let pair = arg.written.split_once('=');
        let Some((name, value)) = pair.filter(|(name, _)| wanted.contains(name)) else {
            continue;
        };
        edits.push(Edit::Set(env.key(name), value.into()));
        edits.push(Edit::Remove(arg.path.clone()));
        let option = args[..index].last();
        let option = option.filter(|it| matches!(it.written.as_str(), "-e" | "--env"));
        edits.extend(option.map(|it| Edit::Remove(it.path.clone())));
        names.push(format!("`{name}`"));
    }
    let summary = format!(
        "Move {} from the arguments to the entry's environment",
        list(names)
    );
    Some(Remedy::new(summary, ConfigChange::of(edits)?))
}

fn renaming(view: &View, wanted: &[&str]) -> Option<Remedy> {
    let entry = LiveEntry::of(view)?.entry;
    let mut edits = Vec::new();
    let mut pairs = Vec::new();
    for name in wanted {
        let Some(setting) = meant_as(view, entry, name) else {
            continue;
        };
        edits.push(Edit::Rename(setting.path.clone(), (*name).to_owned()));
        // A container gets it by `-e NAME`.
        let passed = entry.settings_of(Field::Args);
        let passed = passed.filter(|arg| arg.written == setting.name);
        edits.extend(passed.map(|arg| Edit::Set(arg.path.clone(), (*name).into())));
        pairs.push(format!("`{}` to `{name}`", setting.name));
    }
    let summary = format!("Rename {} in the entry's environment", list(pairs));
    Some(Remedy::new(summary, ConfigChange::of(edits)?))
}

/// The one variable of the entry that is a misspelling of `name`.
fn meant_as<'a>(view: &View, entry: &'a Entry, name: &str) -> Option<&'a Setting> {
    let mut near = entry.settings_of(Field::Env).filter(|setting| {
        // The name may have come along with a shell's syntax.
        let given = setting
            .name
            .trim()
            .trim_start_matches("export ")
            .trim_start_matches('$');
        let is_read = view.launch.script_mentions(given) && !name.contains(given);
        let is_near = given == name && setting.name != name || is_same_name(given, name);
        !setting.value.is_empty() && !is_read && is_near
    });
    near.next().filter(|_| near.next().is_none())
}

fn is_same_name(given: &str, wanted: &str) -> bool {
    if given == wanted {
        return false;
    }
    let telling = telling_words(wanted);
    fold(given) == fold(wanted)
        || telling.len() > 1 && telling == telling_words(given)
        || has_one_slip(given, wanted)
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(['_', '-', '.']).filter(|word| !word.is_empty());
    words.map(str::to_uppercase).collect()
}

fn telling_words(name: &str) -> BTreeSet<String> {
    let usual = |word: String| match word.as_str() {
        "TOKEN" | "APIKEY" | "PAT" => "KEY".to_owned(),
        "URI" => "URL".to_owned(),
        _ => word,
    };
    let mut words = words(name);
    words.retain(|word| !FILLERS.contains(&word.as_str()));
    words.into_iter().map(usual).collect()
}

/// Whether they differ by one slip of the fingers in one word.
fn has_one_slip(given: &str, wanted: &str) -> bool {
    let (given, wanted) = (words(given), words(wanted));
    let differing: Vec<_> = given.iter().zip(&wanted).filter(|(a, b)| a != b).collect();
    let [(typed, meant)] = differing[..] else {
        return false;
    };
    let letters = |word: &str| word.chars().collect::<BTreeSet<_>>();
    let has_digit = |word: &str| word.contains(|c: char| c.is_ascii_digit());
    let is_clear = meant.len() >= SHORTEST_WITH_A_SLIP
        || letters(typed) == letters(meant)
        || meant.len() > 2 && typed.len() < meant.len();
    given.len() == wanted.len()
        && is_clear
        && !has_digit(typed)
        && !has_digit(meant)
        && typed.len().abs_diff(meant.len()) <= 1
        && strsim::osa_distance(typed, meant) == 1
}

#[cfg(test)]
mod tests {
    use super::is_same_name;

    #[test]
    fn a_slip_or_a_left_out_word_is_the_same_name() {
        for (given, wanted) in [
            ("BRAVE_KEY", "BRAVE_API_KEY"),
            ("BRAVE_APIKEY", "BRAVE_API_KEY"),
            ("brave-api-key", "BRAVE_API_KEY"),
            ("BRAVE_API_KYE", "BRAVE_API_KEY"),
            ("BRAVE_API_KE", "BRAVE_API_KEY"),
            ("GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN"),
            ("SLACK_BOT_TOKN", "SLACK_BOT_TOKEN"),
            ("DATABSE_URL", "DATABASE_URL"),
        ] {
            assert!(is_same_name(given, wanted), "{given}");
        }
    }

    #[test]
    fn another_service_or_setting_is_not() {
        for (given, wanted) in [
            ("GITHUB_TOKEN", "GITLAB_TOKEN"),
            ("OPENAI_API_KEY", "OPENAI_API_URL"),
            ("OPENAI_API_KEY", "OPENROUTER_API_KEY"),
            ("SLACK_APP_TOKEN", "SLACK_BOT_TOKEN"),
            ("XAI_API_KEY", "ZAI_API_KEY"),
            ("DB_HOST", "DB_PORT"),
            ("SHARD1_KEY", "SHARD2_KEY"),
            ("API_KEY", "AUTH_TOKEN"),
            ("AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY"),
        ] {
            assert!(!is_same_name(given, wanted), "{given}");
        }
    }
}

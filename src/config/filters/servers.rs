//! Lists of the servers that a client may load.

use std::sync::Arc;

use regex_lite::Regex;

use super::{Written, fits, settings};
use crate::{
    base::Location,
    clients::{Field, Matchers, Profile, ServerFilterKind},
    config::{ConfigFile, Entry, syntax::Node},
    target::config_change::KeyPath,
};

/// The setting that keeps a server from loading.
#[derive(Clone, Debug)]
pub(crate) struct Ban {
    pub kind: BanKind,
    pub setting: KeyPath,
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum BanKind {
    NotAllowed,
    /// The allow list has its name, but not what is under this key.
    NotAllowedBy(&'static str),
    Denied,
    AllOff,
}

/// `files` are all of the client's, in order of precedence.
pub(in crate::config) fn ban(
    entry: &Entry,
    client: &Profile,
    files: &[Arc<ConfigFile>],
) -> Option<Ban> {
    let filters = &client.dialect.filters;
    filters.servers.iter().find_map(|filter| {
        let written = settings(files, filters, filter.path);
        let (culprit, kind) = match filter.kind {
            ServerFilterKind::AllowNames => (lacking_name(&written, entry)?, BanKind::NotAllowed),
            ServerFilterKind::AllowPatterns => {
                let mut lists = written.iter().filter(|list| list.member.node.is_list());
                let is_allowed = lists.clone().any(|list| has_pattern_for(list, entry));
                (lists.next().filter(|_| !is_allowed)?, BanKind::NotAllowed)
            }
            ServerFilterKind::DenyPatterns => {
                let denies = |list: &&Written| has_pattern_for(list, entry);
                (written.iter().find(denies)?, BanKind::Denied)
            }
            ServerFilterKind::Allow(keys) => (written.first()?, unmatched(&written, keys, entry)?),
            ServerFilterKind::Deny(keys) => {
                let denies = |list: &&Written| items(list).any(|item| picks(item, keys, entry));
                (written.iter().find(denies)?, BanKind::Denied)
            }
            ServerFilterKind::Off(value) => {
                let is_off = |switch: &&Written| switch.member.node.scalar() == Some(value);
                (written.first().filter(is_off)?, BanKind::AllOff)
            }
        };
        Some(Ban {
            kind,
            setting: culprit.path.clone(),
            location: culprit.location(),
        })
    })
}

fn items<'a>(list: &Written<'a>) -> std::slice::Iter<'a, Node> {
    list.member.node.items().iter()
}

fn has_pattern_for(list: &Written, entry: &Entry) -> bool {
    let mut patterns = items(list).filter_map(Node::text);
    patterns.any(|pattern| {
        let escaped = regex_lite::escape(pattern)
            .replace(r"\*", ".*")
            .replace(r"\?", ".");
        Regex::new(&format!("^{escaped}$")).is_ok_and(|glob| glob.is_match(entry.name()))
    })
}

fn lacking_name<'w, 'a>(lists: &'w [Written<'a>], entry: &Entry) -> Option<&'w Written<'a>> {
    let lists: Vec<_> = lists
        .iter()
        .filter(|list| list.member.node.is_list())
        .collect();
    let has = |list: &Written, name: &str| items(list).any(|item| item.text() == Some(name));
    let lacking = lists.iter().find(|list| !has(list, entry.name()))?;
    let mut names = items(lacking).filter_map(Node::text);
    let is_in_force = names.any(|name| lists.iter().all(|list| has(list, name)));
    is_in_force.then_some(*lacking)
}

/// Why no matcher of the allow `lists` lets the entry in.
fn unmatched(lists: &[Written], keys: Matchers, entry: &Entry) -> Option<BanKind> {
    let is_sound = |list: &Written| list.member.node.is_list() && items(list).all(Node::is_map);
    // What a variable stands for there is not known here.
    let has_variable = |item: &Node| item.to_json().to_string().contains("${");
    let all = || lists.iter().flat_map(items);
    if !lists.iter().all(is_sound) || all().any(has_variable) {
        return None;
    }
    let has_name = all().any(|item| picks_by_name(item, keys, entry));
    let key = if entry.url().is_some() {
        keys.url
    } else {
        keys.command
    };
    let is_allowed = if all().any(|item| item.get(key).is_some()) {
        all().any(|item| picks_by_address(item, keys, entry))
    } else {
        has_name
    };
    match (is_allowed, has_name) {
        (true, _) => None,
        (false, true) => Some(BanKind::NotAllowedBy(key)),
        (false, false) => Some(BanKind::NotAllowed),
    }
}

fn picks(item: &Node, keys: Matchers, entry: &Entry) -> bool {
    picks_by_name(item, keys, entry) || picks_by_address(item, keys, entry)
}

fn picks_by_name(item: &Node, keys: Matchers, entry: &Entry) -> bool {
    item.get(keys.name).and_then(Node::text) == Some(entry.name())
}

fn picks_by_address(item: &Node, keys: Matchers, entry: &Entry) -> bool {
    if let Some(url) = entry.url() {
        let pattern = item.get(keys.url).and_then(Node::text);
        return pattern.is_some_and(|pattern| fits_url(pattern, &url.value));
    }
    let words = entry
        .settings_of(Field::Command)
        .chain(entry.settings_of(Field::Args))
        .map(|word| Some(word.value.as_str()));
    item.get(keys.command)
        .is_some_and(|command| command.items().iter().map(Node::text).eq(words))
}

/// A pattern with no path fits any.
fn fits_url(pattern: &str, url: &str) -> bool {
    let url = url::Url::parse(url).map_or_else(|_| url.to_owned(), String::from);
    let has_path = pattern.split('/').count() > 3;
    fits(pattern, &url) || !has_path && fits(&format!("{}/*", pattern.to_lowercase()), &url)
}

//! Whose config a named file is.

use std::path::Path;

use super::{
    FileOrigin,
    syntax::{self, Node},
};
use crate::{
    base::Host,
    clients::{Base, Field, FileName, PROFILES, Place, Profile, Syntax, USUAL, Untyped},
};

/// The origin of a file that is not in one of this machine's usual places. Its path counts for more
/// than its content.
pub(super) fn origin(
    path: &Path,
    text: &str,
    chosen: Option<&'static Profile>,
    host: &Host,
) -> FileOrigin {
    let clients = || {
        PROFILES
            .iter()
            .copied()
            .filter(|client| chosen.is_none_or(|chosen| chosen.id == client.id))
    };
    let places =
        clients().flat_map(|client| client.places.iter().map(move |place| (client, place)));
    // `settings.json` or `config.toml` alone could be anybody's.
    let is_telling = |place: &Place| place.path.contains('/') || place.base == Base::Project;
    let matching = places.filter(|(_, place)| is_telling(place) && path.ends_with(place.path));
    if let Some((client, place)) =
        matching.min_by_key(|(_, place)| std::cmp::Reverse(place.path.len()))
    {
        return FileOrigin::at(path.to_owned(), client, place, host);
    }
    let client = chosen
        .or_else(|| by_name(path))
        .unwrap_or_else(|| by_content(text));
    FileOrigin::at(path.to_owned(), client, &Place::new(Base::Home, ""), host)
}

fn by_name(path: &Path) -> Option<&'static Profile> {
    PROFILES.iter().copied().find(|client| {
        client
            .recognised_by
            .iter()
            .any(|name| has_name(path, *name))
    })
}

fn has_name(path: &Path, name: FileName) -> bool {
    match name {
        FileName::Exactly(name) => path.file_name().is_some_and(|own| own == name),
        FileName::Extension(extension) => path.extension().is_some_and(|own| own == extension),
    }
}

/// The client that understands the most of `text`.
fn by_content(text: &str) -> &'static Profile {
    let trees = [Syntax::Jsonc, Syntax::Toml, Syntax::Yaml]
        .map(|syntax| (syntax, syntax::parse(text, syntax).ok()));
    let score = |client: &Profile| {
        let dialect = &client.dialect;
        let root = trees
            .iter()
            .find(|(syntax, _)| syntax.name() == dialect.syntax.name())?
            .1
            .as_ref();
        match root.and_then(|root| root.get(dialect.key)) {
            Some(servers) => Some(
                1 + servers
                    .members()
                    .iter()
                    .map(|entry| fit(client, &entry.node))
                    .sum::<usize>(),
            ),
            None => (root.is_none() && text.contains(&format!("\"{}\"", dialect.key))).then_some(0),
        }
    };
    PROFILES
        .iter()
        .copied()
        .rev()
        .chain([USUAL])
        .max_by_key(|client| score(client))
        .unwrap_or(USUAL)
}

/// How many of an entry's fields and placeholders the client knows, if it accepts the entry's type.
fn fit(client: &Profile, entry: &Node) -> usize {
    let dialect = &client.dialect;
    let is_accepted = match entry.get("type").and_then(Node::text) {
        Some(name) => dialect.types.iter().any(|(known, _)| *known == name),
        None => entry.get("command").is_some() || matches!(dialect.untyped, Untyped::CommandOr(_)),
    };
    let knows = |key: &str| dialect.meaning(key).is_some() || dialect.other_fields.contains(&key);
    let values = [Field::Env, Field::Headers]
        .into_iter()
        .filter_map(|field| entry.get(dialect.name_of(field)?));
    let texts = values
        .flat_map(Node::members)
        .filter_map(|member| member.node.text());
    let expanded = texts
        .flat_map(super::placeholder::find)
        .filter(|p| dialect.variables.forms.contains(&p.form));
    usize::from(is_accepted)
        * (entry
            .members()
            .iter()
            .filter(|member| knows(&member.key))
            .count()
            + expanded.count())
}

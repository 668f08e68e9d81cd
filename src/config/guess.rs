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
    let by_place = PROFILES
        .iter()
        .copied()
        .filter(|client| chosen.is_none_or(|chosen| chosen.id == client.id))
        .flat_map(|client| client.places.iter().map(move |place| (client, place)))
        .filter(|(_, place)| is_telling(place) && path.ends_with(place.path))
        .min_by_key(|(_, place)| std::cmp::Reverse(place.path.len()));
    if let Some((client, place)) = by_place {
        return FileOrigin::at(path.to_owned(), client, place, host);
    }
    let client = chosen
        .or_else(|| by_name(path))
        .unwrap_or_else(|| by_content(text));
    FileOrigin::at(path.to_owned(), client, &Place::new(Base::Home, ""), host)
}

/// `settings.json` or `config.toml` alone could be anybody's.
fn is_telling(place: &Place) -> bool {
    place.path.contains('/') || place.base == Base::Project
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
    let trees = [Syntax::Json5, Syntax::Toml, Syntax::Yaml]
        .map(|syntax| (syntax, syntax::parse(text, syntax).ok()));
    PROFILES
        .iter()
        .copied()
        .rev()
        .chain([USUAL])
        .max_by_key(|client| score(client, text, &trees))
        .unwrap_or(USUAL)
}

/// How well `text` suits `client`, if at all. `trees` has the text parsed in each syntax.
fn score(client: &Profile, text: &str, trees: &[(Syntax, Option<Node>)]) -> Option<usize> {
    let dialect = &client.dialect;
    let (_, root) = trees
        .iter()
        .find(|(syntax, _)| syntax.name() == dialect.syntax.name())?;
    let Some(root) = root else {
        let has_key = text.contains(&format!("\"{}\"", dialect.key));
        return if has_key { Some(0) } else { None };
    };
    let entries = root.get(dialect.key)?.members();
    let known: usize = entries.iter().map(|entry| fit(client, &entry.node)).sum();
    Some(1 + known)
}

/// How many of an entry's fields and placeholders the client knows, if it accepts the entry's type.
fn fit(client: &Profile, entry: &Node) -> usize {
    let dialect = &client.dialect;
    let is_accepted = match entry.get("type").and_then(Node::text) {
        Some(name) => dialect.types.iter().any(|(known, _)| *known == name),
        None => entry.get("command").is_some() || matches!(dialect.untyped, Untyped::CommandOr(_)),
    };
    if !is_accepted {
        return 0;
    }
    let known_fields = entry
        .members()
        .iter()
        .map(|member| member.key.as_str())
        .filter(|key| dialect.knows(key))
        .count();
    let known_placeholders = [Field::Env, Field::Headers]
        .into_iter()
        .filter_map(|field| entry.get(dialect.name_of(field)?))
        .flat_map(Node::members)
        .filter_map(|member| member.node.text())
        .flat_map(super::placeholder::find)
        .filter(|placeholder| dialect.variables.forms.contains(&placeholder.form))
        .count();
    known_fields + known_placeholders
}

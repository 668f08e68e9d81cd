//! Whose config a named file is.

use std::path::Path;

use super::{
    FileOrigin, places,
    syntax::{self, Node},
    unknown,
};
use crate::{
    base::Host,
    clients::{
        Base, Dialect, Field, FileName, OTHER, PROFILES, Place, Profile, Syntax, USUAL, Untyped,
    },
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
        .filter(|(_, place)| is_telling(place) && ends_in(path, place))
        .min_by_key(|(_, place)| std::cmp::Reverse(place.names().count()));
    if let Some((client, place)) = by_place {
        return FileOrigin::at(path.to_owned(), client, place, host);
    }
    let of = |client: &'static Profile| {
        let place = Place {
            dialect: dialect_by_name(path, client),
            ..Place::new(Base::Home, "")
        };
        FileOrigin::at(path.to_owned(), client, &place, host)
    };
    match (chosen, by_name(path)) {
        (Some(client), _) if client.id == OTHER.id => unknown::origin(path, text, host),
        (Some(client), _) | (_, Some((client, FileName::Exactly(_)))) => of(client),
        (_, Some((client, _))) => unknown::unless_doubtful(of(client), text, host),
        (None, None) => unknown::unless_doubtful(of(by_content(text)), text, host),
    }
}

fn ends_in(path: &Path, place: &Place) -> bool {
    let mut names = path.iter().rev();
    let mut patterns = place.names().rev();
    patterns.all(|pattern| names.next().is_some_and(|name| places::fits(pattern, name)))
}

/// The dialect that the file's name asks for, if `client` has files in several syntaxes.
fn dialect_by_name(path: &Path, client: &Profile) -> Option<&'static Dialect> {
    let name = path.file_name()?;
    let is_alike = |place: &&Place| {
        place
            .names()
            .next_back()
            .is_some_and(|own| places::fits(own, name))
    };
    let mut dialects = client
        .places
        .iter()
        .filter(is_alike)
        .filter_map(|place| place.dialect);
    dialects.rfind(|dialect| dialect.syntax.name() != client.dialect.syntax.name())
}

/// `settings.json` or `config.toml` alone could be anybody's.
fn is_telling(place: &Place) -> bool {
    place.names().count() > 1 || place.base == Base::Project
}

fn by_name(path: &Path) -> Option<(&'static Profile, FileName)> {
    PROFILES.iter().find_map(|client| {
        let mut names = client.recognised_by.iter().copied();
        Some((*client, names.find(|name| has_name(path, *name))?))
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

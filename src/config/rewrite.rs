//! From a change of the target back to the text of its config.

use serde_json::{Value as Json, json};
use similar::{Algorithm, DiffTag};

use super::{Entry, Setting, facts::ConfigFacts, syntax};
use crate::{
    base::secrets::{is_harmless, is_secret},
    clients::{Dialect, EntryKind, Field, Profile},
    target::{
        Change, Endpoint, RemoteChange, Target,
        config_change::{ConfigChange, Edit, KeyPath, PathStep},
        is_credential_header,
    },
};

/// A server's address as a config has it, with nothing expanded.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WrittenAddress {
    /// The program first.
    Command(Vec<String>),
    Url(String),
}

/// Why a change cannot be written into a config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unwritable {
    #[error("this client's config has no way to say that")]
    NoField,
    #[error("it would write a secret's value into the file")]
    Secret,
    #[error("the file's layout allows no edit that leaves everything else as it is")]
    Layout,
    #[error("the client would not start the server as it was started in the trial")]
    Differs,
}

/// The edits after which the client does what the trial of `change` did.
pub(crate) fn edits(
    facts: &ConfigFacts,
    target: &Target,
    change: &Change,
) -> Result<ConfigChange, Unwritable> {
    let edits = ConfigChange::new(translate(facts, change)?);
    let (after, written) = edits.reread(facts, target).ok_or(Unwritable::Layout)?;
    if writes_secret(target, facts, &after, change) {
        return Err(Unwritable::Secret);
    }
    let mut tried = target.clone();
    change.apply(&mut tried);
    let is_same = match (change, &written.endpoint, &tried.endpoint) {
        (Change::Config(_), ..) => true,
        (_, Endpoint::Command(written), Endpoint::Command(tried)) => {
            written.words().eq(tried.words())
                && written.env == tried.env
                && written.cwd == tried.cwd
        }
        (_, Endpoint::Url(written), Endpoint::Url(tried)) => {
            let has_headers = tried
                .headers
                .iter()
                .all(|header| written.headers.contains(header));
            written.url == tried.url
                && has_headers
                && written
                    .transport
                    .is_none_or(|it| Some(it) == tried.transport)
        }
        _ => false,
    };
    if is_same {
        Ok(edits)
    } else {
        Err(Unwritable::Differs)
    }
}

/// `change` as edits of the config, not yet tested for whether they have that effect.
pub(crate) fn translate(facts: &ConfigFacts, change: &Change) -> Result<Vec<Edit>, Unwritable> {
    match change {
        Change::Config(change) => Ok(change.edits.clone()),
        Change::Remote(RemoteChange::Header { name, value })
            if is_credential_header(name, value) =>
        {
            Err(Unwritable::Secret)
        }
        _ => entry_edits(facts, change).ok_or(Unwritable::NoField),
    }
}

fn entry_edits(facts: &ConfigFacts, change: &Change) -> Option<Vec<Edit>> {
    let (entry, dialect) = (facts.entry.as_ref()?, facts.file.origin.dialect);
    let set = |field, value: &str| {
        Some(vec![Edit::Set(
            entry.path_of(field, dialect)?,
            value.into(),
        )])
    };
    let set_in = |field, name: &str, value: &str| {
        Some(Edit::Set(
            entry.path_of(field, dialect)?.key(name),
            value.into(),
        ))
    };
    match change {
        Change::SetEnv(pairs) => pairs
            .iter()
            .map(|(name, value)| set_in(Field::Env, name, value))
            .collect(),
        Change::InheritEnv(names) => entry.forward(names, dialect).or_else(|| {
            names
                .iter()
                .map(|name| set_in(Field::Env, name, &dialect.variables.reference(name)?))
                .collect()
        }),
        Change::Command { program, args } => entry.set_words(
            &[std::slice::from_ref(program), args].concat(),
            |setting| &setting.value,
            dialect,
        ),
        Change::Cwd(folder) => set(Field::Cwd, folder.to_str()?),
        Change::Remote(RemoteChange::Url(url)) => set(
            entry.url()?.field,
            &with_placeholders(url.as_str(), entry.url()?),
        ),
        Change::Remote(RemoteChange::Header { name, value }) => {
            match entry
                .settings_of(Field::Headers)
                .find(|header| header.name.eq_ignore_ascii_case(name))
            {
                Some(header) => Some(vec![Edit::Set(
                    header.path.clone(),
                    with_placeholders(value, header).into(),
                )]),
                None => Some(vec![set_in(Field::Headers, name, value)?]),
            }
        }
        Change::Remote(RemoteChange::Transport(transport)) => set(
            Field::Type,
            dialect.type_for(EntryKind::Http(Some(*transport)))?,
        ),
        _ => None,
    }
}

/// `value` with the placeholders of `old` put back where their values appear.
fn with_placeholders(value: &str, old: &Setting) -> String {
    old.uses.iter().fold(value.to_owned(), |value, it| {
        match (&it.fate, old.written.get(it.placeholder.span.clone())) {
            (super::Fate::Expanded(text), Some(placeholder)) if !text.is_empty() => {
                value.replacen(text, placeholder, 1)
            }
            _ => value,
        }
    })
}

/// Whether the edited entry spells out a secret that the entry did not have before.
fn writes_secret(
    target: &Target,
    before: &ConfigFacts,
    after: &ConfigFacts,
    change: &Change,
) -> bool {
    let (Some(old), Some(new)) = (&before.entry, &after.entry) else {
        return false;
    };
    let shell = target
        .host
        .env
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    let set = if let Change::SetEnv(pairs) = change {
        pairs.as_slice()
    } else {
        &[]
    };
    let drawn = shell
        .chain(old.drawn_values())
        .filter(|(name, value)| !is_harmless(name, value));
    let advised = set
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    let advised = advised.filter(|(name, value)| is_secret(name, value));
    let mut secrets = drawn.chain(advised).filter(|(_, value)| !value.is_empty());
    let [old, new] = [old, new].map(|entry| entry.member.node.to_json().to_string());
    secrets.any(|(_, value)| {
        let spelt = Json::from(value).to_string();
        let spelt = spelt.trim_matches('"');
        new.contains(spelt) && !old.contains(spelt)
    })
}

impl Entry {
    /// The edits that make `words` the command line. A word that `compared` finds unchanged stays
    /// as it was written.
    pub(crate) fn set_words(
        &self,
        words: &[String],
        compared: fn(&Setting) -> &String,
        dialect: &Dialect,
    ) -> Option<Vec<Edit>> {
        let (command, (program, args)) = (self.setting(Field::Command)?, words.split_first()?);
        let mut edits = Vec::new();
        if compared(command) != program {
            edits.push(Edit::Set(
                command.path.clone(),
                with_placeholders(program, command).into(),
            ));
        }
        let (list, first) = match self.given(Field::CommandLine) {
            Some(line) => (line.path.clone(), 1),
            None if args.is_empty()
                || self
                    .given(Field::Args)
                    .is_some_and(|it| it.member.node.is_list()) =>
            {
                (self.path_of(Field::Args, dialect)?, 0)
            }
            None => {
                return Some(
                    [
                        edits,
                        vec![Edit::Set(self.path_of(Field::Args, dialect)?, args.into())],
                    ]
                    .concat(),
                );
            }
        };
        let old: Vec<_> = self.settings_of(Field::Args).collect();
        let old_words: Vec<_> = old
            .iter()
            .map(|setting| compared(setting).clone())
            .collect();
        let spelling = |word: &String| {
            old.iter()
                .find(|it| compared(it) == word)
                .map_or(word, |it| &it.written)
                .clone()
        };
        // From the end, so that each edit leaves the indices of the next as they were.
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_words, args)
            .iter()
            .rev()
        {
            let (tag, removed, added) = operation.as_tag_tuple();
            let added = args.get(added).filter(|_| tag != DiffTag::Equal);
            let Some(added) = added else { continue };
            let at = |offset: usize| list.index(first + removed.start + offset);
            edits.extend(
                (added.len()..removed.len())
                    .rev()
                    .map(|offset| Edit::Remove(at(offset))),
            );
            edits.extend(added.iter().enumerate().map(|(offset, word)| {
                match offset < removed.len() {
                    true => Edit::Set(at(offset), spelling(word).into()),
                    false => Edit::Insert(at(offset), spelling(word).into()),
                }
            }));
        }
        Some(edits)
    }

    /// The edits that add `names` to the list of variables that the client passes on, if it has
    /// such a list.
    pub(crate) fn forward(&self, names: &[String], dialect: &Dialect) -> Option<Vec<Edit>> {
        let path = self.path_of(Field::ForwardedEnv, dialect)?;
        let Some(list) = self
            .given(Field::ForwardedEnv)
            .filter(|given| given.member.node.is_list())
        else {
            return Some(vec![Edit::Set(path, names.into())]);
        };
        let new = names.iter().filter(|name| {
            self.settings_of(Field::ForwardedEnv)
                .all(|it| it.name != **name)
        });
        let indices = list.member.node.items().len()..;
        Some(
            indices
                .zip(new)
                .map(|(index, name)| Edit::Insert(path.index(index), name.as_str().into()))
                .collect(),
        )
    }
}

/// A config with just this server's entry, its command or URL changed by `change`.
pub(crate) fn entry(
    facts: &ConfigFacts,
    target: &Target,
    change: impl FnOnce(WrittenAddress) -> WrittenAddress,
) -> Option<String> {
    let (entry, dialect) = (facts.entry.as_ref()?, facts.file.origin.dialect);
    let words = entry
        .settings_of(Field::Command)
        .chain(entry.settings_of(Field::Args));
    let old = match entry.url().filter(|_| target.launch().is_none()) {
        Some(url) => WrittenAddress::Url(url.written.clone()),
        None => WrittenAddress::Command(words.map(|setting| setting.written.clone()).collect()),
    };
    let edits = match change(old) {
        WrittenAddress::Command(words) => {
            entry.set_words(&words, |setting| &setting.written, dialect)?
        }
        WrittenAddress::Url(url) => vec![Edit::Set(entry.url()?.path.clone(), url.into())],
    };
    let root = syntax::parse(&ConfigChange::new(edits).edited_for(facts)?, dialect.syntax).ok()?;
    Some(syntax::document(
        dialect.key,
        entry.name(),
        &root.at(&entry.path.0)?.to_json(),
        dialect.syntax,
    ))
}

/// A config for `client` with one server in it.
pub(crate) fn new_entry(client: &Profile, name: &str, written: &WrittenAddress) -> String {
    let dialect = &client.dialect;
    let (kind, values) = match written {
        WrittenAddress::Command(words) => {
            let (program, args) = (json!(words.first()), json!(words.get(1..)));
            (
                EntryKind::Stdio,
                vec![
                    (Field::CommandLine, json!(words)),
                    (Field::Command, program),
                    (Field::Args, args),
                ],
            )
        }
        // A client that starts only commands reaches a URL through a bridge.
        WrittenAddress::Url(url) if dialect.name_of(Field::Url).is_none() => {
            return new_entry(
                client,
                name,
                &WrittenAddress::Command(["npx", "-y", "mcp-remote", url].map(String::from).into()),
            );
        }
        WrittenAddress::Url(url) => (EntryKind::STREAMABLE, vec![(Field::Url, json!(url))]),
    };
    let typed = dialect
        .type_for(kind)
        .map(|name| (Field::Type, json!(name)));
    let fields = typed
        .into_iter()
        .chain(values)
        .filter_map(|(field, value)| Some((dialect.name_of(field)?, value)));
    let mut entry = Json::from_iter(fields);
    if let Some(field) = dialect.repeats_name_in {
        entry[field] = name.into();
        if let Some(switch) = dialect.name_of(Field::Enabled) {
            entry[switch] = true.into();
        }
    }
    syntax::document(dialect.key, name, &entry, dialect.syntax)
}

/// Whether two changes touch the same field, so that the second cannot be made after the first.
pub(crate) fn conflict(one: &ConfigChange, other: &ConfigChange) -> bool {
    fn touched(path: &KeyPath) -> &[PathStep] {
        path.0
            .split(|step| matches!(step, PathStep::Index(_)))
            .next()
            .unwrap_or_default()
    }
    let overlap = |a: &[PathStep], b: &[PathStep]| a.starts_with(b) || b.starts_with(a);
    let mut paths = one.edits.iter().filter_map(Edit::path);
    paths.any(|path| {
        other
            .edits
            .iter()
            .filter_map(Edit::path)
            .any(|second| overlap(touched(path), touched(second)))
    })
}

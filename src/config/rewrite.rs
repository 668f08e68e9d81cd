//! From a change of the target back to the text of its config.

use serde_json::{Value as Json, json};
use similar::{Algorithm, DiffTag};

use super::{Entry, Fate, Setting, facts::ConfigFacts, layout, syntax};
use crate::{
    base::secrets::{is_harmless, is_secret},
    clients::{Dialect, EntryKind, Field, Profile},
    mcp::HttpTransport,
    target::{
        Change, Endpoint, RemoteChange, Target,
        config_change::{ConfigChange, Edit, KeyPath},
        is_credential_header,
    },
};

/// The command through which a client that starts only commands reaches a URL.
pub(crate) const BRIDGE: [&str; 3] = ["npx", "-y", "mcp-remote"];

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
    #[error("the file belongs to a package, and is its author's to change")]
    Packaged,
}

/// The edits after which the client does what the trial of `change` did.
pub(crate) fn edits(
    facts: &ConfigFacts,
    target: &Target,
    change: &Change,
) -> Result<ConfigChange, Unwritable> {
    if facts.file.origin.package.is_some() {
        return Err(Unwritable::Packaged);
    }
    let edits = translate(facts, change)?;
    let (after, written) = edits.reread(facts, target).ok_or(Unwritable::Layout)?;
    let transfer = edits.transfer.as_deref();
    let is_exposed = transfer.is_some_and(|it| facts.is_exposed_by(it));
    if is_exposed || writes_secret(target, facts, &after, change) {
        return Err(Unwritable::Secret);
    }
    let mut tried = target.clone();
    change.apply(&mut tried);
    if matches!(change, Change::Config(_)) || is_as_tried(&written.endpoint, &tried.endpoint) {
        Ok(edits)
    } else {
        Err(Unwritable::Differs)
    }
}

/// Whether the client would start or contact `written` as the trial did `tried`.
fn is_as_tried(written: &Endpoint, tried: &Endpoint) -> bool {
    match (written, tried) {
        (Endpoint::Command(written), Endpoint::Command(tried)) => {
            written.words().eq(tried.words())
                && written.env == tried.env
                && written.cwd == tried.cwd
        }
        (Endpoint::Url(written), Endpoint::Url(tried)) => {
            let has_headers = tried
                .headers
                .iter()
                .all(|header| written.headers.contains(header));
            let has_transport = written.transport.is_none() || written.transport == tried.transport;
            written.url == tried.url && has_headers && has_transport
        }
        _ => false,
    }
}

/// `change` as edits of the config, not yet tested for whether they have that effect.
pub(crate) fn translate(facts: &ConfigFacts, change: &Change) -> Result<ConfigChange, Unwritable> {
    match change {
        Change::Config(change) => Ok(change.clone()),
        Change::Script(fix) => Ok(ConfigChange {
            scripts: vec![fix.clone()],
            ..ConfigChange::new(Vec::new())
        }),
        Change::Remote(RemoteChange::Header { name, value })
            if is_credential_header(name, value) =>
        {
            Err(Unwritable::Secret)
        }
        _ => entry_edits(facts, change)
            .map(ConfigChange::new)
            .ok_or(Unwritable::NoField),
    }
}

fn entry_edits(facts: &ConfigFacts, change: &Change) -> Option<Vec<Edit>> {
    let entry = facts.entry.as_ref()?;
    let dialect = facts.file.origin.dialect;
    match change {
        Change::SetEnv(pairs) => pairs
            .iter()
            .map(|(name, value)| entry.set_variable(name, value, dialect))
            .collect(),
        Change::InheritEnv(names) => {
            if let Some(edits) = entry.forward(names, dialect) {
                return Some(edits);
            }
            names
                .iter()
                .map(|name| entry.set_variable(name, &dialect.variables.reference(name)?, dialect))
                .collect()
        }
        Change::Command { program, args } => {
            let words = [std::slice::from_ref(program), args].concat();
            entry.set_words(&words, |setting| &setting.value, dialect)
        }
        Change::Cwd(folder) => {
            let path = entry.path_of(Field::Cwd, dialect)?;
            Some(vec![Edit::Set(path, folder.to_str()?.into())])
        }
        Change::Remote(change) => Some(vec![remote_edit(entry, change, dialect)?]),
        Change::Config(_) | Change::Script(_) => None,
    }
}

fn remote_edit(entry: &Entry, change: &RemoteChange, dialect: &Dialect) -> Option<Edit> {
    match change {
        RemoteChange::Url(url) => {
            let old = entry.url()?;
            let path = entry.path_of(old.field, dialect)?;
            Some(Edit::Set(path, with_placeholders(url.as_str(), old).into()))
        }
        RemoteChange::Header { name, value } => {
            let mut headers = entry.settings_of(Field::Headers);
            if let Some(old) = headers.find(|header| header.name.eq_ignore_ascii_case(name)) {
                return Some(Edit::Set(
                    old.path.clone(),
                    with_placeholders(value, old).into(),
                ));
            }
            let path = entry.path_of(Field::Headers, dialect)?.key(name);
            Some(Edit::Set(path, value.as_str().into()))
        }
        RemoteChange::Transport(transport) if dialect.streamable_field().is_some() => {
            let field = match transport {
                HttpTransport::Streamable => Field::StreamableUrl,
                HttpTransport::OldSse => Field::Url,
            };
            let name = dialect.name_of(field)?;
            Some(Edit::Rename(entry.url()?.path.clone(), name.into()))
        }
        RemoteChange::Transport(transport) => {
            let name = dialect.type_for(EntryKind::Http(Some(*transport)))?;
            Some(Edit::Set(entry.path_of(Field::Type, dialect)?, name.into()))
        }
        RemoteChange::DirectLoopback => None,
    }
}

/// `value` with the placeholders of `old` put back where their values appear.
fn with_placeholders(value: &str, old: &Setting) -> String {
    let mut value = value.to_owned();
    for used in &old.uses {
        if let Fate::Expanded(text) = &used.fate
            && !text.is_empty()
            && let Some(placeholder) = old.written.get(used.placeholder.span.clone())
        {
            value = value.replacen(text, placeholder, 1);
        }
    }
    value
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
    let old = old.member.node.to_json().to_string();
    let new = new.member.node.to_json().to_string();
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
        let command = self.setting(Field::Command)?;
        let (program, args) = words.split_first()?;
        let mut edits = Vec::new();
        if compared(command) != program {
            edits.push(Edit::Set(
                command.path.clone(),
                with_placeholders(program, command).into(),
            ));
        }
        let has_list = self
            .given(Field::Args)
            .is_some_and(|given| given.member.node.is_list());
        if let Some(line) = self.given(Field::CommandLine) {
            edits.extend(self.set_args(args, &line.path, self.tap.len() + 1, compared));
        } else if args.is_empty() || has_list {
            let list = self.path_of(Field::Args, dialect)?;
            edits.extend(self.set_args(args, &list, self.tap.len(), compared));
        } else {
            edits.push(Edit::Set(self.path_of(Field::Args, dialect)?, args.into()));
        }
        Some(edits)
    }

    /// The edits that make `args` the items of `list` from the index `first` on.
    fn set_args(
        &self,
        args: &[String],
        list: &KeyPath,
        first: usize,
        compared: fn(&Setting) -> &String,
    ) -> Vec<Edit> {
        let old: Vec<_> = self.settings_of(Field::Args).collect();
        let old_words: Vec<_> = old
            .iter()
            .map(|setting| compared(setting).clone())
            .collect();
        let operations = similar::capture_diff_slices(Algorithm::Myers, &old_words, args);
        let mut edits = Vec::new();
        // From the end, so that each edit leaves the indices of the next as they were.
        for operation in operations.iter().rev() {
            let (tag, removed, added) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                continue;
            }
            let Some(added) = args.get(added) else {
                continue;
            };
            let start = first + removed.start;
            for offset in (added.len()..removed.len()).rev() {
                edits.push(Edit::Remove(list.index(start + offset)));
            }
            for (offset, word) in added.iter().enumerate() {
                let path = list.index(start + offset);
                let same = old.iter().find(|setting| compared(setting) == word);
                let replaced = old
                    .get(removed.start + offset)
                    .filter(|_| offset < removed.len());
                let spelling = match (same, replaced) {
                    (Some(same), _) => same.written.clone(),
                    (None, Some(old)) if *compared(old) != old.written => {
                        with_placeholders(word, old)
                    }
                    (None, _) => word.clone(),
                };
                if offset < removed.len() {
                    edits.push(Edit::Set(path, spelling.into()));
                } else {
                    edits.push(Edit::Insert(path, spelling.into()));
                }
            }
        }
        edits
    }

    fn set_variable(&self, name: &str, value: &str, dialect: &Dialect) -> Option<Edit> {
        let path = self.path_of(Field::Env, dialect)?.key(name);
        Some(Edit::Set(path, value.into()))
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
                .all(|setting| setting.name != **name)
        });
        let indices = list.member.node.items().len()..;
        let edits = indices
            .zip(new)
            .map(|(index, name)| Edit::Insert(path.index(index), name.as_str().into()));
        Some(edits.collect())
    }
}

/// A config with just this server's entry, its command or URL changed by `change`.
pub(crate) fn entry(
    facts: &ConfigFacts,
    target: &Target,
    change: impl FnOnce(WrittenAddress) -> WrittenAddress,
) -> Option<String> {
    let entry = facts.entry.as_ref()?;
    let dialect = facts.file.origin.dialect;
    let words = entry
        .settings_of(Field::Command)
        .chain(entry.settings_of(Field::Args));
    let old = match entry.url() {
        Some(url) if target.launch().is_none() => WrittenAddress::Url(url.written.clone()),
        _ => WrittenAddress::Command(words.map(|setting| setting.written.clone()).collect()),
    };
    let edits = match change(old) {
        WrittenAddress::Command(words) => {
            entry.set_words(&words, |setting| &setting.written, dialect)?
        }
        WrittenAddress::Url(url) => vec![Edit::Set(entry.url()?.path.clone(), url.into())],
    };
    let text = ConfigChange::new(edits).edited_for(facts)?;
    let root = syntax::parse(&text, dialect.syntax).ok()?;
    let edited = root.at(&entry.path.0)?.to_json();
    Some(layout::document(dialect, entry.name(), &edited))
}

/// A config for `client` with one server in it.
pub(crate) fn new_entry(client: &Profile, name: &str, written: &WrittenAddress) -> String {
    let dialect = &client.dialect;
    let (kind, values) = match written {
        WrittenAddress::Command(words) => {
            let values = vec![
                (Field::CommandLine, json!(words)),
                (Field::Command, json!(words.first())),
                (Field::Args, json!(words.get(1..))),
            ];
            (EntryKind::Stdio, values)
        }
        WrittenAddress::Url(url) if dialect.name_of(Field::Url).is_none() => {
            let bridge = BRIDGE.into_iter().chain([url.as_str()]).map(String::from);
            return new_entry(client, name, &WrittenAddress::Command(bridge.collect()));
        }
        WrittenAddress::Url(url) => {
            let field = dialect.streamable_field().unwrap_or(Field::Url);
            (EntryKind::STREAMABLE, vec![(field, json!(url))])
        }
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
    layout::document(dialect, name, &entry)
}

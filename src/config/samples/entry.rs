//! Which of an entry's values are searched, and what the others say about them.

use url::Url;

use super::{
    Sample, SampleKind, SampleUse,
    mounts::Mount,
    parts::{Part, Reader, option},
    words::Phrase,
};
use crate::{
    base::{Host, secrets::names},
    clients::Field,
    config::{ConfigFile, Entry, Fate, Setting, expand::expand, is_server, syntax::Node},
    target::{config_change::KeyPath, is_loopback},
};

/// No more of an entry's samples are looked for.
const MOST: usize = 20;
/// No more of its mounts are held against its other values.
const MOST_MOUNTS: usize = 50;
/// How the variables begin that say where a language model is, and what its key is.
const MODEL_PREFIXES: [&str; 4] = ["embedding", "llm", "ollama", "openai"];

/// A value that the server gets.
struct Given<'a> {
    setting: &'a Setting,
    /// The option whose value it is, or the variable of the `envFile`.
    name: Option<&'a str>,
    value: &'a str,
}

impl Entry {
    /// A path that exists is no sample, so they are looked for as the entry is read.
    pub(in crate::config) fn find_samples(&self, file: &ConfigFile, host: &Host) -> Vec<SampleUse> {
        let folder = self.cwd(file, host);
        let reader = Reader {
            exists: &|path| match (path.strip_prefix("~/"), &host.home) {
                (Some(rest), Some(home)) => home.join(rest).exists(),
                _ => folder.join(path).exists(),
            },
        };
        let side_settings = self.side_settings(file, host);
        let mut values = outside_containers(self.values());
        values.extend(side_settings.iter().map(|it| Given::new(it, None)));
        let found = values.iter().filter_map(|given| {
            let mut sample = given.sample(&reader)?;
            if sample.kind == SampleKind::Credential && self.is_for_local_model(given.setting) {
                sample.is_sure = false;
            }
            Some(SampleUse {
                sample,
                setting: given.setting.clone(),
                name: given.name.map(str::to_owned),
            })
        });
        found.take(MOST).collect()
    }

    pub(crate) fn has_sample_credential(&self, setting: &Setting) -> bool {
        self.samples.iter().any(|used| {
            used.setting.path == setting.path && used.sample == Sample::sure(SampleKind::Credential)
        })
    }

    fn values(&self) -> Vec<Given<'_>> {
        let mut values = Vec::new();
        let mut previous = "";
        for setting in &self.settings {
            let name = match setting.field {
                Field::Args => Some(option(previous, &setting.value)).filter(|it| !it.is_empty()),
                _ => None,
            };
            previous = &setting.value;
            values.push(Given::new(setting, name));
            if setting.field == Field::EnvFile {
                let variables = self.env_file.iter().flatten();
                values.extend(variables.map(|(name, value)| Given {
                    setting,
                    name: Some(name),
                    value,
                }));
            }
        }
        values
    }

    /// The strings that shape no launch: those of the OAuth client, and those that an editor's
    /// extension hands to the server that it starts.
    fn side_settings(&self, file: &ConfigFile, host: &Host) -> Vec<Setting> {
        let oauth = &file.origin.client.web.oauth;
        let (key, field) = if self.url().is_some() {
            let key = oauth.client_id.and_then(|path| path.split('.').next());
            (key, Field::Headers)
        } else {
            let key = Some("settings").filter(|_| !is_server(&self.member.node));
            (key, Field::Env)
        };
        let mut settings = Vec::new();
        if let Some(given) = key.and_then(|key| self.field_named(key)) {
            let member = &given.member;
            gather(field, &member.key, &given.path, &member.node, &mut settings);
        }
        for setting in &mut settings {
            (setting.value, setting.uses) = expand(&setting.written, field, None, file, host);
        }
        settings
    }

    /// A model on this machine takes any key, but the libraries that call it insist on one.
    fn is_for_local_model(&self, key: &Setting) -> bool {
        let Some((prefix, _)) = key.name.split_once('_') else {
            return false;
        };
        let is_its_address = |other: &Setting| {
            other.name.starts_with(prefix)
                && Url::parse(&other.value).is_ok_and(|url| is_loopback(&url))
        };
        names::is_any(prefix, &MODEL_PREFIXES) && self.settings_of(Field::Env).any(is_its_address)
    }
}

impl<'a> Given<'a> {
    fn new(setting: &'a Setting, name: Option<&'a str>) -> Self {
        Self {
            setting,
            name,
            value: &setting.value,
        }
    }

    fn sample(&self, reader: &Reader) -> Option<Sample> {
        let setting = self.setting;
        let own_name = match setting.field {
            Field::Env | Field::Headers | Field::BearerToken => &setting.name,
            _ if setting.names_a_variable() => &setting.written,
            _ => "",
        };
        let part = Part::new(self.name.unwrap_or(own_name), self.value);
        let mut gaps = gaps(setting).peekable();
        if gaps.peek().is_none() {
            return reader.find(part);
        }
        // A variable that was not filled in is the better explanation, but not `${YOUR_KEY}`.
        gaps.filter_map(Phrase::read)
            .any(|name| name.starts_with_your_thing())
            .then(|| Sample::sure(part.kind()))
    }
}

/// The names of the variables in `setting` that were not filled in.
fn gaps(setting: &Setting) -> impl Iterator<Item = &str> {
    let unfilled = setting.uses.iter().filter(|used| {
        used.placeholder.is_variable()
            && used.placeholder.is_deliberate
            && !matches!(used.fate, Fate::Expanded(_))
    });
    unfilled.map(|used| used.placeholder.name.as_str())
}

/// `values` without the paths that a mount makes inside a container.
fn outside_containers(mut values: Vec<Given>) -> Vec<Given> {
    let mut destinations = Vec::new();
    values.retain_mut(|given| {
        if let Some(mount) = given.name.and_then(|name| Mount::read(name, given.value)) {
            given.value = mount.source;
            destinations.push(mount.destination);
            return true;
        }
        let mut known = destinations.iter().take(MOST_MOUNTS);
        !known.any(|folder| given.value.starts_with(folder))
    });
    values
}

/// Adds each string in `node` to `settings`, under the name of the nearest key.
fn gather(field: Field, name: &str, path: &KeyPath, node: &Node, settings: &mut Vec<Setting>) {
    settings.extend(Setting::unexpanded(field, name, path.clone(), node));
    for (index, item) in node.items().iter().enumerate() {
        gather(field, name, &path.index(index), item, settings);
    }
    for member in node.effective_members() {
        let path = path.key(&member.key);
        gather(field, &member.key, &path, &member.node, settings);
    }
}

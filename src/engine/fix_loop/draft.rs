//! The proven fixes, made in memory.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{FileChange, memory::EntryId};
use crate::{
    base::{ShellCommand, files},
    config::{
        ConfigFile,
        facts::ConfigFacts,
        rewrite::Unwritable,
        syntax::{self, Shelf},
    },
    diagnosis::Diagnosis,
    policy::Permissions,
    rules::{Finding, Investigation, View},
    target::{
        Endpoint,
        config_change::{ConfigChange, Edit, KeyPath, PathStep},
        script_fix::ScriptFix,
    },
};

/// The text that each of these configs would have.
pub(crate) type Drafts = Vec<(PathBuf, Arc<str>)>;

#[derive(Default)]
pub(crate) struct Draft {
    /// Those of one server stand together, in the order in which they were made.
    pub fixes: Vec<ProvenFix>,
    /// As of the last round.
    pub(super) left: Vec<LeftFix>,
    /// Whether any server had a root cause in the last round.
    pub(super) has_fault: bool,
    /// The entries that the last round has moved to another file, and what each was permitted.
    pub(super) arrivals: Vec<(EntryId, Permissions)>,
    configs: Vec<DraftConfig>,
    scripts: Vec<(EntryId, ScriptFix)>,
}

struct DraftConfig {
    /// As it is on the disk.
    file: Arc<ConfigFile>,
    /// Without what is on the `shelf`.
    text: Arc<str>,
    shelf: Shelf,
    is_edited: bool,
    /// What this round has edited. A fix that was proven without that edit waits for the next.
    touched: Vec<KeyPath>,
}

/// A fault of one server, and the fix that a trial proved.
#[derive(Clone, Debug)]
pub(crate) struct ProvenFix {
    pub server: String,
    pub client: &'static str,
    pub code: &'static str,
    pub message: String,
    pub summary: String,
    /// Those that `summary` quotes.
    pub commands: Vec<ShellCommand>,
    config: PathBuf,
    change: ConfigChange,
}

/// A proven fix that is left to the user.
#[derive(Clone, Debug)]
pub(crate) struct LeftFix {
    pub fix: ProvenFix,
    pub reason: Unwritable,
}

impl Draft {
    /// Makes one `wanted` fix of each entry, and returns whether there was any.
    pub(super) fn add_round(
        &mut self,
        checked: &[Investigation],
        wanted: impl Fn(&ProvenFix) -> bool,
    ) -> bool {
        self.left.clear();
        self.has_fault = false;
        for config in &mut self.configs {
            config.touched.clear();
        }
        let mut has_grown = false;
        for investigation in checked {
            self.shelve_bulk(investigation);
            let mut fixes = self.proven_fixes(investigation).into_iter();
            has_grown |= fixes.any(|fix| wanted(&fix) && self.make(fix, investigation));
        }
        has_grown
    }

    /// The fixes that can be written, the root cause's first. It notes the others.
    fn proven_fixes(&mut self, investigation: &Investigation) -> Vec<ProvenFix> {
        let view = View::new(investigation);
        let diagnosis = Diagnosis::of(&view);
        self.has_fault |= diagnosis.root_cause().is_some();
        let mut fixes = Vec::new();
        for finding in &diagnosis.findings {
            match ProvenFix::of(finding, &view) {
                Some(Ok(fix)) => fixes.push(fix),
                Some(Err(left)) => self.left.push(left),
                None => {}
            }
        }
        fixes
    }

    /// Returns whether it changed anything for this entry.
    fn make(&mut self, fix: ProvenFix, investigation: &Investigation) -> bool {
        let Some(facts) = &investigation.config else {
            return false;
        };
        let is_new = !self.has(&fix);
        let edits_config = !fix.change.edits.is_empty();
        if edits_config && !(is_new && self.edit(facts, &fix.change)) {
            return false;
        }
        let id = EntryId::of(investigation);
        if let Some(transfer) = &fix.change.transfer {
            let moved = id.clone().moved_to(transfer.file.clone());
            self.arrivals
                .push((moved, investigation.options.allow.clone()));
        }
        let scripts = fix.change.scripts.iter();
        self.scripts
            .extend(scripts.map(|script| (id.clone(), script.clone())));
        if is_new {
            let is_own = |it: &ProvenFix| it.client == fix.client && it.server == fix.server;
            let last = self.fixes.iter().rposition(is_own);
            self.fixes
                .insert(last.map_or(self.fixes.len(), |at| at + 1), fix);
        }
        true
    }

    /// An entry leaves its file only if the other takes it.
    fn edit(&mut self, facts: &ConfigFacts, change: &ConfigChange) -> bool {
        let Some(text) = self.config_for(&facts.file).edited(change) else {
            return false;
        };
        if let Some(transfer) = &change.transfer {
            let arrival = ConfigChange::new(vec![transfer.edit()]);
            let Some(destination) = facts.destination().map(|file| self.config_for(file)) else {
                return false;
            };
            let Some(text) = destination.edited(&arrival) else {
                return false;
            };
            destination.accept(&arrival, text);
        }
        self.config_for(&facts.file).accept(change, text);
        true
    }

    /// Later rounds read a large file without its bulk, also if it needs no fix.
    fn shelve_bulk(&mut self, investigation: &Investigation) {
        let facts = investigation.config.iter();
        for file in facts.flat_map(|facts| facts.client_files.iter()) {
            if syntax::is_large(&file.text, file.origin.dialect.syntax) {
                self.config_for(file);
            }
        }
    }

    fn config_for(&mut self, file: &Arc<ConfigFile>) -> &mut DraftConfig {
        // Two clients can share a file through a link, and it is written once.
        let is_same = |it: &DraftConfig| files::is_same(&it.file.origin.path, &file.origin.path);
        let index = self.configs.iter().position(is_same).unwrap_or_else(|| {
            self.configs.push(DraftConfig::new(file));
            self.configs.len() - 1
        });
        &mut self.configs[index]
    }

    /// Gives each large file its bulk back, after the last round.
    pub(super) fn complete(&mut self) {
        self.configs.retain(|config| config.is_edited);
        for config in &mut self.configs {
            let pieces =
                std::mem::take(&mut config.shelf).put_back(&config.file.text, &config.text);
            config.text = pieces.map_or_else(|| config.file.text.clone(), |it| it.concat().into());
        }
    }

    pub(super) fn has(&self, fix: &ProvenFix) -> bool {
        self.fixes.iter().any(|made| made.is_same(fix))
    }

    pub(super) fn texts(&self) -> Drafts {
        let texts = self.configs.iter();
        texts
            .map(|it| (it.file.origin.path.clone(), it.text.clone()))
            .collect()
    }

    /// Has each of `servers` started as if its script were fixed.
    pub(super) fn assume_scripts(&self, servers: &mut [Investigation]) {
        for server in servers {
            let id = EntryId::of(server);
            let mut target = server.target.clone();
            let own = self.scripts.iter().filter(|(entry, _)| *entry == id);
            if let Endpoint::Command(launch) = &mut target.endpoint {
                launch.script_fixes = own.map(|(_, fix)| fix.clone()).collect();
            }
            // The texts have been read, and a check may be kept for longer than they are needed.
            target.host.drafts.clear();
            server.evidence = server.unstarted_for(target);
        }
    }

    /// Each file that would change. One that gives up a server comes after the one that gets it.
    pub(crate) fn files(&self) -> Vec<FileChange<'_>> {
        let configs = self
            .configs
            .iter()
            .filter(|it| it.text != it.file.text || it.file.is_utf16());
        let mut changes: Vec<_> = configs
            .map(|DraftConfig { file, text, .. }| FileChange::Config { file, text })
            .collect();
        let mut scripts: Vec<&ScriptFix> = self.scripts.iter().map(|(_, fix)| fix).collect();
        scripts.sort_by_key(|fix| (&fix.path, fix.edit));
        scripts.dedup();
        for fixes in scripts.chunk_by(|one, other| one.path == other.path) {
            changes.push(FileChange::Script {
                path: &fixes[0].path,
                edits: fixes.iter().map(|fix| fix.edit).collect(),
            });
        }
        changes.sort_by_key(|change| self.destination_of(change).is_some());
        changes
    }

    /// For each server that changes its file, the old one and the new one.
    pub(super) fn moves(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let fixes = self.fixes.iter();
        fixes.filter_map(|fix| Some((&*fix.config, &*fix.change.transfer.as_ref()?.file)))
    }

    /// Where the servers go that `file` gives up.
    pub(super) fn destination_of(&self, file: &FileChange) -> Option<&Path> {
        let mut fixes = self.fixes.iter().filter(|fix| fix.config == file.path());
        fixes.find_map(|fix| Some(fix.change.transfer.as_ref()?.file.as_path()))
    }

    /// The clients whose entries a change of `file` fixes.
    pub(super) fn clients_of(&self, file: &FileChange) -> Vec<&'static str> {
        let fixes = self.fixes.iter().filter(|fix| {
            let mut scripts = fix.change.scripts.iter();
            let mut transfer = fix.change.transfer.iter();
            fix.config == file.path()
                || transfer.any(|it| it.file == file.path())
                || scripts.any(|script| script.path == file.path())
        });
        fixes.map(|fix| fix.client).collect()
    }
}

impl DraftConfig {
    fn new(file: &Arc<ConfigFile>) -> Self {
        let (shelf, text) = match Shelf::take_from(&file.text, file.origin.dialect.syntax) {
            Some((shelf, rest)) => (shelf, rest.into()),
            None => (Shelf::default(), file.text.clone()),
        };
        Self {
            file: file.clone(),
            text,
            shelf,
            is_edited: false,
            touched: Vec::new(),
        }
    }

    /// The text after `change`, if that can be made in this round and changes something.
    fn edited(&self, change: &ConfigChange) -> Option<String> {
        let overlaps = |one: KeyPath| {
            let mut earlier = self.touched.iter();
            earlier.any(|other| one.0.starts_with(&other.0) || other.0.starts_with(&one.0))
        };
        if change.edits.iter().flat_map(touched_by).any(overlaps) {
            return None;
        }
        let text = change.edited(&self.text, &self.file)?;
        self.shelf.put_back(&self.file.text, &text)?;
        (text != *self.text || change.edits.contains(&Edit::Reencode)).then_some(text)
    }

    fn accept(&mut self, change: &ConfigChange, text: String) {
        self.text = text.into();
        self.is_edited = true;
        self.touched
            .extend(change.edits.iter().flat_map(touched_by));
    }
}

/// An edit of one item touches the whole list.
fn touched_by(edit: &Edit) -> impl Iterator<Item = KeyPath> {
    let paths = edit.path().cloned().into_iter().chain(edit.destination());
    paths.map(|path| {
        let keys = path.0.into_iter();
        KeyPath(
            keys.take_while(|step| matches!(step, PathStep::Key(_)))
                .collect(),
        )
    })
}

impl ProvenFix {
    fn of(finding: &Finding, view: &View) -> Option<Result<Self, LeftFix>> {
        let fix = finding.fix.as_ref().filter(|fix| fix.proven)?;
        let origin = &view.config.as_ref()?.file.origin;
        let with = |change| Self {
            server: view.target.name.clone(),
            client: origin.client.name,
            code: finding.rule.code,
            message: finding.message.clone(),
            summary: fix.summary.clone(),
            commands: fix.commands.clone(),
            config: origin.path.clone(),
            change,
        };
        match view.trial(fix.change.as_ref()?)?.config_edit.clone() {
            Ok(change) if fix.is_automatic => Some(Ok(with(change))),
            Ok(_) => None,
            Err(reason) => Some(Err(LeftFix {
                fix: with(ConfigChange::new(Vec::new())),
                reason,
            })),
        }
    }

    /// Whether the two make the same change, for whichever server.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (&self.change, &other.change);
        own.edits == others.edits
            && own.scripts == others.scripts
            && (own.edits.is_empty() || self.config == other.config)
    }
}

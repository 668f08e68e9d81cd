//! Gemini CLI's extensions.

use std::path::{Path, PathBuf};

use super::{Store, subfolders};
use crate::{
    base::Location,
    clients::Syntax,
    config::{
        filters::fits,
        packages::{
            document::{Document, items_of, text_of},
            folder_name, path_text,
            plugin::Install,
        },
    },
};

pub(super) fn installs(store: &Store) -> Vec<Install> {
    let enablement = store.path.join("extension-enablement.json");
    let enablement = Document::open_settings(&enablement, Syntax::Json);
    let here = path_text(&store.reader.host.cwd).replace('\\', "/");
    let here = format!("/{}/", here.trim_matches('/'));
    let install = |folder: PathBuf| {
        let name = folder_name(&folder);
        let mut package = store.package(&name, &linked(&folder).unwrap_or(folder.clone()));
        package.obstacle = enablement.as_ref().err().cloned();
        if let Ok(Some(enablement)) = &enablement {
            package.switch = off_switch(enablement, &name, &here);
            package.sources.push(enablement.path.clone());
        }
        Install {
            package,
            variables: Some(folder.join(".env")),
            ..Install::default()
        }
    };
    subfolders(store.path).into_iter().map(install).collect()
}

/// The folder that `gemini extensions link` made this one stand for.
fn linked(folder: &Path) -> Option<PathBuf> {
    let record = Document::open(&folder.join(".gemini-extension-install.json"), Syntax::Json)?;
    let source = text_of(&record.root, "source")?;
    (text_of(&record.root, "type") == Some("link")).then(|| source.into())
}

/// Each rule is a pattern of folders, with a `!` if it switches off. The last that fits counts.
fn off_switch(enablement: &Document, name: &str, here: &str) -> Option<Location> {
    let rules = items_of(enablement.root.get(name)?, "overrides").iter();
    let mut rules = rules.filter_map(|rule| Some((rule, rule.text()?)));
    let (rule, text) = rules.rfind(|(_, text)| fits(text.trim_start_matches('!'), here))?;
    text.starts_with('!').then(|| enablement.at(&rule.span))
}

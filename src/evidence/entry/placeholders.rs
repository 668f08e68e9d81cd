//! Placeholders that reach the server unfilled.

use super::LiveEntry;
use crate::{
    base::programs::{self, ProgramKind},
    clients::{Field, PlaceholderForm},
    config::{Fate, Setting, Use},
    target::is_credential_header,
};

/// No more of an entry's placeholders are looked at.
const MOST_PLACEHOLDERS: usize = 100;

/// One placeholder, and the string that it is in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unfilled<'a> {
    pub setting: &'a Setting,
    pub used: &'a Use,
}

impl<'a> Unfilled<'a> {
    /// The placeholder as it was written.
    pub(crate) fn text(self) -> &'a str {
        self.setting
            .written
            .get(self.used.placeholder.span.clone())
            .unwrap_or_default()
    }

    /// Whether the server gets the placeholder's own characters.
    pub(crate) fn is_kept(self) -> bool {
        self.setting.value.contains(self.text())
    }

    /// Whether the client fills in all of it but its first character, a `$`.
    pub(crate) fn keeps_its_dollar(self) -> bool {
        let span = &self.used.placeholder.span;
        let mut others = self.setting.uses.iter();
        others.any(|other| other.placeholder.span == (span.start + 1..span.end))
    }

    /// Whether it is part of what to start or contact.
    pub(crate) fn is_essential(self) -> bool {
        matches!(self.setting.field, Field::Command | Field::Cwd | Field::Url)
    }
}

impl<'a> LiveEntry<'a> {
    /// The placeholders that the client does not expand, the surest fault first.
    pub(crate) fn unexpanded(self) -> Vec<Unfilled<'a>> {
        self.unfilled(&[Fate::Ignored])
    }

    /// The placeholders for which the client has no value, the surest fault first.
    pub(crate) fn unset(self) -> Vec<Unfilled<'a>> {
        self.unfilled(&[
            Fate::Unset,
            Fate::Withheld,
            Fate::Hidden,
            Fate::Undeclared,
            Fate::NoProject,
        ])
    }

    /// The placeholders whose values only the client has.
    pub(crate) fn known_to_client_only(self) -> Vec<Unfilled<'a>> {
        self.unfilled(&[Fate::Unknown])
    }

    /// Whether the server cannot work with the first of `unfilled`, so that there is no need to
    /// try.
    pub(crate) fn is_defeated_by(self, unfilled: &[Unfilled]) -> bool {
        let Some(&first) = unfilled.first() else {
            return false;
        };
        // An address with a gap in it leaves nothing to contact, whatever is known of the client.
        let is_address = matches!(first.setting.field, Field::Url | Field::StreamableUrl);
        self.is_surely_fatal(first)
            || (is_address && url::Url::parse(&first.setting.value).is_err())
    }

    /// Whether an argument is a script, or is handed to a shell, which does its own dividing and
    /// expanding.
    pub(crate) fn is_for_a_shell(self, arg: &Setting) -> bool {
        const SHELL_WORDS: [&str; 11] = [
            "-c",
            "-lc",
            "-ic",
            "-lic",
            "-command",
            "--command",
            "--eval",
            "--run",
            "cmd",
            "ssh",
            "wsl",
        ];
        let words = self
            .entry
            .settings_of(Field::Command)
            .chain(self.entry.settings_of(Field::Args));
        let mut follows_runtime = false;
        words.take_while(|word| word.path != arg.path).any(|word| {
            let file_name = word.value.rsplit(['/', '\\']).next().unwrap_or_default();
            let name = file_name.to_ascii_lowercase();
            let name = name.trim_end_matches(".exe");
            // Only straight after `node` is `-e` a script. After `docker` it is a variable.
            let is_script = follows_runtime && name == "-e";
            follows_runtime = matches!(programs::kind(name), Some(ProgramKind::Runtime(_)));
            is_script || SHELL_WORDS.contains(&name)
        })
    }

    /// Whether the setting has a part in this check.
    pub(crate) fn reaches_server(self, setting: &Setting) -> bool {
        let is_unused =
            self.target.remote().is_some() && matches!(setting.field, Field::Env | Field::Args);
        !is_unused && !self.is_overridden(setting)
    }

    fn unfilled(self, fates: &[Fate]) -> Vec<Unfilled<'a>> {
        let uses = self
            .entry
            .uses()
            .filter(|(_, used)| fates.contains(&used.fate))
            .take(MOST_PLACEHOLDERS);
        let mut unfilled: Vec<_> = uses
            .map(|(setting, used)| Unfilled { setting, used })
            .collect();
        unfilled.retain(|&each| self.matters(each));
        unfilled.sort_by_key(|&each| !self.is_surely_fatal(each));
        unfilled
    }

    fn matters(self, unfilled: Unfilled) -> bool {
        if !self.reaches_server(unfilled.setting) {
            return false;
        }
        if !unfilled.is_kept() {
            return true;
        }
        unfilled.used.placeholder.is_deliberate && !self.is_expanded_later(unfilled)
    }

    /// Whether an option such as `--env` has replaced the setting.
    fn is_overridden(self, setting: &Setting) -> bool {
        let actual = match setting.field {
            Field::Env if setting.name != "PATH" => self
                .target
                .launch()
                .and_then(|launch| launch.env.get(&setting.name).map(String::as_str)),
            Field::Headers => self
                .target
                .remote()
                .and_then(|remote| remote.header(&setting.name)),
            Field::BearerVariable | Field::BearerToken => self
                .target
                .remote()
                .and_then(|remote| remote.header("Authorization")),
            _ => None,
        };
        actual.is_some_and(|actual| actual != setting.value)
    }

    fn is_expanded_later(self, unfilled: Unfilled) -> bool {
        let form = unfilled.used.placeholder.form;
        match unfilled.setting.field {
            Field::Args => {
                let is_shell_syntax = matches!(
                    form,
                    PlaceholderForm::Braced
                        | PlaceholderForm::Bare
                        | PlaceholderForm::Percent
                        | PlaceholderForm::Tilde
                        | PlaceholderForm::Foreign
                        | PlaceholderForm::Substitution
                );
                (is_shell_syntax && self.is_for_a_shell(unfilled.setting))
                    || self.is_for_a_bridge(unfilled)
            }
            Field::Url | Field::StreamableUrl | Field::Headers => form == PlaceholderForm::Tilde,
            _ => false,
        }
    }

    /// `mcp-remote` fills in the entry's own variables.
    fn is_for_a_bridge(self, unfilled: Unfilled) -> bool {
        let placeholder = &unfilled.used.placeholder;
        placeholder.form == PlaceholderForm::Braced
            && self
                .entry
                .settings_of(Field::Env)
                .any(|variable| variable.name == placeholder.name)
            && self
                .entry
                .settings
                .iter()
                .any(|word| word.value.contains("mcp-remote"))
    }

    fn is_surely_fatal(self, unfilled: Unfilled) -> bool {
        let is_lost_file = unfilled.used.placeholder.form == PlaceholderForm::File
            && unfilled.used.fate == Fate::Unset;
        match unfilled.setting.field {
            _ if is_lost_file && self.dialect.variables.needs_files => true,
            _ if unfilled.used.fate == Fate::NoProject => true,
            Field::Command => true,
            _ if !self.dialect.variables.confirmed => false,
            Field::Url | Field::StreamableUrl | Field::Cwd | Field::BearerVariable => true,
            // A variable that is merely unset may stand for a key that the server can do without.
            Field::Env | Field::Headers => {
                matches!(
                    unfilled.used.fate,
                    Fate::Ignored | Fate::Hidden | Fate::Undeclared
                ) && is_credential(&unfilled.setting.name)
                    && unfilled.used.placeholder.form != PlaceholderForm::Tilde
            }
            _ => false,
        }
    }
}

/// Whether a variable or a header of this name would hold a credential.
pub(crate) fn is_credential(name: &str) -> bool {
    is_credential_header(name, &"a1B2".repeat(3))
}

//! A stdio server's command line and surroundings.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::script_fix::{ScriptEdit, ScriptFix};
use crate::base::{
    Env,
    programs::{self, Trait},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Launch {
    pub program: String,
    pub args: Vec<String>,
    /// The child's whole environment. Nothing else is inherited.
    pub env: Env,
    /// The variables in `env` that were set for this server in particular.
    pub declared: BTreeSet<String>,
    /// An absolute path.
    pub cwd: PathBuf,
    /// What to take as done to the program's file, although it is not on the disk.
    pub script_fixes: Vec<ScriptFix>,
    /// The words of a tap that the entry has in front of the program, with the `--`.
    pub tap: Vec<String>,
}

impl Launch {
    /// The variable with which a check tells a tap to relay and not to record.
    pub(crate) const UNRECORDED: &str = "MCPTRIAGE_NO_RECORDING";

    /// Whether this starts `mcptriage tap`.
    pub(crate) fn is_tap(&self) -> bool {
        programs::is_this_program(&self.program_name())
            && self.args.first().is_some_and(|arg| arg == "tap")
    }

    /// The program and its arguments.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.program.as_str()).chain(self.args.iter().map(String::as_str))
    }

    /// All that the client starts.
    pub(crate) fn words_with_tap(&self) -> impl Iterator<Item = &str> {
        self.tap.iter().map(String::as_str).chain(self.words())
    }

    /// Makes its tap the program, if it has one.
    pub(crate) fn through_tap(mut self) -> Self {
        let mut tap = std::mem::take(&mut self.tap).into_iter();
        if let Some(program) = tap.next() {
            let server = std::mem::replace(&mut self.program, program);
            self.args.splice(0..0, tap.chain([server]));
        }
        self
    }

    /// The program without its folder or Windows extension, in lower case: `npx` for
    /// `C:\node\NPX.cmd`.
    pub(crate) fn program_name(&self) -> String {
        let name = self
            .program
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        [".exe", ".cmd", ".bat"]
            .iter()
            .find_map(|ending| name.strip_suffix(ending))
            .unwrap_or(&name)
            .to_owned()
    }

    /// A name for the server: the script or package that a runtime is given, or else the program.
    pub(crate) fn short_name(&self) -> String {
        let program = self.program_name();
        if !programs::has(&program, Trait::NamesServer) {
            return program;
        }
        match self.first_operand().and_then(name_in) {
            Some(name) => name.to_owned(),
            None => program,
        }
    }

    pub(crate) fn declare(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
        self.declared.insert(name.to_owned());
    }

    pub(crate) fn fixes_of(&self, path: &Path) -> impl Iterator<Item = ScriptEdit> {
        let own = self.script_fixes.iter().filter(move |fix| fix.path == path);
        own.map(|fix| fix.edit)
    }

    /// The `content` of the file at `path`, as its fixes would leave it.
    pub(crate) fn as_fixed(&self, path: &Path, content: Vec<u8>) -> Vec<u8> {
        self.fixes_of(path)
            .fold(content, |content, edit| edit.apply(content))
    }

    /// The first argument that is no option, no option's value and no subcommand.
    fn first_operand(&self) -> Option<&str> {
        const VERBS: [&str; 5] = ["run", "tool", "dlx", "x", "exec"];
        for (before, word) in self.words().zip(&self.args) {
            // A word after a long option is that option's value, and may be a secret.
            let is_value = before.starts_with("--") && before != "--yes";
            if !is_value && !word.starts_with('-') && !VERBS.contains(&word.as_str()) {
                return Some(word);
            }
        }
        None
    }
}

/// `notes` in `dist/notes.js` or `@acme/notes@1`, if it is a plain word.
fn name_in(operand: &str) -> Option<&str> {
    let file = operand.rsplit(['/', '\\']).next()?;
    let name = file.split(['.', '@', '=']).next()?;
    if name.is_empty()
        || !name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
    {
        return None;
    }
    Some(name)
}

//! A stdio server's command line and surroundings.

use std::{collections::BTreeSet, path::PathBuf};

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
}

impl Launch {
    /// The program and its arguments.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.program.as_str()).chain(self.args.iter().map(String::as_str))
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
        const VERBS: [&str; 5] = ["run", "tool", "dlx", "x", "exec"];
        let program = self.program_name();
        if !programs::has(&program, Trait::NamesServer) {
            return program;
        }
        // A word after a long option is that option's value, and may be a secret.
        let operands = self
            .words()
            .zip(&self.args)
            .filter(|(before, _)| !before.starts_with("--") || *before == "--yes");
        let mut operands = operands
            .map(|(_, word)| word)
            .filter(|word| !word.starts_with('-') && !VERBS.contains(&word.as_str()));
        let file = operands
            .next()
            .and_then(|word| word.rsplit(['/', '\\']).next());
        let name = file.and_then(|file| file.split(['.', '@', '=']).next());
        let is_name = |name: &&str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        name.filter(is_name).map_or(program, str::to_owned)
    }

    pub(crate) fn declare(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
        self.declared.insert(name.to_owned());
    }
}

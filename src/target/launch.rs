//! A stdio server's command line and surroundings.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

pub type Env = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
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
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.program.as_str()).chain(self.args.iter().map(String::as_str))
    }

    /// The program without its folder or Windows extension, in lower case: `npx` for `C:\node\NPX.cmd`.
    pub fn program_name(&self) -> String {
        let name = self.program.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).to_owned()
    }

    pub fn declare(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
        self.declared.insert(name.to_owned());
    }
}

//! How a client decides whether the user trusts the folder that it runs in.

use super::Place;

#[derive(Debug)]
pub(crate) struct FolderTrust {
    /// The file that lists the folders: the first of these that has a path.
    pub list: &'static [Place],
    /// The key of that list, if it is not the whole file.
    pub key: Option<&'static str>,
    /// The key of a folder's level, if the folder's value is not the level itself.
    pub level_key: Option<&'static str>,
    pub levels: &'static [(&'static str, TrustLevel)],
    /// Whether a level holds for every folder below. If not, it holds for a folder and for the
    /// repository whose root that is.
    pub covers_subfolders: bool,
    /// Variables that decide in place of the list, each with its value and whether that trusts.
    pub variables: &'static [(&'static str, &'static str, bool)],
    /// The path of the user's setting which, when false, trusts every folder.
    pub setting: &'static [&'static str],
    /// Whether an untrusted folder costs the user's own servers too, and not only the project's.
    pub withholds_all: bool,
    /// How to trust a folder. `{folder}` stands for it, and `{list}` for the file.
    pub advice: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TrustLevel {
    Trusted,
    /// The folder above the one that is listed is trusted.
    ParentTrusted,
    Refused,
}

/// Where a client notes which of a project's servers the user has agreed to.
#[derive(Debug)]
pub(crate) struct Approval {
    /// The setting that lists them.
    pub list: &'static str,
    /// The setting that approves them all.
    pub all: &'static str,
}

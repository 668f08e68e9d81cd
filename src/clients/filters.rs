//! The settings with which a client keeps servers from loading, or their tools from the model.

#[derive(Debug)]
pub(crate) struct Filters {
    /// They count in those of the client's files that have this in their name.
    pub in_files: &'static str,
    pub servers: &'static [ServerFilter],
    pub tools: &'static [ToolFilter],
}

#[derive(Debug)]
pub(crate) struct ServerFilter {
    pub path: &'static [&'static str],
    pub kind: ServerFilterKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ServerFilterKind {
    /// Lists of names. A server must be on that of each file, unless they have no name in common.
    AllowNames,
    /// Lists of names, with `*` and `?`. A server must fit one in any file.
    AllowPatterns,
    DenyPatterns,
    /// Lists of matchers. A server must meet one in any file.
    Allow(Matchers),
    Deny(Matchers),
    /// This value switches all servers off.
    Off(&'static str),
}

/// The keys of the objects that pick servers. Once an allow list has a command, or a URL, a name is
/// no longer enough for a server of that kind.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matchers {
    pub name: &'static str,
    /// The program and all of its arguments.
    pub command: &'static str,
    /// It may have `*` in it.
    pub url: &'static str,
}

#[derive(Debug)]
pub(crate) struct ToolFilter {
    pub place: FilterPlace,
    pub kind: ToolFilterKind,
    /// The items that stand for a tool, with `{server}` and `{tool}` for the names. The first
    /// is the usual one.
    pub spellings: &'static [&'static str],
    pub matching: Matching,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FilterPlace {
    /// A field of the server's entry.
    Field(&'static str),
    /// A path from the top of a file. A `*` stands for any key.
    Settings(&'static [&'static str]),
    /// A key in the front matter of each Markdown file that defines an agent.
    Agents {
        /// They are beside a config, or in the project.
        folders: &'static [&'static str],
        key: &'static str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ToolFilterKind {
    /// A list of the only tools to offer. That of the file with the highest precedence counts.
    Include,
    /// The same, but an empty list offers all.
    IncludeUnlessEmpty,
    Exclude,
    /// A list of tools to which the filters after this one do not apply.
    Exempt,
    /// Patterns, each with `false` or `deny`, or with anything else. Of all such filters, in their
    /// order, the last pattern that fits decides.
    Switches,
    /// Switches for one of several agents. A tool that any agent gets is not hidden.
    AgentSwitches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matching {
    Exact,
    /// `name(anything)` stands for `name`.
    UpToParenthesis,
    /// A `*` stands for any text.
    Wildcards,
}

impl Filters {
    pub(super) const NONE: Self = Self {
        in_files: "",
        servers: &[],
        tools: &[],
    };

    pub(super) const DISABLED_TOOLS: Self = Self {
        tools: &[ToolFilter::field("disabledTools", ToolFilterKind::Exclude)],
        ..Self::NONE
    };
}

impl ToolFilter {
    /// A field of an entry that lists tools by their own names.
    pub(super) const fn field(name: &'static str, kind: ToolFilterKind) -> Self {
        Self {
            place: FilterPlace::Field(name),
            kind,
            spellings: &["{tool}"],
            matching: Matching::Exact,
        }
    }
}

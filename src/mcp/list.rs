//! The four things that a server can list.

#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    pub method: &'static str,
    /// The capability that offers it.
    pub capability: &'static str,
    /// The member of the result that holds the entries.
    pub member: &'static str,
    /// The member that tells one entry from another.
    pub key: &'static str,
}

impl List {
    /// Everything but tools, whose entries have rules of their own.
    pub(crate) const OTHERS: [Self; 3] = [Self::RESOURCES, Self::TEMPLATES, Self::PROMPTS];
    pub(crate) const RESOURCES: Self = Self {
        method: "resources/list",
        capability: "resources",
        member: "resources",
        key: "uri",
    };
    pub(crate) const TEMPLATES: Self = Self {
        method: "resources/templates/list",
        capability: "resources",
        member: "resourceTemplates",
        key: "uriTemplate",
    };
    pub(crate) const PROMPTS: Self = Self {
        method: "prompts/list",
        capability: "prompts",
        member: "prompts",
        key: "name",
    };
    pub(crate) const TOOLS: Self = Self {
        method: super::TOOLS_LIST,
        capability: "tools",
        member: "tools",
        key: "name",
    };

    pub(crate) fn of(method: &str) -> Option<Self> {
        Self::OTHERS
            .into_iter()
            .chain([Self::TOOLS])
            .find(|list| list.method == method)
    }
}

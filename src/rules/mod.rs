//! Pure functions from evidence to findings. Each file holds a few related rules with their logic.

/// Declares a file's rules and lists them in its `RULES`. The doc comment is the text of `explain`.
macro_rules! rules {
    ($($(#[doc = $doc:literal])+ $name:ident = $code:literal, $layer:ident, $title:literal, $source:expr;)+) => {
        $(
            $(#[doc = $doc])+
            pub static $name: $crate::rules::Rule = $crate::rules::Rule {
                code: $code,
                layer: $crate::base::Layer::$layer,
                title: $title,
                doc: concat!($($doc, "\n"),+),
                source: $source,
            };
        )+
        pub static RULES: &[&$crate::rules::Rule] = &[$(&$name),+];
    };
}

/// A page of the specification: `spec!("basic/transports/stdio")`, or `spec!("2025-11-25", "basic/lifecycle")`.
macro_rules! spec {
    ($page:literal) => {
        spec!("2026-07-28", $page)
    };
    ($revision:literal, $page:literal) => {
        concat!("https://modelcontextprotocol.io/specification/", $revision, "/", $page)
    };
}

/// The groups of the named modules, each of which has `RULES` and `check`.
macro_rules! groups {
    ($($module:ident),*) => {
        &[$($crate::rules::Group { rules: $module::RULES, check: $module::check }),*]
    };
}

pub mod auth;
pub mod baseline;
pub mod call;
pub mod client;
pub mod config;
pub mod conform;
mod finding;
mod investigation;
pub mod launch;
pub mod privacy;
pub mod protocol;
mod rule;
pub mod tools;
pub mod transport;
mod trial;
mod view;
pub mod web;

pub use finding::{Finding, Findings, Fix, Severity};
pub use investigation::Investigation;
pub use rule::Rule;
pub use trial::Trial;
pub use view::{Attempt, View};

/// The rules of one file, and the function that applies them.
pub struct Group {
    pub rules: &'static [&'static Rule],
    pub check: fn(&View, &mut Findings),
}

/// In the order in which they are applied. A catch-all rule comes after those that explain the same symptom.
static GROUPS: &[&[Group]] = &[
    config::GROUPS,
    launch::GROUPS,
    client::GROUPS,
    auth::GROUPS,
    web::GROUPS,
    transport::GROUPS,
    protocol::GROUPS,
    tools::GROUPS,
    call::GROUPS,
    baseline::GROUPS,
    privacy::GROUPS,
    conform::GROUPS,
    client::LAST,
];

/// Applies every rule. The evidence may be partial: the plan calls this between its steps.
pub fn apply(view: &View) -> Findings {
    let mut found = Findings::default();
    GROUPS.iter().copied().flatten().for_each(|group| (group.check)(view, &mut found));
    found.list.iter_mut().for_each(launch::withdraw_mangled_fix);
    found
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().copied().flatten().flat_map(|group| group.rules.iter().copied())
}

pub fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code == code)
}

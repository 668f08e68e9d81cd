//! Reports, a file for each format. They accept only text that has been masked.

pub(crate) mod brief;
mod build;
pub(crate) mod conformance;
mod conformance_text;
mod coverage;
mod edits;
mod format;
mod handover;
mod html;
pub(crate) mod inspection;
mod junit;
mod load;
mod markdown;
mod marks;
mod model;
mod next;
mod record;
mod sarif;
pub(crate) mod starter;
mod suite;
mod summary;
pub(crate) mod text;
mod totals;

pub(crate) use build::{Audience, ReportContext};
pub use format::Format;
pub(crate) use format::Warnings;
pub(crate) use marks::is_report;
pub(crate) use model::*;
pub(crate) use next::Invocation;

/// Joins the parts that are present with commas.
fn join_present<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

//! Reports, a file for each format. They accept only text that has been masked.

mod build;
pub mod conformance;
mod conformance_text;
mod format;
mod handover;
mod html;
pub mod inspection;
mod junit;
mod markdown;
mod marks;
mod model;
mod next;
mod record;
mod sarif;
mod summary;
pub mod text;

pub use build::{Audience, ReportContext};
pub use format::{Format, Warnings};
pub use marks::is_report;
pub use model::*;
pub use next::Invocation;

//! Recognises an earlier report, which a new one may replace.

use clap::ValueEnum;

use super::Format;

/// Whether `start`, the first part of a file, is that of a report in any format.
pub(crate) fn is_report(start: &str) -> bool {
    Format::value_variants()
        .iter()
        .flat_map(|format| marks(*format))
        .any(|mark| start.contains(mark))
}

/// A report in `format` has one of these near its start. The tests replace a report of each kind,
/// to keep that true.
fn marks(format: Format) -> &'static [&'static str] {
    match format {
        // One server that was reached, a table of servers, `conform`'s matrix, and a failure.
        Format::Text => &[
            "✓ transport  ",
            "  VERDICT\n",
            "\n\n  ┌ 20",
            "\nnext: mcptriage ",
        ],
        Format::Json => &[
            "\"schema_version\": 1,\n  \"mcptriage\"",
            "{\"schema_version\":1,\"brief\"",
        ],
        Format::Markdown => &["## MCP server"],
        Format::Html => &["mcptriage</title>"],
        Format::Junit => &["<testsuites name=\"mcptriage\""],
        Format::Sarif => &["/sarif-schema-"],
    }
}

//! What `--fix` would change in a config, as the user sees it.

use std::{sync::Arc, time::Duration};

use crate::{
    base::Location,
    engine::fix_loop::{FixedConfig, ProvenFix},
    redact::Redactor,
};
use similar::{ChangeTag, TextDiff};

/// The lines are compared as they are and masked afterwards, so that a change inside a hidden value
/// shows as a change.
pub(crate) fn describe(fixed_config: &FixedConfig, redactor: &Redactor) -> Vec<String> {
    let old = Lines::of(fixed_config, fixed_config.file.text.clone());
    let new = Lines::of(fixed_config, fixed_config.text.as_str().into());
    let old_lines = old.all();
    let new_lines = new.all();
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_slices(&old_lines, &new_lines);
    let mut lines: Vec<String> = fixed_config.fixes.iter().map(headline).collect();
    let path = fixed_config.path().display();
    lines.push(format!("--- {path}"));
    lines.push(format!("+++ {path}"));
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        lines.push(hunk.header().to_string());
        for change in hunk.iter_changes() {
            let line = match change.tag() {
                ChangeTag::Insert => new.masked(change.new_index(), redactor),
                ChangeTag::Delete | ChangeTag::Equal => old.masked(change.old_index(), redactor),
            };
            lines.push(format!("{}{line}", change.tag()));
        }
    }
    lines
}

pub(crate) fn headline(fix: &ProvenFix) -> String {
    let ProvenFix {
        server,
        code,
        message,
        summary,
    } = fix;
    format!("{server}: {message} [{code}]. Fix: {summary}")
}

/// One version of the config.
struct Lines {
    file: Location,
    /// Where each line starts.
    starts: Vec<usize>,
}

impl Lines {
    fn of(fixed_config: &FixedConfig, text: Arc<str>) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        Self {
            file: Location {
                file: fixed_config.path().to_owned(),
                text,
                span: 0..0,
            },
            starts,
        }
    }

    fn all(&self) -> Vec<&str> {
        self.file.text.split_inclusive('\n').collect()
    }

    fn masked(&self, index: Option<usize>, redactor: &Redactor) -> String {
        let Some(&start) = index.and_then(|index| self.starts.get(index)) else {
            return String::new();
        };
        let line = Location {
            span: start..start,
            ..self.file.clone()
        };
        redactor
            .config_line(&line)
            .iter()
            .map(|part| &**part)
            .collect()
    }
}

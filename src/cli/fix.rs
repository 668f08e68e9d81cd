//! What `--fix` shows, asks and says.

use std::io::Write;

use super::{console, diff, runtime};
use crate::{
    engine::fix_loop::{FixNotice, FixedConfig},
    redact::Redactor,
};

pub(crate) fn tell(notice: FixNotice, redactor: &Redactor) {
    let line = match notice {
        FixNotice::NothingProven => "--fix has no proven change of a config to apply".to_owned(),
        FixNotice::NotApplied(left) => format!(
            "Not applied: {} ({})",
            diff::headline(&left.fix),
            left.reason
        ),
        FixNotice::NotLoaded(reason) => {
            format!("error: the report is from before the fix, since {reason}")
        }
    };
    say(redactor, &line);
}

pub(crate) fn show(fixed_config: &FixedConfig, redactor: &Redactor) {
    say(redactor, "");
    for line in diff::describe(fixed_config, redactor) {
        say(redactor, &line);
    }
}

/// Asks whether to apply the change that was shown.
pub(crate) fn confirm(redactor: &Redactor) -> bool {
    let is_confirmed = console::is_interactive() && console::confirm("Apply this change?");
    if !is_confirmed {
        say(
            redactor,
            "Nothing was written. To apply this without being asked, add --yes",
        );
    }
    is_confirmed
}

/// Returns whether the file was written. Ctrl-C waits for the message too, since only that tells
/// where the old text is.
pub(crate) fn write(fixed_config: &FixedConfig, redactor: &Redactor) -> bool {
    runtime::uninterrupted(|| save(fixed_config, redactor))
}

fn save(fixed_config: &FixedConfig, redactor: &Redactor) -> bool {
    let saved = fixed_config.save();
    let message = match &saved {
        Ok(backup) => {
            format!(
                "Written. The old file is at {}. Restart {} to load it",
                backup.display(),
                fixed_config.client()
            )
        }
        Err(error) => format!(
            "error: {} was not fixed: {error}",
            fixed_config.path().display()
        ),
    };
    say(redactor, &message);
    saved.is_ok()
}

/// The report may be JSON on stdout, so all of this goes to stderr.
fn say(redactor: &Redactor, line: &str) {
    _ = writeln!(
        std::io::stderr(),
        "{}",
        redactor.excerpt(line, 4000).replace('\n', "\\n")
    );
}

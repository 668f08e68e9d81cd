//! The `undo` command.

use std::process::ExitCode;

use jiff::Timestamp;

use super::{CommandError, output_args, runtime};
use crate::{
    base::{Host, wording},
    config::journal::{Cause, Fate, FileOutcome, History, Run},
    redact::Redactor,
};

const NOTHING: &str = "Nothing to undo: no change by `--fix` or `tap --wrap` is on record.";

/// Put back what the last `--fix` or `tap --wrap` changed
///
/// An entry or a script that has been edited since is left as it is. Run it again to take back the
/// change before that.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Say what would be put back, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Keep the last change, so that the next `undo` takes back the one before it
    #[arg(long, conflicts_with = "dry_run")]
    skip: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    let host = Host::current();
    let history = History::open(&host).map_err(|error| format!("cannot undo: {error}"))?;
    let mut redactor = Redactor::default();
    redactor.learn_host(&host);
    // Ctrl-C waits for the message too, since only that tells which files were put back.
    runtime::uninterrupted(|| {
        let mut lines = Vec::new();
        let status = if args.skip {
            skip(&history, &mut lines)?
        } else {
            undo(&history, args.dry_run, &mut lines)?
        };
        let shown = lines
            .iter()
            .map(|line| redactor.clean(line).replace('\n', "\\n") + "\n");
        output_args::print(std::io::stdout(), &shown.collect::<String>())?;
        Ok(status)
    })
}

fn skip(history: &History, lines: &mut Vec<String>) -> Result<ExitCode, CommandError> {
    lines.push(match history.skip_latest()? {
        Some(folder) => format!(
            "The last change stays. Its backups are in {}",
            folder.display()
        ),
        None => NOTHING.to_owned(),
    });
    lines.extend(what_is_next(history));
    Ok(ExitCode::SUCCESS)
}

fn undo(
    history: &History,
    is_dry_run: bool,
    lines: &mut Vec<String>,
) -> Result<ExitCode, CommandError> {
    let Some(run) = history.latest()? else {
        lines.push(NOTHING.to_owned());
        return Ok(ExitCode::SUCCESS);
    };
    let outcomes = if is_dry_run {
        lines.push(format!("Undoing {} would give:", name(&run)));
        run.preview()
    } else {
        lines.push(format!("Undoing {}:", name(&run)));
        run.undo()
    };
    lines.extend(outcomes.iter().flat_map(describe));
    let mut fates = outcomes.iter().map(|outcome| &outcome.fate);
    let is_any_left = fates.clone().any(|fate| matches!(fate, Fate::Left { .. }));
    if !is_dry_run {
        if fates.any(|fate| matches!(fate, Fate::Restored | Fate::Merged { .. })) {
            lines.push("Restart the clients to load the restored files.".to_owned());
        }
        if is_any_left {
            lines.push("Another `undo` tries again, and `undo --skip` gives up.".to_owned());
        } else {
            lines.extend(what_is_next(history));
        }
    }
    Ok(ExitCode::from(u8::from(is_any_left)))
}

fn describe(FileOutcome { path, fate }: &FileOutcome) -> Vec<String> {
    let (word, remarks) = match fate {
        Fate::Restored => ("restored", Vec::new()),
        Fate::Merged { keeps_repair } => {
            let mut kept = vec!["later changes elsewhere in it are kept".into()];
            kept.extend(keeps_repair.then(|| "so is the correction of its syntax".into()));
            ("restored", kept)
        }
        Fate::Removed => ("removed", Vec::new()),
        Fate::Unchanged => ("as it was", Vec::new()),
        Fate::Left { reason, backup } => {
            let backup = backup
                .iter()
                .map(|backup| format!("its old content is at {}", backup.display()));
            ("left", [reason.clone()].into_iter().chain(backup).collect())
        }
    };
    let remarks = remarks.iter().map(|remark| format!("  {:9}  {remark}", ""));
    let first = format!("  {word:9}  {}", path.display());
    [first].into_iter().chain(remarks).collect()
}

fn what_is_next(history: &History) -> Option<String> {
    let run = history.latest().ok()??;
    Some(format!("Another `undo` would take back {}.", name(&run)))
}

fn name(run: &Run) -> String {
    let command = match run.cause() {
        Cause::Fix => "--fix",
        Cause::Wrap => "tap --wrap",
    };
    let seconds = Timestamp::now().duration_since(run.time()).as_secs();
    let minutes = usize::try_from(seconds / 60).unwrap_or_default();
    let age = match minutes {
        0 => "a moment".to_owned(),
        1..120 => wording::count(minutes, "minute"),
        120..2880 => wording::count(minutes / 60, "hour"),
        _ => wording::count(minutes / 1440, "day"),
    };
    format!("the `{command}` of {age} ago")
}

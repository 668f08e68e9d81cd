//! What `--fix` shows, asks and says.

use std::io::Write;

use super::{console, diff, output_args::layout, runtime};
use crate::{
    base::wording::list,
    config::journal::Journal,
    engine::fix_loop::{Draft, FileChange, FixNotice, ProvenFix},
    redact::Redactor,
    report::text::Page,
    target::script_fix::ScriptEdit,
};

const LINE_CHARS: usize = 4000;

pub(crate) fn tell(notice: FixNotice, redactor: &Redactor) {
    let line = match notice {
        FixNotice::NothingProven => "--fix has no proven change to apply".to_owned(),
        FixNotice::NotApplied(left) => {
            format!(
                "Not applied: {} ({})",
                headline(&left.fix, redactor),
                left.reason
            )
        }
        FixNotice::NeedsDeclined(fix) => {
            format!(
                "Not applied: {} (it needs a fix that you left out)",
                headline(fix, redactor)
            )
        }
        FixNotice::Held(path) => format!(
            "error: {} was not fixed: its servers could not be put in their new file",
            path.display()
        ),
        FixNotice::Written(clients) => format!(
            "Restart {} to load this. `mcptriage undo` takes it back",
            clients.join(", ")
        ),
        FixNotice::NotLoaded(reason) => {
            format!("error: the report is from before the fix, since {reason}")
        }
    };
    say_wrapped(redactor, &line);
}

/// The list of fixes comes last, where it is still on the screen for the question.
pub(crate) fn show(draft: &Draft, redactor: &Redactor) {
    for file in draft.files() {
        say(redactor, "");
        for line in describe(&file, redactor) {
            say(redactor, &line);
        }
    }
    say(redactor, "");
    for (number, fix) in (1..).zip(&draft.fixes) {
        let headline = headline(fix, redactor);
        say_wrapped(redactor, &format!("{number:2}. {headline}"));
    }
}

fn describe(change: &FileChange, redactor: &Redactor) -> Vec<String> {
    match change {
        FileChange::Config { file, text } => {
            let path = change.path();
            let mut lines = Vec::new();
            if file.is_utf16() {
                lines.push(format!("*** {}: UTF-16 changed to UTF-8", path.display()));
            } else if !path.exists() {
                lines.push(format!("*** {}: created", path.display()));
            }
            if file.text != **text {
                lines.extend(diff::unified(path, &file.text, text, redactor));
            }
            lines
        }
        FileChange::Script { path, edits } => {
            let done = edits.iter().map(|edit| match edit {
                ScriptEdit::MakeExecutable => "made executable",
                ScriptEdit::RemoveByteOrderMark => "byte order mark removed",
                ScriptEdit::RemoveCarriageReturns => "CRLF changed to LF",
            });
            vec![format!("*** {}: {}", path.display(), list(done))]
        }
    }
}

fn headline(fix: &ProvenFix, redactor: &Redactor) -> String {
    let ProvenFix {
        server,
        client,
        code,
        message,
        ..
    } = fix;
    let summary = redactor.advice(&fix.summary, &fix.commands, LINE_CHARS);
    format!("{server} ({client}): {message} [{code}]. Fix: {summary}")
}

/// Asks which of the fixes that were shown to apply.
pub(crate) fn choose(fixes: &[ProvenFix], redactor: &Redactor) -> Vec<usize> {
    let chosen = if console::is_interactive() {
        ask(fixes, redactor)
    } else {
        Vec::new()
    };
    if chosen.is_empty() {
        say(
            redactor,
            "Nothing was written. To apply this without being asked, add --yes",
        );
    }
    chosen
}

fn ask(fixes: &[ProvenFix], redactor: &Redactor) -> Vec<usize> {
    let question = match fixes.len() {
        1 => "Apply this fix? [y/N]".to_owned(),
        count => format!("Apply these {count} fixes? [y]es, [c]hoose or [N]o"),
    };
    match console::ask(&question).to_lowercase().as_str() {
        "y" | "yes" => (0..fixes.len()).collect(),
        "c" | "choose" => {
            let items: Vec<_> = (1..)
                .zip(fixes)
                .map(|(number, fix)| {
                    let ProvenFix {
                        server,
                        client,
                        summary,
                        ..
                    } = fix;
                    one_line(
                        redactor,
                        &format!("{number}. {server} ({client}): {summary}"),
                    )
                })
                .collect();
            console::choose_some("The fixes to apply", &items)
        }
        _ => Vec::new(),
    }
}

/// Returns whether the file was written. Ctrl-C waits for the message too.
pub(crate) fn write(file: &FileChange, journal: &mut Journal, redactor: &Redactor) -> bool {
    runtime::uninterrupted(|| {
        let written = file.write(journal);
        let path = file.path().display();
        let message = match &written {
            Ok(()) => format!("Written: {path}"),
            Err(error) => format!("error: {path} was not fixed: {error}"),
        };
        say(redactor, &message);
        written.is_ok()
    })
}

/// The report may be JSON on stdout, so all of this goes to stderr.
fn say(redactor: &Redactor, line: &str) {
    _ = writeln!(std::io::stderr(), "{}", one_line(redactor, line));
}

/// A terminal would break the line in the middle of a word.
fn say_wrapped(redactor: &Redactor, text: &str) {
    if !console::is_interactive() {
        return say(redactor, text);
    }
    // A page keeps a command on one line, so that it can be pasted.
    let mut page = Page::new(layout::of(std::io::stderr()));
    _ = page.paragraph("", "    ", &one_line(redactor, text));
    _ = write!(std::io::stderr(), "{}", page.into_text());
}

fn one_line(redactor: &Redactor, text: &str) -> String {
    redactor.excerpt(text, LINE_CHARS).replace('\n', "\\n")
}

//! `tap --wrap`: puts the tap into an entry, in the way that `--fix` changes one.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use super::{
    CommandError,
    entry::{Tapping, file_for},
};
use crate::{
    base::Host,
    cli::{console, diff, runtime},
    clients::{Field, Scope},
    config::{
        ConfigFile,
        facts::ConfigFacts,
        journal::{self, Cause, Journal},
        rewrite::{Unwritable, WrittenAddress},
    },
    redact::Redactor,
    target::{
        Endpoint, Target,
        config_change::{ConfigChange, Edit},
        tapped,
    },
};

pub(super) fn run(args: &super::Args, host: &Host) -> Result<ExitCode, CommandError> {
    let investigation = args.entry.find(host)?;
    let target = &investigation.target;
    let facts = investigation.config.as_ref().ok_or("that is no entry")?;
    if facts.file.origin.package.is_some() {
        return Err(format!("cannot wrap that entry: {}", Unwritable::Packaged));
    }
    let recording = match &args.record {
        Some(file) => host.cwd.join(file),
        None => usual_recording(facts, target)?,
    };
    args.refuse_to_record_over_input(&recording, target)?;
    let tapping = Tapping::new(args, &investigation, &recording)?;
    let text = wrapped(facts, target, &tapping)?;

    let redactor = investigation.redactor();
    let file = &facts.file;
    for line in diff::unified(&file.origin.path, &file.text, &text, &redactor) {
        say(&redactor, &line);
    }
    if file.origin.scope == Scope::Project {
        let warning = "This is the project's file, and the tap's paths are this machine's: \
                       do not commit the change";
        say(&redactor, warning);
    }
    let is_approved =
        args.entry.yes || console::is_interactive() && console::confirm("Apply this change?");
    if !is_approved {
        let hint = "Nothing was written. To apply this without being asked, add --yes";
        say(&redactor, hint);
        return Ok(ExitCode::from(3));
    }
    // A tap that cannot record does not start its server.
    if let (None, Some(folder)) = (&args.record, recording.parent()) {
        journal::create_private(folder)
            .map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    args.recording(&recording)?;
    runtime::uninterrupted(|| {
        let backup = write(file, &text, host)?;
        say(
            &redactor,
            "Written. `mcptriage undo` takes the tap out again.",
        );
        let kept = format!("Until then, the old entry is kept in {}", backup.display());
        say(&redactor, &kept);
        tapping.say_what_is_next(&redactor);
        Ok(ExitCode::SUCCESS)
    })
}

/// Outside the project, where it could be committed.
fn usual_recording(facts: &ConfigFacts, target: &Target) -> Result<PathBuf, CommandError> {
    let state = journal::state_folder(&target.host).ok_or("give --record FILE")?;
    let origin = &facts.file.origin;
    let name = match &origin.edition {
        Some(edition) => format!("{}-{edition}-{}", origin.client.id, target.name),
        None => format!("{}-{}", origin.client.id, target.name),
    };
    Ok(state.join("recordings").join(file_for(&name)))
}

/// The config's new text. It is read back as the client would read it, and must lead to the same
/// server.
fn wrapped(
    facts: &ConfigFacts,
    target: &Target,
    tapping: &Tapping,
) -> Result<Arc<str>, CommandError> {
    const UNWRITABLE: &str = "the tap cannot be put into this entry without changing something \
                              else; `tap --print-config` shows the entry, to edit by hand";

    let change = ConfigChange::new(edits(facts, target, tapping).ok_or(UNWRITABLE)?);
    let (_, after) = change.reread(facts, target).ok_or(UNWRITABLE)?;
    let is_same_server = match (&target.endpoint, &after.endpoint) {
        (Endpoint::Command(old), Endpoint::Command(new)) => {
            let own = tapping.own.iter().map(String::as_str);
            let expected = own.chain(["--"]).chain(old.words());
            new.words_with_tap().eq(expected) && new.env == old.env && new.cwd == old.cwd
        }
        (Endpoint::Url(old), Endpoint::Url(new)) => {
            let has_path = tapped::server(&new.url).is_some_and(|it| it.path() == old.url.path());
            has_path && new.headers == old.headers
        }
        _ => false,
    };
    let text = change.edited(&facts.file.text, &facts.file);
    Ok(text.filter(|_| is_same_server).ok_or(UNWRITABLE)?.into())
}

/// Each word stays as it is written, with its placeholders.
fn edits(facts: &ConfigFacts, target: &Target, tapping: &Tapping) -> Option<Vec<Edit>> {
    let entry = facts.entry.as_ref()?;
    let old = match target.remote() {
        Some(_) => WrittenAddress::Url(entry.url()?.written.clone()),
        None => {
            let words = [Field::Command, Field::Args].map(|field| entry.settings_of(field));
            let words = words.into_iter().flatten();
            WrittenAddress::Command(words.map(|word| word.written.clone()).collect())
        }
    };
    match tapping.in_front_of(old) {
        WrittenAddress::Command(words) => {
            entry.set_words(&words, |word| &word.written, facts.file.origin.dialect)
        }
        WrittenAddress::Url(url) => Some(vec![Edit::Set(entry.url()?.path.clone(), url.into())]),
    }
}

/// Returns where the old text now is.
fn write(file: &ConfigFile, text: &str, host: &Host) -> Result<PathBuf, CommandError> {
    let path = &file.origin.path;
    Journal::new(host, Cause::Wrap)
        .replace_config(path, file.origin.dialect.syntax, &file.text, text)
        .map_err(|error| format!("{} was not changed: {error}", path.display()))
}

fn say(redactor: &Redactor, line: &str) {
    let shown = redactor.excerpt(line, 4000).replace('\n', "\\n");
    _ = writeln!(io::stderr(), "{shown}");
}

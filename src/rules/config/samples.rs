//! Values that are still those of a README. No finding quotes one, since it may be real after all.

use super::{CLIENTS, Subject};
use crate::{
    base::{Layer, wording::list},
    clients::Field,
    config::{Rejection, SampleKind, SampleUse, advice, facts::EntryStatus, sample_in_command},
    evidence::entry::LiveEntry,
    policy::Mode,
    rules::{Finding, Findings, Severity, View},
};

rules! {
    /// A value is still the placeholder that a README gives, such as `<YOUR_TOKEN>`, `sk-...` or
    /// `/path/to/folder`, or the mask of a report that it was copied from. Most servers start all
    /// the same, and fail only when a tool is called.
    ///
    /// Write your own value, or remove the setting if it is optional. A value that some people
    /// really use, such as `changeme`, is a warning. If the value is real, pass
    /// `--ignore placeholder-value`.
    PLACEHOLDER = "placeholder-value", Config, "A value is still a placeholder", CLIENTS,
        owner: User, supersedes: [auth::FAULTS, config::shape::SHAPE];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(subject) = extension(view) {
        return found.extend(in_entry(subject));
    }
    let Some(subject) = Subject::of(view) else {
        return found.extend(typed(view));
    };
    // A blank in a host's name is why that is no address.
    let has_bad_url = matches!(
        subject.rejection(),
        Some(Rejection::InvalidUrl(url, _) | Rejection::NotHttpUrl(url))
            if subject.entry.samples.iter().any(|used| used.setting.path == url.path)
    );
    if subject.is_misread() && !has_bad_url || subject.has_line_for_program() {
        return;
    }
    found.extend(in_entry(subject));
}

/// An entry that only has settings for a server which the client starts by itself.
fn extension<'a>(view: &'a View<'a>) -> Option<Subject<'a>> {
    let facts = view.config.as_ref()?;
    let entry = facts.entry.as_ref()?;
    matches!(facts.status, EntryStatus::Partial).then(|| Subject {
        view,
        live: LiveEntry::as_if(entry, &facts.file, &view.evidence.target),
    })
}

fn in_entry(subject: Subject) -> Option<Finding> {
    let samples = subject.entry.samples.iter();
    let (sure, doubtful): (Vec<_>, Vec<_>) = samples
        .filter(|used| subject.reaches_server(&used.setting))
        .partition(|used| used.sample.is_sure);
    if sure.is_empty() {
        doubt(subject, doubtful)
    } else {
        report(subject, severity(subject.view), "is still", &sure)
    }
}

/// Whoever only wants to look at a server can do so with a placeholder.
fn severity(view: &View) -> Severity {
    if view.options.is_about_the_client() {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// A placeholder in a command that the user typed. A URL's shows when the server refuses it.
fn typed(view: &View) -> Option<Finding> {
    if view.options.mode == Mode::Analyze {
        return None;
    }
    let name = sample_in_command(view.target.launch()?)?;
    let finding = PLACEHOLDER
        .finding(
            severity(view),
            format!("the value of `{name}` is still a placeholder"),
        )
        .in_layer(Layer::Launch)
        .evidence("the server gets it as it is")
        .fix("Replace it with your own value, or leave it out if it is optional");
    Some(finding)
}

fn doubt(subject: Subject, mut samples: Vec<&SampleUse>) -> Option<Finding> {
    // Whether the server's own address is real shows when it is contacted.
    samples
        .retain(|used| used.setting.field == Field::Env || used.sample.kind != SampleKind::Value);
    report(subject, Severity::Warning, "looks like", &samples)
}

fn report(
    subject: Subject,
    severity: Severity,
    verb: &str,
    samples: &[&SampleUse],
) -> Option<Finding> {
    let (first, others) = samples.split_first()?;
    let client = subject.client.name;
    let message = format!("{} {verb} a placeholder", label(subject, first));
    let mut finding = PLACEHOLDER
        .finding(severity, message)
        .at(subject.at(&first.setting.span))
        .evidence(format!("{client} passes it on as it is"))
        .fix(fix(subject, first));
    if !others.is_empty() {
        let labels = list(others.iter().map(|used| label(subject, used)));
        finding = finding.evidence(format!("the same goes for {labels}"));
    }
    Some(finding)
}

fn label(subject: Subject, used: &SampleUse) -> String {
    let place = subject.label(&used.setting);
    let written = &used.setting.written;
    let own_option = written.split_once('=').map(|(name, _)| name);
    let own_option = own_option.filter(|name| name.starts_with("--") && !name.contains(' '));
    match used.name.as_deref().or(own_option) {
        // These take no value: what follows is the package.
        None | Some("-y" | "--yes") => place,
        Some(name) => format!("the value of `{name}` in {place}"),
    }
}

fn fix(
    subject: Subject,
    SampleUse {
        sample, setting, ..
    }: &SampleUse,
) -> String {
    let what = match sample.kind {
        SampleKind::Credential => "your own credential",
        SampleKind::Path => "the real path",
        SampleKind::Value => "your own value",
    };
    let mut drawn = setting.uses.iter().map(|used| &used.placeholder);
    if let Some(variable) =
        drawn.find(|it| it.is_variable() && it.span.len() == setting.written.len())
    {
        return format!("Set `{}` to {what}, and restart the client", variable.name);
    }
    let shared = match sample.kind {
        SampleKind::Credential if setting.field != Field::EnvFile => {
            let variable = advice::variable_for(&format!("{}_KEY", subject.entry.name()));
            let variable = if setting.field == Field::Env {
                &setting.name
            } else {
                &variable
            };
            advice::if_shared(subject.view.config.as_ref(), setting.field, variable)
        }
        _ => String::new(),
    };
    format!("Replace it with {what}, or remove it if it is optional{shared}")
}

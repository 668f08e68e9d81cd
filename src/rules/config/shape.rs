//! Does the client accept the entry: its name, its type, and the command or URL that goes with
//! that?

use serde_json::json;

use super::{CLIENTS, Subject, fields::intended, quoted, remote, values};
use crate::{
    base::{programs::is_launcher, wording::closest},
    clients::{Cost, EntryKind, Field, PROFILES, Typed, ValueType},
    config::{
        Entry, GivenField, Rejection, Setting, is_server,
        syntax::{Span, Value},
    },
    rules::{Finding, Findings, View},
    target::config_change::{ConfigChange, Edit},
};

rules! {
    /// The client skips an entry that does not fit its own schema, often silently. Entries do not
    /// carry over between clients: Claude Code needs `"type": "http"` beside a `url`, Cline calls
    /// that `streamableHttp`, Windsurf has `serverUrl`, OpenCode wants `command` as a list, and
    /// Claude Desktop's file takes no URL at all.
    ///
    /// Write the entry as the finding says.
    SHAPE = "config-entry-shape", Config, "The client does not accept this entry", CLIENTS,
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(subject) = Subject::of(view) else {
        return;
    };
    if subject.has_custom_transport() {
        return;
    }
    match subject.rejection() {
        Some(rejection) => found.extend(describe(subject, rejection)),
        None => found.extend(values::doubtful(subject)),
    }
}

pub(super) fn describe(subject: Subject, rejection: Rejection) -> Option<Finding> {
    let name = subject.entry.name();
    let client = subject.client.name;
    let finding = match rejection {
        Rejection::NotAnObject => not_an_object(subject),
        Rejection::HoldsServers => holds_servers(subject),
        Rejection::ReservedName => {
            let message = format!("{client} reserves the name `{name}`");
            rename(subject, message, format!("{name}-server"))
        }
        Rejection::ForbiddenCharacterInName => forbidden_character(subject),
        Rejection::WrongValue(given, mismatch) => values::wrong(subject, given, mismatch),
        Rejection::WrongUnderInnerKey(given, expected, key) => {
            wrong_under_inner_key(subject, given, expected, key)
        }
        Rejection::UnknownType(given) => unknown_type(subject, given),
        Rejection::CommandIsUrl(command) => {
            let message = "the command is a URL, not a program".into();
            let finding = subject.refused(&command.span, message);
            remote::with_fix(subject, finding, subject.entry.given(Field::Command))
        }
        Rejection::NoEndpoint => no_endpoint(subject),
        Rejection::TypeNeedsCommand(given) => {
            let message = "`type` asks for a command, but the entry has a URL";
            wrong_type(subject, given, message)
        }
        Rejection::TypeNeedsUrl(given) => {
            let message = "`type` asks for a URL, but the entry has a command";
            wrong_type(subject, given, message)
        }
        Rejection::NoType => missing_type(
            subject,
            format!("the entry has no `type`, which {client} needs"),
        ),
        Rejection::UrlWithoutType => missing_type(
            subject,
            format!("the entry has a `url` but no `type`, so {client} skips it"),
        ),
        Rejection::MixedFields(given) => mixed(subject, given),
        Rejection::MissingField(row) => missing_field(subject, row),
        Rejection::UnknownField(given) => unknown_field(subject, given),
        Rejection::InvalidUrl(url, error) => bad_url(subject, url, &error.to_string()),
        Rejection::NotHttpUrl(url) => bad_url(
            subject,
            url,
            "it does not start with `http://` or `https://`",
        ),
        Rejection::UnquotedValues => return values::refused_unquoted(subject),
    };
    Some(finding)
}

fn wrong_under_inner_key(
    subject: Subject,
    given: &GivenField,
    expected: ValueType,
    inner_key: &str,
) -> Finding {
    let name = &given.member.key;
    let key = subject.dialect.key;
    let message = format!(
        "`{name}` is {}, but under `{key}.{inner_key}` {} needs {}",
        given.member.node.describe(),
        subject.client.name,
        expected.describe()
    );
    subject
        .refused(&given.member.node.span, message)
        .fix(format!(
            "Move the entry directly under `{key}`, or remove `{name}`"
        ))
}

fn missing_field(subject: Subject, row: &Typed) -> Finding {
    let name = row.name;
    let message = format!(
        "the entry has no `{name}`, which {} needs",
        subject.client.name
    );
    let finding = subject.refused_whole(message);
    let value = match subject.dialect.meaning(name) {
        Some(Field::Enabled) => json!(subject.entry.off_switch().is_none()),
        Some(Field::Args) => json!([]),
        _ => return finding.fix(format!("Add `{name}`, as {}", row.holds.describe())),
    };
    finding
        .fix(format!("Set `{name}` to `{value}`"))
        .change(ConfigChange::of([Edit::Set(
            subject.entry.path.key(name),
            value,
        )]))
}

impl Subject<'_> {
    /// The error for an entry that the client refuses because of what is at `span`.
    pub(super) fn refused(&self, span: &Span, message: String) -> Finding {
        let evidence = format!(
            "{} does not load `{}` as it is written",
            self.client.name,
            self.entry.name()
        );
        let wider = match self.dialect.strictness.wrong_entry {
            _ if !self.entry.spoils(self.dialect) => None,
            Cost::AllFiles => Some("it loads no other server either, from any file"),
            _ => Some("it loads no other server of this file either"),
        };
        let finding = SHAPE.error(message).at(self.at(span));
        finding
            .evidence(evidence)
            .evidence_lines(wider.map(str::to_owned))
    }

    fn refused_whole(&self, message: String) -> Finding {
        self.refused(&self.entry.member.key_span, message)
    }

    /// `finding` with the fix of setting the entry's type to `kind`, if the client has such a type.
    fn retyped(&self, finding: Finding, kind: EntryKind) -> Finding {
        let name = self.dialect.type_for(kind);
        let path = self.entry.path_of(Field::Type, self.dialect);
        let (Some(name), Some(path)) = (name, path) else {
            let types = quoted(self.dialect.types.iter().map(|(name, _)| name));
            return finding.fix(format!("Use one of the types {types}"));
        };
        let given = self
            .entry
            .given(Field::Type)
            .map(|given| given.member.key.as_str());
        let field = given
            .or(self.dialect.name_of(Field::Type))
            .unwrap_or("type");
        finding
            .fix(format!("Set `{field}` to `\"{name}\"`"))
            .change(ConfigChange::of([Edit::Set(path, name.into())]))
    }
}

fn not_an_object(subject: Subject) -> Finding {
    let name = subject.entry.name();
    let value = subject.entry.member.node.describe();
    let message = format!("`{name}` is {value}, where the object of a server belongs");
    subject
        .refused_whole(message)
        .fix("Put each server's fields in an object, under the server's name")
        .change(ConfigChange::of(as_object(subject)))
}

/// The edit for an entry that is only a URL or a runtime's command line. Other text may be a remark.
fn as_object(subject: Subject) -> Option<Edit> {
    let text = subject.entry.member.node.text()?;
    let is_url = text.starts_with("http://") || text.starts_with("https://");
    let (program, _) = text.split_once(' ').unwrap_or_default();
    let field = match (is_url, is_launcher(program)) {
        (true, _) => "url",
        (_, true) => subject.dialect.name_of(Field::Command)?,
        _ => return None,
    };
    Some(Edit::Set(
        subject.entry.path.clone(),
        json!({ field: text }),
    ))
}

fn holds_servers(subject: Subject) -> Finding {
    let name = subject.entry.name();
    let message = format!("`{name}` holds other servers, and is not one itself");
    let fix = format!(
        "Move what is inside `{name}` up a level, straight under `{}`",
        subject.dialect.key
    );
    let finding = subject.refused_whole(message).fix(fix);
    finding.change(unwrapping(subject).and_then(ConfigChange::of))
}

/// The edits for an entry that holds nothing but a server of its own name, perhaps in the whole
/// block of a README.
fn unwrapping(subject: Subject) -> Option<[Edit; 3]> {
    let Entry { path, member, .. } = subject.entry;
    let (mut inner_path, mut inner) = (path.clone(), member);
    while !is_server(&inner.node) {
        let [only] = inner.node.members() else {
            return None;
        };
        if inner.has_own_comment(&subject.file.text) {
            return None;
        }
        (inner_path, inner) = (inner_path.key(&only.key), only);
    }
    if inner.key != member.key || inner_path == *path {
        return None;
    }
    let beside = path.parent().key(&format!("{}-inner", member.key));
    Some([
        Edit::Move(inner_path, beside.clone()),
        Edit::Remove(path.clone()),
        Edit::Rename(beside, member.key.clone()),
    ])
}

fn forbidden_character(subject: Subject) -> Finding {
    let allowed = subject.dialect.name_punctuation.unwrap_or_default();
    let message = format!("a server's name may hold only ASCII letters, digits and `{allowed}`");
    let name = subject.entry.name();
    let new = name.replace(|character| !subject.dialect.allows_in_name(character), "-");
    rename(subject, message, new)
}

fn rename(subject: Subject, message: String, new: String) -> Finding {
    let finding = subject
        .refused_whole(message)
        .fix(format!("Rename the server to `{new}`"));
    finding.change(ConfigChange::of([Edit::Rename(
        subject.entry.path.clone(),
        new,
    )]))
}

fn unknown_type(subject: Subject, given: &GivenField) -> Finding {
    let name = given.member.node.text().unwrap_or_default();
    let mut known = PROFILES.iter().flat_map(|client| client.dialect.types);
    let meant = closest(name, known.clone().map(|(name, _)| *name))
        .and_then(|meant| known.find(|(name, _)| *name == meant));
    let kind = meant.map_or(subject.entry.implied_kind(), |(_, kind)| *kind);
    let finding = subject.refused(
        &given.member.node.span,
        format!("{} has no `type` called `{name}`", subject.client.name),
    );
    subject.retyped(finding, kind)
}

fn unknown_field(subject: Subject, given: &GivenField) -> Finding {
    let key = &given.member.key;
    let message = format!("{} refuses the unknown field `{key}`", subject.client.name);
    let finding = subject.refused(&given.member.key_span, message);
    if let Some((own, is_on)) = opposite_switch(subject, given) {
        let path = given.path.parent().key(own);
        return finding
            .fix(format!("Write `{own}: {is_on}` in its place"))
            .change(ConfigChange::of([
                Edit::Rename(given.path.clone(), own.into()),
                Edit::Set(path, is_on.into()),
            ]));
    }
    match intended(subject, given) {
        Some(own) => finding
            .fix(format!("Rename `{key}` to `{own}`"))
            .change(ConfigChange::of([Edit::Rename(
                given.path.clone(),
                own.into(),
            )])),
        None => finding.fix(format!("Remove `{key}`")),
    }
}

/// The client's `enabled`, with the value that says what a `disabled` says.
fn opposite_switch(subject: Subject, given: &GivenField) -> Option<(&'static str, bool)> {
    let own = subject.dialect.name_of(Field::Enabled)?;
    let is_alone = given.member.key == "disabled" && subject.entry.field_named(own).is_none();
    match given.member.node.value {
        Value::Bool(is_off) if is_alone => Some((own, !is_off)),
        _ => None,
    }
}

fn wrong_type(subject: Subject, given: &GivenField, message: &str) -> Finding {
    let finding = subject.refused(&given.member.node.span, message.into());
    subject.retyped(finding, subject.entry.implied_kind())
}

fn no_endpoint(subject: Subject) -> Finding {
    if unwrapping(subject).is_some() {
        return holds_servers(subject);
    }
    if let (Some(empty), Some(_)) = (subject.entry.setting(Field::Command), subject.entry.url()) {
        let label = subject.label(empty);
        return subject
            .refused(&empty.span, format!("{label} is empty, and hides the URL"))
            .fix(format!("Remove {label}"))
            .change(ConfigChange::of([Edit::Remove(empty.path.clone())]));
    }
    if let Some(finding) = misnamed_endpoint(subject) {
        return finding;
    }
    if let Some(finding) = unsupported_url(subject) {
        return finding;
    }
    let field = subject.dialect.name_of(Field::Command).unwrap_or("command");
    subject
        .refused_whole("the entry has no command and no URL".into())
        .fix(format!("Name the server's program in `{field}`"))
        .change(program_from_arguments(subject).and_then(ConfigChange::of))
}

/// The edits for an entry whose arguments begin with a runtime.
fn program_from_arguments(subject: Subject) -> Option<[Edit; 2]> {
    let first = subject
        .entry
        .setting(Field::Args)
        .filter(|it| is_launcher(&it.written))?;
    let command = subject.entry.path_of(Field::Command, subject.dialect)?;
    Some([
        Edit::Set(command, first.written.as_str().into()),
        Edit::Remove(first.path.clone()),
    ])
}

/// A command or a URL in a field that this client calls something else.
fn misnamed_endpoint(subject: Subject) -> Option<Finding> {
    let fields = subject.entry.fields.iter();
    for given in fields.filter(|given| given.meaning.is_none()) {
        let Some(own) = intended(subject, given) else {
            continue;
        };
        let is_endpoint = matches!(
            subject.dialect.meaning(own),
            Some(Field::Command | Field::CommandLine | Field::Url | Field::StreamableUrl)
        );
        if !is_endpoint {
            continue;
        }
        let client = subject.client.name;
        let key = &given.member.key;
        let message = format!("{client} has no field `{key}`; it calls that `{own}`");
        let edit = Edit::Rename(given.path.clone(), own.to_owned());
        let finding = subject
            .refused(&given.member.key_span, message)
            .fix(format!("Rename `{key}` to `{own}`"))
            .change(ConfigChange::of([edit]));
        return Some(finding);
    }
    None
}

/// A URL in a file that takes only commands.
fn unsupported_url(subject: Subject) -> Option<Finding> {
    if subject.dialect.name_of(Field::Url).is_some() {
        return None;
    }
    let given @ GivenField { member, .. } = subject.entry.fields.iter().find(|given| {
        let text = given.member.node.text();
        let is_url = |text: &str| {
            given.member.key == "url" || text.starts_with("http") && text.contains("://")
        };
        given.meaning.is_none() && text.is_some_and(is_url)
    })?;
    let client = subject.client.name;
    let message = format!(
        "{client} only starts commands from this file, and skips an entry with `{}`",
        member.key
    );
    let finding = subject.refused(&member.key_span, message);
    Some(remote::with_fix(subject, finding, Some(given)))
}

fn missing_type(subject: Subject, message: String) -> Finding {
    subject.retyped(subject.refused_whole(message), subject.entry.implied_kind())
}

fn mixed(subject: Subject, given: &GivenField) -> Finding {
    let field = &given.member.key;
    let (beside, token_field) = match subject.entry.implied_kind() {
        EntryKind::Stdio => ("command", None),
        _ => ("url", subject.dialect.name_of(Field::BearerVariable)),
    };
    let instead = token_field
        .map(|field| format!("; for a token, name its variable in `{field}`"))
        .unwrap_or_default();
    let message = format!(
        "{} refuses `{field}` beside `{beside}`",
        subject.client.name
    );
    subject
        .refused(&given.member.key_span, message)
        .fix(format!("Remove `{field}`{instead}"))
}

fn bad_url(subject: Subject, url: &Setting, problem: &str) -> Finding {
    let finding = subject.refused(
        &url.span,
        format!(
            "{} is not a server's address: {problem}",
            subject.label(url)
        ),
    );
    let bare = url.written.trim_matches(['<', '>', '"', '\'', '`']);
    if bare != url.written && bare.starts_with("http") {
        let edit = Edit::Set(url.path.clone(), bare.into());
        return finding
            .fix("Take out the marks around it")
            .change(ConfigChange::of([edit]));
    }
    let starts_with_host = url
        .value
        .starts_with(|c: char| c.is_alphanumeric() || c == '[');
    if url.value.contains("://") || !starts_with_host {
        return finding.fix("Write the whole address, such as `https://example.com/mcp`");
    }
    let is_local = ["localhost", "127.", "[::1]"]
        .iter()
        .any(|host| url.value.starts_with(host));
    let scheme = if is_local { "http://" } else { "https://" };
    let edit = Edit::Set(url.path.clone(), format!("{scheme}{}", url.written).into());
    finding
        .fix(format!("Put `{scheme}` before it"))
        .change(ConfigChange::of([edit]))
}

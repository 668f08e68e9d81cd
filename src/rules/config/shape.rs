//! Does the client accept the entry: its name, its type, and the command or URL that goes with
//! that?

use super::{CLIENTS, Subject, fields::intended, quoted, values};
use crate::{
    base::wording::closest,
    clients::{EntryKind, Field, PROFILES},
    config::{GivenField, Setting, syntax::Span},
    evidence::entry::Rejection,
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
    let Some(it) = Subject::of(view).filter(|it| !it.has_custom_transport()) else {
        return;
    };
    found.extend(match it.rejection() {
        Some(rejection) => describe(it, rejection),
        None => values::unquoted(it),
    });
}

fn describe(it: Subject, rejection: Rejection) -> Option<Finding> {
    let name = it.entry.name();
    let client = it.client.name;
    Some(match rejection {
        Rejection::NotAnObject => {
            let value = it.entry.member.node.describe();
            it.refused_whole(format!(
                "`{name}` is {value}, where the object of a server belongs"
            ))
            .fix("Put each server's fields in an object, under the server's name")
        }
        Rejection::HoldsServers => it
            .refused_whole(format!(
                "`{name}` holds other servers, and is not one itself"
            ))
            .fix(format!(
                "Move what is inside `{name}` up a level, straight under `{}`",
                it.dialect.key
            )),
        Rejection::ReservedName => rename(
            it,
            format!("{client} reserves the name `{name}`"),
            format!("{name}-server"),
        ),
        Rejection::ForbiddenCharacterInName => {
            let allowed = it.dialect.name_punctuation.unwrap_or_default();
            let message =
                format!("a server's name may hold only ASCII letters, digits and `{allowed}`");
            rename(
                it,
                message,
                name.replace(|character| !it.is_allowed_in_name(character), "-"),
            )
        }
        Rejection::WrongValue(given, kind) => values::misfit(it, given, kind),
        Rejection::NestedValue(given, child) => values::nested(it, given, child),
        Rejection::UnknownType(given) => unknown_type(it, given),
        Rejection::CommandIsUrl(command) => it
            .refused(&command.span, "the command is a URL, not a program".into())
            .fix(remote_advice(it)),
        Rejection::NoEndpoint => no_endpoint(it),
        Rejection::TypeNeedsCommand(given) => wrong_type(
            it,
            given,
            "`type` asks for a command, but the entry has a URL",
        ),
        Rejection::TypeNeedsUrl(given) => wrong_type(
            it,
            given,
            "`type` asks for a URL, but the entry has a command",
        ),
        Rejection::NoType => {
            missing_type(it, format!("the entry has no `type`, which {client} needs"))
        }
        Rejection::UrlWithoutType => missing_type(
            it,
            format!("the entry has a `url` but no `type`, so {client} skips it"),
        ),
        Rejection::MixedFields(given) => mixed(it, given),
        Rejection::InvalidUrl(url, error) => bad_url(it, url, &error.to_string()),
        Rejection::NotHttpUrl(url) => {
            bad_url(it, url, "it does not start with `http://` or `https://`")
        }
        Rejection::UnquotedValues => values::unquoted(it)?,
    })
}

impl Subject<'_> {
    /// The error for an entry that the client refuses because of what is at `span`.
    pub(super) fn refused(&self, span: &Span, message: String) -> Finding {
        let evidence = format!(
            "{} does not load `{}` as it is written",
            self.client.name,
            self.entry.name()
        );
        SHAPE.error(message).at(self.at(span)).evidence(evidence)
    }

    fn refused_whole(&self, message: String) -> Finding {
        self.refused(&self.entry.member.key_span, message)
    }

    /// `finding` with the fix of setting the entry's type to `kind`, if the client has such a type.
    fn retyped(&self, finding: Finding, kind: Option<EntryKind>) -> Finding {
        match kind
            .and_then(|kind| self.dialect.type_for(kind))
            .zip(self.entry.path_of(Field::Type, self.dialect))
        {
            Some((name, path)) => finding
                .fix(format!("Set `type` to `\"{name}\"`"))
                .change(ConfigChange::of([Edit::Set(path, name.into())])),
            None => finding.fix(format!(
                "Use one of the types {}",
                quoted(self.dialect.types.iter().map(|it| it.0))
            )),
        }
    }
}

fn rename(it: Subject, message: String, new: String) -> Finding {
    let finding = it
        .refused_whole(message)
        .fix(format!("Rename the server to `{new}`"));
    finding.change(ConfigChange::of([Edit::Rename(it.entry.path.clone(), new)]))
}

fn unknown_type(it: Subject, given: &GivenField) -> Finding {
    let name = given.member.node.text().unwrap_or_default();
    let known = || PROFILES.iter().flat_map(|client| client.dialect.types);
    let meant = closest(name, known().map(|(name, _)| *name))
        .and_then(|meant| known().find(|(name, _)| *name == meant));
    let kind = meant.map_or(it.implied_kind(), |(_, kind)| *kind);
    let finding = it.refused(
        &given.member.node.span,
        format!("{} has no `type` called `{name}`", it.client.name),
    );
    it.retyped(finding, Some(kind))
}

fn wrong_type(it: Subject, given: &GivenField, message: &str) -> Finding {
    it.retyped(
        it.refused(&given.member.node.span, message.into()),
        Some(it.implied_kind()),
    )
}

fn no_endpoint(it: Subject) -> Finding {
    let client = it.client.name;
    let is_endpoint = |name: &str| {
        matches!(
            it.dialect.meaning(name),
            Some(Field::Command | Field::CommandLine | Field::Url | Field::StreamableUrl)
        )
    };
    let mut unknown = it
        .entry
        .fields
        .iter()
        .filter(|given| given.meaning.is_none());
    let misnamed = unknown
        .clone()
        .find_map(|given| Some((given, intended(it, given).filter(|name| is_endpoint(name))?)));
    if let Some((GivenField { member, path, .. }, own)) = misnamed {
        return (it.refused(
            &member.key_span,
            format!(
                "{client} has no field `{}`; it calls that `{own}`",
                member.key
            ),
        ))
        .fix(format!("Rename `{}` to `{own}`", member.key))
        .change(ConfigChange::of([Edit::Rename(
            path.clone(),
            own.to_owned(),
        )]));
    }
    let is_url = |given: &&GivenField| {
        given
            .member
            .node
            .text()
            .is_some_and(|text| text.starts_with("http"))
    };
    match unknown
        .find(is_url)
        .filter(|_| it.dialect.name_of(Field::Url).is_none())
    {
        Some(GivenField { member, .. }) => {
            let message = format!(
                "{client} only starts commands from this file, and skips an entry with `{}`",
                member.key
            );
            it.refused(&member.key_span, message).fix(remote_advice(it))
        }
        None => {
            let field = it.dialect.name_of(Field::Command).unwrap_or("command");
            it.refused_whole("the entry has no command and no URL".into())
                .fix(format!("Name the server's program in `{field}`"))
        }
    }
}

fn remote_advice(it: Subject) -> String {
    match it.dialect.name_of(Field::Url) {
        Some(field) => format!("Give the address as `{field}`, and remove the command"),
        None => "Add the URL under Settings > Connectors, or bridge it: \
                 `\"command\": \"npx\", \"args\": [\"-y\", \"mcp-remote\", \"URL\"]`"
            .into(),
    }
}

fn missing_type(it: Subject, message: String) -> Finding {
    it.retyped(it.refused_whole(message), Some(it.implied_kind()))
}

fn mixed(it: Subject, given: &GivenField) -> Finding {
    let field = &given.member.key;
    let (beside, instead) = match it.implied_kind() {
        EntryKind::Stdio => ("command", ""),
        _ => (
            "url",
            "; for a token, name its variable in `bearer_token_env_var`",
        ),
    };
    let message = format!("{} refuses `{field}` beside `{beside}`", it.client.name);
    it.refused(&given.member.key_span, message)
        .fix(format!("Remove `{field}`{instead}"))
}

fn bad_url(it: Subject, url: &Setting, problem: &str) -> Finding {
    let finding = it.refused(
        &url.span,
        format!("{} is not a server's address: {problem}", it.label(url)),
    );
    if url.value.contains("://")
        || !url
            .value
            .starts_with(|c: char| c.is_alphanumeric() || c == '[')
    {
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

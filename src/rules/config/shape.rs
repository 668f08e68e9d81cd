//! Does the client accept the entry: its name, its type, and the command or URL that goes with that?

use super::{CLIENTS, Subject, fields::intended, quoted, standing::has_custom_transport, values};
use crate::{
    base::wording::closest,
    clients::{Field, Kind, PROFILES, Untyped},
    config::{
        ConfigChange, Fate, Given,
        syntax::{Edit, Span},
    },
    rules::{Finding, Findings, View},
};

rules! {
    /// The client skips an entry that does not fit its own schema, often silently. Entries do not carry over
    /// between clients: Claude Code needs `"type": "http"` beside a `url`, Cline calls that `streamableHttp`, Windsurf
    /// has `serverUrl`, OpenCode wants `command` as a list, and Claude Desktop's file takes no URL at all.
    ///
    /// Write the entry as the finding says.
    SHAPE = "config-entry-shape", Config, "The client does not accept this entry", CLIENTS;
}

pub fn check(view: &View, found: &mut Findings) {
    let Some(it) = Subject::of(view).filter(|it| !has_custom_transport(it.entry, it.file)) else { return };
    let checks = [outline, name, values::misfit, unknown_type, endpoint, missing_type, mixed, url];
    found.extend(checks.into_iter().find_map(|check| check(it)).or_else(|| values::unquoted(it)));
}

impl Subject<'_> {
    /// The error for an entry that the client refuses because of what is at `span`.
    pub(super) fn refused(&self, span: &Span, message: String) -> Finding {
        let evidence = format!("{} does not load `{}` as it is written", self.client.name, self.entry.name());
        SHAPE.error(message).at(self.at(span)).evidence(evidence).blocking()
    }

    fn refused_whole(&self, message: String) -> Finding {
        self.refused(&self.entry.member.key_span, message)
    }

    /// `finding` with the fix of setting the entry's type to `kind`, if the client has such a type.
    fn retyped(&self, finding: Finding, kind: Option<Kind>) -> Finding {
        match kind.and_then(|kind| self.dialect.type_for(kind)).zip(self.entry.path_of(Field::Type, self.dialect)) {
            Some((name, path)) => finding
                .fix(format!("Set `type` to `\"{name}\"`"))
                .change(ConfigChange::of([Edit::Set(path, name.into())])),
            None => finding.fix(format!("Use one of the types {}", quoted(self.dialect.types.iter().map(|it| it.0)))),
        }
    }

    /// The type that the entry's other fields imply.
    fn implied_kind(&self) -> Kind {
        match self.entry.url().filter(|_| self.entry.setting(Field::Command).is_none()) {
            None => Kind::Stdio,
            Some(url) if url.value.trim_end_matches('/').ends_with("/sse") => Kind::OLD_SSE,
            Some(_) => Kind::STREAMABLE,
        }
    }
}

fn outline(it: Subject) -> Option<Finding> {
    let (node, name) = (&it.entry.member.node, it.entry.name());
    if !node.is_map() {
        let message = format!("`{name}` is {}, where the object of a server belongs", node.describe());
        return Some(it.refused_whole(message).fix("Put each server's fields in an object, under the server's name"));
    }
    let holds_servers = it.entry.fields.iter().all(|given| given.meaning.is_none())
        && node.members().iter().any(|member| crate::config::is_server(&member.node));
    let fix = format!("Move what is inside `{name}` up a level, straight under `{}`", it.dialect.key);
    holds_servers.then(|| it.refused_whole(format!("`{name}` holds other servers, and is not one itself")).fix(fix))
}

fn name(it: Subject) -> Option<Finding> {
    let name = it.entry.name();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || it.dialect.name_punctuation.is_none_or(|it| it.contains(c));
    let (message, new) = if it.dialect.reserved_names.contains(&name) {
        (format!("{} reserves the name `{name}`", it.client.name), format!("{name}-server"))
    } else if !name.chars().all(is_allowed) {
        let allowed = it.dialect.name_punctuation.unwrap_or_default();
        (
            format!("a server's name may hold only ASCII letters, digits and `{allowed}`"),
            name.replace(|c| !is_allowed(c), "-"),
        )
    } else {
        return None;
    };
    let finding = it.refused_whole(message).fix(format!("Rename the server to `{new}`"));
    Some(finding.change(ConfigChange::of([Edit::Rename(it.entry.path.clone(), new)])))
}

fn unknown_type(it: Subject) -> Option<Finding> {
    let given = it.entry.given(Field::Type).filter(|_| it.entry.kind(it.dialect).is_none())?;
    let name = given.member.node.text()?;
    let known = || PROFILES.iter().flat_map(|client| client.dialect.types);
    let meant =
        closest(name, known().map(|(name, _)| *name)).and_then(|meant| known().find(|(name, _)| *name == meant));
    let kind = meant.map_or(it.implied_kind(), |(_, kind)| *kind);
    let finding = it.refused(&given.member.node.span, format!("{} has no `type` called `{name}`", it.client.name));
    Some(it.retyped(finding, Some(kind)))
}

/// An entry with no command or URL, or with the one that its type does not use.
fn endpoint(it: Subject) -> Option<Finding> {
    let command = it.entry.setting(Field::Command).filter(|command| !command.written.trim().is_empty());
    let mismatch = match (it.entry.kind(it.dialect), command, it.entry.url()) {
        (_, Some(command), _) if command.value.starts_with("http://") || command.value.starts_with("https://") => {
            return Some(
                it.refused(&command.span, "the command is a URL, not a program".into()).fix(remote_advice(it)),
            );
        }
        (_, None, None) => return Some(no_endpoint(it)),
        (Some(Kind::Stdio), None, Some(_)) => "`type` asks for a command, but the entry has a URL",
        (Some(Kind::Http(_)), Some(_), None) => "`type` asks for a URL, but the entry has a command",
        _ => return None,
    };
    let finding = it.refused(&it.entry.given(Field::Type)?.member.node.span, mismatch.into());
    Some(it.retyped(finding, Some(it.implied_kind())))
}

fn no_endpoint(it: Subject) -> Finding {
    let client = it.client.name;
    let is_endpoint = |name: &str| {
        matches!(
            it.dialect.meaning(name),
            Some(Field::Command | Field::CommandLine | Field::Url | Field::StreamableUrl)
        )
    };
    let mut unknown = it.entry.fields.iter().filter(|given| given.meaning.is_none());
    let misnamed =
        unknown.clone().find_map(|given| Some((given, intended(it, given).filter(|name| is_endpoint(name))?)));
    if let Some((Given { member, path, .. }, own)) = misnamed {
        return (it
            .refused(&member.key_span, format!("{client} has no field `{}`; it calls that `{own}`", member.key)))
        .fix(format!("Rename `{}` to `{own}`", member.key))
        .change(ConfigChange::of([Edit::Rename(path.clone(), own.to_owned())]));
    }
    let is_url = |given: &&Given| given.member.node.text().is_some_and(|text| text.starts_with("http"));
    match unknown.find(is_url).filter(|_| it.dialect.name_of(Field::Url).is_none()) {
        Some(Given { member, .. }) => {
            let message =
                format!("{client} only starts commands from this file, and skips an entry with `{}`", member.key);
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

fn missing_type(it: Subject) -> Option<Finding> {
    let message = match (it.dialect.untyped, it.implied_kind()) {
        _ if it.entry.given(Field::Type).is_some() => return None,
        (Untyped::Refused, _) => format!("the entry has no `type`, which {} needs", it.client.name),
        (Untyped::CommandOnly, Kind::Http(_)) => {
            format!("the entry has a `url` but no `type`, so {} skips it", it.client.name)
        }
        _ => return None,
    };
    Some(it.retyped(it.refused_whole(message), Some(it.implied_kind())))
}

fn mixed(it: Subject) -> Option<Finding> {
    let is_local = it.implied_kind() == Kind::Stdio;
    let is_misplaced = |given: &&Given| match given.meaning {
        Some(Field::Args | Field::Env | Field::ForwardedEnv | Field::Cwd) => !is_local,
        Some(Field::Url | Field::Headers | Field::HeaderVariables | Field::BearerVariable) => is_local,
        _ => given.member.key == "bearer_token",
    };
    let member = &it.entry.fields.iter().filter(|_| it.dialect.refuses_mixing).find(is_misplaced)?.member;
    let (field, beside) = (&member.key, if is_local { "command" } else { "url" });
    let instead = if is_local { "" } else { "; for a token, name its variable in `bearer_token_env_var`" };
    let message = format!("{} refuses `{field}` beside `{beside}`", it.client.name);
    Some(it.refused(&member.key_span, message).fix(format!("Remove `{field}`{instead}")))
}

fn url(it: Subject) -> Option<Finding> {
    let url = it.entry.url().filter(|_| it.implied_kind() != Kind::Stdio)?;
    // A placeholder that was not filled in is the better explanation.
    if url.uses.iter().any(|it| it.placeholder.is_deliberate && !matches!(it.fate, Fate::Expanded(_))) {
        return None;
    }
    let problem = match url::Url::parse(&url.value) {
        Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => return None,
        Err(error) if url.value.contains("://") => error.to_string(),
        _ => "it does not start with `http://` or `https://`".into(),
    };
    let finding = it.refused(&url.span, format!("{} is not a server's address: {problem}", it.label(url)));
    if url.value.contains("://") || !url.value.starts_with(|c: char| c.is_alphanumeric() || c == '[') {
        return Some(finding.fix("Write the whole address, such as `https://example.com/mcp`"));
    }
    let is_local = ["localhost", "127.", "[::1]"].iter().any(|host| url.value.starts_with(host));
    let scheme = if is_local { "http://" } else { "https://" };
    let edit = Edit::Set(url.path.clone(), format!("{scheme}{}", url.written).into());
    Some(finding.fix(format!("Put `{scheme}` before it")).change(ConfigChange::of([edit])))
}

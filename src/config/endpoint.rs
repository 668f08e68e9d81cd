//! The process or the request that a client would make of an entry.

use std::{path::PathBuf, time::Duration};

use super::{ConfigFile, Entry, expand::expand, syntax::Value};
use crate::{
    base::{Env, Host, Platform, secrets::is_secret},
    clients::{EntryKind, Field, Folder, Inherits, Scope, Untyped},
    mcp::HttpTransport,
    target::{Endpoint, Launch, Remote},
};

impl Entry {
    /// `logged_path` is the `PATH` that the client is known to have used.
    pub(super) fn endpoint(
        &self,
        file: &ConfigFile,
        host: &Host,
        logged_path: Option<&str>,
    ) -> Endpoint {
        let command = || self.launch(file, host, logged_path).map(Endpoint::Command);
        let url = |transport| {
            self.remote(transport)
                .map(|remote| Endpoint::Url(Box::new(remote)))
        };
        let endpoint = match (self.kind(file.origin.dialect), file.origin.dialect.untyped) {
            (Some(EntryKind::Custom | EntryKind::BuiltIn), _) => None,
            (Some(EntryKind::Http(transport)), _) => url(transport),
            (None, Untyped::CommandOr(transport)) => command().or_else(|| url(transport)),
            (Some(EntryKind::Stdio) | None, _) => command(),
        };
        endpoint.unwrap_or(Endpoint::Absent)
    }

    pub(super) fn start_limit(&self, file: &ConfigFile, host: &Host) -> Option<Duration> {
        let times = |unit: Duration, number: &str| {
            let number = number.parse::<f64>().ok().filter(|number| *number > 0.0)?;
            Duration::try_from_secs_f64(unit.as_secs_f64() * number).ok()
        };
        let own = file
            .origin
            .dialect
            .fields
            .iter()
            .find_map(|(_, field)| match field {
                Field::StartLimit(unit) => times(*unit, self.given(*field)?.member.node.scalar()?),
                _ => None,
            });
        let launcher = &file.origin.client.launcher;
        let from_shell = || {
            times(
                Duration::from_millis(1),
                host.variable(launcher.start_limit_variable?)?,
            )
        };
        own.or_else(from_shell).or(launcher.start_limit)
    }

    pub(crate) fn cwd(&self, file: &ConfigFile, host: &Host) -> PathBuf {
        let origin = &file.origin;
        let usual = match (origin.client.launcher.folder, &host.home) {
            (Folder::Root, _) => host.cwd.ancestors().last().unwrap_or(&host.cwd),
            (Folder::ProjectOrHome, Some(home)) if origin.scope != Scope::Project => home,
            _ => &origin.project,
        };
        self.setting(Field::Cwd).map_or(usual.to_owned(), |cwd| {
            usual.join(&cwd.value).components().collect()
        })
    }

    fn launch(&self, file: &ConfigFile, host: &Host, logged_path: Option<&str>) -> Option<Launch> {
        let launcher = &file.origin.client.launcher;
        let command = &self
            .setting(Field::Command)
            .filter(|command| !command.value.trim().is_empty())?
            .value;
        let words = match &self.command_line {
            Some(line) if launcher.through_shell => line
                .words
                .iter()
                .map(|word| expand(word, Field::Command, None, file, host).0)
                .collect(),
            _ => vec![command.clone()],
        };
        let mut words = words
            .into_iter()
            .chain(self.settings_of(Field::Args).map(|arg| arg.value.clone()));
        let mut launch = Launch {
            program: words.next()?,
            args: words.collect(),
            env: inherited(launcher.inherits, host),
            declared: Default::default(),
            cwd: self.cwd(file, host),
        };
        let project = file.origin.project.to_string_lossy();
        for (name, value) in launcher
            .adds
            .iter()
            .copied()
            .chain(logged_path.map(|path| ("PATH", path)))
        {
            let name = spelling(&launch.env, name, host.platform);
            launch
                .env
                .insert(name, value.replace("{project}", &project));
        }
        self.declare_variables(&mut launch, file, host.platform);
        Some(launch)
    }

    fn declare_variables(&self, launch: &mut Launch, file: &ConfigFile, platform: Platform) {
        let launcher = &file.origin.client.launcher;
        let forwarded = self
            .settings_of(Field::ForwardedEnv)
            .filter(|it| !it.value.is_empty());
        let written = forwarded
            .chain(self.settings_of(Field::Env))
            .map(|setting| (&setting.name, &setting.value));
        for (name, value) in self
            .env_file
            .iter()
            .flatten()
            .chain(written)
            .filter(|(name, _)| !launcher.drops(name))
        {
            let name = spelling(&launch.env, name, platform);
            match launch
                .env
                .get(&name)
                .filter(|_| launcher.appends_path && name.eq_ignore_ascii_case("PATH"))
            {
                Some(path) => launch.declare(
                    &name,
                    &format!("{path}{}{value}", platform.path_separator()),
                ),
                None => launch.declare(&name, value),
            }
        }
        let variables = self
            .given(Field::Env)
            .into_iter()
            .flat_map(|given| given.member.node.members());
        for removed in variables.filter(|member| member.node.value == Value::Null) {
            launch.env.remove(&removed.key);
        }
    }

    fn remote(&self, transport: Option<HttpTransport>) -> Option<Remote> {
        let setting = self.url()?;
        let url = url::Url::parse(&setting.value)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let mut remote = Remote::new(url);
        remote.transport = if setting.field == Field::StreamableUrl {
            Some(HttpTransport::Streamable)
        } else {
            transport
        };
        let headers = self
            .settings
            .iter()
            .filter_map(|setting| match setting.field {
                _ if setting.names_a_variable() && setting.value.is_empty() => None,
                Field::Headers | Field::HeaderVariables => {
                    Some((setting.name.clone(), setting.value.clone()))
                }
                Field::BearerVariable => {
                    Some(("Authorization".into(), format!("Bearer {}", setting.value)))
                }
                _ => None,
            });
        remote.headers = headers.collect();
        Some(remote)
    }
}

fn inherited(inherits: Inherits, host: &Host) -> Env {
    let is_passed = |name: &str, value: &str| match inherits {
        Inherits::Everything => true,
        Inherits::AllButPrefix(prefix) => !name.starts_with(prefix),
        Inherits::AllButSecrets { words, names } => {
            let name = name.to_ascii_uppercase();
            let is_named =
                names.contains(&name.as_str()) || words.iter().any(|word| name.contains(word));
            name.starts_with("GIT_CONFIG_") || !(is_named || is_secret("", value))
        }
        Inherits::Only { windows, .. } if host.platform == Platform::Windows => {
            windows.iter().any(|known| known.eq_ignore_ascii_case(name))
        }
        Inherits::Only { unix, .. } => unix.contains(&name),
    };
    host.env
        .iter()
        .filter(|(name, value)| is_passed(name, value))
        .map(|(n, v)| (n.clone(), v.clone()))
        .collect()
}

/// `name` as `env` already spells it: on Windows, `PATH` replaces `Path`.
fn spelling(env: &Env, name: &str, platform: Platform) -> String {
    let same = (platform == Platform::Windows).then(|| crate::base::variable(env, name, platform));
    same.flatten().map_or(name, |(spelt, _)| spelt).to_owned()
}

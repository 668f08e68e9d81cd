//! The process or the request that a client would make of an entry.

mod login;

use std::{path::PathBuf, time::Duration};

use super::{ConfigFile, Entry, Setting, syntax::Value};
use crate::{
    base::{Env, Host, Platform, secrets::is_secret},
    clients::{EntryKind, Field, Folder, Inherits, Launcher, Scope, Untyped},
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
        let dialect = file.origin.dialect;
        let transport = match (self.kind(dialect), dialect.untyped) {
            (Some(EntryKind::Custom | EntryKind::BuiltIn), _) => return Endpoint::Absent,
            (Some(EntryKind::Http(transport)), _) | (_, Untyped::CommandOr(transport)) => transport,
            (None, _) if self.is_remote(dialect) => return Endpoint::Absent,
            _ => None,
        };
        if self.is_remote(dialect) {
            return self.url_endpoint(transport, file, host);
        }
        self.launch(file, host, logged_path)
            .map_or(Endpoint::Absent, Endpoint::Command)
    }

    pub(super) fn start_limit(&self, file: &ConfigFile, host: &Host) -> Option<Duration> {
        let launcher = &file.origin.client.launcher;
        if let Some(own) = self.own_start_limit(file) {
            let least = launcher
                .start_limit
                .filter(|_| launcher.start_limit_is_least);
            return Some(own.max(least.unwrap_or_default()));
        }
        if let Some(name) = launcher.start_limit_variable
            && let Some(number) = host.variable(name)
            && let Some(limit) = duration(number, Duration::from_millis(1))
        {
            return Some(limit);
        }
        launcher.start_limit
    }

    /// Whether it asks for the way of connecting that its client has only on request.
    pub(super) fn opts_in(&self, file: &ConfigFile) -> bool {
        let opt_in = file.origin.client.behavior.opt_in.as_ref();
        opt_in.is_some_and(|opt_in| {
            let given = self.field_named(opt_in.field);
            given.and_then(|given| given.member.node.text()) == Some(opt_in.value)
        })
    }

    fn own_start_limit(&self, file: &ConfigFile) -> Option<Duration> {
        let mut fields = file.origin.dialect.fields.iter();
        fields.find_map(|(_, field)| match field {
            Field::StartLimit(unit) => duration(self.given(*field)?.member.node.scalar()?, *unit),
            _ => None,
        })
    }

    pub(crate) fn cwd(&self, file: &ConfigFile, host: &Host) -> PathBuf {
        let origin = &file.origin;
        let usual = match (origin.client.launcher.folder, &host.home) {
            (Folder::Root, _) => host.cwd.ancestors().last().unwrap_or(&host.cwd),
            (Folder::ProjectOrHome, Some(home)) if origin.scope != Scope::Project => home,
            (_, Some(home)) if origin.dialect.has_no_project => home,
            (Folder::Current, _) => origin.client_folder(host),
            _ => &origin.project,
        };
        let own = self.setting(Field::Cwd).filter(|cwd| !cwd.is_unquoted);
        let usual = match (&origin.package, own) {
            (Some(package), None) if package.starts_in_root => &package.root,
            (Some(package), Some(_)) if package.cwd_is_from_root => &package.root,
            _ => usual,
        };
        match own {
            Some(cwd) => usual.join(&cwd.value).components().collect(),
            None => usual.to_owned(),
        }
    }

    fn launch(&self, file: &ConfigFile, host: &Host, logged_path: Option<&str>) -> Option<Launch> {
        let launcher = &file.origin.client.launcher;
        let command = &self
            .setting(Field::Command)
            .filter(|command| !command.value.trim().is_empty())?
            .value;
        let args = self.settings_of(Field::Args);
        let mut launch = Launch {
            program: command.clone(),
            args: args.map(|arg| arg.value.clone()).collect(),
            env: inherited(file, host),
            cwd: self.cwd(file, host),
            tap: self.tap.iter().map(|word| word.value.clone()).collect(),
            ..Launch::default()
        };
        let project = file.origin.client_folder(host).to_string_lossy();
        let added = launcher.adds.iter().copied();
        for (name, value) in added.chain(logged_path.map(|path| ("PATH", path))) {
            let name = spelling(&launch.env, name, host.platform);
            launch
                .env
                .insert(name, value.replace("{project}", &project));
        }
        if let Some(package) = &file.origin.package {
            launch.env.extend(package.env.clone());
        }
        self.declare_variables(&mut launch, file, host.platform);
        Some(launch)
    }

    fn declare_variables(&self, launch: &mut Launch, file: &ConfigFile, platform: Platform) {
        let launcher = &file.origin.client.launcher;
        let forwarded = self
            .settings_of(Field::ForwardedEnv)
            .filter(|setting| !setting.value.is_empty());
        let written = forwarded
            .chain(self.settings_of(Field::Env))
            .map(|setting| (&setting.name, &setting.value));
        for (name, value) in self.env_file.iter().flatten() {
            launch.declare(&spelling(&launch.env, name, platform), value);
        }
        for (name, value) in written {
            if launcher.drops(name) {
                continue;
            }
            let name = spelling(&launch.env, name, platform);
            match launch.env.get(&name) {
                Some(path) if launcher.appends_path && name.eq_ignore_ascii_case("PATH") => {
                    let joined = format!("{path}{}{value}", platform.path_separator());
                    launch.declare(&name, &joined);
                }
                _ => launch.declare(&name, value),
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

    fn url_endpoint(
        &self,
        transport: Option<HttpTransport>,
        file: &ConfigFile,
        host: &Host,
    ) -> Endpoint {
        let Some(mut remote) = self.remote(transport) else {
            return Endpoint::Absent;
        };
        login::apply(self, file, host, &mut remote);
        Endpoint::Url(Box::new(remote))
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
        remote.headers = self.settings.iter().filter_map(header).collect();
        Some(remote)
    }
}

/// The header that `setting` makes the client send.
fn header(setting: &Setting) -> Option<(String, String)> {
    if setting.names_a_variable() && setting.value.is_empty() {
        return None;
    }
    match setting.field {
        Field::Headers | Field::HeaderVariables => {
            Some((setting.name.clone(), setting.value.clone()))
        }
        Field::BearerVariable | Field::BearerToken => {
            Some(("Authorization".into(), format!("Bearer {}", setting.value)))
        }
        _ => None,
    }
}

/// `number` times `unit`, if it is a positive number.
fn duration(number: &str, unit: Duration) -> Option<Duration> {
    let number = number.parse::<f64>().ok().filter(|number| *number > 0.0)?;
    Duration::try_from_secs_f64(unit.as_secs_f64() * number).ok()
}

fn inherited(file: &ConfigFile, host: &Host) -> Env {
    let Launcher {
        inherits, hides, ..
    } = file.origin.client.launcher;
    host.env
        .iter()
        .chain(&file.origin.own_variables.for_servers)
        .filter(|(name, _)| !hides.contains(&name.as_str()))
        .filter(|(name, value)| is_inherited(name, value, inherits, host.platform))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

fn is_inherited(name: &str, value: &str, inherits: Inherits, platform: Platform) -> bool {
    match inherits {
        Inherits::Everything => true,
        Inherits::AllButPrefix(prefix) => !name.starts_with(prefix),
        Inherits::AllButSecrets {
            spared,
            words,
            names,
        } => {
            let name = name.to_ascii_uppercase();
            let is_named =
                names.contains(&name.as_str()) || words.iter().any(|word| name.contains(word));
            spared.iter().any(|start| name.starts_with(start))
                || !(is_named || is_secret("", value))
        }
        Inherits::Only { windows, .. } if platform == Platform::Windows => {
            windows.iter().any(|known| known.eq_ignore_ascii_case(name))
        }
        Inherits::Only { unix, .. } => unix.contains(&name),
    }
}

/// `name` as `env` already spells it: on Windows, `PATH` replaces `Path`.
fn spelling(env: &Env, name: &str, platform: Platform) -> String {
    if platform == Platform::Windows
        && let Some((spelt, _)) = crate::base::variable(env, name, platform)
    {
        return spelt.to_owned();
    }
    name.to_owned()
}

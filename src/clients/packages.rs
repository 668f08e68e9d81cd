//! How a client installs packages that bring servers: plugins, extensions and bundles.

use super::{Dialect, EntryKind, Field, Place, PlaceholderForm, Profile, Variables};

/// What a client keeps in one of its [`Place`]s.
#[derive(Debug)]
pub(crate) enum Packages {
    Plugins(Plugins),
    /// Unpacked `.mcpb` bundles, each in a folder of its own.
    Bundles {
        /// The folder beside the place that has a file of settings for each.
        settings: &'static str,
    },
}

#[derive(Debug)]
pub(crate) struct Plugins {
    /// The client's word for one.
    pub noun: &'static str,
    pub index: PluginIndex,
    /// The files that switch plugins on and off, from the highest precedence to the lowest.
    pub settings: &'static [Place],
    /// A plugin is in the first of these whose manifest it has, or else in the last.
    pub formats: &'static [PluginFormat],
    /// What the client calls a plugin's server, with `{plugin}` and `{server}` for the names.
    pub server_name: &'static str,
    /// Whether it drops a plugin's server that has the command or the URL of another.
    pub drops_duplicates: bool,
}

/// Where a client records which plugins it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PluginIndex {
    /// `installed_plugins.json` in the place, with `enabledPlugins` in the settings.
    InstalledFile,
    /// `installedPlugins` in the place, which is a file, with `enabledPlugins` in the settings.
    InstalledList,
    /// The `plugins` table of the settings, with `cache/MARKETPLACE/NAME/VERSION` in the place.
    SettingsTable,
    /// A folder for each in the place, and `extension-enablement.json` beside them.
    Folders,
    /// The place is a plugin's folder. Only the client knows whether that is in use.
    Private,
}

/// How a plugin's folder is laid out, and how its servers are started.
#[derive(Debug)]
pub(crate) struct PluginFormat {
    /// The first that exists counts. Its `mcpServers` holds servers, or names files that do.
    pub manifests: &'static [&'static str],
    /// What the manifest's `$schema` must contain.
    pub schema: Option<&'static str>,
    /// Files of servers that are read without being named. The first that exists counts.
    pub server_files: &'static [&'static str],
    /// Whether one wrong value in the manifest's `mcpServers` costs the whole plugin.
    pub is_strict: bool,
    /// The dialect of its entries, where that is not the client's usual one.
    pub dialect: Option<&'static Dialect>,
    /// Each `${NAME}` that the client fills in itself.
    pub placeholders: &'static [(&'static str, PluginValue)],
    /// Whether a server also gets those as variables.
    pub exports_placeholders: bool,
    pub options: PluginOptions,
    /// Whether a server starts in the plugin's folder if its entry names none.
    pub starts_in_root: bool,
    /// Whether a relative `cwd` starts at the plugin's folder.
    pub cwd_is_from_root: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PluginValue {
    Root,
    /// The folder in which the plugin keeps what outlasts an update.
    Data,
    Project,
    PathSeparator,
}

/// How a manifest declares the values that its user supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PluginOptions {
    None,
    /// `userConfig`, for `${user_config.KEY}`.
    UserConfig,
    /// `settings`, each of which is a variable for the servers.
    Variables,
}

impl Profile {
    pub(crate) fn plugins(&self) -> impl Iterator<Item = &'static Plugins> + use<> {
        self.places.iter().filter_map(|place| match place.packages {
            Some(Packages::Plugins(plugins)) => Some(plugins),
            _ => None,
        })
    }

    pub(crate) fn installs_bundles(&self) -> bool {
        let mut places = self.places.iter();
        places.any(|place| matches!(place.packages, Some(Packages::Bundles { .. })))
    }
}

impl Plugins {
    /// What a profile starts from.
    pub(super) const PLAIN: Self = Self {
        noun: "plugin",
        index: PluginIndex::Private,
        settings: &[],
        formats: &[],
        server_name: "{server}",
        drops_duplicates: false,
    };
}

impl PluginFormat {
    /// What a profile starts from.
    pub(super) const PLAIN: Self = Self {
        manifests: &[],
        schema: None,
        server_files: &[".mcp.json"],
        is_strict: false,
        dialect: None,
        placeholders: &[],
        exports_placeholders: false,
        options: PluginOptions::None,
        starts_in_root: false,
        cwd_is_from_root: false,
    };

    /// Agent Plugins 1.0, which several clients read.
    pub(super) const PORTABLE: Self = Self {
        manifests: &["plugin.json"],
        schema: Some("agent-plugins.org"),
        server_files: &["mcp.json"],
        placeholders: &[
            ("PLUGIN_ROOT", PluginValue::Root),
            ("PLUGIN_DATA", PluginValue::Data),
        ],
        exports_placeholders: true,
        starts_in_root: true,
        cwd_is_from_root: true,
        ..Self::PLAIN
    };
}

/// The entries that are made of a bundle's manifest. The bundle fills in their placeholders.
pub(crate) static BUNDLE: Dialect = Dialect {
    variables: Variables {
        confirmed: true,
        ..Variables::NONE
    },
    ..Dialect::PLAIN
};

/// The entries that are made of a registry's `server.json`.
pub(crate) static LISTING: Dialect = Dialect {
    fields: &[
        ("type", Field::Type),
        ("command", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("url", Field::Url),
        ("headers", Field::Headers),
    ],
    types: &[
        ("streamable-http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
    ],
    variables: Variables {
        forms: &[PlaceholderForm::Input],
        confirmed: true,
        ..Variables::NONE
    },
    ..Dialect::PLAIN
};

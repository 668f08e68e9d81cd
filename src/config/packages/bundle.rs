//! The server that an `.mcpb` bundle's manifest describes.

use std::{collections::HashMap, path::Path};

use super::{
    Content, Obstacle, ObstacleKind, Package, PackagedServer, Reader,
    document::{Document, Made, items_of, members_of, text_of},
    options::{self, OptionValue, Saved, UserOption},
    path_text,
};
use crate::{
    base::{Host, Platform},
    clients::{Syntax, packages::BUNDLE},
    config::{
        ConfigFile, Fate, file,
        syntax::{Member, Node},
    },
    target::config_change::KeyPath,
};

pub(super) const MANIFEST: &str = "manifest.json";
const SERVER_TYPES: [&str; 4] = ["node", "python", "binary", "uv"];
const BUILT_IN_NODE: &str =
    "Claude Desktop may run it on its built-in Node.js, and this check used the `node` on PATH";

/// Reads the manifest at `path`. Findings give its place as `shown`.
pub(super) fn read(
    mut package: Package,
    path: &Path,
    shown: &Path,
    saved: Saved,
    reader: Reader,
) -> ConfigFile {
    let content = file::read(path);
    let bytes = content.as_deref().ok();
    if let Some(manifest) = bytes.and_then(|bytes| Document::parse(shown, bytes, Syntax::Json)) {
        if let Some(name) = text_of(&manifest.root, "name") {
            package.name = name.to_owned();
        }
        match server(&manifest, &mut package, saved, reader) {
            Ok(server) => package.content = Content::Translated(vec![server]),
            Err(obstacle) => package.obstacle = Some(obstacle),
        }
    }
    reader.file(package, shown, Some(&BUNDLE), content)
}

/// Whether `root` looks like a bundle's manifest, sound or not.
pub(super) fn is_manifest(root: &Node) -> bool {
    let has_version = ["mcpb_version", "dxt_version"].map(|key| root.get(key).is_some());
    // A browser extension's `manifest_version` is a number.
    let server = root.get("server");
    has_version.contains(&true)
        || text_of(root, "manifest_version").is_some()
        || server.is_some_and(|it| it.get("mcp_config").or(it.get("entry_point")).is_some())
}

fn server(
    manifest: &Document,
    package: &mut Package,
    saved: Saved,
    reader: Reader,
) -> Result<PackagedServer, Obstacle> {
    // The client has accepted an installed one, perhaps by an older schema.
    if !package.is_installed {
        require_metadata(manifest)?;
    }
    let server = manifest.required(&manifest.root, "the manifest", "server")?;
    let kind = server_type(manifest, server)?;
    let mut fields = launch_fields(manifest, server, kind, reader.host.platform)?;

    set_folders(package, reader.host);
    let declared = members_of(&manifest.root, "user_config");
    let options = options::resolve(declared, saved, package, reader);
    for option in &options {
        option.supply(package, Fate::Unset);
    }
    spread_lists(&mut fields, &options);
    package.starts_in_root = true;

    let made = Made(&server.span);
    let node = made.map(fields);
    let uses_own_node = kind == "node" && text_of(&node, "command") == Some("node");
    package.approximation = uses_own_node.then_some(BUILT_IN_NODE);
    let obstacle = other_platform(manifest, reader.host.platform)
        .or_else(|| unconfigured(manifest, &options))
        .or_else(|| lacking_node(reader.host).filter(|_| uses_own_node));
    Ok(PackagedServer {
        path: KeyPath::from_iter(["server", "mcp_config"]),
        member: made.member(&package.name, node),
        obstacle,
    })
}

fn require_metadata(manifest: &Document) -> Result<(), Obstacle> {
    let root = &manifest.root;
    if root.get("dxt_version").is_none() {
        manifest.required_text(root, "the manifest", "manifest_version")?;
    }
    for key in ["name", "version", "description"] {
        manifest.required_text(root, "the manifest", key)?;
    }
    let author = manifest.required(root, "the manifest", "author")?;
    if !author.is_map() {
        return Err(manifest.mistyped(author, "author", "an object"));
    }
    manifest.required_text(author, "`author`", "name")?;
    Ok(())
}

fn server_type<'a>(manifest: &Document, server: &'a Node) -> Result<&'a str, Obstacle> {
    let (kind, node) = manifest.required_text(server, "`server`", "type")?;
    if SERVER_TYPES.contains(&kind) {
        return Ok(kind);
    }
    let advice = format!("Make `type` one of {}", SERVER_TYPES.join(", "));
    Err(manifest.invalid(node, format!("`{kind}` is no type of server"), advice))
}

/// `command`, `args` and `env` for `platform`. An override replaces a field whole.
fn launch_fields(
    manifest: &Document,
    server: &Node,
    kind: &str,
    platform: Platform,
) -> Result<Vec<Member>, Obstacle> {
    if kind == "uv" && server.get("mcp_config").is_none() {
        let (script, node) = manifest.required_text(server, "`server`", "entry_point")?;
        let made = Made(&node.span);
        let args = ["run", "--directory", "${__dirname}", script].map(|word| made.text(word));
        return Ok(vec![
            made.member("command", made.text("uv")),
            made.member("args", made.list(args.into())),
        ]);
    }
    let config = manifest.required(server, "`server`", "mcp_config")?;
    manifest.required_text(config, "`mcp_config`", "command")?;
    let overrides = config.get("platform_overrides");
    let own = overrides.and_then(|all| all.get(platform_name(platform)));
    let field = |key| own.and_then(|own| own.member(key)).or(config.member(key));
    let fields = ["command", "args", "env"].into_iter().filter_map(field);
    Ok(fields.cloned().collect())
}

fn set_folders(package: &mut Package, host: &Host) {
    package.set("__dirname", path_text(&package.root));
    for name in ["/", "pathSeparator"] {
        package.set(name, std::path::MAIN_SEPARATOR);
    }
    let Some(home) = &host.home else { return };
    package.set("HOME", path_text(home));
    for folder in ["Desktop", "Documents", "Downloads"] {
        package.set(&folder.to_uppercase(), path_text(&home.join(folder)));
    }
}

/// An argument that is just a setting with several values becomes one argument for each.
fn spread_lists(fields: &mut [Member], options: &[UserOption]) {
    let lists = options.iter().filter_map(|option| match &option.value {
        OptionValue::Several(values) => Some((format!("${{{}}}", option.placeholder()), values)),
        _ => None,
    });
    let lists: HashMap<_, _> = lists.collect();
    let is_args = |field: &&mut Member| field.key == "args" && field.node.is_list();
    let Some(args) = fields.iter_mut().find(is_args) else {
        return;
    };
    let mut spread = Vec::new();
    for arg in args.node.items() {
        match arg.text().and_then(|text| lists.get(text)) {
            Some(values) => spread.extend(values.iter().map(|it| Made(&arg.span).text(it))),
            None => spread.push(arg.clone()),
        }
    }
    args.node = Made(&args.node.span).list(spread);
}

fn other_platform(manifest: &Document, platform: Platform) -> Option<Obstacle> {
    let listed = items_of(manifest.root.get("compatibility")?, "platforms");
    let names: Vec<_> = listed.iter().filter_map(Node::text).collect();
    if names.contains(&platform_name(platform)) {
        return None;
    }
    let location = manifest.at(&listed.first()?.span);
    let names = names.into_iter().map(str::to_owned);
    Some(ObstacleKind::OtherPlatform(names.collect()).at(location))
}

fn unconfigured(manifest: &Document, options: &[UserOption]) -> Option<Obstacle> {
    let lacking = options.iter().filter(|option| option.is_lacking());
    let keys: Vec<_> = lacking.map(|option| option.key.clone()).collect();
    let first = manifest.root.get("user_config")?.member(keys.first()?)?;
    Some(ObstacleKind::Unconfigured(keys).at(manifest.at(&first.key_span)))
}

/// The client needs no Node.js on the machine, so to lack it is no fault.
fn lacking_node(host: &Host) -> Option<Obstacle> {
    if which::which_in("node", host.variable("PATH"), &host.cwd).is_ok() {
        return None;
    }
    let reason = "it runs on Claude Desktop's built-in Node.js, and there is no `node` on PATH";
    Some(ObstacleKind::unchecked(reason, "Install Node.js to check it").at(None))
}

/// As Node.js calls it.
fn platform_name(platform: Platform) -> &'static str {
    match platform {
        Platform::Linux => "linux",
        Platform::MacOs => "darwin",
        Platform::Windows => "win32",
    }
}

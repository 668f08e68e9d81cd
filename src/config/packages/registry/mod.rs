//! A registry's `server.json`: one server for each of its `remotes` and `packages`.

mod command;
mod inputs;

use std::{collections::HashMap, path::Path};

use self::inputs::Inputs;
use super::{
    Content, Obstacle, Package, PackagedServer, Reader,
    document::{Document, Made, text_of},
    folder_name,
};
use crate::{
    clients::{Syntax, packages::LISTING},
    config::{
        ConfigFile, file,
        syntax::{Member, Node},
    },
    target::config_change::KeyPath,
};

/// Makes the fields of an entry from one item of a list.
type Translate = fn(&Node, &mut Inputs) -> Result<Vec<Member>, Obstacle>;

/// Each list, with the member that tells its items apart.
const LISTS: [(&str, &str, Translate); 2] = [
    ("remotes", "type", remote),
    ("packages", "registryType", command::fields),
];

pub(super) fn is_listing(root: &Node) -> bool {
    let has_schema = text_of(root, "$schema").is_some_and(|it| it.ends_with("server.schema.json"));
    let root = described(root);
    let has_list = LISTS.iter().any(|(key, ..)| root.get(key).is_some());
    has_schema || has_list && root.get("name").is_some()
}

/// The registry's API wraps the file in `server`.
fn described(root: &Node) -> &Node {
    root.get("server").unwrap_or(root)
}

pub(super) fn read(path: &Path, reader: Reader) -> ConfigFile {
    let mut package = Package {
        noun: "listing",
        name: folder_name(path),
        root: path.to_owned(),
        ..Package::default()
    };
    let content = file::read(path);
    let bytes = content.as_deref().ok();
    if let Some(listing) = bytes.and_then(|bytes| Document::parse(path, bytes, Syntax::Json)) {
        match servers(&listing, &mut package, reader) {
            Ok(servers) => package.content = Content::Translated(servers),
            Err(obstacle) => package.obstacle = Some(obstacle),
        }
    }
    reader.file(package, path, Some(&LISTING), content)
}

fn servers(
    listing: &Document,
    package: &mut Package,
    reader: Reader,
) -> Result<Vec<PackagedServer>, Obstacle> {
    let root = described(&listing.root);
    let (name, _) = listing.required_text(root, "the file", "name")?;
    package.name = name.rsplit('/').next().unwrap_or(name).to_owned();
    let mut servers = Vec::new();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for (key, kind_key, translate) in LISTS {
        for (index, item) in listing.list(root, key)?.iter().enumerate() {
            let kind = text_of(item, kind_key).unwrap_or(key);
            let name = match counts.entry(kind).and_modify(|it| *it += 1).or_insert(1) {
                1 => format!("{}-{kind}", package.name),
                count => format!("{}-{kind}-{count}", package.name),
            };
            let mut inputs = Inputs::new(listing, reader);
            let (fields, obstacle) = match translate(item, &mut inputs) {
                Ok(fields) => (fields, inputs.lacking()),
                Err(obstacle) => (Vec::new(), Some(obstacle)),
            };
            package.secrets.append(&mut inputs.secrets);
            let made = Made(&item.span);
            servers.push(PackagedServer {
                path: KeyPath::from_iter([key]).index(index),
                member: made.member(name, made.map(fields)),
                obstacle,
            });
        }
    }
    match servers.as_mut_slice() {
        [] => {
            let problem = "the file has neither `remotes` nor `packages`";
            return Err(listing.invalid(root, problem, "Add a remote or a package"));
        }
        [only] => only.member.key = package.name.clone(),
        _ => {}
    }
    Ok(servers)
}

fn remote(item: &Node, inputs: &mut Inputs) -> Result<Vec<Member>, Obstacle> {
    let listing = inputs.listing;
    refuse_old_format(listing, item, "transport_type", "type")?;
    let (kind, kind_node) = listing.required_text(item, "the remote", "type")?;
    if LISTING.types.iter().all(|(known, _)| *known != kind) {
        let problem = format!("a remote's `type` cannot be `{kind}`");
        return Err(listing.invalid(kind_node, problem, "Make it `streamable-http` or `sse`"));
    }
    let (url, url_node) = listing.required_text(item, "the remote", "url")?;
    let url = Made(&url_node.span).text(inputs.fill(url, item));
    let headers = inputs.named_values(listing.list(item, "headers")?, |_| None)?;
    let made = Made(&item.span);
    Ok(vec![
        made.member("type", kind_node.clone()),
        made.member("url", url),
        made.member("headers", made.map(headers)),
    ])
}

/// The registry takes no file in the format from before September 2025.
fn refuse_old_format(
    listing: &Document,
    item: &Node,
    old: &str,
    new: &str,
) -> Result<(), Obstacle> {
    match item.get(old) {
        Some(node) if item.get(new).is_none() => Err(listing.invalid(
            node,
            format!("`{old}` is from an earlier format, and is now `{new}`"),
            "Rewrite the file in the current format, which `mcp-publisher init` shows",
        )),
        _ => Ok(()),
    }
}

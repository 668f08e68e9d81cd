//! The command that runs one of a listing's packages.

use super::{
    inputs::{Inputs, argument_name, gaps, is_required},
    refuse_old_format,
};
use crate::config::{
    packages::{
        Obstacle, ObstacleKind,
        document::{Document, Made, text_of},
    },
    syntax::{Member, Node},
};

/// How the packages of one kind of registry are run.
struct Runner {
    registry: &'static str,
    /// The host that the program downloads from unless it is told another.
    host: &'static str,
    program: &'static str,
    /// Its own words, before the listing's.
    first: &'static [&'static str],
    /// What stands between a package's name and its version.
    joint: char,
    /// Its own words, between the package and the server's arguments.
    last: &'static [&'static str],
}

const CONTAINERS: &str = "oci";
#[rustfmt::skip]
const RUNNERS: [Runner; 4] = [
    Runner { registry: "npm", host: "registry.npmjs.org", program: "npx", first: &["-y"], joint: '@', last: &[] },
    Runner { registry: "pypi", host: "pypi.org", program: "uvx", first: &[], joint: '@', last: &[] },
    Runner { registry: "nuget", host: "api.nuget.org", program: "dnx", first: &[], joint: '@', last: &["--yes", "--"] },
    Runner { registry: CONTAINERS, host: "docker.io", program: "docker", first: &["run", "-i", "--rm"], joint: ':', last: &[] },
];

/// Whose arguments a list has.
#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    Runner,
    Server,
}

pub(super) fn fields(item: &Node, inputs: &mut Inputs) -> Result<Vec<Member>, Obstacle> {
    let (listing, host) = (inputs.listing, inputs.reader.host);
    refuse_old_format(listing, item, "registry_type", "registryType")?;
    let runner = runner(listing, item)?;
    let package = package(listing, item, runner)?;
    require_stdio(listing, item)?;
    let variables = listing.list(item, "environmentVariables")?;
    let env = inputs.named_values(variables, |name| host.variable(name))?;
    let mut for_runner = arguments(
        listing.list(item, "runtimeArguments")?,
        Receiver::Runner,
        inputs,
    )?;
    let for_server = arguments(
        listing.list(item, "packageArguments")?,
        Receiver::Server,
        inputs,
    )?;

    let made = Made(&package.span);
    // Some listings repeat the runner's own words.
    for_runner.retain(|word| word.text().is_none_or(|it| !runner.first.contains(&it)));
    let program = program(listing, item, runner)?;
    let mut args: Vec<_> = runner.first.iter().map(|word| made.text(*word)).collect();
    args.extend(for_runner);
    if runner.registry == CONTAINERS {
        args.extend(
            env.iter()
                .flat_map(|it| [made.text("-e"), made.text(&it.key)]),
        );
    }
    args.push(package.clone());
    args.extend(runner.last.iter().map(|word| made.text(*word)));
    args.extend(for_server);
    Ok(vec![
        made.member("command", made.text(program)),
        made.member("args", made.list(args)),
        made.member("env", made.map(env)),
    ])
}

fn runner(listing: &Document, item: &Node) -> Result<&'static Runner, Obstacle> {
    let (registry, node) = listing.required_text(item, "the package", "registryType")?;
    let known = RUNNERS.iter().find(|runner| runner.registry == registry);
    known.ok_or_else(|| {
        let advice = match registry {
            "mcpb" => "Download the bundle, and name that with `--config`",
            _ => INSTALL_IT,
        };
        let reason = format!("packages of the type `{registry}` are not downloaded");
        ObstacleKind::unchecked(reason, advice).at(listing.at(&node.span))
    })
}

const INSTALL_IT: &str = "Install the package, and check it with `mcptriage check -- COMMAND`";

/// The usual program, or one that the listing prefers and that takes the same words.
fn program<'a>(listing: &Document, item: &'a Node, runner: &Runner) -> Result<&'a str, Obstacle> {
    let Some(hint) = item.get("runtimeHint") else {
        return Ok(runner.program);
    };
    match (runner.program, hint.text()) {
        ("docker", Some(own @ "podman")) => Ok(own),
        (usual, Some(own)) if own != usual && item.get("runtimeArguments").is_some() => {
            let reason = format!("its arguments are for `{own}`, and only `{usual}` is known here");
            Err(ObstacleKind::unchecked(reason, INSTALL_IT).at(listing.at(&hint.span)))
        }
        (usual, _) => Ok(usual),
    }
}

/// The word that names the package and its version.
fn package(listing: &Document, item: &Node, runner: &Runner) -> Result<Node, Obstacle> {
    let (identifier, node) = listing.required_text(item, "the package", "identifier")?;
    if identifier.is_empty() || identifier.starts_with('-') {
        let problem = "`identifier` is not the name of a package";
        return Err(listing.invalid(node, problem, "Give the name that its registry has"));
    }
    let mut word = identifier.to_owned();
    if let Some((host, base)) = other_registry(item, runner) {
        if runner.registry != CONTAINERS {
            // The public registry may have a stranger's package of this name.
            let reason = format!("it comes from {host}, and not from {}", runner.host);
            return Err(ObstacleKind::unchecked(reason, INSTALL_IT).at(listing.at(&base.span)));
        }
        if !identifier.starts_with(&host) {
            word = format!("{host}/{identifier}");
        }
    }
    let image = identifier.rsplit('/').next().unwrap_or_default();
    let has_tag = runner.registry == CONTAINERS && image.contains(':');
    if item.get("version").is_some() && !has_tag {
        let (version, node) = listing.required_text(item, "the package", "version")?;
        if is_range(version) {
            let problem = format!("`{version}` is not one exact version");
            return Err(listing.invalid(node, problem, "Give the version that is published"));
        }
        word = format!("{word}{}{version}", runner.joint);
    }
    Ok(Made(&node.span).text(word))
}

fn other_registry<'a>(item: &'a Node, runner: &Runner) -> Option<(String, &'a Node)> {
    let base = item.get("registryBaseUrl")?;
    let url = url::Url::parse(base.text()?).ok();
    let host = url.as_ref().map_or(base.text()?, |url| url.authority());
    (host != runner.host).then(|| (host.to_owned(), base))
}

fn is_range(version: &str) -> bool {
    matches!(version, "" | "latest")
        || version.contains(['^', '~', '<', '>', '=', '*', '|', ' '])
        || version.ends_with(".x")
}

fn require_stdio(listing: &Document, item: &Node) -> Result<(), Obstacle> {
    let transport = listing.required(item, "the package", "transport")?;
    match listing.required_text(transport, "`transport`", "type")? {
        ("stdio", _) => Ok(()),
        ("streamable-http" | "sse", node) => {
            let reason = "it is a package that listens on a port";
            let advice = "Start it yourself, and check it with `mcptriage check URL`";
            Err(ObstacleKind::unchecked(reason, advice).at(listing.at(&node.span)))
        }
        (other, node) => Err(listing.invalid(
            node,
            format!("a package's transport cannot be `{other}`"),
            "Make it `stdio`, `streamable-http` or `sse`",
        )),
    }
}

/// An optional argument that has no value is left out.
fn arguments(
    items: &[Node],
    receiver: Receiver,
    inputs: &mut Inputs,
) -> Result<Vec<Node>, Obstacle> {
    let mut words = Vec::new();
    for item in items {
        let flag = flag(inputs.listing, item)?;
        let name = argument_name(item).unwrap_or("argument");
        let is_switch = flag.is_some() && is_switch(item, receiver);
        let value = inputs.value(name, item, None);
        let lacking: Vec<_> = match &value {
            Some(value) => gaps(value).collect(),
            None if is_switch => Vec::new(),
            None => vec![name],
        };
        if lacking.is_empty() {
            let own = flag.into_iter().chain(value.as_deref());
            words.extend(own.map(|word| Made(&item.span).text(word)));
        } else if is_required(item) {
            lacking.iter().for_each(|name| inputs.require(name, item));
        }
    }
    Ok(words)
}

/// The name of a named argument. A positional one has none.
fn flag<'a>(listing: &Document, item: &'a Node) -> Result<Option<&'a str>, Obstacle> {
    match listing.required_text(item, "the argument", "type")? {
        ("named", _) => Ok(Some(listing.required_text(item, "the argument", "name")?.0)),
        ("positional", _) => Ok(None),
        (other, node) => Err(listing.invalid(
            node,
            format!("an argument's `type` cannot be `{other}`"),
            "Make it `named` or `positional`",
        )),
    }
}

/// Whether a named argument stands by itself, as `--rm` does. The format has no word for that.
fn is_switch(item: &Node, receiver: Receiver) -> bool {
    let mut signs_of_value = ["valueHint", "choices", "placeholder", "isSecret"].iter();
    match text_of(item, "format") {
        Some(format) => format == "boolean" && is_required(item),
        None if signs_of_value.any(|key| item.get(key).is_some()) => false,
        None => receiver == Receiver::Runner || item.members().len() == ["type", "name"].len(),
    }
}

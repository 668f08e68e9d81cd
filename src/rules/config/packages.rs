//! What keeps a server of a plugin, an extension, a bundle or a registry's listing from starting.

use super::{
    keys::{OTHER_PROJECT, check_there},
    quoted, reference,
    status::{SHADOWED, UNCHECKED},
    variables::{INPUT, input_flags},
};
use crate::{
    base::{Layer, wording::list},
    clients::Profile,
    config::{
        facts::EntryStatus,
        packages::{ObstacleKind, Package},
    },
    rules::{Finding, Findings, Owner, Severity, View, transport::LIMIT_EXCEEDED},
};

rules! {
    /// The manifest of a plugin, an extension or an `.mcpb` bundle, or a registry's `server.json`,
    /// breaks the rules of its format, so the client does not load its server.
    ///
    /// Its author has to correct the place that the finding points at. As its user, update it.
    INVALID = "package-invalid", Config, "The package is not valid", MANIFEST,
        owner: Server;

    /// The plugin is installed, but its marketplace no longer lists it, so the client does not load
    /// it.
    ///
    /// Update the marketplace, or uninstall the plugin.
    NOT_INSTALLED = "package-not-installed", Config, "The client has lost the package",
        "https://code.claude.com/docs/en/plugins-reference",
        owner: User;

    /// A setting that the plugin or the extension requires has no value, so the client does not
    /// start its server.
    ///
    /// Give it one in the client's settings for that plugin or extension.
    UNCONFIGURED = "package-unconfigured", Config, "A required setting has no value", MANIFEST,
        owner: User;

    /// The bundle's `compatibility.platforms` leaves out this operating system.
    ///
    /// Use the bundle that is built for it.
    OTHER_PLATFORM = "package-platform", Config, "The package is for another platform", MANIFEST,
        owner: User;

    /// Claude Desktop can run an extension on a Node.js of its own. The check uses the one on
    /// `PATH`, whose version may differ, which matters most to native modules.
    OTHER_RUNTIME = "package-runtime", Launch, "The client may use another runtime", MANIFEST,
        owner: User;
}

const MANIFEST: &str = "https://github.com/modelcontextprotocol/mcpb/blob/main/MANIFEST.md";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    let origin = &facts.file.origin;
    let Some(package) = &origin.package else {
        return;
    };
    if let Some(approximation) = package.approximation.filter(|_| !view.runs.is_empty()) {
        found.push(OTHER_RUNTIME.note(approximation));
    }
    let EntryStatus::Obstructed(obstacle) = &facts.status else {
        return;
    };
    let entry = facts.entry.as_ref();
    let own_place = entry.map(|entry| facts.file.location(&entry.member.key_span));
    let location = obstacle.location.clone().or(own_place);
    let file = format!("read from {}", origin.path.display());
    let finding = describe(view, &obstacle.kind, package, origin.client);
    found.push(
        finding
            .evidence_lines(location.is_none().then_some(file))
            .at(location),
    );
}

fn describe(view: &View, obstacle: &ObstacleKind, package: &Package, profile: &Profile) -> Finding {
    let client = profile.name;
    let Package { noun, name, .. } = package;
    let subject = format!("the {noun} `{name}`");
    // An entry that is passed over is a failure only for whoever asked for it.
    let when_asked = if view.options.is_entry_named || view.options.needs_a_server() {
        Severity::Error
    } else {
        Severity::Note
    };
    match obstacle {
        ObstacleKind::Invalid { problem, advice } => INVALID
            .error(format!("{subject} is not valid: {problem}"))
            .evidence("its server cannot be started as it is written")
            .fix(advice),
        ObstacleKind::NotInstalled { problem } => NOT_INSTALLED
            .error(format!("{client} does not load {subject}: {problem}"))
            .evidence("it is still in the list of what is installed")
            .fix(format!("Update the marketplace, or uninstall the {noun}")),
        ObstacleKind::TooLarge { problem } => LIMIT_EXCEEDED
            .error(format!("{subject} was not unpacked: {problem}"))
            .in_layer(Layer::Config)
            .owned_by(Owner::User)
            .fix("Unpack it yourself, and name its `manifest.json` with `--config`"),
        ObstacleKind::Unconfigured(keys) if package.is_installed => UNCONFIGURED
            .error(format!("{subject} needs a value for {}", quoted(keys)))
            .evidence(format!("{client} does not start the server without it"))
            .fix(format!("Fill it in where {client} configures the {noun}")),
        ObstacleKind::Unconfigured(keys) => INPUT
            .stop(format!("{subject} needs a value for {}", quoted(keys)))
            .evidence("it is required, and has no default")
            .fix("Put the value in a variable of your shell, and name that with `--input ID=VARIABLE`")
            .lifted_by(keys.iter().flat_map(|key| input_flags(key))),
        ObstacleKind::OtherPlatform(platforms) => OTHER_PLATFORM
            .error(format!("{subject} runs only on {}", list(platforms.clone())))
            .evidence("its `compatibility.platforms` leaves this system out")
            .fix(format!("Use the {noun} that is built for this system")),
        ObstacleKind::OtherProject(folder) => {
            let command = check_there(view, profile, folder);
            let message = format!("{subject} is installed for another project, {folder}");
            OTHER_PROJECT
                .finding(when_asked, message)
                .evidence(format!("{client} does not load it here"))
                .fix(format!("Check it there with `{command}`"))
                .running(command)
        }
        ObstacleKind::Duplicate(winner) => SHADOWED
            .note(format!(
                "{client} leaves this server out, since another entry starts the same"
            ))
            .evidence(format!("the one that counts is at {}", reference(winner)))
            .fix(format!("Remove that entry if you want the {noun}'s")),
        ObstacleKind::Unchecked { reason, advice } => UNCHECKED
            .finding(when_asked, format!("{subject} was not checked: {reason}"))
            .evidence("it may well work")
            .fix(advice),
    }
}

//! A fault in a package's own files is its author's, although in a config it would be the user's.

use crate::{
    base::Layer,
    config::packages::Package,
    rules::{
        Finding, Owner, Rule, Severity, View,
        config::{filters, keys, packages, spoiled, status, trust, variables},
    },
};

/// What the user's own settings, machine and shell are behind, wherever the finding points.
const USERS: &[&[&Rule]] = &[
    status::RULES,
    filters::RULES,
    trust::RULES,
    spoiled::RULES,
    &[
        &keys::OTHER_PROJECT,
        &keys::NOT_READ,
        &variables::UNSET,
        &variables::INPUT,
        &packages::NOT_INSTALLED,
        &packages::UNCONFIGURED,
        &packages::OTHER_PLATFORM,
    ],
];

pub(super) fn assign_owners(view: &View, findings: &mut [Finding]) {
    let origin = view.config.as_ref().map(|facts| &facts.file.origin);
    let Some(package) = origin.and_then(|origin| origin.package.as_deref()) else {
        return;
    };
    for finding in findings.iter_mut().filter(|it| is_the_authors(it, package)) {
        finding.owner = Owner::Server;
        if let Some(fix) = finding.fix.as_mut().filter(|_| package.is_installed) {
            let Package { noun, name, .. } = package;
            fix.summary = format!(
                "Update or reinstall the {noun} `{name}`. If the fault stays, it is for its \
                 author: {}",
                fix.summary
            );
        }
    }
}

fn is_the_authors(finding: &Finding, package: &Package) -> bool {
    if !matches!(finding.severity, Severity::Error | Severity::Warning) {
        return false;
    }
    match finding.layer {
        Layer::Config => !USERS.iter().any(|rules| rules.contains(&finding.rule)),
        // A runtime that this machine lacks is the user's. A file that the package lacks is not.
        Layer::Launch if finding.owner == Owner::User => {
            finding.message.contains(&*package.root.to_string_lossy())
        }
        _ => false,
    }
}

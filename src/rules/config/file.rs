//! Can the client read the file at all?

use std::collections::HashMap;

use super::{CLIENTS, quoted, strings::BACKSLASH};
use crate::{
    base::Layer,
    clients::{Syntax, Tolerance},
    config::{
        ConfigFile,
        facts::ConfigFacts,
        syntax::{self, BYTE_ORDER_MARK, FaultKind, Member, Node, SyntaxError},
    },
    rules::{Finding, Findings, Owner, Severity, View, transport::LIMIT_EXCEEDED},
    target::config_change::{ConfigChange, Edit},
};

rules! {
    /// The file is not valid JSON, TOML or YAML, so the client loads no server from it, often
    /// without a word.
    ///
    /// Clients differ: some, such as VS Code, Zed and OpenCode, accept comments and trailing commas,
    /// Gemini CLI and Qwen Code only comments, and many neither. Correct the place that the finding
    /// points at.
    SYNTAX = "config-syntax", Config, "The config does not parse",
        "https://www.rfc-editor.org/rfc/rfc8259",
        owner: User;

    /// The file is not UTF-8. Windows PowerShell's `>` and `Out-File` write UTF-16, and old editors
    /// a local code page.
    ///
    /// Save it again as UTF-8, with no byte-order mark.
    ENCODING = "config-encoding", Config, "The config is not UTF-8",
        "https://www.rfc-editor.org/rfc/rfc8259#section-8.1",
        owner: User;

    /// The path exists, but it is a folder or a device, or your user may not read it. Neither can
    /// the client.
    UNREADABLE = "config-unreadable", Config, "The config cannot be read", CLIENTS,
        owner: User;

    /// The file starts with the invisible bytes `EF BB BF`, which Windows PowerShell's
    /// `-Encoding UTF8` writes. A strict JSON parser refuses them, so a file that looks correct is
    /// called malformed.
    ///
    /// Save it as "UTF-8", not "UTF-8 with BOM".
    BOM = "config-bom", Config, "The config starts with a byte-order mark",
        "https://www.rfc-editor.org/rfc/rfc8259#section-8.1",
        owner: User;

    /// One object has the same key twice. In JSON the later silently replaces the earlier, so an
    /// edit of the earlier has no effect. TOML and YAML refuse the whole file.
    ///
    /// Merge the two, or rename one.
    DUPLICATE_KEY = "config-duplicate-key", Config, "A key is given twice",
        "https://www.rfc-editor.org/rfc/rfc8259#section-4",
        owner: User, supersedes: [config::keys::NO_SERVERS, config::shape::SHAPE];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    match &facts.file.root {
        Err(fault) => found.push(unparsed(&facts.file, fault)),
        Ok(root) => {
            if facts.speaks_for_file || is_lost_to_byte_order_mark(facts) {
                found.extend(byte_order_mark(&facts.file));
            }
            if facts.speaks_for_file && facts.entry.is_some() {
                found.extend(loose_json(&facts.file));
            }
            found.extend(duplicates(facts, root));
        }
    }
}

fn unparsed(file: &ConfigFile, fault: &SyntaxError) -> Finding {
    let client = file.origin.client.name;
    let syntax = file.origin.dialect.syntax.name();
    let problem = &fault.problem;
    let invalid = format!("the config is not valid {syntax}: {problem}");
    let finding = match fault.kind {
        FaultKind::Syntax => SYNTAX.error(invalid),
        FaultKind::Backslash => BACKSLASH.error(invalid),
        FaultKind::DuplicateKey => DUPLICATE_KEY.error(invalid),
        FaultKind::Encoding => {
            ENCODING.error(format!("the config has the wrong encoding: {problem}"))
        }
        FaultKind::Unreadable => UNREADABLE.error(format!("the config cannot be read: {problem}")),
        FaultKind::TooDeep | FaultKind::TooLarge => LIMIT_EXCEEDED
            .error(format!("the config was not read: {problem}"))
            .in_layer(Layer::Config)
            .owned_by(Owner::User),
    };
    let location = if file.text.is_empty() {
        None
    } else {
        Some(file.location(&fault.span))
    };
    let evidence = match location.as_ref().map(|location| location.position()) {
        Some((line, column)) => format!("{client} cannot parse it at line {line}, column {column}"),
        None => format!("the file is {}", file.origin.path.display()),
    };
    let repair = fault.repair.as_ref().map(|_| Edit::Repair);
    let change = ConfigChange::of(repair.or(file.is_utf16().then_some(Edit::Reencode)));
    finding
        .at(location)
        .evidence(evidence)
        .fix(&fault.advice)
        .change(change)
}

/// A file that is called JSON, and that not all of its readers can parse.
fn loose_json(file: &ConfigFile) -> Option<Finding> {
    let reader = file.origin.dialect.strict_reader?;
    if file.origin.path.extension()? != "json" {
        return None;
    }
    let fault = syntax::parse(&file.text, Syntax::Json).err()?;
    let message = format!("the config is not strict JSON, so {reader} cannot read it");
    let finding = SYNTAX.warning(message).at(file.location(&fault.span));
    Some(finding.fix(&fault.advice))
}

fn is_lost_to_byte_order_mark(facts: &ConfigFacts) -> bool {
    facts.live_entry().is_some() && facts.file.has_refused_byte_order_mark()
}

fn byte_order_mark(file: &ConfigFile) -> Option<Finding> {
    if !file.text.starts_with(BYTE_ORDER_MARK) {
        return None;
    }
    let (severity, effect) = match file.origin.dialect.byte_order_mark {
        Tolerance::Accepts => (Severity::Note, "skips"),
        Tolerance::Unconfirmed => (Severity::Warning, "may take for invalid JSON"),
        Tolerance::Refuses => (Severity::Error, "takes for invalid JSON"),
    };
    let message = format!(
        "the config starts with a byte-order mark (BOM), which {} {effect}",
        file.origin.client.name
    );
    let finding = BOM
        .finding(severity, message)
        .at(file.location(&(0..BYTE_ORDER_MARK.len_utf8())));
    let finding = finding
        .evidence("its first three bytes are EF BB BF")
        .fix("Save the file as UTF-8 without a BOM");
    Some(finding.change(ConfigChange::of([Edit::RemoveByteOrderMark])))
}

/// Keys given twice: in the entry, and, once for the file, around the entries.
fn duplicates(facts: &ConfigFacts, root: &Node) -> Option<Finding> {
    let file = &facts.file;
    let pairs = repeated_keys(facts, root);
    let (earlier, later) = pairs.first()?;
    let names = quoted(pairs.iter().map(|(earlier, _)| &earlier.key));
    let severity = if facts.entry.is_none() && file.servers().is_empty() {
        Severity::Error
    } else {
        Severity::Warning
    };
    let finding = DUPLICATE_KEY.finding(
        severity,
        format!("the config has {names} twice, and only the later counts"),
    );
    let evidence = format!(
        "`{}` on line {} replaces the one on line {}",
        later.key,
        line_of(file, later),
        line_of(file, earlier)
    );
    Some(
        finding
            .at(file.location(&earlier.key_span))
            .evidence(evidence)
            .fix("Merge the two, or rename one"),
    )
}

/// The earlier and the later member of each repeated key that this check answers for.
fn repeated_keys<'a>(facts: &'a ConfigFacts, root: &'a Node) -> Vec<(&'a Member, &'a Member)> {
    let key = facts.file.origin.dialect.key;
    let mut pairs = Vec::new();
    if facts.speaks_for_file {
        pairs.extend(overridden(root).filter(|(earlier, _)| earlier.key == key));
        for (_, section) in facts.file.sections() {
            if let Some(servers) = section.get(key) {
                pairs.extend(overridden(servers));
            }
        }
    }
    if let Some(entry) = facts.live_entry() {
        let node = &entry.member.node;
        pairs.extend(overridden(node));
        for field in node.members() {
            pairs.extend(overridden(&field.node));
        }
    }
    pairs.retain(|(earlier, _)| !earlier.key.starts_with(['/', '_']));
    pairs
}

fn line_of(file: &ConfigFile, member: &Member) -> usize {
    let (line, _) = file.location(&member.key_span).position();
    line
}

/// Each member that a later one replaces, with that later one.
fn overridden(node: &Node) -> impl Iterator<Item = (&Member, &Member)> {
    let mut seen = HashMap::new();
    node.members()
        .iter()
        .filter_map(move |member| Some((seen.insert(&member.key, member)?, member)))
}

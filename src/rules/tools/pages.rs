//! The pages of MCP Apps, which tools link to.

use serde_json::Value;

use super::{examples, label, listed, listing::last_words};
use crate::{
    base::wording::{closest, count},
    evidence::Exchange,
    mcp::{
        List, Message, Tool,
        apps::{self, AppPages, Link},
    },
    rules::{About, Finding, Findings, Severity, View, complaint::Trouble},
};

rules! {
    /// A tool links to a page in `_meta.ui.resourceUri`, and a host of MCP Apps cannot show it. The
    /// link is no `ui://` URI, or reading it fails, or it gives no HTML of the type
    /// `text/html;profile=mcp-app`. The tool can still be called, and the user sees an empty frame.
    /// It is a warning, and an error if the read kills the server, or fails under `--sweep`.
    ///
    /// Register the page as a resource under that very URI, and build it before the server starts.
    APP_PAGE_BROKEN = "app-page-broken", Tools, "A tool's `ui://` page cannot be shown",
        "https://github.com/modelcontextprotocol/ext-apps",
        owner: Server;

    /// A tool links to a page, and the server's capabilities lack the extension
    /// `io.modelcontextprotocol/ui`. Many hosts show the page all the same, so this is a note, but
    /// a host may use an extension only if both sides declare it. It is a warning if the server
    /// declares it with `mimeTypes` that leave out the type of its pages.
    ///
    /// Add `"extensions": {"io.modelcontextprotocol/ui": {}}` to the capabilities.
    APP_EXTENSION_UNDECLARED = "app-extension-undeclared", Tools,
        "The server has pages, and does not declare MCP Apps",
        "https://github.com/modelcontextprotocol/ext-apps",
        owner: Server;
}

struct BrokenPage<'a> {
    tool: &'a Tool,
    severity: Severity,
    /// What the tool links to, as the end of a sentence.
    what: String,
    evidence: Vec<String>,
    fix: String,
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    // `inspect` describes the pages that it reads, and passes no verdict on them.
    if view.options.app_pages == AppPages::Served {
        found.extend(broken_pages(view));
        found.extend(undeclared(view));
    }
}

fn undeclared(view: &View) -> Option<Finding> {
    let mut tools = listed(view).iter();
    let tool = tools.find(|tool| apps::link_of(tool).page().is_some())?;
    let links = format!("{} links to a page", label(tool.name()));
    let mut handshakes = view.handshakes.iter();
    let declared = handshakes.find_map(|it| it.capabilities()["extensions"].get(apps::EXTENSION));
    let Some(settings) = declared else {
        let finding = APP_EXTENSION_UNDECLARED
            .note(format!("{links}, but the server does not declare MCP Apps"))
            .evidence(format!("its capabilities have no `{}`", apps::EXTENSION))
            .fix(format!(
                "If a host does not show the page, add `\"extensions\": {{\"{}\": {{}}}}` to the \
                 capabilities",
                apps::EXTENSION
            ));
        return Some(finding);
    };
    let types = settings["mimeTypes"].as_array()?;
    if types
        .iter()
        .filter_map(Value::as_str)
        .any(apps::is_page_type)
    {
        return None;
    }
    let finding = APP_EXTENSION_UNDECLARED
        .warning(format!(
            "{links}, but the server declares other types of page"
        ))
        .evidence(format!("its `mimeTypes` are {}", settings["mimeTypes"]))
        .fix(format!("Put `{}` in `mimeTypes`", apps::MIME_TYPE));
    Some(finding)
}

fn broken_pages(view: &View) -> Option<Finding> {
    let tools = listed(view).iter();
    let broken: Vec<BrokenPage> = tools.filter_map(|tool| judge(view, tool)).collect();
    let worst = broken.iter().min_by_key(|page| page.severity)?;
    let others: Vec<String> = broken
        .iter()
        .filter(|page| page.tool.name() != worst.tool.name())
        .map(BrokenPage::describe)
        .collect();
    let message = match others.len() {
        0 => worst.describe(),
        more => format!(
            "{}; {} cannot show theirs",
            worst.describe(),
            count(more, "more tool")
        ),
    };
    let finding = APP_PAGE_BROKEN
        .finding(worst.severity, message)
        .about(broken.iter().map(|page| About::tool(page.tool.name())))
        .evidence_lines(worst.evidence.clone())
        .evidence_lines(examples(others.into_iter()));
    Some(finding.fix(&worst.fix))
}

impl<'a> BrokenPage<'a> {
    fn new(tool: &'a Tool, what: String, evidence: String, fix: impl Into<String>) -> Self {
        Self {
            tool,
            severity: Severity::Warning,
            what,
            evidence: vec![evidence],
            fix: fix.into(),
        }
    }

    fn describe(&self) -> String {
        format!("{} links to {}", label(self.tool.name()), self.what)
    }
}

fn judge<'a>(view: &View, tool: &'a Tool) -> Option<BrokenPage<'a>> {
    let uri = match apps::link_of(tool) {
        Link::Absent => return None,
        Link::Page(uri) => uri,
        Link::Invalid(link) => {
            return Some(BrokenPage::new(
                tool,
                "something other than a `ui://` page".to_owned(),
                format!("its `resourceUri` is {link}"),
                "Give the page a URI that starts with `ui://`, in the link and in the resource",
            ));
        }
    };
    if !view.declares("resources") {
        return Some(BrokenPage::new(
            tool,
            format!("`{uri}`, but the server has no resources"),
            "the handshake declares no `resources` capability".to_owned(),
            "Register the page as a resource, or remove the link",
        ));
    }
    let read = view.read_of(uri)?;
    match read.result() {
        Some(result) => unusable(tool, uri, result).or_else(|| misplaced(view, tool, uri, result)),
        None => Some(unreadable(view, tool, uri, read)),
    }
}

fn unreadable<'a>(view: &View, tool: &'a Tool, uri: &str, read: &Exchange) -> BrokenPage<'a> {
    let words = read.reply.and_then(Message::error_text).unwrap_or_default();
    let uris: Vec<&str> = view.keys_of(List::RESOURCES).collect();
    let fix = match closest(uri, uris.iter().copied()) {
        _ if read.death().is_some() => {
            "Catch the errors of the code that reads the page".to_owned()
        }
        _ if uris.contains(&uri) && Trouble::of(&words) == Some(Trouble::Missing) => {
            "Build the page, and read its file by a path that does not depend on the working \
             directory"
                .to_owned()
        }
        _ if uris.contains(&uri) => "Make the resource's handler return the page".to_owned(),
        Some(meant) => format!("Link to `{meant}`, which the server lists"),
        None => format!("Register the page as a resource under `{uri}`"),
    };
    let what = format!("`{uri}`, which cannot be read");
    let mut page = BrokenPage::new(tool, what, read.describe(), fix);
    page.evidence.extend(last_words(read));
    if view.options.sweep {
        page.severity = Severity::Error;
    }
    if read.death().is_some() {
        page.severity = Severity::Error;
        page.what = format!("`{uri}`, and the server dies when that is read");
    }
    page
}

/// A result of another shape is for the protocol's rules.
fn unusable<'a>(tool: &'a Tool, uri: &str, result: &Value) -> Option<BrokenPage<'a>> {
    result["contents"].as_array()?;
    let content = apps::content_for(result, uri).unwrap_or(&Value::Null);
    let has_body = ["text", "blob"]
        .iter()
        .filter_map(|member| content[member].as_str())
        .any(|body| !body.trim().is_empty());
    if !has_body {
        return Some(BrokenPage::new(
            tool,
            format!("`{uri}`, which is empty"),
            "resources/read: the result has no `text` or `blob` for that URI".to_owned(),
            "Return the page's HTML as the `text` of an item with that `uri`",
        ));
    }
    let mime_type = &content["mimeType"];
    if mime_type.as_str().is_some_and(apps::is_page_type) {
        return None;
    }
    Some(BrokenPage::new(
        tool,
        format!("`{uri}`, which is not of the type that hosts show"),
        format!("resources/read: its `mimeType` is {mime_type}"),
        format!("Set the content's `mimeType` to `{}`", apps::MIME_TYPE),
    ))
}

/// Hosts read a page's `csp` and `permissions` from the resource, and never from the tool.
fn misplaced<'a>(view: &View, tool: &'a Tool, uri: &str, result: &Value) -> Option<BrokenPage<'a>> {
    let places = [
        apps::content_for(result, uri),
        view.entry(List::RESOURCES, uri),
    ];
    let has = |holder: &Value, member: &str| !holder["_meta"]["ui"][member].is_null();
    let member = ["csp", "permissions"].into_iter().find(|member| {
        has(tool.json(), member) && !places.iter().flatten().any(|place| has(place, member))
    })?;
    Some(BrokenPage::new(
        tool,
        format!("`{uri}`, which will not get its `{member}`"),
        format!("`_meta.ui.{member}` is on the tool, and not on the page"),
        format!("Move `_meta.ui.{member}` to the content that `resources/read` returns"),
    ))
}

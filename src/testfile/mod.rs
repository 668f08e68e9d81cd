//! Reads a test file into operations. Every mistake in it is found here, before anything starts.

mod format;
mod mistake;
mod reader;
mod references;
mod server;
mod spelling;
mod steps;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub(crate) use format::schema;
use mistake::Mistake;
use reader::Reader;
use references::{Known, Scope, Variables};
use serde::Deserialize;
pub(crate) use server::{Process, Server};
use url::Url;

use crate::{
    base::{
        Host, Location, files,
        limits::{TEST_FILE_BYTES, TEST_STEPS, TESTS},
    },
    clients::Syntax,
    config::syntax::{self, FaultKind, Node, Span, SyntaxError},
    mcp::{
        Era, Operation,
        step::template::{self, Values},
    },
};

const INIT_ADVICE: &str = "`mcptriage test --init FILE TARGET` writes a new file to start from";

pub(crate) struct TestFile {
    /// `None` too if the run has another server.
    pub server: Option<Server>,
    pub allow_write: Vec<String>,
    pub timeout: Option<Duration>,
    /// Those that were selected.
    pub tests: Vec<Test>,
    /// What the file takes from the environment and no output may show, by its variable's name.
    pub secrets: BTreeMap<String, String>,
}

pub(crate) struct Test {
    pub name: String,
    pub place: Location,
    pub era: Option<Era>,
    /// Why it is not run.
    pub skip: Option<String>,
    pub roots: Option<Vec<Url>>,
    pub operations: Vec<Operation>,
}

/// The parts of the file that a run uses.
pub(crate) struct Selection<'s> {
    /// Each test whose name contains one of these, in any letter case. With none, every test.
    pub only: &'s [String],
    pub has_other_server: bool,
}

/// Why a file cannot be run.
pub(crate) struct Refusal {
    pub place: Option<Location>,
    pub problem: String,
    pub advice: Option<String>,
}

pub(crate) fn load(path: &Path, host: &Host, selection: &Selection) -> Result<TestFile, Refusal> {
    let text = read(path).map_err(|error| Refusal {
        place: None,
        problem: format!("cannot read {}: {error}", path.display()),
        advice: (error.kind() == io::ErrorKind::NotFound).then(|| INIT_ADVICE.to_owned()),
    })?;
    parse(path, text.into(), host, selection)
}

/// `text` is that of the file at `path`.
pub(crate) fn parse(
    path: &Path,
    text: Arc<str>,
    host: &Host,
    selection: &Selection,
) -> Result<TestFile, Refusal> {
    let source = Source { path, text };
    let folder = match path.parent() {
        Some(parent) if parent != Path::new("") => host.cwd.join(parent),
        _ => host.cwd.clone(),
    };
    let loader = Loader {
        source: &source,
        folder,
        selection,
        variables: Variables::new(host),
    };
    loader.file().map_err(|mistake| Refusal {
        place: mistake.span.map(|span| source.place(&span)),
        problem: mistake.problem,
        advice: mistake.advice,
    })
}

fn read(path: &Path) -> io::Result<String> {
    let file = files::Limited::new(files::open(path)?, TEST_FILE_BYTES)?;
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(file).read_to_string(&mut text)?;
    Ok(text)
}

struct Source<'p> {
    path: &'p Path,
    text: Arc<str>,
}

impl Source<'_> {
    fn place(&self, span: &Span) -> Location {
        Location {
            file: self.path.to_owned(),
            text: self.text.clone(),
            span: span.clone(),
        }
    }

    fn parse(&self) -> Result<Node, Mistake> {
        let mut root =
            syntax::parse(&self.text, Syntax::Yaml).map_err(|error| self.explain(error))?;
        spelling::refuse_tags(&self.text)?;
        reader::expand_merges(&mut root)?;
        Ok(root)
    }

    fn explain(&self, error: SyntaxError) -> Mistake {
        let place = self.place(&error.span);
        let (before, inside, after) = place.line();
        let is_at_reference = before.ends_with('$') && [inside, after].concat().starts_with('{');
        if error.kind == FaultKind::Syntax && is_at_reference {
            return Mistake::new("between braces or brackets, YAML takes `${...}` only in quotes")
                .at(&error.span)
                .advise("Put the whole value in quotes, as in {id: \"${id}\"}");
        }
        error.into()
    }
}

struct Loader<'l> {
    source: &'l Source<'l>,
    folder: PathBuf,
    selection: &'l Selection<'l>,
    variables: Variables<'l>,
}

impl Loader<'_> {
    fn file(mut self) -> Result<TestFile, Mistake> {
        let root = self.source.parse()?;
        if matches!(root.value, syntax::Value::Null) {
            return Err(
                Mistake::new(format!("{} is empty", self.source.path.display()))
                    .advise(INIT_ADVICE),
            );
        }
        let nodes = root.get("tests").map(Node::items).unwrap_or_default();
        check_limits(nodes)?;
        let file = format::File::deserialize(Reader(&root)).map_err(|it| it.at(&root.span))?;
        spelling::check(&root, &self.source.text)?;
        if nodes.is_empty() {
            return Err(Mistake::new("the file has no tests").at(span_of(&root, "tests")));
        }
        let server = match (file.server, root.get("server")) {
            (Some(server), Some(node)) => self.server(server, node)?,
            _ => None,
        };
        check_names(&file.tests, nodes)?;
        self.selection.check(&file.tests)?;
        let mut tests = Vec::new();
        for (test, node) in file.tests.into_iter().zip(nodes) {
            let test = self.test(test, node)?;
            if self.selection.includes(&test.name) {
                tests.push(test);
            }
        }
        Ok(TestFile {
            server,
            allow_write: file.allow_write.map(|all| all.0).unwrap_or_default(),
            timeout: file.timeout.map(|time| time.0),
            tests,
            secrets: self.variables.secrets,
        })
    }

    fn server(&mut self, given: format::Server, node: &Node) -> Result<Option<Server>, Mistake> {
        let is_used = !self.selection.has_other_server;
        server::check(node, &mut self.variables, is_used)?;
        is_used
            .then(|| server::read(given, node, &self.variables, &self.folder))
            .transpose()
    }

    fn test(&mut self, test: format::Test, node: &Node) -> Result<Test, Mistake> {
        let nodes = node.get("steps").map(Node::items).unwrap_or_default();
        if nodes.is_empty() {
            return Err(Mistake::new("this test has no steps, so it cannot fail")
                .at(span_of(node, "steps"))
                .advise("Add one, such as `- call: TOOL`"));
        }
        let is_used = test.skip.is_none() && self.selection.includes(&test.name.0);
        let mut saved = BTreeSet::new();
        let roots = match (test.roots, node.get("roots")) {
            (Some(roots), Some(node)) => Some(self.roots(&roots, node, is_used)?),
            _ => None,
        };
        let mut operations = Vec::new();
        for (step, node) in test.steps.into_iter().zip(nodes) {
            let scope = Scope {
                saved: &saved,
                is_used,
                is_secret: true,
            };
            let operation = self
                .step(step, node, scope)
                .map_err(|mistake| mistake.at(&node.span))?;
            let saves = operation.step.iter().flat_map(|step| &step.saves);
            saved.extend(saves.map(|save| save.name.clone()));
            operations.push(operation);
        }
        Ok(Test {
            name: test.name.0,
            place: self.source.place(span_of(node, "name")),
            era: test.era.map(|era| match era {
                format::Era::Legacy => Era::Legacy,
                format::Era::Modern => Era::Modern,
            }),
            skip: test.skip.map(|format::Reason::Words(reason)| reason),
            roots,
            operations,
        })
    }

    fn step(
        &mut self,
        step: format::Step,
        node: &Node,
        scope: Scope,
    ) -> Result<Operation, Mistake> {
        let mut operation = steps::operation(step, node, self.source.place(&node.span))?;
        let expectations = node.get("expect").map(Node::members).unwrap_or_default();
        let mut known = Known::Beforehand;
        for member in node.members().iter().chain(expectations) {
            match member.key.as_str() {
                "expect" | "save" | "matches" => {}
                "call" | "prompt" | "request" if member.node.text().is_some_and(has_reference) => {
                    return Err(references::not_filled_in("a name").at(&member.node.span));
                }
                _ => known = known.max(self.variables.resolve(&member.node, scope)?),
            }
        }
        if let Some(step) = &mut operation.step {
            Arc::make_mut(step).unfilled = Some(self.variables.take_values());
        }
        if known == Known::DuringTheTest {
            return Ok(operation);
        }
        Ok(template::filled(&operation, &Values::new()).into_owned())
    }

    fn roots(&mut self, roots: &[String], node: &Node, is_used: bool) -> Result<Vec<Url>, Mistake> {
        let scope = Scope {
            saved: &BTreeSet::new(),
            is_used,
            is_secret: false,
        };
        self.variables.resolve(node, scope)?;
        let urls = roots.iter().zip(node.items()).map(|(root, node)| {
            root_url(&self.variables.fill(root), &self.folder).ok_or_else(|| {
                Mistake::new("a root is a folder's path or a `file://` URI").at(&node.span)
            })
        });
        urls.collect()
    }
}

impl Selection<'_> {
    fn includes(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|part| has_part(name, part))
    }

    /// A misspelt `--only` must not pass for a run without failures.
    fn check(&self, tests: &[format::Test]) -> Result<(), Mistake> {
        let names = || tests.iter().map(|test| test.name.0.as_str());
        let mut parts = self.only.iter();
        let Some(part) = parts.find(|part| !names().any(|name| has_part(name, part))) else {
            return Ok(());
        };
        let mistake = Mistake::new(format!("--only: no test's name contains `{part}`"));
        let words = names().flat_map(str::split_whitespace);
        match crate::base::wording::closest(part, names().chain(words)) {
            Some(meant) => Err(mistake.advise(format!("Did you mean `{meant}`?"))),
            None => Err(mistake),
        }
    }
}

fn has_part(name: &str, part: &str) -> bool {
    name.to_lowercase().contains(&part.to_lowercase())
}

fn has_reference(text: &str) -> bool {
    text.contains("${")
}

fn root_url(root: &str, folder: &Path) -> Option<Url> {
    if root.contains("://") {
        return Url::parse(root).ok().filter(|url| url.scheme() == "file");
    }
    // Parsing it again resolves `..`.
    Url::parse(Url::from_file_path(folder.join(root)).ok()?.as_str()).ok()
}

fn check_limits(tests: &[Node]) -> Result<(), Mistake> {
    let mut steps = tests
        .iter()
        .flat_map(|test| test.get("steps").map(Node::items).unwrap_or_default());
    let (excess, limit) = match (tests.get(TESTS), steps.nth(TEST_STEPS)) {
        (Some(test), _) => (test, format!("{TESTS} tests")),
        (None, Some(step)) => (step, format!("{TEST_STEPS} steps")),
        (None, None) => return Ok(()),
    };
    Err(Mistake::new(format!("the file has more than {limit}"))
        .at(&excess.span)
        .advise("Split it, or use `--repeat` to run steps many times"))
}

/// Reports and `--only` know a test by its name.
fn check_names(tests: &[format::Test], nodes: &[Node]) -> Result<(), Mistake> {
    let mut names = HashSet::new();
    for (test, node) in tests.iter().zip(nodes) {
        let problem = match test.name.0.trim() {
            "" => "this name is empty",
            name if !names.insert(name) => "an earlier test has the same name",
            _ => continue,
        };
        return Err(Mistake::new(problem)
            .at(span_of(node, "name"))
            .advise("Give each test a name of its own"));
    }
    Ok(())
}

/// Where the value of `key` stands, or else the whole of `node`.
fn span_of<'n>(node: &'n Node, key: &str) -> &'n Span {
    &node.get(key).unwrap_or(node).span
}

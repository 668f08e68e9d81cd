//! The test file that `test --init` writes. It will be committed, so it holds nothing that a report
//! would mask.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt::{Result, Write},
    path::Path,
};

use serde_json::{Map, Value, json};

use crate::{
    base::secrets::{PrivateKind, merged},
    mcp::{Tool, ToolArguments, step::template::escaped},
    policy::{offer, write},
    redact::Redactor,
    rules::View,
    schema,
    target::{Endpoint, Launch, Remote},
};

/// Of each kind. More would be no start, and a file has its limits.
const MOST_TESTS: usize = 200;
const FILL_IN: &str = "fill in the arguments";

pub(crate) struct Starter {
    pub text: String,
    pub tests: usize,
    /// Those among them that wait for the user.
    pub skipped: usize,
    /// The variables that the file names, and that this shell does not have.
    pub unset: Vec<String>,
}

/// `folder` is where the file will be.
pub(crate) fn starter(view: &View, folder: &Path) -> Starter {
    let mut redactor = view.investigation.redactor();
    for tool in view.tools() {
        redactor.show(tool.name());
    }
    let mut writer = Writer {
        view,
        redactor,
        variables: BTreeMap::new(),
        names: HashSet::new(),
        out: String::new(),
        skipped: 0,
    };
    // Writing to a string cannot fail.
    _ = writer.file(folder);
    let mut unset: Vec<String> = writer.variables.into_values().collect();
    unset.retain(|name| view.target.host.variable(name).is_none());
    Starter {
        text: writer.out,
        tests: writer.names.len(),
        skipped: writer.skipped,
        unset,
    }
}

struct Writer<'v, 'a> {
    view: &'v View<'a>,
    redactor: Redactor,
    /// The variable that stands for each value which is not written.
    variables: BTreeMap<String, String>,
    /// Those of the tests so far.
    names: HashSet<String>,
    out: String,
    skipped: usize,
}

impl Writer<'_, '_> {
    fn file(&mut self, folder: &Path) -> Result {
        self.out.push_str(
            "# Run it with `mcptriage test FILE`. `mcptriage schema test` prints a schema for \
             editors.\n\
             # A step passes with any result that is not an error, until you add what to expect:\n\
             #   expect: {text: some words, json: {/count: 2}}\n\
             server:\n",
        );
        match &self.view.target.endpoint {
            Endpoint::Command(launch) => self.command(launch, folder)?,
            Endpoint::Url(remote) => self.url(remote)?,
            Endpoint::Absent => {}
        }
        self.out.push_str(
            "\n# A tool that may change something is called only if it is listed here.\n\
             # allow-write: [TOOL]\n\ntests:\n",
        );
        let view = self.view;
        for tool in view.tools().iter().take(MOST_TESTS) {
            self.tool(tool)?;
        }
        for resource in view.entries_of("resources/list").take(MOST_TESTS) {
            self.test("read", &resource["uri"], &Map::new(), None)?;
        }
        for prompt in view.entries_of("prompts/list").take(MOST_TESTS) {
            self.prompt(prompt)?;
        }
        if self.names.is_empty() {
            self.test("request", &"tools/list".into(), &Map::new(), None)?;
        }
        Ok(())
    }

    fn command(&mut self, launch: &Launch, folder: &Path) -> Result {
        let program = self.given(&launch.program, "MCP_COMMAND");
        writeln!(self.out, "  command: {program}")?;
        let mut args = Vec::new();
        for (number, word) in (1..).zip(&launch.args) {
            args.push(self.given(word, &format!("MCP_ARGUMENT_{number}")));
        }
        if !args.is_empty() {
            writeln!(self.out, "  args: [{}]", args.join(", "))?;
        }
        if launch.cwd != folder {
            let cwd = self.given(&path_from(folder, &launch.cwd), "MCP_CWD");
            writeln!(self.out, "  cwd: {cwd}")?;
        }
        let declared: BTreeSet<&String> = launch.declared.iter().collect();
        let values = declared
            .into_iter()
            .filter_map(|name| launch.env.get_key_value(name));
        self.pairs(
            "env",
            values.map(|(name, value)| (name.clone(), value)),
            |name| name.to_owned(),
        )
    }

    fn url(&mut self, remote: &Remote) -> Result {
        let url = self.given(remote.url.as_str(), "MCP_URL_SECRET");
        writeln!(self.out, "  url: {url}")?;
        let headers = remote
            .headers
            .iter()
            .map(|(name, value)| (name.clone(), value));
        self.pairs("headers", headers, |name| {
            format!("MCP_{}", name.to_uppercase())
        })
    }

    /// `variable` names the variable for a value that cannot be written.
    fn pairs<'p>(
        &mut self,
        key: &str,
        pairs: impl Iterator<Item = (String, &'p String)>,
        variable: impl Fn(&str) -> String,
    ) -> Result {
        for (index, (name, value)) in pairs.enumerate() {
            if index == 0 {
                writeln!(self.out, "  {key}:")?;
            }
            let value = self.given(value, &variable(&name));
            writeln!(self.out, "    {}: {value}", scalar(&name))?;
        }
        Ok(())
    }

    /// A value that the user gave, with a variable in place of each private part.
    fn given(&mut self, text: &str, variable: &str) -> String {
        let found = merged(self.redactor.find(text));
        let parts: Vec<_> = found
            .into_iter()
            .map(|found| (found.span, found.kind == PrivateKind::Home))
            .collect();
        let mut written = String::new();
        let mut done = 0;
        for (span, is_home) in parts {
            // A `$` before the reference would make it an escape.
            let start = done + text[done..span.start].trim_end_matches('$').len();
            let wanted = if is_home { "HOME" } else { variable };
            let name = self.variable_for(&text[start..span.end], wanted);
            written += &format!("{}${{env:{name}}}", escaped(&text[done..start]));
            done = span.end;
        }
        scalar(&(written + &escaped(&text[done..])))
    }

    /// A variable of this shell that has `value`, or else a new one with a name like `wanted`.
    fn variable_for(&mut self, value: &str, wanted: &str) -> String {
        let shell = &self.view.target.host.env;
        let wanted = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let holders = shell.iter().filter(|(_, held)| *held == value);
        let holder = holders
            .map(|(name, _)| name)
            .min_by_key(|name| **name != wanted);
        let is_free = |name: &String| {
            !shell.contains_key(name) && !self.variables.values().any(|taken| taken == name)
        };
        let mut fresh = (1..).map(|number| match number {
            1 => wanted.clone(),
            _ => format!("{wanted}_{number}"),
        });
        let name = holder.cloned().or_else(|| fresh.find(is_free));
        let entry = self.variables.entry(value.to_owned());
        entry.or_insert(name.unwrap_or_default()).clone()
    }

    fn tool(&mut self, tool: &Tool) -> Result {
        let input = &tool.json()["inputSchema"];
        let required: Vec<&str> = schema::strings(&input["required"]).collect();
        let mut arguments = Map::new();
        for (name, part) in schema::parameters(input) {
            if required.contains(&name) {
                arguments.insert(name.to_owned(), placeholder(part));
            }
        }
        let offered = offer::call_for(tool);
        let is_echo = offered
            .as_ref()
            .is_some_and(|call| call.arguments == ToolArguments::Echo && arguments.len() == 1);
        if is_echo {
            arguments
                .values_mut()
                .for_each(|value| *value = "hello".into());
        }
        let skip = match offered {
            Some(_) => None,
            None if write::suspicion(tool).is_some() => {
                Some("it may change something, so add it to allow-write first")
            }
            None if arguments.is_empty() => Some("make sure that it is safe to call"),
            None => Some(FILL_IN),
        };
        if !self.test("call", &tool.name().into(), &arguments, skip)? {
            return Ok(());
        }
        if tool.needs_task() {
            writeln!(self.out, "        task: true")?;
        }
        if is_echo {
            writeln!(self.out, "        expect: {{text: hello}}")?;
        }
        Ok(())
    }

    fn prompt(&mut self, prompt: &Value) -> Result {
        let listed = prompt["arguments"].as_array().into_iter().flatten();
        let arguments: Map<String, Value> = listed
            .filter(|argument| argument["required"] == true)
            .filter_map(|argument| Some((argument["name"].as_str()?.to_owned(), json!(""))))
            .collect();
        let skip = (!arguments.is_empty()).then_some(FILL_IN);
        self.test("prompt", &prompt["name"], &arguments, skip)
            .map(drop)
    }

    /// Writes a test of one step, unless it is there already or has something private in it.
    fn test(
        &mut self,
        kind: &str,
        subject: &Value,
        arguments: &Map<String, Value>,
        skip: Option<&str>,
    ) -> std::result::Result<bool, std::fmt::Error> {
        let subject = subject.as_str().unwrap_or_default();
        let is_fit = |text: &str| *self.redactor.clean(text) == *text && !text.contains("${");
        let is_writable = is_fit(subject) && arguments.keys().all(|name| is_fit(name));
        let name = format!("{kind} {}", subject.trim());
        if subject.is_empty() || !is_writable || !self.names.insert(name.clone()) {
            return Ok(false);
        }
        writeln!(self.out, "  - name: {}", scalar(&name))?;
        if let Some(reason) = skip {
            self.skipped += 1;
            writeln!(self.out, "    skip: {reason}")?;
        }
        writeln!(self.out, "    steps:\n      - {kind}: {}", scalar(subject))?;
        if !arguments.is_empty() {
            writeln!(self.out, "        with:")?;
        }
        for (name, value) in arguments {
            writeln!(self.out, "          {}: {value}", scalar(name))?;
        }
        Ok(true)
    }
}

/// A value of the right type. None is taken from the schema, whose defaults may be private.
fn placeholder(part: &Value) -> Value {
    match schema::strings(&part["type"]).next() {
        Some("integer" | "number") => json!(0),
        Some("boolean") => json!(false),
        Some("array") => json!([]),
        Some("object") => json!({}),
        _ => json!(""),
    }
}

/// `text` as YAML, in quotes unless it is plainly a word or a path.
fn scalar(text: &str) -> String {
    const OTHER_TYPES: [&str; 7] = ["true", "false", "null", "yes", "no", "on", "off"];
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " _-./".contains(c))
        && !OTHER_TYPES.contains(&text.to_lowercase().as_str());
    if is_plain {
        text.to_owned()
    } else {
        Value::from(text).to_string()
    }
}

/// A relative path if one of the two is inside the other, so that it holds in any checkout.
fn path_from(folder: &Path, to: &Path) -> String {
    match (to.strip_prefix(folder), folder.strip_prefix(to)) {
        (Ok(below), _) => below.display().to_string(),
        (_, Ok(below)) => vec![".."; below.components().count()].join("/"),
        _ => to.display().to_string(),
    }
}

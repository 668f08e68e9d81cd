//! The `inspect` command.

mod words;

use std::{io::Write, process::ExitCode, time::Duration};

use mcptriage::{
    evidence::{Evidence, View},
    mcp::{self, Revision},
    options::{Arguments, Call, Inspection, Options},
    probe,
    redact::Redactor,
    report::{Context, Invocation, Report, inspection, text},
    rules::Severity,
    target::{Endpoint, Host, HttpTransport},
};
use serde_json::{Map, Value, json};
pub use words::rearrange;

use super::{
    Failure,
    approval::Approval,
    check::{json_object, pairs},
    console::Terminal,
    runtime,
    target_args::TargetArgs,
};

/// Send one request and print its result, as the MCP Inspector's command line does
#[derive(clap::Args)]
#[command(override_usage = "mcptriage inspect [COMMAND... | URL] --method METHOD [OPTIONS]")]
#[command(mut_arg("fix", |fix| fix.hide(true)))]
#[command(mut_arg("yes", |yes| yes.help("Start a discovered entry without asking; it lifts no other gate")))]
pub struct Args {
    /// The request to send
    #[arg(long, value_parser = METHODS)]
    method: String,
    /// The tool to call
    #[arg(long, value_name = "NAME", required_if_eq("method", mcp::TOOLS_CALL))]
    tool_name: Option<String>,
    /// Arguments of the call, typed by the tool's schema
    #[arg(long, value_name = "KEY=VALUE")]
    tool_arg: Vec<String>,
    /// The call's arguments as a JSON object
    #[arg(long, value_name = "JSON", conflicts_with = "tool_arg")]
    tool_args_json: Option<String>,
    /// The resource to read
    #[arg(long, required_if_eq("method", "resources/read"))]
    uri: Option<String>,
    /// The prompt to get
    #[arg(long, value_name = "NAME", required_if_eq("method", "prompts/get"))]
    prompt_name: Option<String>,
    /// Arguments of the prompt
    #[arg(long, value_name = "KEY=VALUE")]
    prompt_args: Vec<String>,
    /// The level to set
    #[arg(long, value_name = "LEVEL", required_if_eq("method", "logging/setLevel"))]
    log_level: Option<String>,
    /// Members of `_meta` on each request
    #[arg(long, value_name = "KEY=VALUE", alias = "tool-metadata")]
    metadata: Vec<String>,
    /// The transport [default: found out]
    #[arg(long, value_parser = ["stdio", "http", "sse"])]
    transport: Option<String>,
    /// The server's URL, as an option
    #[arg(long, value_name = "URL")]
    server_url: Option<String>,
    /// The era to speak; `auto` prefers the modern one [default: legacy, or modern if the server speaks nothing else]
    #[arg(long, value_name = "ERA", value_parser = ["legacy", "auto", "modern"])]
    protocol_era: Option<String>,
    /// The same as --timeout, in milliseconds
    #[arg(long, value_name = "MS")]
    connect_timeout: Option<u32>,
    /// `json` prints one line, with the result under `result`
    #[arg(long, value_parser = ["text", "json"], default_value = "text")]
    format: String,
    /// Print no diagnosis unless the request fails
    #[arg(long, short)]
    quiet: bool,
    #[arg(long, hide = true)]
    cli: bool,
    #[command(flatten)]
    target: TargetArgs,
}

const METHODS: [&str; 9] = [
    mcp::INITIALIZE,
    mcp::TOOLS_LIST,
    mcp::TOOLS_CALL,
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "prompts/list",
    "prompts/get",
    "logging/setLevel",
];

pub fn run(mut args: Args) -> Result<ExitCode, Failure> {
    if args.target.config.fix {
        return Err("inspect changes no config; --fix is an option of check".into());
    }
    if let Some(url) = args.server_url.take() {
        args.target.set_url(url)?;
    }
    let terminal = Terminal::silent();
    let evidence = args.evidence()?;
    let console = terminal.line_for(&evidence);
    let checked = [runtime::until_interrupted(probe::check(evidence, &console))?];
    let [evidence] = &checked;
    let report = Report::new(&checked, &Context { invocation: Some(Invocation::for_gates(args.target.other_words())) });
    let causes = || report.servers.iter().flat_map(|server| &server.findings);
    let result =
        inspection::result(&View::new(evidence)).filter(|_| causes().all(|finding| finding.severity != Severity::Stop));
    let is_success = result.as_ref().is_some_and(|result| result["isError"] != true);
    if let Some(result) = result {
        let mut redactor = Redactor::default();
        redactor.learn(evidence);
        let printed = inspection::render(result, args.format == "json", &redactor);
        _ = std::io::stdout().write_all(printed.as_bytes());
    }
    let diagnosis = match is_success {
        true if args.quiet => String::new(),
        true => report.servers.iter().map(text::render_causes).collect(),
        false => text::render(&report),
    };
    _ = anstream::stderr().write_all(diagnosis.as_bytes());
    Ok(ExitCode::from(if is_success { 0 } else { report.exit_status().max(1) }))
}

impl Args {
    fn evidence(&self) -> Result<Evidence, Failure> {
        if !self.target.names_a_server() {
            return Err("name a server: a command, a URL, or --config FILE with --server NAME".into());
        }
        let mut targets = self.target.load(&Host::current(), &self.options()?)?;
        if targets.len() > 1 {
            let names = mcptriage::rules::wording::list(targets.iter().map(|evidence| &evidence.target.name));
            return Err(format!("choose one server with --server: there are {names}"));
        }
        Approval::default().settle(&mut targets);
        let mut evidence = targets.pop().ok_or("the config has no server")?;
        match (&mut evidence.target.endpoint, self.transport.as_deref()) {
            (Endpoint::Url(remote), Some("http")) => remote.transport = Some(HttpTransport::Streamable),
            (Endpoint::Url(remote), Some("sse")) => remote.transport = Some(HttpTransport::OldSse),
            (Endpoint::Url(_), Some(_)) => return Err("--transport stdio needs a command, not a URL".into()),
            (Endpoint::Command(_), Some("http" | "sse")) => return Err("--transport http and sse need a URL".into()),
            _ => {}
        }
        Ok(evidence)
    }

    fn options(&self) -> Result<Options, Failure> {
        let params = match self.method.as_str() {
            "resources/read" => json!({"uri": self.uri}),
            "prompts/get" => {
                let arguments: Map<_, _> =
                    pairs("--prompt-args", &self.prompt_args)?.into_iter().map(|(k, v)| (k, v.into())).collect();
                json!({"name": self.prompt_name, "arguments": arguments})
            }
            "logging/setLevel" => json!({"level": self.log_level}),
            _ => json!({}),
        };
        let typed = |(key, text): (String, String)| (key, serde_json::from_str(&text).unwrap_or(Value::String(text)));
        let meta = pairs("--metadata", &self.metadata)?.into_iter().map(typed).collect();
        let json = json_object("--tool-args-json", self.tool_args_json.as_deref())?;
        let arguments = Arguments::Given { json, pairs: pairs("--tool-arg", &self.tool_arg)? };
        let tool = self.tool_name.clone().filter(|_| self.method == mcp::TOOLS_CALL);
        let (opening, protocols) = match self.protocol_era.as_deref() {
            Some("modern") => (Revision::MODERN, vec![Revision::MODERN]),
            Some("auto") => (Revision::MODERN, Vec::new()),
            _ => (Revision::NEWEST_LEGACY, Vec::new()),
        };
        let given = self.target.options();
        let connect_timeout = self.connect_timeout.filter(|ms| *ms > 0).map(|ms| Duration::from_millis(ms.into()));
        Ok(Options {
            inspection: Some(Inspection {
                method: self.method.clone(),
                params,
                meta,
                call_meta: Map::new(),
                opening,
                required_era: None,
                capabilities: mcp::requests::Capabilities::Plain,
                app_pages: mcptriage::options::AppPages::None,
            }),
            call: tool.map(|tool| Call { tool, arguments, expect_text: None }),
            timeout: given.timeout.or(connect_timeout),
            quick: true,
            protocols,
            ..given
        })
    }
}

//! The options that say what `inspect` asks.

use std::time::Duration;

use crate::{
    mcp::{
        self, Era, Expectation, Operation, OperationKind, RawOperation, Revision, TaskUse,
        ToolArguments, ToolCall, apps::AppPages, requests::Capabilities,
    },
    policy::{FixedHandshake, Options},
    session::Lists,
};
use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::{entry::EntrySettings, output::InspectFormat};
use crate::cli::{CommandError, check};

#[derive(clap::Args)]
pub(crate) struct RequestArgs {
    /// The request to send
    #[arg(long, value_parser = METHODS)]
    pub method: String,
    /// The tool to call
    #[arg(long, value_name = "NAME", required_if_eq("method", mcp::TOOLS_CALL))]
    pub tool_name: Option<String>,
    /// Arguments of the call; a value is read as JSON where the tool's schema takes that
    #[arg(long, value_name = "KEY=VALUE")]
    tool_arg: Vec<String>,
    /// The call's arguments as a JSON object
    #[arg(long, value_name = "JSON", conflicts_with = "tool_arg")]
    tool_args_json: Option<String>,
    /// Members of `_meta` on the call alone
    #[arg(long, value_name = "KEY=VALUE")]
    tool_metadata: Vec<String>,
    /// Send the arguments even if the tool's schema refuses them
    #[arg(long, conflicts_with = "app_info")]
    no_validate: bool,
    /// Ask for a task of a legacy tool that only allows one; a tool that requires one always gets
    /// it
    #[arg(long, conflicts_with = "app_info")]
    pub task: bool,
    /// The resource to read
    #[arg(long, required_if_eq("method", mcp::RESOURCES_READ))]
    uri: Option<String>,
    /// The prompt to get
    #[arg(long, value_name = "NAME", required_if_eq("method", mcp::PROMPTS_GET))]
    prompt_name: Option<String>,
    /// Arguments of the prompt
    #[arg(long, value_name = "KEY=VALUE")]
    prompt_args: Vec<String>,
    /// The level to set
    #[arg(long, value_name = "LEVEL", value_parser = LOG_LEVELS)]
    #[arg(required_if_eq("method", mcp::SET_LOG_LEVEL))]
    log_level: Option<String>,
    /// Members of `_meta` on each request after the handshake
    #[arg(long, value_name = "KEY=VALUE")]
    metadata: Vec<String>,
    /// Describe the MCP App of the named tool, or of each listed one, and call nothing; exit 2 if
    /// the named one has none
    #[arg(long)]
    pub app_info: bool,
    /// Declare the MCP Apps extension to the server
    #[arg(long)]
    advertise_apps: bool,
    /// The era to insist on; `auto` prefers the modern one [default: legacy, or modern if the
    /// server speaks nothing else]
    #[arg(long, value_name = "ERA")]
    protocol_era: Option<EraChoice>,
    /// The longest wait for the handshake, in milliseconds; 0 is no limit [default: --timeout]
    #[arg(long, value_name = "MS", value_parser = connect_timeout)]
    connect_timeout: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum EraChoice {
    Legacy,
    Auto,
    Modern,
}

const METHODS: [&str; 9] = [
    mcp::INITIALIZE,
    mcp::TOOLS_LIST,
    mcp::TOOLS_CALL,
    "resources/list",
    "resources/templates/list",
    mcp::RESOURCES_READ,
    "prompts/list",
    mcp::PROMPTS_GET,
    mcp::SET_LOG_LEVEL,
];

const LOG_LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

impl RequestArgs {
    /// Refuses an option that would have no effect with the method.
    pub(crate) fn validate(&self) -> Result<(), CommandError> {
        let needs = [
            ("--tool-name", self.tool_name.is_some(), mcp::TOOLS_CALL),
            ("--tool-arg", !self.tool_arg.is_empty(), mcp::TOOLS_CALL),
            (
                "--tool-args-json",
                self.tool_args_json.is_some(),
                mcp::TOOLS_CALL,
            ),
            (
                "--tool-metadata",
                !self.tool_metadata.is_empty(),
                mcp::TOOLS_CALL,
            ),
            ("--no-validate", self.no_validate, mcp::TOOLS_CALL),
            ("--task", self.task, mcp::TOOLS_CALL),
            ("--uri", self.uri.is_some(), mcp::RESOURCES_READ),
            (
                "--prompt-name",
                self.prompt_name.is_some(),
                mcp::PROMPTS_GET,
            ),
            (
                "--prompt-args",
                !self.prompt_args.is_empty(),
                mcp::PROMPTS_GET,
            ),
            ("--log-level", self.log_level.is_some(), mcp::SET_LOG_LEVEL),
        ];
        for (option, is_given, method) in needs {
            if is_given && self.method != method {
                return Err(format!(
                    "{option} has no effect with {}; it needs --method {method}",
                    self.method
                ));
            }
        }
        if self.app_info && !self.method.starts_with("tools/") {
            return Err(
                "--app-info needs --method tools/list, or tools/call with --tool-name".into(),
            );
        }
        if !self.metadata.is_empty() && self.method == mcp::INITIALIZE {
            return Err(
                "--metadata has no effect with initialize; use it with another method".into(),
            );
        }
        Ok(())
    }

    /// Adds the request to `options`. What the command line says outranks the config's entry.
    pub(crate) fn apply(
        &self,
        options: &mut Options,
        entry: EntrySettings,
        format: InspectFormat,
    ) -> Result<(), CommandError> {
        let handshake = self.handshake(self.protocol_era.or(entry.era));
        if handshake.required_era == Some(Era::Modern) {
            options.protocols = vec![Revision::MODERN];
        }
        options.handshake = Some(handshake);
        options.meta = entry
            .meta
            .into_iter()
            .chain(metadata("--metadata", &self.metadata)?)
            .collect();
        options.app_pages = self.app_pages(format);
        let operation = self.operation()?;
        if self.app_info {
            options.expect_tools = Vec::from_iter(self.tool_name.clone());
        } else {
            options.operations = Vec::from_iter(operation);
        }
        options.connect_timeout = self.connect_timeout.or(entry.connect_timeout);
        options.allow.invalid_arguments = self.no_validate;
        options.quick = true;
        Ok(())
    }

    /// The call's arguments, as they were typed.
    pub(crate) fn argument_words(&self) -> impl Iterator<Item = &String> {
        self.tool_arg.iter().chain(&self.tool_args_json)
    }

    fn handshake(&self, era: Option<EraChoice>) -> FixedHandshake {
        let (revision, required_era) = match era {
            None => (Revision::NEWEST_LEGACY, None),
            Some(EraChoice::Legacy) => (Revision::NEWEST_LEGACY, Some(Era::Legacy)),
            Some(EraChoice::Auto) => (Revision::MODERN, None),
            Some(EraChoice::Modern) => (Revision::MODERN, Some(Era::Modern)),
        };
        let capabilities = if self.advertise_apps {
            Capabilities::Apps
        } else {
            Capabilities::Plain
        };
        let lists = if self.method.starts_with("tools/") {
            Lists::Tools
        } else {
            Lists::Nothing
        };
        FixedHandshake {
            revision,
            required_era,
            capabilities,
            lists,
        }
    }

    /// `None` for the handshake and the list of tools, which come with the connection.
    fn operation(&self) -> Result<Option<Operation>, CommandError> {
        let kind = match self.method.as_str() {
            mcp::INITIALIZE | mcp::TOOLS_LIST => return Ok(None),
            mcp::TOOLS_CALL => {
                let tool = self.tool_name.clone().unwrap_or_default();
                OperationKind::CallTool(ToolCall {
                    tool,
                    arguments: self.arguments()?,
                })
            }
            mcp::RESOURCES_READ => OperationKind::ReadResource {
                uri: self.uri.clone().unwrap_or_default(),
            },
            mcp::PROMPTS_GET => {
                let name = self.prompt_name.clone().unwrap_or_default();
                let pairs = pairs("--prompt-args", &self.prompt_args)?;
                let arguments = pairs
                    .into_iter()
                    .map(|(name, text)| (name, Value::String(text)))
                    .collect();
                OperationKind::GetPrompt { name, arguments }
            }
            mcp::SET_LOG_LEVEL => self.raw(json!({"level": self.log_level})),
            _ => self.raw(json!({})),
        };
        let meta = metadata("--tool-metadata", &self.tool_metadata)?;
        Ok(Some(Operation {
            meta,
            tasks: self.task_use(),
            ..Operation::new(kind, Expectation::Success)
        }))
    }

    fn task_use(&self) -> TaskUse {
        match self.method.as_str() {
            mcp::TOOLS_CALL if self.task => TaskUse::Preferred,
            mcp::TOOLS_CALL => TaskUse::Accepted,
            _ => TaskUse::Never,
        }
    }

    fn raw(&self, params: Value) -> OperationKind {
        OperationKind::Raw(RawOperation::Request {
            method: self.method.clone(),
            params,
        })
    }

    fn arguments(&self) -> Result<ToolArguments, CommandError> {
        let Some(text) = &self.tool_args_json else {
            let pairs = pairs("--tool-arg", &self.tool_arg)?;
            return Ok(ToolArguments::JsonFirst(pairs));
        };
        Ok(ToolArguments::Given {
            json: check::json_object("--tool-args-json", Some(text))?,
            pairs: Vec::new(),
        })
    }

    /// The Inspector's JSON envelope describes the app of the tool that it called, asked or not.
    fn app_pages(&self, format: InspectFormat) -> AppPages {
        match &self.tool_name {
            Some(tool) if self.app_info || format == InspectFormat::Json => {
                AppPages::OfTool(tool.clone())
            }
            None if self.app_info => AppPages::All,
            _ => AppPages::None,
        }
    }
}

fn metadata(option: &str, words: &[String]) -> Result<Map<String, Value>, CommandError> {
    let mut members = Map::new();
    for (key, text) in pairs(option, words)? {
        let value = serde_json::from_str(&text).unwrap_or(Value::String(text));
        members.insert(key, value);
    }
    Ok(members)
}

fn pairs(option: &str, words: &[String]) -> Result<Vec<(String, String)>, CommandError> {
    if words.iter().any(|word| word.starts_with('=')) {
        return Err(format!("{option} takes KEY=VALUE, and one has no key"));
    }
    check::pairs(option, words)
}

pub(crate) fn connect_timeout(milliseconds: &str) -> Result<Duration, String> {
    /// The Inspector's largest value. At 24 days it also stands in for no limit.
    const LONGEST: f64 = i32::MAX as f64;
    match milliseconds.trim().parse::<f64>() {
        Ok(0.0) => Ok(Duration::from_secs_f64(LONGEST / 1000.0)),
        Ok(limit) if limit > 0.0 && limit <= LONGEST => Ok(Duration::from_secs_f64(limit / 1000.0)),
        _ => Err(format!(
            "expected a number of milliseconds, from 0 to {LONGEST}"
        )),
    }
}

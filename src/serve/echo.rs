//! The server's MCP side: one tool that returns the text it is given.

use std::borrow::Cow;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, MetaObject, PaginatedRequestParams, ProtocolVersion, ServerCapabilities,
        ServerConfig, Tool, ToolAnnotations, object,
    },
    service::RequestContext,
};
use serde_json::json;

use super::{Eras, Fault, Settings};
use crate::mcp::META_SERVER;

const NAME: &str = "mcptriage-echo";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const TOOL: &str = "echo";

pub(crate) struct Echo {
    pub settings: Settings,
}

impl ServerHandler for Echo {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(NAME, VERSION))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        match self.settings.eras {
            Eras::Modern => vec![ProtocolVersion::V_2026_07_28].into(),
            Eras::Legacy => {
                ProtocolVersion::known_up_to(&ProtocolVersion::LATEST_WITH_INITIALIZE).into()
            }
            Eras::Dual => ProtocolVersion::KNOWN_VERSIONS.into(),
        }
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if request.is_some_and(|request| request.cursor.is_some()) {
            return Err(ErrorData::invalid_params(
                "unknown cursor: the list has one page",
                None,
            ));
        }
        let mut list = ListToolsResult::with_all_items(vec![self.tool()]);
        list.meta = self.meta(&context);
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != TOOL {
            return Err(ErrorData::invalid_params(
                format!("unknown tool: {}", request.name),
                None,
            ));
        }
        let text = request
            .arguments
            .as_ref()
            .and_then(|arguments| arguments.get("text")?.as_str());
        let mut result = match text {
            Some(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            None => CallToolResult::error(vec![ContentBlock::text(
                "the argument `text` must be a string",
            )]),
        };
        result.meta = self.meta(&context);
        Ok(result.into())
    }
}

impl Echo {
    /// With no `initialize` to say so once, each modern result says which server it is from.
    fn meta(&self, context: &RequestContext<RoleServer>) -> Option<MetaObject> {
        if context.protocol_version() != Some(ProtocolVersion::V_2026_07_28) {
            return None;
        }
        let meta = json!({META_SERVER: {"name": NAME, "version": VERSION}});
        Some(MetaObject(object(meta)))
    }

    fn tool(&self) -> Tool {
        // Python's name for the type is a common slip in schemas written by hand.
        let text_type = if self.settings.fault == Some(Fault::BadSchema) {
            "str"
        } else {
            "string"
        };
        let schema = json!({
            "type": "object",
            "properties": {"text": {"type": text_type, "description": "The text to return"}},
            "required": ["text"],
        });
        Tool::new(
            TOOL,
            "Returns the text that it is given, unchanged",
            object(schema),
        )
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    }
}

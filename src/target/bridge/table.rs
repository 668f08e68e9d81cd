//! The known bridges, and how each is told which headers and which transport to use.

use crate::mcp::HttpTransport::{self, OldSse, Streamable};

#[derive(Debug)]
pub(crate) struct Kind {
    /// A part of its name. It may stand in a package's spec or in a path.
    pub name: &'static str,
    /// Options that take `Name: value`.
    pub(super) header_options: &'static [&'static str],
    /// Options that take a name, and then a value.
    pub(super) pair_options: &'static [&'static str],
    /// Options, and variables, that hold a bearer token.
    pub(super) token_options: &'static [&'static str],
    pub(super) token_variable: Option<&'static str>,
    /// Whether it fills in `${NAME}` in a header, from its own environment.
    pub(super) expands_headers: bool,
    /// Options with which it gets a credential by its own means.
    pub(super) own_credential_options: &'static [&'static str],
    pub(super) transport: TransportChoice,
    pub is_node: bool,
    /// Whether it opens a browser for a login, and keeps the token.
    pub logs_in: bool,
    /// How a user makes it send a header.
    pub header_advice: &'static str,
    /// What makes it speak the newer era too.
    pub modern_option: &'static [&'static str],
}

#[derive(Debug)]
pub(super) enum TransportChoice {
    /// By the value of `--transport`. Any other value, like `None`, lets it try both.
    Named {
        values: [(HttpTransport, &'static str); 2],
        default: Option<HttpTransport>,
    },
    /// By the option that the URL is given to.
    UrlOption([(HttpTransport, &'static str); 2]),
    /// HTTP+SSE if the path has `/sse` in it.
    ByPath,
    Unknown,
}

const PLAIN: Kind = Kind {
    name: "",
    header_options: &["--header"],
    pair_options: &[],
    token_options: &[],
    token_variable: None,
    expands_headers: false,
    own_credential_options: &[],
    transport: TransportChoice::Unknown,
    is_node: false,
    logs_in: false,
    header_advice: "its option for headers",
    modern_option: &[],
};

/// As of mcp-proxy 0.13.
const MCP_PROXY: Kind = Kind {
    name: "mcp-proxy",
    header_options: &[],
    pair_options: &["-H", "--headers"],
    token_variable: Some("API_ACCESS_TOKEN"),
    own_credential_options: &["--client-id", "--username"],
    transport: TransportChoice::Named {
        values: [(Streamable, "streamablehttp"), (OldSse, "sse")],
        default: Some(OldSse),
    },
    header_advice: "`--headers NAME VALUE`, or a token in `API_ACCESS_TOKEN`",
    ..PLAIN
};

/// The first whose name fits is taken.
pub(super) static KINDS: [Kind; 7] = [
    // As of 0.18.
    Kind {
        name: "mcp-remote",
        expands_headers: true,
        own_credential_options: &["--header-file", "--header-command", "--client-credentials"],
        transport: TransportChoice::Named {
            values: [(Streamable, "http-only"), (OldSse, "sse-only")],
            default: None,
        },
        is_node: true,
        logs_in: true,
        header_advice: "`--header` and `Authorization:${AUTH_HEADER}` in its arguments, with \
                        `AUTH_HEADER` in its env",
        modern_option: &["--protocol", "auto"],
        ..PLAIN
    },
    // It signs each request, and so takes none of mcp-proxy's options.
    Kind {
        name: "mcp-proxy-for-aws",
        ..PLAIN
    },
    MCP_PROXY,
    Kind {
        name: "mcp_proxy",
        ..MCP_PROXY
    },
    // As of 4.0.
    Kind {
        name: "supergateway",
        token_options: &["--oauth2Bearer"],
        transport: TransportChoice::UrlOption([
            (Streamable, "--streamableHttp"),
            (OldSse, "--sse"),
        ]),
        is_node: true,
        header_advice: "`--header 'NAME: VALUE'` or `--oauth2Bearer TOKEN`",
        ..PLAIN
    },
    Kind {
        name: "mcp-bridge",
        ..PLAIN
    },
    Kind {
        name: "mcp-stdio-to-",
        ..PLAIN
    },
];

/// It is a bridge only as `fastmcp run URL`.
pub(super) static FASTMCP: Kind = Kind {
    name: "fastmcp",
    header_options: &[],
    transport: TransportChoice::ByPath,
    header_advice: "a config file in place of the URL, since `fastmcp run URL` sends no header",
    ..PLAIN
};

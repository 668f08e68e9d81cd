//! Finds out why an MCP server does not work.

pub mod base;
pub mod cli;
pub mod clients;
pub mod config;
pub mod diagnosis;
pub mod engine;
pub mod evidence;
pub mod mcp;
pub mod policy;
pub mod recording;
pub mod redact;
pub mod report;
pub mod rules;
pub mod schema;
pub mod serve;
pub mod session;
pub mod tap;
pub mod target;
pub mod wire;

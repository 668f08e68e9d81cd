//! Finds out why an MCP server does not work.
//!
//! Data flows one way: a [`target::Target`] is probed, the [`evidence::Evidence`] is judged by pure
//! [`rules`], and the [`diagnosis::Diagnosis`] passes through [`redact`] to become a [`report`].

pub mod acceptance;
pub mod clients;
pub mod diagnosis;
pub mod evidence;
pub mod files;
pub mod limits;
pub mod mcp;
pub mod options;
pub mod probe;
pub mod recording;
pub mod redact;
pub mod report;
pub mod rules;
pub mod schema;
pub mod serve;
pub mod tap;
pub mod target;
pub mod wire;

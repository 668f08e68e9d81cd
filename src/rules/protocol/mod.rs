//! Do both sides share an era and a revision?

pub(crate) mod envelope;
pub(crate) mod era;
pub(crate) mod probe;
pub(crate) mod refusal;
pub(crate) mod request;
pub(crate) mod shape;
mod upgrade;

pub(crate) use envelope::{INVALID_JSONRPC, answered_notification, wrong_id};
pub(crate) use era::ERA_MISMATCH;
pub(crate) use shape::RESULT_SHAPE;

use super::RuleGroup;
use crate::{evidence::Handshake, mcp};

pub(crate) static GROUPS: &[RuleGroup] = groups![envelope, shape, probe, era, request];

/// Whether a refusal says, in one of the usual ways, that the server is of the other era.
pub(crate) fn is_era_refusal(handshake: &Handshake) -> bool {
    let Some(reply) = handshake.exchange.reply else {
        return false;
    };
    let text = reply.error_text().unwrap_or_default().to_lowercase();
    let has_era_code = matches!(
        reply.error_code(),
        Some(mcp::METHOD_NOT_FOUND | mcp::UNSUPPORTED_VERSION | mcp::HEADER_MISMATCH)
    );
    let signs = ["_meta", "protocol version", mcp::Revision::MODERN.as_str()];
    has_era_code || signs.iter().any(|sign| text.contains(sign))
}

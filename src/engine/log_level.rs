//! The log level, which some clients set as they connect to a legacy server that declares logging.
//!
//! It is set only over HTTP. There an error status ends such a client's connection, while over
//! stdio a refusal is merely logged.

use serde_json::{Value, json};

use super::{RunPlan, operations};
use crate::{
    clients::Lapse,
    evidence::{Occasion, Run, Transport},
    mcp::{self, Expectation, Operation, OperationKind, RawOperation},
    session::{Lists, Session},
    target::Target,
};

/// Whether to set it in a run whose handshake had this `result`.
pub(super) fn is_due(plan: &RunPlan, target: &Target, result: &Value) -> bool {
    let is_legacy = result["protocolVersion"].is_string();
    plan.lists == Lists::Everything
        && plan.transport != Transport::Stdio
        && is_legacy
        && result["capabilities"]["logging"].is_object()
        && (target.client.is_none() || target.fails_on(Lapse::LogLevelRefused))
}

pub(super) async fn set(session: &mut Session<'_>, run: &mut Run) {
    let request = RawOperation::Request {
        method: mcp::SET_LOG_LEVEL.to_owned(),
        params: json!({"level": "info"}),
    };
    let operation = Operation::new(OperationKind::Raw(request), Expectation::AnyReply);
    operations::perform(operation, Occasion::Probe, session, run).await;
}

//! The tool-by-client table: which client or model API does what to which tool.

use std::collections::HashMap;

use super::{
    hazard::{Hit, client_of, severity},
    listed, names, portable, sizes,
};
use crate::{
    clients::tool_limits::{Basis, LimitEffect, consumers},
    rules::{Severity, View},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct EffectTable {
    /// The clients and APIs that do something to a tool.
    pub columns: Vec<&'static str>,
    /// The tools that have a warning or an error, in the server's order.
    pub rows: Vec<EffectRow>,
}

#[derive(Clone, Debug)]
pub(crate) struct EffectRow {
    /// As the server wrote it, not yet masked.
    pub tool: String,
    /// One for each column. `None` where nothing is known to happen.
    pub cells: Vec<Option<PortabilityCell>>,
}

/// The worst that one client does to one tool, and the code of the finding that explains it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PortabilityCell {
    pub effect: LimitEffect,
    pub code: &'static str,
}

pub(crate) fn portability(view: &View) -> EffectTable {
    let client = client_of(view);
    let mut cases = [portable::cases, names::cases, sizes::cases]
        .into_iter()
        .flat_map(|of| of(view))
        .collect::<Vec<_>>();
    cases.retain(|case| {
        case.hits
            .iter()
            .any(|hit| severity(client, hit).is_some_and(|it| it <= Severity::Warning))
    });

    let mut by_tool: HashMap<&str, HashMap<&str, PortabilityCell>> = HashMap::new();
    // Most clients rename an odd tool, which would fill the table with harmless columns.
    let is_shown = |(consumer, reaction): &&Hit| {
        let is_own = client == Some(consumer);
        reaction.basis <= Basis::Observed && (reaction.effect != LimitEffect::Renamed || is_own)
    };
    for case in &cases {
        for (consumer, reaction) in case.hits.iter().filter(is_shown) {
            let cell = PortabilityCell {
                effect: reaction.effect,
                code: case.rule.code,
            };
            let worst = by_tool
                .entry(case.tool)
                .or_default()
                .entry(consumer.name)
                .or_insert(cell);
            *worst = std::cmp::min_by_key(*worst, cell, |cell| cell.effect);
        }
    }
    let is_used = |name: &&str| by_tool.values().any(|cells| cells.contains_key(name));
    let columns: Vec<&str> = consumers()
        .map(|consumer| consumer.name)
        .filter(is_used)
        .collect();
    let rows = listed(view).iter().filter_map(|tool| {
        let cells = by_tool.remove(tool.name())?;
        let cells = columns
            .iter()
            .map(|column| cells.get(column).copied())
            .collect();
        Some(EffectRow {
            tool: tool.name().to_owned(),
            cells,
        })
    });
    EffectTable {
        rows: rows.collect(),
        columns,
    }
}

//! The tool-by-client table: which client or model API does what to which tool.

use std::collections::HashMap;

use super::{
    hazard::{Hit, client_of, severity},
    listed, names, portable, sizes,
};
use crate::{
    clients::tool_limits::{Basis, Consumer, LimitEffect, consumers},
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
    let mut by_tool = worst_effects(view);
    let columns: Vec<&str> = consumers()
        .map(|consumer| consumer.name)
        .filter(|name| by_tool.values().any(|cells| cells.contains_key(name)))
        .collect();
    let mut rows = Vec::new();
    for tool in listed(view) {
        let Some(cells) = by_tool.remove(tool.name()) else {
            continue;
        };
        let cells = columns.iter().map(|column| cells.get(column).copied());
        rows.push(EffectRow {
            tool: tool.name().to_owned(),
            cells: cells.collect(),
        });
    }
    EffectTable { columns, rows }
}

/// The cells by the tool's name, and then by the consumer's.
fn worst_effects<'a>(view: &View<'a>) -> HashMap<&'a str, HashMap<&'static str, PortabilityCell>> {
    let client = client_of(view);
    let mut cases = portable::cases(view);
    cases.extend(names::cases(view));
    cases.extend(sizes::cases(view));
    cases.retain(|case| {
        let mut levels = case.hits.iter().filter_map(|hit| severity(client, hit));
        levels.any(|level| level <= Severity::Warning)
    });

    let mut by_tool: HashMap<&str, HashMap<&str, PortabilityCell>> = HashMap::new();
    for case in &cases {
        for (consumer, reaction) in case.hits.iter().filter(|hit| is_shown(client, hit)) {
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
    by_tool
}

/// Most clients rename an odd tool, which would fill the table with harmless columns.
fn is_shown(client: Option<&Consumer>, &(consumer, reaction): &Hit) -> bool {
    let is_own = client == Some(consumer);
    reaction.basis <= Basis::Observed && (reaction.effect != LimitEffect::Renamed || is_own)
}

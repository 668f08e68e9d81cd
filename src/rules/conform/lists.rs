//! Capabilities, the lists behind them, and their pages.

use std::collections::BTreeSet;

use super::{
    case::Case,
    check::{EVERY, Judgement, Level::*, MAR_2025, MODERN, Unmet, all_of, applies_if, verdict},
};
use crate::{
    base::wording::count,
    evidence::conform::{Probe, ProbedList},
    mcp,
};

const TOOLS: &str = spec!("server/tools");
const PAGINATION: &str = spec!("server/utilities/pagination");

checks! {
    /// Tools, resources, prompts and completions are asked for although the server does not declare
    /// them.
    CAPABILITY_DECLARED = "spec-capability-declared", Protocol, "What is served is also declared",
        Must, EVERY, TOOLS, capability_declared,
        "Declare the capability, or answer its methods with error -32601.",
        owner: Server, supersedes: [tools::listing::TOOLS_CAPABILITY_MISSING];

    /// Tools, resources and prompts are listed, where they are declared.
    CAPABILITY_SERVED = "spec-capability-served", Protocol, "What is declared can be listed",
        Must, MODERN, TOOLS, capability_served,
        "Answer the list, even if it is empty, or stop declaring the capability.",
        owner: Server,
        supersedes: [tools::listing::TOOLS_LIST_FAILED, tools::listing::DECLARED_LIST_FAILED];

    /// Each list is read on two processes or connections, with the same credential, and the names
    /// are compared.
    LIST_INVARIANT = "spec-list-invariant", Tools, "The lists do not depend on the connection",
        Must, MODERN, TOOLS, list_invariant,
        "Build each list from nothing but the server's own state and the request's credential.",
        owner: Server;

    /// The tools are listed twice. A stable order lets clients and model providers cache them.
    TOOL_ORDER = "spec-tool-order", Tools, "The tools come in the same order each time",
        Should, MODERN, TOOLS, tool_order,
        "Sort the tools, or keep them in a list.",
        owner: Server;

    /// The second page of each list is asked for twice.
    CURSOR_STABLE = "spec-cursor-stable", Protocol, "A cursor gives the same page again",
        Should, EVERY, PAGINATION, cursor_stable,
        "Make a cursor name a place in the list, which using it does not move.",
        owner: Server;

    /// A list is asked for with an invented cursor.
    CURSOR_INVALID = "spec-cursor-invalid", Protocol, "An unknown cursor gets error -32602",
        Should, EVERY, PAGINATION, cursor_invalid,
        "Refuse a cursor that the server did not issue with error -32602.",
        owner: Server;
}

fn capability_declared(case: &Case) -> Judgement {
    case.capabilities()?;
    let mut judgements = Vec::new();
    for list in [
        ProbedList::Tools,
        ProbedList::Resources,
        ProbedList::Prompts,
    ] {
        judgements.push(unserved_if_undeclared(
            case,
            Probe::Undeclared(list),
            list.capability(),
        ));
    }
    if case.revision >= MAR_2025 {
        judgements.push(unserved_if_undeclared(
            case,
            Probe::UnknownCompletion,
            "completions",
        ));
    }
    all_of(judgements)
}

fn unserved_if_undeclared(case: &Case, probe: Probe, capability: &str) -> Judgement {
    applies_if(!case.declares(capability), "the server declares them all")?;
    let probed = case.answer(probe)?;
    let seen = probed.line();
    if probed.result().is_none() {
        return Ok(seen);
    }
    Err(Unmet::Broken(format!(
        "{seen}, although `{capability}` is not declared"
    )))
}

fn capability_served(case: &Case) -> Judgement {
    let mut lists = case.lists()?;
    // Nothing obliges a server with resources to have templates.
    lists.retain(|list| *list != ProbedList::Templates);
    all_of(lists.into_iter().map(|list| {
        let probed = case.answer(Probe::List(list))?;
        probed.verdict(probed.result().is_some())
    }))
}

/// The names in a list, on the first connection and on the second.
fn twice<'a>(case: &Case<'a>, list: ProbedList) -> Result<[Vec<&'a str>; 2], Unmet> {
    Ok([
        case.names(Probe::List(list))?,
        case.names(Probe::Relist(list))?,
    ])
}

fn list_invariant(case: &Case) -> Judgement {
    let mut lists = case.lists()?;
    lists.retain(|list| *list != ProbedList::Templates || case.entries(Probe::List(*list)).is_ok());
    all_of(lists.into_iter().map(|list| has_same_names(case, list)))
}

fn has_same_names(case: &Case, list: ProbedList) -> Judgement {
    let [first, second] = twice(case, list)?.map(BTreeSet::from_iter);
    let method = list.method();
    match first.symmetric_difference(&second).next() {
        Some(name) => Err(Unmet::Broken(format!(
            "{method}: `{name}` is listed on one connection only"
        ))),
        None => Ok(format!("{method}: the same {}", count(first.len(), "name"))),
    }
}

fn tool_order(case: &Case) -> Judgement {
    case.needs("tools")?;
    let [first, second] = twice(case, ProbedList::Tools)?;
    let mut pairs = common(&first, &second)
        .into_iter()
        .zip(common(&second, &first));
    match pairs.find(|(one, other)| one != other) {
        Some((one, other)) => verdict(false, format!("`{other}` took the place of `{one}`")),
        None => Ok("the order was the same".to_owned()),
    }
}

/// Those of `names` that are also in `others`, in the order of `names`.
fn common<'a>(names: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    let others: BTreeSet<&str> = others.iter().copied().collect();
    names
        .iter()
        .copied()
        .filter(|name| others.contains(name))
        .collect()
}

fn cursor_stable(case: &Case) -> Judgement {
    all_of(
        case.lists()?
            .into_iter()
            .map(|list| repeats_second_page(case, list)),
    )
}

fn repeats_second_page(case: &Case, list: ProbedList) -> Judgement {
    case.answer(Probe::List(list))?;
    let Some(second) = case.all(Probe::List(list)).nth(1) else {
        return Err(Unmet::Inapplicable("no list has a second page".into()));
    };
    let method = list.method();
    let again = case
        .all(Probe::CursorAgain)
        .find(|probed| probed.exchange.map(|exchange| exchange.method()) == Some(method))
        .ok_or_else(|| Unmet::Untested(second.line()))?
        .reached()?;
    again.verdict(again.result().is_some())?;
    if second.names() == again.names() {
        Ok(format!("{method}: the same page"))
    } else {
        Err(Unmet::Broken(format!(
            "{method}: a cursor gave another page"
        )))
    }
}

fn cursor_invalid(case: &Case) -> Judgement {
    case.lists()?;
    case.answer(Probe::InventedCursor)?
        .is_error(mcp::INVALID_PARAMS, None)
}

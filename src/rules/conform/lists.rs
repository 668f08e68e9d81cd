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
        owner: Server, supersedes: [tools::listing::TOOLS_LIST_FAILED, tools::listing::DECLARED_LIST_FAILED];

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
    let of_probe = |probe, capability: &str| {
        applies_if(!case.declares(capability), "the server declares them all")?;
        let probed = case.answer(probe)?;
        let is_served = probed.result().is_some();
        let declared = if is_served {
            format!(", although `{capability}` is not declared")
        } else {
            String::new()
        };
        verdict(!is_served, probed.line() + &declared)
    };
    let lists = [
        ProbedList::Tools,
        ProbedList::Resources,
        ProbedList::Prompts,
    ]
    .map(|it| of_probe(Probe::Undeclared(it), it.capability()));
    let completions =
        (case.revision >= MAR_2025).then(|| of_probe(Probe::UnknownCompletion, "completions"));
    all_of(lists.into_iter().chain(completions))
}

fn capability_served(case: &Case) -> Judgement {
    // Nothing obliges a server with resources to have templates.
    all_of(
        case.lists()?
            .into_iter()
            .filter(|list| *list != ProbedList::Templates)
            .map(|list| {
                let probed = case.answer(Probe::List(list))?;
                probed.verdict(probed.result().is_some())
            }),
    )
}

/// The names in a list, on the first connection and on the second.
fn twice<'a>(case: &Case<'a>, list: ProbedList) -> Result<[Vec<&'a str>; 2], Unmet> {
    Ok([
        case.names(Probe::List(list))?,
        case.names(Probe::Relist(list))?,
    ])
}

fn list_invariant(case: &Case) -> Judgement {
    let is_served = |list: &ProbedList| {
        *list != ProbedList::Templates || case.entries(Probe::List(*list)).is_ok()
    };
    all_of(case.lists()?.into_iter().filter(is_served).map(|list| {
        let [first, second] = twice(case, list)?.map(BTreeSet::from_iter);
        match first.symmetric_difference(&second).next() {
            Some(name) => verdict(
                false,
                format!(
                    "{}: `{name}` is listed on one connection only",
                    list.method()
                ),
            ),
            None => Ok(format!(
                "{}: the same {}",
                list.method(),
                count(first.len(), "name")
            )),
        }
    }))
}

fn tool_order(case: &Case) -> Judgement {
    case.needs("tools")?;
    let [first, second] = twice(case, ProbedList::Tools)?;
    let common = |these: &[&str], others: &[&str]| {
        let others: BTreeSet<&str> = others.iter().copied().collect();
        these
            .iter()
            .filter(|name| others.contains(*name))
            .map(|name| (*name).to_owned())
            .collect::<Vec<_>>()
    };
    match common(&first, &second)
        .into_iter()
        .zip(common(&second, &first))
        .find(|(one, other)| one != other)
    {
        Some((one, other)) => verdict(false, format!("`{other}` took the place of `{one}`")),
        None => Ok("the order was the same".to_owned()),
    }
}

fn cursor_stable(case: &Case) -> Judgement {
    all_of(case.lists()?.into_iter().map(|list| {
        case.answer(Probe::List(list))?;
        let second = case.all(Probe::List(list)).nth(1);
        let second =
            second.ok_or_else(|| Unmet::Inapplicable("no list has a second page".into()))?;
        let mut again = case
            .all(Probe::CursorAgain)
            .filter(|it| it.exchange.is_some_and(|it| it.method() == list.method()));
        let again = again
            .next()
            .ok_or_else(|| Unmet::Untested(second.line()))?
            .reached()?;
        again.verdict(again.result().is_some())?;
        let is_same = second.names() == again.names();
        verdict(
            is_same,
            format!(
                "{}: {} page",
                list.method(),
                if is_same {
                    "the same"
                } else {
                    "a cursor gave another"
                }
            ),
        )
    }))
}

fn cursor_invalid(case: &Case) -> Judgement {
    case.lists()?;
    case.answer(Probe::InventedCursor)?
        .is_error(mcp::INVALID_PARAMS, None)
}

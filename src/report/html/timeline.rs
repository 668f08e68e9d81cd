//! The exchange as bars on a time axis that all runs share.

use std::fmt::{Result, Write};

use super::escape::Text;
use crate::{
    base::wording::count,
    report::{Outcome, Run, Step, handover},
};

pub(crate) fn write(out: &mut String, runs: &[Run]) -> Result {
    let ends = runs
        .iter()
        .flat_map(|run| &run.steps)
        .map(|step| step.sent_at + step.milliseconds.unwrap_or_default());
    let span = ends.fold(0.001, f64::max);
    writeln!(out, "<div class=\"timeline card\">")?;
    for (number, run) in (1..).zip(runs) {
        let experiment = run
            .experiment
            .map(|what| format!(" · experiment: {}", Text(what)))
            .unwrap_or_default();
        writeln!(out, "<p class=run>Run {number}{experiment}</p>\n<ol>")?;
        for (index, step) in run.steps.iter().enumerate() {
            if run.steps_left_out > 0 && index == run.steps.len() / 2 {
                writeln!(
                    out,
                    "<li><small>{} left out</small>",
                    count(run.steps_left_out, "step")
                )?;
            }
            bar(out, step, span)?;
        }
        writeln!(out, "</ol>")?;
    }
    writeln!(
        out,
        "<p class=axis aria-hidden=true><span><span>0</span><span>{}</span></span></p></div>",
        handover::latency(span)
    )
}

fn bar(out: &mut String, step: &Step, span: f64) -> Result {
    let id = step
        .id
        .as_ref()
        .map(|id| format!("id {id}"))
        .unwrap_or_default();
    write!(
        out,
        "<li class={}><span class=method>{} <small>{}</small></span>",
        step.outcome.name(),
        Text(&step.method),
        Text(&id)
    )?;
    let start = 100.0 * step.sent_at / span;
    let length = 100.0 * step.milliseconds.unwrap_or_default() / span;
    write!(
        out,
        "<span class=track><i style=\"left:{start:.2}%;width:{length:.2}%\"></i></span>"
    )?;
    write!(
        out,
        "<span class=time>{}</span>",
        step.milliseconds
            .map_or("sent".to_owned(), handover::latency)
    )?;
    if matches!(step.outcome, Outcome::Refused | Outcome::Unanswered)
        || step.correlation_id.is_some()
    {
        write!(
            out,
            "<small class=outcome>{}</small>",
            Text(&handover::outcome(step))
        )?;
    }
    writeln!(out)
}

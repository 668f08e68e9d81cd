//! The numbered list of what to do.

use std::fmt::{Result, Write};

use super::{
    escape::{Prose, Text},
    heading,
};
use crate::report::actions::Action;

pub(super) fn write(out: &mut String, actions: &[Action]) -> Result {
    if actions.is_empty() {
        return Ok(());
    }
    heading(out, 1, "What to do")?;
    writeln!(out, "<ol class=\"actions card\">")?;
    for action in actions {
        let (problem, code) = (Prose(&action.problem), action.finding.code);
        writeln!(out, "<li><b>{problem}</b> <small>{code}</small>")?;
        writeln!(out, "<dl class=facts>\n<dt>Where<dd>")?;
        for place in &action.places {
            let names = place.names.join(", ");
            let whereabouts = place.whereabouts(usize::MAX).concat();
            writeln!(
                out,
                "<div>{} <small>{}</small></div>",
                Text(&names),
                Text(&whereabouts)
            )?;
        }
        for (label, text) in action.facts() {
            writeln!(out, "<dt>{}<dd>{}", Prose(&label), Prose(&text))?;
        }
        writeln!(out, "</dl>")?;
    }
    writeln!(out, "</ol>")
}

//! One page that loads nothing and runs no script.

mod action_list;
mod escape;
mod load;
mod tables;
mod timeline;

use std::fmt::{Result, Write};

use self::escape::{Prose, Text};
use super::{Finding, Report, Server, actions, handover};
use crate::{
    base::{Layer, wording::count},
    diagnosis::{Status, Verdict},
    rules::{Rule, Severity},
};

/// Should an escape ever be missed, the browser still refuses to run or fetch anything.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri \
                      'none'; form-action 'none'";

pub(crate) fn write(out: &mut String, report: &Report) -> Result {
    let title = match report.servers.as_slice() {
        [only] => format!("{}: {}", only.name, only.verdict.name()),
        servers => count(servers.len(), "MCP server"),
    };
    writeln!(out, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>")?;
    writeln!(
        out,
        "<meta http-equiv=Content-Security-Policy content=\"{POLICY}\">"
    )?;
    writeln!(
        out,
        "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<link rel=icon \
         href=data:,>"
    )?;
    writeln!(
        out,
        "<title>{} · mcptriage</title>\n<style>\n{}</style>",
        Text(&title),
        include_str!("style.css")
    )?;
    writeln!(out, "<main>\n<p class=brand>mcptriage report</p>")?;
    if let [only] = report.servers.as_slice() {
        server(out, only, 0, 1)?;
    } else {
        let mut servers: Vec<_> = report.servers.iter().collect();
        servers.sort_by_key(|server| (server.root_cause.is_none(), server.is_skipped()));
        writeln!(out, "<h1>{}</h1>", Text(&title))?;
        action_list::write(out, &actions::of(&report.servers))?;
        overview(out, &servers)?;
        if !report.clients.is_empty() {
            heading(out, 1, "Totals for each client")?;
            tables::totals(out, &report.clients)?;
        }
        for (index, one) in servers.iter().enumerate() {
            server(out, one, index, 2)?;
        }
    }
    writeln!(
        out,
        "</main>\n<footer>Written by {}. Values that may be secret, e-mail addresses and private \
         folders are masked.</footer>\n</html>",
        handover::maker()
    )
}

fn overview(out: &mut String, servers: &[&Server]) -> Result {
    heading(out, 1, "Servers")?;
    writeln!(out, "<nav aria-label=Servers><ul class=\"overview card\">")?;
    for (index, server) in servers.iter().enumerate() {
        write!(
            out,
            "<li><a href=#s{index}><b>{}</b> <small>{}</small></a>",
            Text(&server.name),
            Text(&server.target.client_label().unwrap_or_default())
        )?;
        write!(out, "<span class=dots aria-hidden=true>")?;
        for layer in Layer::ALL {
            write!(out, "<i class={}></i>", server.layers.get(layer).name())?;
        }
        let detail = match server.root_cause {
            _ if server.is_skipped() => String::new(),
            Some(code) => code.to_owned(),
            None => count(server.tools.len(), "tool"),
        };
        writeln!(
            out,
            "</span><span class=detail>{detail}</span>{}",
            verdict(server)
        )?;
    }
    writeln!(out, "</ul></nav>")
}

/// `level` is that of the server's own heading.
fn server(out: &mut String, server: &Server, index: usize, level: usize) -> Result {
    writeln!(
        out,
        "<article id=s{index}>\n<h{level} class=name><span>{}</span> {}</h{level}>",
        Text(&server.name),
        verdict(server)
    )?;
    if let Some(address) = &server.target.address {
        writeln!(out, "<p class=address>{}</p>", Text(address))?;
    }
    writeln!(
        out,
        "<p class=symptom>{}</p>",
        Prose(handover::symptom(server))
    )?;
    layers(out, server)?;
    if !server.findings.is_empty() {
        heading(out, level, "Findings")?;
        for (position, found) in server.findings.iter().enumerate() {
            let is_root_cause =
                position == 0 && server.root_cause.is_some() && found.severity == Severity::Error;
            let label = if is_root_cause {
                "root cause"
            } else {
                found.severity_name()
            };
            finding(out, found, label)?;
        }
    }
    if matches!(server.verdict, Verdict::Accepted | Verdict::Called) {
        heading(out, level, "Acceptance")?;
        acceptance(out, server)?;
    }
    if !server.portability.tools.is_empty() {
        heading(out, level, "Tools by client")?;
        tables::portability(out, &server.portability, index + 1)?;
    }
    if let Some(figures) = &server.load {
        heading(out, level, "Load")?;
        load::write(out, figures)?;
    }
    if let Some(tests) = &server.tests {
        heading(out, level, "Tests")?;
        tables::tests(out, tests)?;
    }
    if let Some(table) = &server.conformance {
        heading(out, level, "Conformance")?;
        tables::conformance(out, table, index + 1)?;
    }
    if !server.runs.is_empty() {
        heading(out, level, "Timeline")?;
        timeline::write(out, &server.runs)?;
    }
    heading(out, level, "Details")?;
    details(out, server)?;
    writeln!(out, "</article>")
}

/// The heading of a part, one level below that of its server.
fn heading(out: &mut String, server_level: usize, title: &str) -> Result {
    writeln!(out, "<h{0} class=part>{title}</h{0}>", server_level + 1)
}

fn verdict(server: &Server) -> String {
    let class = match server.verdict {
        Verdict::Skipped => Status::Skipped,
        Verdict::Failed => Status::Failed,
        Verdict::Stopped => Status::Stopped,
        _ => Status::Passed,
    };
    format!(
        "<span class=\"pill {}\">{}</span>",
        class.name(),
        server.verdict.name()
    )
}

/// Drawn, so that it does not depend on the reader's fonts.
fn mark(status: Status) -> String {
    let path = match status {
        Status::Passed => "M6 12.5l4 4 8-9",
        Status::Warned => "M12 6v7M12 18v.1",
        Status::Failed => "M7 7l10 10M17 7L7 17",
        Status::Stopped => "M9 7v10M15 7v10",
        Status::Blocked => "M6 12v.1M12 12v.1M18 12v.1",
        Status::Skipped => "M8 12h8",
    };
    format!("<svg class=mark viewBox=\"0 0 24 24\" aria-hidden=true><path d=\"{path}\"/></svg>")
}

fn layers(out: &mut String, server: &Server) -> Result {
    writeln!(
        out,
        "<ol class=\"layers card\" aria-label=\"The seven layers\">"
    )?;
    for layer in Layer::ALL {
        let status = *server.layers.get(layer);
        let seen = Prose(server.summaries.get(layer));
        writeln!(
            out,
            "<li class={0}>{1}<b>{2}</b> <em>{0}</em> <small>{seen}</small>",
            status.name(),
            mark(status),
            layer.name()
        )?;
    }
    writeln!(out, "</ol>")
}

fn finding(out: &mut String, finding: &Finding, label: &str) -> Result {
    let class = match finding.severity {
        Severity::Error => "failed",
        Severity::Stop | Severity::Warning => "warned",
        Severity::Note => "noted",
    };
    let open = if finding.severity <= Severity::Stop {
        " open"
    } else {
        ""
    };
    write!(
        out,
        "<details class=\"finding card {class}\"{open}><summary><span class=tags><span \
         class=pill>{label}</span> "
    )?;
    writeln!(
        out,
        "{} · {}</span> <b>{}</b></summary>",
        finding.code,
        finding.layer.name(),
        Prose(&finding.message)
    )?;
    if let Some(place) = &finding.location {
        let [before, inside, after] = &place.snippet;
        writeln!(
            out,
            "<pre><small>{}</small>\n{}<mark>{}</mark>{}</pre>",
            Text(&place.to_string()),
            Text(before.trim_start()),
            Text(inside),
            Text(after)
        )?;
    }
    let evidence = handover::evidence(finding).collect::<Vec<_>>().join("\n");
    if !evidence.is_empty() {
        writeln!(out, "<pre tabindex=0>{}</pre>", Text(&evidence))?;
    }
    if let Some(fix) = &finding.fix {
        let label = if fix.proven { "Fix · proven" } else { "Fix" };
        writeln!(
            out,
            "<p class=\"fix passed\"><b>{label}</b> {}</p>",
            Prose(&fix.summary)
        )?;
    }
    about_rule(out, finding.rule)?;
    writeln!(out, "</details>")
}

fn about_rule(out: &mut String, rule: &Rule) -> Result {
    writeln!(out, "<details class=why><summary>About this rule</summary>")?;
    for paragraph in rule.explanation().split("\n\n") {
        writeln!(out, "<p>{}</p>", Prose(paragraph))?;
    }
    if rule.source.starts_with("https://") {
        writeln!(
            out,
            "<p><a rel=noreferrer href=\"{0}\">{0}</a></p>",
            Text(rule.source)
        )?;
    }
    writeln!(out, "</details>")
}

fn acceptance(out: &mut String, server: &Server) -> Result {
    writeln!(out, "<ul class=\"conditions card\">")?;
    for condition in &server.acceptance {
        let (status, word) = if condition.met {
            (Status::Passed, "met")
        } else {
            (Status::Warned, "not met")
        };
        let evidence = Prose(&condition.evidence);
        writeln!(
            out,
            "<li class={}>{}<b>{} <em>{word}</em></b> <span>{evidence}</span>",
            status.name(),
            mark(status),
            condition.name
        )?;
    }
    writeln!(out, "</ul>")
}

fn details(out: &mut String, server: &Server) -> Result {
    writeln!(out, "<dl class=\"facts card\">")?;
    for (label, value) in handover::facts(server) {
        writeln!(out, "<dt>{label}<dd>{}", Prose(&value))?;
    }
    if !server.tools.is_empty() {
        write!(
            out,
            "<dt>Tools<dd><details><summary>{}</summary><p>",
            count(server.tools.len(), "tool")
        )?;
        for name in &server.tools {
            write!(out, "<code>{}</code> ", Text(name))?;
        }
        writeln!(out, "</details>")?;
    }
    if let Some(command) = &server.reproduce {
        writeln!(
            out,
            "<dt>To reproduce<dd><pre class=command>{}</pre>",
            Text(command)
        )?;
    }
    writeln!(out, "</dl>")
}

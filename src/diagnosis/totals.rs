//! What each client's servers come to together.

use super::{Diagnosis, Status, Verdict, ignore};
use crate::{
    base::Layer,
    rules::{
        Finding, View,
        tools::{
            sizes::TOO_MANY_TOOLS,
            together::{Share, Toolset},
        },
    },
};

pub(crate) struct ClientTotal<'a> {
    /// The client's name, with its edition or profile.
    pub label: String,
    pub toolset: Toolset<'a>,
    /// How many of its servers failed or were stopped before their tools were known.
    pub uncounted: usize,
}

/// A total for each client that gets tools from any of the servers. `diagnoses` are those of
/// `views`.
pub(crate) fn of<'a>(views: &'a [View<'a>], diagnoses: &[Diagnosis]) -> Vec<ClientTotal<'a>> {
    let mut totals: Vec<ClientTotal> = Vec::new();
    for (index, (view, diagnosis)) in views.iter().zip(diagnoses).enumerate() {
        let Some(facts) = &view.config else { continue };
        if diagnosis.verdict == Verdict::Skipped || !view.options.is_about_the_client() {
            continue;
        }
        let origin = &facts.file.origin;
        let label = origin.client_label();
        let known = totals.iter().position(|total| total.label == label);
        let position = known.unwrap_or_else(|| {
            totals.push(ClientTotal {
                label,
                toolset: Toolset {
                    client: origin.client,
                    shares: Vec::new(),
                },
                uncounted: 0,
            });
            totals.len() - 1
        });
        let total = &mut totals[position];
        match Share::of(index, view).filter(|_| gives_tools(diagnosis)) {
            Some(share) => total.toolset.shares.push(share),
            None => total.uncounted += usize::from(!diagnosis.verdict.is_working()),
        }
    }
    totals.retain(|total| !total.toolset.shares.is_empty());
    totals
}

fn gives_tools(diagnosis: &Diagnosis) -> bool {
    let cause = diagnosis.root_cause();
    diagnosis.verdict != Verdict::Failed || cause.is_some_and(|cause| cause.layer >= Layer::Tools)
}

/// Adds to `diagnoses` the warnings that only a client's servers together show.
pub(crate) fn add_warnings(totals: &[ClientTotal], views: &[View], diagnoses: &mut [Diagnosis]) {
    if views.len() < 2 {
        return;
    }
    for (index, warning) in totals.iter().flat_map(|total| total.toolset.findings()) {
        if let Some((view, diagnosis)) = views.get(index).zip(diagnoses.get_mut(index))
            && !ignore::is_named(view, &warning)
        {
            diagnosis.add_warning(warning.at(view.target.origin.clone()));
        }
    }
}

impl Diagnosis {
    fn add_warning(&mut self, warning: Finding) {
        // The total says all that the count of this server alone does.
        if warning.rule == &TOO_MANY_TOOLS {
            self.findings
                .retain(|own| own.rule != warning.rule || own.is_cause());
        }
        let status = &mut self.layers.0[warning.layer as usize];
        if *status == Status::Passed {
            *status = Status::Warned;
        }
        let urgency = |finding: &Finding| (finding.severity, finding.layer);
        let position = self
            .findings
            .partition_point(|finding| urgency(finding) <= urgency(&warning));
        self.findings.insert(position, warning);
    }
}

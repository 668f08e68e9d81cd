//! How much a fault matters to the client that a check stands in for.

use super::{Finding, Severity, View};
use crate::{base::wording, clients::Lapse, policy::Mode};

impl View<'_> {
    /// Whether the client is known to get past `lapse`, and that counts.
    pub(crate) fn lets_pass(&self, lapse: Lapse) -> bool {
        self.options.mode != Mode::Conform && self.target.puts_up_with(lapse)
    }

    /// Makes `finding` a warning if the client is known to get past `lapse`, and an error if it is
    /// known not to. `conform` is about the specification, so there it stays as it is.
    pub(crate) fn weigh(&self, finding: Finding, lapse: Lapse) -> Finding {
        let Some(client) = self.target.client else {
            return finding;
        };
        let (severity, line) = match self.options.mode {
            Mode::Conform => return finding,
            _ if self.target.puts_up_with(lapse) => {
                (Severity::Warning, gets_past(client.name, lapse))
            }
            _ if self.target.fails_on(lapse) => {
                (Severity::Error, format!("{} fails on this", client.name))
            }
            _ => return finding,
        };
        Finding {
            severity,
            ..finding.evidence(line)
        }
    }
}

fn gets_past(client: &str, lapse: Lapse) -> String {
    let strict: Vec<&str> = lapse.victims().collect();
    match strict.as_slice() {
        [] => format!("{client} gets past this, but other clients may not"),
        _ => format!("{client} gets past this, unlike {}", wording::list(strict)),
    }
}

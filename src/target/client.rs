//! What the client that a target stands for does with it.

use super::Target;
use crate::clients::{Lapse, Probes, Profile, ProtocolBehavior};

impl Target {
    /// That of the installed release, where releases differ.
    pub(crate) fn behavior(&self) -> Option<&'static ProtocolBehavior> {
        let usual = self.client?.behavior.of(self.client_release);
        let opt_in = usual.opt_in.as_ref().filter(|_| self.has_opted_in);
        Some(opt_in.map_or(usual, |opt_in| opt_in.behavior))
    }

    pub(crate) fn puts_up_with(&self, lapse: Lapse) -> bool {
        self.behavior()
            .is_some_and(|behavior| behavior.puts_up_with.contains(&lapse))
    }

    pub(crate) fn fails_on(&self, lapse: Lapse) -> bool {
        self.behavior()
            .is_some_and(|behavior| behavior.fails_on.contains(&lapse))
    }

    /// Whether its client opens with `server/discover`.
    pub(crate) fn is_probed(&self) -> bool {
        self.behavior()
            .is_some_and(|behavior| self.is_reached_by(behavior.probes))
    }

    /// The names of the clients that would open with `server/discover`.
    pub(crate) fn probers(&self) -> impl Iterator<Item = &'static str> {
        let is_prober = |client: &&&Profile| self.is_reached_by(client.behavior.probes);
        let probers = crate::clients::PROFILES.iter().filter(is_prober);
        probers.map(|client| client.name)
    }

    fn is_reached_by(&self, probes: Probes) -> bool {
        match probes {
            Probes::Never => false,
            Probes::OverStdio => self.remote().is_none(),
            Probes::Always => true,
        }
    }

    /// Which release the check stands in for, as a line of evidence, where that matters.
    pub(crate) fn describe_release(&self) -> Option<String> {
        let client = self.client?;
        client.behavior.releases.as_ref()?;
        let name = client.name;
        Some(match self.client_release {
            Some(release) => format!("{name} {release} is installed"),
            None => format!(
                "{name} is taken to be {}, since no installed version could be read",
                client.behavior.confirmed?
            ),
        })
    }
}

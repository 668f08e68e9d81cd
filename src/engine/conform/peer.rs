//! The server as one revision shows it, and which probes that calls for.

use serde_json::Value;

use crate::{
    evidence::{
        Transport,
        conform::{Header, Probe, ProbedList, TASKS_EXTENSION},
    },
    mcp::{Era, Revision},
};

#[derive(Clone, Debug)]
pub(crate) struct Peer {
    pub revision: Revision,
    pub transport: Transport,
    pub capabilities: Value,
    pub has_session: bool,
}

impl Peer {
    pub(crate) fn stranger(revision: Revision, transport: Transport) -> Self {
        Self {
            revision,
            transport,
            capabilities: Value::Null,
            has_session: false,
        }
    }

    /// What any client might send.
    pub(crate) fn ordinary(&self, has_credential: bool) -> Vec<Probe> {
        let is_modern = self.is_modern();
        let is_http = self.transport != Transport::Stdio;
        let streams = self.is_streamable() && self.revision >= Revision::V2025_03_26;
        let has_version_header = self.has_legacy_version_header();
        let rest = [
            (Probe::Progress, true),
            (Probe::Stream, streams),
            // A second one, whose event ids must differ from the first's.
            (Probe::Stream, streams && !is_modern),
            (Probe::Get, streams && !is_modern),
            (Probe::Without(Header::Version), has_version_header),
            (Probe::Without(Header::Session), streams && self.has_session),
            (Probe::ForeignOrigin, is_http),
            (Probe::Anonymous, has_credential),
            // A subscription would mix its messages with the answers to anything after it.
            (Probe::Listen, is_modern),
            (Probe::EndOfInput, is_modern && !is_http),
        ];
        let mut probes = Vec::new();
        if !is_modern {
            probes.push(Probe::Ping);
        }
        probes.extend(self.lists().map(Probe::List));
        probes.extend(chosen(rest));
        probes
    }

    /// What is wrong on purpose, beginning with what an old server is likeliest to survive.
    pub(crate) fn risky(&self, is_modern_only: bool) -> Vec<Probe> {
        let is_modern = self.is_modern();
        let has_task_extension = is_modern
            && self.capabilities["extensions"]
                .get(TASKS_EXTENSION)
                .is_some();
        let has_old_tasks = self.revision == Revision::V2025_11_25 && self.declares("tasks");
        // The method, the name and the version are repeated in headers.
        let mirrors = is_modern && self.is_streamable();
        let has_lists = self.lists().next().is_some();
        let undeclared = [
            ProbedList::Tools,
            ProbedList::Resources,
            ProbedList::Prompts,
        ]
        .map(|list| (Probe::Undeclared(list), !self.declares(list.capability())));
        let rest = [
            (Probe::InventedCursor, has_lists),
            (Probe::UnknownTool, self.declares("tools")),
            (Probe::UnknownResource, self.declares("resources")),
            (Probe::UnknownPrompt, self.declares("prompts")),
            (
                Probe::UnknownCompletion,
                self.revision >= Revision::V2025_03_26,
            ),
            (Probe::UnknownTask, has_old_tasks || has_task_extension),
            (Probe::UndeclaredTask, has_task_extension),
            (
                Probe::Wrong(Header::Version),
                mirrors || self.has_legacy_version_header(),
            ),
            (Probe::Without(Header::Version), mirrors),
            (Probe::Wrong(Header::Method), mirrors),
            (Probe::Without(Header::Method), mirrors),
            (Probe::Wrong(Header::Name), mirrors && has_lists),
            (Probe::Without(Header::Name), mirrors && has_lists),
            (Probe::EncodedName, mirrors && has_lists),
            (Probe::Wrong(Header::Session), mirrors && is_modern_only),
            (Probe::Get, mirrors && is_modern_only),
            (Probe::NoMetaCapabilities, is_modern),
            (Probe::NoMetaVersion, is_modern),
            (Probe::CancelUnknown, true),
            (Probe::Batch, self.revision == Revision::V2025_03_26),
            (Probe::UnknownMethod, true),
            (Probe::MistypedParameter, has_lists),
            (Probe::InventedLogLevel, self.declares("logging")),
        ];
        let mut probes = Vec::new();
        if is_modern {
            probes.extend(self.lists().map(Probe::Relist));
        }
        probes.extend(chosen(undeclared));
        probes.extend(chosen(rest));
        probes
    }

    /// What has taken whole servers down.
    pub(crate) fn last(&self, is_modern_only: bool) -> Vec<Probe> {
        let ends_session =
            self.has_session && !self.is_modern() && self.revision >= Revision::V2025_03_26;
        let deletes = ends_session || is_modern_only && self.is_streamable();
        chosen([(Probe::Delete, deletes), (Probe::AfterDelete, ends_session)]).collect()
    }

    /// The lists that the server declares.
    pub(crate) fn lists(&self) -> impl Iterator<Item = ProbedList> {
        ProbedList::ALL
            .into_iter()
            .filter(|list| self.declares(list.capability()))
    }

    pub(crate) fn declares(&self, capability: &str) -> bool {
        !self.capabilities[capability].is_null()
    }

    pub(crate) fn is_modern(&self) -> bool {
        self.revision.era() == Era::Modern
    }

    pub(crate) fn is_streamable(&self) -> bool {
        self.transport == Transport::StreamableHttp
    }

    fn has_legacy_version_header(&self) -> bool {
        self.is_streamable() && !self.is_modern() && self.revision >= Revision::V2025_06_18
    }
}

fn chosen(probes: impl IntoIterator<Item = (Probe, bool)>) -> impl Iterator<Item = Probe> {
    probes
        .into_iter()
        .filter(|(_, applies)| *applies)
        .map(|(probe, _)| probe)
}

//! Relays that stand between a client and a server, and change nothing that passes.
//!
//! A relay only copies bytes, and hands a copy to the [`tape`]. Reading, masking and writing them
//! is the work of another thread, so a slow disk or a huge message never holds up the conversation.

mod http;
mod stdio;
mod tape;
mod writer;

use std::io;

pub(crate) use http::HttpTap;
pub(crate) use stdio::{end_as, end_group, relay_stdio};
use writer::Writer;

use crate::{
    recording::{
        RecordFile,
        format::{Start, StoredProcess},
    },
    redact::Redactor,
    target::Target,
};

/// Where and what to record.
pub(crate) struct Recording {
    pub file: RecordFile,
    /// Keep arguments and results, masked, and not only their shapes.
    pub payloads: bool,
    /// Told of the first write that fails. The relay goes on.
    pub on_failure: fn(&io::Error),
}

impl Recording {
    fn into_writer(self, target: &Target) -> Writer {
        let mut redactor = Redactor::default();
        redactor.learn_target(target);
        let process = target.launch().map(|launch| StoredProcess {
            command: redactor.mask_words(launch.words()),
            cwd: launch.cwd.display().to_string(),
            path: launch
                .env
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case("PATH"))
                .map(|(_, path)| path.clone()),
            variables: launch.env.keys().cloned().collect(),
        });
        let start = Start {
            name: target.name.clone(),
            release: env!("CARGO_PKG_VERSION").to_owned(),
            os: std::env::consts::OS.to_owned(),
            payloads: self.payloads,
            url: target.remote().map(|remote| remote.url.to_string()),
            process,
            ..Start::default()
        };
        Writer::new(self.file, redactor, start, self.on_failure)
    }
}

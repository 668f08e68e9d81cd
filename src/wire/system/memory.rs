//! How much memory a server has.

use url::Url;

use crate::{evidence::load::Memory, target::is_loopback};

/// Measures one process and its descendants.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryGauge {
    root: u32,
}

impl MemoryGauge {
    pub(crate) fn of_process(root: u32) -> Self {
        Self { root }
    }

    /// For whichever process of this machine serves `url`.
    pub(crate) fn of_listener(url: &Url) -> Option<Self> {
        if !is_loopback(url) {
            return None;
        }
        let root = super::current().listener(url.port_or_known_default()?)?;
        Some(Self { root })
    }

    pub(crate) fn read(self) -> Option<Memory> {
        let system = super::current();
        let family = system.with_descendants([self.root]).into_iter();
        let sizes: Vec<(u64, u32)> = family
            .filter_map(|id| Some((system.resident_bytes(id)?, id)))
            .collect();
        let (_, largest) = sizes.iter().max()?;
        let executable = system.executable(*largest)?;
        Some(Memory {
            bytes: sizes.iter().map(|(bytes, _)| bytes).sum(),
            program: executable.file_name()?.to_string_lossy().into_owned(),
        })
    }
}

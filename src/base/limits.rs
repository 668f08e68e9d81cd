//! How much input is accepted. Passing a limit ends the work quickly with `limit-exceeded`.

use std::{fmt, time::Duration};

use super::Layer;

pub(crate) const MESSAGE_BYTES: usize = 64 << 20;
/// A parsed value takes far more memory than its text, so the size of a message is not bound
/// enough.
pub(crate) const MESSAGE_VALUES: usize = 3_000_000;
/// For a thread that walks through a server's JSON. It is what the main thread has.
pub(crate) const STACK_BYTES: usize = 8 << 20;
pub(crate) const TOOLS: usize = 50_000;
pub(crate) const PAGES: usize = 2_000;
pub(crate) const JSON_DEPTH: usize = 128;
pub(crate) const CONFIG_BYTES: usize = 64 << 20;
/// A report holds every tool of every server. This is room for three servers that each send all
/// that they may.
pub(crate) const BASELINE_BYTES: u64 = 1 << 30;
/// A report keeps no longer list of resources, templates or prompts.
pub(crate) const SAVED_ENTRIES: usize = 10_000;
/// How many resources a sweep reads, and how many prompts it gets.
pub(crate) const SWEPT_ENTRIES: usize = 500;
/// A sweep leaves out a resource whose listed `size` is larger.
pub(crate) const SWEPT_RESOURCE_BYTES: u64 = 16 << 20;
/// Once the resources, or the prompts, of a sweep have come to this much, it asks for no more.
pub(crate) const SWEPT_BYTES: usize = 32 << 20;
/// The same for their time, unless the timeout is longer.
pub(crate) const SWEEP_TIME: Duration = Duration::from_secs(30);
pub(crate) const TEST_FILE_BYTES: u64 = 2 << 20;
pub(crate) const TESTS: usize = 2_000;
/// In all the tests of a file.
pub(crate) const TEST_STEPS: usize = 10_000;
/// The most that a timeout or a wait may be set to.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
/// The bundle of every public authority takes a quarter of a MiB.
pub(crate) const CERTIFICATES_BYTES: u64 = 16 << 20;
/// How much of each end of a server's stderr is kept. The rest is drained and dropped.
pub(crate) const LOG_END_BYTES: usize = 256 << 10;
/// How many messages and stray lines may arrive while one reply is awaited.
pub(crate) const UNASKED_MESSAGES: usize = 100_000;
/// How many of those may be requests, each of which is answered and kept.
pub(crate) const SERVER_REQUESTS: usize = 1_000;
/// How much memory all that one process or session sends may take.
pub(crate) const RUN_BYTES: usize = 5 * MESSAGE_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Limit {
    MessageSize,
    MessageValues,
    Tools,
    Pages,
    JsonDepth,
    ConfigSize,
    UnaskedMessages,
}

impl Limit {
    pub(crate) fn layer(self) -> Layer {
        match self {
            Self::Tools | Self::Pages => Layer::Tools,
            _ => Layer::Transport,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MessageSize => {
                write!(f, "one message is larger than {} MiB", MESSAGE_BYTES >> 20)
            }
            Self::MessageValues => write!(f, "one message holds more than {MESSAGE_VALUES} values"),
            Self::Tools => write!(f, "the server lists more than {TOOLS} tools"),
            Self::Pages => write!(f, "a list has more than {PAGES} pages"),
            Self::JsonDepth => write!(f, "JSON is nested more than {JSON_DEPTH} levels deep"),
            Self::ConfigSize => write!(
                f,
                "the config file is larger than {} MiB",
                CONFIG_BYTES >> 20
            ),
            Self::UnaskedMessages => write!(
                f,
                "the server keeps writing, past any amount that a client would read"
            ),
        }
    }
}

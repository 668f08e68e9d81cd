//! How much input is accepted. Passing a limit ends the work quickly with `limit-exceeded`.

use std::fmt;

pub const MESSAGE_BYTES: usize = 64 << 20;
pub const TOOLS: usize = 50_000;
pub const PAGES: usize = 2_000;
pub const JSON_DEPTH: usize = 128;
pub const CONFIG_BYTES: usize = 64 << 20;
/// How much of each end of a server's stderr is kept. The rest is drained and dropped.
pub const LOG_END_BYTES: usize = 256 << 10;
/// How many messages and stray lines may arrive while one reply is awaited.
pub const UNASKED_MESSAGES: usize = 100_000;
/// How much one process or session may send in all.
pub const RUN_BYTES: usize = 5 * MESSAGE_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    MessageSize,
    Tools,
    Pages,
    JsonDepth,
    ConfigSize,
    UnaskedMessages,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MessageSize => write!(f, "one message is larger than {} MiB", MESSAGE_BYTES >> 20),
            Self::Tools => write!(f, "the server lists more than {TOOLS} tools"),
            Self::Pages => write!(f, "a list has more than {PAGES} pages"),
            Self::JsonDepth => write!(f, "JSON is nested more than {JSON_DEPTH} levels deep"),
            Self::ConfigSize => write!(f, "the config file is larger than {} MiB", CONFIG_BYTES >> 20),
            Self::UnaskedMessages => write!(f, "the server keeps writing, past any amount that a client would read"),
        }
    }
}

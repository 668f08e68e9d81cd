//! The options that make a load test of a command's operations, or keep its connection idle.

use std::{num::NonZeroU64, time::Duration};

use super::{CommandError, target_args::seconds};
use crate::policy::{
    Options,
    load::{LatencyLimit, MOST_PARALLEL},
};

#[derive(clap::Args, Default)]
pub(crate) struct LoadArgs {
    /// Make the call N times, and verify each reply. The first failure ends the run
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub repeat: Option<u64>,
    /// Keep N calls in flight in one session. Without --repeat, make that many in all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_PARALLEL))]
    pub parallel: Option<u64>,
    /// Fail if a percentile of the calls' times is above MS: `250` for p95, or `p99=400`
    #[arg(long, value_name = "[pNN=]MS")]
    pub max_latency: Vec<LatencyLimit>,
    /// At the end stay connected and idle this long, then list the tools again
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub hold: Option<Duration>,
}

impl LoadArgs {
    /// `options` must have its operations by now.
    pub(crate) fn apply(&self, options: &mut Options) -> Result<(), CommandError> {
        let repeat = self.repeat.or(self.parallel);
        if repeat.is_some() && options.operations.is_empty() {
            let needed = "--repeat and --parallel need a call to make: add --echo, --call, --read or --prompt";
            return Err(needed.into());
        }
        if repeat.is_none() && !self.max_latency.is_empty() {
            return Err("--max-latency needs calls to measure: add --repeat N".into());
        }
        options.repeat = repeat.and_then(NonZeroU64::new);
        options.parallel = self.parallel.and_then(NonZeroU64::new);
        options.latency_limits.clone_from(&self.max_latency);
        options.hold = self.hold;
        Ok(())
    }
}

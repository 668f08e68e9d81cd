//! The Inspector's load options, as the engine's repetitions of the one call.

use std::{num::NonZeroU64, time::Duration};

use regex_lite::Regex;

use super::request::RequestArgs;
use crate::{
    cli::{CommandError, target_args::seconds},
    mcp::{self, apps::AppPages},
    policy::{
        Options,
        load::{MOST_PARALLEL, Pace},
    },
    report::inspection::load::Thresholds,
};

// The Inspector's defaults.
const USUAL_CONCURRENCY: u64 = 10;
const USUAL_DURATION: Duration = Duration::from_secs(10);
/// What the Inspector replaces in the arguments of each call.
const PLACEHOLDER: &str = r"\{\{(seq|worker|uuid|rand:-?\d+--?\d+)\}\}";

#[derive(clap::Args)]
pub(crate) struct InspectLoadArgs {
    /// Make the call again and again, and print a summary in place of a result
    #[arg(long, conflicts_with_all = ["app_info", "output"])]
    pub load: bool,
    /// How many calls are in flight at once [default: 10]
    #[arg(long, value_name = "N", requires = "load")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MOST_PARALLEL))]
    load_concurrency: Option<u64>,
    /// Start no more calls than this
    #[arg(long, value_name = "N", requires = "load")]
    load_requests: Option<NonZeroU64>,
    /// Start no call after this long [default: 10, unless --load-requests is given]
    #[arg(long, value_name = "SECONDS", requires = "load", value_parser = seconds)]
    load_duration: Option<Duration>,
    /// Start at most this many calls a second
    #[arg(long, value_name = "N", requires = "load", value_parser = rate)]
    load_rate: Option<f64>,
    /// Go on after a call fails, and exit 10 if a larger share than this did [default: the first
    /// failure ends the run]
    #[arg(long, value_name = "FRACTION", requires = "load", value_parser = fraction)]
    load_max_error_rate: Option<f64>,
    /// Exit 10 if the median time of the successful calls is above this
    #[arg(long, value_name = "MS", requires = "load", value_parser = positive)]
    load_max_p50: Option<f64>,
    /// The same for the 95th percentile
    #[arg(long, value_name = "MS", requires = "load", value_parser = positive)]
    load_max_p95: Option<f64>,
    /// The same for the 99th percentile
    #[arg(long, value_name = "MS", requires = "load", value_parser = positive)]
    load_max_p99: Option<f64>,
    /// Exit 10 if fewer calls a second than this succeed
    #[arg(long, value_name = "N", requires = "load", value_parser = positive)]
    load_min_throughput: Option<f64>,
}

impl InspectLoadArgs {
    pub(crate) fn validate(&self, request: &RequestArgs) -> Result<(), CommandError> {
        if !self.load {
            return Ok(());
        }
        if request.method != mcp::TOOLS_CALL {
            return Err("--load needs --method tools/call".into());
        }
        let placeholder = Regex::new(PLACEHOLDER).map_err(|error| error.to_string())?;
        if request.argument_words().any(|it| placeholder.is_match(it)) {
            return Err(
                "inspect does not support the Inspector's placeholders, such as {{seq}}: \
                        every call of --load has the same arguments"
                    .into(),
            );
        }
        Ok(())
    }

    pub(crate) fn apply(&self, options: &mut Options) {
        if !self.load {
            return;
        }
        let by_default = self.load_requests.is_none().then_some(USUAL_DURATION);
        options.repeat = Some(self.load_requests.unwrap_or(Pace::NO_COUNT));
        options.parallel = NonZeroU64::new(self.load_concurrency.unwrap_or(USUAL_CONCURRENCY));
        options.pace = Pace {
            duration: self.load_duration.or(by_default),
            rate: self.load_rate,
            outlasts_failures: self.load_max_error_rate.is_some(),
        };
        options.app_pages = AppPages::None;
    }

    pub(crate) fn thresholds(&self) -> Thresholds {
        Thresholds {
            error_rate: self.load_max_error_rate,
            p50: self.load_max_p50,
            p95: self.load_max_p95,
            p99: self.load_max_p99,
            throughput: self.load_min_throughput,
        }
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    number(text, |number| number > 0.0).ok_or("expected a number above 0")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    number(text, |number| number >= 0.0001).ok_or("expected a number from 0.0001 up")
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    number(text, |number| (0.0..=1.0).contains(&number)).ok_or("expected a number from 0 to 1")
}

fn number(text: &str, is_allowed: fn(f64) -> bool) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    (number.is_finite() && is_allowed(number)).then_some(number)
}

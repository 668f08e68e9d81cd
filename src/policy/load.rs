//! What the user asked of a load test.

use std::{fmt, num::NonZeroU64, time::Duration};

/// Each call in flight may take a connection, and a process often may have no more than 1,024.
pub(crate) const MOST_PARALLEL: u64 = 1000;

/// What ends or slows a load test, besides its count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pace {
    /// No call starts later than this.
    pub duration: Option<Duration>,
    /// The most calls that start in a second.
    pub rate: Option<f64>,
    /// A call that fails is counted, and the rest are still made.
    pub outlasts_failures: bool,
}

impl Pace {
    /// The count of a load test that only its duration ends.
    pub(crate) const NO_COUNT: NonZeroU64 = NonZeroU64::MAX;

    /// The least time between the starts of two calls.
    pub(crate) fn interval(self) -> Duration {
        let interval = self.rate.map(|rate| Duration::from_secs_f64(1.0 / rate));
        interval.unwrap_or_default()
    }
}

/// So many calls in a hundred must end within this time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LatencyLimit {
    pub percent: f64,
    pub time: Duration,
}

impl std::str::FromStr for LatencyLimit {
    type Err = &'static str;

    /// `p99=250`, or `250` for the 95th percentile. The time is in milliseconds.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (percentile, milliseconds) = text.split_once('=').unwrap_or(("p95", text));
        let percent = percentile
            .strip_prefix(['p', 'P'])
            .and_then(|number| number.parse().ok())
            .filter(|percent| *percent > 0.0 && *percent <= 100.0)
            .ok_or("expected a percentile from p1 to p100 before the `=`, as in p99=250")?;
        let time = (milliseconds.trim_end_matches("ms").parse::<f64>().ok())
            .and_then(|number| Duration::try_from_secs_f64(number / 1000.0).ok())
            .filter(|time| !time.is_zero())
            .ok_or("expected a number of milliseconds above 0, as in 250 or p99=250")?;
        Ok(Self { percent, time })
    }
}

/// The name of its percentile, such as `p95`.
impl fmt::Display for LatencyLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "p{}", self.percent)
    }
}

//! A server's rate limit, and which of a check's requests a client would not have made.

use super::Trace;
use crate::{
    evidence::{Event, Exchange, Observations, Occasion, Run, Sender},
    mcp,
};

/// With fewer requests left, a full check would leave too few for a client to connect and work.
const FEW_REQUESTS: u64 = 30;

impl Observations<'_> {
    /// How many more requests the server last said it would take, if those are few.
    pub(crate) fn scarce_requests(&self) -> Option<u64> {
        let mut probes = self.web.probes.iter();
        if probes.any(|(_, events)| Trace::new(events).status == Some(429)) {
            return Some(0);
        }
        let mut latest_first = self.exchanges().rev();
        let left = latest_first.find_map(|exchange| remaining(&Trace::new(exchange.http())))?;
        (left < FEW_REQUESTS).then_some(left)
    }

    /// Whether a check sent `exchange` to connect or to list, when it had a whole list already, or in
    /// a sweep.
    pub(crate) fn is_repetition(&self, exchange: &Exchange) -> bool {
        if exchange
            .performed()
            .is_some_and(|it| it.occasion == Occasion::Sweep)
        {
            return true;
        }
        let connecting = [mcp::INITIALIZE, mcp::INITIALIZED, mcp::DISCOVER];
        exchange.run.sender == Sender::Mcptriage
            && (connecting.contains(&exchange.method()) || is_list(exchange))
            && self
                .exchanges()
                .take_while(|earlier| !std::ptr::eq(earlier.request, exchange.request))
                .any(ends_a_list)
    }
}

impl Run {
    pub(crate) fn is_rate_limited(&self) -> bool {
        self.iter()
            .any(|event| matches!(event, Event::Http(http) if http.status() == Some(429)))
    }
}

fn is_list(exchange: &Exchange) -> bool {
    exchange.method().ends_with("/list")
}

fn ends_a_list(exchange: &Exchange) -> bool {
    is_list(exchange)
        && exchange
            .result()
            .is_some_and(|page| page["nextCursor"].is_null())
}

/// From the usual headers, or from `RateLimit: "policy"; r=5` and its older form `remaining=5`.
fn remaining(trace: &Trace) -> Option<u64> {
    let plain = ["ratelimit-remaining", "x-ratelimit-remaining"];
    if let Some(number) = plain.into_iter().find_map(|name| trace.header(name)) {
        return number.trim().parse().ok();
    }
    trace
        .header("ratelimit")?
        .split([';', ','])
        .filter_map(|parameter| parameter.trim().split_once('='))
        .filter(|(name, _)| matches!(*name, "r" | "remaining"))
        .filter_map(|(_, number)| number.parse().ok())
        .min()
}

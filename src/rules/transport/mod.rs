//! Does JSON-RPC arrive intact over stdio?

mod framing;
mod limit;
mod noise;
mod silence;
mod start_time;

pub use limit::LIMIT_EXCEEDED;
pub use noise::STDOUT_NOISE;
pub use silence::{NO_RESPONSE, NOT_STDIO, WITHOUT_ASKING};
pub use start_time::SLOW_START;

use super::{Group, View};
use crate::evidence::{Carrier, Conversation, Event, Exchange, Malformed};

pub static GROUPS: &[Group] = groups![limit, framing, silence, noise, start_time];

fn stdio_runs<'v, 'a>(view: &'v View<'a>) -> impl Iterator<Item = &'v Conversation<'a>> {
    view.ordinary().filter(|talk| talk.run.carrier == Carrier::Stdio)
}

/// The output during one exchange that is not a well-framed message.
fn stray<'a>(exchange: &Exchange<'a>) -> impl DoubleEndedIterator<Item = &'a Malformed> {
    exchange.iter().filter_map(|event| if let Event::Malformed(line) = event { Some(line) } else { None })
}

fn is_python(view: &View) -> bool {
    let by_name = view.target.launch().map(|launch| launch.program_name());
    let runtime = view.launch.runtime().map(|runtime| runtime.name.clone());
    [by_name, runtime].into_iter().flatten().any(|name| name.starts_with("py") || name.starts_with("uv"))
}

//! The lines of a file of any size, in bounded memory.

use std::io::{self, BufRead, Read};

use crate::base::limits::MESSAGE_BYTES;

/// The largest message, and room for what a record or a log line puts around it.
const LINE_BYTES: u64 = MESSAGE_BYTES as u64 + (64 << 10);
/// How far the end of an overlong line is looked for. Some input never ends.
const EXCESS_BYTES: u64 = 4 << 30;

/// Calls `each` with every line, without the white space at its end. The excess of an overlong line
/// is left out.
pub(crate) fn for_each<E: From<io::Error>>(
    mut input: impl BufRead,
    mut each: impl FnMut(&str) -> Result<(), E>,
) -> Result<(), E> {
    let mut line = Vec::new();
    while input
        .by_ref()
        .take(LINE_BYTES)
        .read_until(b'\n', &mut line)?
        > 0
    {
        if !line.ends_with(b"\n")
            && input.by_ref().take(EXCESS_BYTES).skip_until(b'\n')? as u64 == EXCESS_BYTES
        {
            return Err(io::Error::other(format!(
                "one line is longer than {} GiB",
                EXCESS_BYTES >> 30
            ))
            .into());
        }
        String::from_utf8_lossy(&line)
            .trim_end()
            .split('\r')
            .try_for_each(&mut each)?;
        line.clear();
    }
    Ok(())
}

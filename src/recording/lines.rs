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
    while read_line(&mut input, &mut line)? {
        for part in String::from_utf8_lossy(&line).trim_end().split('\r') {
            each(part)?;
        }
        line.clear();
    }
    Ok(())
}

/// Reads the next line into `line`, less its excess. False at the end of the input.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    if input.by_ref().take(LINE_BYTES).read_until(b'\n', line)? == 0 {
        return Ok(false);
    }
    if !line.ends_with(b"\n") {
        let excess = input.by_ref().take(EXCESS_BYTES).skip_until(b'\n')?;
        if excess as u64 == EXCESS_BYTES {
            let problem = format!("one line is longer than {} GiB", EXCESS_BYTES >> 30);
            return Err(io::Error::other(problem));
        }
    }
    Ok(true)
}

//! The lines of a file of any size, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::limits::MESSAGE_BYTES;

/// The largest message, and room for what a record or a log line puts around it.
const LINE_BYTES: u64 = MESSAGE_BYTES as u64 + (64 << 10);
/// How far the end of an overlong line is looked for. Some input never ends.
const EXCESS_BYTES: u64 = 4 << 30;

const BUFFER_BYTES: usize = 64 << 10;

/// `bytes` as UTF-8, whichever encoding a byte-order mark names.
pub(crate) fn decoded(bytes: impl Read) -> impl BufRead {
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    BufReader::with_capacity(BUFFER_BYTES, text)
}

/// Calls `each` with every line, without the white space at its end. The excess of an overlong line
/// is left out.
pub(crate) fn for_each<E: From<io::Error>>(
    mut input: impl BufRead,
    mut each: impl FnMut(&str) -> Result<(), E>,
) -> Result<(), E> {
    let mut line = Vec::new();
    while read_line(&mut input, &mut line)? {
        for part in String::from_utf8_lossy(&line).trim_end().split('\r') {
            each(part.trim_end())?;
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
    // Where lines end in a lone carriage return, the rest is no excess.
    if !line.ends_with(b"\n") && !line.contains(&b'\r') {
        let excess = input.by_ref().take(EXCESS_BYTES).skip_until(b'\n')?;
        if excess as u64 == EXCESS_BYTES {
            let problem = format!("one line is longer than {} GiB", EXCESS_BYTES >> 30);
            return Err(io::Error::other(problem));
        }
    }
    Ok(true)
}

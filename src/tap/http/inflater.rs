//! Undoes a response's content encoding, for the recording alone.

use std::{io::Write, mem};

use flate2::write::{GzDecoder, ZlibDecoder};

pub(super) enum Inflater {
    Plain,
    Gzip(Box<GzDecoder<Vec<u8>>>),
    Deflate(Box<ZlibDecoder<Vec<u8>>>),
    Unknown,
}

impl Inflater {
    pub(super) fn new(encoding: Option<&str>) -> Self {
        match encoding.unwrap_or("identity").to_ascii_lowercase().as_str() {
            "identity" => Self::Plain,
            "gzip" => Self::Gzip(GzDecoder::new(Vec::new()).into()),
            "deflate" => Self::Deflate(ZlibDecoder::new(Vec::new()).into()),
            _ => Self::Unknown,
        }
    }

    /// `None` if the encoding is unknown, or the data does not follow it.
    pub(super) fn inflate(&mut self, data: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Plain => Some(data.to_vec()),
            Self::Gzip(decoder) => {
                feed(decoder, data)?;
                Some(mem::take(decoder.get_mut()))
            }
            Self::Deflate(decoder) => {
                feed(decoder, data)?;
                Some(mem::take(decoder.get_mut()))
            }
            Self::Unknown => None,
        }
    }
}

fn feed(decoder: &mut dyn Write, data: &[u8]) -> Option<()> {
    decoder.write_all(data).ok()?;
    decoder.flush().ok()
}

//! Undoes a response's content encoding, piece by piece and within the limit on a message.

use std::{
    fmt,
    io::{self, ErrorKind, Write},
    mem,
};

use brotli_decompressor::{BrotliDecoderParameter, DecompressorWriter};
use bytes::Bytes;
use flate2::write::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;

use crate::{
    base::limits::MESSAGE_BYTES,
    evidence::http::{ConnectionFault, EncodingFault, encodings},
};

/// As many as Node undoes.
const MOST_ENCODINGS: usize = 5;
const GZIP_START: [u8; 2] = [0x1f, 0x8b];

pub(crate) struct Inflater {
    /// In the order in which they are undone, each with its decoder once its first byte has come.
    layers: Vec<(&'static str, Option<Box<dyn Decoder>>)>,
    has_output: bool,
}

impl Inflater {
    pub(crate) fn new(headers: &HeaderMap) -> Self {
        let names = encodings(headers).into_iter().rev().take(MOST_ENCODINGS);
        Self {
            layers: names.map(|name| (name, None)).collect(),
            has_output: false,
        }
    }

    /// What the next piece of the body stands for, which may be nothing yet.
    pub(crate) fn inflate(&mut self, mut data: Bytes) -> Result<Bytes, ConnectionFault> {
        for (name, decoder) in &mut self.layers {
            let Some(first_byte) = data.first() else {
                break;
            };
            let decoder = match decoder {
                Some(decoder) => decoder,
                None => decoder.insert(decoder_for(name, *first_byte)?),
            };
            data = feed(decoder.as_mut(), &data).map_err(|error| match error.kind() {
                ErrorKind::FileTooLarge => ConnectionFault::TooLarge(MESSAGE_BYTES),
                _ => ConnectionFault::Encoding(EncodingFault::NotAsLabelled(name)),
            })?;
        }
        if !self.has_output && data.starts_with(&GZIP_START) {
            return Err(ConnectionFault::Encoding(EncodingFault::Unlabelled));
        }
        self.has_output |= !data.is_empty();
        Ok(data)
    }
}

impl fmt::Debug for Inflater {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.layers.iter().map(|(name, _)| name);
        f.debug_list().entries(names).finish()
    }
}

fn decoder_for(name: &'static str, first_byte: u8) -> Result<Box<dyn Decoder>, ConnectionFault> {
    let output = Output::default();
    match name {
        "gzip" | "x-gzip" => Ok(Box::new(MultiGzDecoder::new(output))),
        // Clients take it with or without zlib's header, which names the method in these bits.
        "deflate" if first_byte & 0x0f == 8 => Ok(Box::new(ZlibDecoder::new(output))),
        "deflate" => Ok(Box::new(DeflateDecoder::new(output))),
        "br" => {
            let mut decoder = DecompressorWriter::new(output, 32 << 10);
            // HTTP has no such extension, with which a few bytes could ask for a window of 1 GiB.
            decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
            Ok(Box::new(decoder))
        }
        _ => Err(ConnectionFault::Encoding(EncodingFault::Unsupported(name))),
    }
}

/// What follows the end of the compressed data is passed over, as clients do.
fn feed(decoder: &mut dyn Decoder, mut data: &[u8]) -> io::Result<Bytes> {
    while !data.is_empty() {
        match decoder.write(data)? {
            0 => break,
            taken => data = data.get(taken..).unwrap_or_default(),
        }
    }
    decoder.drain()
}

trait Decoder: Write + Send + Sync {
    /// All that can be made of the input so far.
    fn drain(&mut self) -> io::Result<Bytes>;
}

macro_rules! flushed_decoders {
    ($($decoder:ident),*) => {$(
        impl Decoder for $decoder<Output> {
            fn drain(&mut self) -> io::Result<Bytes> {
                self.flush()?;
                Ok(self.get_mut().take())
            }
        }
    )*};
}
flushed_decoders!(MultiGzDecoder, ZlibDecoder, DeflateDecoder);

impl Decoder for DecompressorWriter<Output> {
    fn drain(&mut self) -> io::Result<Bytes> {
        // Its `flush` does not reach the decoder, which gives up one buffer for each write.
        loop {
            let before = self.get_ref().0.len();
            _ = self.write(&[])?;
            if self.get_ref().0.len() == before {
                return Ok(self.get_mut().take());
            }
        }
    }
}

/// It fails past the limit, since a few bytes can unfold into gigabytes.
#[derive(Default)]
struct Output(Vec<u8>);

impl Output {
    fn take(&mut self) -> Bytes {
        mem::take(&mut self.0).into()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MESSAGE_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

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

use super::zstd::ZstdDecoder;
use crate::{
    base::limits::MESSAGE_BYTES,
    clients::HttpLibrary,
    evidence::http::{ConnectionFault, EncodingFault, encoding_label, encodings, is_event_stream},
};

/// As many as Node undoes.
const MOST_ENCODINGS: usize = 5;
const GZIP_START: [u8; 2] = [0x1f, 0x8b];

pub(crate) struct Inflater {
    /// In the order in which they are undone, each with its decoder once its first byte has come.
    layers: Vec<(&'static str, Option<Box<dyn Decoder>>)>,
    /// An encoding that the library does not know, so that the body is only of use if it is plain.
    unread: Option<&'static str>,
    needs_trailer: bool,
    needs_zlib_header: bool,
    has_output: bool,
}

impl Inflater {
    pub(crate) fn new(headers: &HeaderMap) -> Self {
        Self::for_library(headers, &HttpLibrary::UNKNOWN)
    }

    /// Undoes no more than `library` does.
    pub(super) fn for_library(headers: &HeaderMap, library: &HttpLibrary) -> Self {
        let mut names = encodings(headers);
        let unread = names
            .iter()
            .copied()
            .find(|name| !library.undoes(name, encoding_label(headers)));
        if unread.is_some() {
            names.clear();
        }
        let names = names.into_iter().rev().take(MOST_ENCODINGS);
        Self {
            layers: names.map(|name| (name, None)).collect(),
            unread,
            // A client has acted on a stream's events before it comes to the end.
            needs_trailer: library.needs_gzip_trailer && !is_event_stream(headers),
            needs_zlib_header: library.needs_zlib_header,
            has_output: false,
        }
    }

    /// What the next piece of the body stands for, which may be nothing yet.
    pub(crate) fn inflate(&mut self, mut data: Bytes) -> Result<Bytes, ConnectionFault> {
        for (name, decoder) in &mut self.layers {
            let Some(first_byte) = data.first() else {
                break;
            };
            let is_headerless = decoder.is_none() && is_raw_deflate(name, *first_byte);
            let decoder = decoder.get_or_insert_with(|| decoder_for(name, *first_byte));
            data = feed(decoder.as_mut(), &data).map_err(|error| match error.kind() {
                ErrorKind::FileTooLarge => ConnectionFault::TooLarge(MESSAGE_BYTES),
                _ => ConnectionFault::Encoding(EncodingFault::NotAsLabelled(name)),
            })?;
            if is_headerless && self.needs_zlib_header {
                return Err(ConnectionFault::Encoding(EncodingFault::Headerless));
            }
        }
        if let Some(name) = self.unread
            && !self.has_output
            && !is_text(&data)
        {
            return Err(ConnectionFault::Encoding(EncodingFault::Unread(name)));
        }
        if !self.has_output && data.starts_with(&GZIP_START) {
            return Err(ConnectionFault::Encoding(EncodingFault::Unlabelled));
        }
        self.has_output |= !data.is_empty();
        Ok(data)
    }

    /// For the end of the body.
    pub(super) fn finish(&mut self) -> Result<(), ConnectionFault> {
        let mut decoders = self.layers.iter_mut().flat_map(|(_, decoder)| decoder);
        if self.needs_trailer && decoders.any(|decoder| decoder.lacks_trailer()) {
            return Err(ConnectionFault::Encoding(EncodingFault::Unfinished));
        }
        Ok(())
    }
}

/// The piece may end within a character.
fn is_text(piece: &[u8]) -> bool {
    let is_utf8 = str::from_utf8(piece).map_or_else(|error| error.error_len().is_none(), |_| true);
    let is_binary = |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace();
    is_utf8 && !piece.iter().any(is_binary)
}

impl fmt::Debug for Inflater {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.layers.iter().map(|(name, _)| name);
        f.debug_list().entries(names).finish()
    }
}

/// Most clients take `deflate` with or without zlib's header, which names the method in these bits.
fn is_raw_deflate(name: &str, first_byte: u8) -> bool {
    name == "deflate" && first_byte & 0x0f != 8
}

fn decoder_for(name: &str, first_byte: u8) -> Box<dyn Decoder> {
    let output = Output::default();
    match name {
        _ if is_raw_deflate(name, first_byte) => Box::new(DeflateDecoder::new(output)),
        "deflate" => Box::new(ZlibDecoder::new(output)),
        "br" => {
            let mut decoder = DecompressorWriter::new(output, 32 << 10);
            // HTTP has no such extension, with which a few bytes could ask for a window of 1 GiB.
            decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
            Box::new(decoder)
        }
        "zstd" => Box::new(ZstdDecoder::default()),
        _ => Box::new(MultiGzDecoder::new(output)),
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

pub(super) trait Decoder: Write + Send + Sync {
    /// All that can be made of the input so far.
    fn drain(&mut self) -> io::Result<Bytes>;

    fn lacks_trailer(&mut self) -> bool {
        false
    }
}

impl Decoder for MultiGzDecoder<Output> {
    fn drain(&mut self) -> io::Result<Bytes> {
        self.flush()?;
        Ok(self.get_mut().take())
    }

    fn lacks_trailer(&mut self) -> bool {
        // Stray bytes after the trailer leave it waiting for another header.
        self.header().is_some() && self.try_finish().is_err()
    }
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
flushed_decoders!(ZlibDecoder, DeflateDecoder);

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
pub(super) struct Output(Vec<u8>);

impl Output {
    pub(super) fn take(&mut self) -> Bytes {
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

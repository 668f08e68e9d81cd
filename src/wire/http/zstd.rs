//! Reads zstd (RFC 8878) as it arrives.
//!
//! The decoder gives up a frame's latest output only when the frame ends, and an event stream may
//! be one frame that never does. So the blocks that have come are decoded from the frame's start,
//! with an ending added.

use std::io::{self, ErrorKind, Read, Write};

use bytes::Bytes;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::inflater::{Decoder, Output};
use crate::base::limits::MESSAGE_BYTES;

const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const LONGEST_HEADER: usize = 18;
const CHECKSUM_BYTES: usize = 4;
/// An empty last block, and room for a checksum, which is not verified.
const ENDING: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

#[derive(Default)]
pub(super) struct ZstdDecoder {
    /// From the start of the frame that is being read.
    input: Vec<u8>,
    /// How much of that frame's output has been handed on.
    given: usize,
    /// The bytes that were decoded ahead of the frame's end. Past the limit on a message, the rest
    /// waits for that end, so that the work stays bounded.
    decoded_early: usize,
    has_read_a_frame: bool,
}

/// The whole blocks at the start of some input.
struct Blocks<'a> {
    bytes: &'a [u8],
    include_last: bool,
}

impl ZstdDecoder {
    /// Adds what is new of the first frame to `output`, and returns its length if it is whole.
    fn read_frame(&mut self, start: usize, output: &mut Output) -> io::Result<Option<usize>> {
        let input = self.input.get(start..).unwrap_or_default();
        if !input.iter().zip(MAGIC).all(|(byte, magic)| *byte == magic) {
            // What follows the compressed data is passed over.
            return if self.has_read_a_frame {
                Ok(None)
            } else {
                Err(ErrorKind::InvalidData.into())
            };
        }
        let mut decoder = FrameDecoder::new();
        decoder.set_max_window_size(MESSAGE_BYTES as u64);
        let mut rest = input;
        match decoder.init(&mut rest) {
            Ok(()) => {}
            Err(_) if input.len() < LONGEST_HEADER => return Ok(None),
            Err(error) => return Err(io::Error::other(error)),
        }
        let blocks = Blocks::at_start_of(rest);
        let has_checksum = input.get(MAGIC.len()).is_some_and(|flags| flags & 4 != 0);
        let checksum = if has_checksum { CHECKSUM_BYTES } else { 0 };
        let length = input.len() - rest.len() + blocks.bytes.len() + checksum;
        let is_whole = blocks.include_last && length <= input.len();
        if !is_whole && self.decoded_early > MESSAGE_BYTES {
            return Ok(None);
        }
        let content = decode(decoder, blocks.bytes)?;
        output.write_all(content.get(self.given..).unwrap_or_default())?;
        self.given = content.len();
        self.decoded_early += content.len().max(blocks.bytes.len());
        Ok(is_whole.then_some(length))
    }
}

fn decode(mut decoder: FrameDecoder, blocks: &[u8]) -> io::Result<Bytes> {
    let mut source = blocks.chain(ENDING.as_slice());
    let mut content = Output::default();
    while !decoder.is_finished() {
        decoder
            .decode_blocks(&mut source, BlockDecodingStrategy::UptoBlocks(1))
            .map_err(io::Error::other)?;
        decoder.collect_to_writer(&mut content)?;
    }
    Ok(content.take())
}

impl<'a> Blocks<'a> {
    fn at_start_of(input: &'a [u8]) -> Self {
        const REPEATED_BYTE: u32 = 1;
        let mut rest = input;
        let mut include_last = false;
        while !include_last && let Some((&[low, middle, high], after)) = rest.split_first_chunk() {
            let header = u32::from_le_bytes([low, middle, high, 0]);
            let size = match (header >> 1) & 3 {
                REPEATED_BYTE => 1,
                _ => header >> 3,
            };
            let Some(next) = after.get(size as usize..) else {
                break;
            };
            rest = next;
            include_last = header & 1 == 1;
        }
        Self {
            bytes: input.get(..input.len() - rest.len()).unwrap_or_default(),
            include_last,
        }
    }
}

impl Decoder for ZstdDecoder {
    fn drain(&mut self) -> io::Result<Bytes> {
        let mut output = Output::default();
        let mut start = 0;
        while let Some(length) = self.read_frame(start, &mut output)? {
            start += length;
            self.given = 0;
            self.decoded_early = 0;
            self.has_read_a_frame = true;
        }
        self.input.drain(..start);
        Ok(output.take())
    }
}

impl Write for ZstdDecoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.input.len() + bytes.len() > MESSAGE_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        self.input.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! The blocks of a version 2 recording.
//!
//! A header has a checksum of its own, so a reader can trust a length without reading the body, and
//! can find the next block after damage.

use std::io::{self, Write};

use super::shell::{Checksum, Input, Reader};
use crate::Result;

pub const HEADER_BYTES: u64 = 24;
const MARKER: [u8; 4] = *b"\xffblk";
/// How much is read at a time while looking for a header.
const SEARCH_BYTES: u64 = 1 << 12;

pub type Kind = [u8; 4];
pub const PROGRAM: Kind = *b"prog";
pub const LIST: Kind = *b"list";
pub const LAUNCH: Kind = *b"lnch";
pub const SITE: Kind = *b"site";
pub const PACK: Kind = *b"pack";
pub const END: Kind = *b"end ";

/// Writes a block's body, the same each time that it is called.
pub type Body<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

#[derive(Clone, Copy)]
pub struct Header {
    pub kind: Kind,
    pub body: Checksum,
}

impl Header {
    /// Goes through the body without keeping it, since it may be large.
    pub fn of(kind: Kind, body: Body) -> io::Result<Self> {
        Ok(Self { kind, body: Checksum::of(&mut io::sink(), body)? })
    }

    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let (length, crc) = (self.body.length.to_le_bytes(), self.body.crc.to_le_bytes());
        let fields = [&MARKER[..], &self.kind, &length, &crc].concat();
        out.write_all(&fields)?;
        out.write_all(&crc32fast::hash(&fields).to_le_bytes())
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (kind, rest) = bytes.strip_prefix(&MARKER)?.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (crc, rest) = rest.split_first_chunk()?;
        let is_sound =
            *rest.first_chunk()? == crc32fast::hash(&bytes[..bytes.len() - rest.len()]).to_le_bytes();
        let body = Checksum { length: u64::from_le_bytes(*length), crc: u32::from_le_bytes(*crc) };
        is_sound.then_some(Self { kind: *kind, body })
    }
}

pub fn write(kind: Kind, body: Body, out: &mut dyn Write) -> io::Result<()> {
    Header::of(kind, body)?.write(out)?;
    body(out)
}

/// A block that has a sound header, and lies wholly within its file.
#[derive(Clone, Copy)]
pub struct Block {
    pub offset: u64,
    pub header: Header,
}

impl Block {
    fn parse(bytes: &[u8], offset: u64, file_size: u64) -> Option<Self> {
        let header = Header::parse(bytes)?;
        (header.body.length <= file_size - offset - HEADER_BYTES).then_some(Self { offset, header })
    }

    pub fn at(input: &mut Input, offset: u64) -> Result<Option<Self>> {
        let bytes = input.bytes_at::<{ HEADER_BYTES as usize }>(offset)?;
        Ok(bytes.and_then(|bytes| Self::parse(&bytes, offset, input.size)))
    }

    /// The first block that starts at or after `offset`.
    pub fn find(input: &mut Input, offset: u64) -> Result<Option<Self>> {
        if let Some(block) = Self::at(input, offset)? {
            return Ok(Some(block));
        }
        let mut buffer = [0; (SEARCH_BYTES + HEADER_BYTES - 1) as usize];
        for start in (offset..input.size).step_by(SEARCH_BYTES as usize) {
            let count = (input.size - start).min(buffer.len() as u64) as usize;
            input.read_at(start, &mut buffer[..count])?;
            let mut candidates = buffer[..count].windows(HEADER_BYTES as usize).zip(start..);
            if let Some(block) = candidates.find_map(|(bytes, at)| Self::parse(bytes, at, input.size)) {
                return Ok(Some(block));
            }
        }
        Ok(None)
    }

    pub fn end(self) -> u64 {
        self.offset + HEADER_BYTES + self.header.body.length
    }

    /// What `read` makes of the body, unless that fails its checksum.
    pub fn read<T>(self, input: &mut Input, read: impl FnOnce(&mut Reader) -> T) -> Result<Option<T>> {
        input.checked(self.offset + HEADER_BYTES, self.header.body, read)
    }
}

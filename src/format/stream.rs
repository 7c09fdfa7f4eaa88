//! Writes a recording while its program runs, so that it opens whenever the writing stops.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::block;
use super::shell::{RECORDING, encode};
use super::stored::{End, Ending, Head, LoopSite, NumberedSite, Pack, Program, Team};
use crate::{Error, Result, host};

pub struct Stream {
    path: PathBuf,
    file: File,
    launches: u64,
}

fn append(kind: block::Kind, contents: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    let mut body = Vec::new();
    encode(contents, &mut body)?;
    block::write(kind, &|out| out.write_all(&body), out)
}

impl Stream {
    /// Replaces any file at `path`.
    pub fn create(path: &Path, program: &Program) -> Result<Self> {
        host::save(path, |out| {
            RECORDING.write_opening(out).and_then(|()| append(block::PROGRAM, program, out))
        })?;
        let file = File::options().append(true).open(path).map_err(|error| Error::unwritten(path, &error))?;
        Ok(Self { path: path.to_owned(), file, launches: 0 })
    }

    fn append(&mut self, kind: block::Kind, contents: &impl Serialize) -> Result<()> {
        append(kind, contents, &mut self.file).map_err(|error| Error::unwritten(&self.path, &error))
    }

    pub fn site(&mut self, number: u32, site: LoopSite) -> Result<()> {
        self.append(block::SITE, &NumberedSite { number, site })
    }

    pub fn pack(&mut self, pack: &Pack, launches: u64) -> Result<()> {
        self.append(block::PACK, pack).map(|()| self.launches += launches)
    }

    pub fn launches(&self) -> u64 {
        self.launches
    }

    pub fn end(&mut self, ending: Ending) -> Result<()> {
        self.append(block::END, &End { launches: self.launches, ending: Some(ending) })
    }
}

/// Postcard's own outputs call `memcpy` for each number, which costs more than encoding a small one.
struct Bytewise<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Bytewise<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [only] => self.0.push(only),
            [first, second] => self.0.extend_from_slice(&[first, second]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Pack {
    /// `scratch` saves an allocation for each launch.
    pub fn push(&mut self, head: &Head, team: &Team, scratch: &mut Vec<u8>) {
        scratch.clear();
        // Neither can fail, since every length is known and the output grows.
        let _ = postcard::serialize_with_flavor(team, Bytewise(scratch));
        let _ = postcard::serialize_with_flavor(&(head, scratch.len()), Bytewise(&mut self.launches));
        self.launches.extend_from_slice(scratch);
    }
}

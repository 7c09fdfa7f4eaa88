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

impl Pack {
    /// `scratch` saves an allocation for each launch.
    pub fn push(&mut self, head: &Head, team: &Team, scratch: &mut Vec<u8>) {
        // No number takes more than ten bytes.
        scratch.resize(scratch.len().max(60 * (2 + team.shares.len() + team.pieces.len())), 0);
        let (front, back) = scratch.split_at_mut(70);
        let Ok(body) = postcard::to_slice(team, back) else { return };
        let Ok(front) = postcard::to_slice(&(head, body.len()), front) else { return };
        self.launches.extend_from_slice(front);
        self.launches.extend_from_slice(body);
    }
}

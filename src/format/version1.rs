//! Version 1 of recordings and sweeps: one CBOR map, and then its CRC-32.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::shell::{Checksum, FileKind, Input, OPENING_BYTES, RECORDING, SWEEP, decode, encode};
use super::stored::sweep::Sweep;
use crate::run::Report;
use crate::{Result, host};

const CRC_BYTES: u64 = 4;

fn read<T: DeserializeOwned>(kind: &FileKind, input: &mut Input) -> Result<T> {
    host::reserve(&format!("the {}", kind.noun), input.size.saturating_mul(2))?;
    let length = input.size.checked_sub(OPENING_BYTES + CRC_BYTES);
    let crc = input.bytes_at(input.size.saturating_sub(CRC_BYTES))?.map(u32::from_le_bytes);
    let contents = match length.zip(crc) {
        Some((length, crc)) => input.checked(OPENING_BYTES, Checksum { length, crc }, decode)?,
        None => None,
    };
    let contents = contents.ok_or_else(|| input.error(kind.damaged()))?;
    contents.map_err(|reason| input.error(format!("{}: {reason}", kind.damaged())))
}

pub fn read_report(input: &mut Input) -> Result<Report> {
    Report::from_stored(read(&RECORDING, input)?).map_err(|reason| input.error(reason))
}

pub fn open_sweep(path: &Path) -> Result<Sweep<'static>> {
    read_sweep(Input::open(path)?)
}

pub fn read_sweep(mut input: Input) -> Result<Sweep<'static>> {
    SWEEP.version_of(&mut input)?;
    read(&SWEEP, &mut input)
}

pub fn save_sweep(path: &Path, sweep: &Sweep) -> Result<()> {
    host::save(path, |out| {
        SWEEP.write_opening(out)?;
        let sum = Checksum::of(out, &|out| encode(sweep, out))?;
        out.write_all(&sum.crc.to_le_bytes())
    })
}

//! The recordings and sweeps that lessons use. They are named as their files are, with no extension.

use std::io::{Cursor, Read};
use std::path::Path;

use flate2::read::GzDecoder;

use super::shell::Input;
use super::{Recording, stored, version1};
use crate::error::refuse;
use crate::{Error, Result, text};

/// The name and bytes of each file in `assets/recordings/`, from `build.rs`.
const FILES: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/recordings.rs"));

pub const RECORDING: &str = ".upsweep.gz";
pub const SWEEP: &str = ".sweep.gz";

/// Those whose files end in `extension`.
pub fn names(extension: &str) -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(move |(name, _)| name.strip_suffix(extension))
}

fn find(name: &Path, extension: &str) -> Result<Cursor<Vec<u8>>> {
    let name = name.to_string_lossy();
    match FILES.iter().find(|(own, _)| own.strip_suffix(extension) == Some(&name)) {
        Some((_, packed)) => {
            let mut bytes = Vec::new();
            GzDecoder::new(*packed)
                .read_to_end(&mut bytes)
                .map_err(|error| Error::file(Path::new(&*name), error))?;
            Ok(Cursor::new(bytes))
        }
        None => refuse!(
            "\"{name}\" is not built in, and a file's name would end in {}; {}",
            extension.trim_end_matches(".gz"),
            text::suggest(&name, &Vec::from_iter(names(extension)))
        ),
    }
}

pub fn recording(name: &Path) -> Result<Recording> {
    Recording::read(name, find(name, RECORDING)?)
}

pub fn sweep(name: &Path) -> Result<stored::sweep::Sweep<'static>> {
    version1::read_sweep(Input::new(name, find(name, SWEEP)?)?)
}

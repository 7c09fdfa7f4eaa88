//! The recordings and sweeps that lessons use. They are named as their files are, with no extension.

use std::io::Cursor;
use std::path::Path;

use super::shell::Input;
use super::{Recording, stored, version1};
use crate::error::refuse;
use crate::{Result, text};

/// The name and bytes of each file in `assets/recordings/`, from `build.rs`.
const FILES: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/recordings.rs"));

pub const RECORDING: &str = ".upsweep";
pub const SWEEP: &str = ".sweep";

/// Those whose files end in `extension`.
pub fn names(extension: &str) -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(move |(name, _)| name.strip_suffix(extension))
}

fn find(name: &Path, extension: &str) -> Result<Cursor<&'static [u8]>> {
    let name = name.to_string_lossy();
    match FILES.iter().find(|(own, _)| own.strip_suffix(extension) == Some(&name)) {
        Some((_, bytes)) => Ok(Cursor::new(bytes)),
        None => refuse!(
            "\"{name}\" is not built in, and a file's name would end in {extension}; {}",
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

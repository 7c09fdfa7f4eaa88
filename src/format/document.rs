//! Tells what a path or a name given by the user stands for.

use std::path::Path;

use super::{Link, Recording, built_in};
use crate::data::{Source, check_source, is_unnamed_pipe, title_of};
use crate::error::refuse;
use crate::spec::{Preset, RunSpec};
use crate::{Error, Result, host, text};

#[derive(Clone)]
pub enum Document {
    Preset(Box<Preset>),
    Recording(Recording),
    /// A preset that reads the file, and is otherwise the default.
    Data(Box<Preset>),
}

impl Document {
    /// The preset that the window opens on.
    pub fn first_preset() -> Preset {
        Preset::built_in().next().map(|(_, preset)| preset).unwrap_or_default()
    }

    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        let recorded = built_in::names(built_in::RECORDING).chain(built_in::names(built_in::SWEEP));
        Preset::built_in().map(|(name, _)| name).chain(recorded)
    }

    pub fn open(path: &Path) -> Result<Self> {
        if let Some(link) = Link::in_address(path) {
            return link.map(|link| Self::Preset(link.preset.into()));
        }
        let is_file =
            is_unnamed_pipe(path) || (path.exists() && !path.is_dir()) || host::file_size(path).is_ok();
        if path.extension().is_none() && !is_file && path.components().count() == 1 {
            let name = path.to_string_lossy();
            if let Some((_, preset)) = Preset::built_in().find(|(own, _)| *own == name) {
                return Ok(Self::Preset(preset.into()));
            }
            if built_in::names(built_in::RECORDING).any(|own| own == name) {
                return built_in::recording(path).map(Self::Recording);
            }
            let names = Vec::from_iter(Self::built_in_names());
            refuse!("there is no file or built-in preset \"{name}\"; {}", text::suggest(&name, &names));
        }
        if host::has_extension(path, "ron") {
            return Ok(Self::Preset(Preset::open(path)?.into()));
        }
        if host::has_extension(path, "upsweep") {
            return Ok(Self::Recording(Recording::open(path)?));
        }
        if host::has_extension(path, "wgsl") {
            let run = RunSpec { kernel: Some(crate::op::own::read(path)?), ..RunSpec::default() };
            return Ok(Self::Preset(Preset::new(title_of(path), run).into()));
        }
        if host::has_extension(path, "handin") {
            return Err(Error::file(path, "it is a hand-in; mark it with `upsweep grade`"));
        }
        if host::has_extension(path, "sweep") {
            return Err(Error::file(path, "it is a sweep; show it with `upsweep sweep`"));
        }
        check_source(path)?;
        let (title, data) = (title_of(path), Source::named(path));
        Ok(Self::Data(Preset::new(title, RunSpec { data, ..RunSpec::default() }).into()))
    }
}

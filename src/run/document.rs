//! A document whose recording is one report. `format::Document` replaces it.

use std::path::Path;

use super::Report;
use crate::spec::Preset;
use crate::{Result, format};

#[derive(Clone)]
pub enum Document {
    Preset(Box<Preset>),
    Recording(Box<Report>),
    Data(Box<Preset>),
}

impl Document {
    pub fn first_preset() -> Preset {
        format::Document::first_preset()
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(match format::Document::open(path)? {
            format::Document::Preset(preset) => Self::Preset(preset),
            format::Document::Recording(recording) => {
                Self::Recording(recording.launch(recording.len() - 1)?.into())
            }
            format::Document::Data(preset) => Self::Data(preset),
        })
    }
}

//! `render`: a view as a picture, with no display.

use std::path::PathBuf;

use clap::Args;

use super::Printed;
use super::options::{Options, choice};
use super::progress::showing_progress;
use crate::Result;
use crate::error::refuse;
use crate::gui::{Shot, Studio, check_picture_extension};
use crate::run::Document;
use crate::spec::{Preset, View};
use crate::text::parse_sides;

fn parse_size(text: &str) -> Result<[u64; 2], String> {
    parse_sides(text)?.try_into().map_err(|_| "give a width and a height, such as 1280x720".to_owned())
}

fn parse_share(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a number from 0 to 1".to_owned())
}

#[derive(Args)]
pub struct Render {
    /// A preset, lesson, recording or sweep, or a built-in preset's name. Options override it
    preset: Option<PathBuf>,
    /// What to draw
    #[arg(long, value_parser = choice::<View>(), default_value = "window")]
    view: View,
    /// The picture. A GIF plays the whole run
    #[arg(long, value_name = "FILE.png|svg|gif")]
    out: PathBuf,
    /// A lesson's step, from 1; or how many of a network's steps, or of a run's events, have happened
    #[arg(long, value_name = "N")]
    step: Option<u64>,
    /// How far through the run the playhead is [default: its end]
    #[arg(long, value_name = "0..1", value_parser = parse_share)]
    at: Option<f64>,
    /// In points; a PNG has two pixels to each
    #[arg(long, value_name = "1280x720", value_parser = parse_size)]
    size: Option<[u64; 2]>,
    /// Use the light theme
    #[arg(long)]
    light: bool,
    #[command(flatten)]
    options: Options,
}

impl Render {
    pub(super) fn execute(self) -> Result<Printed> {
        let Self { view, out, step, at, size, light, preset, options } = self;
        check_picture_extension(&out)?;
        let bare = || Ok(Document::Preset(Box::new(Preset::new("", options.fitting_spec()))));
        let mut document = preset.as_deref().map_or_else(bare, Document::open)?;
        match &mut document {
            Document::Preset(preset) | Document::Data(preset) => options.apply(&mut preset.run)?,
            Document::Recording(report) => {
                let before = report.spec.clone().unwrap_or_default();
                let mut preset = Preset::new(&report.title, before.clone());
                options.apply(&mut preset.run)?;
                if preset.run != before && report.spec.is_none() {
                    refuse!("this recording is of someone's own code, so it has no settings to change");
                } else if preset.run != before {
                    document = Document::Preset(Box::new(preset));
                }
            }
        }
        showing_progress(|control| {
            let mut studio =
                Studio::stage(document, &Shot { view, step, at, size, is_light: light }, control)?;
            studio.save(&out, control)?;
            Ok(Printed { text: String::new(), right: studio.is_right() })
        })
    }
}

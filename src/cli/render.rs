//! `render`: a view as a picture, with no display.

use std::path::PathBuf;

use clap::Args;

use super::Printed;
use super::commands::Settings;
use super::options::choice;
use super::progress::showing_progress;
use crate::Result;
use crate::gui::{Shot, Studio, check_picture_extension};
use crate::spec::View;
use crate::text::parse_sides;

fn parse_size(text: &str) -> Result<[u64; 2], String> {
    parse_sides(text)?.try_into().map_err(|_| "give a width and a height, such as 1280x720".to_owned())
}

fn parse_share(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1".to_owned())
}

#[derive(Args)]
pub struct Render {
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
    settings: Settings,
}

impl Render {
    pub(super) fn execute(self) -> Result<Printed> {
        let Self { view, out, step, at, size, light, settings } = self;
        check_picture_extension(&out)?;
        let document = settings.document()?;
        showing_progress(|control| {
            let mut studio = Studio::stage(document, &Shot { view, step, at, size, is_light: light }, control)?;
            studio.save(&out, control)?;
            Ok(Printed { text: String::new(), right: studio.is_right() })
        })
    }
}

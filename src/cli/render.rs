//! `render`: a view as a picture, with no display.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Printed;
use super::launches::{LaunchChoice, Recorded};
use super::options::{Options, choice};
use super::progress::showing_progress;
use crate::app::{Document, check_picture_extension};
use crate::error::refuse;
use crate::gui::{Offscreen, PictureOptions, document_of};
use crate::run::Engine;
use crate::spec::{Preset, View};
use crate::text::parse_sides;
use crate::tune::{Axis, Effort, Sweep};
use crate::{Control, Result, format, host};

pub const EXAMPLES: &str = "\
Examples:
  upsweep render stealing-on-a-ramp --view timeline --out stealing.gif
  upsweep render small-pyramid --view levels --step 3 --light --out levels.svg
  upsweep render lesson-03-operand-order --step 2 --out lesson.png
  upsweep render static-on-a-ramp --view compare --beside stealing-on-a-ramp --out both.png
  upsweep render solver.upsweep --launch 17 --out launch.png
  upsweep render solver.upsweep --view program --loop relax --out relax.png";

/// Four pixels of four bytes, and a copy of them to encode.
const BYTES_PER_POINT: u64 = 32;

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
    /// A lesson's step, from 1; or how many of a network's steps, or of a run's events, have happened; or the
    /// memory view's step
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
    /// Leave a lesson's question open, and its run hidden
    #[arg(long)]
    unanswered: bool,
    /// The subgroup that the memory view shows [default: 0]
    #[arg(long, value_name = "N")]
    subgroup: Option<u64>,
    /// The lanes of a subgroup in the memory view's model [default: 32]
    #[arg(long, value_name = "N")]
    lanes: Option<u64>,
    /// The banks of workgroup memory in that model [default: 32]
    #[arg(long, value_name = "N")]
    banks: Option<u64>,
    /// Show a typical launch of this loop of a recording: its id, its FILE:LINE or its name
    #[arg(long = "loop", value_name = "ID", conflicts_with = "launch")]
    only: Option<String>,
    /// A second preset or recording, to compare with. Options override only the first
    #[arg(long, value_name = "PRESET")]
    beside: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchChoice,
    #[command(flatten)]
    options: Options,
}

impl Render {
    /// Whether a step of a lesson was named, which may bring a sweep of its own.
    fn names_lesson(&self) -> bool {
        let document = self.preset.as_deref().filter(|_| self.step.is_some()).map(format::Document::open);
        matches!(document, Some(Ok(format::Document::Preset(preset))) if !preset.steps.is_empty())
    }

    pub(super) fn execute(self) -> Result<Printed> {
        check_picture_extension(&self.out)?;
        host::check_save(&self.out)?;
        match (self.view, &self.beside) {
            (View::Compare, None) => refuse!("the compare view needs a second run; name it with --beside"),
            (View::Compare | View::Window, Some(_))
                if !self.preset.as_deref().is_some_and(Sweep::is_named) => {}
            (_, Some(_)) => {
                refuse!("--beside compares two runs, so it goes with --view compare or --view window")
            }
            (_, None) => {}
        }
        let picture = &PictureOptions {
            view: self.view,
            step: self.step,
            at: self.at,
            size: self.size,
            is_light: self.light,
            is_unanswered: self.unanswered,
            memory: [self.subgroup, self.lanes, self.banks],
        };
        let overrides = |spec: &mut _| self.options.apply(spec);
        showing_progress(|control| {
            let file = self.preset.as_deref();
            let mut offscreen = if let Some(saved) = file.filter(|path| Sweep::is_named(path)) {
                self.launch.check_absent()?;
                Offscreen::of_sweep(Sweep::open_named(saved)?, picture)?
            } else if self.view == View::Sweep && !self.names_lesson() {
                self.launch.check_absent()?;
                Offscreen::of_sweep(
                    usual_sweep(self.options.resolve(file, &self.launch)?.0, control)?,
                    picture,
                )?
            } else {
                let document = match self.options.resolve(file, &self.launch)? {
                    (_, Some(Recorded { recording, is_chosen: false, .. }))
                        if self.only.is_some() || recording.outline().command.is_some() =>
                    {
                        let wanted =
                            self.only.as_deref().map(|only| recording.outline().find(only)).transpose()?;
                        document_of(recording, wanted)?
                    }
                    (_, None) if self.only.is_some() => {
                        refuse!("--loop chooses among a recording's loops, so it needs a .upsweep file")
                    }
                    (_, Some(Recorded { recording, index, report, .. })) => {
                        Document::Recording { recording, index, launch: Ok(Box::new(report)) }
                    }
                    (mut preset, None) => {
                        if self.view == View::Memory && file.is_none() && !preset.run.is_on_ladder() {
                            preset.run.take_memory_example();
                        }
                        Document::Preset(Box::new(preset))
                    }
                };
                Offscreen::stage(
                    (document, self.beside.as_deref().map(second_run).transpose()?),
                    picture,
                    overrides,
                    control,
                )?
            };
            control.check()?;
            let points = self.size.filter(|_| !host::has_extension(&self.out, "svg")).unwrap_or_default();
            host::reserve("the picture", points[0] * points[1] * BYTES_PER_POINT)?;
            offscreen.save(&self.out, control)?;
            Ok(Printed { text: String::new(), right: offscreen.is_right() })
        })
    }
}

fn second_run(path: &Path) -> Result<Document> {
    match format::Document::open(path)? {
        format::Document::Preset(preset) | format::Document::Data(preset) => {
            Ok(Document::Preset(Box::new(Preset::new(preset.title, preset.run))))
        }
        format::Document::Recording(recording) => document_of(recording, None),
    }
}

fn usual_sweep(Preset { title, run, .. }: Preset, control: &Control) -> Result<Sweep> {
    let mut engine = Engine::keeping_data();
    let axes = Axis::defaults(&run, &engine.plan(&run)?);
    Sweep::new(&title, run, axes)?.run(&mut engine, Effort::default(), control, |_| ())
}

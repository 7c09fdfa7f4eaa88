//! `upsweep sweep`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::options::{ONLY_GENERATED, Options, choice};
use super::programs::variations;
use super::progress::Bar;
use super::stop::{catch_interrupts, set_parting};
use super::{Format, Printed, print, tell};
use crate::error::refuse;
use crate::format::{Document, Recording};
use crate::pattern::fit_to_sweep;
use crate::program::Prediction;
use crate::run::{Engine, Report};
use crate::spec::{Backend, Choice, Kind, Preset, RunSpec, Setting};
use crate::tune::{Axis, CellStatus, Effort, Language, Stage, Sweep};
use crate::{Error, Result, host};

pub const EXAMPLES: &str = "\
With no list, the settings that matter most to the algorithm are swept.

Examples:
  upsweep sweep --workload ramp --schedule static,stealing --chunk 1,16,auto
  upsweep sweep --costs costs.csv --cost-unit ms --code openmp --save-preset best.ron
  upsweep sweep --workload mandelbrot --predict --threads 2,4,8,16
  upsweep sweep solver.upsweep --loop solver.c:88 --predict --threads 8,64
  upsweep sweep --backend gpu -n 2^24 --team-size 64,128,256 --save teams.sweep";

#[derive(Args)]
pub struct Sweeping {
    /// A .ron preset, a .upsweep recording, a built-in preset's name, or a .sweep to show again
    preset: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    /// Predict the times, at prices measured here, so that threads may outnumber cores
    #[arg(long)]
    predict: bool,
    /// Predict this loop of a recording from its measured costs: its id, its FILE:LINE or its name
    #[arg(long = "loop", value_name = "ID", requires = "preset", conflicts_with_all = ["code", "output", "save", "save_preset"])]
    only: Option<String>,
    /// About how long the sweep should take; slow cells get fewer rounds [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    /// Print the best as code to paste
    #[arg(long, value_parser = choice::<Language>(), value_name = "LANGUAGE")]
    code: Option<Language>,
    /// Save the table
    #[arg(long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    /// Save the sweep, which the window opens without rerunning
    #[arg(long, value_name = "FILE.sweep")]
    save: Option<PathBuf>,
    /// Save the best as a preset
    #[arg(long, value_name = "FILE.ron")]
    save_preset: Option<PathBuf>,
    #[command(flatten)]
    lists: Lists,
}

/// A list in which OpenMP's `dynamic` may stand for the schedule that is like it.
pub fn list(setting: Setting, text: &str) -> Result<Axis> {
    let is_dynamic = |word: &str| setting == Setting::Schedule && word.trim().eq_ignore_ascii_case("dynamic");
    let words = text.split(',').map(|word| if is_dynamic(word) { "shared-queue" } else { word });
    Axis::parse(setting, &Vec::from_iter(words).join(","))
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("it is not a number of seconds such as 10 or 0.5")
}

/// The options of `run`, with a list for each setting that can be swept.
struct Lists {
    options: Options,
    /// In the order that they were typed.
    axes: Vec<Axis>,
    /// The schedules as they were typed. Only a recorded loop takes OpenMP's names.
    schedules: Option<String>,
}

impl Args for Lists {
    fn augment_args(command: Command) -> Command {
        let listed = |command: Command, setting: Setting| {
            let example = match setting.kind() {
                Kind::Name { entries, .. } => {
                    Vec::from_iter(entries().iter().map(|entry| entry.name)).join(",")
                }
                Kind::Shape => "8x8,…".to_owned(),
                _ => "N,…".to_owned(),
            };
            let parse = move |text: &str| list(setting, text);
            command.mut_arg(setting.key(), |option| option.value_parser(parse).value_name(example))
        };
        let command = Setting::swept().fold(Options::augment_args(command), listed);
        command.mut_arg("repeat", |option| option.help("Rounds in which every cell is timed [default: 15]"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Lists {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        // With the lists taken out, what is left is what `run` takes.
        let mut rest = matches.clone();
        let mut axes: Vec<Axis> = Setting::swept().filter_map(|it| rest.remove_one(it.key())).collect();
        axes.sort_by_key(|axis| matches.index_of(axis.setting.key()));
        let options = Options::from_arg_matches_mut(&mut rest)?;
        let typed = matches.get_raw(Setting::Schedule.key()).and_then(|mut all| all.next());
        Ok(Self { options, axes, schedules: typed.map(|text| text.to_string_lossy().into_owned()) })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|lists| *self = lists)
    }
}

impl Lists {
    /// Without a preset, the settings of `run` with the first algorithm that has a use for every list.
    fn fitting_spec(&self) -> RunSpec {
        let backends = self.axes.iter().find(|axis| axis.setting == Setting::Backend);
        let gpu = backends.is_some_and(|axis| axis.values.contains(&Choice::named(Backend::Gpu)));
        let swept: Vec<_> = self.axes.iter().map(|axis| axis.setting).collect();
        let backend = if gpu { Backend::Gpu } else { Backend::Cpu };
        fit_to_sweep(self.options.fitting_spec(), &self.options.given(), &swept, backend)
    }

    /// Puts the options and the lists of one value into `spec`, and the longer lists among `axes`.
    fn apply(&self, spec: &mut RunSpec, axes: &mut Vec<Axis>) -> Result<()> {
        self.options.apply(spec)?;
        for axis in &self.axes {
            axes.retain(|old| old.setting != axis.setting);
            match axis.values.as_slice() {
                _ if axis.setting == Setting::Length && !spec.uses(axis.setting) => {
                    refuse!("{ONLY_GENERATED}")
                }
                [only] => axis.setting.set(spec, only),
                _ => axes.push(axis.clone()),
            }
        }
        Ok(())
    }
}

impl Sweeping {
    pub(super) fn execute(self) -> Result<Printed> {
        if let Some((file, wanted)) = self.preset.as_deref().zip(self.only.as_deref()) {
            return self.predict_loop(&Recording::open(file)?, wanted);
        }
        self.lists.schedules.iter().try_for_each(|text| Axis::parse(Setting::Schedule, text).map(drop))?;
        // Refuses now what would otherwise fail after a long sweep.
        self.output.as_deref().map_or(Ok(()), Sweep::check_csv_extension)?;
        self.save.as_deref().map_or(Ok(()), Sweep::check_extension)?;
        self.save_preset.as_deref().map_or(Ok(()), Preset::check_extension)?;
        for path in [&self.output, &self.save, &self.save_preset].into_iter().flatten() {
            host::check_save(path)?;
        }
        let sweep = self.obtain()?;
        set_parting(None);
        let text = self.text(&sweep);
        // A prediction that declines has answered, as a verdict that is inconclusive has.
        let refused =
            sweep.declined.is_none() && sweep.cells.iter().all(|cell| cell.status == CellStatus::Refused);
        let reason = sweep.cells.iter().find_map(|cell| cell.reason.as_deref()).unwrap_or_default();
        let outcome = match refused {
            true => Err(Error::Invalid(format!("every cell was refused; the first because {reason}"))),
            false => self.save_files(&sweep),
        };
        if let Err(error) = outcome {
            // The times took a while to get, and the table has each refusal's reason.
            print(&text)?;
            return Err(error);
        }
        Ok(Printed { text, right: sweep.cells.iter().all(|cell| cell.status != CellStatus::Wrong) })
    }

    fn predict_loop(&self, recording: &Recording, wanted: &str) -> Result<Printed> {
        let at = recording.outline().find(wanted)?;
        if !self.predict {
            refuse!(
                "a recording's loop can only be predicted, so add --predict; `upsweep tune` runs a program again"
            );
        }
        if let Some(setting) = self.lists.options.given().first() {
            refuse!("--{setting} does not apply to a recorded loop; vary --schedule, --chunk or --threads");
        }
        let (lengths, axes): (Vec<_>, Vec<_>) =
            self.lists.axes.iter().partition(|axis| axis.setting == Setting::Length);
        let length = match lengths.first().map(|axis| &axis.values[..]) {
            Some([_, _, ..]) => refuse!("a recorded loop has one length"),
            values => values.and_then(|values| values.first()?.count()),
        };
        let prediction = Prediction::of(recording, at, &variations(axes)?, length, catch_interrupts())?;
        Ok(if self.format.json { format!("{:#}", prediction.json()) } else { prediction.to_string() }.into())
    }

    /// Runs the sweep, unless it is a saved one that the options leave alone.
    fn obtain(&self) -> Result<Sweep> {
        let saved =
            self.preset.as_deref().filter(|path| Sweep::is_named(path)).map(Sweep::open_named).transpose()?;
        let (Preset { title, run: mut base, .. }, mut axes) = match &saved {
            Some(sweep) => (Preset::new(&sweep.title, sweep.base.clone()), sweep.axes.clone()),
            None => (self.starting_point()?, Vec::new()),
        };
        self.lists.apply(&mut base, &mut axes)?;
        self.protect_inputs(&mut base)?;
        let predict =
            self.predict || saved.as_ref().is_some_and(|it| it.predicted && base.clock == it.base.clock);
        if let Some(saved) = saved {
            let unchanged = (&base, &axes, predict) == (&saved.base, &saved.axes, saved.predicted);
            let unchanged = unchanged && self.lists.axes.is_empty() && self.budget.is_none();
            if saved.own_code && (!unchanged || self.save_preset.is_some()) {
                refuse!(
                    "this sweep is of someone's own code, so it cannot be run again or saved as a preset"
                );
            }
            if unchanged {
                return Ok(saved);
            }
        }
        let usual = Effort::default();
        let (rounds, budget) =
            (base.repeat.take().unwrap_or(usual.rounds), self.budget.unwrap_or(usual.budget));
        let mut engine = Engine::keeping_data();
        if axes.is_empty() {
            axes = self.default_axes(&mut engine, &base, predict)?;
        }
        let sweep =
            if predict { Sweep::predicting(&title, base, axes) } else { Sweep::new(&title, base, axes) }?;
        let (bar, mut has_warned) = (Bar::new(), false);
        sweep.run(&mut engine, Effort { rounds, budget, ..usual }, catch_interrupts(), |sweep| {
            if let Some(overrun) = sweep.overrun().filter(|_| !std::mem::replace(&mut has_warned, true)) {
                tell(format_args!("{overrun}"));
            }
            // For a cell that cannot be stopped in time.
            let (mut so_far, is_json) = (sweep.clone(), self.format.json);
            so_far.progress.stage = Stage::Cancelled;
            set_parting(Some(Box::new(move || {
                let _ = print(&if is_json { so_far.to_json() } else { so_far.to_string() });
            })));
            bar.show(sweep.progress.stage.title(), sweep.progress.fraction, sweep.progress.left);
        })
    }

    fn starting_point(&self) -> Result<Preset> {
        match self.preset.as_deref().map(Document::open).transpose()? {
            None => Ok(Preset::new("", self.lists.fitting_spec())),
            Some(Document::Preset(preset) | Document::Data(preset)) => Ok(*preset),
            Some(Document::Recording(recording)) => match recording.launch(recording.len() - 1)? {
                Report { title, spec: Some(spec), .. } => Ok(Preset::new(title, spec)),
                _ if recording.outline().command.is_some() => {
                    refuse!(
                        "this recording is of a program; add --loop ID --predict, or run it again with `upsweep tune`"
                    )
                }
                _ => refuse!(
                    "this recording is of someone's own code; sweep that with upsweep::Tuner, or add --loop ID --predict"
                ),
            },
        }
    }

    fn protect_inputs(&self, base: &mut RunSpec) -> Result<()> {
        let Some(output) = self.output.as_ref().and_then(|path| path.canonicalize().ok()) else {
            return Ok(());
        };
        if base.paths_mut().any(|input| input.canonicalize().is_ok_and(|input| input == output)) {
            refuse!("--output would replace the input file {}", output.display());
        }
        Ok(())
    }

    /// The usual axes, less the settings that were given one value.
    fn default_axes(&self, engine: &mut Engine, base: &RunSpec, predict: bool) -> Result<Vec<Axis>> {
        let spec = Sweep::on_its_clock(base, predict);
        let plan = engine.plan(if predict { &spec } else { base })?;
        let mut axes = match predict {
            true => [Setting::Schedule, Setting::Threads].map(|it| it.suggested(&spec, &plan)).to_vec(),
            false => Axis::defaults(&spec, &plan),
        };
        let is_given = |setting| self.lists.axes.iter().any(|axis| axis.setting == setting);
        axes.retain(|axis| spec.uses(axis.setting) && !is_given(axis.setting));
        // With nothing left to vary, the given settings are set beside the automatic ones.
        let given = self.lists.axes.iter().filter(|axis| spec.uses(axis.setting));
        let policy = given.filter(|axis| ![Setting::Length, Setting::Backend].contains(&axis.setting));
        Ok(if axes.is_empty() { policy.cloned().collect() } else { axes })
    }

    fn text(&self, sweep: &Sweep) -> String {
        let code = self.code.and_then(|language| sweep.code(language));
        if !self.format.json {
            return code.map_or_else(|| sweep.to_string(), |code| format!("{sweep}\n{code}"));
        }
        let mut json = sweep.json();
        if let Some(code) = code {
            json["code"] = code.to_string().into();
        }
        format!("{json:#}")
    }

    fn save_files(&self, sweep: &Sweep) -> Result<()> {
        self.save.as_ref().map_or(Ok(()), |path| sweep.save(path))?;
        self.output.as_ref().map_or(Ok(()), |path| sweep.save_csv(path))?;
        let Some(path) = &self.save_preset else { return Ok(()) };
        match sweep.recommended().filter(|_| sweep.progress.stage == Stage::Finished) {
            Some(best) => Preset::new(&sweep.title, best).save(path),
            None => {
                tell(format_args!("{} was not saved, since the sweep has no finished best.", path.display()));
                Ok(())
            }
        }
    }
}

//! `run`, `plan`, `presets` and `devices`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::launches::{LaunchChoice, Recorded, first_wrong};
use super::options::Options;
use super::progress::showing_progress;
use super::{Format, Printed, tell};
use crate::course::problems;
use crate::data::Output;
use crate::error::refuse;
use crate::format::{Document, Recording};
use crate::run::{Engine, Report};
use crate::spec::Preset;
use crate::tune::{Diagnosis, Sweep};
use crate::{Result, Status, host};

#[derive(Args)]
pub struct Planning {
    /// A .ron preset, a .upsweep recording, or a built-in preset's name. Options override it
    preset: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    launch: LaunchChoice,
    /// Save the settings as a preset
    #[arg(long, value_name = "FILE.ron")]
    save_preset: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Run {
    /// Save a scan's array
    #[arg(long, value_name = "FILE.npy|csv")]
    output: Option<PathBuf>,
    /// Save a recording, which the window opens without rerunning
    #[arg(long, value_name = "FILE.upsweep")]
    record: Option<PathBuf>,
    /// Save the trace as Chrome trace JSON, for Perfetto
    #[arg(long, value_name = "FILE.json")]
    perfetto: Option<PathBuf>,
    #[command(flatten)]
    planning: Planning,
}

impl Options {
    /// The settings to use, and the recording that they came from if the options left them alone.
    pub(super) fn resolve(
        &self,
        file: Option<&Path>,
        launch: &LaunchChoice,
    ) -> Result<(Preset, Option<Recorded>)> {
        let (mut preset, recorded) = match file.map(Document::open).transpose()? {
            None => (Preset::new("", self.fitting_spec()), None),
            Some(Document::Preset(preset) | Document::Data(preset)) => {
                if file.is_some_and(|path| path.extension().is_some()) {
                    let found = showing_progress(|control| problems(&preset, &mut Engine::new(), control))?;
                    found.iter().for_each(|problem| tell(format_args!("warning: {problem}")));
                }
                (*preset, None)
            }
            Some(Document::Recording(recording)) => {
                let recorded = launch.of(recording)?;
                let Report { title, spec, .. } = &recorded.report;
                (Preset::new(title, spec.clone().unwrap_or_default()), Some(recorded))
            }
        };
        if recorded.is_none() {
            launch.check_absent()?;
        }
        let before = preset.run.clone();
        self.apply(&mut preset.run)?;
        let unchanged = preset.run == before;
        if !unchanged && recorded.as_ref().is_some_and(|recorded| recorded.report.spec.is_none()) {
            refuse!("this recording is of someone's own code, so it has no settings to change");
        }
        Ok((preset, recorded.filter(|_| unchanged)))
    }
}

impl Planning {
    fn resolve(&self) -> Result<(Preset, Option<Recorded>)> {
        let (preset, recorded) = self.options.resolve(self.preset.as_deref(), &self.launch)?;
        if self.save_preset.is_some()
            && recorded.as_ref().is_some_and(|recorded| recorded.report.spec.is_none())
        {
            refuse!("this recording is of someone's own code, so it has no settings to save");
        }
        self.save_preset.as_deref().map_or(Ok(()), Preset::check_extension)?;
        self.save_preset.as_deref().map_or(Ok(()), host::check_save)?;
        Ok((preset, recorded))
    }

    fn save(&self, preset: &Preset) -> Result<()> {
        let Some(path) = &self.save_preset else { return Ok(()) };
        preset.save(path)?;
        if preset.run.reads_unnamed_pipe() {
            tell(format_args!("{} does not hold the data; pipe that in again to use it.", path.display()));
        }
        Ok(())
    }

    pub(super) fn execute(self) -> Result<Printed> {
        let (preset, recorded) = self.resolve()?;
        let plan = match &recorded {
            Some(recorded) => recorded.report.plan.clone(),
            None => Engine::new().plan(&preset.run)?,
        };
        self.save(&preset)?;
        Ok(match recorded {
            _ if self.format.json => format!("{:#}", json!(plan)),
            Some(recorded) => recorded.text(&plan.to_string()),
            None => plan.to_string(),
        }
        .into())
    }
}

impl Run {
    pub(super) fn execute(self) -> Result<Printed> {
        let (preset, recorded) = self.planning.resolve()?;
        self.check(&preset, recorded.as_ref())?;
        let Some(recorded) = recorded else {
            let report = execute(&preset)?;
            self.save(&preset, &report, None)?;
            return Ok(printed(&report, self.planning.format.json));
        };
        let is_whole = !recorded.is_chosen || recorded.recording.len() == 1;
        self.save(&preset, &recorded.report, is_whole.then_some(&recorded.recording))?;
        printed_recording(&recorded, self.planning.format.json)
    }

    /// Refuses now what would otherwise fail after a long run, or lose something.
    fn check(&self, preset: &Preset, recorded: Option<&Recorded>) -> Result<()> {
        if let Some(path) = &self.output {
            Output::check_extension(path)?;
            if recorded.is_some() {
                refuse!(
                    "a recording does not keep the scan's array; add an option such as --repeat 1 to run it again"
                );
            }
            if !preset.run.has_output() {
                let algorithm = preset.run.algorithm;
                refuse!(
                    "--output saves an array, and {algorithm} is not a scan, so it has none without segments"
                );
            }
        }
        self.record.as_deref().map_or(Ok(()), Report::check_extension)?;
        self.perfetto.as_deref().map_or(Ok(()), Report::check_perfetto_extension)?;
        for (flag, path) in [("output", &self.output), ("record", &self.record), ("perfetto", &self.perfetto)]
        {
            let Some(path) = path else { continue };
            if preset.run.clone().paths_mut().any(|input| host::is_same_file(input, path)) {
                refuse!("--{flag} would replace the input file {}", path.display());
            }
            host::check_save(path)?;
        }
        if (self.record.is_some() || self.perfetto.is_some()) && !preset.run.trace {
            refuse!("--record and --perfetto save the trace, which --no-trace turns off");
        }
        let Some(recorded) = recorded.filter(|recorded| recorded.recording.len() > 1) else { return Ok(()) };
        let launches = recorded.recording.launch_count();
        if self.perfetto.is_some() && !recorded.is_chosen {
            refuse!("--perfetto exports one launch, and this recording has {launches}; add --launch N");
        }
        let files = self.record.as_deref().zip(self.planning.preset.as_deref());
        if recorded.is_chosen && files.is_some_and(|(target, source)| host::is_same_file(target, source)) {
            refuse!("--record would replace all {launches} with one of them; choose another name");
        }
        Ok(())
    }

    /// `--record` saves the `whole` recording if there is one, and otherwise the report.
    fn save(&self, preset: &Preset, report: &Report, whole: Option<&Recording>) -> Result<()> {
        self.planning.save(preset)?;
        if let Some(path) = &self.record {
            whole.map_or_else(|| report.save(path), |recording| recording.save(path))?;
        }
        self.perfetto.as_ref().map_or(Ok(()), |path| report.save_perfetto(path))?;
        self.output.as_ref().zip(report.output()).map_or(Ok(()), |(path, output)| output.save(path))
    }
}

fn execute(preset: &Preset) -> Result<Report> {
    let report = showing_progress(|control| Engine::new().execute_with(&preset.run, control))?;
    Ok(Report { title: preset.title.clone(), ..report })
}

fn is_right(report: &Report) -> bool {
    report.verdict.status != Status::Wrong
}

fn json_of(report: &Report, diagnosis: Option<Diagnosis>) -> serde_json::Value {
    let mut whole = report.json();
    whole["diagnosis"] = diagnosis.as_ref().map(Diagnosis::to_json).into();
    whole
}

fn text_of(report: &Report, diagnosis: Option<Diagnosis>) -> String {
    // Advice on speed would only distract from a wrong result.
    let diagnosis = diagnosis.filter(|_| is_right(report));
    format!("{report}{}", diagnosis.map(|it| it.to_string()).unwrap_or_default())
}

fn printed(report: &Report, json: bool) -> Printed {
    let diagnosis = Diagnosis::of(report);
    let text = if json { format!("{:#}", json_of(report, diagnosis)) } else { text_of(report, diagnosis) };
    Printed { text, right: is_right(report) }
}

fn printed_recording(recorded: &Recorded, json: bool) -> Result<Printed> {
    let Recorded { recording, report, .. } = recorded;
    let text = if json {
        recorded.json(json_of(report, recorded.diagnosis()))?
    } else {
        recorded.overview().unwrap_or_else(|| recorded.text(&text_of(report, recorded.diagnosis())))
    };
    Ok(Printed { text, right: is_right(report) && first_wrong(recording).is_none() })
}

pub(super) fn run_in_place_of_window(file: Option<&Path>) -> Result<Printed> {
    if let Some(path) = file.filter(|path| Sweep::is_named(path)) {
        return Ok(Sweep::open_named(path)?.to_string().into());
    }
    let preset = match file.map(Document::open).transpose()? {
        None => Document::first_preset(),
        Some(Document::Preset(preset) | Document::Data(preset)) => *preset,
        Some(Document::Recording(recording)) => {
            return printed_recording(&LaunchChoice::default().of(recording)?, false);
        }
    };
    Ok(printed(&execute(&preset)?, false))
}

pub fn presets(json: bool) -> String {
    if json {
        let entry = |(name, preset): (_, Preset)| json!({"name": name, "title": preset.title, "description": preset.description, "lesson": !preset.steps.is_empty(), "expects": preset.expects.to_string()});
        return format!("{:#}", Preset::built_in().map(entry).collect::<serde_json::Value>());
    }
    Preset::built_in().map(|(name, preset)| format!("{name:<28}{}\n", preset.description)).collect()
}

#[cfg(not(feature = "gpu"))]
pub fn devices(json: bool) -> String {
    if json { "[]" } else { "This build has no GPU engines." }.to_owned()
}

#[cfg(feature = "gpu")]
pub fn devices(json: bool) -> String {
    let adapters = crate::gpu::list_adapters().into_iter().enumerate();
    if json {
        let entries = adapters.map(|(index, (info, limits))| {
            json!({
                "index": index,
                "name": info.name,
                "backend": info.backend.to_str(),
                "software": limits.software,
                "subgroups": limits.cluster > 1,
                "int64": limits.int64,
                "f64": limits.int64 && limits.float64,
                "max_invocations": limits.invocations,
                "workgroup_bytes": limits.workgroup_bytes,
                "binding_bytes": limits.binding_bytes,
            })
        });
        return format!("{:#}", entries.collect::<serde_json::Value>());
    }
    let lines: String = adapters
        .map(|(index, (info, limits))| {
            let kind = if limits.software { "software: its times are not a GPU's" } else { "hardware" };
            let features = [(limits.cluster > 1, "subgroups"), (limits.int64, "64-bit integers"), (limits.int64 && limits.float64, "f64")];
            let features: String = features.iter().filter(|(has, _)| *has).map(|(_, name)| format!(", {name}")).collect();
            let [memory, binding] = [limits.workgroup_bytes, limits.binding_bytes].map(crate::text::bytes);
            format!(
                "{index}  {} ({}, {kind})\n   {} invocations, {memory} of workgroup memory, {binding} in a binding{features}\n",
                info.name, info.backend, limits.invocations
            )
        })
        .collect();
    if lines.is_empty() { "There is no GPU adapter. The CPU engines need none.".to_owned() } else { lines }
}

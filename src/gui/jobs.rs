//! Work that would freeze the window, done on other threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use eframe::egui;

use super::state::{Opened, Purpose, Table};
use crate::data::{self, Decimal, Source};
use crate::run::{Document, Engine, Report};
use crate::spec::{Algorithm, Backend, Clock, Preset, RunSpec};
use crate::{Control, Error, Result, host};

/// The CPU form of a lesson's GPU run has teams of this size, and this many threads.
const STAND_IN_TEAM: u64 = 4;
const STAND_IN_THREADS: u64 = 12;

pub struct Request {
    pub spec: RunSpec,
    /// Another network for the same inputs.
    pub beside: Option<Algorithm>,
    /// Whether a machine with no GPU should run the CPU form instead.
    pub may_use_cpu: bool,
}

pub struct Ran {
    pub report: Report,
    pub beside: Option<Report>,
    pub used_cpu: bool,
}

impl Request {
    pub fn perform(self, engine: &mut Engine, control: &Control) -> Result<Box<Ran>> {
        let Self { spec, beside, may_use_cpu } = self;
        match engine.execute_with(&spec, control) {
            Err(Error::Unsupported(_)) if may_use_cpu && spec.backend == Backend::Gpu => {
                let ran =
                    Self { spec: cpu_form(spec), beside, may_use_cpu: false }.perform(engine, control)?;
                Ok(Box::new(Ran { used_cpu: true, ..*ran }))
            }
            report => {
                let other = |algorithm| RunSpec {
                    algorithm,
                    fault: spec.fault.filter(|fault| fault.applies_to(algorithm)),
                    ..spec.clone()
                };
                let report = report?;
                let beside =
                    beside.map(|algorithm| engine.execute_with(&other(algorithm), control)).transpose()?;
                Ok(Box::new(Ran { report, beside, used_cpu: false }))
            }
        }
    }
}

pub fn cpu_form(spec: RunSpec) -> RunSpec {
    let (team_size, threads) = (spec.team_size.map(|size| size.min(STAND_IN_TEAM)), Some(STAND_IN_THREADS));
    RunSpec { backend: Backend::Cpu, clock: Clock::Simulated, team_size, threads, ..spec }
}

pub enum News {
    /// The run that `control` belonged to has ended.
    Ran {
        control: Arc<Control>,
        outcome: Result<Box<Ran>>,
    },
    File(Result<FileNews>),
}

pub enum FileNews {
    Opened(Box<Opened>),
    /// A table that needs the user to choose.
    Table(Table),
    Costs(PathBuf),
    /// With the preset, if that is what it was.
    Saved(PathBuf, Option<Box<Preset>>),
    Exported(Arc<Control>, Result<PathBuf>),
    Browsed(Option<PathBuf>),
}

/// Sends news to the window and wakes it.
#[derive(Clone)]
pub struct Messenger(Sender<News>, egui::Context);

impl Messenger {
    pub fn send(&self, news: News) {
        // This fails only once the window has closed.
        let _ = self.0.send(news);
        self.1.request_repaint();
    }
}

type Job = Box<dyn FnOnce(&mut Engine, &Messenger) + Send>;

#[derive(Clone)]
pub struct Jobs {
    /// One after another, so that none disturbs another's times.
    queue: Sender<Job>,
    messenger: Messenger,
    pub news: Receiver<News>,
}

/// Turns a panic into an error, so that the window is never left waiting.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let bug = |_| {
        Err(Error::Unsupported("something failed that never should; this is a bug in upsweep".to_owned()))
    };
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}

impl Jobs {
    pub fn start(context: &egui::Context) -> Self {
        let (jobs, queued) = Self::with_queue(context);
        let messenger = jobs.messenger.clone();
        std::thread::spawn(move || {
            let mut engine = Engine::new();
            queued.iter().for_each(|job| job(&mut engine, &messenger));
        });
        jobs
    }

    /// For a caller that does the runs itself.
    pub fn unattended() -> Self {
        Self::with_queue(&egui::Context::default()).0
    }

    fn with_queue(context: &egui::Context) -> (Self, Receiver<Job>) {
        let ((queue, queued), (sender, news)) =
            (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
        (Self { queue, messenger: Messenger(sender, context.clone()), news }, queued)
    }

    /// Queues `job`, which the control that it is given can cancel.
    pub fn in_turn(
        &self,
        job: impl FnOnce(&mut Engine, Arc<Control>, &Messenger) + Send + 'static,
    ) -> Arc<Control> {
        let control = Arc::new(Control::new());
        let own = Arc::clone(&control);
        let _ = self.queue.send(Box::new(move |engine, messenger| job(engine, own, messenger)));
        control
    }

    pub fn run(&self, request: Request) -> Arc<Control> {
        self.in_turn(|engine, control, messenger| {
            let outcome = guarded(|| control.check().and_then(|()| request.perform(engine, &control)));
            messenger.send(News::Ran { control, outcome });
        })
    }

    /// Files and dialogs get threads of their own, so that they never wait behind a run.
    pub fn aside(&self, work: impl FnOnce() -> Result<FileNews> + Send + 'static) {
        let messenger = self.messenger.clone();
        std::thread::spawn(move || messenger.send(News::File(guarded(work))));
    }
}

fn table_of(data: &Source) -> Option<&Path> {
    data.path().filter(|path| matches!(data, Source::File { .. }) && !host::has_extension(path, "npy"))
}

/// Opens `path`. A data file is read once here, so that a bad one leaves the settings alone.
pub fn open(path: &Path) -> Result<FileNews> {
    let (mut document, mut columns) = (Document::open(path)?, Vec::new());
    match &mut document {
        Document::Preset(preset) => {
            columns = table_of(&preset.run.data)
                .and_then(|path| data::preview(path).ok())
                .unwrap_or_default()
                .number_columns;
        }
        Document::Recording(report) if report.title.is_empty() => {
            report.title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        Document::Data(preset) if table_of(&preset.run.data).is_some() => {
            let table = preview(path.to_owned(), None)?;
            return Ok(match table.preview.number_columns.as_slice() {
                [only] => open_column(table.clone(), only.clone()),
                _ => FileNews::Table(table),
            });
        }
        Document::Data(preset) => _ = Engine::new().plan(&preset.run)?,
        _ => {}
    }
    Ok(FileNews::Opened(Box::new(Opened { document, columns, path: path.to_owned() })))
}

pub fn preview(path: PathBuf, decimal: Option<Decimal>) -> Result<Table> {
    Ok(Table { preview: data::preview(&path)?, path, decimal, hint: None })
}

/// The column as a run's data, or else the table again with the reason.
pub fn open_column(table: Table, column: String) -> FileNews {
    let data = Source::File { path: table.path.clone(), column: Some(column), decimal: table.decimal };
    let preset = Preset::new(
        table.path.file_name().unwrap_or_default().to_string_lossy(),
        RunSpec { data, ..RunSpec::default() },
    );
    if let Err(error) = Engine::new().plan(&preset.run) {
        return FileNews::Table(Table { hint: Some(error.to_string()), ..table });
    }
    let (document, columns) = (Document::Data(Box::new(preset)), table.preview.number_columns);
    FileNews::Opened(Box::new(Opened { document, columns, path: table.path }))
}

pub fn open_costs(path: PathBuf) -> Result<FileNews> {
    data::read_costs(&path, &Control::new()).map(|_| FileNews::Costs(path))
}

/// The system's own dialog. With no desktop portal it returns at once, as if cancelled.
pub fn browse(purpose: Purpose, suggested: &str) -> Option<PathBuf> {
    const KNOWN: [&str; 8] = ["ron", "upsweep", "sweep", "csv", "tsv", "txt", "npy", "mtx"];
    let dialog = rfd::FileDialog::new().set_title(purpose.title());
    match purpose.extensions() {
        [] => {
            dialog.add_filter("Files that upsweep reads", &KNOWN).add_filter("All files", &["*"]).pick_file()
        }
        extensions => {
            dialog.add_filter(extensions.join(", "), extensions).set_file_name(suggested).save_file()
        }
    }
}

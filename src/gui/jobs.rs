//! Work that would freeze the window, done on other threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use eframe::egui;

use super::state::Purpose;
use crate::data::{Source, number_columns};
use crate::run::{Document, Engine, Report};
use crate::spec::RunSpec;
use crate::{Control, Error, Result, host};

pub enum News {
    /// The run that `control` belonged to has ended.
    Ran {
        control: Arc<Control>,
        outcome: Result<Box<Report>>,
    },
    /// A document, and the number columns of its CSV file.
    Opened(Result<(Document, Vec<String>)>),
    Saved(Result<(Purpose, PathBuf)>),
    Browsed(Option<PathBuf>),
}

/// Sends news to the window and wakes it.
#[derive(Clone)]
struct Messenger(Sender<News>, egui::Context);

impl Messenger {
    fn send(&self, news: News) {
        // This fails only once the window has closed.
        let _ = self.0.send(news);
        self.1.request_repaint();
    }
}

pub struct Jobs {
    runs: Sender<(RunSpec, Arc<Control>)>,
    messenger: Messenger,
    pub news: Receiver<News>,
}

impl Jobs {
    pub fn start(context: &egui::Context) -> Self {
        let (runs, requested) = crossbeam_channel::unbounded::<(RunSpec, Arc<Control>)>();
        let (sender, news) = crossbeam_channel::unbounded();
        let messenger = Messenger(sender, context.clone());
        let reporter = messenger.clone();
        std::thread::spawn(move || {
            let mut engine = Engine::new();
            for (spec, control) in requested.iter().filter(|(_, control)| !control.is_cancelled()) {
                let outcome = catch_unwind(AssertUnwindSafe(|| engine.execute_with(&spec, &control)))
                    .unwrap_or_else(|_| {
                        engine = Engine::new();
                        Err(Error::Unsupported("the engine failed; this is a bug in upsweep".to_owned()))
                    });
                reporter.send(News::Ran { control, outcome: outcome.map(Box::new) });
            }
        });
        Self { runs, messenger, news }
    }

    pub fn run(&self, spec: RunSpec) -> Arc<Control> {
        let control = Arc::new(Control::new());
        let _ = self.runs.send((spec, Arc::clone(&control)));
        control
    }

    /// Files and dialogs get threads of their own, so that they never wait behind a run.
    pub fn aside(&self, work: impl FnOnce() -> News + Send + 'static) {
        let messenger = self.messenger.clone();
        std::thread::spawn(move || messenger.send(work()));
    }
}

/// Opens `path`. A data file starts on its first column of numbers, and is read once here so that
/// a bad one leaves the settings alone.
pub fn open(path: &Path) -> Result<(Document, Vec<String>)> {
    let mut document = Document::open(path)?;
    let columns_of = |data: &Source| match data {
        Source::File { path, .. } if !host::has_extension(path, "npy") => number_columns(path),
        _ => Ok(Vec::new()),
    };
    let columns = match &mut document {
        Document::Preset(preset) => columns_of(&preset.run.data).unwrap_or_default(),
        Document::Recording(report) => {
            if report.title.is_empty() {
                report.title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            }
            Vec::new()
        }
        Document::Data(preset) => {
            let columns = columns_of(&preset.run.data)?;
            preset.run.data = Source::file(path, columns.first().map(String::as_str));
            if columns.len() < 2 {
                Engine::new().plan(&preset.run)?;
            }
            columns
        }
    };
    Ok((document, columns))
}

/// The system's own dialog. With no desktop portal it returns at once, as if cancelled.
pub fn browse(purpose: Purpose, suggested: &str) -> Option<PathBuf> {
    let dialog = rfd::FileDialog::new().set_title(purpose.title());
    match purpose.extension() {
        None => dialog
            .add_filter("Presets, recordings and data", &["ron", "upsweep", "csv", "tsv", "txt", "npy"])
            .add_filter("All files", &["*"])
            .pick_file(),
        Some(extension) => dialog.add_filter(extension, &[extension]).set_file_name(suggested).save_file(),
    }
}

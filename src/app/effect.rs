//! What the state asks its host to do, and what the host reports back.

use std::path::PathBuf;
use std::sync::Arc;

use super::dialog::{Purpose, Table};
use super::order::Work;
use super::preferences::Preferences;
use super::slider::Reading;
use crate::course::{HandIn, Request, RunOutput};
use crate::data::{CostFile, Decimal};
use crate::format::{Link, Recording};
use crate::program::{Diff, Pair, Prediction, Tuned, Variations};
use crate::run::Report;
use crate::spec::{Choice, Preset, RunSpec, Setting, Step, View};
use crate::tune::{Effort, Sweep};
use crate::{Control, Error, Result};

/// Long work comes with a [`Control`], by which the state cancels it and knows its answer again.
pub enum Effect {
    /// Answered by [`Message::Ran`].
    Run {
        request: Box<Request>,
        control: Arc<Control>,
    },
    /// Times `spec` with its `settings` at each of the `wanted` lists of values, in order. Answered by any
    /// number of [`Message::Timed`].
    TimeStops {
        spec: Box<RunSpec>,
        settings: Vec<Setting>,
        wanted: Vec<Vec<Choice>>,
        control: Arc<Control>,
    },
    /// Answered by any number of [`Message::Swept`].
    Sweep {
        sweep: Box<Sweep>,
        effort: Effort,
        control: Arc<Control>,
    },
    /// Draws the state as it is now. Answered by [`Message::Exported`].
    Export {
        view: View,
        path: PathBuf,
        control: Arc<Control>,
    },
    /// Answered by [`Message::Launch`].
    ReadLaunch {
        recording: Recording,
        index: usize,
        control: Arc<Control>,
    },
    /// Reads a launch of one loop from each recording. Answered by [`Message::Pair`].
    ReadPair {
        diff: Arc<Diff>,
        pair: Pair,
    },
    /// Answered by [`Message::ProgramRan`].
    RunProgram {
        work: Box<Work>,
        control: Arc<Control>,
    },
    /// Answered by [`Message::Predicted`].
    Predict {
        recording: Recording,
        at: usize,
        lists: Variations,
        control: Arc<Control>,
    },
    /// Answered by a [`Message::OperatorChanged`] each time that the file no longer holds what it did.
    Watch {
        path: PathBuf,
        text: String,
        control: Arc<Control>,
    },
    /// Answered by a [`Message::LessonChanged`] at once, and each time that the file changes.
    WatchLesson {
        path: PathBuf,
        control: Arc<Control>,
    },
    /// Answered by [`Message::LessonChecked`].
    CheckLesson {
        lesson: Box<Preset>,
        control: Arc<Control>,
    },
    /// Puts a link that ends in this on the clipboard. Answered by [`Message::Copied`].
    CopyLink(String),
    File(FileEffect),
    /// Keeps these for the next start.
    KeepPreferences(Box<Preferences>),
    KeepSweep(Arc<Sweep>),
    /// Answered by [`Message::KeptSweep`], if there is one.
    OpenKeptSweep,
}

/// Each gets one answer, which may be [`Message::Failed`].
pub enum FileEffect {
    /// A path, a link, or the name of a built-in preset.
    Open(PathBuf),
    /// Opens a recording that has no file, at a loop.
    Show {
        recording: Recording,
        at: Option<usize>,
    },
    Preview {
        path: PathBuf,
        decimal: Option<Decimal>,
        skip_missing: bool,
    },
    OpenColumn {
        table: Box<Table>,
        column: String,
    },
    OpenCosts(PathBuf),
    /// Shows the system's own dialog.
    Browse {
        purpose: Purpose,
        suggested: String,
    },
    /// Asks whether saving here would replace a file.
    Check(PathBuf),
    Save {
        contents: Contents,
        path: PathBuf,
    },
    /// To the lesson at `path`, which is made if it is not there.
    AddStep {
        step: Box<(Step, RunSpec)>,
        path: PathBuf,
    },
}

pub enum Contents {
    Preset(Box<Preset>),
    Report(Arc<Report>),
    Recording(Recording),
    Perfetto(Arc<Report>),
    /// A scan's output.
    Array(Arc<Report>),
    Sweep(Arc<Sweep>),
    SweepTable(Arc<Sweep>),
    Operator(String),
    HandIn(HandIn),
}

pub enum Message {
    Ran {
        control: Arc<Control>,
        outcome: Result<Box<RunOutput>>,
    },
    Timed(Timed),
    Swept {
        sweep: Result<Box<Sweep>>,
        is_over: bool,
    },
    Exported {
        control: Arc<Control>,
        outcome: Result<PathBuf>,
    },
    Launch {
        control: Arc<Control>,
        index: usize,
        outcome: Result<Box<Report>>,
    },
    /// The kept recording's launch, and the index of the other's.
    Pair {
        diff: Arc<Diff>,
        before: Option<Box<Report>>,
        after: Option<usize>,
    },
    ProgramRan(Result<Finished>),
    Predicted {
        control: Arc<Control>,
        outcome: Result<Box<Prediction>>,
    },
    Opened(Box<Opened>),
    Linked(Box<Link>),
    Copied(String),
    OpenedSweep {
        sweep: Box<Sweep>,
        path: PathBuf,
    },
    KeptSweep(Box<Sweep>),
    OpenedOperator {
        path: PathBuf,
        text: String,
    },
    OperatorChanged {
        control: Arc<Control>,
        text: Result<String>,
    },
    LessonChanged {
        control: Arc<Control>,
        outcome: Result<Box<Preset>>,
    },
    LessonChecked {
        control: Arc<Control>,
        problems: Vec<String>,
    },
    StepAdded {
        path: PathBuf,
        number: usize,
    },
    /// A table that needs the user to choose.
    Table(Box<Table>),
    /// A file that holds a column of costs.
    Costs(CostFile),
    Browsed(Option<PathBuf>),
    Checked {
        path: PathBuf,
        exists: bool,
    },
    /// With the preset, if that is what it was.
    Saved {
        path: PathBuf,
        preset: Option<Box<Preset>>,
    },
    Failed(Error),
    PreferencesNotKept(Error),
}

/// Some of the sliders' times.
pub struct Timed {
    pub control: Arc<Control>,
    pub readings: Vec<(Vec<Choice>, Reading)>,
    /// How many of those that were wanted have not been timed.
    pub left: usize,
    pub is_over: bool,
}

pub enum Finished {
    /// With what went wrong in the program.
    Recorded(Box<Opened>, Option<String>),
    Tuned(Box<Tuned>),
}

/// What the window can show.
#[derive(Clone)]
pub enum Document {
    Preset(Box<Preset>),
    Link(Box<Link>),
    /// A preset that reads a data file, and is otherwise the default.
    Data(Box<Preset>),
    /// A run that is in no recording.
    Report(Box<Report>),
    /// With the launch to show first, or why that could not be read.
    Recording {
        recording: Recording,
        index: usize,
        launch: Result<Box<Report>, String>,
    },
}

#[derive(Clone)]
pub struct Opened {
    pub document: Document,
    /// The number columns of its table.
    pub columns: Vec<String>,
    pub path: PathBuf,
}

impl From<Document> for Opened {
    /// A document that came from no file.
    fn from(document: Document) -> Self {
        Self { document, columns: Vec::new(), path: PathBuf::new() }
    }
}

//! All that can be asked of the window.

use std::path::PathBuf;

use super::files::Purpose;
use super::learning::Learn;
use super::tuning::Tune;
use crate::data::Decimal;
use crate::gui::playback::Move;
use crate::replay::{SpanId, Subject};
use crate::spec::{Algorithm, RunSpec, View};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Workspace {
    #[default]
    Explore,
    Tune,
    Compare,
    Learn,
}

impl Workspace {
    pub const ALL: [Self; 4] = [Self::Explore, Self::Tune, Self::Compare, Self::Learn];

    pub fn title(self) -> &'static str {
        match self {
            Self::Explore => "Explore",
            Self::Tune => "Tune",
            Self::Compare => "Compare",
            Self::Learn => "Learn",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Edit(Box<RunSpec>),
    /// Runs another network on the same inputs.
    Beside(Option<Algorithm>),
    Undo,
    Redo,
    Run,
    Cancel,
    Play(Move),
    Look(Look),
    File(File),
    Learn(Learn),
    Tune(Tune),
    Enter(Workspace),
    /// Keeps the run on show as the one to compare with.
    Pin,
    Present(bool),
    Gallery(String),
    Help,
    CloseDialog,
    Inform(String),
    Complain(String),
    Dismiss,
    ToggleTheme,
}

/// Changes what is lit or shown of a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Look {
    Hover(SpanId),
    Select(Option<SpanId>),
    /// Selects the span at the playhead this many rows down, or a network's next output.
    SelectNext(isize),
    FitSelection,
    /// Shows where a value came from, or stops showing that.
    Follow(Option<Subject>),
    /// The plane of a multi-dimensional range, or the first lane of a wide network.
    Slice(u64),
    View(View),
    GoToFault,
}

#[derive(Clone, Debug, PartialEq)]
pub enum File {
    /// A path, or the name of a built-in preset.
    Open(PathBuf),
    Ask(Purpose),
    TypePath(String),
    PictureOf(View),
    Browse,
    ConfirmPath,
    /// Shows the table in use again.
    Preview,
    ReadDecimal(Option<Decimal>),
    UseColumn(String),
    /// Answers to the question about unsaved changes.
    SaveFirst,
    Discard,
    /// Brings back the unsaved settings that a file given at the start took the place of.
    Recover(usize),
}

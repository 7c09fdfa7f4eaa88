//! All that the user can ask of the window.

use std::path::PathBuf;

use super::compare::CompareAction;
use super::dialog::Purpose;
use super::editor::EditorAction;
use super::explore::ExploreAction;
use super::launches::LaunchAction;
use super::learn::LearnAction;
use super::playback::Move;
use super::program::ProgramAction;
use super::sliders::SliderAction;
use super::tune::TuneAction;
use super::viewer::Look;
use crate::data::Decimal;
use crate::spec::{RunSpec, View};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Workspace {
    #[default]
    Explore,
    Program,
    Tune,
    Compare,
    Learn,
}

impl Workspace {
    pub const ALL: [Self; 5] = [Self::Explore, Self::Program, Self::Tune, Self::Compare, Self::Learn];

    pub fn title(self) -> &'static str {
        match self {
            Self::Explore => "Explore",
            Self::Program => "Program",
            Self::Tune => "Tune",
            Self::Compare => "Compare",
            Self::Learn => "Learn",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Explore => "Watch one run, and tune it by eye",
            Self::Program => "Record and tune your own OpenMP or Kokkos program",
            Self::Tune => "Time every combination of two settings, and get code to paste",
            Self::Compare => "Set two runs side by side",
            Self::Learn => "Take a lesson",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Explore(ExploreAction),
    Slider(SliderAction),
    Editor(EditorAction),
    Program(ProgramAction),
    Tune(TuneAction),
    Compare(CompareAction),
    Learn(LearnAction),
    Enter(Workspace),
    Launch(LaunchAction),
    Play(Move),
    Look(Look),
    File(FileAction),
    /// Stops what is running, or else stops presenting.
    Cancel,
    Present(bool),
    Gallery(String),
    Help,
    /// Goes to this step of the tour, or ends it.
    Tour(Option<usize>),
    CloseDialog,
    Inform(String),
    Complain(String),
    Dismiss,
    ToggleTheme,
}

impl Action {
    /// Changes the settings to `spec`, and runs it.
    pub fn edit(spec: RunSpec) -> Self {
        Self::Explore(ExploreAction::Edit(Box::new(spec)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileAction {
    /// A path, a link, or the name of a built-in preset.
    Open(PathBuf),
    CopyLink,
    /// Opens the heavy link that is waiting.
    Proceed,
    Ask(Purpose),
    TypePath(String),
    TypeText(String),
    PictureOf(View),
    Browse,
    ConfirmPath,
    /// Shows the table in use again.
    Preview,
    ReadDecimal(Option<Decimal>),
    SkipMissing(bool),
    UseColumn(String),
    /// Answers to the question about unsaved changes.
    SaveFirst,
    Discard,
    /// Brings back the unsaved settings that a file given at the start took the place of.
    Recover(usize),
}

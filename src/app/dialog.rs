//! The questions that the window asks about files.

use std::path::{Path, PathBuf};

use super::folders::Folders;
use super::order::Order;
use crate::data::{Decimal, Preview};
use crate::spec::View;
use crate::verify::LawCheck;

/// What a path is being asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    OpenCosts,
    OpenVector,
    SavePreset,
    SaveRecording,
    SaveArray,
    SavePerfetto,
    SavePicture,
    SaveBest,
    SaveSweep,
    SaveTable,
    SaveOperator,
    SaveHandIn,
    AddStep,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a preset, recording, sweep, operator or data file",
            Self::OpenCosts => "Open a column of costs, one for each item",
            Self::OpenVector => "Open the vector that the matrix multiplies",
            Self::SavePreset => "Save these settings as a preset",
            Self::SaveRecording => "Save this run as a recording",
            Self::SaveArray => "Save the output array",
            Self::SavePerfetto => "Save the trace for Perfetto",
            Self::SavePicture => "Export a picture",
            Self::SaveBest => "Save the best cell as a preset",
            Self::SaveSweep => "Save the sweep",
            Self::SaveOperator => "Save your operator",
            Self::SaveHandIn => "Save your answers and settings as a hand-in",
            Self::AddStep => "Add what is on show to a lesson, as its last step",
            Self::SaveTable => "Export the sweep as CSV",
        }
    }

    /// The extensions that it saves as, the usual one first. None if it opens a file.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::OpenCosts | Self::OpenVector => &[],
            Self::SavePreset | Self::SaveBest | Self::AddStep => &["ron"],
            Self::SaveHandIn => &["handin"],
            Self::SaveSweep => &["sweep"],
            Self::SaveOperator => &["wgsl"],
            Self::SaveTable => &["csv"],
            Self::SaveRecording => &["upsweep"],
            Self::SaveArray => &["npy", "csv"],
            Self::SavePerfetto => &["json"],
            Self::SavePicture => &["png", "svg", "gif"],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub purpose: Purpose,
    pub path: String,
    /// The name on a hand-in, or what a step says.
    pub text: String,
    /// What a picture is to be of.
    pub view: View,
    pub hint: Option<String>,
    /// Whether the user has been told that this path would replace a file.
    pub warned: bool,
}

/// A table whose column is still to be chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub path: PathBuf,
    pub preview: Preview,
    pub decimal: Option<Decimal>,
    pub skip_missing: bool,
    /// Whether the column is to be the costs, and not the data.
    pub holds_costs: bool,
    /// Why the column that was tried could not be read.
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Path(Prompt),
    Table(Table),
    /// With what has been typed to search it.
    Gallery(String),
    Order(Box<Order>),
    Groupings(Box<LawCheck>),
    Unsaved,
    /// Whether to start again a run that the last window did not see the end of.
    Unfinished,
    /// Whether to run a link, and why that is asked.
    Heavy(String),
    Help,
}

pub fn check_picture_extension(path: &Path) -> crate::Result<()> {
    let complaint = "a picture's name must end in .png, .svg or .gif";
    crate::host::require_extension(path, Purpose::SavePicture.extensions(), complaint)
}

impl Folders {
    /// The file that `prompt` names. Its text may be in quotes, start at `~`, or lack an extension.
    pub fn path_of(&self, prompt: &Prompt) -> PathBuf {
        let mut path = self.with_home(prompt.path.trim().trim_matches(['"', '\'']));
        if let (None, Some(usual)) = (path.extension(), prompt.purpose.extensions().first()) {
            path.set_extension(usual);
        }
        path
    }
}

//! The window's state and actions, with no toolkit, file, thread or clock in them.
//!
//! A host draws the [`State`] and hands it each [`Action`] of the user's. The state answers with
//! [`Effect`]s, which the host carries out and reports on with [`Message`]s.

// Each group imports only those before it.
mod folders;
mod history;
mod notice;
mod playback;
mod progress;
mod settings;
mod slider;
mod views;

mod order;
mod overview;
mod preferences;
mod viewer;

mod dialog;

mod effect;

mod editor;
mod launches;

// The workspaces. The others start from the run that Explore holds.
mod compare;
mod explore;
mod learn;
mod program;
mod sliders;
mod tune;

mod action;
mod state;

mod learning;

mod opening;
mod saving;

mod editing;
mod linking;
mod program_flow;
mod sliding;

mod update;

#[cfg(test)]
mod tests;

pub use action::{Action, FileAction, Workspace};
pub use compare::CompareAction;
pub use dialog::{Dialog, Prompt, Purpose, Table, check_picture_extension};
pub use editor::EditorAction;
pub use effect::{Contents, Document, Effect, FileEffect, Finished, Message, Opened, Timed};
pub use explore::ExploreAction;
pub use folders::Folders;
pub use launches::{LaunchAction, Launches};
pub use learn::{LearnAction, Lesson};
pub use order::{Job, Order, Work};
pub use overview::{Focus, Overview};
pub use playback::{Move, Pace};
pub use preferences::{Preferences, RecentFile};
pub use program::{Forecast, ProgramAction};
pub use slider::{Slider, Stop};
pub use sliders::SliderAction;
pub use state::State;
pub use tune::{Chart, TuneAction};
pub use viewer::{Look, faulty_span};

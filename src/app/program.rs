//! The Program workspace: a recording's loops, and recording and tuning a program.
//!
//! The launch on show is Explore's run, so every view and the transport work on it as they are.

use std::sync::Arc;

use super::order::{Job, Order};
use super::overview::{Focus, Overview};
use crate::Control;
use crate::format::Recording;
use crate::format::stored::Clause;
use crate::program::{Prediction, Tuned};

#[derive(Clone, Debug, PartialEq)]
pub enum ProgramAction {
    /// A loop, by its position in the outline.
    Choose(usize),
    /// Opens the dialog, filled in from the recording.
    Ask(Job),
    AskForProfile,
    /// Opens it for another program.
    AskAfresh,
    Type(Box<Order>),
    Start,
    CompareTuned,
    /// Shows the recording again, after another run took its place.
    Return,
}

/// A loop on more threads.
#[derive(Clone)]
pub struct Forecast {
    pub at: usize,
    pub tuned: Option<Clause>,
    pub(super) control: Arc<Control>,
    /// Or why there is none.
    pub prediction: Option<Result<Arc<Prediction>, String>>,
}

#[derive(Clone, Default)]
pub struct Program {
    /// Of the last recording that had loops.
    pub last: Option<Arc<Overview>>,
    pub focus: Option<Focus>,
    pub forecast: Option<Forecast>,
    pub running: Option<(Order, Arc<Control>)>,
    pub tuned: Option<Arc<Tuned>>,
    /// The recording that was on show when that tuning ended.
    pub(super) tuned_from: Option<Recording>,
}

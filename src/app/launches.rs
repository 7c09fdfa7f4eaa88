//! A recording's list of launches, of which one at a time is read and shown.

use std::sync::Arc;

use super::effect::Effect;
use crate::Control;
use crate::format::Recording;
use crate::text::grouped;

#[derive(Clone, Debug, PartialEq)]
pub enum LaunchAction {
    /// By its index in the recording.
    Choose(usize),
    /// This many rows down the list.
    Step(isize),
    /// Lists only the launches whose names hold this text.
    Filter(String),
}

#[derive(Clone)]
pub struct Launches {
    pub recording: Recording,
    pub chosen: usize,
    /// Why the launch that was last read cannot be shown.
    pub failure: Option<String>,
    pub filter: String,
    /// The time of the longest launch, in nanoseconds.
    pub longest: u64,
    /// The launches that pass the filter, in order.
    rows: Arc<[usize]>,
    reading: Option<Arc<Control>>,
}

impl Launches {
    pub fn new(recording: Recording, chosen: usize) -> Self {
        let rows: Arc<[usize]> = (0..recording.len()).collect();
        let longest = rows.iter().map(|index| recording.summary(*index).duration).max().unwrap_or(0);
        Self { recording, chosen, failure: None, filter: String::new(), longest, rows, reading: None }
    }

    pub fn apply(&mut self, action: LaunchAction) -> Option<Effect> {
        let wanted = match action {
            LaunchAction::Choose(index) => index,
            LaunchAction::Step(rows) => self.after(rows)?,
            LaunchAction::Filter(filter) => {
                let wanted = filter.trim().to_lowercase();
                let passes =
                    |index: &usize| self.recording.summary(*index).name.to_lowercase().contains(&wanted);
                (self.rows, self.filter) = ((0..self.recording.len()).filter(passes).collect(), filter);
                return None;
            }
        };
        if wanted == self.chosen || wanted >= self.recording.len() {
            return None;
        }
        self.chosen = wanted;
        // A key that is held down chooses faster than launches are read, so only the latest choice waits.
        self.reading.is_none().then(|| self.read())
    }

    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// The launch this many rows from the chosen one, which the filter may have left out.
    pub fn after(&self, rows: isize) -> Option<usize> {
        let row = match self.rows.binary_search(&self.chosen) {
            Err(next) if rows > 0 => next.checked_add_signed(rows - 1),
            Ok(row) | Err(row) => row.checked_add_signed(rows),
        };
        self.rows.get(row?).copied()
    }

    /// `17 of 250`.
    pub fn position(&self) -> String {
        format!("{} of {}", grouped(self.chosen as u64 + 1), grouped(self.recording.len() as u64))
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    /// Returns whether `control` belongs to the read that this list was waiting for.
    pub fn finish_reading(&mut self, control: &Arc<Control>) -> bool {
        self.reading.take_if(|own| Arc::ptr_eq(own, control)).is_some()
    }

    pub fn read(&mut self) -> Effect {
        let control = Arc::clone(self.reading.insert(Arc::default()));
        Effect::ReadLaunch { recording: self.recording.clone(), index: self.chosen, control }
    }
}

//! The settings being edited: what undo brings back, and what the next start resumes.

use serde::{Deserialize, Serialize};

use crate::spec::{Preset, RunSpec};

/// Its fields are stored in the settings file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub preset: Preset,
    /// The run as it was opened or last saved.
    pub baseline: RunSpec,
    /// The number columns of the table in use.
    pub columns: Vec<String>,
}

impl Settings {
    pub fn is_edited(&self) -> bool {
        self.preset.run != self.baseline
    }

    /// Takes a preset that has no unsaved changes.
    pub fn reset_to(&mut self, preset: Preset) {
        self.baseline = preset.run.clone();
        self.preset = preset;
    }

    /// The pattern and the policy stay; what was fitted to the old data goes, and so does a fault.
    /// Unsaved changes stay unsaved.
    pub fn use_data_of(&mut self, Preset { title, run: new, .. }: Preset) {
        let (old, was_edited) = (&self.preset.run, self.is_edited());
        let run = RunSpec {
            op: if old.op.takes_letters() { new.op } else { old.op },
            data: new.data,
            skip_missing: new.skip_missing,
            element: new.element,
            tuple: new.tuple,
            workload: new.workload,
            costs: new.costs,
            cost_column: new.cost_column,
            cost_unit: new.cost_unit,
            chunk: new.chunk,
            league: new.league,
            extents: new.extents,
            lower_bounds: new.lower_bounds,
            tile: new.tile,
            fault: None,
            ..old.clone()
        };
        if !was_edited {
            self.baseline = run.clone();
        }
        self.preset = Preset::new(title, run);
    }
}

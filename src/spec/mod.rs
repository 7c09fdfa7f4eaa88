//! Everything that defines a run, and the presets that store it.

mod algorithms;
mod choices;
mod clock;
mod field;
mod lesson;
mod preset;
mod row;
mod setting;
mod table;
mod views;
#[cfg(feature = "gui")]
mod words;

use std::path::PathBuf;

pub use algorithms::Algorithm;
pub(crate) use algorithms::algorithms;
pub use choices::{Backend, Clock, Ending, Fault, Join, Order, Schedule};
pub use clock::CostScale;
pub use field::{AUTO, Choice, Kind};
pub use lesson::{Expects, Step};
#[cfg(feature = "gui")]
pub use lesson::{Figure, Moment, Question, Quote, quotes_in, run_after};
pub use preset::{Preset, seen_from};
#[cfg(feature = "gui")]
pub use preset::{newer_version, ron_options};
pub use row::{Section, SettingRow, Tried};
pub use table::{Changes, MAX_THREADS, RunSpec, Setting};
pub use views::View;
#[cfg(feature = "gui")]
pub(crate) use views::views;

use crate::data::{Source, is_unnamed_pipe};

impl Changes {
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let paths = self.data.iter_mut().filter_map(Source::path_mut).chain(self.costs.iter_mut().flatten());
        paths.filter(|path| !is_unnamed_pipe(path))
    }
}

impl RunSpec {
    /// The files that the run reads. Standard input and the like are in no folder, and are left out.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.data.path_mut().into_iter().chain(&mut self.costs).filter(|path| !is_unnamed_pipe(path))
    }

    #[cfg(feature = "gui")]
    pub(crate) fn differs_only_in_sliders(&self, other: &Self) -> bool {
        self.differing(other).iter().all(|setting| setting.row().section == Section::Slider)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn reads_unnamed_pipe(&self) -> bool {
        self.data.path().into_iter().chain(self.costs.as_deref()).any(is_unnamed_pipe)
    }
}

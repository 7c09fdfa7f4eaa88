//! Everything that defines a run, and the presets that store it.

mod algorithms;
mod choices;
mod clock;
mod field;
// A build with no program only checks a lesson as it opens it.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
mod figure;
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
mod goal;
#[cfg_attr(not(feature = "gui"), expect(dead_code))]
mod lesson;
mod memory;
mod preset;
mod prose;
mod row;
mod setting;
mod table;
mod views;
#[cfg(feature = "gui")]
mod words;

use std::path::PathBuf;
use std::sync::Arc;

pub use algorithms::Algorithm;
pub(crate) use algorithms::algorithms;
pub use choices::{Accumulator, Backend, Clock, Ending, Fault, Join, Order, Rung, Schedule, Split};
pub use clock::CostScale;
pub use field::{AUTO, Choice, Kind};
pub use figure::{Figure, Quote};
pub use goal::Goal;
#[cfg(feature = "cli")]
pub use goal::{Condition, Quantity, Unit};
#[cfg(feature = "gui")]
pub use lesson::Moment;
#[cfg(feature = "cli")]
pub use lesson::{Brief, run_after};
pub use lesson::{Expects, Step};
pub use memory::MemoryModel;
pub use preset::{Preset, seen_from};
#[cfg(feature = "cli")]
pub use preset::{newer_version, read_ron};
#[cfg(any(test, feature = "gui"))]
pub use preset::{ron_options, ron_style};
pub use prose::pieces;
pub use row::{Section, SettingRow, Tried};
pub use table::{Changes, MAX_THREADS, RunSpec, Setting};
pub use views::View;
#[cfg(feature = "gui")]
pub(crate) use views::views;

use crate::Result;
use crate::data::{Source, is_unnamed_pipe};
use crate::named::Named;
use crate::op::own::Program;
use crate::op::{ElementType, Operation};

impl Changes {
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let paths = self.data.iter_mut().filter_map(Source::path_mut).chain(self.costs.iter_mut().flatten());
        paths.chain(self.vector.iter_mut().flatten()).filter(|path| !is_unnamed_pipe(path))
    }
}

impl RunSpec {
    pub(crate) fn program(&self) -> Result<Option<Arc<Program>>> {
        self.kernel.as_deref().map(Program::of).transpose()
    }

    pub(crate) fn operation(&self, element: ElementType) -> Result<Operation> {
        let built_in = || Operation::new(self.op, element, self.tuple as usize, self.bins as usize);
        self.program()?.map(Operation::own).map_or_else(built_in, Ok)
    }

    /// Whether the operator lets its operands be swapped. Text that does not compile does not.
    pub(crate) fn commutes(&self) -> bool {
        self.program().is_ok_and(|own| own.map_or(self.op.commutes(), |own| own.commutes))
    }

    /// The operator's name in a sentence.
    pub(crate) fn op_name(&self) -> &'static str {
        if self.kernel.is_some() { "your operator" } else { self.op.name() }
    }

    /// The files that the run reads. Standard input and the like are in no folder, and are left out.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let paths = self.data.path_mut().into_iter().chain(&mut self.costs).chain(&mut self.vector);
        paths.filter(|path| !is_unnamed_pipe(path))
    }

    #[cfg(feature = "gui")]
    pub(crate) fn differs_only_in_sliders(&self, other: &Self) -> bool {
        self.differing(other).iter().all(|setting| setting.row().section == Section::Slider)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn reads_unnamed_pipe(&self) -> bool {
        self.data
            .path()
            .into_iter()
            .chain(self.costs.as_deref())
            .chain(self.vector.as_deref())
            .any(is_unnamed_pipe)
    }
}

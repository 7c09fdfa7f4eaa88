//! Where a run's numbers come from, and what each costs.

mod array;
mod costs;
mod file;
mod generate;
mod matrix;
mod missing;
mod npy;
mod number;
mod output;
mod pipe;
mod segments;
mod source;
mod sparse;
mod structure;
mod table;
mod workload;

pub use array::Array;
pub use costs::CostFile;
#[cfg(feature = "gui")]
pub use file::{DataFile, Format};
pub use generate::{Generator, mix};
pub use missing::Gaps;
pub use output::Output;
#[cfg(feature = "gui")]
pub use pipe::forget_pipe;
pub use pipe::is_unnamed_pipe;
#[cfg(feature = "cli")]
pub use pipe::{AWAITING_PIPE, check_source, keep_pipes, title_of};
pub use segments::{Along, Segments};
pub use source::{Decimal, Opened, Source, Wanted};
pub use sparse::{RowLengths, Sparse};
pub use structure::{Cut, Order, Shaping, Structure};
#[cfg(feature = "gui")]
pub use table::{Preview, preview};
pub use workload::{CostUnit, Costs, Prices, Workload, spend_rounds};

//! Where a run's numbers come from, and what each costs.

mod array;
mod costs;
mod file;
mod generate;
mod matrix;
mod npy;
mod number;
mod output;
mod source;
mod table;
mod workload;

pub use array::Array;
pub use costs::read_costs;
pub use generate::{Generator, mix};
pub use output::Output;
pub use source::{Decimal, Opened, Source, Wanted};
#[cfg(feature = "gui")]
pub use table::{Preview, preview};
pub use workload::{CostUnit, Costs, Prices, Workload, spend_rounds};

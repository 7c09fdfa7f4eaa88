//! Where a run's numbers come from, and what each costs.

mod array;
mod generate;
mod matrix;
mod npy;
mod output;
mod parse;
mod source;
mod table;
mod workload;

pub use array::Array;
pub use generate::{Generator, mix};
pub use output::Output;
pub use source::{Decimal, Opened, Source, Wanted};
pub use table::read_costs;
#[cfg(feature = "gui")]
pub use table::{Preview, preview};
pub use workload::{Costs, Prices, Workload, spend_rounds};

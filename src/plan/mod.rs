//! From settings and a machine's limits to partitions, tiles and levels, or to a refusal.
//!
//! Planning is pure: it runs nothing and allocates nothing that grows with the data.

mod circuit;
mod derivation;
mod fault;
// Planning for a GPU needs no GPU, but only its engines read every part of such a plan.
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
mod gpu;
mod inputs;
mod range;
mod scan;
mod space;
mod summary;
mod team;
mod tiling;
mod work;

pub use circuit::{Circuit, Gate, Node, Step};
pub use fault::{Sabotage, why_harmless};
pub use gpu::{
    Cargo, DeviceLimits, GpuScanPlan, LeaguePlan, ScanMethod, ScanShape, Workgroup, automatic_share,
    workgroup_cap,
};
#[cfg(feature = "gpu")]
pub use gpu::{SOFTWARE_ROUNDS, Wave};
pub use inputs::{Machine, check_countable, check_threads, wanted};
pub use range::{Policy, RangePlan, automatic_chunk};
pub use scan::{Constants, Level, Pyramid, SCAN_LANES, ScanPlan};
pub use space::{Arrangement, Space};
pub use summary::{Partition, Plan};
pub use team::{
    RowEnding, SCRATCH_ADVERTISED, ScratchRequest, TeamPlan, TeamShape, check_grain, max_team_size,
    member_share,
};
pub use tiling::{Tiling, shape};
pub use work::{FOLD_LANES, Planned, SCAN_BLOCK, Work, plan};

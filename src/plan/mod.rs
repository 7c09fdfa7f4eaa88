//! What plans are made of: chunks, tiles, teams, circuits and workgroups. It knows no algorithm.
//!
//! Planning is pure: it runs nothing and allocates nothing that grows with the data.

mod circuit;
mod dependence;
#[cfg(feature = "gui")]
mod derivation;
mod device;
mod fault;
mod range;
mod space;
mod summary;
mod team;
mod tiling;

pub use circuit::{Circuit, Gate, MAX_NETWORK, Node, Step};
pub use dependence::Dependence;
#[cfg(feature = "gpu")]
pub use device::Residency;
#[cfg(feature = "gpu")]
pub use device::SOFTWARE_ROUNDS;
pub use device::{DEFAULT_INVOCATIONS, DeviceLimits, Machine, Problem, SOFTWARE_LOOP_BUDGET, Workgroup};
pub use fault::{Injection, Target};
pub use range::{Policy, RangePlan};
pub use space::{Arrangement, Space};
pub use summary::{Level, Partition, Plan, partitions};
pub use team::{
    SCRATCH_ADVERTISED, ScratchRequest, TeamPlan, TeamShape, check_grain, max_team_size, member_share,
};
pub use tiling::Tiling;

/// Accumulators that the CPU's leaf loop keeps side by side.
pub const FOLD_LANES: usize = 32;
/// The CPU's leaf scan restarts from the identity this often, which keeps float sums accurate.
pub const SCAN_BLOCK: usize = 1024;
/// The vector lanes that scan a block of entries together.
pub const SCAN_LANES: u64 = 32;

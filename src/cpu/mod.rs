//! What the CPU's engines are made of. The schedule is ours, and the threads are rayon's.

mod barrier;
mod built_in;
mod faults;
mod histogram;
mod interpreted;
mod kernel;
mod memory;
mod pin;
mod pool;
mod queue;
mod reduce;
mod scan;
mod schedule;
mod seat;
mod signal;
mod simulate;
mod stop;
pub mod team;
mod threads;
mod tree;
pub mod vectors;
mod workers;

pub use built_in::{ArrayScan, Job};
pub use kernel::{BuiltIn, Raw, reduce_alone};
pub use memory::filled;
pub use pin::{Cores, can_pin};
pub use pool::Pool;
pub use reduce::{Gathered, conclude, reduce, value_bytes};
pub use scan::{Block, Scan, ScanBody, ScanEngine, ScanHint, Values, joined, scan, scan_values};
pub use schedule::{Claim, Claimer, Scheduler};
pub use signal::spin_until;
pub use simulate::simulate;
pub use stop::StopFlag;
pub use team::{Member, Scratch, ScratchLevel, TeamLaunch};
pub use tree::{REPORTED_LEVELS, Tree};
pub use vectors::Stores;
pub use workers::Workers;

/// What the protocols in `signal`, `barrier`, `queue`, `seat` and `stop` are built from. The tests
/// compile those files against loom's versions instead.
mod sync {
    pub use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};
    pub use std::sync::{Condvar, Mutex};

    pub use super::threads::serve_rayon;
}

/// Locks a mutex whose contents stay usable after a panic, because that panic ends the launch.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub fn unlocked<T>(mutex: std::sync::Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)
}

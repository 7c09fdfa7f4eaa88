//! The CPU engines. The schedule is ours, and the threads are rayon's.

mod barrier;
mod built_in;
mod crew;
mod faults;
mod kernel;
mod network;
mod pool;
mod prefix_sum;
mod queue;
mod reduce;
mod rows;
mod scan;
mod schedule;
mod signal;
mod simulate;
mod team;
mod tree;

pub use built_in::{ArrayScan, Job};
pub use crew::Crew;
pub use kernel::BuiltIn;
pub use pool::Pool;
pub use reduce::reduce;
pub use rows::Rows;
pub use scan::{Pass, ScanBody, Values, scan};
pub use team::{Member, Scratch, ScratchLevel, TeamLaunch};

/// What the protocols in `signal`, `barrier` and `queue` are built from. The tests compile those
/// three files against loom's versions instead.
mod sync {
    pub use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering, fence};
    pub use std::sync::{Condvar, Mutex};

    pub use super::pool::serve_rayon;
}

/// Locks a mutex whose contents stay usable after a panic, because that panic ends the launch.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn unlocked<T>(mutex: std::sync::Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)
}

//! Keeping each worker on one core.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::{Error, Result};

thread_local! {
    /// The core that a [`Pinned`] holds this thread on.
    static HELD_ON: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The cores that a pool may use. Workers take them in turn, and share them if they are too few.
#[derive(Clone)]
pub struct Cores(Arc<[usize]>);

pub fn can_pin() -> bool {
    Cores::allowed().is_ok()
}

impl Cores {
    /// Those of the calling thread, if the system lets it choose among them.
    pub fn allowed() -> Result<Self> {
        let cores = affinity::get().filter(|cores| !cores.is_empty() && affinity::set(cores));
        let refused = || Error::Unsupported("threads cannot be pinned on this system".to_owned());
        cores.map(|cores| Self(cores.into())).ok_or_else(refused)
    }

    /// Keeps this thread on the core of `worker`.
    pub fn pin(&self, worker: usize) {
        affinity::set(&[self.0[worker % self.0.len()]]);
    }

    /// Lets this thread use them all.
    pub fn release(&self) {
        affinity::set(&self.0);
    }

    /// Makes this thread worker 0 for a while, unless it is held on that core already.
    pub fn pin_caller(&self) -> Option<Pinned> {
        let core = Some(self.0[0]);
        if HELD_ON.get() == core {
            return None;
        }
        let before = affinity::get()?;
        self.pin(0);
        Some(Pinned { before, held_on: HELD_ON.replace(core), stays_on_its_thread: PhantomData })
    }
}

/// Gives its thread its cores back when it is dropped.
pub struct Pinned {
    before: Vec<usize>,
    held_on: Option<usize>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Drop for Pinned {
    fn drop(&mut self) {
        affinity::set(&self.before);
        HELD_ON.set(self.held_on);
    }
}

/// The cores of the calling thread.
#[cfg(target_os = "linux")]
mod affinity {
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::unistd::Pid;

    const THIS_THREAD: Pid = Pid::from_raw(0);

    pub fn get() -> Option<Vec<usize>> {
        let set = sched_getaffinity(THIS_THREAD).ok()?;
        Some((0..CpuSet::count()).filter(|core| set.is_set(*core) == Ok(true)).collect())
    }

    pub fn set(cores: &[usize]) -> bool {
        let mut set = CpuSet::new();
        cores.iter().all(|core| set.set(*core).is_ok()) && sched_setaffinity(THIS_THREAD, &set).is_ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod affinity {
    pub fn get() -> Option<Vec<usize>> {
        None
    }

    pub fn set(_cores: &[usize]) -> bool {
        false
    }
}

//! A team's barrier, which can be broken so that nobody waits for ever.
//!
//! Each member adds to `arrived`. The last resets it and raises `generation`, which releases the
//! others. The additions form a release sequence that the last acquires, and it releases
//! `generation` in turn, so all that any member wrote before the barrier is visible to every member
//! after it. Nobody arrives at the next barrier before seeing the new generation, so the reset
//! cannot lose an arrival.
//!
//! Arrivals say whether they come from a barrier, a collective or the engine. A mixture means that some member
//! skipped a barrier, and breaks it.

use super::signal::Signal;
use super::sync::{AtomicBool, AtomicU32, Ordering};

/// The low byte of `arrived` counts every arrival, which leaves room for 255 members.
const COUNT: u32 = 0xff;

/// What an arrival adds to `arrived`. The higher bytes count the origins apart.
#[derive(Clone, Copy)]
pub enum Origin {
    Body = 0x00_0001,
    Collective = 0x00_0101,
    Engine = 0x01_0001,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Broken {
    /// A teammate has left.
    Poisoned,
    /// The members arrived from different places.
    Diverged,
}

pub struct Barrier {
    members: u32,
    spins: u32,
    arrived: AtomicU32,
    generation: AtomicU32,
    poisoned: AtomicBool,
    signal: Signal,
}

impl Barrier {
    /// Pass no `spins` where threads outnumber cores: a spinner would hold up those it waits for.
    pub fn new(members: u32, spins: u32) -> Self {
        Self {
            members,
            spins,
            arrived: AtomicU32::new(0),
            generation: AtomicU32::new(0),
            poisoned: AtomicBool::new(false),
            signal: Signal::default(),
        }
    }

    pub fn wait(&self, origin: Origin) -> Result<(), Broken> {
        let generation = self.generation.load(Ordering::Relaxed);
        let arrival = origin as u32;
        let arrived = self.arrived.fetch_add(arrival, Ordering::AcqRel).wrapping_add(arrival);
        if arrived & COUNT == self.members {
            if arrived != arrival * self.members {
                self.poison();
                return Err(Broken::Diverged);
            }
            self.arrived.store(0, Ordering::Relaxed);
            self.generation.store(generation.wrapping_add(1), Ordering::Release);
            self.signal.wake();
            return Ok(());
        }
        let released = || self.generation.load(Ordering::Acquire) != generation;
        self.signal.wait(self.spins, || released() || self.poisoned.load(Ordering::Acquire));
        if released() { Ok(()) } else { Err(Broken::Poisoned) }
    }

    /// Fails every wait, now and later, that cannot complete.
    pub fn poison(&self) {
        self.poisoned.store(true, Ordering::Release);
        self.signal.wake();
    }
}

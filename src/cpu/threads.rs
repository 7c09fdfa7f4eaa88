//! Starting rayon's threads for a pool.

use std::cell::Cell;
use std::io;
use std::sync::{Arc, OnceLock, mpsc};

use super::memory::room_for;
use crate::{Control, Error, Result};

/// A pool of more threads than this looks for room before it starts each.
const FEW_THREADS: usize = 8;
/// A thread's stack, and ample room for the small allocations of all those before it.
const THREAD_BYTES: u64 = 32 << 20;

thread_local! {
    /// Whether a pool of ours started this thread.
    static OURS: Cell<bool> = const { Cell::new(false) };
}

/// Runs a job that rayon has addressed to this thread. A body that makes its own broadcast waits for
/// every pool thread, including those that are waiting for it. A caller's thread is left alone: its
/// jobs are none of ours, and may need locks that it holds.
pub fn serve_rayon() {
    if OURS.get() {
        rayon::yield_local();
    }
}

/// Starts `count` threads, each of which first calls `settle` with its index.
pub fn start(
    count: usize,
    control: &Control,
    settle: impl Fn(usize) + Send + Sync + 'static,
) -> Result<rayon::ThreadPool> {
    // A rayon thread searches every other's queue before it sleeps. Held back until all have been
    // started, they do not take the cores from the one that starts them.
    let (gate, mut refusal) = (Arc::new(OnceLock::new()), None);
    let spawn = |thread: rayon::ThreadBuilder| {
        let (number, gate) = (thread.index() + 1, gate.clone());
        let room = || if count > FEW_THREADS { room_for("more threads", THREAD_BYTES) } else { Ok(()) };
        if let Err(error) = control.check().and_then(|()| room()) {
            refusal = Some(error);
            return Err(io::ErrorKind::Interrupted.into());
        }
        let (arrive, arrival) = mpsc::channel();
        let run = move || {
            let _ = arrive.send(());
            if *gate.wait() {
                thread.run();
            }
        };
        std::thread::Builder::new().name(format!("upsweep-{number}")).spawn(run)?;
        // A thread's first allocation can take a whole arena, which the next look for room must see.
        if count > FEW_THREADS {
            let _ = arrival.recv();
        }
        Ok(())
    };
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count).start_handler(move |index| {
        OURS.set(true);
        settle(index);
    });
    let started = builder.spawn_handler(spawn).build();
    gate.get_or_init(|| started.is_ok());
    let failed =
        |error| Error::Unsupported(format!("the system would not start the pool's threads: {error}"));
    started.map_err(|error| refusal.unwrap_or_else(|| failed(error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancel_ends_the_start() {
        let control = Control::new();
        control.cancel();
        assert!(matches!(start(1024, &control, |_| ()), Err(Error::Cancelled)));
    }
}

//! Starting rayon's threads for a pool.

use std::cell::Cell;
use std::io;

use super::memory::room_for;
use crate::{Control, Error, Result};

/// Threads that are started between two looks at the memory, and the stacks that std gives them.
const BATCH: usize = 16;
const BATCH_BYTES: u64 = BATCH as u64 * (2 << 20);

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
    let (gate, mut refusal) = (std::sync::Arc::new(std::sync::OnceLock::new()), None);
    let spawn = |thread: rayon::ThreadBuilder| {
        let (number, gate) = (thread.index() + 1, gate.clone());
        let room =
            || if number.is_multiple_of(BATCH) { room_for("more threads", BATCH_BYTES) } else { Ok(()) };
        if let Err(error) = control.check().and_then(|()| room()) {
            refusal = Some(error);
            return Err(io::ErrorKind::Interrupted.into());
        }
        let run = move || {
            if *gate.wait() {
                thread.run();
            }
        };
        std::thread::Builder::new().name(format!("upsweep-{number}")).spawn(run).map(drop)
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

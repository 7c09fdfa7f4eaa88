//! Notices other work that takes the cores while something is timed.
//!
//! Linux counts how long each thread has been ready to run but kept from a core. That tells which
//! timings suffered, but not from whom: our own threads can outnumber the cores, or be put on one. So
//! others are blamed only if a spinner on each core, with our threads at rest, finds too few of them
//! free. A worker that spins or idles is not waiting for a core, so imbalance is never taken for this.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use web_time::Instant;

use crate::cpu::{Cores, Pool};
use crate::host;

/// A worker that waited for less than this, or for less than this share of the time, was only waking.
const LEAST_WAIT: Duration = Duration::from_micros(300);
const LEAST_WAITING_SHARE: f64 = 0.1;
/// Several of the system's time slices.
const SPIN: Duration = Duration::from_millis(20);
/// A longer gap between two looks at the clock is no interrupt, but someone else's turn.
const GAP: Duration = Duration::from_micros(200);
const LEAST_LOST_SHARE: f64 = 0.2;
/// How long the spinners' answer stands, which bounds what asking them costs.
const ANSWER_STANDS: Duration = Duration::from_millis(200);

/// How a timing's workers fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disturbance {
    None,
    /// One was kept from its core, by nothing that lasted.
    Passing,
    /// Other work holds the cores.
    Lasting,
}

/// Watches the calling thread and the pools' threads.
pub struct Watch {
    threads: usize,
    pinned: bool,
    started: Instant,
    /// Absent where waiting tells nothing: among more threads than cores, or on a system that does
    /// not count it.
    waits: Option<Vec<(PathBuf, Duration)>>,
}

impl Watch {
    pub fn start(threads: usize, pinned: bool) -> Self {
        let waits = (threads <= host::cores()).then(waits).flatten();
        Self { threads, pinned, waits, started: Instant::now() }
    }

    /// `pool` is needed if it holds the caller on one core, since new threads would be held there too.
    pub fn end(self, pool: Option<&Pool>) -> Disturbance {
        let Self { threads, pinned, started, waits: before } = self;
        let elapsed = started.elapsed();
        let waited = before.and_then(|before| Some(longest_wait(&before, &waits()?)));
        let (cores, used) = (host::cores(), threads.min(host::cores()));
        let is_short_of_cores = || match pool.filter(|pool| pool.is_pinned()) {
            Some(pool) => a_worker_loses_its_core(pool),
            // Pinned workers have the first cores, and cannot move to one that is free.
            None if pinned => busy_cores(used) > 0,
            None => cores - busy_cores(cores) < used,
        };
        judge(elapsed, waited, || holds_twice((used, pinned), is_short_of_cores))
    }
}

fn judge(elapsed: Duration, waited: Option<Duration>, cores_are_taken: impl FnOnce() -> bool) -> Disturbance {
    match waited {
        _ if waited.unwrap_or(elapsed) < LEAST_WAIT.max(elapsed.mul_f64(LEAST_WAITING_SHARE)) => {
            Disturbance::None
        }
        _ if cores_are_taken() => Disturbance::Lasting,
        Some(_) => Disturbance::Passing,
        None => Disturbance::None,
    }
}

/// How long each worker has waited for a core since it started.
fn waits() -> Option<Vec<(PathBuf, Duration)>> {
    let read = |thread: &Path, file| std::fs::read_to_string(thread.join(file)).ok();
    let wait = |thread: PathBuf| {
        let nanoseconds = read(&thread, "schedstat")?.split(' ').nth(1)?.parse().ok()?;
        Some((thread, Duration::from_nanos(nanoseconds)))
    };
    let in_a_pool = |thread: &PathBuf| {
        read(thread, "comm").is_some_and(|name| {
            name.trim().strip_prefix("upsweep-").is_some_and(|it| it.parse::<u16>().is_ok())
        })
    };
    // Wine has that path too, but it is another thread's.
    let caller = cfg!(target_os = "linux").then(|| wait("/proc/thread-self".into()))??;
    let threads = std::fs::read_dir("/proc/self/task").ok()?.flatten().map(|thread| thread.path());
    Some(threads.filter(in_a_pool).filter_map(wait).chain([caller]).collect())
}

/// One late worker holds up a whole launch, however many were on time.
fn longest_wait(before: &[(PathBuf, Duration)], after: &[(PathBuf, Duration)]) -> Duration {
    let earlier = |thread| before.iter().find(|(own, _)| own == thread).map_or(Duration::ZERO, |it| it.1);
    after.iter().map(|(thread, wait)| wait.saturating_sub(earlier(thread))).max().unwrap_or_default()
}

/// Whether `test` passes twice in a row, or lately did for the same threads and pinning.
fn holds_twice(asked: (usize, bool), test: impl Fn() -> bool) -> bool {
    struct Answer {
        asked: (usize, bool),
        given: Instant,
        holds: bool,
    }
    static ANSWERS: Mutex<Vec<Answer>> = Mutex::new(Vec::new());

    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    answers.retain(|answer| answer.given.elapsed() < ANSWER_STANDS);
    if let Some(answer) = answers.iter().find(|answer| answer.asked == asked) {
        return answer.holds;
    }
    let holds = test() && test();
    answers.push(Answer { asked, given: Instant::now(), holds });
    holds
}

/// Spins, and says whether someone else had turns on this core meanwhile.
fn loses_its_core() -> bool {
    let started = Instant::now();
    let (mut last, mut lost) = (started, Duration::ZERO);
    while last - started < SPIN {
        let now = Instant::now();
        lost += Some(now - last).filter(|gap| *gap > GAP).unwrap_or_default();
        last = now;
    }
    lost > SPIN.mul_f64(LEAST_LOST_SHARE)
}

/// How many of the first `count` cores a spinner cannot keep to itself.
fn busy_cores(count: usize) -> usize {
    let allowed = Cores::allowed().ok();
    let spin = &|core| {
        allowed.iter().for_each(|allowed| allowed.pin(core));
        loses_its_core()
    };
    std::thread::scope(|scope| {
        let start = |core| std::thread::Builder::new().spawn_scoped(scope, move || spin(core));
        let spinners: Vec<_> = (0..count).flat_map(start).collect();
        spinners.into_iter().flat_map(|spinner| spinner.join()).filter(|lost| *lost).count()
    })
}

fn a_worker_loses_its_core(pinned: &Pool) -> bool {
    let lost = AtomicBool::new(false);
    pinned.launch(&|worker| _ = lost.fetch_or(worker < host::cores() && loses_its_core(), Relaxed));
    lost.into_inner()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn others_are_blamed_only_for_a_long_wait_that_spinners_meet_too() {
        for (elapsed_us, waited_us, taken, expected) in [
            (10_000, Some(4000), true, Disturbance::Lasting),
            (10_000, Some(4000), false, Disturbance::Passing),
            (10_000, Some(900), true, Disturbance::None),
            (400, Some(200), true, Disturbance::None),
            // More threads than cores.
            (10_000, None, false, Disturbance::None),
            (10_000, None, true, Disturbance::Lasting),
            (100, None, true, Disturbance::None),
        ] {
            let found =
                judge(Duration::from_micros(elapsed_us), waited_us.map(Duration::from_micros), || taken);
            assert_eq!(found, expected, "{elapsed_us} {waited_us:?} {taken}");
        }
    }

    #[test]
    fn threads_may_start_and_end_while_they_are_watched() {
        let waits = |all: [(&str, u64); 2]| all.map(|(name, wait)| (name.into(), Duration::from_secs(wait)));
        let (before, after) = (waits([("ended", 90), ("kept", 50)]), waits([("kept", 52), ("new", 3)]));
        assert_eq!(longest_wait(&before, &after), Duration::from_secs(3));
    }
}

//! The engine's own steal queue, barrier, seats and stop flag, under every interleaving that loom can find.

#[path = "../../src/cpu/barrier.rs"]
mod barrier;
#[path = "../../src/cpu/queue.rs"]
mod queue;
#[path = "../../src/cpu/seat.rs"]
mod seat;
#[path = "../../src/cpu/signal.rs"]
mod signal;
#[path = "../../src/cpu/stop.rs"]
mod stop;

mod sync {
    pub use loom::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};
    // loom's timed wait never times out, so a lost wake-up shows as a deadlock.
    pub use loom::sync::{Condvar, Mutex};

    pub fn serve_rayon() {}
}

use barrier::{Barrier, Broken, Origin};
use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::thread;
use queue::StealQueue;
use seat::Seat;
use signal::Signal;
use stop::StopFlag;

fn model(preemptions: usize, check: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(check);
}

#[test]
fn an_owner_and_two_thieves_take_each_chunk_once() {
    model(3, || {
        let queue = Arc::new(StealQueue::new(10..13));
        let thieves = [queue.clone(), queue.clone()].map(|queue| {
            thread::spawn(move || std::iter::from_fn(|| queue.steal_back()).collect::<Vec<_>>())
        });
        let mut taken: Vec<u64> = (0..).map_while(|own| queue.take_front(own)).collect();
        let mut stolen: Vec<u64> = thieves.into_iter().flat_map(|thief| thief.join().unwrap()).collect();
        stolen.sort();
        taken.extend(stolen);
        assert_eq!(taken, [10, 11, 12]);
    });
}

/// Each member touches its own cell, and after a barrier its neighbour's. loom fails any two
/// touches of a cell that no barrier orders.
fn pass_cells_round(members: usize, rounds: usize, spins: u32) {
    let shared = Arc::new((
        Barrier::new(members as u32, spins),
        (0..members).map(|_| UnsafeCell::new(())).collect::<Vec<_>>(),
    ));
    let member = |rank: usize| {
        let shared = shared.clone();
        move || {
            let (barrier, cells) = &*shared;
            cells[rank].with_mut(|_| ());
            for round in 1..=rounds {
                assert_eq!(barrier.wait(Origin::Body), Ok(()));
                cells[(rank + round) % members].with_mut(|_| ());
            }
        }
    };
    let others: Vec<_> = (1..members).map(|rank| thread::spawn(member(rank))).collect();
    member(0)();
    others.into_iter().for_each(|other| other.join().unwrap());
}

#[test]
fn the_barrier_orders_memory_and_can_be_reused() {
    model(3, || pass_cells_round(2, 2, 1));
    model(2, || pass_cells_round(3, 1, 0));
}

#[test]
fn poison_wakes_a_waiter() {
    model(4, || {
        let barrier = Arc::new(Barrier::new(2, 0));
        let waiting = barrier.clone();
        let waiter = thread::spawn(move || waiting.wait(Origin::Body));
        barrier.poison();
        assert_eq!(waiter.join().unwrap(), Err(Broken::Poisoned));
    });
}

#[test]
fn arrivals_from_different_places_break_the_barrier() {
    model(4, || {
        let barrier = Arc::new(Barrier::new(2, 0));
        let waiting = barrier.clone();
        let other = thread::spawn(move || waiting.wait(Origin::Engine));
        let outcomes = [barrier.wait(Origin::Collective), other.join().unwrap()];
        assert!(outcomes.contains(&Err(Broken::Diverged)) && outcomes.contains(&Err(Broken::Poisoned)));
    });
}

#[test]
fn raising_the_stop_flag_wakes_a_sleeper() {
    model(4, || {
        let stop = Arc::new(StopFlag::default());
        let sleeping = stop.clone();
        let sleeper = thread::spawn(move || {
            sleeping.guard(|| sleeping.sleep_until(|| false));
            sleeping.is_raised()
        });
        stop.raise();
        assert!(sleeper.join().unwrap());
    });
}

/// A channel stands in for rayon's broadcasts, and a cell for the borrowed job. loom fails a touch of
/// the job outside its launch, and a helper that is never called leaves the launcher in a deadlock.
fn launch_through_a_seat(launches: u32, spins: u32, calls_needlessly: bool) {
    let shared = Arc::new((Seat::default(), Signal::default(), UnsafeCell::new(())));
    let (runs, (call, calls)) = (Arc::new(sync::AtomicU32::new(0)), loom::sync::mpsc::channel());
    let helper = thread::spawn({
        let (shared, runs) = (shared.clone(), runs.clone());
        move || {
            let (seat, finished, job) = &*shared;
            while calls.recv().unwrap() {
                seat.serve(finished, spins, || job.with(|_| _ = runs.fetch_add(1, sync::Ordering::Relaxed)));
            }
        }
    });
    let (seat, finished, job) = &*shared;
    for launch in 1..=launches {
        job.with_mut(|_| ());
        // A broadcast for another helper reaches this one too.
        if seat.assign() || calls_needlessly {
            call.send(true).unwrap();
        }
        seat.wait_until_done(finished, spins);
        job.with_mut(|_| ());
        assert_eq!(runs.load(sync::Ordering::Relaxed), launch);
    }
    call.send(false).unwrap();
    helper.join().unwrap();
}

#[test]
fn a_helper_runs_each_job_once_and_only_during_its_launch() {
    model(3, || launch_through_a_seat(2, 0, false));
    model(3, || launch_through_a_seat(2, 1, false));
    model(2, || launch_through_a_seat(3, 1, true));
}

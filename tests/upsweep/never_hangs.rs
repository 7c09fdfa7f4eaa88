//! Panics, cancels, nesting and crowds. A hang fails at the watchdog, which is no measure of speed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use rayon::prelude::*;
use upsweep::op::Sum;
use upsweep::{Control, Engine, Error, Pool, Schedule, Source, Workload};

use crate::support::{SCANS, SCHEDULES, spec};

const SUM: Sum<u64> = Sum::new();

fn watched(threads: usize, test: impl FnOnce(&Pool) + Send + 'static) {
    let (sender, done) = mpsc::channel();
    std::thread::spawn(move || {
        let pool = Pool::new(threads).unwrap();
        test(&pool);
        assert_eq!((gauss(&pool), gauss_in_teams(&pool)), (5050, 5050), "the pool no longer works");
        sender.send(()).unwrap();
    });
    done.recv_timeout(Duration::from_secs(300)).expect("the test hung or failed");
}

fn gauss(pool: &Pool) -> u64 {
    pool.range(1..101).schedule(Schedule::Stealing).reduce(&SUM, |i, sum| *sum += i as u64).unwrap()
}

fn gauss_in_teams(pool: &Pool) -> u64 {
    let launch = pool.teams(1).team_size(pool.max_team_size());
    launch
        .reduce(&SUM, |member, sum| {
            let row = member.reduce_range(1..101, &SUM, |i, row| *row += i as u64);
            member.single(|| *sum += row);
        })
        .unwrap()
}

fn assert_panics_with_boom<T>(launch: impl FnOnce() -> T) {
    let payload = catch_unwind(AssertUnwindSafe(launch)).err().expect("the panic was lost");
    assert_eq!(payload.downcast_ref(), Some(&"boom"));
}

fn boom_if(condition: bool) {
    if condition {
        // Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new("boom"));
    }
}

#[test]
fn a_panic_reaches_the_caller() {
    watched(4, |pool| {
        for at in [0, 500, 999] {
            for schedule in SCHEDULES {
                assert_panics_with_boom(|| {
                    pool.range(0..1000).schedule(schedule).for_each(|i| boom_if(i == at))
                });
            }
            for algorithm in SCANS {
                assert_panics_with_boom(|| {
                    pool.range(0..1000)
                        .scan_algorithm(algorithm)
                        .chunk(10)
                        .scan(&SUM, |i, _, _| boom_if(i == at))
                });
            }
        }
    });
}

#[test]
fn a_panic_releases_teammates_at_a_barrier() {
    watched(6, |pool| {
        for (rank, schedule) in SCHEDULES.into_iter().enumerate() {
            assert_panics_with_boom(|| {
                pool.teams(100).team_size(3).schedule(schedule).for_each(|member| {
                    boom_if(member.league_rank() == 60 && member.team_rank() == rank % 3);
                    member.barrier();
                })
            });
        }
    });
}

#[test]
fn members_that_go_different_ways_are_an_error() {
    watched(4, |pool| {
        let teams = || pool.teams(5).team_size(2);
        let outcomes = [
            teams().for_each(|member| member.single(|| member.barrier())),
            teams().for_each(|member| {
                if member.team_rank() == 0 { member.barrier() } else { assert_eq!(member.broadcast(0, 1), 1) }
            }),
            teams().for_each(|member| {
                if member.team_rank() == 0 {
                    assert_eq!(member.broadcast(0, 'a'), 'a')
                } else {
                    assert_eq!(member.broadcast(0, 1), 1)
                }
            }),
        ];
        assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::TeamDiverged))), "{outcomes:?}");
    });
}

#[test]
fn a_cancel_ends_a_launch_that_would_take_years() {
    watched(4, |pool| {
        for schedule in SCHEDULES {
            let control = Control::new();
            let outcome = pool
                .range(0..1 << 60)
                .chunk(8)
                .schedule(schedule)
                .control(&control)
                .for_each(|_| control.cancel());
            assert!(matches!(outcome, Err(Error::Cancelled)));

            let control = Control::new();
            let outcome =
                pool.teams(1 << 60).team_size(2).schedule(schedule).control(&control).for_each(|member| {
                    member.single(|| control.cancel());
                    member.barrier();
                });
            assert!(matches!(outcome, Err(Error::Cancelled)));
        }
    });
}

#[test]
fn an_engine_works_after_a_cancel() {
    watched(1, |_| {
        let (mut engine, control) = (Engine::new(), Control::new());
        let endless =
            spec!(data: Source::random(1 << 22, 1), workload: Workload::Ramp, repeat: Some(1_000_000));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while control.progress().0 != "Running" {
                    std::thread::yield_now();
                }
                control.cancel();
            });
            assert!(matches!(engine.execute_with(&endless, &control), Err(Error::Cancelled)));
        });
        assert_eq!(engine.execute_on(&spec!(threads: None), &[1, 2]).unwrap().result().to_string(), "3");
    });
}

#[test]
fn launches_nest() {
    watched(3, |pool| {
        for schedule in SCHEDULES {
            let nested =
                |_, count: &mut u64| *count += u64::from(gauss(pool) == 5050 && gauss_in_teams(pool) == 5050);
            assert_eq!(pool.range(0..8).schedule(schedule).reduce(&SUM, nested).unwrap(), 8);
        }
        for algorithm in SCANS {
            let scan = || {
                pool.range(1..101)
                    .scan_algorithm(algorithm)
                    .chunk(7)
                    .scan(&SUM, |i, sum, _| *sum += i as u64)
                    .unwrap()
            };
            assert_eq!(pool.teams(2).team_size(3).reduce(&SUM, |_, sum| *sum += scan()).unwrap(), 6 * 5050);
        }
    });
}

#[test]
fn a_body_may_use_rayon() {
    watched(4, |pool| {
        let through_rayon = || {
            rayon::yield_now();
            rayon::broadcast(|_| ());
            (0..4).into_par_iter().map(|_| gauss(pool)).sum::<u64>()
        };
        for schedule in SCHEDULES {
            assert_eq!(
                pool.range(0..8).schedule(schedule).reduce(&SUM, |_, sum| *sum += through_rayon()).unwrap(),
                32 * 5050
            );
        }
        let scanned = pool.range(0..8).chunk(1).scan(&SUM, |_, sum, _| *sum += through_rayon());
        assert_eq!(scanned.unwrap(), 32 * 5050);
        let total = pool.teams(3).team_size(4).reduce(&SUM, |member, sum| {
            if member.team_rank() == 2 {
                *sum += through_rayon();
            }
            member.barrier();
        });
        assert_eq!(total.unwrap(), 12 * 5050);
    });
}

#[test]
fn nested_teams_need_no_thread_of_the_global_rayon_pool() {
    watched(2, |pool| {
        let nested = |_| {
            pool.teams(1).team_size(2).reduce(&SUM, |_, sum| *sum += (1..101u64).into_par_iter().sum::<u64>())
        };
        let through_rayon = |_, sum: &mut u64| {
            *sum += (0..64).into_par_iter().map(nested).sum::<upsweep::Result<u64>>().unwrap()
        };
        assert_eq!(pool.range(0..1).reduce(&SUM, through_rayon).unwrap(), 128 * 5050);
    });
}

#[test]
fn a_job_left_behind_on_a_helper_may_launch() {
    watched(1, |_| {
        let (pool, (sender, answers)) = (std::sync::Arc::new(Pool::new(2).unwrap()), mpsc::channel());
        let leave_a_job = |_| {
            let (pool, sender) = (pool.clone(), sender.clone());
            rayon::spawn(move || sender.send(gauss_in_teams(&pool)).unwrap());
        };
        pool.range(0..2).for_each(leave_a_job).unwrap();
        assert_eq!(answers.iter().take(2).sum::<u64>(), 2 * 5050);
    });
}

#[test]
fn a_waiting_caller_does_not_run_its_other_rayon_jobs() {
    watched(2, |pool| {
        let (turn, callers) =
            (std::sync::Mutex::new(()), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        let launch = |_| {
            let _turn = turn.lock().unwrap();
            pool.range(0..2).for_each(|i| std::thread::sleep(Duration::from_millis(50 * i as u64))).is_ok()
        };
        assert!(callers.install(|| (0..4).into_par_iter().all(launch)));
    });
}

#[test]
fn several_threads_launch_at_once() {
    watched(2, |pool| {
        std::thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| {
                    (0..200).for_each(|_| assert_eq!((gauss(pool), gauss_in_teams(pool)), (5050, 5050)))
                });
            }
        });
    });
}

#[test]
fn sixty_four_threads_share_a_few_cores() {
    watched(64, |pool| {
        let launch = pool.teams(200).team_size(64);
        assert_eq!(launch.reduce(&SUM, |member, sum| *sum += member.reduce(&SUM, 1)).unwrap(), 200 * 64 * 64);
        let mut ones = vec![1u64; 1 << 18];
        assert_eq!(pool.slice_mut(&mut ones).chunk(256).scan(&SUM).unwrap(), 1 << 18);
    });
}
